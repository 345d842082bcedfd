// A comparison as text, or as Markdown for a pull request.
#include "report/diff/diff.h"

#include "report/text/table.h"

typedef struct Page {
    Printer *printer;
    bool markdown;
    size_t top;
} Page;

static void print_sentence(const Page *page, Style style, const char *marker, const char *text)
{
    if (!page->markdown) {
        print_line(page->printer, style, "%s", text);
        return;
    }
    g_autofree char *safe = text_safe(text);
    g_autofree char *escaped = markdown_escape(safe);
    g_string_append_printf(page->printer->text, "%s%s\n", marker, escaped);
}

static void print_table(const Page *page, const Table *table)
{
    if (!table_length(table))
        return;
    print_gap(page->printer);
    (page->markdown ? table_print_markdown : table_print)(table, page->printer);
}

static Style style_of_change(uint64_t old, uint64_t new)
{
    return new > old ? STYLE_HOT : new < old ? STYLE_GOOD : STYLE_PLAIN;
}

// Takes the cells after the four that every table starts with.
#define CHANGE_ROW(table, old, new, ...)                                                           \
    TABLE_ROW(table, style_of_change(old, new), figure_count(old).text, figure_count(new).text,    \
              figure_change(old, new).text, figure_growth(old, new).text, __VA_ARGS__)

static void print_totals(const Page *page, const Scope *scope)
{
    g_autoptr(Table) table = table_new("Old|New|Change|%|<Total");
    CHANGE_ROW(table, scope->old.self, scope->new.self, "instructions");
    CHANGE_ROW(table, scope->old.calls, scope->new.calls, "stub calls");
    CHANGE_ROW(table, scope->old.bytes, scope->new.bytes, "stub bytes");
    print_table(page, table);
}

static void print_regions(const Page *page, const GArray *regions)
{
    g_autoptr(Table) table = table_new("Old|New|Change|%|Stub calls|Stub bytes|<Region|<Status");
    EACH(Scope, scope, regions) {
        CHANGE_ROW(table, scope->old.self, scope->new.self,
                   figure_change(scope->old.calls, scope->new.calls).text,
                   figure_change(scope->old.bytes, scope->new.bytes).text, scope->region,
                   !scope->in_old   ? "added"
                   : !scope->in_new ? "removed"
                                    : "");
    }
    print_table(page, table);
}

static void add_change(Table *table, const Change *change)
{
    const Figures *old = &change->old, *new = &change->new;
    const char *status = change_status(change);
    status = g_str_equal(status, "changed") ? "" : status;
    if (change->stub)
        CHANGE_ROW(table, old->bytes, new->bytes, figure_change(old->calls, new->calls).text,
                   change->name, status);
    else
        CHANGE_ROW(table, old->self, new->self, figure_change(old->inclusive, new->inclusive).text,
                   figure_change(old->calls, new->calls).text, change->name,
                   change->in_program ? "" : change->module, status);
}

static void print_changes(const Page *page, const GArray *changes, bool stubs)
{
    g_autoptr(Table) table =
        table_new(stubs ? "Old bytes|New bytes|Change|%|Calls|<Stub|<Status"
                        : "Old self|New self|Change|%|Inclusive|Calls|<Function|<Module|<Status");
    Change rest = {0};
    size_t seen = 0;
    EACH(Change, change, changes) {
        if (change->stub != stubs || change_is_none(change))
            continue;
        if (++seen <= page->top) {
            add_change(table, change);
            continue;
        }
        rest.old.self += stubs ? change->old.bytes : change->old.self;
        rest.new.self += stubs ? change->new.bytes : change->new.self;
    }
    if (seen > page->top) {
        Figure label = figure_rest(seen - page->top, stubs ? "stub" : "function");
        CHANGE_ROW(table, rest.old.self, rest.new.self, "", stubs ? label.text : "",
                   stubs ? "" : label.text);
    }
    if (!seen && !stubs) {
        print_gap(page->printer);
        print_sentence(page, STYLE_PLAIN, "", "No function changed.");
    }
    print_table(page, table);
}

static void print_verdict(const Page *page, const Diff *diff)
{
    const Scope *scope = &diff->main;
    const char *verdict = diff->failures->len ? "FAILED: " : diff->gated ? "Passed: " : "";
    g_autofree char *title = g_strdup_printf(
        "%s%s%s%s, %s instructions (%s)", verdict, profile_module(diff->new, 0)->name,
        scope->region ? ", region " : "", scope->region ? scope->region : "",
        figure_change(scope->old.self, scope->new.self).text,
        figure_growth(scope->old.self, scope->new.self).text);
    print_sentence(page, STYLE_BOLD, "### ", title);
    if (diff->failures->len || *diff->notes)
        print_gap(page->printer);
    for (size_t i = 0; i < diff->failures->len; i++)
        print_sentence(page, STYLE_HOT, "- ", diff->failures->pdata[i]);
    for (char **note = diff->notes; *note; note++)
        print_sentence(page, STYLE_WARM, "- Note: ", *note);
}

void diff_print(const Diff *diff, bool markdown, size_t top, Printer *printer)
{
    Page page = {printer, markdown, top};
    print_verdict(&page, diff);
    print_totals(&page, &diff->main);
    print_regions(&page, diff->regions);
    print_changes(&page, diff->main.changes, false);
    print_changes(&page, diff->main.changes, true);
}

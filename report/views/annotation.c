// A function's source and instructions, with their counts.
#include "report/views/ranking.h"

#include "profile/records.h"
#include "report/analysis/functions.h"
#include "report/analysis/lines.h"
#include "report/analysis/listing.h"

#include <string.h>

enum { CODE_COLUMN = 2, LINE_COLUMN = 3, CONTEXT_LINES = 2, MAX_GAP_LINES = 20 };

static void print_title(const View *view, uint32_t index)
{
    const Cost *cost = counts_cost(view->counts, index);
    const Function *function = profile_function(view->profile, index);
    uint64_t total = view->counts->instructions;
    print_gap(view->printer);
    print_line(view->printer, STYLE_BOLD, "%s in %s: %s call%s, self %s (%s), inclusive %s (%s)",
               function->name, function_module(view->profile, index)->name,
               figure_count(cost->calls).text, plural(cost->calls), figure_count(cost->self).text,
               figure_share(cost->self, total).text, figure_count(cost->inclusive).text,
               figure_share(cost->inclusive, total).text);
    print_gap(view->printer);
}

static bool same_line(const Location *a, const Location *b)
{
    return a == b || (a && b && a->line == b->line && a->caller == b->caller &&
                      g_str_equal(a->file, b->file));
}

static void add_source_line(const View *view, Table *table, const Module *module,
                            const Location *location)
{
    g_autofree char *place = location_text(location);
    g_autoptr(GString) note = g_string_new(location ? place : "(no line)");
    const char *text =
        location ? sources_line(view->sources, location->file, location->line) : NULL;
    if (text)
        g_string_append_printf(note, "  %s", text + strspn(text, " "));
    for (; location && location->caller != NO_INDEX; location = location_caller(module, location)) {
        g_autofree char *site = location_text(location_caller(module, location));
        g_string_append_printf(note, "  [%s, inlined at %s]",
                               location->inlined ? location->inlined : "?", site);
    }
    table_note(table, STYLE_BOLD, CODE_COLUMN, note->str);
}

static void add_instruction(Table *table, const Module *module, const Listed *listed, uint64_t self)
{
    g_autofree char *text =
        g_strdup_printf("%-7s %s", listed->decoded.mnemonic, listed->decoded.operands);
    Style style = listed->count ? style_of_share(listed->count, self) : STYLE_DIM;
    TABLE_ROW(table, style, figure_count(listed->count).text,
              listed->count ? figure_share(listed->count, self).text : "",
              figure_address(module->base + listed->rva).text, g_strchomp(text),
              listed->notes ? listed->notes[0] : "");
    for (size_t i = 1; listed->notes && listed->notes[i]; i++)
        TABLE_ROW(table, style, "", "", "", "", listed->notes[i]);
}

static void print_instructions(const View *view, const Annotation *annotation, Lister *lister,
                               uint32_t function)
{
    const Module *module = function_module(view->profile, function);
    g_autoptr(GArray) listing = lister_list(lister, function);
    g_autoptr(Table) table = table_new("Count|%|<Address|<Instruction|<");
    const Listed *previous = NULL;
    EACH(Listed, listed, listing) {
        if (!listed->count && annotation->executed_only)
            continue;
        if (previous && listed->rva > previous->rva + previous->decoded.size)
            table_note(table, STYLE_DIM, CODE_COLUMN, "...");
        if (!same_line(listed->location, previous ? previous->location : NULL))
            add_source_line(view, table, module, listed->location);
        add_instruction(table, module, listed, counts_cost(view->counts, function)->self);
        previous = listed;
    }
    table_print(table, view->printer);
}

// The lines from first up to last, which cost nothing.
static void add_context(const View *view, Table *table, const char *file, uint64_t first,
                        uint64_t last)
{
    const GPtrArray *lines = sources_read(view->sources, file)->lines;
    for (uint64_t line = first; lines && line < last && line <= lines->len; line++) {
        g_autofree char *number = g_strdup_printf("%u", (unsigned)line);
        TABLE_ROW(table, STYLE_DIM, "", "", "", number, lines->pdata[line - 1]);
    }
}

static void add_costed_line(const View *view, Table *table, const LineCost *cost,
                            const Location *previous)
{
    const Location *at = cost->location;
    uint64_t self = counts_cost(view->counts, cost->function)->self;
    const char *text = "(no line)";
    if (at) {
        bool same_file = previous && g_str_equal(previous->file, at->file);
        uint64_t first = at->line - MIN(at->line, CONTEXT_LINES + 1) + 1;
        if (same_file && at->line - previous->line <= MAX_GAP_LINES)
            first = (uint64_t)previous->line + 1;
        else
            table_note(table, STYLE_BOLD, LINE_COLUMN,
                       same_file ? "..." : sources_path(view->sources, at->file));
        add_context(view, table, at->file, first, at->line);
        text = sources_line(view->sources, at->file, at->line);
    }
    g_autofree char *number = at ? g_strdup_printf("%u", at->line) : g_strdup("");
    TABLE_ROW(table, style_of_share(cost->self, self), figure_count(cost->self).text,
              figure_share(cost->self, self).text, figure_count(cost->count).text, number, text);
}

static void print_source(const View *view, const GArray *lines, uint32_t function)
{
    g_autoptr(Table) table = table_new("Self|%|Times|Line|<Source");
    const Location *previous = NULL;
    EACH(LineCost, cost, lines) {
        if (cost->function != function)
            continue;
        add_costed_line(view, table, cost, previous);
        previous = cost->location;
    }
    table_print(table, view->printer);
}

void view_annotation(const View *view, const Annotation *annotation)
{
    g_autoptr(Lister) lister = lister_new(view->profile, view->counts, annotation->syntax);
    g_autoptr(GArray) lines =
        annotation->source_only ? line_costs(view->profile, view->counts) : NULL;
    g_autoptr(GArray) functions = functions_ranked(view, SORT_SELF);
    EACH(uint32_t, function, functions) {
        if (!view_chooses(view, *function))
            continue;
        print_title(view, *function);
        if (lines)
            print_source(view, lines, *function);
        else
            print_instructions(view, annotation, lister, *function);
    }
}

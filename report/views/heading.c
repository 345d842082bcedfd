// What comes before and after a view, and the summary at the end of a run.
#include "report/views/ranking.h"

#include "report/analysis/calls.h"
#include "report/analysis/functions.h"

enum { SUMMARY_FUNCTIONS = 5, SUMMARY_STUBS = 3 };

static void print_total(const View *view, const char *prefix)
{
    const Profile *profile = view->profile;
    uint64_t total = view->counts->instructions;
    g_autoptr(GString) line = g_string_new(profile_module(profile, 0)->name);
    if (view->region)
        g_string_append_printf(line, ", region %s", view->region);
    g_string_append_printf(line, ": %s instruction%s", figure_count(total).text, plural(total));
    if (profile->runs > 1)
        g_string_append_printf(line, " in %s runs", figure_count(profile->runs).text);
    print_line(view->printer, STYLE_BOLD, "%s%s", prefix, line->str);
}

static void print_stack_limit(const View *view)
{
    if (view->counts->stacks_limited)
        print_line(view->printer, STYLE_WARM,
                   "The limit on distinct stacks was reached; function and arc figures are still "
                   "exact. --max-stacks raises it.");
}

void view_heading(const View *view)
{
    const Profile *profile = view->profile;
    const Ending *ending = &profile->ending;
    print_total(view, "");
    if (ending->kind != ENDING_EXITED)
        print_line(view->printer, STYLE_HOT, "This profile is incomplete: %s",
                   ending->message ? ending->message : ending_name(ending));
    else if (ending->exit_code)
        print_line(view->printer, STYLE_WARM, "The program exited with code %u.",
                   ending->exit_code);
    if (!profile->repeatable)
        print_line(view->printer, STYLE_WARM,
                   "The program had the real clock or real randomness, so counts may vary between "
                   "runs.");
    print_stack_limit(view);
}

void view_advice(const View *view)
{
    const Profile *profile = view->profile;
    g_autofree bool *matters = g_new0(bool, profile->modules->len);
    for (uint32_t i = 0; i < profile->functions->len; i++) {
        if (view_chooses(view, i) && counts_cost(view->counts, i)->self)
            matters[profile_function(profile, i)->module] = true;
    }
    g_auto(Printer) notes = {g_string_new(NULL), view->printer->colour};
    for (uint32_t i = 0; i < profile->modules->len; i++) {
        if (matters[i] && profile_module(profile, i)->advice)
            print_line(&notes, STYLE_WARM, "%s", profile_module(profile, i)->advice);
    }
    g_auto(GStrv) sentences = sources_advice(view->sources);
    for (char **sentence = sentences; *sentence; sentence++)
        print_line(&notes, STYLE_WARM, "%s", *sentence);
    if (notes.text->len)
        g_string_append_printf(view->printer->text, "\n%s", notes.text->str);
}

static void print_top_functions(const View *view)
{
    g_autoptr(Table) table = table_new("Self|%|Calls|<Function|<Module");
    g_autoptr(GArray) functions = functions_ranked(view, SORT_SELF);
    g_array_set_size(functions, MIN(functions->len, SUMMARY_FUNCTIONS));
    EACH(uint32_t, function, functions) {
        const Cost *cost = counts_cost(view->counts, *function);
        TABLE_ROW(table, STYLE_PLAIN, figure_count(cost->self).text,
                  figure_share(cost->self, view->counts->instructions).text,
                  figure_count(cost->calls).text, function_name(view->profile, *function),
                  module_label(view->profile, *function));
    }
    if (functions->len)
        table_print(table, view->printer);
}

static void print_traffic(const View *view)
{
    Traffic total;
    g_autoptr(GArray) stubs = stub_traffic(view->profile, view->counts, &total);
    if (!stubs->len)
        return;
    g_array_set_size(stubs, MIN(stubs->len, SUMMARY_STUBS));
    g_autoptr(GString) largest = g_string_new(NULL);
    EACH(Traffic, stub, stubs) {
        if (stub->bytes)
            g_string_append_printf(largest, "%s%s %s", largest->len ? ", " : " (",
                                   function_name(view->profile, stub->function),
                                   figure_count(stub->bytes).text);
    }
    print_line(view->printer, STYLE_PLAIN, "Stubs: %s call%s, %s byte%s%s%s",
               figure_count(total.calls).text, plural(total.calls), figure_count(total.bytes).text,
               plural(total.bytes), largest->str, largest->len ? ")" : "");
}

void view_summary(Printer *printer, const Profile *profile)
{
    View view = {.profile = profile, .counts = &profile->counts, .printer = printer};
    print_total(&view, "peprof: ");
    print_top_functions(&view);
    print_traffic(&view);
    print_stack_limit(&view);
}

// The calls into peprof's stubs, which cost no instructions, and the bytes that they handled.
#include "report/views/ranking.h"

#include "profile/records.h"
#include "report/analysis/calls.h"
#include "report/analysis/functions.h"

#include <string.h>

static int compare_stubs(const void *left, const void *right, void *context)
{
    const View *view = context;
    const Traffic *a = left, *b = right;
    if (view->sort == SORT_NAME)
        return strcmp(function_name(view->profile, a->function),
                      function_name(view->profile, b->function));
    if (view->sort == SORT_CALLS)
        ORDER_BY(b->calls, a->calls);
    return 0;
}

static void add_row(Table *table, Style style, const Traffic *traffic, const char *label,
                    const char *module)
{
    TABLE_ROW(table, style, figure_count(traffic->calls).text, figure_count(traffic->bytes).text,
              label, module);
}

// The stub's callers that pass the filters, which all do if the stub itself does.
static GArray *chosen_callers(const View *view, const CallGraph *graph, uint32_t stub, Traffic *sum)
{
    GArray *callers = RECORDS(Traffic);
    *sum = (Traffic){.function = stub};
    EACH(Call, call, call_graph_callers(graph, stub)) {
        if (!view_chooses(view, stub) && !view_chooses(view, call->caller))
            continue;
        g_array_append_val(callers, ((Traffic){call->caller, call->count, call->bytes}));
        sum->calls += call->count;
        sum->bytes += call->bytes;
    }
    records_sort(callers, compare_traffic);
    return callers;
}

static void add_callers(const View *view, Table *table, const GArray *callers, Traffic rest)
{
    for (size_t i = 0; i < MIN(callers->len, view->top); i++) {
        const Traffic *caller = &g_array_index(callers, Traffic, i);
        g_autofree char *label =
            g_strconcat("  from ", function_name(view->profile, caller->function), NULL);
        add_row(table, STYLE_PLAIN, caller, label, module_label(view->profile, caller->function));
        rest.calls -= caller->calls;
        rest.bytes -= caller->bytes;
    }
    if (callers->len > view->top) {
        g_autofree char *label =
            g_strconcat("  from ", figure_rest(callers->len - view->top, "function").text, NULL);
        add_row(table, STYLE_PLAIN, &rest, label, "");
    }
}

void print_stubs(const View *view, bool with_callers)
{
    Traffic total;
    g_autoptr(GArray) stubs = stub_traffic(view->profile, view->counts, &total);
    g_array_sort_with_data(stubs, compare_stubs, (View *)view);
    g_autoptr(CallGraph) graph = call_graph_new(view->counts);
    g_autoptr(Table) table = table_new("Calls|Bytes|<Stub (costs no instructions)|<Module");
    Traffic rest = total;
    size_t shown = 0;
    EACH(Traffic, stub, stubs) {
        Traffic chosen;
        g_autoptr(GArray) callers = chosen_callers(view, graph, stub->function, &chosen);
        if (shown == view->top || !callers->len)
            continue;
        add_row(table, with_callers ? STYLE_BOLD : STYLE_PLAIN, &chosen,
                function_name(view->profile, stub->function),
                module_label(view->profile, stub->function));
        if (with_callers)
            add_callers(view, table, callers, chosen);
        rest.calls -= chosen.calls;
        rest.bytes -= chosen.bytes;
        shown++;
    }
    if (rest.calls || rest.bytes)
        add_row(table, STYLE_DIM, &rest,
                view->chosen ? "(other calls)" : figure_rest(stubs->len - shown, "stub").text, "");
    add_row(table, STYLE_BOLD, &total, "(total)", "");
    print_gap(view->printer);
    table_print(table, view->printer);
}

void view_api(const View *view) { print_stubs(view, true); }

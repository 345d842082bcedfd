// The flat profile and the call graph.
#include "report/views/ranking.h"

#include "report/analysis/calls.h"
#include "report/analysis/functions.h"

#include <string.h>

// Says whose clone a function is, unless its name does.
static char *function_label(const Profile *profile, uint32_t index)
{
    const Function *function = profile_function(profile, index);
    size_t length = strlen(function->origin);
    if (g_str_has_prefix(function->name, function->origin) && function->name[length] == '.')
        return g_strdup_printf("%s (part of %s)", function->name, function->origin);
    return g_strdup(function->name);
}

void view_functions(const View *view)
{
    Ranking ranking = ranking_new(view, "Self", "Inclusive|%|Calls|<Function|<Module", "function");
    g_autoptr(GArray) functions = functions_ranked(view, SORT_SELF);
    EACH(uint32_t, function, functions) {
        const Cost *cost = counts_cost(view->counts, *function);
        if (!ranking_admits(&ranking, *function, cost->self))
            continue;
        g_autofree char *label = function_label(view->profile, *function);
        RANKING_ROW(&ranking, cost->self, figure_count(cost->inclusive).text,
                    figure_share(cost->inclusive, view->counts->instructions).text,
                    figure_count(cost->calls).text, label, module_label(view->profile, *function));
    }
    ranking_finish(&ranking, NULL);
    print_stubs(view, false);
}

static void add_call_row(const View *view, Table *table, const Call *call, const char *label,
                         const char *module)
{
    TABLE_ROW(table, STYLE_PLAIN, figure_count(call->inclusive).text,
              figure_share(call->inclusive, view->counts->instructions).text, "",
              figure_count(call->count).text, label, module);
}

static void add_calls(const View *view, Table *table, const GArray *calls, bool callers)
{
    const char *arrow = callers ? "from" : "to";
    Call rest = {0};
    size_t seen = 0;
    EACH(Call, call, calls) {
        if (++seen > view->top) {
            rest.count += call->count;
            rest.inclusive += call->inclusive;
            continue;
        }
        uint32_t other = callers ? call->caller : call->callee;
        g_autofree char *label =
            g_strdup_printf("  %s %s%s%s%s", arrow, function_name(view->profile, other),
                            function_is_stub(view->profile, other) ? " (stub)" : "",
                            call->caller == call->callee ? " (recursive)" : "",
                            !call->tail_count                 ? ""
                            : call->tail_count == call->count ? " (tail)"
                                                              : " (partly tail)");
        add_call_row(view, table, call, label, module_label(view->profile, other));
    }
    if (seen > view->top) {
        g_autofree char *label =
            g_strdup_printf("  %s %s", arrow, figure_rest(seen - view->top, "function").text);
        add_call_row(view, table, &rest, label, "");
    }
}

void view_graph(const View *view)
{
    uint64_t total = view->counts->instructions, rest = total;
    g_autoptr(CallGraph) graph = call_graph_new(view->counts);
    g_autoptr(GArray) functions = functions_ranked(view, SORT_INCLUSIVE);
    g_autoptr(Table) table = table_new("Inclusive|%|Self|Calls|<Function|<Module");
    size_t shown = 0;
    EACH(uint32_t, function, functions) {
        if (shown == view->top || !view_chooses(view, *function))
            continue;
        const Cost *cost = counts_cost(view->counts, *function);
        g_autofree char *label = function_label(view->profile, *function);
        add_calls(view, table, call_graph_callers(graph, *function), true);
        TABLE_ROW(table, STYLE_BOLD, figure_count(cost->inclusive).text,
                  figure_share(cost->inclusive, total).text, figure_count(cost->self).text,
                  figure_count(cost->calls).text, label, module_label(view->profile, *function));
        add_calls(view, table, call_graph_callees(graph, *function), false);
        TABLE_ROW(table, STYLE_PLAIN, "");
        rest -= cost->self;
        shown++;
    }
    if (shown < functions->len)
        TABLE_ROW(table, STYLE_DIM, "", "", figure_count(rest).text, "",
                  figure_rest(functions->len - shown, "function").text);
    TABLE_ROW(table, STYLE_BOLD, "", "", figure_count(total).text, "", "(total)");
    print_gap(view->printer);
    table_print(table, view->printer);
    print_stubs(view, false);
}

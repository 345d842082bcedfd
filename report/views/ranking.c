// What the views share: tables of the top N rows whose parts add up to the total.
#include "report/views/ranking.h"

#include "profile/records.h"
#include "report/analysis/functions.h"

#include <string.h>

enum { MAX_COLUMNS = 12 };

Ranking ranking_new(const View *view, const char *cost_heading, const char *headings,
                    const char *noun)
{
    g_autofree char *all = g_strconcat(cost_heading, "|%|", headings, NULL);
    Ranking ranking = {.view = view, .table = table_new(all), .noun = noun};
    // The labels go into the first column that holds text.
    for (const char *at = all; *at != '<'; at++)
        ranking.label_column += *at == '|';
    return ranking;
}

bool ranking_admits(Ranking *ranking, uint32_t function, uint64_t cost)
{
    bool shown = ranking->shown < ranking->view->top && view_chooses(ranking->view, function);
    *(shown ? &ranking->shown : &ranking->hidden) += 1;
    *(shown ? &ranking->shown_cost : &ranking->hidden_cost) += cost;
    return shown;
}

static void add_sum(const Ranking *ranking, Style style, uint64_t cost, const char *label)
{
    Figure count = figure_count(cost);
    Figure share = figure_share(cost, ranking->view->counts->instructions);
    const char *cells[MAX_COLUMNS] = {count.text, share.text};
    for (unsigned i = 2; i <= ranking->label_column; i++)
        cells[i] = i == ranking->label_column ? label : "";
    table_row(ranking->table, style, cells);
}

void ranking_finish(Ranking *ranking, const char *outside)
{
    uint64_t total = ranking->view->counts->instructions;
    if (ranking->hidden)
        add_sum(ranking, STYLE_DIM, ranking->hidden_cost,
                figure_rest(ranking->hidden, ranking->noun).text);
    if (outside)
        add_sum(ranking, STYLE_DIM, total - ranking->shown_cost - ranking->hidden_cost, outside);
    add_sum(ranking, STYLE_BOLD, total, "(total)");
    print_gap(ranking->view->printer);
    table_print(ranking->table, ranking->view->printer);
    g_clear_pointer(&ranking->table, table_free);
}

const char *module_label(const Profile *profile, uint32_t function)
{
    return profile_function(profile, function)->module ? function_module(profile, function)->name
                                                       : "";
}

static int compare_functions(const void *left, const void *right, void *context)
{
    const View *view = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const Cost *cost_a = counts_cost(view->counts, a), *cost_b = counts_cost(view->counts, b);
    if (view->sort == SORT_CALLS)
        ORDER_BY(cost_b->calls, cost_a->calls);
    if (view->sort == SORT_INCLUSIVE)
        ORDER_BY(cost_b->inclusive, cost_a->inclusive);
    if (view->sort != SORT_NAME)
        ORDER_BY(cost_b->self, cost_a->self);
    return strcmp(function_name(view->profile, a), function_name(view->profile, b));
}

GArray *functions_ranked(const View *view, SortKey by_default)
{
    GArray *functions = RECORDS(uint32_t);
    for (uint32_t i = 0; i < view->profile->functions->len; i++) {
        if (!function_is_stub(view->profile, i) && !cost_is_zero(counts_cost(view->counts, i)))
            g_array_append_val(functions, i);
    }
    View order = *view;
    order.sort = view->sort == SORT_DEFAULT ? by_default : view->sort;
    g_array_sort_with_data(functions, compare_functions, &order);
    return functions;
}

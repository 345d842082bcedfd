// What the views share: tables of the top N rows whose parts add up to the total.
#pragma once

#include "report/text/table.h"
#include "report/views/views.h"

// A table whose first two columns are instructions and their share of the total.
typedef struct Ranking {
    const View *view;
    Table *table;
    unsigned label_column; // where the rows for the rest and the total say what they are
    const char *noun;      // what one row is: "function"
    size_t shown, hidden;
    uint64_t shown_cost, hidden_cost;
} Ranking;

// headings are those of table_new(), for the columns after the first two.
Ranking ranking_new(const View *view, const char *cost_heading, const char *headings,
                    const char *noun);

// Whether to show the next row; if not, it counts towards the rest. function may be NO_INDEX.
bool ranking_admits(Ranking *ranking, uint32_t function, uint64_t cost);

// Takes the cells after the first two.
#define RANKING_ROW(ranking, cost, ...)                                                            \
    TABLE_ROW((ranking)->table, style_of_share(cost, (ranking)->view->counts->instructions),       \
              figure_count(cost).text,                                                             \
              figure_share(cost, (ranking)->view->counts->instructions).text, __VA_ARGS__)

// Adds rows for the rest, for the instructions in no row (unless outside, which names them, is
// NULL), and for the total. Then prints and frees the table.
void ranking_finish(Ranking *ranking, const char *outside);

static inline bool view_chooses(const View *view, uint32_t function)
{
    return !view->chosen || function == NO_INDEX || view->chosen[function];
}

// The module's name, or "" for the program itself.
const char *module_label(const Profile *profile, uint32_t function);

// The indexes (uint32_t) of the functions that ran, stubs aside, in the view's order.
GArray *functions_ranked(const View *view, SortKey by_default);

// The table of stubs, with or without each one's callers.
void print_stubs(const View *view, bool with_callers);

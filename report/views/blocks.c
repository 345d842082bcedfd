// The hottest basic blocks and loops.
#include "report/views/ranking.h"

#include "profile/records.h"
#include "report/analysis/functions.h"
#include "report/analysis/lines.h"
#include "report/analysis/loops.h"
#include "report/analysis/sites.h"

static int compare_blocks(const void *left, const void *right, void *view)
{
    const Block *a = left, *b = right;
    if (((View *)view)->sort == SORT_CALLS)
        ORDER_BY(b->count, a->count);
    ORDER_BY(block_cost(b), block_cost(a));
    return 0;
}

static int compare_loops(const void *left, const void *right, void *view)
{
    const Loop *a = left, *b = right;
    if (((View *)view)->sort == SORT_CALLS)
        ORDER_BY(b->trips, a->trips);
    ORDER_BY(b->self, a->self);
    return 0;
}

static void print_blocks(const View *view)
{
    Ranking ranking =
        ranking_new(view, "Self", "Times|Length|<Block|<Line|<Function|<Module", "block");
    g_autoptr(GArray) blocks = g_array_copy(view->counts->blocks);
    g_array_sort_with_data(blocks, compare_blocks, (View *)view);
    EACH(Block, block, blocks) {
        if (!ranking_admits(&ranking, block->function, block_cost(block)))
            continue;
        const Module *module = function_module(view->profile, block->function);
        g_autofree char *place = location_text(location_at(module, block->rva));
        RANKING_ROW(&ranking, block_cost(block), figure_count(block->count).text,
                    figure_count(block->instructions).text,
                    figure_address(module->base + block->rva).text, place,
                    function_name(view->profile, block->function),
                    module_label(view->profile, block->function));
    }
    ranking_finish(&ranking, NULL);
}

static void print_loops(const View *view)
{
    Ranking ranking = ranking_new(
        view, "Self", "With inner|Entries|Trips|Per entry|<Loop|<Line|<Function|<Module", "loop");
    g_autoptr(GArray) loops = loops_find(view->counts);
    g_array_sort_with_data(loops, compare_loops, (View *)view);
    EACH(Loop, loop, loops) {
        if (!ranking_admits(&ranking, loop->function, loop->self))
            continue;
        const Module *module = function_module(view->profile, loop->function);
        g_autofree char *place = location_text(location_at(module, loop->rva));
        RANKING_ROW(&ranking, loop->self, figure_count(loop->nested).text,
                    figure_count(loop->entries).text, figure_count(loop->trips).text,
                    figure_mean(loop->trips, loop->entries).text,
                    figure_address(module->base + loop->rva).text, place,
                    function_name(view->profile, loop->function),
                    module_label(view->profile, loop->function));
    }
    ranking_finish(&ranking, "(outside loops)");
}

void view_blocks(const View *view)
{
    print_blocks(view);
    print_loops(view);
}

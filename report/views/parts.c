// The cost of each thread, module and region.
#include "report/views/ranking.h"

#include "profile/records.h"
#include "report/analysis/calls.h"
#include "report/analysis/functions.h"

#include <string.h>

typedef struct ModuleCost {
    const Module *module;
    uint64_t self, functions;
} ModuleCost;

static int compare_threads(const void *left, const void *right, void *view)
{
    const ThreadCost *a = left, *b = right;
    if (((View *)view)->sort == SORT_NAME)
        return g_strcmp0(a->name, b->name);
    ORDER_BY(b->instructions, a->instructions);
    return 0;
}

void view_threads(const View *view)
{
    Ranking ranking = ranking_new(view, "Instructions", "<Thread|<Name|<Mostly in", "thread");
    g_autoptr(GArray) threads = g_array_copy(view->counts->threads);
    g_array_sort_with_data(threads, compare_threads, (View *)view);
    EACH(ThreadCost, thread, threads) {
        if (!ranking_admits(&ranking, thread->function, thread->instructions))
            continue;
        g_autofree char *id = g_strdup_printf("%u", thread->id);
        RANKING_ROW(&ranking, thread->instructions, id, thread->name ? thread->name : "",
                    thread->function == NO_INDEX ? ""
                                                 : function_name(view->profile, thread->function));
    }
    ranking_finish(&ranking, NULL);
}

static int compare_modules(const void *left, const void *right, void *view)
{
    const ModuleCost *a = left, *b = right;
    if (((View *)view)->sort != SORT_NAME)
        ORDER_BY(b->self, a->self);
    return strcmp(a->module->name, b->module->name);
}

void view_modules(const View *view)
{
    g_autoptr(GArray) modules = RECORDS(ModuleCost);
    EACH(Module, module, view->profile->modules) {
        g_array_append_val(modules, (ModuleCost){.module = module});
    }
    for (uint32_t i = 0; i < view->profile->functions->len; i++) {
        ModuleCost *cost = records_at(modules, profile_function(view->profile, i)->module);
        uint64_t self = view_chooses(view, i) ? counts_cost(view->counts, i)->self : 0;
        cost->self += self;
        cost->functions += self > 0;
    }
    g_array_sort_with_data(modules, compare_modules, (View *)view);
    Ranking ranking = ranking_new(view, "Self", "Functions|<Module|<Symbols", "module");
    EACH(ModuleCost, cost, modules) {
        if (cost->self && ranking_admits(&ranking, NO_INDEX, cost->self))
            RANKING_ROW(&ranking, cost->self, figure_count(cost->functions).text,
                        cost->module->name, cost->module->symbols);
    }
    ranking_finish(&ranking, view->chosen ? "(other functions)" : NULL);
}

// Regions nest, and run side by side on threads, so theirs is the one table with no sum.
void view_regions(const View *view)
{
    const Profile *profile = view->profile;
    print_gap(view->printer);
    if (!profile->regions->len) {
        print_line(view->printer, STYLE_PLAIN, "The program named no region through peprof.h.");
        return;
    }
    g_autoptr(Table) table =
        table_new("Instructions|%|Entries|Per entry|Stub calls|Stub bytes|<Region");
    EACH(Region, region, profile->regions) {
        Traffic traffic;
        g_array_unref(stub_traffic(profile, &region->counts, &traffic));
        uint64_t cost = region->counts.instructions;
        TABLE_ROW(table, STYLE_PLAIN, figure_count(cost).text,
                  figure_share(cost, profile->counts.instructions).text,
                  figure_count(region->entries).text, figure_mean(cost, region->entries).text,
                  figure_count(traffic.calls).text, figure_count(traffic.bytes).text, region->name);
    }
    table_print(table, view->printer);
}

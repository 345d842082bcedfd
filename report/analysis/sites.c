// Finds the records of one function or one instruction in normalised counts.
#include "report/analysis/sites.h"

#include "profile/records.h"

// Arcs, jumps and repeats all start with these members, and are sorted by them.
typedef struct Site {
    uint32_t function;
    uint64_t rva;
} Site;

_Static_assert(offsetof(Arc, site) == offsetof(Site, rva) &&
                   offsetof(Jump, rva) == offsetof(Site, rva) &&
                   offsetof(Repeat, rva) == offsetof(Site, rva),
               "records start with their site");

static int compare_site(const void *record, const void *key)
{
    const Site *site = key;
    const void *rva = (const char *)record + offsetof(Site, rva);
    ORDER_BY(*(const uint32_t *)record, site->function);
    ORDER_BY(*(const uint64_t *)rva, site->rva);
    return 0;
}

static Span span_at(const GArray *records, uint32_t function, uint64_t rva)
{
    Site site = {function, rva};
    size_t first = records_find(records, &site, compare_site), end = first;
    while (end < records->len && compare_site(records_at(records, end), &site) == 0)
        end++;
    return first == end ? (Span){0} : (Span){records_at(records, first), records_at(records, end)};
}

Span arcs_at(const Counts *counts, uint32_t function, uint64_t rva)
{
    return span_at(counts->arcs, function, rva);
}

Span jumps_at(const Counts *counts, uint32_t function, uint64_t rva)
{
    return span_at(counts->jumps, function, rva);
}

Span repeats_at(const Counts *counts, uint32_t function, uint64_t rva)
{
    return span_at(counts->repeats, function, rva);
}

GPtrArray *blocks_by_function(const Counts *counts)
{
    GPtrArray *lists = record_lists(counts->costs->len, sizeof(Block));
    EACH(Block, block, counts->blocks) {
        g_array_append_vals(lists->pdata[block->function], block, 1);
    }
    return lists;
}

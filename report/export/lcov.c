// Line coverage as an lcov tracefile.
//
// It has no function or branch records: a profile knows only the functions that ran, which would
// always be reported as 100% of them.
#include "report/export/export.h"

#include "profile/records.h"
#include "report/analysis/functions.h"
#include "report/analysis/lines.h"
#include "report/text/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct Hit {
    const char *path;
    uint32_t line;
    uint32_t function, caller; // which copy of the line this is
    uint64_t count;
} Hit;

static int compare_lines(const void *left, const void *right)
{
    const Hit *a = left, *b = right;
    if (a->path != b->path)
        ORDER_AS(strcmp(a->path, b->path));
    ORDER_BY(a->line, b->line);
    return 0;
}

static int compare_copies(const void *left, const void *right)
{
    const Hit *a = left, *b = right;
    ORDER_AS(compare_lines(a, b));
    ORDER_BY(a->function, b->function);
    ORDER_BY(a->caller, b->caller);
    return 0;
}

static bool keep_most(void *sum, const void *part)
{
    ((Hit *)sum)->count = MAX(((Hit *)sum)->count, ((const Hit *)part)->count);
    return true;
}

static bool add_hit(void *sum, const void *part)
{
    return add_to(&((Hit *)sum)->count, ((const Hit *)part)->count);
}

// A line that calls an inlined function ran if any of that did, but not as often as a loop in it.
static void add_hits(const Export *export, GArray *hits, const Module *module, const Location *at,
                     uint32_t function, uint64_t count)
{
    for (; at; at = location_caller(module, at), count = MIN(count, 1)) {
        const char *path = sources_read(export->sources, at->file)->path;
        Hit hit = {path, at->line, function, at->caller, count};
        if (at->line)
            g_array_append_val(hits, hit);
    }
}

static bool is_wanted(const Export *export, const Module *module)
{
    return !export->module || module_matches(module, export->module);
}

static GArray *collect_hits(const Export *export)
{
    GArray *hits = RECORDS(Hit);
    EACH(Module, module, export->profile->modules) {
        if (!is_wanted(export, module))
            continue;
        EACH(LineRange, range, module->lines) {
            add_hits(export, hits, module, records_at(module->locations, range->location), NO_INDEX,
                     0);
        }
    }
    g_autoptr(GArray) copies = line_copy_costs(export->profile, export->counts);
    EACH(LineCost, cost, copies) {
        const Module *module = function_module(export->profile, cost->function);
        if (is_wanted(export, module))
            add_hits(export, hits, module, cost->location, cost->function, cost->count);
    }
    records_sum(hits, compare_copies, keep_most);
    records_sum(hits, compare_lines, add_hit);
    return hits;
}

static void put_file(GString *out, const Hit *first, const Hit *end)
{
    g_autofree char *path = text_safe(first->path);
    g_string_append_printf(out, "TN:\nSF:%s\n", path);
    size_t reached = 0;
    for (const Hit *hit = first; hit < end; hit++) {
        g_string_append_printf(out, "DA:%u,%" PRIu64 "\n", hit->line, hit->count);
        reached += hit->count > 0;
    }
    g_string_append_printf(out, "LF:%td\nLH:%zu\nend_of_record\n", end - first, reached);
}

// genhtml stops at a source that it cannot read, such as those of MinGW's runtime. So files that
// are not on this machine are left out, unless the program's own are missing too: then no more
// than system headers are found.
bool export_lcov(const Export *export, GString *out, GError **error)
{
    g_autoptr(GArray) chosen = functions_select(export->profile, NULL, export->module, error);
    if (!chosen)
        return false;
    g_autoptr(GArray) hits = collect_hits(export);
    if (!hits->len)
        return refuse(error, "the profile has no line information; build the program with -g");
    g_autoptr(GString) absent = g_string_new(NULL);
    bool has_sources = false;
    const Hit *first = records_at(hits, 0);
    EACH(Hit, hit, hits) {
        if (hit + 1 != hit_end && g_str_equal(hit[1].path, first->path))
            continue;
        bool found = g_file_test(first->path, G_FILE_TEST_IS_REGULAR);
        has_sources |= found && !strstr(first->path, "/include/");
        put_file(found ? out : absent, first, hit + 1);
        first = hit + 1;
    }
    if (!has_sources)
        g_string_append_len(out, absent->str, (gssize)absent->len);
    return true;
}

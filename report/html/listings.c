// The annotated source and disassembly of the page's functions.
#include "report/html/data.h"

#include "profile/records.h"
#include "report/analysis/functions.h"
#include "report/analysis/lines.h"
#include "report/analysis/listing.h"
#include "report/analysis/sites.h"
#include "report/text/json.h"
#include "report/text/text.h"

// Functions are listed, the hottest first, until the page holds MAX_ROWS rows.
enum { MAX_ROWS = 80000, CONTEXT_LINES = 3, MAX_GAP_LINES = 30 };

// One function's listing in the making.
typedef struct Sheet {
    const Export *export;
    uint32_t function;
    GPtrArray *file_names; // as its locations spell them
    json_t *files;
    size_t rows;
} Sheet;

static int file_index(const Sheet *sheet, const Location *location)
{
    unsigned index;
    bool found = location && g_ptr_array_find_with_equal_func(sheet->file_names, location->file,
                                                              g_str_equal, &index);
    return found ? (int)index : -1;
}

static json_t *add_file(Sheet *sheet, const char *name, const char *path)
{
    json_t *lines = json_array();
    g_ptr_array_add(sheet->file_names, (char *)name);
    json_array_append_new(sheet->files,
                          json_pack("{soso}", "path", page_text(path), "lines", lines));
    return lines;
}

static void add_line(Sheet *sheet, json_t *lines, uint64_t number, const char *text, uint64_t cost)
{
    json_array_append_new(
        lines, json_pack("[Ioo]", (json_int_t)number, json_text(text), page_count(cost)));
    sheet->rows++;
}

// The lines from first up to end, which cost nothing, as far as the file has them.
static void add_context(Sheet *sheet, json_t *lines, const char *file, uint64_t first, uint64_t end)
{
    const GPtrArray *texts = sources_read(sheet->export->sources, file)->lines;
    for (uint64_t number = first; texts && number < end && number <= texts->len; number++)
        add_line(sheet, lines, number, texts->pdata[number - 1], 0);
}

// Adds the file of the first cost, and returns the first cost that is of another.
static const LineCost *add_source_file(Sheet *sheet, const LineCost *cost, const LineCost *end)
{
    Sources *sources = sheet->export->sources;
    const char *file = cost->location->file;
    json_t *lines = add_file(sheet, file, sources_path(sources, file));
    uint64_t next = 0; // after the last line that is shown
    for (; cost != end && cost->location && g_str_equal(cost->location->file, file); cost++) {
        uint64_t line = cost->location->line;
        if (next == 0 || line > next + MAX_GAP_LINES) {
            if (next != 0)
                add_context(sheet, lines, file, next, next + CONTEXT_LINES);
            next = MAX(line, CONTEXT_LINES + 1) - CONTEXT_LINES;
        }
        add_context(sheet, lines, file, next, line);
        add_line(sheet, lines, line, sources_line(sources, file, line), cost->self);
        next = line + 1;
    }
    add_context(sheet, lines, file, next, next + CONTEXT_LINES);
    return cost;
}

static void add_source(Sheet *sheet, Span costs)
{
    uint64_t unplaced = 0;
    for (const LineCost *cost = costs.first; cost != costs.end;) {
        if (cost->location)
            cost = add_source_file(sheet, cost, costs.end);
        else
            unplaced += cost++->self;
    }
    if (unplaced && sheet->file_names->len > 0)
        add_line(sheet, add_file(sheet, "", "Code that has no line"), 0, "", unplaced);
}

// The one function that an instruction calls, or -1.
static int only_callee(const Sheet *sheet, uint64_t rva)
{
    Span arcs = arcs_at(sheet->export->counts, sheet->function, rva);
    const Arc *first = arcs.first;
    return first != arcs.end && first + 1 == arcs.end ? (int)first->callee : -1;
}

static json_t *instruction_row(const Sheet *sheet, const Listed *listed)
{
    const Module *module = function_module(sheet->export->profile, sheet->function);
    g_autofree char *text =
        g_strdup_printf("%-7s %s", listed->decoded.mnemonic, listed->decoded.operands);
    g_autofree char *remark = listed->notes ? g_strjoinv("; ", listed->notes) : NULL;
    return json_pack("[ssoiIoi]", figure_address(module->base + listed->rva).text, g_strchomp(text),
                     page_count(listed->count), file_index(sheet, listed->location),
                     (json_int_t)(listed->location ? listed->location->line : 0), page_text(remark),
                     only_callee(sheet, listed->rva));
}

static json_t *listing_of(const Export *export, Lister *lister, uint32_t function, Span costs,
                          size_t *rows)
{
    g_autoptr(GPtrArray) file_names = g_ptr_array_new();
    Sheet sheet = {export, function, file_names, json_array(), 0};
    add_source(&sheet, costs);
    json_t *code = json_array();
    g_autoptr(GArray) instructions = lister_list(lister, function);
    EACH(Listed, listed, instructions)
        json_array_append_new(code, instruction_row(&sheet, listed));
    *rows += sheet.rows + instructions->len;
    return json_pack("{soso}", "files", sheet.files, "code", code);
}

static int compare_self(const void *left, const void *right, void *counts)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    ORDER_BY(counts_cost(counts, b)->self, counts_cost(counts, a)->self);
    return 0;
}

json_t *page_listings(const Export *export)
{
    const Counts *counts = export->counts;
    g_autoptr(GArray) lines = line_costs(export->profile, counts);
    g_autofree Span *spans = g_new0(Span, export->profile->functions->len);
    g_autoptr(GArray) hottest = RECORDS(uint32_t);
    EACH(LineCost, line, lines) {
        if (!spans[line->function].first) {
            spans[line->function].first = line;
            g_array_append_val(hottest, line->function);
        }
        spans[line->function].end = line + 1;
    }
    g_array_sort_with_data(hottest, compare_self, (void *)counts);

    g_autoptr(Lister) lister = lister_new(export->profile, counts, SYNTAX_INTEL);
    json_t *listings = json_object();
    size_t rows = 0;
    for (unsigned i = 0; i < hottest->len && rows < MAX_ROWS; i++) {
        uint32_t function = g_array_index(hottest, uint32_t, i);
        g_autofree char *key = g_strdup_printf("%u", function);
        json_object_set_new(listings, key,
                            listing_of(export, lister, function, spans[function], &rows));
    }
    return listings;
}

// Writes gmon.out. Its counters are narrow, but gprof adds up repeated records, so a large count is
// written as several.
#include "report/export/gmon_data.h"

#include "report/symbols/cursor.h"
#include "report/symbols/search.h"
#include "report/text/text.h"

#include <string.h>

enum { MAX_BIN = UINT16_MAX, BIN_BYTES = 2, HEADER_BYTES = 41, ARC_BYTES = 21, BLOCK_BYTES = 16 };
enum { MAX_FILE_SIZE = 1 << 30 };
// gprof searches all ranges for each record and symbol, so one more is worth this many bytes.
enum { RANGE_PENALTY = 1024 };

// Neighbouring bins that are written together, as many times as the largest needs.
typedef struct Range {
    const GmonCount *first, *last;
    uint64_t repeats;
} Range;

typedef struct Histogram {
    GArray *bins; // GmonCount, in the unit of dimension
    char dimension[GMON_DIMENSION_SIZE + 1];
} Histogram;

// gprof adds bins up in an int. Beyond that they get a larger unit, and each passes what rounding
// took from it to the next, so that no stretch of code is off by more than one unit.
static Histogram scaled_histogram(const Gmon *gmon)
{
    uint64_t largest = 0, unit = 1;
    EACH(GmonCount, bin, gmon->bins) {
        largest = MAX(largest, bin->count);
    }
    Histogram histogram = {.bins = g_array_copy(gmon->bins)};
    g_strlcpy(histogram.dimension, gmon->dimension, sizeof histogram.dimension);
    for (const char *prefix = GMON_PREFIXES; largest / unit + (unit > 1) > INT32_MAX; prefix++) {
        unit *= 1000;
        g_snprintf(histogram.dimension, sizeof histogram.dimension, "%c-%s", *prefix,
                   gmon->dimension);
    }
    uint64_t remainder = unit / 2;
    EACH(GmonCount, bin, histogram.bins) {
        remainder += bin->count % unit;
        bin->count = bin->count / unit + remainder / unit;
        remainder %= unit;
    }
    return histogram;
}

static int most_repeats_first(const void *left, const void *right)
{
    const Range *a = left, *b = right;
    return compare_numbers(b->repeats, a->repeats);
}

// A range grows until the zeros that it would repeat outweigh the headers of another.
static GArray *choose_ranges(GArray *bins, uint32_t bin_size)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    Range *range = NULL;
    uint64_t needed = 0;
    EACH(GmonCount, bin, bins) {
        uint64_t own = MAX((bin->count + MAX_BIN - 1) / MAX_BIN, 1);
        if (range) {
            uint64_t repeats = MAX(range->repeats, own);
            uint64_t width = MIN((bin->address - range->first->address) / bin_size, UINT32_MAX) + 1;
            uint64_t wasted = (repeats * width - needed - own) * BIN_BYTES;
            if (wasted <= repeats * HEADER_BYTES + RANGE_PENALTY) {
                *range = (Range){range->first, bin, repeats};
                needed += own;
                continue;
            }
        }
        g_array_append_val(ranges, ((Range){bin, bin, own}));
        range = &g_array_index(ranges, Range, ranges->len - 1);
        needed = own;
    }
    g_array_sort(ranges, most_repeats_first); // where gprof's search finds them at once
    return ranges;
}

static uint64_t bins_in(const Range *range, const Gmon *gmon)
{
    return (range->last->address - range->first->address) / gmon->bin_size + 1;
}

static void put_range(GByteArray *out, const Gmon *gmon, const char *dimension, const Range *range)
{
    uint64_t low = range->first->address;
    uint64_t width = bins_in(range, gmon);
    for (uint64_t repeat = 0; repeat < range->repeats; repeat++) {
        put_number(out, GMON_TAG_HISTOGRAM, 1);
        put_number(out, low, gmon->bits / 8);
        put_number(out, low + width * gmon->bin_size, gmon->bits / 8);
        put_number(out, width, 4);
        put_number(out, gmon->rate, 4);
        g_byte_array_append(out, (const uint8_t *)dimension, GMON_DIMENSION_SIZE);
        put_number(out, dimension[0], 1); // its abbreviation

        guint start = out->len;
        g_byte_array_set_size(out, start + width * BIN_BYTES);
        memset(out->data + start, 0, width * BIN_BYTES);
        for (const GmonCount *bin = range->first; bin <= range->last; bin++) {
            uint64_t left = bin->count - MIN(bin->count, repeat * MAX_BIN);
            uint16_t part = GUINT16_TO_LE(MIN(left, MAX_BIN));
            memcpy(out->data + start + (bin->address - low) / gmon->bin_size * BIN_BYTES, &part,
                   sizeof part);
        }
    }
}

static void put_arc(GByteArray *out, const Gmon *gmon, GmonArc arc)
{
    do {
        uint64_t part = MIN(arc.count, UINT32_MAX);
        put_number(out, GMON_TAG_ARC, 1);
        put_number(out, arc.from, gmon->bits / 8);
        put_number(out, arc.to, gmon->bits / 8);
        put_number(out, part, 4);
        arc.count -= part;
    } while (arc.count);
}

// gprof sign-extends them.
static uint64_t largest_block_count(const Gmon *gmon)
{
    return gmon->bits == 64 ? UINT64_MAX : INT32_MAX;
}

static void put_blocks(GByteArray *out, const Gmon *gmon)
{
    uint64_t largest = largest_block_count(gmon);
    g_autoptr(GByteArray) records = g_byte_array_new();
    EACH(GmonCount, block, gmon->blocks) {
        uint64_t left = block->count;
        do {
            put_number(records, block->address, gmon->bits / 8);
            put_number(records, MIN(left, largest), gmon->bits / 8);
            left -= MIN(left, largest);
        } while (left);
    }
    put_number(out, GMON_TAG_BLOCKS, 1);
    put_number(out, records->len / (2 * gmon->bits / 8), 4);
    g_byte_array_append(out, records->data, records->len);
}

// An upper bound on the bytes of the records, which may well pass 64 bits.
static double size_of_records(const Gmon *gmon, GArray *ranges)
{
    double size = 0;
    EACH(Range, range, ranges) {
        size += range->repeats * (HEADER_BYTES + (double)bins_in(range, gmon) * BIN_BYTES);
    }
    EACH(GmonArc, arc, gmon->arcs) {
        size += ((double)arc->count / UINT32_MAX + 1) * ARC_BYTES;
    }
    EACH(GmonCount, block, gmon->blocks) {
        size += ((double)block->count / largest_block_count(gmon) + 1) * BLOCK_BYTES;
    }
    return size;
}

// gprof refuses to report without a histogram and an arc, so there is always one of each.
GBytes *gmon_encode(const Gmon *gmon, GError **error)
{
    Histogram histogram = scaled_histogram(gmon);
    g_autoptr(GArray) bins = histogram.bins;
    if (!bins->len)
        gmon_count(bins, 0, 0);
    g_autoptr(GArray) ranges = choose_ranges(bins, gmon->bin_size);
    if (size_of_records(gmon, ranges) > MAX_FILE_SIZE) {
        refuse(error,
               "the counts are too large for gmon.out, which would take over %d GiB; "
               "`peprof report` shows them",
               MAX_FILE_SIZE >> 30);
        return NULL;
    }
    GByteArray *out = g_byte_array_new();
    g_byte_array_append(out, (const uint8_t *)GMON_MAGIC, strlen(GMON_MAGIC));
    put_number(out, GMON_VERSION, 4);
    g_byte_array_append(out, gmon->build, sizeof gmon->build); // spare bytes, to gprof
    EACH(Range, range, ranges) {
        put_range(out, gmon, histogram.dimension, range);
    }
    EACH(GmonArc, arc, gmon->arcs) {
        put_arc(out, gmon, *arc);
    }
    if (!gmon->arcs->len)
        put_arc(out, gmon, (GmonArc){0});
    if (gmon->blocks->len)
        put_blocks(out, gmon);
    return g_byte_array_free_to_bytes(out);
}

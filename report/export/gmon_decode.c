// Reads gmon.out, in gprof's own layout or in the BSD one of MinGW's runtime.
#include "report/export/gmon_data.h"

#include "report/symbols/cursor.h"
#include "report/text/text.h"

enum { BSD_VERSION = 0x51879, BSD_SPARE_BYTES = 12, MAX_BIN_SIZE = 4096 };

static uint64_t take_word(const Gmon *gmon, Cursor *file)
{
    return take_number(file, gmon->bits / 8);
}

// The bin size stays 0 until the first histogram, which all others must agree with.
static bool set_unit(Gmon *gmon, const char *dimension, uint32_t rate, uint64_t span, uint64_t bins)
{
    uint64_t bin_size = bins ? span / bins : 0;
    if (!bin_size || bin_size > MAX_BIN_SIZE || bin_size % 2 || span % bins || !rate)
        return false;
    if (!gmon->bin_size) {
        g_strlcpy(gmon->dimension, dimension, sizeof gmon->dimension);
        gmon->rate = rate;
        gmon->bin_size = bin_size;
    }
    return gmon->bin_size == bin_size && gmon->rate == rate && !strcmp(gmon->dimension, dimension);
}

static void read_bins(Gmon *gmon, Cursor bins, uint64_t address, uint64_t unit)
{
    for (; bins.left; address += gmon->bin_size) {
        uint64_t count = take16(&bins);
        if (count)
            gmon_count(gmon->bins, address, count * unit);
    }
}

static bool read_histogram(Gmon *gmon, Cursor *file)
{
    uint64_t low = take_word(gmon, file), high = take_word(gmon, file), bins = take32(file);
    uint32_t rate = take32(file);
    char dimension[GMON_DIMENSION_SIZE + 1] = "";
    for (int i = 0; i < GMON_DIMENSION_SIZE; i++)
        dimension[i] = (char)take8(file);
    take8(file); // its abbreviation

    const char *prefixes = GMON_PREFIXES;
    const char *prefix =
        dimension[0] && dimension[1] == '-' ? strchr(prefixes, dimension[0]) : NULL;
    uint64_t unit = 1;
    for (const char *power = prefixes; prefix && power <= prefix; power++)
        unit *= 1000;
    if (!set_unit(gmon, dimension + (prefix ? 2 : 0), rate, high - low, bins))
        return false;
    read_bins(gmon, take(file, bins * sizeof(uint16_t)), low, unit);
    return true;
}

// On x86-64, MinGW's runtime leaves garbage in the upper half of a count.
static void read_arc(Gmon *gmon, Cursor *file, size_t count_width)
{
    GmonArc arc = {.from = take_word(gmon, file)};
    arc.to = take_word(gmon, file);
    arc.count = (uint32_t)take_number(file, count_width);
    if (arc.to)
        g_array_append_val(gmon->arcs, arc);
}

static void read_blocks(Gmon *gmon, Cursor *file)
{
    for (uint32_t left = take32(file); left && !file->failed; left--) {
        uint64_t address = take_word(gmon, file);
        gmon_count(gmon->blocks, address, take_word(gmon, file));
    }
}

static bool read_tagged(Gmon *gmon, Cursor *file)
{
    take(file, strlen(GMON_MAGIC));
    if (take32(file) != GMON_VERSION)
        return false;
    for (int i = 0; i < GMON_BUILD_SIZE; i++)
        gmon->build[i] = take8(file);
    while (file->left) {
        uint8_t tag = take8(file);
        if (tag == GMON_TAG_ARC)
            read_arc(gmon, file, sizeof(uint32_t));
        else if (tag == GMON_TAG_BLOCKS)
            read_blocks(gmon, file);
        else if (tag != GMON_TAG_HISTOGRAM || !read_histogram(gmon, file))
            return false;
    }
    return gmon->bin_size != 0;
}

static bool read_bsd(Gmon *gmon, Cursor *file)
{
    size_t file_size = file->left;
    gmon->bsd_low = take_word(gmon, file);
    gmon->bsd_high = take_word(gmon, file);
    uint64_t end_of_bins = take32(file);
    if (take32(file) != BSD_VERSION)
        return false;
    uint32_t rate = take32(file);
    take(file, BSD_SPARE_BYTES);
    Cursor bins = take(file, end_of_bins - (file_size - file->left));
    if (!set_unit(gmon, "seconds", rate, gmon->bsd_high - gmon->bsd_low, bins.left / 2))
        return false;
    read_bins(gmon, bins, gmon->bsd_low, 1);
    while (file->left)
        read_arc(gmon, file, gmon->bits / 8);
    return true;
}

Gmon *gmon_decode(GBytes *bytes, unsigned bits, GError **error)
{
    g_autoptr(Gmon) gmon = gmon_new(bits);
    gmon->bin_size = 0;
    Cursor file = cursor_of(bytes);
    bool valid = starts_with(file, GMON_MAGIC, strlen(GMON_MAGIC)) ? read_tagged(gmon, &file)
                                                                   : read_bsd(gmon, &file);
    if (!valid || file.failed) {
        refuse(error, "is damaged, or is not the gmon.out of a %u-bit program", bits);
        return NULL;
    }
    gmon_normalise(gmon);
    return g_steal_pointer(&gmon);
}

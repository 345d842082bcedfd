// What a gmon.out file holds, with 64-bit counts.
#pragma once

#include "profile/profile.h"

typedef struct GmonCount {
    uint64_t address, count;
} GmonCount;

typedef struct GmonArc {
    uint64_t from, to, count;
} GmonArc;

enum { GMON_BUILD_SIZE = 12, GMON_DIMENSION_SIZE = 15 };

typedef struct Gmon {
    unsigned bits;
    uint8_t build[GMON_BUILD_SIZE]; // the start of Module.code_digest, or zeros
    // The histogram counts in units of dimension / rate.
    char dimension[GMON_DIMENSION_SIZE + 1];
    uint32_t rate, bin_size;
    GArray *bins; // GmonCount
    // GmonArc. A call from outside the module comes from its base address. One with a count of 0 is
    // no call: it leads from a function to code elsewhere that ran as part of it.
    GArray *arcs;
    // GmonCount. Within a function, a count holds until the next record, which may be a 0.
    GArray *blocks;
    // The histogram's bounds if the file has the BSD layout, as MinGW's runtime writes; else 0.
    uint64_t bsd_low, bsd_high;
} Gmon;

// An empty one that counts instructions.
Gmon *gmon_new(unsigned bits);
void gmon_free(Gmon *gmon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gmon, gmon_free)

// Sorts the records by address, and adds up those for the same one.
void gmon_normalise(Gmon *gmon);

static inline void gmon_count(GArray *counts, uint64_t address, uint64_t count)
{
    g_array_append_val(counts, ((GmonCount){address, count}));
}

// The last of the sorted counts at or below an address, or NULL.
const GmonCount *gmon_count_up_to(const GArray *counts, uint64_t address);

// Takes a normalised Gmon. NULL with the cause if its counts would need too large a file.
GBytes *gmon_encode(const Gmon *gmon, GError **error);

// Reads gprof's own layout or the BSD one, and normalises it. An error reads on from a file's name.
Gmon *gmon_decode(GBytes *bytes, unsigned bits, GError **error);

// gprof gives a source line that has no block record the count of the line above. This adds a
// record wherever that is wrong. locations and lines are as in Module.
void gmon_complete_lines(Gmon *gmon, uint64_t base, GArray *locations, GArray *lines);

// The layout of the file, for its reader and its writer.
enum { GMON_VERSION = 1, GMON_TAG_HISTOGRAM = 0, GMON_TAG_ARC, GMON_TAG_BLOCKS };
#define GMON_MAGIC "gmon"
// "K-" before a dimension multiplies it by 1000, and each further letter by 1000 again.
#define GMON_PREFIXES "KMGT"

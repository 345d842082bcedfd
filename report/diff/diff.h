// Compares two profiles, holds the changes against limits, and prints the result.
#pragma once

#include "report/analysis/changes.h"
#include "report/text/text.h"

typedef enum Measure {
    MEASURE_TOTAL,
    MEASURE_STUB_CALLS,
    MEASURE_STUB_BYTES,
    MEASURE_SELF, // this and those below are of whatever has a name that matches
    MEASURE_INCLUSIVE,
    MEASURE_CALLS,
    MEASURE_BYTES,
    MEASURE_REGION,
} Measure;

// How much a figure may grow.
typedef struct Allowance {
    uint64_t amount;
    uint64_t per; // amount / per of the old figure; 0 if amount is a plain number
    char text[32];
} Allowance;

typedef struct Limit {
    Measure measure;
    char *pattern;
    Allowance allowance;
} Limit;

typedef struct Gate {
    bool general;        // --fail-above was given
    Allowance allowance; // for the figures that it covers, unless they have a Limit
    GArray *limits;      // Limit
} Gate;

// Takes the values of --fail-above and of --limit, which may be NULL. Clear the gate either way.
bool gate_parse(Gate *gate, const char *fail_above, char **limits, GError **error);
void gate_clear(Gate *gate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gate, gate_clear)

// The whole run, or a region.
typedef struct Scope {
    const char *region;
    bool in_old, in_new;
    Figures old, new; // side_totals()
    GArray *changes;  // Change; empty unless it is on both sides
} Scope;

typedef struct Diff {
    const Profile *old, *new;
    Scope main;
    GArray *regions;     // Scope by name
    char **notes;        // run_differences()
    bool gated;          // there was a limit
    GPtrArray *failures; // sentences; the comparison passes if there is none
} Diff;

// Compares the whole runs, or one region that both have. Returns NULL with the cause.
Diff *diff_new(const Profile *old, const Profile *new, const char *region, GError **error);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

// Adds a failure for each limit that is passed. False if one names nothing in either profile.
bool diff_judge(Diff *diff, const Gate *gate, GError **error);

// top is the most rows in a table.
void diff_print(const Diff *diff, bool markdown, size_t top, Printer *printer);
void diff_print_json(const Diff *diff, GString *out);

// Matches the functions of two builds by name, and sets their figures side by side.
#pragma once

#include "profile/profile.h"

#include <string.h>

// A whole run, or one region of it.
typedef struct Side {
    const Profile *profile;
    const Counts *counts;
} Side;

typedef struct Figures {
    uint64_t self, inclusive, calls;
    uint64_t bytes; // of a stub
} Figures;

// A function together with its clones, and any others of its name in its module.
typedef struct Change {
    const char *name, *module;
    bool stub, in_program;
    Figures old, new;
} Change;

// The same text for a function in every build: it ignores clone suffixes, hashes, the program's
// file name, and the DLL through which a stub was reached.
char *function_identity(const Profile *profile, uint32_t function);

// A Change for everything that ran on either side, changed or not; the largest changes first.
GArray *changes_between(Side old, Side new);

// "added", "removed", "changed" or "same".
const char *change_status(const Change *change);

static inline bool change_is_none(const Change *change)
{
    return memcmp(&change->old, &change->new, sizeof(Figures)) == 0;
}

// The total instructions as self and inclusive, and the stubs' calls and bytes.
Figures side_totals(Side side);

// Sentences on what differed between the runs besides their code, for g_strfreev().
char **run_differences(const Profile *old, const Profile *new);

// Orders Inputs by name, then by content.
int input_compare(const void *left, const void *right);

// Orders Regions by name.
int region_compare(const void *left, const void *right);

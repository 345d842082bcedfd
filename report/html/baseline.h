// A baseline's functions, paired one to one with a profile's.
#pragma once

#include "report/export/export.h"

typedef struct Baseline {
    const Counts *counts;
    uint32_t *to_new; // for each of its functions, the profile's, or NO_INDEX
    uint32_t *to_old; // the reverse
} Baseline;

// NULL if the baseline lacks the export's region.
Baseline *baseline_new(const Export *export, GError **error);
void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

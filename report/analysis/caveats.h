// What a reader should know before trusting a profile, as sentences for g_strfreev().
#pragma once

#include "profile/profile.h"

#define STACK_LIMIT_CAVEAT                                                                         \
    "The limit on distinct stacks was reached, and --max-stacks raises it; function and arc "      \
    "figures are still exact."

// An incomplete or failed run, the real clock, the limit on stacks.
char **profile_caveats(const Profile *profile, const Counts *counts);

// Missing or stale debug information in the modules of the chosen functions, or of all for NULL.
char **symbol_advice(const Profile *profile, const Counts *counts, const bool *chosen);

// Matches the patterns of --toggle-collect against the functions of each module that loads.
#pragma once

#include "report/symbols/symbols.h"

// A copy of the module's extents, with EXTENT_TOGGLES set. matched has a place for each pattern,
// which becomes true if it matches.
GArray *toggled_extents(const Symbols *symbols, char *const *patterns, bool *matched);

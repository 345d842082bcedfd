// The two harder parts of counts_normalise(). Each returns false if a counter overflowed.
#pragma once

#include "profile/profile.h"

// Turns overlapping runs of instructions, none with a count of 0, into basic blocks.
bool blocks_normalise(Profile *profile, GArray *blocks);

// Joins equal stacks, drops the branches that cost nothing, and orders the rest depth first.
bool stacks_normalise(GArray *stacks);

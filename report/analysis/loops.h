// The natural loops of the control flow that ran.
#pragma once

#include "profile/profile.h"

typedef struct Loop {
    uint32_t function;
    uint64_t rva;     // of its header, the one block through which it is entered
    uint64_t entries; // from outside
    uint64_t trips;   // passes through the header, less those that a test at the top turned away
    uint64_t self;    // instructions in its blocks, but not in those of the loops inside it
    uint64_t nested;  // instructions with those loops; callees count in neither
} Loop;

GArray *loops_find(const Counts *counts);

// Turns a counter's records into a profile.
#pragma once

#include "emu/counter.h"

// Names by thread id, for those that have one.
typedef GHashTable ThreadNames;

// A thread's stack, for the profile's ending.
typedef struct ThreadTrace {
    uint32_t thread;
    const Frame *top;
    Address pc;
} ThreadTrace;

// Fills in the modules, functions, counts and regions, and the ending's trace. No shadow is open.
void collect(Counter *counter, Profile *profile, ThreadNames *names, const GArray *traces);

// Finds the records of one function or one instruction in normalised counts.
#pragma once

#include "profile/profile.h"

// Loops over a Span that is held in a variable.
#define EACH_IN(Type, item, span) for (const Type *item = (span).first; item != (span).end; item++)

// The arcs, jumps or repeats of one instruction.
typedef struct Span {
    const void *first, *end;
} Span;

Span arcs_at(const Counts *counts, uint32_t function, uint64_t rva);
Span jumps_at(const Counts *counts, uint32_t function, uint64_t rva);
Span repeats_at(const Counts *counts, uint32_t function, uint64_t rva);

// For each function, a GArray of its blocks by address.
GPtrArray *blocks_by_function(const Counts *counts);

static inline uint64_t block_last_rva(const Block *block)
{
    return block->rva + block->size - block->lengths[block->instructions - 1];
}

static inline uint64_t block_cost(const Block *block) { return block->count * block->instructions; }

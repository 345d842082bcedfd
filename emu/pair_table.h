// A hash table from two words to a pointer. Most indirect jumps and many calls of the guest look
// something up in one, which is why it is inline and not a GHashTable.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct PairEntry {
    uint64_t first, second;
    void *value; // NULL if the entry is free
} PairEntry;

typedef struct PairTable {
    PairEntry *entries;
    size_t mask, used;
} PairTable;

void pair_table_init(PairTable *table);
void pair_table_clear(PairTable *table);

static inline PairEntry *pair_table_entry(const PairTable *table, uint64_t first, uint64_t second)
{
    size_t at = (first * 0x9e3779b97f4a7c15 + second * 0xc2b2ae3d27d4eb4f) >> 36;
    for (;; at++) {
        PairEntry *entry = &table->entries[at & table->mask];
        if ((entry->first == first && entry->second == second) || !entry->value)
            return entry;
    }
}

// Keys are numbers or pointers.
#define PAIR_GET(table, first, second)                                                             \
    pair_table_entry(table, (uint64_t)(first), (uint64_t)(second))->value
#define PAIR_SET(table, first, second, value)                                                      \
    pair_table_set(table, (uint64_t)(first), (uint64_t)(second), value)

void pair_table_set(PairTable *table, uint64_t first, uint64_t second, void *value);

// Insertion into a PairTable, which uses linear probing and is at most half full.
#include "emu/pair_table.h"

#include <glib.h>

enum { FIRST_SIZE = 1024 };

static PairTable empty_table(size_t size)
{
    return (PairTable){g_new0(PairEntry, size), size - 1, 0};
}

void pair_table_init(PairTable *table) { *table = empty_table(FIRST_SIZE); }
void pair_table_clear(PairTable *table) { g_free(table->entries); }

static void grow(PairTable *table)
{
    PairTable old = *table;
    *table = empty_table(2 * (old.mask + 1));
    table->used = old.used;
    for (PairEntry *entry = old.entries; entry <= old.entries + old.mask; entry++)
        if (entry->value)
            *pair_table_entry(table, entry->first, entry->second) = *entry;
    pair_table_clear(&old);
}

void pair_table_set(PairTable *table, uint64_t first, uint64_t second, void *value)
{
    PairEntry *entry = pair_table_entry(table, first, second);
    table->used += !entry->value;
    *entry = (PairEntry){first, second, value};
    if (table->used > table->mask / 2)
        grow(table);
}

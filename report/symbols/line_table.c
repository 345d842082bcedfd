// Collects the source lines of a module's code.
#include "report/symbols/line_table.h"

enum { STRING_BLOCK = 16384 };

static guint hash_location(const void *key)
{
    const Location *location = key;
    guint hash = g_direct_hash(location->file) ^ g_direct_hash(location->inlined);
    return (hash * 31 + location->caller) * 8191 + location->line;
}

static gboolean same_location(const void *left, const void *right)
{
    const Location *a = left, *b = right;
    return a->file == b->file && a->line == b->line && a->inlined == b->inlined &&
           a->caller == b->caller;
}

LineTable *line_table_new(void)
{
    LineTable *table = g_new(LineTable, 1);
    table->locations = g_array_new(FALSE, FALSE, sizeof(Location));
    table->ranges = g_array_new(FALSE, FALSE, sizeof(LineRange));
    table->strings = g_string_chunk_new(STRING_BLOCK);
    table->indexes = g_hash_table_new_full(hash_location, same_location, g_free, NULL);
    return table;
}

void line_table_free(LineTable *table)
{
    g_array_unref(table->locations);
    g_array_unref(table->ranges);
    g_string_chunk_free(table->strings);
    g_hash_table_unref(table->indexes);
    g_free(table);
}

const char *line_table_text(LineTable *table, const char *text)
{
    return g_string_chunk_insert_const(table->strings, text);
}

uint32_t line_table_location(LineTable *table, Location location)
{
    void *known;
    if (g_hash_table_lookup_extended(table->indexes, &location, NULL, &known))
        return GPOINTER_TO_UINT(known);
    uint32_t index = table->locations->len;
    g_array_append_val(table->locations, location);
    g_hash_table_insert(table->indexes, g_memdup2(&location, sizeof location),
                        GUINT_TO_POINTER(index));
    return index;
}

void line_table_add(LineTable *table, uint32_t rva, uint32_t size, uint32_t location)
{
    GArray *ranges = table->ranges;
    LineRange *last = ranges->len ? &g_array_index(ranges, LineRange, ranges->len - 1) : NULL;
    if (location == NO_INDEX || !size || (last && rva < last->rva + last->size))
        return;
    if (last && last->location == location && last->rva + last->size == rva)
        last->size += size;
    else
        g_array_append_val(ranges, ((LineRange){rva, size, location}));
}

static const char *copy_once(GHashTable *copies, Profile *profile, const char *text)
{
    const char *copy = g_hash_table_lookup(copies, text);
    if (!copy) {
        copy = profile_text(profile, text);
        g_hash_table_insert(copies, (char *)text, (char *)copy);
    }
    return copy;
}

void line_table_copy(const LineTable *table, Profile *profile, Module *module)
{
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    g_array_append_vals(module->lines, table->ranges->data, table->ranges->len);
    g_array_append_vals(module->locations, table->locations->data, table->locations->len);
    EACH(Location, location, module->locations) {
        location->file = copy_once(copies, profile, location->file);
        if (location->inlined)
            location->inlined = copy_once(copies, profile, location->inlined);
    }
}

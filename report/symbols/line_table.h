// Collects the source lines of a module's code, storing each distinct location once.
#pragma once

#include "profile/profile.h"

typedef struct LineTable {
    GArray *locations; // Location; a caller comes before what was inlined into it
    GArray *ranges;    // LineRange by RVA
    GStringChunk *strings;
    GHashTable *indexes;
} LineTable;

LineTable *line_table_new(void);
void line_table_free(LineTable *table);

// The table's one copy of a string.
const char *line_table_text(LineTable *table, const char *text);

// The index of a location, whose strings must come from line_table_text().
uint32_t line_table_location(LineTable *table, Location location);

// Ranges must come by RVA; one that overlaps the last is ignored.
void line_table_add(LineTable *table, uint32_t rva, uint32_t size, uint32_t location);

// Gives a module of the profile its own copy.
void line_table_copy(const LineTable *table, Profile *profile, Module *module);

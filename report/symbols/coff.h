// The COFF symbol table and the long section names of a PE file, or of its separate debug file.
#pragma once

#include "report/symbols/cursor.h"
#include "report/symbols/symbols.h"

typedef struct CoffSection {
    uint32_t rva;
    Cursor data; // empty if there is no such section
} CoffSection;

CoffSection coff_section(Cursor file, const char *name);

// Appends a Piece for each function that file lists.
void pieces_from_coff(Symbols *symbols, Cursor file, GArray *pieces);

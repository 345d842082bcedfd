// The rows of DWARF's line programs. libbfd cannot list them, and in version 2.40 it takes DWARF
// 5's file 0 for the default file, which is file 1: inline functions then land in the wrong source.
#pragma once

#include "report/symbols/cursor.h"
#include "report/symbols/line_table.h"

// The standard and the extended operations that matter here.
enum {
    DW_LNS_extended,
    DW_LNS_copy,
    DW_LNS_advance_pc,
    DW_LNS_advance_line,
    DW_LNS_set_file,
    DW_LNS_const_add_pc = 8,
    DW_LNS_fixed_advance_pc,
};
enum { DW_LNE_end_sequence = 1, DW_LNE_set_address };

typedef struct DwarfRow {
    uint32_t rva, size;
    uint32_t line;
    const char
        *file; // belongs to the LineTable; NULL before DWARF 5, where the path needs .debug_info
} DwarfRow;

typedef struct DwarfSections {
    Cursor line, line_str, str;
} DwarfSections;

// DwarfRow by RVA, for the image's code.
GArray *dwarf_rows(const DwarfSections *sections, const PeImage *image, LineTable *table);

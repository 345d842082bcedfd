// Functions, lines and inlined frames from a PDB file.
#pragma once

#include "report/symbols/line_table.h"
#include "report/symbols/msf.h"

// What one object file contributed.
typedef struct PdbUnit {
    Cursor symbols;     // records
    Cursor subsections; // lines, files and inlined functions
} PdbUnit;

typedef struct Pdb {
    Msf *msf;
    const PeImage *image;
    GArray *units; // PdbUnit
    Cursor globals, file_names;
} Pdb;

// NULL unless the bytes are the PDB of this very image.
Pdb *pdb_open(GBytes *file, const PeImage *image, const PeCodeView *wanted);
void pdb_free(Pdb *pdb);

// Appends a Piece for each procedure and public function.
void pieces_from_pdb(const Pdb *pdb, GArray *pieces);

void pdb_read_lines(const Pdb *pdb, LineTable *table);

// A CodeView symbol or type.
typedef struct PdbRecord {
    uint16_t kind;
    Cursor fields;
} PdbRecord;

static inline PdbRecord take_record(Cursor *records)
{
    Cursor fields = take(records, take16(records));
    uint16_t kind = take16(&fields);
    return (PdbRecord){kind, fields};
}

// Reads an offset and a section number, and gives their RVA, or 0.
uint32_t pdb_take_address(const Pdb *pdb, Cursor *fields);

// If the record opens a procedure, or a part that was split from one, gives its start; else 0.
uint32_t pdb_code_start(const Pdb *pdb, PdbRecord record);

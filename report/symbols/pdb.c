// Checks that a PDB file belongs to an image, and reads its functions. LLVM's tools would take
// seconds to print the same of a large program, and every run waits for it.
#include "report/symbols/pdb.h"

#include "report/symbols/pieces.h"

enum { STREAM_INFO = 1, STREAM_DBI = 3 };
enum { INFO_GUID = 12, INFO_NAMED_STREAMS = 28 };
enum { DBI_AGE = 8, DBI_GLOBALS_STREAM = 20, DBI_UNITS_SIZE = 24, DBI_HEADER_SIZE = 64 };
enum { UNIT_STREAM = 34, UNIT_HEADER_SIZE = 64 };
enum {
    S_PUB32 = 0x110e,
    S_LPROC32 = 0x110f,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
};
enum { PROCEDURE_SIZE = 12, PROCEDURE_ADDRESS = 28, PROCEDURE_NAME = 35 };
enum {
    PART_SIZE = 8,
    PART_OFFSET = 16,
    PART_PARENT = 20,
    PART_SECTION = 24,
    PART_PARENT_SECTION = 26
};

// The strings of the stream "/names", which the info stream lists in a hash table.
static Cursor find_file_names(Msf *msf)
{
    Cursor map = skipping(msf_stream(msf, STREAM_INFO), INFO_NAMED_STREAMS);
    Cursor names = take(&map, take32(&map));
    uint32_t count = take32(&map);
    take32(&map);                                // capacity
    take(&map, take32(&map) * sizeof(uint32_t)); // the buckets in use
    take(&map, take32(&map) * sizeof(uint32_t)); // the deleted ones
    for (; count && map.left; count--) {
        const char *name = string_at(names, take32(&map));
        uint32_t stream = take32(&map);
        if (strcmp(name, "/names") == 0)
            return skipping(msf_stream(msf, stream), 12); // signature, version, size
    }
    return (Cursor){0};
}

static void read_units(Pdb *pdb, Cursor dbi)
{
    Cursor rest = skipping(dbi, DBI_HEADER_SIZE);
    Cursor list = take(&rest, number_at(dbi, DBI_UNITS_SIZE, 4));
    while (list.left) {
        Cursor header = skipping(take(&list, UNIT_HEADER_SIZE), UNIT_STREAM);
        take_string(&list); // its name, and its library's
        take_string(&list);
        take(&list, list.left % 4);

        Cursor stream = msf_stream(pdb->msf, take16(&header));
        PdbUnit unit = {.symbols = skipping(take(&stream, take32(&header)), 4)};
        take(&stream, take32(&header)); // lines in an obsolete format
        unit.subsections = take(&stream, take32(&header));
        g_array_append_val(pdb->units, unit);
    }
}

Pdb *pdb_open(GBytes *file, const PeImage *image, const PeCodeView *wanted)
{
    Msf *msf = msf_open(file);
    if (!msf)
        return NULL;
    Cursor guid = skipping(msf_stream(msf, STREAM_INFO), INFO_GUID);
    // Tools that annotate a PDB raise the info stream's age; this one stays the linker's.
    Cursor dbi = msf_stream(msf, STREAM_DBI);
    if (!starts_with(guid, wanted->guid, sizeof wanted->guid) ||
        number_at(dbi, DBI_AGE, 4) != wanted->age) {
        msf_free(msf);
        return NULL;
    }
    Pdb *pdb = g_new(Pdb, 1);
    *pdb = (Pdb){.msf = msf,
                 .image = image,
                 .units = g_array_new(FALSE, FALSE, sizeof(PdbUnit)),
                 .globals = msf_stream(msf, number_at(dbi, DBI_GLOBALS_STREAM, 2)),
                 .file_names = find_file_names(msf)};
    read_units(pdb, dbi);
    return pdb;
}

void pdb_free(Pdb *pdb)
{
    g_array_unref(pdb->units);
    msf_free(pdb->msf);
    g_free(pdb);
}

static uint32_t rva_of(const Pdb *pdb, uint32_t section, uint32_t offset)
{
    if (section == 0 || section > pdb->image->section_count)
        return 0;
    return pdb->image->sections[section - 1].rva + offset;
}

uint32_t pdb_take_address(const Pdb *pdb, Cursor *fields)
{
    uint32_t offset = take32(fields);
    return rva_of(pdb, take16(fields), offset);
}

// Its start is 0 unless the record describes code.
static Piece piece_of(const Pdb *pdb, PdbRecord record)
{
    Cursor fields = record.fields;
    Piece piece = {.witness = WITNESS_DEBUG};
    switch (record.kind) {
    case S_LPROC32:
    case S_LPROC32_ID:
    case S_GPROC32:
    case S_GPROC32_ID:
        piece.local = record.kind == S_LPROC32 || record.kind == S_LPROC32_ID;
        piece.size = number_at(fields, PROCEDURE_SIZE, 4);
        piece.source = string_at(fields, PROCEDURE_NAME);
        take(&fields, PROCEDURE_ADDRESS);
        piece.start = pdb_take_address(pdb, &fields);
        break;
    case S_SEPCODE:
        piece.size = number_at(fields, PART_SIZE, 4);
        piece.start =
            rva_of(pdb, number_at(fields, PART_SECTION, 2), number_at(fields, PART_OFFSET, 4));
        piece.entry = rva_of(pdb, number_at(fields, PART_PARENT_SECTION, 2),
                             number_at(fields, PART_PARENT, 4));
        break;
    case S_PUB32:
        piece.witness = WITNESS_PUBLIC;
        take32(&fields); // flags, which assemblers do not set
        piece.start = pdb_take_address(pdb, &fields);
        piece.linker = take_string(&fields);
        break;
    default: break;
    }
    return piece;
}

uint32_t pdb_code_start(const Pdb *pdb, PdbRecord record) { return piece_of(pdb, record).start; }

static void read_functions(const Pdb *pdb, Cursor records, GArray *pieces)
{
    while (records.left) {
        Piece piece = piece_of(pdb, take_record(&records));
        if (piece.start)
            g_array_append_val(pieces, piece);
    }
}

void pieces_from_pdb(const Pdb *pdb, GArray *pieces)
{
    EACH(PdbUnit, unit, pdb->units) {
        read_functions(pdb, unit->symbols, pieces);
    }
    read_functions(pdb, pdb->globals, pieces);
}

// A PE file: its tables, its layout in memory, and the symbols and line programs within it.
#include "loader/resources.h"
#include "report/symbols/coff.h"
#include "report/symbols/dwarf_rows.h"
#include "report/symbols/naming.h"
#include "tests/fuzz/symbols.h"

// Larger images would only make the fuzzer clear memory.
enum { MAX_PLACED_SIZE = 1 << 20, ALLOCATION_GRANULARITY = 0x10000 };

static void read_tables(const PeImage *image)
{
    EACH(PeImport, import, image->imports) {
        g_assert(import->slot < image->size && strlen(import->dll) < g_bytes_get_size(image->file));
    }
    EACH(PeExport, export, image->exports) {
        g_assert(!export->name || pe_export_named(image, export->name));
        g_assert(pe_export_numbered(image, export->ordinal));
    }
    g_autoptr(GArray) resources = pe_resources(image);
    EACH(PeResource, resource, resources) {
        g_assert((uint64_t)resource->rva + resource->size <= image->size);
    }
    PeCodeView record;
    if (pe_codeview(image, &record))
        g_assert(strlen(record.path) < g_bytes_get_size(image->file));
    g_assert(pe_security_cookie(image) < image->size);
}

static void place(const PeImage *image)
{
    if (image->size > MAX_PLACED_SIZE)
        return;
    g_autofree uint8_t *memory = g_malloc0(image->size);
    g_autoptr(GError) error = NULL;
    g_assert(pe_place(image, memory, image->base + ALLOCATION_GRANULARITY, &error) || error);
}

static void read_functions(Symbols *symbols, Cursor file)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    pieces_from_coff(symbols, file, pieces);
    pieces_from_go(symbols, pieces);
    pieces_from_exports(symbols, pieces);
    pieces_from_unwind_tables(symbols, pieces);
    pieces_combine(pieces, symbols);
    g_array_unref(name_functions(symbols, symbols->functions));
    symbols_code_digest(symbols);
}

static void read_lines(Symbols *symbols, Cursor file)
{
    DwarfSections sections = {coff_section(file, ".debug_line").data,
                              coff_section(file, ".debug_line_str").data,
                              coff_section(file, ".debug_str").data};
    LineTable *table = symbols->lines;
    g_autoptr(GArray) rows = dwarf_rows(&sections, symbols->image, table);
    EACH(DwarfRow, row, rows) {
        Location location = {row->file, row->line, NULL, NO_INDEX};
        if (row->file)
            line_table_add(table, row->rva, row->size, line_table_location(table, location));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_setenv("PATH", "/nonexistent", TRUE); // llvm-undname is not under test
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    g_autoptr(GError) error = NULL;
    PeImage *image = pe_parse(file, PE_ANY, &error);
    g_assert(!image != !error);
    if (!image)
        return 0;
    g_autoptr(Symbols) symbols = symbols_without_functions(image);
    read_tables(image);
    place(image);
    read_functions(symbols, cursor_of(file));
    read_lines(symbols, cursor_of(file));
    check_tables(symbols);
    return 0;
}

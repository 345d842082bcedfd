// Finds a module's debug information, and reads its functions from the best sources that it has.
#include "report/symbols/symbols.h"

#include "report/symbols/coff.h"
#include "report/symbols/dwarf.h"
#include "report/symbols/pdb.h"
#include "report/symbols/pieces.h"
#include "report/symbols/search.h"

#include <zlib.h>

enum { STRING_BLOCK = 16384 };

// The name at the end of a Windows or Linux path.
static const char *last_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

// Adds the paths of a folder's files that have this name in any letter case.
static void add_matches(GPtrArray *paths, const char *folder, const char *name)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));)
        if (g_ascii_strcasecmp(entry, name) == 0)
            g_ptr_array_add(paths, g_build_filename(folder, entry, NULL));
}

// Where a debug file may be: beside the module, in the user's folders, or where the build left it.
static GPtrArray *candidates(const char *module, const char *recorded, char *const *folders)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *beside = g_path_get_dirname(module);
    g_autofree char *hidden = g_build_filename(beside, ".debug", NULL);
    add_matches(paths, beside, last_name(recorded));
    add_matches(paths, hidden, last_name(recorded));
    for (; *folders; folders++)
        add_matches(paths, *folders, last_name(recorded));
    if (g_path_is_absolute(recorded) && g_file_test(recorded, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add(paths, g_strdup(recorded));
    return paths;
}

// Empty if the file cannot be read.
static GBytes *map_file(const char *path)
{
    g_autoptr(GMappedFile) file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    return file ? g_mapped_file_get_bytes(file) : g_bytes_new(NULL, 0);
}

static void advise_debug_file(Symbols *symbols, const char *recorded, bool stale)
{
    g_free(symbols->advice);
    symbols->advice = g_strdup_printf(
        stale ? "%s is from another build, so it was not used; record with the right one beside "
                "the module, or in a folder given with --symbol-path"
              : "%s was not found; record with it beside the module, or in a folder given with "
                "--symbol-path",
        last_name(recorded));
}

static void read_pdb(Symbols *symbols, const char *path, char *const *folders, GArray *pieces)
{
    PeCodeView record;
    if (!pe_codeview(symbols->image, &record) || !*last_name(record.path))
        return;
    g_autoptr(GPtrArray) paths = candidates(path, record.path, folders);
    for (guint i = 0; i < paths->len && !symbols->pdb; i++) {
        g_autoptr(GBytes) file = map_file(paths->pdata[i]);
        symbols->pdb = pdb_open(file, symbols->image, &record);
    }
    if (symbols->pdb)
        pieces_from_pdb(symbols->pdb, pieces);
    else
        advise_debug_file(symbols, record.path, paths->len > 0);
}

static void read_gnu_file(Symbols *symbols, const char *path, Cursor file, GArray *pieces)
{
    pieces_from_coff(symbols, file, pieces);
    if (coff_section(file, ".debug_line").data.left ||
        coff_section(file, ".zdebug_line").data.left) {
        g_free(symbols->dwarf_path);
        symbols->dwarf_path = g_strdup(path);
    }
}

// The section .gnu_debuglink holds the separate file's name, and then its CRC.
static void read_debug_link(Symbols *symbols, const char *path, char *const *folders,
                            GArray *pieces)
{
    Cursor link = coff_section(cursor_of(symbols->image->file), ".gnu_debuglink").data;
    const char *name = string_at(link, 0);
    if (!*name)
        return;
    uint32_t crc = number_at(link, (strlen(name) + 4) / 4 * 4, 4);
    g_autoptr(GPtrArray) paths = candidates(path, name, folders);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GBytes) bytes = map_file(paths->pdata[i]);
        Cursor file = cursor_of(bytes);
        if (crc32_z(0, file.at, file.left) == crc) {
            read_gnu_file(symbols, paths->pdata[i], file, pieces);
            return;
        }
    }
    advise_debug_file(symbols, name, paths->len > 0);
}

// Names the first source that gave any pieces.
static void credit(Symbols *symbols, const GArray *pieces, const char *origin)
{
    if (!symbols->origin && pieces->len)
        symbols->origin = origin;
}

Symbols *symbols_open(const char *path, char *const *folders, GError **error)
{
    PeImage *image = pe_open_any(path, error);
    if (!image)
        return NULL;
    Symbols *symbols = g_new0(Symbols, 1);
    symbols->image = image;
    symbols->functions = g_array_new(FALSE, FALSE, sizeof(Symbol));
    symbols->extents = g_array_new(FALSE, FALSE, sizeof(Extent));
    symbols->strings = g_string_chunk_new(STRING_BLOCK);

    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    read_pdb(symbols, path, folders, pieces);
    credit(symbols, pieces, "PDB");
    read_gnu_file(symbols, path, cursor_of(image->file), pieces);
    read_debug_link(symbols, path, folders, pieces);
    credit(symbols, pieces, symbols->dwarf_path ? "DWARF" : "COFF");
    pieces_from_go(symbols, pieces);
    credit(symbols, pieces, "Go's function table");
    if (!symbols->origin && !symbols->advice)
        symbols->advice = g_strdup("it has no symbols; record a build that is not stripped, or one "
                                   "with a PDB file, to get its functions' names");
    pieces_from_exports(symbols, pieces);
    credit(symbols, pieces, "exports");
    pieces_from_unwind_tables(symbols, pieces);
    credit(symbols, pieces, "unwind tables");
    if (!symbols->origin)
        symbols->origin = "call targets";
    pieces_combine(pieces, symbols);
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    g_clear_pointer(&symbols->lines, line_table_free);
    g_clear_pointer(&symbols->pdb, pdb_free);
    g_array_unref(symbols->functions);
    g_array_unref(symbols->extents);
    g_string_chunk_free(symbols->strings);
    g_free(symbols->dwarf_path);
    g_free(symbols->advice);
    pe_free(symbols->image);
    g_free(symbols);
}

const LineTable *symbols_lines(Symbols *symbols)
{
    if (symbols->lines)
        return symbols->lines;
    symbols->lines = line_table_new();
    if (symbols->pdb)
        pdb_read_lines(symbols->pdb, symbols->lines);
    if (symbols->dwarf_path && !symbols->lines->ranges->len)
        dwarf_read_lines(symbols->dwarf_path, symbols->image, symbols->lines);
    return symbols->lines;
}

const Symbol *symbols_function(const Symbols *symbols, uint64_t rva)
{
    const Symbol *function = last_up_to(symbols->functions, rva);
    return function && function->rva == rva ? function : NULL;
}

const Extent *symbols_extent(const Symbols *symbols, uint64_t rva)
{
    const Extent *extent = last_up_to(symbols->extents, rva);
    return extent && rva < extent->end ? extent : NULL;
}

Digest symbols_code_digest(const Symbols *symbols)
{
    Digest chain[2] = {0};
    for (unsigned i = 0; i < symbols->image->section_count; i++) {
        const PeSection *section = &symbols->image->sections[i];
        Cursor code = cursor_in(symbols->image, section->rva);
        if (!section->executable)
            continue;
        chain[1] = digest_of(code.at, MIN(code.left, section->size));
        chain[0] = digest_of(chain, sizeof chain);
    }
    return chain[0];
}

uint32_t symbols_code_end(const PeImage *image)
{
    uint32_t end = 0;
    for (unsigned i = 0; i < image->section_count; i++)
        if (image->sections[i].executable)
            end =
                image->sections[i].rva + MIN(image->sections[i].size, image->sections[i].file_size);
    return end;
}

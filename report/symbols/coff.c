// Reads the COFF symbol table. libbfd would not say which static symbols are functions and which
// are mere labels, and taking a label for a function turns a loop into tail calls.
#include "report/symbols/coff.h"

#include "report/symbols/pieces.h"
#include "report/symbols/search.h"

enum { NAME_SIZE = 8, SECTION_SIZE = 40, SYMBOL_SIZE = 18, PE_OFFSET_FIELD = 0x3c };
enum { CLASS_EXTERNAL = 2, CLASS_STATIC = 3, CLASS_LABEL = 6, CLASS_FILE = 103 };
enum { TYPE_MASK = 0x30, TYPE_FUNCTION = 0x20 };
enum { CALL_OPCODE = 0xe8, CALL_SIZE = 5 };

typedef struct Tables {
    Cursor sections, symbols, strings;
} Tables;

static Tables tables_of(Cursor file)
{
    Cursor header = skipping(file, number_at(file, PE_OFFSET_FIELD, 4));
    take(&header, 6); // signature, machine
    uint16_t section_count = take16(&header);
    take32(&header); // time
    uint32_t symbol_offset = take32(&header);
    uint64_t symbol_count = take32(&header);
    uint16_t optional_size = take16(&header);
    take(&header, 2 + optional_size);

    Tables tables = {.sections = take(&header, section_count * SECTION_SIZE)};
    if (symbol_offset) {
        tables.strings = skipping(file, symbol_offset);
        tables.symbols = take(&tables.strings, symbol_count * SYMBOL_SIZE);
    }
    return tables;
}

CoffSection coff_section(Cursor file, const char *name)
{
    Tables tables = tables_of(file);
    while (tables.sections.left) {
        Cursor header = take(&tables.sections, SECTION_SIZE);
        char spelled[NAME_SIZE + 1] = "";
        memcpy(spelled, take(&header, NAME_SIZE).at, NAME_SIZE);
        // A long name is "/OFFSET" into the strings, or is cut short.
        bool is_long = spelled[0] == '/';
        const char *full =
            is_long ? string_at(tables.strings, g_ascii_strtoull(spelled + 1, NULL, 10)) : spelled;
        if (is_long ? strcmp(full, name) != 0 : strncmp(full, name, NAME_SIZE) != 0)
            continue;
        uint32_t size = take32(&header), rva = take32(&header), file_size = take32(&header);
        Cursor data = skipping(file, take32(&header));
        return (CoffSection){rva, take(&data, MIN(size, file_size))};
    }
    return (CoffSection){0};
}

static const char *symbol_name(const Tables *tables, Cursor field, GStringChunk *strings)
{
    if (number_at(field, 0, 4) == 0)
        return g_string_chunk_insert(strings, string_at(tables->strings, number_at(field, 4, 4)));
    return g_string_chunk_insert_len(strings, (const char *)field.at, NAME_SIZE);
}

// Points each "f.cold" from index `first` on at the f among them.
static void attach_cold_parts(GArray *pieces, guint first)
{
    g_autoptr(GHashTable) by_name = NULL;
    for (guint i = first; i < pieces->len; i++) {
        Piece *part = &g_array_index(pieces, Piece, i);
        const char *suffix = part->entry ? NULL : g_strrstr(part->linker, ".cold");
        if (!suffix || (suffix[strlen(".cold")] && suffix[strlen(".cold")] != '.'))
            continue;
        if (!by_name) {
            by_name = g_hash_table_new(g_str_hash, g_str_equal);
            for (guint j = first; j < pieces->len; j++) {
                Piece *piece = &g_array_index(pieces, Piece, j);
                g_hash_table_insert(by_name, (char *)piece->linker, piece);
            }
        }
        g_autofree char *name = g_strndup(part->linker, suffix - part->linker);
        const Piece *function = g_hash_table_lookup(by_name, name);
        if (function)
            part->entry = function->start;
    }
}

// Assembly code may leave a local function untyped: it shows itself by being called.
static void add_called_labels(const PeImage *image, GArray *labels, GArray *pieces)
{
    g_array_sort(labels, by_rva);
    for (unsigned i = 0; labels->len && i < image->section_count; i++) {
        const PeSection *section = &image->sections[i];
        Cursor code = cursor_in(image, section->rva);
        for (uint32_t at = 0; section->executable && at + CALL_SIZE <= code.left; at++) {
            uint32_t distance = code.at[at] == CALL_OPCODE ? number_at(code, at + 1, 4) : 0;
            uint32_t target = section->rva + at + CALL_SIZE + distance;
            const Piece *label = distance ? last_up_to(labels, target) : NULL;
            if (label && label->start == target)
                g_array_append_val(pieces, *label);
        }
    }
}

void pieces_from_coff(Symbols *symbols, Cursor file, GArray *pieces)
{
    enum { SECTION_RVA_FIELD = 12 };
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(Piece));
    Tables tables = tables_of(file);
    guint first = pieces->len, first_of_file = first;
    while (tables.symbols.left) {
        Cursor record = take(&tables.symbols, SYMBOL_SIZE);
        Cursor name = take(&record, NAME_SIZE);
        uint32_t value = take32(&record);
        uint64_t section_index = (uint16_t)(take16(&record) - 1);
        bool typed = (take16(&record) & TYPE_MASK) == TYPE_FUNCTION;
        uint8_t class = take8(&record);
        take(&tables.symbols, take8(&record) * SYMBOL_SIZE);

        if (class == CLASS_FILE) { // static names are unique only within a file
            attach_cold_parts(pieces, first_of_file);
            first_of_file = pieces->len;
        }
        uint32_t section_rva =
            number_at(tables.sections, section_index * SECTION_SIZE + SECTION_RVA_FIELD, 4);
        const PeSection *section = pe_section_at(symbols->image, section_rva);
        bool local = class == CLASS_STATIC || class == CLASS_LABEL;
        if (!section || !section->executable || !(local || class == CLASS_EXTERNAL))
            continue;
        Piece piece = {.start = section_rva + value,
                       .witness = typed ? WITNESS_FUNCTION : WITNESS_LABEL,
                       .local = local,
                       .linker = symbol_name(&tables, name, symbols->strings)};
        if (piece.linker[0] && piece.linker[0] != '.')
            g_array_append_val(local && !typed ? labels : pieces, piece);
    }
    attach_cold_parts(pieces, first_of_file);
    attach_cold_parts(pieces, first);
    add_called_labels(symbols->image, labels, pieces);
}

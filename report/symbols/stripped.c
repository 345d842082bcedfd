// Finds functions in what stripping leaves behind: exports, .pdata and .eh_frame.
#include "report/symbols/coff.h"
#include "report/symbols/pieces.h"

void pieces_from_exports(Symbols *symbols, GArray *pieces)
{
    EACH(PeExport, export, symbols->image->exports) {
        if (export->forward)
            continue;
        Piece piece = {.start = export->rva, .witness = WITNESS_EXPORT, .linker = export->name};
        // An x86 export has lost its leading underscore already, unless it ends in @N.
        if (export->name && !strchr(export->name, '@'))
            piece.source = export->name;
        g_array_append_val(pieces, piece);
    }
}

// GCC does not chain a cold part to its function, but describes it as having a frame and no prolog.
static bool is_unchained_part(const PeImage *image, const PeFunction *function)
{
    enum { PROLOG_SIZE = 1, CODE_COUNT = 2 };
    Cursor info = cursor_in(image, function->unwind_info);
    return function->primary == function->start && number_at(info, PROLOG_SIZE, 1) == 0 &&
           number_at(info, CODE_COUNT, 1) != 0;
}

static void read_pdata(const PeImage *image, GArray *pieces)
{
    g_autoptr(GArray) functions = pe_functions(image);
    EACH(PeFunction, function, functions) {
        // Left unclaimed, such a part goes to the function that jumps to it.
        if (function->end <= function->start || is_unchained_part(image, function))
            continue;
        Piece piece = {.start = function->start,
                       .size = function->end - function->start,
                       .entry = function->primary == function->start ? 0 : function->primary,
                       .witness = WITNESS_UNWIND};
        g_array_append_val(pieces, piece);
    }
}

// Whether a CIE's frame descriptions give their address in four bytes, relative to that field. If
// not, it is absolute.
static bool has_relative_addresses(Cursor cie)
{
    enum { AUGMENTATION = 9, PCREL_SDATA4 = 0x1b };
    take(&cie, AUGMENTATION);
    const char *letters = take_string(&cie);
    if (letters[0] != 'z' || !g_str_has_suffix(letters, "R"))
        return false;
    take_leb(&cie, false); // code alignment
    take_leb(&cie, true);  // data alignment
    take_leb(&cie, false); // return address register
    uint64_t size = take_leb(&cie, false);
    return number_at(cie, size - 1, 1) == PCREL_SDATA4;
}

// A function begins with only its return address on the stack; a cold part redefines that at once.
static bool starts_with_frame(Cursor description)
{
    enum { DEF_CFA = 0x0c, DEF_CFA_EXPRESSION = 0x0f };
    take(&description, take_leb(&description, false));
    uint8_t first = take8(&description);
    return first >= DEF_CFA && first <= DEF_CFA_EXPRESSION;
}

static void read_eh_frame(const PeImage *image, GArray *pieces)
{
    CoffSection section = coff_section(cursor_of(image->file), ".eh_frame");
    for (Cursor rest = section.data; rest.left;) {
        uint32_t size = take32(&rest);
        uint32_t offset = section.data.left - rest.left;
        Cursor record = take(&rest, size);
        uint32_t to_cie = take32(&record);
        if (!to_cie)
            continue;
        Piece piece = {.start = take32(&record), .witness = WITNESS_UNWIND};
        piece.size = take32(&record);
        if (!has_relative_addresses(skipping(section.data, offset - to_cie)))
            piece.start -= image->base;
        else if (!starts_with_frame(record))
            piece.start += section.rva + offset + sizeof to_cie;
        else
            continue;
        if (piece.size)
            g_array_append_val(pieces, piece);
    }
}

void pieces_from_unwind_tables(const Symbols *symbols, GArray *pieces)
{
    if (symbols->image->bits == 64)
        read_pdata(symbols->image, pieces);
    else
        read_eh_frame(symbols->image, pieces);
}

// Parses a PE file's import and delay-load tables.
#include "loader/parse.h"

enum { MAX_IMPORTS = 1 << 18, HINT_SIZE = 2 };
enum { DESCRIPTOR_SIZE = 20, LOOKUP_TABLE = 0, DLL_NAME = 12, ADDRESS_TABLE = 16 };
enum { DELAY_SIZE = 32, DELAY_NAME = 4, DELAY_ADDRESS_TABLE = 12, DELAY_LOOKUP_TABLE = 16 };
enum { DELAY_HOLDS_RVAS = 1 };

// Adds the imports of one DLL, starting from the first's slot. Names are at origin + RVA.
static bool add_imports(PeImage *image, PeImport import, uint64_t lookup, uint64_t origin)
{
    unsigned word = image->bits / 8;
    for (;; lookup += word, import.slot += word) {
        uint64_t entry;
        if (!import.dll || !pe_read_word(image, lookup, &entry))
            return false;
        if (!entry)
            return true;
        bool by_ordinal = entry >> (image->bits - 1);
        import.ordinal = by_ordinal ? (uint16_t)entry : 0;
        import.name = by_ordinal ? NULL : pe_string(image, entry - origin + HINT_SIZE);
        if (!(by_ordinal || import.name) || !within_image(image, import.slot, word) ||
            image->imports->len == MAX_IMPORTS)
            return false;
        g_array_append_val(image->imports, import);
    }
}

static bool add_direct(PeImage *image)
{
    uint8_t descriptor[DESCRIPTOR_SIZE];
    for (uint64_t at = image->directories[PE_IMPORTS].rva; at; at += sizeof descriptor) {
        if (!pe_read(image, at, descriptor, sizeof descriptor))
            return false;
        uint32_t name = u32_at(descriptor + DLL_NAME), slots = u32_at(descriptor + ADDRESS_TABLE);
        uint32_t lookup = u32_at(descriptor + LOOKUP_TABLE);
        if (!name || !slots)
            break;
        PeImport first = {.dll = pe_string(image, name), .slot = slots};
        if (!add_imports(image, first, lookup ? lookup : slots, 0))
            return false;
    }
    return true;
}

// The program binds these itself, so damage here is no reason to refuse it.
static void add_delayed(PeImage *image)
{
    uint8_t descriptor[DELAY_SIZE];
    for (uint64_t at = image->directories[PE_DELAY_IMPORTS].rva;
         at && pe_read(image, at, descriptor, sizeof descriptor) && u32_at(descriptor + DELAY_NAME);
         at += sizeof descriptor) {
        uint64_t origin = u32_at(descriptor) & DELAY_HOLDS_RVAS ? 0 : image->base;
        PeImport first = {.dll = pe_string(image, u32_at(descriptor + DELAY_NAME) - origin),
                          .slot = u32_at(descriptor + DELAY_ADDRESS_TABLE) - origin,
                          .delayed = true};
        if (!add_imports(image, first, u32_at(descriptor + DELAY_LOOKUP_TABLE) - origin, origin))
            return;
    }
}

bool pe_parse_imports(PeImage *image, GError **error)
{
    if (!add_direct(image))
        return pe_damaged(error, "import table");
    add_delayed(image);
    return true;
}

// Lays an image out in memory, and relocates it.
#include "loader/parse.h"

enum { BLOCK_HEADER_SIZE = 8, TYPE_SHIFT = 12, OFFSET_MASK = 0xfff };
enum { REL_ABSOLUTE = 0, REL_HIGH = 1, REL_LOW = 2, REL_HIGHLOW = 3, REL_DIR64 = 10 };

static bool add_to(const PeImage *image, uint8_t *to, uint64_t rva, unsigned size, uint64_t delta)
{
    uint64_t value = 0;
    if (!within_image(image, rva, size))
        return false;
    memcpy(&value, to + rva, size);
    value = GUINT64_TO_LE(GUINT64_FROM_LE(value) + delta);
    memcpy(to + rva, &value, size);
    return true;
}

static bool relocate_one(const PeImage *image, uint8_t *to, uint64_t page, unsigned entry,
                         uint64_t delta)
{
    uint64_t rva = page + (entry & OFFSET_MASK);
    switch (entry >> TYPE_SHIFT) {
    case REL_ABSOLUTE: return true;
    case REL_HIGH: return add_to(image, to, rva, 2, delta >> 16);
    case REL_LOW: return add_to(image, to, rva, 2, delta);
    case REL_HIGHLOW: return add_to(image, to, rva, 4, delta);
    case REL_DIR64: return add_to(image, to, rva, 8, delta);
    default: return false;
    }
}

static bool relocate(const PeImage *image, uint8_t *to, uint64_t delta)
{
    PeDirectory directory = image->directories[PE_RELOCATIONS];
    if (!directory.rva)
        return true;
    size_t left;
    const uint8_t *block = pe_bytes_at(image, directory.rva, &left);
    if (left < directory.size)
        return false;
    for (left = directory.size; left >= BLOCK_HEADER_SIZE && u32_at(block + 4);) {
        uint32_t size = u32_at(block + 4);
        if (size < BLOCK_HEADER_SIZE || size > left)
            return false;
        for (uint32_t at = BLOCK_HEADER_SIZE; at + 2 <= size; at += 2)
            if (!relocate_one(image, to, u32_at(block), u16_at(block + at), delta))
                return false;
        block += size;
        left -= size;
    }
    return true;
}

bool pe_place(const PeImage *image, uint8_t *to, uint64_t base, GError **error)
{
    const uint8_t *file = g_bytes_get_data(image->file, NULL);
    memcpy(to, file, image->header_size);
    for (unsigned i = 0; i < image->section_count; i++) {
        const PeSection *section = &image->sections[i];
        memcpy(to + section->rva, file + section->file_offset, section->file_size);
    }
    if (base == image->base)
        return true;
    if (image->fixed)
        return pe_refuse(error,
                         "has no relocations, and its base %#" G_GINT64_MODIFIER "x is not free",
                         image->base);
    add_to(image, to, image->base_field, image->bits / 8, base - image->base);
    return relocate(image, to, base - image->base) || pe_damaged(error, "relocation table");
}

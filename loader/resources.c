// Walks a PE file's resource tree.
#include "loader/resources.h"

#include "loader/parse.h"

enum { DIRECTORY_SIZE = 16, NAMED_COUNT = 12, NUMBERED_COUNT = 14, ENTRY_SIZE = 8 };
enum { MAX_ENTRIES = 1 << 18, OFFSET_MASK = 0x7fffffff };

typedef struct Walk {
    const PeImage *image;
    uint64_t root;
    unsigned entries_left; // directories can be shared, so a small file can hold a huge tree
    PeResource current;
    GArray *found;
} Walk;

static bool read_id(const Walk *walk, uint32_t field, PeResourceId *id)
{
    uint64_t name = walk->root + (field & OFFSET_MASK);
    uint8_t length[2];
    *id = (PeResourceId){.value = (uint16_t)field};
    if (field <= OFFSET_MASK)
        return true;
    if (!pe_read(walk->image, name, length, sizeof length))
        return false;
    *id = (PeResourceId){name + sizeof length, u16_at(length)};
    return id->length && within_image(walk->image, id->value, 2 * id->length);
}

static void add_leaf(Walk *walk, uint64_t at)
{
    uint8_t entry[ENTRY_SIZE];
    if (!pe_read(walk->image, at, entry, sizeof entry) ||
        !within_image(walk->image, u32_at(entry), u32_at(entry + 4)))
        return;
    walk->current.entry = at;
    walk->current.rva = u32_at(entry);
    walk->current.size = u32_at(entry + 4);
    g_array_append_val(walk->found, walk->current);
}

static void add_directory(Walk *walk, uint64_t at, unsigned level)
{
    uint8_t header[DIRECTORY_SIZE], entry[ENTRY_SIZE];
    if (!pe_read(walk->image, at, header, sizeof header))
        return;
    unsigned count = u16_at(header + NAMED_COUNT) + u16_at(header + NUMBERED_COUNT);
    for (at += sizeof header; count && walk->entries_left; count--, at += sizeof entry) {
        walk->entries_left--;
        if (!pe_read(walk->image, at, entry, sizeof entry) ||
            !read_id(walk, u32_at(entry), &walk->current.ids[level]))
            continue;
        uint32_t child = u32_at(entry + 4);
        if (child > OFFSET_MASK && level < RESOURCE_LANGUAGE)
            add_directory(walk, walk->root + (child & OFFSET_MASK), level + 1);
        else if (child <= OFFSET_MASK && level == RESOURCE_LANGUAGE)
            add_leaf(walk, walk->root + child);
    }
}

GArray *pe_resources(const PeImage *image)
{
    Walk walk = {.image = image,
                 .root = image->directories[PE_RESOURCES].rva,
                 .entries_left = MAX_ENTRIES,
                 .found = g_array_new(false, false, sizeof(PeResource))};
    if (walk.root)
        add_directory(&walk, walk.root, RESOURCE_TYPE);
    return walk.found;
}

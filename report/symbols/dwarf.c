// Asks libbfd for the file and the inlined frames of each row of DWARF's line programs.
#include "report/symbols/dwarf.h"

#include "report/symbols/demangle.h"
#include "report/symbols/dwarf_rows.h"

#define PACKAGE "peprof" // bfd.h insists on it
#include <bfd.h>

enum { MAX_INLINE_DEPTH = 256 };

typedef struct Reader {
    bfd *file;
    LineTable *table;
    GHashTable *paths, *names; // libbfd's string -> the table's, cleaned up
} Reader;

static void stay_silent(G_GNUC_UNUSED const char *format, G_GNUC_UNUSED va_list arguments) {}

// Finds .debug_NAME, or the .zdebug_NAME that Go writes. Its bytes are added to owner.
static Cursor read_section(bfd *file, const char *name, GPtrArray *owner)
{
    g_autofree char *plain = g_strconcat(".debug_", name, NULL);
    g_autofree char *compressed = g_strconcat(".zdebug_", name, NULL);
    asection *section = bfd_get_section_by_name(file, plain);
    if (!section)
        section = bfd_get_section_by_name(file, compressed);
    bfd_byte *bytes = NULL;
    if (!section || !bfd_malloc_and_get_section(file, section, &bytes) || !bytes)
        return (Cursor){0};
    g_ptr_array_add(owner, bytes);
    return (Cursor){.at = bytes, .left = bfd_section_size(section)};
}

// On Linux, libbfd takes C:/x for a relative path, and puts the build directory before it.
static char *from_last_drive(const char *path)
{
    const char *start = path;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (g_ascii_isalpha(slash[1]) && slash[2] == ':' && (slash[3] == '/' || slash[3] == '\\'))
            start = slash + 1;
    return g_strdup(start);
}

static char *readable_name(const char *name)
{
    char *demangled = demangle_gnu(name);
    return demangled ? demangled : g_strdup(name);
}

static const char *cleaned(Reader *reader, GHashTable *cache, const char *text,
                           char *(*clean)(const char *))
{
    const char *result = g_hash_table_lookup(cache, text);
    if (!result) {
        g_autofree char *made = clean(text ? text : "?");
        result = line_table_text(reader->table, made);
        g_hash_table_insert(cache, (char *)text, (char *)result);
    }
    return result;
}

static asection *section_at(bfd *file, uint64_t address)
{
    asection *section = file->sections;
    while (section && address - section->vma >= bfd_section_size(section))
        section = section->next;
    return section;
}

static uint32_t locate(Reader *reader, uint64_t address, const DwarfRow *row)
{
    Location frames[MAX_INLINE_DEPTH]; // the innermost first
    Location *frame = frames;
    asection *section = section_at(reader->file, address);
    bool found =
        section && bfd_find_nearest_line(reader->file, section, NULL, address - section->vma,
                                         &frame->file, &frame->inlined, &frame->line);
    frame->line = row->line;
    if (row->file || !found) // libbfd cannot read the ranges of Go's functions, for one
        frame->file = row->file;
    if (!frame->file)
        return NO_INDEX;
    while (found && frame + 1 < frames + MAX_INLINE_DEPTH &&
           bfd_find_inliner_info(reader->file, &frame[1].file, &frame[1].inlined, &frame[1].line))
        frame++;

    uint32_t caller = NO_INDEX;
    for (size_t depth = frame - frames + 1; depth--;) {
        Location location = {.line = frames[depth].line, .caller = caller};
        location.file = cleaned(reader, reader->paths, frames[depth].file, from_last_drive);
        if (caller != NO_INDEX)
            location.inlined = cleaned(reader, reader->names, frames[depth].inlined, readable_name);
        caller = line_table_location(reader->table, location);
    }
    return caller;
}

static void read_lines(bfd *file, const PeImage *image, LineTable *table)
{
    g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(free);
    DwarfSections sections = {read_section(file, "line", owner),
                              read_section(file, "line_str", owner),
                              read_section(file, "str", owner)};
    g_autoptr(GArray) rows = dwarf_rows(&sections, image, table);
    g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Reader reader = {file, table, paths, names};
    EACH(DwarfRow, row, rows) {
        line_table_add(table, row->rva, row->size, locate(&reader, image->base + row->rva, row));
    }
}

void dwarf_read_lines(const char *path, const PeImage *image, LineTable *table)
{
    bfd_init();
    bfd_set_error_handler(stay_silent);
    bfd *file = bfd_openr(path, image->bits == 64 ? "pei-x86-64" : "pei-i386");
    if (!file)
        return;
    file->flags |= BFD_DECOMPRESS;
    if (bfd_check_format(file, bfd_object))
        read_lines(file, image, table);
    bfd_close(file);
}

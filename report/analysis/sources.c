// Finds and reads the source files that a profile's debug information names.
#include "report/analysis/sources.h"

#include "report/text/text.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_SIZE = 256 << 20, TAB_WIDTH = 8 };

typedef struct Entry {
    Source source;
    bool found, read;
} Entry;

struct Sources {
    char **folders, **remaps;
    int64_t recorded;
    GHashTable *by_name;
    GPtrArray *entries; // in the order of their first use
};

static void entry_free(void *item)
{
    Entry *entry = item;
    g_free(entry->source.path);
    g_clear_pointer(&entry->source.lines, g_ptr_array_unref);
    g_free(entry);
}

Sources *sources_new(char **folders, char **remaps, int64_t recorded, GError **error)
{
    for (char **remap = remaps; remap && *remap; remap++) {
        if (!strchr(*remap, '=') || **remap == '=') {
            refuse(error, "--remap-path takes FROM=TO, not %s", *remap);
            return NULL;
        }
    }
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){g_strdupv(folders), g_strdupv(remaps), recorded,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_ptr_array_new_with_free_func(entry_free)};
    return sources;
}

void sources_free(Sources *sources)
{
    g_strfreev(sources->folders);
    g_strfreev(sources->remaps);
    g_hash_table_unref(sources->by_name);
    g_ptr_array_unref(sources->entries);
    g_free(sources);
}

static bool has_drive(const char *path) { return g_ascii_isalpha(path[0]) && path[1] == ':'; }

// The name with forward slashes, after the first remap that covers whole parts of it.
static char *remapped(const Sources *sources, const char *file)
{
    char *name = g_strdelimit(g_strdup(file), "\\", '/');
    for (char **remap = sources->remaps; remap && *remap; remap++) {
        g_auto(GStrv) sides = g_strsplit(*remap, "=", 2);
        size_t length = strlen(g_strdelimit(sides[0], "\\", '/'));
        int order = has_drive(name) ? g_ascii_strncasecmp(name, sides[0], length)
                                    : strncmp(name, sides[0], length);
        if (order == 0 && (name[length - 1] == '/' || name[length] == '/' || !name[length])) {
            char *moved = g_build_filename(*sides[1] ? sides[1] : ".", name + length, NULL);
            g_free(name);
            return moved;
        }
    }
    return name;
}

// The entry of folder that is called name, in another case if need be, as Windows would find it.
static char *child_of(const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return path;
    g_free(path);
    g_autoptr(GDir) directory = g_dir_open(folder, 0, NULL);
    for (const char *entry; directory && (entry = g_dir_read_name(directory));) {
        if (g_ascii_strcasecmp(entry, name) == 0)
            return g_build_filename(folder, entry, NULL);
    }
    return NULL;
}

static char *file_under(const char *folder, char **parts)
{
    g_autofree char *path = g_strdup(folder);
    for (; *parts && path; parts++) {
        g_autofree char *parent = path;
        path = child_of(parent, *parts);
    }
    return path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : NULL;
}

// The user's folders come first, as the place of the build may hold another version by now.
static char *search(const Sources *sources, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", 0);
    for (char **tail = parts; *tail; tail++) {
        for (char **folder = sources->folders; folder && *folder; folder++) {
            char *path = file_under(*folder, tail);
            if (path)
                return path;
        }
    }
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return g_strdup(name);
    return file_under(*name == '/' ? "/" : ".", parts);
}

static Entry *entry_of(Sources *sources, const char *file)
{
    Entry *entry = g_hash_table_lookup(sources->by_name, file);
    if (entry)
        return entry;
    g_autofree char *name = remapped(sources, file);
    g_autofree char *path = search(sources, name);
    entry = g_new0(Entry, 1);
    entry->found = path;
    entry->source.path = path ? g_canonicalize_filename(path, NULL) : g_steal_pointer(&name);
    g_hash_table_insert(sources->by_name, g_strdup(file), entry);
    g_ptr_array_add(sources->entries, entry);
    return entry;
}

const char *sources_path(Sources *sources, const char *file)
{
    return entry_of(sources, file)->source.path;
}

static char *clean_line(const char *bytes, size_t size)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)size);
    GString *line = g_string_sized_new(size);
    size_t column = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        do {
            g_string_append_unichar(line, *at == '\t' ? ' ' : g_utf8_get_char(at));
        } while (++column % TAB_WIDTH && *at == '\t');
    }
    return g_string_free(line, false);
}

// Compilers end a line at LF, CRLF or a lone CR.
static GPtrArray *split_lines(const char *text, size_t size)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    size_t start = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    while (start < size) {
        size_t end = start;
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        g_ptr_array_add(lines, clean_line(text + start, end - start));
        start = end + (g_str_has_prefix(text + end, "\r\n") ? 2 : 1);
    }
    return lines;
}

static GPtrArray *read_lines(const char *path)
{
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    if (!g_str_has_prefix(bytes, "\xff\xfe") && !g_str_has_prefix(bytes, "\xfe\xff"))
        return split_lines(bytes, size);
    g_autofree char *text = g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
    return text ? split_lines(text, size) : NULL;
}

const Source *sources_read(Sources *sources, const char *file)
{
    Entry *entry = entry_of(sources, file);
    Source *source = &entry->source;
    struct stat status;
    if (!entry->read && entry->found && stat(source->path, &status) == 0 && status.st_size > 0 &&
        status.st_size <= MAX_SOURCE_SIZE) {
        source->lines = read_lines(source->path);
        source->stale = sources->recorded && status.st_mtime > sources->recorded;
    }
    entry->read = true;
    return source;
}

const char *sources_line(Sources *sources, const char *file, uint32_t line)
{
    Source *source = (Source *)sources_read(sources, file);
    if (!source->lines || !line)
        return NULL;
    if (line <= source->lines->len)
        return source->lines->pdata[line - 1];
    source->stale = true;
    return NULL;
}

static void advise(GStrvBuilder *advice, const Sources *sources, bool stale)
{
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sources->entries->len; i++) {
        const Entry *entry = sources->entries->pdata[i];
        if (entry->read && (stale ? entry->source.stale : !entry->source.lines) && !count++)
            first = entry->source.path;
    }
    if (!first)
        return;
    g_autoptr(GString) text = g_string_new(stale ? "Stale source: " : "Source not found: ");
    g_string_append(text, first);
    if (count > 1)
        g_string_append_printf(text, " and %zu more file%s", count - 1, plural(count - 1));
    g_string_append(text, stale ? " changed since the build, so lines may not match; rebuild and "
                                  "record again."
                                : "; add --source-path DIR or --remap-path FROM=TO.");
    g_strv_builder_add(advice, text->str);
}

char **sources_advice(const Sources *sources)
{
    g_autoptr(GStrvBuilder) advice = g_strv_builder_new();
    advise(advice, sources, false);
    advise(advice, sources, true);
    return g_strv_builder_end(advice);
}

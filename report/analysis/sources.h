// Finds and reads the source files that a profile's debug information names.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Source {
    char *path;       // where it was found; else the name after remapping, with forward slashes
    GPtrArray *lines; // valid UTF-8 without line ends, line 1 first; NULL if it was not found
    bool stale;       // it was asked for a line that it does not have, or is newer than the profile
} Source;

typedef struct Sources Sources;

// folders are searched for ever shorter tails of a name; remaps are "FROM=TO" prefixes. Either may
// be NULL. recorded is the profile's file time in seconds, or 0. Returns NULL for a bad remap.
Sources *sources_new(char **folders, char **remaps, int64_t recorded, GError **error);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

// Where the file is, or would be, without reading it. Takes a Location's file.
const char *sources_path(Sources *sources, const char *file);

// Reads the file, once. Never NULL.
const Source *sources_read(Sources *sources, const char *file);

// NULL if the file or the line is missing.
const char *sources_line(Sources *sources, const char *file, uint32_t line);

// Sentences on the files read so far that were missing or stale, with the way out; for
// g_strfreev().
char **sources_advice(const Sources *sources);

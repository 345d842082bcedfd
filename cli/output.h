// Writes result files so that a failure never damages an earlier one.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Replaces a regular file in one step, following symbolic links, and writes through a pipe or a
// device. A path of NULL or "-" is stdout. Errors name the file.
bool output_write(const char *path, const void *data, size_t size, GError **error);

// Whether output_write() can be expected to work. Changes nothing.
bool output_check(const char *path, GError **error);

// Whether the path leads to something other than a file that can be replaced.
bool output_is_stream(const char *path);

// Fills in %e, %p, %c, %q{VAR} and %%. Without %c, a child's name gets ".N" at its end.
char *output_name(const char *pattern, const char *program, unsigned child, GError **error);

// The command line of `peprof gprof`, which is gprof's own.
#pragma once

#include <glib.h>
#include <stdbool.h>

// The lists end with NULL.
typedef struct GprofOptions {
    char **passed; // the options that go to gprof
    char *program;
    char **runs; // at least one
    char **symbol_paths;
    bool by_line, file_info, sum; // -l, -i, -s
    bool reports;                 // whether anything but -i and -s is asked for
} GprofOptions;

// Returns NULL after reporting bad usage; exits after --help.
GprofOptions *gprof_options_parse(char **words);
void gprof_options_free(GprofOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GprofOptions, gprof_options_free)

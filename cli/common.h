// What the subcommands share: options, messages and reading a stored profile.
#pragma once

#include "profile/profile.h"

#define DEFAULT_PROFILE "peprof.out"

// What the commands other than record exit with, when not with 0.
enum { EXIT_ERROR = 1, EXIT_USAGE = 2, EXIT_REGRESSION = 3 };

typedef struct Usage {
    const char *command;  // "report"
    const char *operands; // "[PROFILE]"
    const char *summary;
    unsigned fewest, most; // operands
} Usage;

// Parses words against entries and, unless it is NULL, a second table. Returns the operands, for
// g_strfreev(), or NULL after reporting bad usage. Exits after --help. Text options should be
// G_OPTION_ARG_FILENAME, which passes bytes on whatever the locale is.
char **parse_command(const Usage *usage, const GOptionEntry *entries, const GOptionEntry *more,
                     char **words);

// Prints "peprof: " and one line, made safe for a terminal, on stderr.
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

// The same, and returns status.
int fail(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Reads a stored profile, by default DEFAULT_PROFILE. Returns NULL after saying why it cannot.
Profile *load_profile(const char *path);

// Writes bytes to a file, or to stdout if path is NULL or "-". Returns 0, or EXIT_ERROR after
// saying why it cannot.
int deliver(const char *path, const GString *bytes);

// `peprof merge`: adds up profiles of one build.
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/output.h"
#include "profile/format.h"
#include "report/merge/merge.h"

#include <limits.h>

static const Usage usage = {"merge", "-o FILE PROFILE...",
                            "Adds up profiles of one build, exactly and in any order.", 1,
                            UINT_MAX};

// One at a time, so that a thousand shards need the memory of three.
static Profile *merge_files(char **paths)
{
    g_autoptr(Profile) sum = NULL;
    for (; *paths; paths++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Profile) part = load_profile(*paths);
        if (!part)
            return NULL;
        if (part->ending.kind != ENDING_EXITED)
            say("note: %s is incomplete, and so the sum is too", *paths);
        g_autoptr(Profile) earlier = g_steal_pointer(&sum);
        sum = profiles_merge(part, earlier, &error);
        if (!sum) {
            say("cannot add %s: %s", *paths, error->message);
            return NULL;
        }
    }
    return g_steal_pointer(&sum);
}

int command_merge(char **words)
{
    g_autofree char *output = NULL;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
         "Write the sum to FILE, which may be one of the profiles", "FILE"},
        {0},
    };
    g_auto(GStrv) operands = parse_command(&usage, options, NULL, words);
    if (!operands)
        return EXIT_USAGE;
    if (!output)
        return fail(EXIT_USAGE, "merge needs -o FILE for the sum");
    g_autoptr(Profile) sum = merge_files(operands);
    if (!sum)
        return EXIT_ERROR;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = profile_encode(sum);
    if (!output_write(output, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &error))
        return fail(EXIT_ERROR, "%s", error->message);
    return 0;
}

// What the subcommands share: options, messages and reading a stored profile.
#include "cli/common.h"

#include "cli/output.h"
#include "profile/format.h"
#include "report/text/text.h"

static G_GNUC_PRINTF(1, 0) void say_list(const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    g_autofree char *safe = text_safe(message);
    fprintf(stderr, "peprof: %s\n", safe);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

int fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    return status;
}

char **parse_command(const Usage *usage, const GOptionEntry *entries, const GOptionEntry *more,
                     char **words)
{
    g_autofree char *name = g_strconcat("peprof ", usage->command, NULL);
    g_set_prgname(name);
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operands);
    g_option_context_set_summary(context, usage->summary);
    g_auto(GStrv) operands = NULL;
    const GOptionEntry rest[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, NULL}, {0}};
    const GOptionEntry *tables[] = {entries, more, rest};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (tables[i])
            g_option_context_add_main_entries(context, tables[i], NULL);
    }

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, name);
    for (char **word = words; *word; word++)
        g_strv_builder_add(builder, *word);
    g_auto(GStrv) line = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &line, &error)) {
        say("%s; see `%s --help`", error->message, name);
        return NULL;
    }
    unsigned count = operands ? g_strv_length(operands) : 0;
    if (count < usage->fewest || count > usage->most) {
        say("usage: %s [OPTION...] %s", name, usage->operands);
        return NULL;
    }
    return count ? g_steal_pointer(&operands) : g_new0(char *, 1);
}

Profile *load_profile(const char *path)
{
    path = path ? path : DEFAULT_PROFILE;
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        say("%s: no such file; `peprof record PROGRAM.exe` writes a profile", path);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, &error)) {
        say("%s", error->message);
        return NULL;
    }
    g_autoptr(Profile) profile = profile_decode(bytes, size, &error);
    if (profile && profile_settle_names(profile))
        return g_steal_pointer(&profile);
    say("%s: %s", path, error ? error->message : "the profile is damaged: a function has no name");
    return NULL;
}

int deliver(const char *path, const GString *bytes)
{
    g_autoptr(GError) error = NULL;
    if (!output_write(path, bytes->str, bytes->len, &error))
        return fail(EXIT_ERROR, "%s", error->message);
    return 0;
}

// `peprof diff`: compares two profiles, and fails on a regression.
#include "cli/commands.h"
#include "cli/common.h"
#include "report/diff/diff.h"

enum { DEFAULT_TOP = 25 };

static const Usage usage = {
    "diff", "OLD NEW",
    "Compares two profiles, matching functions by name. Exits with 3 if a limit is passed or a\n"
    "profile is incomplete.\n\n"
    "A FIGURE is total, stub-calls, stub-bytes, self:FUNCTION, inclusive:FUNCTION, "
    "calls:FUNCTION,\n"
    "bytes:STUB or region:NAME; names may hold * and ?. GROWTH is a percentage (0.5%) or a number.",
    2, 2};

static int print_diff(const Diff *diff, const char *format, size_t top, const char *output)
{
    g_auto(Printer) printer = printer_for(stdout);
    printer.colour &= !output;
    if (g_strcmp0(format, "json") == 0)
        diff_print_json(diff, printer.text);
    else
        diff_print(diff, g_strcmp0(format, "markdown") == 0, top, &printer);
    int status = deliver(output, printer.text);
    return status ? status : diff->failures->len ? EXIT_REGRESSION : 0;
}

int command_diff(char **words)
{
    g_autofree char *fail_above = NULL, *format = NULL, *region = NULL, *output = NULL;
    g_auto(GStrv) limits = NULL;
    int top = DEFAULT_TOP;
    const GOptionEntry options[] = {
        {"fail-above", 0, 0, G_OPTION_ARG_FILENAME, &fail_above,
         "Limit the growth of the total, of each region and of stub traffic", "PERCENT"},
        {"limit", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limits, "Limit the growth of one figure",
         "FIGURE=GROWTH"},
        {"region", 0, 0, G_OPTION_ARG_FILENAME, &region, "Compare only this region", "NAME"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "text (the default), markdown or json",
         "FORMAT"},
        {"top", 'n', 0, G_OPTION_ARG_INT, &top, "Show N rows of each table (default 25; 0 for all)",
         "N"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to FILE, not to stdout", "FILE"},
        {0},
    };
    g_auto(GStrv) operands = parse_command(&usage, options, NULL, words);
    if (!operands)
        return EXIT_USAGE;
    if (format && !g_strv_contains((const char *[]){"text", "markdown", "json", NULL}, format))
        return fail(EXIT_USAGE, "--format takes text, markdown or json, not %s", format);
    if (top < 0)
        return fail(EXIT_USAGE, "--top takes a number of rows, or 0 for all");
    g_autoptr(GError) error = NULL;
    g_auto(Gate) gate = {0};
    if (!gate_parse(&gate, fail_above, limits, &error))
        return fail(EXIT_USAGE, "%s", error->message);

    g_autoptr(Profile) old = load_profile(operands[0]);
    g_autoptr(Profile) new = old ? load_profile(operands[1]) : NULL;
    if (!new)
        return EXIT_ERROR;
    g_autoptr(Diff) diff = diff_new(old, new, region, &error);
    if (!diff || !diff_judge(diff, &gate, &error))
        return fail(EXIT_ERROR, "%s", error->message);
    return print_diff(diff, format, top ? (size_t)top : SIZE_MAX, output);
}

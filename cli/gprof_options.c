// Parses gprof's command line with getopt_long, as gprof does: GOption has no -pNAME.
#include "cli/gprof_options.h"

#include "cli/common.h"

#include <getopt.h>
#include <libiberty/libiberty.h>
#include <string.h>

static const char help[] =
    "Usage:\n"
    "  peprof gprof [GPROF-OPTION...] PROGRAM.exe [GMON...]\n"
    "\n"
    "Runs the real gprof, with symbols that it reads rightly: static functions, stripped\n"
    "programs, PDB files and DLLs. Each GMON (by default gmon.out) is peprof's, or one that\n"
    "MinGW's -pg runtime wrote on Windows, or a stored profile. Several are added up exactly.\n"
    "\n"
    "All of gprof's options work; see man gprof. The most useful:\n"
    "  -b                 Leave out the explanations\n"
    "  -p[NAME]           Flat profile\n"
    "  -q[NAME]           Call graph\n"
    "  -l -C[NAME]        The count of each basic block\n"
    "  -l -A -x           The source, with a count on every line\n"
    "  -I DIR             Look for source files here too\n"
    "  -z                 Show functions that never ran too\n"
    "  -s                 Write the sum to gmon.sum\n"
    "  --symbol-path DIR  Look for PDB and debug files here too\n";

static const char short_options[] =
    ":aA::bBcC::d::De:E:f:F:hiI:J::k:lLm:n:N:O:p::P::q::Q::rR:sS:t:Tvw:xyzZ::";
// Those that choose what gprof prints.
static const char report_options[] = "ABCJpPqQrRZ";

enum { LONG_ONLY = 256, SYMBOL_PATH };
#define NONE(name, letter)                                                                         \
    {                                                                                              \
        name, no_argument, NULL, letter                                                            \
    }
#define MAYBE(name, letter)                                                                        \
    {                                                                                              \
        name, optional_argument, NULL, letter                                                      \
    }
#define ONE(name, letter)                                                                          \
    {                                                                                              \
        name, required_argument, NULL, letter                                                      \
    }
// clang-format off
static const struct option long_options[] = {
    NONE("all-lines", 'x'), MAYBE("annotated-source", 'A'), NONE("brief", 'b'), MAYBE("debug", 'd'),
    MAYBE("demangle", LONG_ONLY), ONE("directory-path", 'I'), NONE("display-unused-functions", 'z'),
    MAYBE("exec-counts", 'C'), ONE("external-symbol-table", 'S'), ONE("file-format", 'O'),
    NONE("file-info", 'i'), ONE("file-ordering", 'R'), MAYBE("flat-profile", 'p'),
    NONE("function-ordering", 'r'), MAYBE("graph", 'q'), NONE("help", 'h'),
    NONE("ignore-non-functions", 'D'), NONE("inline-file-names", LONG_ONLY), NONE("line", 'l'),
    ONE("min-count", 'm'), MAYBE("no-annotated-source", 'J'), NONE("no-demangle", LONG_ONLY),
    MAYBE("no-exec-counts", 'Z'), MAYBE("no-flat-profile", 'P'), MAYBE("no-graph", 'Q'),
    NONE("no-static", 'a'), ONE("no-time", 'N'), NONE("print-path", 'L'),
    NONE("separate-files", 'y'), NONE("static-call-graph", 'c'), NONE("sum", 's'),
    ONE("symbol-path", SYMBOL_PATH), ONE("table-length", 't'), ONE("time", 'n'),
    NONE("traditional", 'T'), NONE("version", 'v'), ONE("width", 'w'), {0},
};
// clang-format on

static void pass_on(GStrvBuilder *passed, int option, int long_index)
{
    g_autofree char *word =
        option == LONG_ONLY
            ? g_strconcat("--", long_options[long_index].name, optarg ? "=" : "", optarg, NULL)
            : g_strdup_printf("-%c%s", option, optarg ? optarg : "");
    g_strv_builder_add(passed, word);
}

static bool read_options(GprofOptions *options, int count, char **line)
{
    g_autoptr(GStrvBuilder) passed = g_strv_builder_new(), folders = g_strv_builder_new();
    int index = 0;
    for (int option;
         (option = getopt_long(count, line, short_options, long_options, &index)) >= 0;) {
        switch (option) {
        case 'h': exit(fputs(help, stdout) < 0);
        case 'v': exit(puts("peprof " PEPROF_VERSION) < 0);
        case ':': return fail(false, "%s needs a value; see peprof gprof --help", line[optind - 1]);
        case '?':
            if (optopt && optopt < LONG_ONLY)
                return fail(false, "gprof has no option -%c; see peprof gprof --help", optopt);
            return fail(false, "gprof has no option %s; see peprof gprof --help", line[optind - 1]);
        case 'i': options->file_info = true; break;
        case 's': options->sum = true; break;
        case 'O': break; // the layout is recognised, and gprof gets its own
        case SYMBOL_PATH: g_strv_builder_add(folders, optarg); break;
        default:
            options->by_line |= option == 'l';
            options->reports |= option < LONG_ONLY && strchr(report_options, option);
            pass_on(passed, option, index);
        }
    }
    options->reports |= !options->file_info && !options->sum;
    options->passed = g_strv_builder_end(passed);
    options->symbol_paths = g_strv_builder_end(folders);
    return true;
}

GprofOptions *gprof_options_parse(char **words)
{
    g_autoptr(GprofOptions) options = g_new0(GprofOptions, 1);
    int count = (int)g_strv_length(words) + 1;
    g_autofree char **typed = g_new(char *, count + 1);
    typed[0] = "peprof gprof";
    memcpy(typed + 1, words, count * sizeof *words);
    char **line = typed;
    expandargv(&count, &line); // @FILE
    G_GNUC_UNUSED g_auto(GStrv) expanded = line == typed ? NULL : line;

    if (!read_options(options, count, line))
        return NULL;
    if (optind == count) {
        say("name the program, as in: peprof gprof app.exe");
        return NULL;
    }
    options->program = g_strdup(line[optind++]);
    options->runs = g_strdupv(optind < count ? line + optind : (char *[]){"gmon.out", NULL});
    return g_steal_pointer(&options);
}

void gprof_options_free(GprofOptions *options)
{
    g_strfreev(options->passed);
    g_free(options->program);
    g_strfreev(options->runs);
    g_strfreev(options->symbol_paths);
    g_free(options);
}

// `peprof gprof`: runs the real gprof on mended symbols and on one exact sum of the runs.
#include "cli/commands.h"
#include "cli/common.h"
#include "cli/gprof_options.h"
#include "cli/output.h"
#include "report/gprof/gather.h"
#include "report/gprof/labels.h"
#include "report/gprof/stand_in.h"
#include "report/text/text.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>

static Gmon *read_run(const char *path, const Symbols *symbols, GError **error)
{
    char *content;
    size_t size;
    if (!g_file_get_contents(strcmp(path, "-") ? path : "/dev/stdin", &content, &size, error))
        return NULL;
    g_autoptr(GBytes) bytes = g_bytes_new_take(content, size);
    Gmon *run = gather_run(bytes, symbols, error);
    g_prefix_error(error, "%s ", path);
    return run;
}

static Gmon *read_runs(char **paths, const Symbols *symbols, GError **error)
{
    g_autoptr(Gmon) sum = read_run(*paths, symbols, error);
    while (sum && *++paths) {
        g_autoptr(Gmon) run = read_run(*paths, symbols, error);
        if (!run)
            return NULL;
        if (!gather_add(sum, run, symbols, error)) {
            g_prefix_error(error, "%s ", *paths);
            return NULL;
        }
    }
    return g_steal_pointer(&sum);
}

static bool write_gmon(const char *path, const Gmon *gmon, GError **error)
{
    g_autoptr(GBytes) bytes = gmon_encode(gmon, error);
    return bytes &&
           output_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

// The path of a file that gprof inherits, and that vanishes however peprof ends.
static char *scratch_file(GError **error)
{
    int fd = memfd_create("peprof", 0);
    if (fd < 0) {
        refuse(error, "cannot make a temporary file: %s", g_strerror(errno));
        return NULL;
    }
    return g_strdup_printf("/proc/self/fd/%d", fd);
}

// Any of them reads the stand-in, which is ELF, if it knows the architecture.
static char *find_gprof(unsigned bits, GError **error)
{
    static const char *const names[] = {"i686-w64-mingw32-gprof", "x86_64-w64-mingw32-gprof",
                                        "gprof"};
    for (size_t i = bits == 64; i < G_N_ELEMENTS(names); i++) {
        char *path = g_find_program_in_path(names[i]);
        if (path)
            return path;
    }
    refuse(error, "gprof is not installed; install binutils-mingw-w64, or use peprof report");
    return NULL;
}

static bool run_gprof(const char *gprof, char **options, const char *image, char **runs,
                      GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, gprof);
    g_strv_builder_addv(builder, (const char **)options);
    g_strv_builder_add_many(builder, "--", image, NULL);
    g_strv_builder_addv(builder, (const char **)runs);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    int status;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL, NULL, NULL, NULL,
                      &status, error))
        return false;
    // gprof has given its own reason, or its reader has gone.
    if (WIFEXITED(status) || WTERMSIG(status) == SIGPIPE)
        return status == 0;
    return refuse(error, "%s crashed (%s)", gprof, g_strsignal(WTERMSIG(status)));
}

static bool show(const GprofOptions *options, Symbols *symbols, Gmon *gmon, GError **error)
{
    g_autofree char *gprof = find_gprof(symbols->image->bits, error);
    g_autofree char *image = gprof ? scratch_file(error) : NULL;
    g_autofree char *sum = image ? scratch_file(error) : NULL;
    if (!sum)
        return false;
    gather_functions(gmon, symbols);
    g_autoptr(GArray) labels = labels_for_gprof(symbols, gmon, options->by_line);
    if (!stand_in_write(image, symbols, labels, error))
        return false;
    // Without -l, gprof warns of the block records that it is asked to count.
    if (options->file_info &&
        !run_gprof(gprof, (char *[]){"-i", "-l", NULL}, image, options->runs, error))
        return false;
    if (!options->reports)
        return true;
    if (!options->by_line) {
        g_array_set_size(gmon->blocks, 0); // gprof would only warn that it ignores them
        gather_cold_parts(gmon, symbols);
    }
    return write_gmon(sum, gmon, error) &&
           run_gprof(gprof, options->passed, image, (char *[]){sum, NULL}, error);
}

static bool mend_and_show(const GprofOptions *options, GError **error)
{
    g_autoptr(Symbols) symbols = symbols_open(options->program, options->symbol_paths, error);
    g_autoptr(Gmon) gmon = symbols ? read_runs(options->runs, symbols, error) : NULL;
    if (!gmon)
        return false;
    if (symbols->advice)
        say("%s: %s", options->program, symbols->advice);
    const LineTable *lines = symbols_lines(symbols);
    if (gmon->blocks->len)
        gmon_complete_lines(gmon, symbols->image->base, lines->locations, lines->ranges);
    if (options->sum && !write_gmon("gmon.sum", gmon, error))
        return false;
    return (!options->reports && !options->file_info) || show(options, symbols, gmon, error);
}

int command_gprof(char **words)
{
    g_autoptr(GprofOptions) options = gprof_options_parse(words);
    if (!options)
        return EXIT_USAGE;
    g_autoptr(GError) error = NULL;
    if (mend_and_show(options, &error))
        return 0;
    return error ? fail(EXIT_ERROR, "%s", error->message) : EXIT_ERROR;
}

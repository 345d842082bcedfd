// peprof's entry point: picks the subcommand.
#include "cli/commands.h"
#include "cli/common.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

typedef struct Command {
    const char *name;
    int (*run)(char **words);
    const char *summary;
} Command;

static const Command commands[] = {
    {"record", command_record, "run a Windows program and count what it executes"},
    {"report", command_report, "show the cost of functions, calls, lines, loops and threads"},
    {"annotate", command_annotate, "show a function's source and instructions with their counts"},
    {"diff", command_diff, "compare two profiles, and fail on a regression"},
    {"merge", command_merge, "add up profiles of one build"},
    {"export", command_export, "write a profile in another tool's format"},
    {"gprof", command_gprof, "run gprof with mended symbols"},
    {"check", command_check, "list what a program imports and peprof lacks"},
};

static void print_help(FILE *file)
{
    fputs("Usage:\n"
          "  peprof [OPTION...] PROGRAM.exe [ARG...]   the same as `peprof record`\n"
          "  peprof COMMAND [OPTION...] [OPERAND...]\n\n"
          "An exact profiler for Windows programs that runs on Linux.\n\n"
          "Commands:\n",
          file);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(file, "  %-10s%s\n", commands[i].name, commands[i].summary);
    fputs("\n`peprof COMMAND --help` lists a command's options; `peprof --version` prints the "
          "version.\n",
          file);
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(name, commands[i].name))
            return &commands[i];
    }
    return NULL;
}

// A bare word that names no file is more likely a mistyped command than a program.
static bool starts_a_recording(const char *word)
{
    return word[0] == '-' || strpbrk(word, "./\\") || g_file_test(word, G_FILE_TEST_EXISTS);
}

int main(int argc, char **argv)
{
    // Only so that GLib's messages and help keep their characters; no number depends on it.
    setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    const Command *command = find_command(word);
    if (command)
        return command->run(argv + 2);
    if (g_str_equal(word, "--version")) {
        puts("peprof " PEPROF_VERSION);
        return 0;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word)) {
        if (argv[2] && (command = find_command(argv[2])))
            return command->run((char *[]){"--help", NULL});
        print_help(stdout);
        return 0;
    }
    if (starts_a_recording(word))
        return command_record(argv + 1);
    return fail(EXIT_USAGE, "%s is neither a command nor a file; see `peprof --help`", word);
}

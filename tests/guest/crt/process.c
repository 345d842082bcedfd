// The heap, the environment, signals, and a process's start and end, seen by starting itself again.
// flags: -Wno-alloc-size-larger-than
#include "runtime.h"

#include <assert.h>
#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <process.h>
#include <signal.h>

__declspec(dllimport) unsigned long __stdcall GetEnvironmentVariableA(const char *, char *,
                                                                      unsigned long);

__declspec(dllimport) int __stdcall SetEnvironmentVariableA(const char *, const char *);

int _dowildcard = 1;

static char self[300];

static void heap(void)
{
    char *block = calloc(5, 20);
    CHECK(_msize(block) == 100 && block[99] == 0 && (uintptr_t)block % (2 * sizeof block) == 0);
    strcpy(block, "kept");
    block = realloc(block, 1000000);
    CHECK_STR(block, "kept");
    CHECK(_expand(block, 999999) == block);
    CHECK(!realloc(block, 0));
    CHECK_FAILS(malloc(SIZE_MAX - 100), 0, ENOMEM);
    CHECK_FAILS(calloc(SIZE_MAX / 2, 4), 0, ENOMEM);
    block = malloc(0);
    CHECK(block);
    free(block);
    free(NULL);

    block = _aligned_offset_malloc(50, 256, 3);
    CHECK_EQ(((uintptr_t)block + 3) % 256, 0);
    strcpy(block, "kept");
    block = _aligned_offset_realloc(block, 5000, 256, 3);
    CHECK(((uintptr_t)block + 3) % 256 == 0 && !strcmp(block, "kept"));
    _aligned_free(block);
    CHECK_FAILS(_aligned_malloc(8, 24), 0, EINVAL);
}

static int in_environ(const char *entry)
{
    int count = 0;
    for (char **next = _environ; *next; next++)
        count += strcmp(*next, entry) == 0;
    return count;
}

static void environment(void)
{
    char value[8];
    size_t size;
    CHECK(!getenv("COLOUR") && _putenv("Colour=red") == 0 && in_environ("Colour=red") == 1);
    CHECK_EQ(_wputenv(L"COLOUR=green"), 0);
    CHECK_STR(getenv("colour"), "green");
    CHECK_WSTR(_wgetenv(L"colour"), L"green");
    CHECK(!in_environ("Colour=red") && !getenv("COLOU"));
    CHECK_EQ(GetEnvironmentVariableA("colour", value, sizeof value), 5);
    CHECK(getenv_s(&size, value, 5, "colour") == ERANGE && size == 6);
    CHECK(getenv_s(&size, value, 6, "colour") == 0 && !strcmp(value, "green"));
    CHECK(_putenv_s("colour", "") == 0 && !getenv("colour") && !_wgetenv(L"colour"));
    CHECK_EQ(_putenv("no equals sign"), -1);
}

static void messages(void)
{
    CHECK_STR(strerror(ENOENT), "No such file or directory");
    CHECK_STR(strerror(-1), "Unknown error");
    CHECK_WSTR(_wcserror(EEXIST), L"File exists");
    CHECK(_sys_nerr > EILSEQ && !strcmp(_sys_errlist[EPIPE], "Broken pipe"));
    errno = EACCES;
    CHECK_STR(_strerror("open"), "open: Permission denied\n");
}

static int last_signal;
static void note_signal(int number) { last_signal = number; }

static void signals(void)
{
    CHECK(signal(SIGTERM, note_signal) == SIG_DFL && raise(SIGTERM) == 0 && last_signal == SIGTERM);
    CHECK(signal(SIGTERM, SIG_IGN) == SIG_DFL && raise(SIGTERM) == 0);
    CHECK(signal(SIGTERM, SIG_DFL) == SIG_IGN && signal(13, SIG_IGN) == SIG_ERR);
}

static void say_first(void) { printf("first "); }
static void say_last(void) { printf("last"); }
static void leave_on_signal(int number) { _exit(number); }

static int child(int argc, char **argv)
{
    const char *role = argv[1];
    if (!strcmp(role, "arguments")) {
        for (int i = 2; i < argc; i++)
            printf("[%s]", argv[i]);
        return argc;
    }
    if (!strcmp(role, "descriptor"))
        return _write(atoi(argv[2]), getenv("WORD"), 4);
    if (!strcmp(role, "count")) {
        int count = 0;
        while (getchar() != EOF)
            count++;
        return count;
    }
    _dup2(1, 2);
    if (!strcmp(role, "assert")) {
        signal(SIGABRT, leave_on_signal);
        setvbuf(stderr, NULL, _IONBF, 0);
        assert(argc == 0);
    }
    if (!strcmp(role, "raise"))
        raise(SIGTERM);
    errno = EPIPE;
    perror("said");
    fflush(stderr);
    atexit(say_last);
    atexit(say_first);
    exit(7);
}

static const char *output_of(const char *arguments, int status)
{
    static char command[400], output[400];
    sprintf(command, "%s %s", self, arguments);
    FILE *pipe = _popen(command, "r");
    output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
    CHECK_EQ(_pclose(pipe), status);
    return output;
}

static void children(void)
{
    PUT_FILE("b.in", "");
    PUT_FILE("a.in", "");
    CHECK_STR(output_of("arguments \"a b\" c\\\"d \"\" e\\\\f", 6), "[a b][c\"d][][e\\\\f]");
    if (!UCRT || !wine_runtime()) // Wine's UCRT does not expand wildcards
        CHECK_STR(output_of("arguments *.in *.none", 5), "[a.in][b.in][*.none]");
    if (!under_wine()) // Wine 8 and the UCRT expand these too, but arguments must arrive as typed
        CHECK_STR(output_of("arguments \"*.in\"", 3), "[*.in]");
    CHECK_STR(output_of("exit", 7), "said: Broken pipe\nfirst last");
    CHECK(strstr(output_of("assert", SIGABRT), "Assertion failed: argc == 0, file "));
    CHECK_STR(output_of("raise", 3), "");

    char text[400];
    sprintf(text, "%s count", self);
    FILE *pipe = _popen(text, "w");
    fputs("two\nlines\n", pipe);
    CHECK_EQ(_pclose(pipe), 10);
    sprintf(text, "%s arguments", self);
    CHECK_EQ(system(text), 2);

    // Microsoft's runtime crashes without such a variable, which Windows has and Wine lacks.
    SetEnvironmentVariableA("=C:", "C:\\");
    int ends[2], status;
    _pipe(ends, 256, _O_BINARY);
    sprintf(text, "%d", ends[1]);
    const char *variables[] = {"WORD=sent", NULL};
    intptr_t process = _spawnle(_P_NOWAIT, self, "child", "descriptor", text, NULL, variables);
    _close(ends[1]);
    CHECK(_read(ends[0], text, 9) == 4 && !memcmp(text, "sent", 4));
    CHECK(_cwait(&status, process, _WAIT_CHILD) == process && status == 4);
    CHECK_EQ(_spawnv(_P_WAIT, self, (const char *[]){"child", "arguments", NULL}), 2);
    CHECK_FAILS(_spawnlp(_P_WAIT, "missing", "missing", NULL), -1, ENOENT);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return child(argc, argv);
    _set_invalid_parameter_handler(count_invalid);
    strcpy(self, argv[0]);
    CHECK(__argc == 1 && !argv[1] && strstr(_pgmptr, "process.exe") && _getpid() > 0);
    heap();
    environment();
    messages();
    signals();
    children();
    return checks_done();
}

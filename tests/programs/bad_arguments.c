// Calls functions with bad arguments: bad_arguments.exe CALLS DLL NAME [DLL NAME]...
//
// It starts where the file "progress" says, and keeps that up to date through a mapping, so that
// the driver knows where any kind of ending came.
#include "bad_values.h"

#include <errno.h>

enum {
    ARGUMENTS = 14,
    MAX_KEPT = 32,
    CALLS_PER_OBJECT = 64,
    PATIENCE_MS = 10,
    FLAG_DIRECTION = 0x400
};
enum { EXIT_NOT_FOUND = 77, EXIT_DAMAGED = 78 };
enum { PROGRESS_ADDRESS = ARENA + 0x1230000 }; // beyond the reach of an overrun of any argument

typedef struct Progress {
    uint32_t function, attempt; // the one being made
    uint32_t calls, faults;
} Progress;

typedef struct Attempt {
    Choice choices[ARGUMENTS];
    uint32_t outcome;
} Attempt;

static volatile Progress *progress;
static unsigned attempts_each, function_count;
static char **names;
static DWORD worker;
static void *way_back[5];
static volatile Word stack_of_call; // 0 outside a call
static volatile Word result;

// Attempts that each ended in a new way. Varying them leads ever deeper into a function.
static Attempt kept[MAX_KEPT];
static unsigned kept_count;

static __attribute__((noinline)) void go_back(void) { __builtin_longjmp(way_back, 1); }

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    if (GetCurrentThreadId() != worker)
        TerminateThread(GetCurrentThread(), 0);
    if (!stack_of_call)
        TerminateProcess(GetCurrentProcess(), EXIT_DAMAGED);
    progress->faults++;
    result = exception->ExceptionRecord->ExceptionCode;
    exception->ContextRecord->EFlags &= ~FLAG_DIRECTION;
#ifdef _WIN64
    exception->ContextRecord->Rip = (Word)go_back;
    exception->ContextRecord->Rsp = stack_of_call;
#else
    exception->ContextRecord->Eip = (Word)go_back;
    exception->ContextRecord->Esp = stack_of_call;
#endif
    return EXCEPTION_CONTINUE_EXECUTION;
}

// Puts the arguments wherever any convention looks, and does not mind how many are popped.
static __attribute__((noinline)) void call_with(void *function, const Word *a)
{
    stack_of_call = (Word)__builtin_frame_address(0) - PAGE;
#define ALL a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12], a[13]
#ifdef _WIN64
    __asm__ volatile("movq (%0), %%xmm0; movq 8(%0), %%xmm1; movq 16(%0), %%xmm2"
                     :
                     : "r"(a)
                     : "xmm0", "xmm1", "xmm2", "memory");
    result = ((Word(*)())function)(ALL);
#else
    result = ((Word(__fastcall *)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                                  Word, Word, Word, Word, Word))function)(a[0], a[1], ALL);
#endif
    go_back();
}

static void ignore_invalid_parameter(void) {}

// Returns a digest of how the call ended, which leaves out addresses and handles.
static uint32_t try_call(void *function, const Attempt *attempt)
{
    static Word arguments[ARGUMENTS];
    static void *handler, *exception_list;
    handler = AddVectoredExceptionHandler(TRUE, on_exception);
    arena_reset();
    for (unsigned i = 0; i < ARGUMENTS; i++)
        arguments[i] = value_of(attempt->choices[i]);
    exception_list = ((NT_TIB *)NtCurrentTeb())->ExceptionList;
    errno = 0;
    SetLastError(0);
    progress->calls++;
    if (!__builtin_setjmp(way_back))
        call_with(function, arguments);
    __asm__ volatile("fninit");
    stack_of_call = 0;
    ((NT_TIB *)NtCurrentTeb())->ExceptionList = exception_list;
    uint32_t value = result, error = GetLastError();
    RemoveVectoredExceptionHandler(handler);
    int is_status = value >> 16 == 0xc000 || value >> 16 == 0x8007 || value == UINT32_MAX;
    return ((value < 2 || is_status ? value : 2) * 31 + error) * 31 + errno;
}

// First each bad value in every place, then each object before buffers, then variations.
static Attempt plan(unsigned number)
{
    Attempt attempt = {0};
    if (number < FIRST_SMALL) {
        memset(attempt.choices, number, ARGUMENTS);
    } else if (number < FIRST_SMALL + CHOICES - FIRST_STRING) {
        memset(attempt.choices, number % 2 ? CHOICE_BUFFER : 0, ARGUMENTS);
        attempt.choices[0] = FIRST_STRING + number - FIRST_SMALL;
        attempt.choices[1] = CHOICE_BUFFER;
    } else {
        if (kept_count)
            attempt = kept[kept_count - 1 - random_below(1 + random_below(kept_count))];
        for (unsigned changes = 1 + random_below(4); changes; changes--)
            attempt.choices[random_below(1 + random_below(ARGUMENTS))] = random_choice();
    }
    return attempt;
}

static void keep_if_new(Attempt attempt)
{
    for (unsigned i = 0; i < kept_count; i++) {
        if (kept[i].outcome == attempt.outcome) {
            kept[i] = random_below(4) ? kept[i] : attempt;
            return;
        }
    }
    if (kept_count < MAX_KEPT)
        kept[kept_count++] = attempt;
}

static void try_function(const char *dll, const char *name)
{
    const char *symbol = name[0] == '#' ? MAKEINTRESOURCEA(atoi(name + 1)) : name;
    void *function = GetProcAddress(LoadLibraryA(dll), symbol);
    if (!function)
        TerminateProcess(GetCurrentProcess(), EXIT_NOT_FOUND);
    void (*set_handler)(void (*)(void)) =
        (void *)GetProcAddress(LoadLibraryA("ucrtbase.dll"), "_set_invalid_parameter_handler");
    set_handler(ignore_invalid_parameter);
    for (; progress->attempt < attempts_each; progress->attempt++) {
        if (progress->attempt % CALLS_PER_OBJECT == CALLS_PER_OBJECT - 1)
            memset(objects, 0, sizeof objects);
        Attempt attempt = plan(progress->attempt);
        attempt.outcome = try_call(function, &attempt);
        keep_if_new(attempt);
    }
    Sleep(1); // for the threads and timers that it started
}

static DWORD WINAPI work(void *unused)
{
    for (; progress->function < function_count; progress->function++) {
        try_function(names[2 * progress->function], names[2 * progress->function + 1]);
        progress->attempt = kept_count = 0;
    }
    return TerminateProcess(GetCurrentProcess(), 0);
}

int main(int count, char **words)
{
    attempts_each = atoi(words[1]);
    function_count = (count - 2) / 2;
    names = words + 2;
    HANDLE file = open_file("progress", OPEN_EXISTING, 0);
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, 0, NULL);
    progress = MapViewOfFileEx(mapping, FILE_MAP_WRITE, 0, 0, 0, (void *)PROGRESS_ADDRESS);
    CloseHandle(mapping);
    CloseHandle(file);
    seed = progress->attempt + attempts_each;
    arena_create();
    AddVectoredExceptionHandler(FALSE, on_exception);

    // A worker that blocks or ends is replaced by one that goes on with the next attempt.
    for (;; progress->attempt++) {
        stack_of_call = 0;
        HANDLE thread = CreateThread(NULL, 0, work, NULL, 0, &worker);
        if (!thread)
            return EXIT_DAMAGED;
        uint32_t seen;
        do {
            seen = progress->calls;
            Sleep(PATIENCE_MS);
        } while (seen != progress->calls);
        TerminateThread(thread, 0);
        CloseHandle(thread);
    }
}

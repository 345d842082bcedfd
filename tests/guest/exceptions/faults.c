// CPU faults and raised exceptions, as vectored handlers and the last-chance filter see them.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "check.h"
#include <malloc.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>

#ifdef _WIN64
#define PC Rip
#define SP Rsp
#define AX Rax
#else
#define PC Eip
#define SP Esp
#define AX Eax
#endif

static EXCEPTION_RECORD seen;
static int skip;
static char order[16];
static char *page;

static LONG WINAPI step_over(EXCEPTION_POINTERS *pointers)
{
    seen = *pointers->ExceptionRecord;
    pointers->ContextRecord->PC = (ULONG_PTR)seen.ExceptionAddress + skip;
    if (skip)
        pointers->ContextRecord->AX = 42;
    return EXCEPTION_CONTINUE_EXECUTION;
}

// The instruction has the given length, and finds 8 in ECX and 0 in EBX and EDX.
#define FAULTS(instruction, length, code)                                                          \
    do {                                                                                           \
        ULONG_PTR result = 1, zero = 0;                                                            \
        skip = length;                                                                             \
        __asm__ volatile(instruction                                                               \
                         : "+a"(result), "+d"(zero)                                                \
                         : "c"((ULONG_PTR)8), "b"(0)                                               \
                         : "memory");                                                              \
        CHECK_EQ(seen.ExceptionCode, code);                                                        \
        CHECK_EQ(result, 42);                                                                      \
    } while (0)

static void test_instructions(void)
{
    for (int i = 0; i < 4; i++)
        FAULTS("div %%ebx", 2, EXCEPTION_INT_DIVIDE_BY_ZERO);
    FAULTS("ud2", 2, EXCEPTION_ILLEGAL_INSTRUCTION);
    FAULTS("int3", 1, EXCEPTION_BREAKPOINT);
    FAULTS("hlt", 1, EXCEPTION_PRIV_INSTRUCTION);
    FAULTS(".byte 0x8b, 0x01", 2, EXCEPTION_ACCESS_VIOLATION); // mov eax, [ecx]
    CHECK(seen.NumberParameters == 2 && seen.ExceptionInformation[0] == 0);
    CHECK_EQ(seen.ExceptionInformation[1], 8);
    FAULTS(".byte 0x89, 0x01", 2, EXCEPTION_ACCESS_VIOLATION); // mov [ecx], eax
    CHECK_EQ(seen.ExceptionInformation[0], 1);
}

static void test_guard_page(void)
{
    page = VirtualAlloc(NULL, 4096, MEM_COMMIT, PAGE_READWRITE | PAGE_GUARD);
    skip = 0;
    page[5] = 7;
    CHECK_EQ(seen.ExceptionCode, EXCEPTION_GUARD_PAGE);
    CHECK_EQ(seen.ExceptionInformation[1], (ULONG_PTR)page + 5);
    seen.ExceptionCode = 0;
    CHECK(page[5] == 7 && seen.ExceptionCode == 0);
}

static LONG WINAPI commit_page(EXCEPTION_POINTERS *pointers)
{
    seen = *pointers->ExceptionRecord;
    VirtualAlloc(page, 4096, MEM_COMMIT, PAGE_READWRITE);
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void test_fault_in_runtime(void)
{
    void *handler = AddVectoredExceptionHandler(TRUE, commit_page);
    page = VirtualAlloc(NULL, 4096, MEM_RESERVE, PAGE_NOACCESS);
    strcpy(page, "restarted");
    CHECK_EQ(seen.ExceptionCode, EXCEPTION_ACCESS_VIOLATION);
    CHECK_STR(page, "restarted");
    RemoveVectoredExceptionHandler(handler);
}

#define NOTING(name, verdict)                                                                      \
    static LONG WINAPI note_##name(EXCEPTION_POINTERS *pointers)                                   \
    {                                                                                              \
        seen = *pointers->ExceptionRecord;                                                         \
        strcat(order, #name);                                                                      \
        return verdict;                                                                            \
    }
NOTING(a, EXCEPTION_CONTINUE_SEARCH)
NOTING(b, EXCEPTION_CONTINUE_SEARCH)
NOTING(f, EXCEPTION_CONTINUE_EXECUTION)
NOTING(c, EXCEPTION_CONTINUE_SEARCH)

static void test_order(void)
{
    void *b = AddVectoredExceptionHandler(FALSE, note_b);
    void *a = AddVectoredExceptionHandler(TRUE, note_a);
    void *c = AddVectoredContinueHandler(TRUE, note_c);
    LPTOP_LEVEL_EXCEPTION_FILTER previous = SetUnhandledExceptionFilter(note_f);
    RaiseException(0xe0001234, 0, 2, (ULONG_PTR[]){11, 22});
    // Wine 8 never calls continue handlers.
    CHECK_STR(order, under_wine() ? "abf" : "abfc");
    CHECK(seen.ExceptionCode == 0xe0001234 && seen.NumberParameters == 2);
    CHECK_EQ(seen.ExceptionInformation[1], 22);
    CHECK(SetUnhandledExceptionFilter(previous) == note_f);
    CHECK(RemoveVectoredExceptionHandler(a) && RemoveVectoredExceptionHandler(b));
    CHECK(!RemoveVectoredExceptionHandler(a));
    RemoveVectoredContinueHandler(c);
}

static jmp_buf escape;

static void on_signal(int number) { longjmp(escape, number); }

static int compare_and_jump(const void *a, const void *b)
{
    longjmp(escape, *(const int *)a == *(const int *)b ? 0 : 9);
}

static void test_longjmp(void)
{
    int same[] = {1, 1}, different[] = {1, 2};
    volatile int rounds = 0;
    int value = setjmp(escape);
    CHECK_EQ(value, ((int[]){0, 1, 9, SIGSEGV})[rounds]);
    if (++rounds < 3)
        qsort(rounds == 1 ? same : different, 2, sizeof(int), compare_and_jump);
    if (rounds == 3) {
        signal(SIGSEGV, on_signal);
        *(volatile int *)(ULONG_PTR)rounds = 0;
    }
    CHECK_EQ(rounds, 4);
}

static CONTEXT before_overflow;

static LONG WINAPI leave_recursion(EXCEPTION_POINTERS *pointers)
{
    seen = *pointers->ExceptionRecord;
    if (seen.ExceptionCode == EXCEPTION_ILLEGAL_INSTRUCTION) {
        pointers->ContextRecord->PC += 2;
        before_overflow = *pointers->ContextRecord;
    }
    *pointers->ContextRecord = before_overflow;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static int recurse(int depth)
{
    volatile char room[500] = {0};
    return depth < 0 ? 0 : recurse(depth + 1) + room[0];
}

static void test_stack_overflow(void)
{
    void *handler = AddVectoredExceptionHandler(TRUE, leave_recursion);
    __asm__ volatile("ud2" ::: "memory");
    if (seen.ExceptionCode != EXCEPTION_STACK_OVERFLOW)
        recurse(0);
    CHECK_EQ(seen.ExceptionCode, EXCEPTION_STACK_OVERFLOW);
    CHECK(_resetstkoflw());
    RemoveVectoredExceptionHandler(handler);
}

static void test_backtrace(void)
{
    void *frames[3];
    CHECK_EQ(CaptureStackBackTrace(0, 3, frames, NULL), 3);
    CHECK(frames[1] == __builtin_return_address(0));
    CHECK_EQ(CaptureStackBackTrace(1, 1, frames, NULL), 1);
    CHECK(frames[0] == __builtin_return_address(0));
}

int main(void)
{
    void *handler = AddVectoredExceptionHandler(TRUE, step_over);
    test_instructions();
    test_guard_page();
    RemoveVectoredExceptionHandler(handler);
    test_fault_in_runtime();
    test_order();
    test_longjmp();
    test_stack_overflow();
    // Wine's _resetstkoflw does not arm the guard again.
    if (!under_wine())
        test_stack_overflow();
    // On x86 Wine's backtraces are one frame off.
    if (!under_wine() || sizeof(void *) == 8)
        test_backtrace();
    return checks_done();
}

// Assertions for self-checking guest programs. main() ends with `return checks_done();`.
#pragma once

#include <stdio.h>
#include <string.h>
#include <wchar.h>

// Declared here, as windows.h takes longer to compile than most tests do.
#ifndef _WINDOWS_
__declspec(dllimport) void *__stdcall GetModuleHandleA(const char *name);
__declspec(dllimport) void *__stdcall GetProcAddress(void *module, const char *name);
#endif

static int checks_run, checks_failed;

// True under Wine. Where a check is skipped for it, a comment says how Wine differs from Windows.
static inline int under_wine(void)
{
    return GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version") != NULL;
}

static inline int check(int ok, int line, const char *text)
{
    checks_run++;
    if (!ok) {
        checks_failed++;
        printf("line %d: failed: %s\n", line, text);
    }
    return ok;
}

static inline void check_equal(long long got, long long expected, int line, const char *text)
{
    if (!check(got == expected, line, text))
        printf("    got %.0f, expected %.0f\n", (double)got, (double)expected);
}

static inline void check_string(const char *got, const char *expected, int line, const char *text)
{
    if (!check(got && strcmp(got, expected) == 0, line, text))
        printf("    got \"%s\", expected \"%s\"\n", got ? got : "(null)", expected);
}

static inline void check_wide(const wchar_t *got, const wchar_t *expected, int line,
                              const char *text)
{
    if (!check(got && wcscmp(got, expected) == 0, line, text))
        printf("    got \"%ls\", expected \"%ls\"\n", got ? got : L"(null)", expected);
}

static inline int checks_done(void)
{
    if (checks_failed == 0 && checks_run > 0)
        printf("%d checks passed\n", checks_run);
    return checks_failed != 0 || checks_run == 0;
}

#define CHECK(condition) check(!!(condition), __LINE__, #condition)
#define CHECK_EQ(got, expected) check_equal((long long)(got), (long long)(expected), __LINE__, #got)
#define CHECK_STR(got, expected) check_string(got, expected, __LINE__, #got)
#define CHECK_WSTR(got, expected) check_wide(got, expected, __LINE__, #got)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// What the programs of this folder need. Clang builds them for Microsoft's ABI, without headers or
// start-up code. Each case leaves a trail of letters, which is compared with the expected one.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif
int puts(const char *text);
int strcmp(const char *a, const char *b);
void qsort(void *base, __SIZE_TYPE__ count, __SIZE_TYPE__ size,
           int (*compare)(const void *, const void *));
__declspec(noreturn) void exit(int status);
void __stdcall RaiseException(unsigned code, unsigned flags, unsigned count, const void *values);
void *__stdcall GetModuleHandleA(const char *name);
void *__stdcall GetProcAddress(void *module, const char *name);
typedef struct {
    __declspec(align(16)) char bytes[256];
} jmp_buf[1];
int _setjmp(jmp_buf buffer);
__declspec(noreturn) void longjmp(jmp_buf buffer, int value);
void start(void);
int _fltused;
#ifdef __cplusplus
}
#endif

static char trail[200];
static volatile int length, failures;

static int under_wine(void)
{
    return GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version") != 0;
}

static void note(char letter) { trail[length++] = letter; }

static void expect_text(const char *got, const char *expected)
{
    if (strcmp(got, expected) != 0) {
        failures++;
        puts("expected, and got:");
        puts(expected);
        puts(got);
    }
}

static void expect(void (*test)(void), const char *expected)
{
    length = 0;
    test();
    note('\0');
    expect_text(trail, expected);
}

static void finish(void)
{
    if (!failures)
        puts("all checks passed");
    exit(failures);
}

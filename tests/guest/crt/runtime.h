// What the tests of stdio and its neighbours share.
#pragma once

#include "check.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef _UCRT
#define UCRT 1
#else
#define UCRT 0
#endif

// Wine's own runtime, as opposed to Microsoft's ucrtbase.dll running under Wine.
static inline int wine_runtime(void) { return under_wine() && !getenv("MICROSOFT_RUNTIME"); }

static int invalid_parameters;

static inline void count_invalid(const wchar_t *expression, const wchar_t *function,
                                 const wchar_t *file, unsigned line, uintptr_t reserved)
{
    (void)expression, (void)function, (void)file, (void)line, (void)reserved;
    invalid_parameters++;
}

// Checks a call's result and the errno that it sets.
#define CHECK_FAILS(call, result, error)                                                           \
    (errno = 0, CHECK_EQ((intptr_t)(call), result), CHECK_EQ(errno, error))

static inline void put_file(const char *name, const char *bytes, size_t size)
{
    FILE *file = fopen(name, "wb");
    fwrite(bytes, 1, size, file);
    fclose(file);
}

static inline int file_holds(const char *name, const char *bytes, size_t size)
{
    char found[256];
    FILE *file = fopen(name, "rb");
    if (!file)
        return 0;
    size_t count = fread(found, 1, sizeof found, file);
    fclose(file);
    return count == size && memcmp(found, bytes, size) == 0;
}

// These take string literals, which may hold NULs.
#define PUT_FILE(name, bytes) put_file(name, bytes, sizeof bytes - 1)
#define CHECK_FILE(name, bytes) CHECK(file_holds(name, bytes, sizeof bytes - 1))

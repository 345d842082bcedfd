// Reaches the runtime DLL's own functions, where MinGW would link a copy of its own or an inline
// one.
#pragma once

#include "runtime.h"

static inline void *exported(const char *dll, const char *name)
{
    void *function = GetProcAddress(GetModuleHandleA(dll), name);
    if (!function) {
        printf("%s lacks %s\n", dll, name);
        exit(1);
    }
    return function;
}

static inline void *runtime_export(const char *name)
{
    return exported(UCRT ? "ucrtbase.dll" : "msvcrt.dll", name);
}

// A function that the headers declare, and one that they do not, or not as the DLL has it.
#define DLL(name) ((__typeof__(&name))runtime_export(#name))
#define DLL_AS(Result, name, ...) ((Result(*)(__VA_ARGS__))runtime_export(#name))

#define CHECK_ERRNO(expression, expected, error)                                                   \
    (errno = 0, CHECK_EQ(expression, expected), CHECK_EQ(errno, error))

// Lets the UCRT carry on after an invalid parameter, as msvcrt.dll does.
static inline void tolerate_invalid_parameters(void)
{
    if (UCRT)
        DLL(_set_invalid_parameter_handler)(count_invalid);
}

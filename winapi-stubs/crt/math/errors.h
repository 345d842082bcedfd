// How math functions report errors: exception flags, the program's _matherr, and errno.
#pragma once

#include "winapi-stubs/core/call.h"

// The values of struct _exception's type.
typedef enum MathError {
    MATH_DOMAIN = 1,
    MATH_SINGULARITY,
    MATH_OVERFLOW,
    MATH_UNDERFLOW,
} MathError;

// Returns result, or what the program's _matherr put in its place.
double math_error(Call *call, MathError error, double x, double y, double result);

// The NaN that an invalid operation gives on x86, whatever it gives on the host.
double math_indeterminate(void);

// Takes a NaN from numbers for a domain error, and an infinity from finite ones for the error
// given.
double math_checked(Call *call, double x, double y, double result, MathError if_infinite);

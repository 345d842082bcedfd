// 128-bit floating point, which the C library does in software and so alike on every host. It
// holds any x87 number exactly.
#pragma once

#include "emu/registers.h"

#include <math.h>

#if !__HAVE_FLOAT128 // the C library has the functions, but declares them only for GCC
typedef __float128 _Float128;
_Float128 sinf128(_Float128), cosf128(_Float128), log2f128(_Float128), log1pf128(_Float128),
    expm1f128(_Float128), fabsf128(_Float128), roundf128(_Float128), logbf128(_Float128),
    atan2f128(_Float128, _Float128), fmodf128(_Float128, _Float128),
    remainderf128(_Float128, _Float128), remquof128(_Float128, _Float128, int *),
    scalbnf128(_Float128, int);
int ilogbf128(_Float128);
#endif

typedef _Float128 Quad;

typedef enum Rounding { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_TOWARD_ZERO } Rounding;

Quad quad_from_extended(Extended value);
Extended extended_from_quad(Quad value, Rounding rounding);

// Conversion between the x87's format and IEEE 754's binary128, whose exponents are the same.
#include "emu/quad.h"

#include <stdbool.h>
#include <string.h>

typedef unsigned __int128 Bits;

enum { FRACTION_BITS = 112, EXTRA_BITS = FRACTION_BITS - 63, EXPONENT_MASK = 0x7fff };
#define INTEGER_BIT ((uint64_t)1 << 63)

Quad quad_from_extended(Extended value)
{
    Bits bits = (Bits)value.sign_exponent << FRACTION_BITS |
                (Bits)(value.significand & ~INTEGER_BIT) << EXTRA_BITS;
    Quad quad;
    memcpy(&quad, &bits, sizeof quad);
    return quad;
}

Extended extended_from_quad(Quad value, Rounding rounding)
{
    Bits bits, unit = (Bits)1 << EXTRA_BITS;
    memcpy(&bits, &value, sizeof bits);
    bool negative = bits >> 127;
    // A carry out of the fraction goes into the exponent, as it should.
    if ((bits >> FRACTION_BITS & EXPONENT_MASK) != EXPONENT_MASK) {
        if (rounding == ROUND_NEAREST)
            bits += unit / 2 - 1 + (bits >> EXTRA_BITS & 1);
        else if (rounding == (negative ? ROUND_DOWN : ROUND_UP))
            bits += unit - 1;
    }
    uint16_t sign_exponent = bits >> FRACTION_BITS;
    uint64_t fraction = (uint64_t)(bits >> EXTRA_BITS) & ~INTEGER_BIT;
    return (Extended){.significand = fraction | (sign_exponent & EXPONENT_MASK ? INTEGER_BIT : 0),
                      .sign_exponent = sign_exponent};
}

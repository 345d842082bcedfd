// What every harness shares. A harness fails by a sanitizer's report or by g_assert().
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The input as a string, in an allocation of just its size so that any read past it is caught.
static inline char *text_of(const uint8_t *data, size_t size)
{
    return g_strndup((const char *)data, strnlen((const char *)data, size));
}

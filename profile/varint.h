// Unsigned LEB128, which the stored profile and protocol buffers share.
#pragma once

#include <glib.h>
#include <stdint.h>

static inline void append_varint(GString *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(out, (char)(number | 0x80));
    g_string_append_c(out, (char)number);
}

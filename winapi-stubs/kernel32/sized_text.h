// Text results whose capacity and length pass through one DWORD.
#pragma once

#include "winapi-stubs/core/guest.h"
#include "winapi-stubs/core/text.h"

// Returns whether the text fitted. *size gets the capacity that is needed if it did not, and else
// the length, with the NUL if counts_nul.
static inline bool sized_text_out(Call *call, Ptr buffer, Ptr size, const char *text,
                                  bool counts_nul)
{
    uint32_t capacity = buffer ? guest_u32(call, size) : 0;
    uint64_t length = text_out(call, buffer, capacity, text, call->wide);
    guest_set_u32(call, size, length + (counts_nul || length >= capacity));
    return length < capacity;
}

// Guest heaps. Their bookkeeping is in host memory, where the guest cannot damage it.
#pragma once

#include "winapi-stubs/core/call.h"

// These work on the process heap, which the C runtime shares. Blocks are aligned to 16 bytes, and
// their size is added to call->bytes. They return 0 when memory runs out, and set no error.
Ptr heap_alloc(Call *call, uint64_t size, bool zeroed);
// Keeps the block if it fails.
Ptr heap_realloc(Call *call, Ptr block, uint64_t size, bool zeroed, bool in_place_only);
// False if block is not a live block. A null one is fine.
bool heap_free(Call *call, Ptr block);
// The size that was asked for, or UINT64_MAX if block is not a live block.
uint64_t heap_size(Call *call, Ptr block);

Handle heap_of_process(Call *call);

// VirtualAlloc, VirtualFree and VirtualProtect, for ntdll's forms of them. They set the last error.
#pragma once

#include "winapi-stubs/core/call.h"

Ptr virtual_alloc(Call *call, Ptr address, uint64_t size, uint32_t type, uint32_t protection);
bool virtual_free(Call *call, Ptr address, uint64_t size, uint32_t type);
bool virtual_protect(Call *call, Ptr address, uint64_t size, uint32_t protection, Ptr old);

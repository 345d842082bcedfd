// Releasing mutexes and semaphores. These return false with the last error set.
#pragma once

#include "winapi-stubs/core/call.h"

bool mutex_release(Call *call, Handle handle);

// previous, unless it is null, gets the count before.
bool semaphore_release(Call *call, Handle handle, int32_t count, Ptr previous);

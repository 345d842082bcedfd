// I/O completion ports.
#pragma once

#include "winapi-stubs/core/object.h"

typedef struct Port Port;

extern const ObjectType port_type;

typedef struct Completion {
    Word key;
    Ptr overlapped;
    Word bytes;
    uint32_t status; // the NTSTATUS of the operation
    uint32_t error;  // the same as a Win32 error; 0 for success
} Completion;

// With one reference.
Port *port_new(void);

void port_post(Port *port, Completion completion);

// Takes the oldest completion. Returns WAIT_OBJECT_0, WAIT_TIMEOUT, WAIT_IO_COMPLETION, or
// WAIT_ABANDONED_0 if the handle is closed meanwhile.
uint32_t port_take(Call *call, Handle handle, unsigned flags, uint64_t deadline,
                   Completion *completion);

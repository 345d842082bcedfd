// I/O completion ports.
#pragma once

#include "winapi-stubs/core/object.h"

// An Object, signaled while it holds completions.
typedef struct Port Port;

typedef struct Completion {
    Word key;
    Ptr overlapped;
    Word bytes;
    uint32_t status; // the NTSTATUS of the operation
    uint32_t error;  // the same as a Win32 error; 0 for success
} Completion;

// With one reference.
Port *port_new(void);

// NULL with the last error set if the handle is no port's.
Port *port_of(Call *call, Handle handle);

void port_post(Port *port, Completion completion);

// Takes the oldest completion, if there is one.
bool port_poll(Call *call, Port *port, Completion *completion);

// A wait completion packet: an Object that has a port take another object once that is signaled,
// and post a completion.
typedef struct WaitPacket WaitPacket;

extern const ObjectType wait_packet_type;

WaitPacket *wait_packet_new(void);
// False if the packet is still associated.
bool wait_packet_associate(WaitPacket *packet, Port *port, Object *target, Completion completion);
// False if it was not associated.
bool wait_packet_cancel(WaitPacket *packet);

// Has a file's overlapped operations complete to a port, of which it takes a reference. False with
// the last error set. The file functions implement this.
bool file_bind_port(Call *call, Handle file, Port *port, Word key);

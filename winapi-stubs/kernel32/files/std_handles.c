// A process's three standard handles.
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/files/stream.h"

enum { STD_HANDLE_COUNT = 3, STD_INPUT_HANDLE = -10 };

typedef struct StdHandles {
    bool opened;
    Handle handles[STD_HANDLE_COUNT];
} StdHandles;

PROCESS_STATE(StdHandles, std_handles_of, NULL)

// A child gets its handles from its creator.
static Handle *std_handles(Process *process)
{
    StdHandles *state = std_handles_of(process);
    if (!state->opened && !process->parent)
        for (unsigned i = 0; i < STD_HANDLE_COUNT; i++)
            state->handles[i] = handle_open(process, stream_open_standard(process->session, i),
                                            HANDLE_FLAG_INHERIT);
    state->opened = true;
    return state->handles;
}

// Programs that bypass kernel32 read the handles from RTL_USER_PROCESS_PARAMETERS.
static void publish(Process *process, unsigned index)
{
    enum { OFFSET_OF_CONSOLE_HANDLE = 16, WORDS_TO_INPUT_HANDLE = 2 };
    size_t word = process->word;
    Ptr parameters = 0;
    const void *field =
        memory_view(process->memory, peb_field(process, PEB_PROCESS_PARAMETERS), word, MAY_READ);
    if (field)
        memcpy(&parameters, field, word);
    Ptr at = parameters + OFFSET_OF_CONSOLE_HANDLE + (WORDS_TO_INPUT_HANDLE + index) * word;
    void *slot = memory_view(process->memory, at, word, MAY_WRITE);
    if (slot)
        memcpy(slot, &std_handles(process)[index], word);
}

Handle std_handle(Process *process, unsigned index) { return std_handles(process)[index]; }

void std_handle_set(Process *process, unsigned index, Handle handle)
{
    std_handles(process)[index] = handle;
    publish(process, index);
}

API_ON(EVENT_PROCESS_START, publish_std_handles)
{
    for (unsigned i = 0; i < STD_HANDLE_COUNT; i++)
        publish(call->process, i);
}

API(WINAPI, Handle, GetStdHandle, (Uint, which))
{
    unsigned index = (Uint)STD_INPUT_HANDLE - which;
    if (index < STD_HANDLE_COUNT)
        return std_handle(call->process, index);
    fail(call, ERROR_INVALID_HANDLE);
    return INVALID_HANDLE_VALUE;
}

API(WINAPI, Bool, SetStdHandle, (Uint, which), (Handle, handle))
{
    unsigned index = (Uint)STD_INPUT_HANDLE - which;
    if (index >= STD_HANDLE_COUNT)
        return fail(call, ERROR_INVALID_HANDLE);
    std_handle_set(call->process, index, handle);
    return true;
}

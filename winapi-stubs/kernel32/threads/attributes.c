// What a program can set and ask about a thread. Priorities and processors are kept for it to read
// back, but do not change the schedule.
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/core/heap.h"
#include "winapi-stubs/kernel32/file_time.h"
#include "winapi-stubs/kernel32/threads/threads.h"

enum {
    THREAD_PRIORITY_IDLE = -15,
    THREAD_PRIORITY_LOWEST = -2,
    THREAD_PRIORITY_HIGHEST = 2,
    THREAD_PRIORITY_TIME_CRITICAL = 15,
    THREAD_PRIORITY_ERROR_RETURN = INT32_MAX,
    THREAD_MODE_BACKGROUND_BEGIN = 0x10000,
    THREAD_MODE_BACKGROUND_END = 0x20000,
    ERROR_THREAD_MODE_ALREADY_BACKGROUND = 400,
    ERROR_THREAD_MODE_NOT_BACKGROUND = 401,
    MAX_DESCRIPTION_UNITS = 32767,
};

enum { THREAD_MEMORY_PRIORITY = 0, THREAD_POWER_THROTTLING = 3 };
enum { MEMORY_PRIORITY_NORMAL = 5, POWER_THROTTLING_STATE_SIZE = 12 };

// The description functions return an NTSTATUS as an HRESULT.
static const uint32_t NT_SUCCEEDED = 0x10000000, NT_INVALID_HANDLE = 0xd0000008,
                      NT_INVALID_PARAMETER = 0xd000000d, NT_NO_MEMORY = 0xd0000017;

typedef struct Attributes {
    int priority;
    bool background, boost_disabled;
    uint32_t memory_priority; // 0 until it is set
    Word affinity;            // likewise
    unsigned ideal_processor;
    char *description;
    uint64_t started, ended; // FILETIMEs
} Attributes;

static void attributes_clear(Attributes *attributes) { g_free(attributes->description); }
THREAD_STATE(Attributes, thread_attributes, attributes_clear)

static Attributes *attributes_of(Call *call, Handle handle)
{
    Thread *thread = thread_of(call, handle);
    return thread ? thread_attributes(thread) : NULL;
}

API(WINAPI, Int, GetThreadPriority, (Handle, thread))
{
    Attributes *attributes = attributes_of(call, thread);
    return attributes ? attributes->priority : THREAD_PRIORITY_ERROR_RETURN;
}

static Bool set_background(Call *call, Attributes *attributes, bool background)
{
    if (attributes != thread_attributes(call->thread))
        return fail(call, ERROR_INVALID_PARAMETER);
    if (attributes->background == background)
        return fail(call, background ? ERROR_THREAD_MODE_ALREADY_BACKGROUND
                                     : ERROR_THREAD_MODE_NOT_BACKGROUND);
    attributes->background = background;
    return true;
}

API(WINAPI, Bool, SetThreadPriority, (Handle, thread), (Int, priority))
{
    Attributes *attributes = attributes_of(call, thread);
    if (!attributes)
        return false;
    if (priority == THREAD_MODE_BACKGROUND_BEGIN || priority == THREAD_MODE_BACKGROUND_END)
        return set_background(call, attributes, priority == THREAD_MODE_BACKGROUND_BEGIN);
    if ((priority < THREAD_PRIORITY_LOWEST || priority > THREAD_PRIORITY_HIGHEST) &&
        priority != THREAD_PRIORITY_IDLE && priority != THREAD_PRIORITY_TIME_CRITICAL)
        return fail(call, ERROR_INVALID_PARAMETER);
    attributes->priority = priority;
    return true;
}

int thread_priority(Thread *thread) { return thread_attributes(thread)->priority; }

bool thread_set_priority(Call *call, Handle thread, int priority)
{
    return API_BODY(SetThreadPriority)(call, thread, priority);
}

API(WINAPI, Bool, GetThreadPriorityBoost, (Handle, thread), (Ptr, disabled))
{
    Attributes *attributes = attributes_of(call, thread);
    if (attributes)
        guest_set_u32(call, disabled, attributes->boost_disabled);
    return attributes != NULL;
}

API(WINAPI, Bool, SetThreadPriorityBoost, (Handle, thread), (Bool, disabled))
{
    Attributes *attributes = attributes_of(call, thread);
    if (attributes)
        attributes->boost_disabled = disabled;
    return attributes != NULL;
}

API(WINAPI, Bool, SetThreadInformation, (Handle, thread), (Int, kind), (Ptr, data), (Uint, size))
{
    Attributes *attributes = attributes_of(call, thread);
    if (!attributes)
        return false;
    if (kind != THREAD_MEMORY_PRIORITY && kind != THREAD_POWER_THROTTLING)
        return fail(call, ERROR_INVALID_PARAMETER);
    if (size != (kind == THREAD_MEMORY_PRIORITY ? sizeof(uint32_t) : POWER_THROTTLING_STATE_SIZE))
        return fail(call, ERROR_BAD_LENGTH);
    uint32_t value = guest_u32(call, data);
    if (value == 0 || value > MEMORY_PRIORITY_NORMAL)
        return fail(call, ERROR_INVALID_PARAMETER);
    if (kind == THREAD_MEMORY_PRIORITY)
        attributes->memory_priority = value;
    return true;
}

API(WINAPI, Bool, GetThreadInformation, (Handle, thread), (Int, kind), (Ptr, data), (Uint, size))
{
    Attributes *attributes = attributes_of(call, thread);
    if (!attributes)
        return false;
    if (kind != THREAD_MEMORY_PRIORITY)
        return fail(call, ERROR_INVALID_PARAMETER);
    if (size != sizeof(uint32_t))
        return fail(call, ERROR_BAD_LENGTH);
    uint32_t priority = attributes->memory_priority;
    guest_set_u32(call, data, priority ? priority : MEMORY_PRIORITY_NORMAL);
    return true;
}

static unsigned processor_count(const Call *call)
{
    return call->process->session->options->processors;
}

static Word all_processors(const Call *call) { return (UINT64_C(1) << processor_count(call)) - 1; }

static Word affinity_of(const Call *call, const Attributes *attributes)
{
    return attributes->affinity ? attributes->affinity : all_processors(call);
}

API(WINAPI, Word, SetThreadAffinityMask, (Handle, thread), (Word, mask))
{
    Attributes *attributes = attributes_of(call, thread);
    if (!attributes)
        return 0;
    if (call_signed(call, mask) == -1)
        mask = all_processors(call);
    if (mask == 0 || mask & ~all_processors(call))
        return fail(call, ERROR_INVALID_PARAMETER);
    Word before = affinity_of(call, attributes);
    attributes->affinity = mask;
    return before;
}

Word thread_affinity(const Call *call, Thread *thread)
{
    return affinity_of(call, thread_attributes(thread));
}

bool thread_set_affinity(Call *call, Handle thread, Word mask)
{
    return API_BODY(SetThreadAffinityMask)(call, thread, mask) != 0;
}

// A GROUP_AFFINITY is a mask, then the group and padding in 8 bytes. There is only group 0.
static void write_group_affinity(Call *call, Ptr affinity, Word mask)
{
    guest_set_word(call, affinity, mask);
    guest_set_u64(call, affinity + call->word, 0);
}

API(WINAPI, Bool, GetThreadGroupAffinity, (Handle, thread), (Ptr, affinity))
{
    Attributes *attributes = attributes_of(call, thread);
    if (attributes)
        write_group_affinity(call, affinity, affinity_of(call, attributes));
    return attributes != NULL;
}

API(WINAPI, Bool, SetThreadGroupAffinity, (Handle, thread), (Ptr, affinity), (Ptr, previous))
{
    if (guest_u64(call, affinity + call->word) != 0)
        return fail(call, ERROR_INVALID_PARAMETER);
    Word before = API_BODY(SetThreadAffinityMask)(call, thread, guest_word(call, affinity));
    if (before && previous)
        write_group_affinity(call, previous, before);
    return before != 0;
}

API(WINAPI, Int, SetThreadIdealProcessor, (Handle, thread), (Uint, processor))
{
    Attributes *attributes = attributes_of(call, thread);
    if (!attributes)
        return -1;
    unsigned before = attributes->ideal_processor, only_ask = call->word * 8; // MAXIMUM_PROCESSORS
    if (processor > only_ask) {
        fail(call, ERROR_INVALID_PARAMETER);
        return -1;
    }
    if (processor < processor_count(call))
        attributes->ideal_processor = processor;
    return before;
}

// A PROCESSOR_NUMBER is a 16-bit group, then the number.
enum { PROCESSOR_NUMBER_SHIFT = 16 };

API(WINAPI, Bool, GetThreadIdealProcessorEx, (Handle, thread), (Ptr, processor))
{
    Attributes *attributes = attributes_of(call, thread);
    if (attributes)
        guest_set_u32(call, processor, attributes->ideal_processor << PROCESSOR_NUMBER_SHIFT);
    return attributes != NULL;
}

API(WINAPI, Bool, SetThreadIdealProcessorEx, (Handle, thread), (Ptr, processor), (Ptr, previous))
{
    unsigned number = guest_u8(call, processor + sizeof(uint16_t));
    if (guest_u16(call, processor) != 0 || number >= processor_count(call))
        return fail(call, ERROR_INVALID_PARAMETER);
    int before = API_BODY(SetThreadIdealProcessor)(call, thread, number);
    if (before >= 0)
        guest_out_u32(call, previous, before << PROCESSOR_NUMBER_SHIFT);
    return before >= 0;
}

// Threads are dealt out over the processors that they may use, by their ids, which go up in fours.
API(WINAPI, Uint, GetCurrentProcessorNumber)
{
    Word mask = affinity_of(call, thread_attributes(call->thread));
    for (unsigned skip = call->thread->id / 4 % __builtin_popcountll(mask); skip > 0; skip--)
        mask &= mask - 1;
    return __builtin_ctzll(mask);
}

API(WINAPI, Void, GetCurrentProcessorNumberEx, (Ptr, processor))
{
    guest_set_u32(call, processor,
                  API_BODY(GetCurrentProcessorNumber)(call) << PROCESSOR_NUMBER_SHIFT);
}

API_WIDE(WINAPI, Uint, SetThreadDescription, (Handle, handle), (Text, description))
{
    Thread *thread = thread_of(call, handle);
    if (!thread)
        return NT_INVALID_HANDLE;
    if (description && text_encode(call, description, -1, true).units > MAX_DESCRIPTION_UNITS)
        return NT_INVALID_PARAMETER;
    Attributes *attributes = thread_attributes(thread);
    g_free(attributes->description);
    attributes->description = g_strdup(description);
    if (description && *description && !thread->ended)
        thread_set_name(thread, description);
    return NT_SUCCEEDED;
}

API_WIDE(WINAPI, Uint, GetThreadDescription, (Handle, thread), (Ptr, description))
{
    guest_set_word(call, description, 0);
    Attributes *attributes = attributes_of(call, thread);
    if (!attributes)
        return NT_INVALID_HANDLE;
    Encoded text =
        text_encode(call, attributes->description ? attributes->description : "", -1, true);
    Ptr copy = heap_alloc(call, text.size, false);
    if (!copy)
        return NT_NO_MEMORY;
    guest_write(call, copy, text.data, text.size);
    guest_set_word(call, description, copy);
    return NT_SUCCEEDED;
}

static uint64_t now(const Call *call) { return file_time_now(call->process->session); }

API_ON(EVENT_PROCESS_START, note_first_start)
{
    thread_attributes(call->thread)->started = now(call);
}
API_ON(EVENT_THREAD_START, note_start) { thread_attributes(call->thread)->started = now(call); }
API_ON(EVENT_THREAD_GONE, note_end) { thread_attributes(call->thread)->ended = now(call); }

API(WINAPI, Bool, GetThreadTimes, (Handle, handle), (Ptr, creation), (Ptr, exit), (Ptr, kernel),
    (Ptr, user))
{
    Thread *thread = thread_of(call, handle);
    if (!thread)
        return false;
    const Attributes *attributes = thread_attributes(thread);
    guest_out_u64(call, creation, attributes->started ? attributes->started : now(call));
    guest_out_u64(call, exit, attributes->ended);
    guest_out_u64(call, kernel, 0);
    guest_out_u64(call, user, thread_instructions(thread) / NANOSECONDS_PER_TICK);
    return true;
}

API(WINAPI, Bool, QueryThreadCycleTime, (Handle, handle), (Ptr, cycles))
{
    Thread *thread = thread_of(call, handle);
    if (thread)
        guest_set_u64(call, cycles, thread_instructions(thread));
    return thread != NULL;
}

// Condition variables, WaitOnAddress and barriers.
#include "winapi-stubs/kernel32/sync/condition.h"

#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/sync/lock.h"
#include "winapi-stubs/kernel32/sync/parking.h"

enum { CONDITION_VARIABLE_LOCKMODE_SHARED = 1 };

// A condition variable's state is its queue, but a bad pointer to one must still fault.
static Ptr checked(Call *call, Ptr condition)
{
    guest_view(call, condition, call->word);
    return condition;
}

// No other thread runs between a release and the parking, so no wake-up is lost.
bool condition_wait_section(Call *call, Ptr condition, Ptr section, uint64_t deadline)
{
    checked(call, condition);
    critical_section_leave(call, section);
    bool woken = park_at(call, PARK_CONDITION, condition, deadline);
    critical_section_enter(call, section);
    return woken;
}

bool condition_wait_srw(Call *call, Ptr condition, Ptr lock, unsigned flags, uint64_t deadline)
{
    bool shared = flags & CONDITION_VARIABLE_LOCKMODE_SHARED;
    checked(call, condition);
    srw_release(call, lock, shared);
    bool woken = park_at(call, PARK_CONDITION, condition, deadline);
    srw_acquire(call, lock, shared);
    return woken;
}

API(WINAPI, Void, InitializeConditionVariable, (Ptr, condition))
{
    guest_set_word(call, condition, 0);
}

API(WINAPI, Bool, SleepConditionVariableCS, (Ptr, condition), (Ptr, section), (Uint, timeout))
{
    return condition_wait_section(call, condition, section, deadline_after(call, timeout)) ||
           fail(call, ERROR_TIMEOUT);
}

API(WINAPI, Bool, SleepConditionVariableSRW, (Ptr, condition), (Ptr, lock), (Uint, timeout),
    (Uint, flags))
{
    return condition_wait_srw(call, condition, lock, flags, deadline_after(call, timeout)) ||
           fail(call, ERROR_TIMEOUT);
}

API(WINAPI, Void, WakeConditionVariable, (Ptr, condition))
{
    unpark_one(call->process, PARK_CONDITION, checked(call, condition));
}

API(WINAPI, Void, WakeAllConditionVariable, (Ptr, condition))
{
    unpark_all(call->process, PARK_CONDITION, checked(call, condition));
}

bool address_wait(Call *call, Ptr address, Ptr unwanted, Word size, uint64_t deadline)
{
    const void *value = guest_view(call, address, size);
    return memcmp(value, guest_view(call, unwanted, size), size) != 0 ||
           park_at(call, PARK_ADDRESS, address, deadline);
}

API(WINAPI, Bool, WaitOnAddress, (Ptr, address), (Ptr, unwanted), (Word, size), (Uint, timeout))
{
    if (!address_size_valid(size))
        return fail(call, ERROR_INVALID_PARAMETER);
    return address_wait(call, address, unwanted, size, deadline_after(call, timeout)) ||
           fail(call, ERROR_TIMEOUT);
}

API(WINAPI, Void, WakeByAddressSingle, (Ptr, address))
{
    unpark_one(call->process, PARK_ADDRESS, address);
}

API(WINAPI, Void, WakeByAddressAll, (Ptr, address))
{
    unpark_all(call->process, PARK_ADDRESS, address);
}

// The start of a SYNCHRONIZATION_BARRIER, which is opaque.
typedef struct Barrier {
    uint32_t arrived, total;
} Barrier;

API(WINAPI, Bool, InitializeSynchronizationBarrier, (Ptr, barrier), (Int, threads),
    (Int, spin_count))
{
    if (threads <= 0 || spin_count < -1)
        return fail(call, ERROR_INVALID_PARAMETER);
    guest_write(call, barrier, &(Barrier){0, threads}, sizeof(Barrier));
    return true;
}

API(WINAPI, Bool, EnterSynchronizationBarrier, (Ptr, barrier), (Uint, flags))
{
    Barrier state;
    guest_read(call, barrier, &state, sizeof state);
    bool last = ++state.arrived >= state.total;
    if (last)
        state.arrived = 0;
    guest_write(call, barrier, &state, sizeof state);
    if (last)
        unpark_all(call->process, PARK_BARRIER, barrier);
    else
        park_at(call, PARK_BARRIER, barrier, NO_DEADLINE);
    return last;
}

// Released threads never look at a barrier again, so there is nothing to wait for.
API(WINAPI, Bool, DeleteSynchronizationBarrier, (Ptr, barrier))
{
    guest_zero(call, barrier, sizeof(Barrier));
    return true;
}

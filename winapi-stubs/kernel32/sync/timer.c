// Waitable timers.
#include "winapi-stubs/kernel32/sync/timer.h"

#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/file_time.h"
#include "winapi-stubs/kernel32/sync/apc.h"
#include "winapi-stubs/kernel32/sync/named.h"
#include "winapi-stubs/kernel32/sync/wait.h"

enum { CREATE_WAITABLE_TIMER_MANUAL_RESET = 1, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION = 2 };

typedef struct Timer {
    Object object;
    ObjectName *name;
    Session *session;
    bool manual_reset, set;
    uint64_t due; // NO_DEADLINE while it is inactive
    uint32_t period_ms;
    // The completion routine, and the thread that runs it.
    Thread *thread;
    Ptr routine, argument;
    bool routine_due;
} Timer;

static void forget_thread(GQueue *timers)
{
    for (Timer *timer; (timer = g_queue_pop_head(timers));)
        timer->thread = NULL;
}

// The timers whose completion routines a thread runs.
THREAD_STATE(GQueue, routine_timers, forget_thread)

uint64_t timer_next_tick(uint64_t due, uint32_t period_ms, uint64_t now)
{
    uint64_t period = period_ms * UINT64_C(1000000);
    return period ? now + period - (now - due) % period : NO_DEADLINE;
}

static void catch_up(Timer *timer)
{
    uint64_t now = session_clock(timer->session);
    if (now < timer->due)
        return;
    timer->due = timer_next_tick(timer->due, timer->period_ms, now);
    timer->set = true;
    timer->routine_due = timer->thread != NULL;
    object_changed(timer); // a waiter that was counting on the old due time must look again
}

static void cancel(Timer *timer)
{
    timer->due = NO_DEADLINE;
    timer->routine_due = false;
    if (timer->thread)
        g_queue_remove(routine_timers(timer->thread), timer);
    timer->thread = NULL;
}

// Gives the waiters a tick that has passed since they last ran, and cancels the later ones.
static void settle(Timer *timer)
{
    catch_up(timer);
    object_signaled(timer);
    cancel(timer);
}

static bool signaled(Object *object, Thread *thread)
{
    catch_up((Timer *)object);
    return ((Timer *)object)->set;
}

static bool acquire(Object *object, Thread *thread)
{
    Timer *timer = (Timer *)object;
    timer->set = timer->manual_reset;
    return false;
}

static void destroy(Object *object)
{
    cancel((Timer *)object);
    named_remove(((Timer *)object)->name);
}

static const ObjectType timer_type = {"timer", signaled, acquire, destroy};

uint64_t timer_deadline(Object *object)
{
    const Timer *timer = (Timer *)object;
    return object->type == &timer_type && !timer->set ? timer->due : NO_DEADLINE;
}

uint64_t timers_queue_apcs(Thread *thread)
{
    uint64_t next = NO_DEADLINE;
    for (GList *link = routine_timers(thread)->head; link; link = link->next) {
        Timer *timer = link->data;
        catch_up(timer);
        if (timer->routine_due) {
            uint64_t date = file_time_now(timer->session);
            apc_queue(thread, timer->routine, timer->argument, (uint32_t)date, date >> 32);
        }
        timer->routine_due = false;
        next = MIN(next, timer->due);
    }
    return next;
}

API_ON(EVENT_THREAD_GONE, cancel_timers)
{
    for (Timer *timer; (timer = g_queue_peek_head(routine_timers(call->thread)));) {
        catch_up(timer);
        cancel(timer);
    }
}

API_AW(WINAPI, Handle, CreateWaitableTimer, (Ptr, attributes), (Bool, manual_reset), (Text, name))
{
    unsigned flags = handle_flags_from(call, attributes);
    Handle existing;
    if (named_reuse(call, name, &timer_type, flags, &existing))
        return existing;
    Timer *timer = object_new(&timer_type, sizeof *timer);
    timer->name = named_add(call, name, timer);
    timer->session = call->process->session;
    timer->manual_reset = manual_reset;
    timer->due = NO_DEADLINE;
    return handle_open(call->process, timer, flags);
}

API_AW(WINAPI, Handle, CreateWaitableTimerEx, (Ptr, attributes), (Text, name), (Uint, flags),
       (Uint, access))
{
    if (flags & ~(CREATE_WAITABLE_TIMER_MANUAL_RESET | CREATE_WAITABLE_TIMER_HIGH_RESOLUTION))
        return fail(call, ERROR_INVALID_PARAMETER);
    return API_BODY(CreateWaitableTimer)(call, attributes,
                                         flags & CREATE_WAITABLE_TIMER_MANUAL_RESET, name);
}

API_AW(WINAPI, Handle, OpenWaitableTimer, (Uint, access), (Bool, inherit), (Text, name))
{
    return named_open(call, name, &timer_type, inherit);
}

API(WINAPI, Bool, SetWaitableTimer, (Handle, handle), (Ptr, due_time), (Int, period_ms),
    (Ptr, routine), (Ptr, argument), (Bool, resume))
{
    uint64_t due = deadline_at(call, (int64_t)guest_u64(call, due_time));
    if (period_ms < 0)
        return fail(call, ERROR_INVALID_PARAMETER);
    Timer *timer = handle_object(call, handle, &timer_type);
    if (!timer)
        return false;
    settle(timer);
    timer->set = false;
    timer->due = due;
    timer->period_ms = period_ms;
    timer->routine = routine;
    timer->argument = argument;
    if (routine) {
        timer->thread = call->thread;
        g_queue_push_tail(routine_timers(call->thread), timer);
    }
    object_changed(timer); // for its waiters to take the new deadline
    return true;
}

API(WINAPI, Bool, SetWaitableTimerEx, (Handle, handle), (Ptr, due_time), (Int, period_ms),
    (Ptr, routine), (Ptr, argument), (Ptr, wake_context), (Uint, tolerable_delay))
{
    return API_BODY(SetWaitableTimer)(call, handle, due_time, period_ms, routine, argument, false);
}

API(WINAPI, Bool, CancelWaitableTimer, (Handle, handle))
{
    Timer *timer = handle_object(call, handle, &timer_type);
    if (timer)
        settle(timer);
    return timer != NULL;
}

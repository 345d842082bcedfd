// Mutexes and semaphores.
#include "winapi-stubs/kernel32/sync/mutex.h"

#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/sync/event.h"
#include "winapi-stubs/kernel32/sync/named.h"
#include "winapi-stubs/kernel32/sync/wait.h"

enum { CREATE_MUTEX_INITIAL_OWNER = 1 };

typedef struct Mutex {
    Object object;
    ObjectName *name;
    Thread *owner;
    GList link; // in its owner's queue
    uint64_t depth;
    bool abandoned;
} Mutex;

static void forget_owner(GQueue *owned)
{
    for (GList *link; (link = g_queue_pop_head_link(owned));)
        ((Mutex *)link->data)->owner = NULL;
}

THREAD_STATE(GQueue, owned_mutexes, forget_owner)

static void disown(Mutex *mutex)
{
    if (mutex->owner)
        g_queue_unlink(owned_mutexes(mutex->owner), &mutex->link);
    mutex->owner = NULL;
    mutex->depth = 0;
}

static bool mutex_signaled(Object *object, Thread *thread)
{
    const Mutex *mutex = (Mutex *)object;
    return !mutex->owner || mutex->owner == thread;
}

static bool mutex_acquire(Object *object, Thread *thread)
{
    Mutex *mutex = (Mutex *)object;
    if (mutex->depth++ == 0) {
        mutex->owner = thread;
        mutex->link.data = mutex;
        g_queue_push_tail_link(owned_mutexes(thread), &mutex->link);
    }
    bool abandoned = mutex->abandoned;
    mutex->abandoned = false;
    return abandoned;
}

static void mutex_destroy(Object *object)
{
    disown((Mutex *)object);
    named_remove(((Mutex *)object)->name);
}

static const ObjectType mutex_type = {"mutex", mutex_signaled, mutex_acquire, mutex_destroy};

API_ON(EVENT_THREAD_GONE, abandon_mutexes)
{
    for (Mutex *mutex; (mutex = g_queue_peek_head(owned_mutexes(call->thread)));) {
        disown(mutex);
        mutex->abandoned = true;
        object_signaled(mutex);
    }
}

bool mutex_release(Call *call, Handle handle)
{
    Mutex *mutex = handle_object(call, handle, &mutex_type);
    if (!mutex)
        return false;
    if (mutex->owner != call->thread)
        return fail(call, ERROR_NOT_OWNER);
    if (--mutex->depth == 0) {
        disown(mutex);
        object_signaled(mutex);
    }
    return true;
}

API_AW(WINAPI, Handle, CreateMutex, (Ptr, attributes), (Bool, owned), (Text, name))
{
    unsigned flags = handle_flags_from(call, attributes);
    Handle existing;
    if (named_reuse(call, name, &mutex_type, flags, &existing))
        return existing;
    Mutex *mutex = object_new(&mutex_type, sizeof *mutex);
    mutex->name = named_add(call, name, mutex);
    if (owned)
        mutex_acquire(&mutex->object, call->thread);
    return handle_open(call->process, mutex, flags);
}

API_AW(WINAPI, Handle, CreateMutexEx, (Ptr, attributes), (Text, name), (Uint, flags),
       (Uint, access))
{
    return API_BODY(CreateMutex)(call, attributes, flags & CREATE_MUTEX_INITIAL_OWNER, name);
}

API_AW(WINAPI, Handle, OpenMutex, (Uint, access), (Bool, inherit), (Text, name))
{
    return named_open(call, name, &mutex_type, inherit);
}

API(WINAPI, Bool, ReleaseMutex, (Handle, mutex)) { return mutex_release(call, mutex); }

typedef struct Semaphore {
    Object object;
    ObjectName *name;
    int32_t count, maximum;
} Semaphore;

static bool semaphore_signaled(Object *object, Thread *thread)
{
    return ((Semaphore *)object)->count > 0;
}

static bool semaphore_acquire(Object *object, Thread *thread)
{
    ((Semaphore *)object)->count--;
    return false;
}

static void semaphore_destroy(Object *object) { named_remove(((Semaphore *)object)->name); }

static const ObjectType semaphore_type = {"semaphore", semaphore_signaled, semaphore_acquire,
                                          semaphore_destroy};

bool semaphore_release(Call *call, Handle handle, int32_t count, Ptr previous)
{
    if (count <= 0)
        return fail(call, ERROR_INVALID_PARAMETER);
    Semaphore *semaphore = handle_object(call, handle, &semaphore_type);
    if (!semaphore)
        return false;
    if (count > semaphore->maximum - semaphore->count)
        return fail(call, ERROR_TOO_MANY_POSTS);
    guest_out_u32(call, previous, semaphore->count);
    semaphore->count += count;
    object_signaled(semaphore);
    return true;
}

API_AW(WINAPI, Handle, CreateSemaphore, (Ptr, attributes), (Int, count), (Int, maximum),
       (Text, name))
{
    if (maximum <= 0 || count < 0 || count > maximum)
        return fail(call, ERROR_INVALID_PARAMETER);
    unsigned flags = handle_flags_from(call, attributes);
    Handle existing;
    if (named_reuse(call, name, &semaphore_type, flags, &existing))
        return existing;
    Semaphore *semaphore = object_new(&semaphore_type, sizeof *semaphore);
    semaphore->name = named_add(call, name, semaphore);
    semaphore->count = count;
    semaphore->maximum = maximum;
    return handle_open(call->process, semaphore, flags);
}

API_AW(WINAPI, Handle, CreateSemaphoreEx, (Ptr, attributes), (Int, count), (Int, maximum),
       (Text, name), (Uint, flags), (Uint, access))
{
    return API_BODY(CreateSemaphore)(call, attributes, count, maximum, name);
}

API_AW(WINAPI, Handle, OpenSemaphore, (Uint, access), (Bool, inherit), (Text, name))
{
    return named_open(call, name, &semaphore_type, inherit);
}

API(WINAPI, Bool, ReleaseSemaphore, (Handle, semaphore), (Int, count), (Ptr, previous))
{
    return semaphore_release(call, semaphore, count, previous);
}

bool wait_signal_handle(Call *call, Handle handle)
{
    Object *object = handle_object(call, handle, NULL);
    if (object && object->type == &event_type) {
        event_set((Event *)object);
        return true;
    }
    if (object && object->type == &semaphore_type)
        return semaphore_release(call, handle, 1, 0);
    return mutex_release(call, handle);
}

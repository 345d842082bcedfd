// The threads of the pools: workers, which run callbacks, and one monitor, which watches the armed
// jobs. A pool gets a worker for each processor at once, and more only while its queue stands
// still.
#include "winapi-stubs/kernel32/pool/pool.h"

#include "winapi-stubs/core/api.h"
#include "winapi-stubs/core/registry.h"
#include "winapi-stubs/kernel32/sync/apc.h"
#include "winapi-stubs/kernel32/sync/event.h"
#include "winapi-stubs/kernel32/sync/lock.h"
#include "winapi-stubs/kernel32/sync/mutex.h"
#include "winapi-stubs/kernel32/sync/parking.h"
#include "winapi-stubs/kernel32/sync/timer.h"
#include "winapi-stubs/kernel32/sync/wait.h"

enum {
    DEFAULT_MAXIMUM_THREADS = 500,
    IDLE_LIFETIME_MS = 67000,
    STARVATION_MS = 10,
    ID_STEP = 16,
    ID_MASK = 0x7ffffff0,
};

struct Pool {
    Ptr id; // 0 once it is closed, and for those that the guest did not make
    uint32_t minimum, maximum;
    unsigned threads;
    unsigned available; // threads that are not in a callback
    GQueue idle;        // Thread, the latest first
    GQueue runs;        // Run
    uint64_t starves_at;
};

// A callback that is queued.
typedef struct Run {
    Job *job;
    bool timed_out;
    Completion completion;
} Run;

typedef struct Pools {
    GPtrArray *pools; // Pool
    Pool *shared, *for_timers, *for_waits;
    GHashTable *jobs;
    GQueue armed; // Job
    Thread *monitor;
    Ptr last_id;
} Pools;

typedef struct Worker {
    Pool *pool; // NULL on any other thread
    bool busy;
    Job *job; // whose callback it is in, unless that has disassociated itself
    Aftermath aftermath;
} Worker;

static void pool_free(void *pointer)
{
    Pool *pool = pointer;
    g_queue_clear(&pool->idle);
    g_queue_clear_full(&pool->runs, g_free);
    g_free(pool);
}

static void job_free(void *pointer)
{
    Job *job = pointer;
    g_clear_pointer(&job->object, object_unref);
    g_clear_pointer(&job->done, object_unref);
    g_free(job);
}

static void pools_clear(Pools *pools)
{
    g_queue_clear(&pools->armed);
    g_clear_pointer(&pools->jobs, g_hash_table_unref);
    g_clear_pointer(&pools->pools, g_ptr_array_unref);
}

PROCESS_STATE(Pools, pools_state, pools_clear)
THREAD_STATE(Worker, worker_of, NULL)

static Pool *add_pool(Pools *pools, uint32_t maximum)
{
    Pool *pool = g_new0(Pool, 1);
    pool->maximum = maximum;
    g_ptr_array_add(pools->pools, pool);
    return pool;
}

static Pools *pools_of(Process *process)
{
    Pools *pools = pools_state(process);
    if (!pools->pools) {
        pools->pools = g_ptr_array_new_with_free_func(pool_free);
        pools->jobs = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, job_free);
        pools->shared = add_pool(pools, DEFAULT_MAXIMUM_THREADS);
        pools->for_timers = add_pool(pools, 1);
        pools->for_waits = add_pool(pools, 1);
    }
    return pools;
}

Ptr pool_new_id(Process *process)
{
    Pools *pools = pools_of(process);
    do
        pools->last_id = (pools->last_id + ID_STEP) & ID_MASK;
    while (pools->last_id == 0 || job_by_id(process, pools->last_id));
    return pools->last_id;
}

Pool *pool_default(Process *process) { return pools_of(process)->shared; }

Pool *pool_serial(Process *process, JobKind kind)
{
    return kind == JOB_QUEUE_TIMER ? pools_of(process)->for_timers : pools_of(process)->for_waits;
}

Ptr pool_create(Process *process)
{
    Pool *pool = add_pool(pools_of(process), DEFAULT_MAXIMUM_THREADS);
    pool->id = pool_new_id(process);
    return pool->id;
}

Pool *pool_find(Process *process, Ptr id)
{
    const GPtrArray *pools = pools_of(process)->pools;
    for (unsigned i = 0; id && i < pools->len; i++)
        if (((Pool *)pools->pdata[i])->id == id)
            return pools->pdata[i];
    return NULL;
}

// Its jobs can still run. Its threads end once they have been idle for long enough.
void pool_close(Pool *pool)
{
    pool->id = 0;
    pool->minimum = 0;
}

static Thread *start_thread(Call *call, const char *entry)
{
    return thread_create(call->process, registry_bind(call, "kernel32.dll", entry), 0, 0);
}

static void wake_monitor(Call *call)
{
    Pools *pools = pools_of(call->process);
    if (call->process->exiting)
        return;
    if (!pools->monitor)
        pools->monitor = start_thread(call, "peprof_pool_monitor");
    if (!pools->monitor)
        call_unsupported(call, "there is no room for the thread pool's monitor thread");
    thread_wake(pools->monitor);
}

bool pool_add_thread(Call *call, Pool *pool)
{
    if (pool->available > 0)
        return true;
    if (pool->threads >= pool->maximum || call->process->exiting)
        return false;
    Thread *thread = start_thread(call, "peprof_pool_worker");
    if (!thread) {
        if (pool->threads == 0)
            call_unsupported(call, "there is no room for a thread of the thread pool");
        pool->maximum = pool->threads;
        return false;
    }
    worker_of(thread)->pool = pool;
    pool->threads++;
    pool->available++;
    return true;
}

static bool short_of_threads(const Pool *pool)
{
    return pool->runs.length > 0 && pool->available == 0 && pool->threads < pool->maximum;
}

// Sees to it that the first queued callback will be run.
static void staff(Call *call, Pool *pool)
{
    if (pool->runs.length > 0 && pool->idle.head)
        thread_wake(pool->idle.head->data);
    if (!short_of_threads(pool))
        return;
    if (pool->threads < MAX(pool->minimum, call->process->session->options->processors))
        pool_add_thread(call, pool);
    else
        wake_monitor(call);
}

void pool_set_minimum(Pool *pool, uint32_t threads)
{
    pool->minimum = threads;
    pool->maximum = MAX(pool->maximum, threads);
}

void pool_set_maximum(Call *call, Pool *pool, uint32_t threads)
{
    pool->maximum = MAX(threads, 1);
    pool->minimum = MIN(pool->minimum, threads);
    staff(call, pool);
}

Job *job_new(Process *process, Pool *pool, JobKind kind, Ptr callback, Ptr context)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.id = pool_new_id(process),
                 .kind = kind,
                 .pool = pool,
                 .callback = callback,
                 .context = context,
                 .due = NO_DEADLINE};
    g_hash_table_insert(pools_of(process)->jobs, &job->id, job);
    return job;
}

Job *job_by_id(Process *process, Ptr id)
{
    return g_hash_table_lookup(pools_of(process)->jobs, &id);
}

Job *job_find(Process *process, Ptr id, JobKind kind)
{
    Job *job = job_by_id(process, id);
    return job && job->kind == kind && !job->closed ? job : NULL;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const Ptr *)a > *(const Ptr *)b) - (*(const Ptr *)a < *(const Ptr *)b);
}

const GArray *jobs_of_group(Call *call, Ptr group)
{
    GArray *ids = g_array_new(false, false, sizeof(Ptr));
    GHashTableIter jobs;
    g_hash_table_iter_init(&jobs, pools_of(call->process)->jobs);
    for (void *job; g_hash_table_iter_next(&jobs, NULL, &job);)
        if (((Job *)job)->group == group)
            g_array_append_val(ids, ((Job *)job)->id);
    g_array_sort(ids, compare_ids);
    return call_keep(call, ids, (GDestroyNotify)g_array_unref);
}

static void enqueue(Call *call, Run run)
{
    Pool *pool = run.job->pool;
    if (pool->runs.length == 0)
        pool->starves_at = deadline_after(call, STARVATION_MS);
    run.job->queued++;
    g_queue_push_tail(&pool->runs, g_memdup2(&run, sizeof run));
    staff(call, pool);
}

void job_submit(Call *call, Job *job) { enqueue(call, (Run){.job = job}); }

static void set_armed(Process *process, Job *job, bool armed)
{
    if (job->armed && !armed)
        g_queue_remove(&pools_of(process)->armed, job);
    if (armed && !job->armed)
        g_queue_push_tail(&pools_of(process)->armed, job);
    job->armed = armed;
}

// Queues the callbacks that an armed job is due. One that repeats is armed again by its callback,
// so that its queue cannot grow while nothing is executed.
static void examine(Call *call, Job *job)
{
    Run run = {.job = job};
    if (job->kind == JOB_IO || job->kind == JOB_BOUND_IO) {
        while (port_poll(call, (Port *)job->object, &run.completion)) {
            if (job->expected > 0 || job->kind == JOB_BOUND_IO)
                enqueue(call, run);
            job->expected -= job->expected > 0;
        }
        return;
    }
    run.timed_out = !job->object || !wait_poll(call, job->object);
    if (run.timed_out && session_clock(call->process->session) < job->due)
        return;
    set_armed(call->process, job, false);
    enqueue(call, run);
}

void job_arm(Call *call, Job *job, Object *object, uint64_t due)
{
    if (object)
        object_ref(object);
    g_clear_pointer(&job->object, object_unref);
    job->object = object;
    job->due = due;
    set_armed(call->process, job, true);
    examine(call, job);
    if (job->armed)
        wake_monitor(call);
}

void job_disarm(Process *process, Job *job)
{
    set_armed(process, job, false);
    g_clear_pointer(&job->object, object_unref);
    job->due = NO_DEADLINE;
    job->repeats = false;
    if (pools_of(process)->monitor)
        thread_wake(pools_of(process)->monitor); // to let go of the object
}

static bool has_callbacks(const Job *job) { return job->expected || job->queued || job->running; }

// If a job has no callbacks left, releases its waiters, and frees it if it is closed.
static void settle(Process *process, Job *job)
{
    if (has_callbacks(job))
        return;
    unpark_all(process, PARK_POOL_JOB, job->id);
    if (!job->closed)
        return;
    job_disarm(process, job);
    if (job->done)
        event_set((Event *)job->done);
    g_hash_table_remove(pools_of(process)->jobs, &job->id);
}

static bool is_timer(const Job *job)
{
    return job->kind == JOB_TIMER || job->kind == JOB_QUEUE_TIMER;
}

static void arm_next_tick(Call *call, Job *job)
{
    uint64_t now = session_clock(call->process->session);
    if (is_timer(job) && job->repeats && !job->armed)
        job_arm(call, job, NULL, timer_next_tick(job->due, job->period_ms, now));
}

void job_cancel(Call *call, Job *job)
{
    for (GList *link = job->pool->runs.head, *next; link && job->queued > 0; link = next) {
        next = link->next;
        if (((Run *)link->data)->job == job) {
            g_free(link->data);
            g_queue_delete_link(&job->pool->runs, link);
            job->queued--;
        }
    }
    job->expected = 0;
    arm_next_tick(call, job);
    settle(call->process, job);
}

void job_expect_less(Process *process, Job *job)
{
    job->expected -= job->expected > 0;
    settle(process, job);
}

void job_await(Call *call, Ptr id)
{
    const Job *job = job_by_id(call->process, id);
    // In ExitProcess, the workers are gone.
    if (job && has_callbacks(job) && !call->process->exiting)
        park(call, (Ticket){.reason = PARK_POOL_JOB, .address = id}, NO_DEADLINE);
}

void job_close(Process *process, Job *job)
{
    if (job->expected == 0)
        job_disarm(process, job);
    job->closed = true;
    settle(process, job);
}

// A callback's instance is its thread's TEB.
static Worker *callback_worker(Call *call, Ptr instance)
{
    if (instance != call->thread->teb || !worker_of(call->thread)->busy)
        call_unsupported(call, "the callback instance is not this thread's");
    return worker_of(call->thread);
}

Aftermath *callback_aftermath(Call *call, Ptr instance)
{
    return &callback_worker(call, instance)->aftermath;
}

Pool *callback_pool(Call *call, Ptr instance) { return callback_worker(call, instance)->pool; }

static void release_job(Process *process, Worker *worker)
{
    Job *job = g_steal_pointer(&worker->job);
    if (job) {
        job->running--;
        settle(process, job);
    }
}

void callback_disassociate(Call *call, Ptr instance)
{
    release_job(call->process, callback_worker(call, instance));
}

static void invoke(Call *call, Run run)
{
    Job job = *run.job;
    Completion io = run.completion;
    Ptr instance = call->thread->teb;
    switch (job.kind) {
    case JOB_SIMPLE: CALL_GUEST(call, job.callback, instance, job.context); break;
    case JOB_WORK:
    case JOB_TIMER: CALL_GUEST(call, job.callback, instance, job.context, job.id); break;
    case JOB_WAIT:
        CALL_GUEST(call, job.callback, instance, job.context, job.id,
                   run.timed_out ? WAIT_TIMEOUT : WAIT_OBJECT_0);
        break;
    case JOB_IO:
        CALL_GUEST(call, job.callback, instance, job.context, io.overlapped, io.error, io.bytes,
                   job.id);
        break;
    case JOB_WORK_ITEM: CALL_GUEST(call, job.callback, job.context); break;
    case JOB_QUEUE_TIMER:
    case JOB_REGISTERED_WAIT: CALL_GUEST(call, job.callback, job.context, run.timed_out); break;
    case JOB_BOUND_IO: CALL_GUEST(call, job.callback, io.error, io.bytes, io.overlapped); break;
    }
}

static void clean_up_after(Call *call, Aftermath after)
{
    if (after.section)
        critical_section_leave(call, after.section);
    if (after.mutex)
        mutex_release(call, after.mutex);
    if (after.semaphore)
        semaphore_release(call, after.semaphore, after.semaphore_count, 0);
    if (after.event)
        wait_signal_handle(call, after.event);
    if (after.library)
        CALL_GUEST(call, registry_bind(call, "kernel32.dll", "FreeLibrary"), after.library);
}

static void run_next(Call *call, Worker *worker)
{
    Pool *pool = worker->pool;
    Run *queued = g_queue_pop_head(&pool->runs), run = *queued;
    g_free(queued);
    run.job->queued--;
    run.job->running++;
    *worker = (Worker){.pool = pool, .busy = true, .job = run.job};
    pool->available--;
    pool->starves_at = deadline_after(call, STARVATION_MS);
    staff(call, pool);
    arm_next_tick(call, run.job);

    invoke(call, run);
    clean_up_after(call, worker->aftermath);

    worker->busy = false;
    pool->available++;
    Job *job = worker->job;
    if (job && job->kind == JOB_REGISTERED_WAIT && job->repeats)
        job_arm(call, job, job->object, deadline_after(call, job->period_ms));
    release_job(call->process, worker);
}

// False if the thread should end instead.
static bool await_run(Call *call, Pool *pool, const GPtrArray *nothing)
{
    uint64_t retirement = deadline_after(call, IDLE_LIFETIME_MS);
    while (pool->runs.length == 0) {
        bool needed = pool->threads <= pool->minimum;
        if (!needed && session_clock(call->process->session) >= retirement)
            return false;
        g_queue_push_head(&pool->idle, call->thread);
        wait_for_change(call, nothing, WAIT_ALERTABLE, needed ? NO_DEADLINE : retirement);
        g_queue_remove(&pool->idle, call->thread);
        apc_deliver(call);
    }
    return pool->threads <= pool->maximum;
}

static void leave_pool(Process *process, Thread *thread)
{
    Worker *worker = worker_of(thread);
    Pool *pool = g_steal_pointer(&worker->pool);
    if (!pool)
        return;
    pool->threads--;
    pool->available -= !worker->busy;
    g_queue_remove(&pool->idle, thread);
    if (pool->idle.head)
        thread_wake(pool->idle.head->data);
    release_job(process, worker);
}

static GPtrArray *kept_array(Call *call)
{
    return call_keep(call, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

API(WINAPI, Uint, peprof_pool_worker, (Ptr, unused))
{
    Worker *worker = worker_of(call->thread);
    if (!worker->pool || worker->busy)
        return 0;
    const GPtrArray *nothing = kept_array(call);
    while (await_run(call, worker->pool, nothing))
        run_next(call, worker);
    leave_pool(call->process, call->thread);
    return 0;
}

// Adds threads to the pools that starve, and returns when to look again.
static uint64_t feed_pools(Call *call, const Pools *pools)
{
    uint64_t next = NO_DEADLINE;
    for (unsigned i = 0; i < pools->pools->len; i++) {
        Pool *pool = pools->pools->pdata[i];
        if (short_of_threads(pool) && session_clock(call->process->session) >= pool->starves_at)
            pool_add_thread(call, pool);
        if (short_of_threads(pool))
            next = MIN(next, pool->starves_at);
    }
    return next;
}

// Examines the armed jobs, and returns the objects that they still wait for and their next
// deadline.
static uint64_t examine_all(Call *call, const Pools *pools, GPtrArray *objects)
{
    uint64_t due = NO_DEADLINE;
    g_ptr_array_set_size(objects, 0);
    for (GList *link = pools->armed.head, *next; link; link = next) {
        next = link->next;
        Job *job = link->data;
        examine(call, job);
        if (job->armed && job->object)
            g_ptr_array_add(objects, job->object);
        if (job->armed)
            due = MIN(due, job->due);
    }
    return due;
}

API(WINAPI, Uint, peprof_pool_monitor, (Ptr, unused))
{
    Pools *pools = pools_of(call->process);
    GPtrArray *objects = kept_array(call);
    uint64_t retirement = deadline_after(call, IDLE_LIFETIME_MS);
    while (pools->monitor == call->thread) {
        uint64_t due = examine_all(call, pools, objects), starvation = feed_pools(call, pools);
        bool needed = pools->armed.length > 0 || starvation != NO_DEADLINE;
        if (needed)
            retirement = deadline_after(call, IDLE_LIFETIME_MS);
        if (session_clock(call->process->session) >= retirement)
            pools->monitor = NULL;
        else
            wait_for_change(call, objects, 0, needed ? MIN(due, starvation) : retirement);
    }
    return 0;
}

API_ON(EVENT_THREAD_GONE, leave_pools)
{
    leave_pool(call->process, call->thread);
    if (pools_state(call->process)->monitor == call->thread)
        pools_state(call->process)->monitor = NULL;
}

// What the pools' bookkeeping and their threads share.
#pragma once

#include "winapi-stubs/kernel32/pool/pool.h"

// How long a queue may stand still before its pool gets another thread.
enum { STARVATION_MS = 10 };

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

Pools *pools_of(Process *process);
void pools_wake_monitor(Call *call);

// Sees to it that the first queued callback will be run.
void pool_staff(Call *call, Pool *pool);

// Queues the callbacks that an armed job is due. One that repeats is armed again by its callback,
// so that its queue cannot grow while nothing is executed.
void job_examine(Call *call, Job *job);
void job_arm_next_tick(Call *call, Job *job);

// If a job has no callbacks left, releases its waiters, and frees it if it is closed.
void job_settle(Process *process, Job *job);

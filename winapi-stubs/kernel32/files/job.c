// Job objects. Of their limits, only ending the processes with the job has an effect.
#include "winapi-stubs/kernel32/files/job.h"

#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/sync/named.h"

enum {
    JobObjectBasicAccountingInformation = 1,
    JobObjectBasicLimitInformation = 2,
    JobObjectBasicProcessIdList = 3,
    JobObjectExtendedLimitInformation = 9,
};
enum {
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION = 0x400,
    JOB_OBJECT_LIMIT_BREAKAWAY_OK = 0x800,
    JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK = 0x1000,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE = 0x2000,
    SUPPORTED_LIMITS = JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION | JOB_OBJECT_LIMIT_BREAKAWAY_OK |
                       JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
};
enum { LIMIT_FLAGS_OFFSET = 16, ACCOUNTING_BYTES = 48, TOTAL_PROCESSES_OFFSET = 36 };

typedef struct Job {
    Object object;
    Process *creator;
    GQueue processes; // all that were ever in it
    uint32_t limits;
    ObjectName *name;
} Job;

typedef struct Jobs {
    GQueue all;     // Job
    GQueue orphans; // Process
} Jobs;

static void jobs_clear(Jobs *jobs) { g_queue_clear(&jobs->orphans); }

SESSION_STATE(Jobs, jobs_of, jobs_clear)

static void abandon_members(Job *job, const Process *spared)
{
    if (job->limits & JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
        for (GList *link = job->processes.head; link; link = link->next)
            if (link->data != spared)
                g_queue_push_tail(&jobs_of(job->creator->session)->orphans, link->data);
}

static void job_destroy(Object *object)
{
    Job *job = (Job *)object;
    abandon_members(job, NULL);
    g_queue_remove(&jobs_of(job->creator->session)->all, job);
    g_queue_clear(&job->processes);
    named_remove(job->name);
}

static bool job_signaled(Object *job, Thread *thread) { return false; }

static const ObjectType job_type = {"Job", .signaled = job_signaled, .destroy = job_destroy};

// The caller goes last, as it does not come back from its own end.
static void end_all(Call *call, GQueue *processes, uint32_t code)
{
    bool includes_caller = false;
    for (Process *process; (process = g_queue_pop_head(processes));) {
        if (process == call->process)
            includes_caller = true;
        else if (!process->ended)
            process_terminate(call, process, code);
    }
    if (includes_caller)
        process_terminate(call, call->process, code);
}

void jobs_end_orphans(Call *call) { end_all(call, &jobs_of(call->process->session)->orphans, 0); }

API_ON(EVENT_PROCESS_EXIT, end_created_jobs)
{
    for (GList *link = jobs_of(call->process->session)->all.head; link; link = link->next)
        if (((Job *)link->data)->creator == call->process)
            abandon_members(link->data, call->process);
    jobs_end_orphans(call);
}

bool job_assign(Call *call, Handle handle, Process *process)
{
    Job *job = handle_object(call, handle, &job_type);
    if (!job)
        return false;
    if (process->ended)
        return fail(call, ERROR_ACCESS_DENIED);
    if (!g_queue_find(&job->processes, process))
        g_queue_push_tail(&job->processes, process);
    return true;
}

void jobs_inherit(Process *child, Process *parent)
{
    for (GList *link = jobs_of(parent->session)->all.head; link; link = link->next) {
        Job *job = link->data;
        if (!(job->limits & JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK) &&
            g_queue_find(&job->processes, parent))
            g_queue_push_tail(&job->processes, child);
    }
}

API_AW(WINAPI, Handle, CreateJobObject, (Ptr, security), (Text, name))
{
    unsigned handle_flags = handle_flags_from(call, security);
    Handle existing;
    if (named_reuse(call, name, &job_type, handle_flags, &existing))
        return existing;
    Job *job = object_new(&job_type, sizeof *job);
    job->creator = call->process;
    job->name = named_add(call, name, job);
    g_queue_push_tail(&jobs_of(call->process->session)->all, job);
    return handle_open(call->process, job, handle_flags);
}

API_AW(WINAPI, Handle, OpenJobObject, (Uint, access), (Bool, inherit), (Text, name))
{
    return named_open(call, name, &job_type, inherit);
}

API(WINAPI, Bool, AssignProcessToJobObject, (Handle, job), (Handle, handle))
{
    Process *process = handle_object(call, handle, &process_type);
    return process && job_assign(call, job, process);
}

API(WINAPI, Bool, IsProcessInJob, (Handle, process_handle), (Handle, job_handle), (Ptr, result))
{
    Process *process = handle_object(call, process_handle, &process_type);
    Job *wanted = job_handle ? handle_object(call, job_handle, &job_type) : NULL;
    if (!process || (job_handle && !wanted))
        return false;
    bool found = false;
    for (GList *link = jobs_of(process->session)->all.head; link; link = link->next) {
        Job *job = link->data;
        found |= (!wanted || job == wanted) && g_queue_find(&job->processes, process);
    }
    guest_set_u32(call, result, found);
    return true;
}

API(WINAPI, Bool, TerminateJobObject, (Handle, handle), (Uint, code))
{
    Job *job = handle_object(call, handle, &job_type);
    if (job)
        end_all(call, call_keep(call, g_queue_copy(&job->processes), (GDestroyNotify)g_queue_free),
                code);
    return job != NULL;
}

// The size of a class's structure; 0 for one that is not supported.
static uint32_t class_size(Call *call, uint32_t class)
{
    switch (class) {
    case JobObjectBasicAccountingInformation: return ACCOUNTING_BYTES;
    case JobObjectBasicLimitInformation: return is_x64(call) ? 64 : 48;
    case JobObjectBasicProcessIdList: return 2 * sizeof(uint32_t) + call->word;
    case JobObjectExtendedLimitInformation: return is_x64(call) ? 144 : 112;
    default: return 0;
    }
}

static Job *job_for_class(Call *call, Handle handle, uint32_t class, uint32_t size)
{
    uint32_t needed = class_size(call, class);
    if (needed && size >= needed)
        return handle_object(call, handle, &job_type);
    fail(call, needed ? ERROR_BAD_LENGTH : ERROR_INVALID_PARAMETER);
    return NULL;
}

API(WINAPI, Bool, SetInformationJobObject, (Handle, handle), (Uint, class), (Ptr, data),
    (Uint, size))
{
    Job *job = job_for_class(call, handle, class, size);
    if (!job)
        return false;
    if (class != JobObjectBasicLimitInformation && class != JobObjectExtendedLimitInformation)
        return fail(call, ERROR_INVALID_PARAMETER);
    uint32_t limits = guest_u32(call, data + LIMIT_FLAGS_OFFSET);
    if (limits & ~SUPPORTED_LIMITS)
        return fail(call, ERROR_NOT_SUPPORTED);
    job->limits = limits;
    return true;
}

API(WINAPI, Bool, QueryInformationJobObject, (Handle, handle), (Uint, class), (Ptr, data),
    (Uint, size), (Ptr, used))
{
    Job *job = job_for_class(call, handle, class, size);
    if (!job)
        return false;
    uint32_t length = class_size(call, class), active = 0, listed = 0;
    guest_zero(call, data, length);
    for (GList *link = job->processes.head; link; link = link->next) {
        const Process *process = link->data;
        uint32_t offset = 2 * sizeof(uint32_t) + listed * call->word;
        active += !process->ended;
        if (class == JobObjectBasicProcessIdList && !process->ended &&
            offset + call->word <= size) {
            guest_set_word(call, data + offset, process->id);
            length = offset + call->word;
            listed++;
        }
    }
    guest_out_u32(call, used, length);
    if (class == JobObjectBasicProcessIdList) {
        guest_write(call, data, (uint32_t[]){active, listed}, 2 * sizeof(uint32_t));
        return active == listed || fail(call, ERROR_MORE_DATA);
    }
    if (class == JobObjectBasicAccountingInformation)
        guest_write(call, data + TOTAL_PROCESSES_OFFSET,
                    (uint32_t[]){job->processes.length, active}, 2 * sizeof(uint32_t));
    else
        guest_set_u32(call, data + LIMIT_FLAGS_OFFSET, job->limits);
    return true;
}

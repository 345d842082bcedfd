// The thread pool, through its newer and its older interface.
#include "threading.h"

static volatile LONG total, inside, most_inside;
static HANDLE done;

static void WINAPI add(TP_CALLBACK_INSTANCE *instance, void *amount, TP_WORK *work)
{
    LONG now = InterlockedIncrement(&inside);
    if (now > most_inside)
        most_inside = now;
    Sleep(2);
    InterlockedExchangeAdd(&total, instance && work ? (INT_PTR)amount : 0);
    InterlockedDecrement(&inside);
}

// Returns only when all twenty are running, which is more than there are processors.
static void WINAPI gather(TP_CALLBACK_INSTANCE *instance, void *semaphore)
{
    if (InterlockedIncrement(&total) == 20)
        SetEvent(done);
    await(done);
    ReleaseSemaphoreWhenCallbackReturns(instance, semaphore, 1);
}

static void WINAPI note_cancelled(void *amount, void *factor)
{
    total = (INT_PTR)amount * (INT_PTR)factor;
}

static void work(void)
{
    TP_WORK *work = CreateThreadpoolWork(add, (void *)3, NULL);
    for (int i = 0; i < 10; i++)
        SubmitThreadpoolWork(work);
    WaitForThreadpoolWorkCallbacks(work, FALSE);
    CloseThreadpoolWork(work);
    CHECK_EQ(total, 30);

    total = 0;
    HANDLE semaphore = CreateSemaphoreA(NULL, 0, 20, NULL);
    for (int i = 0; i < 20; i++) {
        CHECK(TrySubmitThreadpoolCallback(gather, semaphore, NULL));
        Sleep(5); // Wine adds a thread only if all are busy at the submission
    }
    for (int i = 0; i < 20; i++)
        CHECK_EQ(await(semaphore), WAIT_OBJECT_0);
    CHECK(is_signaled(done));

    TP_POOL *pool = CreateThreadpool(NULL);
    TP_CLEANUP_GROUP *group = CreateThreadpoolCleanupGroup();
    TP_CALLBACK_ENVIRON environment = {.Version = 1,
                                       .Pool = pool,
                                       .CleanupGroup = group,
                                       .CleanupGroupCancelCallback = note_cancelled};
    SetThreadpoolThreadMaximum(pool, 1);
    for (int cancel = 0; cancel < 2; cancel++) {
        total = most_inside = 0;
        work = CreateThreadpoolWork(add, (void *)2, &environment);
        for (int i = 0; i < 10; i++)
            SubmitThreadpoolWork(work);
        CloseThreadpoolCleanupGroupMembers(group, cancel, (void *)500);
        CHECK_EQ(total, cancel ? 1000 : 20);
        CHECK(most_inside <= 1);
    }
    CloseThreadpoolCleanupGroup(group);
    CloseThreadpool(pool);
}

static void WINAPI tick(TP_CALLBACK_INSTANCE *instance, void *last, TP_TIMER *timer)
{
    if (InterlockedIncrement(&total) == (INT_PTR)last) {
        SetThreadpoolTimer(timer, NULL, 0, 0);
        SetEventWhenCallbackReturns(instance, done);
    }
}

static void WINAPI waited(TP_CALLBACK_INSTANCE *instance, void *event, TP_WAIT *wait, DWORD result)
{
    total = wait ? result : 1;
    SetEventWhenCallbackReturns(instance, event);
}

static void timers_and_waits(void)
{
    LARGE_INTEGER soon = {.QuadPart = -200000};
    TP_TIMER *timer = CreateThreadpoolTimer(tick, (void *)3, NULL);
    total = 0;
    CHECK(!IsThreadpoolTimerSet(timer));
    SetThreadpoolTimer(timer, (FILETIME *)&soon, 40, 0);
    CHECK(IsThreadpoolTimerSet(timer));
    CHECK_EQ(await(done), WAIT_OBJECT_0);
    let_others_block();
    CHECK(total == 3 && !IsThreadpoolTimerSet(timer));
    WaitForThreadpoolTimerCallbacks(timer, TRUE);
    CloseThreadpoolTimer(timer);

    HANDLE event = new_event(FALSE);
    TP_WAIT *wait = CreateThreadpoolWait(waited, done, NULL);
    SetThreadpoolWait(wait, event, (FILETIME *)&soon);
    CHECK(await(done) == WAIT_OBJECT_0 && total == WAIT_TIMEOUT);
    SetThreadpoolWait(wait, event, NULL);
    SetEvent(event);
    CHECK(await(done) == WAIT_OBJECT_0 && total == WAIT_OBJECT_0 && !is_signaled(event));
    CloseThreadpoolWait(wait);
}

static void WINAPI written(TP_CALLBACK_INSTANCE *instance, void *expected, void *overlapped,
                           ULONG error, ULONG_PTR bytes, TP_IO *io)
{
    total = io && overlapped == expected && !error ? (LONG)bytes : -1;
    SetEventWhenCallbackReturns(instance, done);
}

static void file_completions(void)
{
    OVERLAPPED overlapped = {0};
    HANDLE file = CreateFileA("pool.tmp", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS,
                              FILE_FLAG_OVERLAPPED | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    TP_IO *io = CreateThreadpoolIo(file, written, &overlapped, NULL);
    StartThreadpoolIo(io);
    CHECK(WriteFile(file, "hello", 5, NULL, &overlapped) || GetLastError() == ERROR_IO_PENDING);
    WaitForThreadpoolIoCallbacks(io, FALSE);
    CHECK(await(done) == WAIT_OBJECT_0 && total == 5);
    CloseHandle(file);
    CloseThreadpoolIo(io);
}

static DWORD WINAPI set_event(void *event) { return SetEvent(event); }

static void WINAPI fired(void *amount, BOOLEAN timed_out)
{
    InterlockedExchangeAdd(&total, timed_out ? (INT_PTR)amount : 1);
    SetEvent(done);
}

static void older_interface(void)
{
    CHECK(QueueUserWorkItem(set_event, done, 0) && await(done) == WAIT_OBJECT_0);

    HANDLE wait, event = new_event(FALSE);
    total = 0;
    CHECK(RegisterWaitForSingleObject(&wait, event, fired, NULL, INFINITE, 0));
    for (int i = 0; i < 3; i++)
        CHECK_EQ(SignalObjectAndWait(event, done, 30000, FALSE), WAIT_OBJECT_0);
    CHECK(UnregisterWaitEx(wait, INVALID_HANDLE_VALUE));
    CHECK(RegisterWaitForSingleObject(&wait, event, fired, (void *)10, 10, WT_EXECUTEONLYONCE));
    await(done);
    let_others_block();
    CHECK(UnregisterWait(wait));
    CHECK_EQ(total, 13);

    HANDLE queue = CreateTimerQueue(), timer, late;
    total = 0;
    CHECK(CreateTimerQueueTimer(&late, queue, fired, (void *)1000, 600000, 0, 0));
    CHECK(CreateTimerQueueTimer(&timer, queue, fired, (void *)10, 600000, 0, 0));
    CHECK(ChangeTimerQueueTimer(queue, timer, 10, 150));
    CHECK(await(done) == WAIT_OBJECT_0 && await(done) == WAIT_OBJECT_0);
    CHECK(DeleteTimerQueueTimer(queue, timer, INVALID_HANDLE_VALUE));
    CHECK(DeleteTimerQueueEx(queue, event) || GetLastError() == ERROR_IO_PENDING);
    CHECK_EQ(await(event), WAIT_OBJECT_0);
    CHECK_EQ(total, 20);
}

int main(void)
{
    done = new_event(TRUE);
    work();
    done = new_event(FALSE);
    timers_and_waits();
    file_completions();
    older_interface();
    return checks_done();
}

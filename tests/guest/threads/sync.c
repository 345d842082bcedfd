// Locks, condition variables, kernel objects and the ways to wait for them.
// flags: -lsynchronization -lntdll
#include "threading.h"

enum { WORKERS = 3, ROUNDS = 300 };

static CRITICAL_SECTION section;
static SRWLOCK lock = SRWLOCK_INIT;
static CONDITION_VARIABLE condition = CONDITION_VARIABLE_INIT;
static HANDLE mutex;
static volatile LONG shared, stop;

static void take(UINT_PTR kind)
{
    if (kind == 0)
        EnterCriticalSection(&section);
    else if (kind == 1)
        AcquireSRWLockExclusive(&lock);
    else
        WaitForSingleObject(mutex, INFINITE);
}

static void give(UINT_PTR kind)
{
    if (kind == 0)
        LeaveCriticalSection(&section);
    else if (kind == 1)
        ReleaseSRWLockExclusive(&lock);
    else
        ReleaseMutex(mutex);
}

static DWORD WINAPI count_racily(void *kind)
{
    for (int i = 0; i < ROUNDS; i++) {
        take((UINT_PTR)kind);
        LONG before = shared;
        SwitchToThread();
        shared = before + 1;
        give((UINT_PTR)kind);
    }
    return 0;
}

// Is only ever switched out while it holds the lock.
static DWORD WINAPI hog(void *kind)
{
    while (!stop) {
        take((UINT_PTR)kind);
        SwitchToThread();
        give((UINT_PTR)kind);
    }
    return 0;
}

static void mutual_exclusion(void)
{
    InitializeCriticalSection(&section);
    mutex = CreateMutexA(NULL, FALSE, NULL);
    for (UINT_PTR kind = 0; kind < 3; kind++) {
        HANDLE threads[WORKERS];
        shared = stop = 0;
        for (int i = 0; i < WORKERS; i++)
            threads[i] = spawn(count_racily, (void *)kind);
        for (int i = 0; i < WORKERS; i++)
            join(threads[i]);
        CHECK_EQ(shared, WORKERS * ROUNDS);

        HANDLE other = spawn(hog, (void *)kind);
        SwitchToThread();
        take(kind);
        stop = 1;
        give(kind);
        join(other);
    }
}

static DWORD WINAPI try_enter(void *unused)
{
    return (void)unused, TryEnterCriticalSection(&section);
}

static DWORD WINAPI read_shared(void *unused)
{
    AcquireSRWLockShared(&lock);
    InterlockedIncrement(&shared);
    while (shared < WORKERS)
        Sleep(1);
    ReleaseSRWLockShared(&lock);
    return (void)unused, 0;
}

static void lock_states(void)
{
    EnterCriticalSection(&section);
    CHECK(TryEnterCriticalSection(&section));
    CHECK_EQ(section.RecursionCount, 2);
    CHECK_EQ((UINT_PTR)section.OwningThread, GetCurrentThreadId());
    LeaveCriticalSection(&section);
    CHECK_EQ(join(spawn(try_enter, NULL)), FALSE);
    LeaveCriticalSection(&section);
    CHECK_EQ(section.LockCount, -1);
    CHECK(section.OwningThread == NULL);

    AcquireSRWLockShared(&lock);
    CHECK(TryAcquireSRWLockShared(&lock));
    ReleaseSRWLockShared(&lock);
    CHECK(!TryAcquireSRWLockExclusive(&lock));
    ReleaseSRWLockShared(&lock);
    CHECK(TryAcquireSRWLockExclusive(&lock));
    CHECK(!TryAcquireSRWLockShared(&lock));
    HANDLE readers[WORKERS];
    shared = 0;
    for (int i = 0; i < WORKERS; i++)
        readers[i] = spawn(read_shared, NULL);
    let_others_block();
    CHECK_EQ(shared, 0);
    ReleaseSRWLockExclusive(&lock);
    for (int i = 0; i < WORKERS; i++)
        join(readers[i]);
    CHECK(lock.Ptr == NULL);
}

static DWORD WINAPI sleep_on_condition(void *use_section)
{
    take(!use_section);
    BOOL woken = use_section ? SleepConditionVariableCS(&condition, &section, 30000)
                             : SleepConditionVariableSRW(&condition, &lock, 30000, 0);
    InterlockedIncrement(&shared);
    give(!use_section);
    return woken;
}

static DWORD WINAPI sleep_on_address(void *unused)
{
    LONG zero = 0;
    return (void)unused, WaitOnAddress(&stop, &zero, sizeof zero, 30000);
}

static void conditions(void)
{
    for (UINT_PTR use_section = 0; use_section < 2; use_section++) {
        HANDLE threads[WORKERS];
        shared = 0;
        for (int i = 0; i < WORKERS; i++)
            threads[i] = spawn(sleep_on_condition, (void *)use_section);
        let_others_block();
        WakeConditionVariable(&condition);
        let_others_block();
        CHECK(shared == 1 || under_wine()); // Wine wakes others too, which is allowed
        WakeAllConditionVariable(&condition);
        for (int i = 0; i < WORKERS; i++)
            CHECK(join(threads[i]));
    }
    AcquireSRWLockShared(&lock);
    CHECK_FAILS(
        !SleepConditionVariableSRW(&condition, &lock, 5, CONDITION_VARIABLE_LOCKMODE_SHARED),
        ERROR_TIMEOUT);
    CHECK(!TryAcquireSRWLockExclusive(&lock));
    ReleaseSRWLockShared(&lock);

    LONG one = 1;
    stop = 0;
    CHECK(WaitOnAddress(&stop, &one, 4, INFINITE));
    CHECK_FAILS(!WaitOnAddress(&one, &one, 4, 5), ERROR_TIMEOUT);
    CHECK_FAILS(!WaitOnAddress(&one, &one, 3, 5), ERROR_INVALID_PARAMETER);
    HANDLE sleeper = spawn(sleep_on_address, NULL);
    let_others_block();
    CHECK(!is_signaled(sleeper));
    stop = 1;
    WakeByAddressSingle((void *)&stop);
    CHECK(join(sleeper));
}

static INIT_ONCE once = INIT_ONCE_STATIC_INIT;

static BOOL WINAPI initialise(INIT_ONCE *which, void *parameter, void **context)
{
    Sleep(10);
    *context = parameter;
    return which == &once && InterlockedIncrement(&shared) > 1;
}

static DWORD WINAPI execute_once(void *unused)
{
    void *context = NULL;
    return (void)unused,
           InitOnceExecuteOnce(&once, initialise, (void *)8, &context) && context == (void *)8;
}

static void one_time_initialisation(void)
{
    HANDLE threads[4];
    DWORD successes = 0;
    shared = 0;
    for (int i = 0; i < 4; i++)
        threads[i] = spawn(execute_once, NULL);
    for (int i = 0; i < 4; i++)
        successes += join(threads[i]);
    CHECK_EQ(successes, 3);
    CHECK_EQ(shared, 2);

    BOOL pending = FALSE;
    void *context = NULL;
    InitOnceInitialize(&once);
    CHECK_FAILS(!InitOnceBeginInitialize(&once, INIT_ONCE_CHECK_ONLY, &pending, NULL),
                ERROR_GEN_FAILURE);
    CHECK(InitOnceBeginInitialize(&once, INIT_ONCE_ASYNC, &pending, NULL) && pending);
    CHECK(InitOnceBeginInitialize(&once, INIT_ONCE_ASYNC, &pending, NULL) && pending);
    CHECK_FAILS(!InitOnceBeginInitialize(&once, 0, &pending, NULL), ERROR_INVALID_PARAMETER);
    CHECK_FAILS(!InitOnceComplete(&once, INIT_ONCE_ASYNC, (void *)1), ERROR_INVALID_PARAMETER);
    CHECK(InitOnceComplete(&once, INIT_ONCE_ASYNC, (void *)16));
    CHECK_FAILS(!InitOnceComplete(&once, INIT_ONCE_ASYNC, (void *)32), ERROR_GEN_FAILURE);
    CHECK(InitOnceBeginInitialize(&once, INIT_ONCE_CHECK_ONLY, &pending, &context) && !pending);
    CHECK(context == (void *)16);
}

static DWORD WINAPI cross_twice(void *barrier)
{
    BOOL(WINAPI * enter)(void *, DWORD) = LOOK_UP("kernel32", "EnterSynchronizationBarrier");
    InterlockedIncrement(&shared);
    DWORD last = enter(barrier, 0);
    CHECK_EQ(shared, WORKERS);
    return last + enter(barrier, 0);
}

static void barriers(void)
{
    BOOL(WINAPI * init)
    (void *, LONG, LONG) = LOOK_UP("kernel32", "InitializeSynchronizationBarrier");
    if (under_wine()) // Wine 8 has none
        return;
    SYNCHRONIZATION_BARRIER barrier;
    CHECK(init(&barrier, WORKERS, -1));
    shared = 0;
    HANDLE a = spawn(cross_twice, &barrier), b = spawn(cross_twice, &barrier);
    DWORD lasts = cross_twice(&barrier);
    CHECK_EQ(lasts + join(a) + join(b), 2);
}

// A signal releases its waiters there and then, whatever happens to the object next.
static void events(void)
{
    HANDLE manual = new_event(TRUE), automatic = new_event(FALSE);
    HANDLE threads[] = {spawn(await, manual), spawn(await, manual), spawn(await, automatic),
                        spawn(await, automatic), spawn(await, automatic)};
    let_others_block();
    SetEvent(manual);
    ResetEvent(manual);
    SetEvent(automatic);
    SetEvent(automatic);
    PulseEvent(automatic);
    CHECK(!is_signaled(automatic));
    for (unsigned i = 0; i < COUNT_OF(threads); i++)
        CHECK_EQ(join(threads[i]), WAIT_OBJECT_0);
    SetEvent(manual);
    SetEvent(automatic);
    CHECK(is_signaled(manual) && is_signaled(manual));
    CHECK(is_signaled(automatic) && !is_signaled(automatic));
    CHECK_FAILS(!SetEvent(mutex), ERROR_INVALID_HANDLE);
    CHECK_EQ(SignalObjectAndWait(automatic, automatic, 0, FALSE), WAIT_OBJECT_0);
}

static void names(void)
{
    SetLastError(1);
    HANDLE first = CreateEventA(NULL, TRUE, FALSE, "peprof test");
    CHECK_EQ(GetLastError(), 0);
    HANDLE second = CreateEventW(NULL, FALSE, TRUE, L"Local\\peprof test");
    CHECK_EQ(GetLastError(), ERROR_ALREADY_EXISTS);
    CHECK(!is_signaled(second) && SetEvent(first) && is_signaled(second));
    CHECK_FAILS(!CreateMutexA(NULL, FALSE, "peprof test"), ERROR_INVALID_HANDLE);
    CHECK_FAILS(!OpenEventA(SYNCHRONIZE, FALSE, "PEPROF TEST"), ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(!CreateEventA(NULL, TRUE, FALSE, "no\\such"), ERROR_PATH_NOT_FOUND);
    CloseHandle(first);
    CHECK(CloseHandle(OpenEventA(SYNCHRONIZE, FALSE, "peprof test")));
    CloseHandle(second);
    CHECK_FAILS(!OpenEventA(SYNCHRONIZE, FALSE, "peprof test"), ERROR_FILE_NOT_FOUND);
}

static void mutexes_and_semaphores(void)
{
    CHECK_FAILS(!ReleaseMutex(mutex), ERROR_NOT_OWNER);
    CHECK_EQ(join(spawn(await, mutex)), WAIT_OBJECT_0);
    HANDLE event = new_event(FALSE), semaphore = CreateSemaphoreA(NULL, 1, 3, NULL);
    CHECK_EQ(WaitForMultipleObjects(2, (HANDLE[]){event, mutex}, FALSE, 0), WAIT_ABANDONED_0 + 1);
    CHECK(is_signaled(mutex) && ReleaseMutex(mutex) && ReleaseMutex(mutex) && !ReleaseMutex(mutex));

    LONG previous = -1;
    HANDLE both[] = {semaphore, event};
    CHECK_FAILS(!CreateSemaphoreA(NULL, 2, 1, NULL), ERROR_INVALID_PARAMETER);
    CHECK_FAILS(!ReleaseSemaphore(semaphore, 3, NULL), ERROR_TOO_MANY_POSTS);
    CHECK_EQ(WaitForMultipleObjects(2, both, TRUE, 5), WAIT_TIMEOUT);
    CHECK(ReleaseSemaphore(semaphore, 1, &previous) && previous == 1);
    SetEvent(event);
    CHECK_EQ(WaitForMultipleObjects(2, both, FALSE, 0), WAIT_OBJECT_0);
    CHECK_EQ(WaitForMultipleObjects(2, both, TRUE, 0), WAIT_OBJECT_0);
    CHECK(!is_signaled(semaphore) && !is_signaled(event));
    CHECK_FAILS(WaitForMultipleObjects(0, both, TRUE, 0) == WAIT_FAILED, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(WaitForMultipleObjects(65, both, TRUE, 0) == WAIT_FAILED, ERROR_INVALID_PARAMETER);
    CHECK_FAILS(WaitForSingleObject(NULL, 0) == WAIT_FAILED, ERROR_INVALID_HANDLE);
}

static void WINAPI append_digit(ULONG_PTR digit) { shared = shared * 10 + digit; }
static DWORD WINAPI sleep_alertably(void *unused) { return (void)unused, SleepEx(INFINITE, TRUE); }
static void WINAPI on_tick(void *digit, DWORD low, DWORD high)
{
    append_digit(low | high ? (ULONG_PTR)digit : 0);
}

static void apcs_and_timers(void)
{
    shared = 0;
    QueueUserAPC(append_digit, GetCurrentThread(), 1);
    QueueUserAPC(append_digit, GetCurrentThread(), 2);
    CHECK(SleepEx(1, FALSE) == 0 && shared == 0);
    CHECK_EQ(WaitForSingleObjectEx(new_event(TRUE), INFINITE, TRUE), WAIT_IO_COMPLETION);
    HANDLE sleeper = spawn(sleep_alertably, NULL);
    let_others_block();
    QueueUserAPC(append_digit, sleeper, 3);
    CHECK_EQ(join(sleeper), WAIT_IO_COMPLETION);

    HANDLE timer = CreateWaitableTimerA(NULL, FALSE, NULL);
    LARGE_INTEGER due = {.QuadPart = -500000};
    CHECK(SetWaitableTimer(timer, &due, 0, on_tick, (void *)4, FALSE));
    CHECK_EQ(SleepEx(INFINITE, TRUE), WAIT_IO_COMPLETION);
    CHECK_EQ(shared, 1234);
    CHECK(is_signaled(timer) && !is_signaled(timer));

    ULONGLONG start = GetTickCount64();
    CHECK(SetWaitableTimer(timer, &due, 50, NULL, NULL, FALSE));
    for (int i = 0; i < 3; i++)
        CHECK_EQ(await(timer), WAIT_OBJECT_0);
    CHECK(GetTickCount64() - start >= 130);
    CHECK(CancelWaitableTimer(timer));
    CHECK_EQ(WaitForSingleObject(timer, 80), WAIT_TIMEOUT);

    sleeper = spawn(await, timer);
    let_others_block();
    GetSystemTimeAsFileTime((FILETIME *)&due);
    due.QuadPart += 200000;
    CHECK(SetWaitableTimer(timer, &due, 0, NULL, NULL, FALSE));
    CHECK_EQ(join(sleeper), WAIT_OBJECT_0);
}

static DWORD WINAPI dequeue(void *port)
{
    DWORD bytes;
    ULONG_PTR key;
    OVERLAPPED *overlapped;
    return GetQueuedCompletionStatus(port, &bytes, &key, &overlapped, 30000)
               ? bytes + key + (UINT_PTR)overlapped
               : GetLastError();
}

static void ports(void)
{
    HANDLE port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 0);
    HANDLE taker = spawn(dequeue, port);
    let_others_block();
    for (int i = 1; i <= 4; i++)
        CHECK(PostQueuedCompletionStatus(port, i, 10 * i, (OVERLAPPED *)100));
    CHECK_EQ(join(taker), 111);
    OVERLAPPED_ENTRY entries[2];
    ULONG count;
    CHECK(GetQueuedCompletionStatusEx(port, entries, 2, &count, 0, FALSE) && count == 2);
    CHECK(entries[1].lpCompletionKey == 30 && entries[1].dwNumberOfBytesTransferred == 3);
    CHECK_EQ(dequeue(port), 144);
    CHECK_FAILS(!GetQueuedCompletionStatusEx(port, entries, 2, &count, 5, FALSE), WAIT_TIMEOUT);
    if (under_wine()) // Wine 8 has no wait packets, and does not end a wait on a closed port
        return;

    LONG(WINAPI * create)
    (HANDLE *, DWORD, void *) = LOOK_UP("ntdll", "NtCreateWaitCompletionPacket");
    LONG(WINAPI * associate)
    (HANDLE, HANDLE, HANDLE, ULONG_PTR, ULONG_PTR, LONG, ULONG_PTR, BOOLEAN *) =
        LOOK_UP("ntdll", "NtAssociateWaitCompletionPacket");
    LONG(WINAPI * cancel)(HANDLE, BOOLEAN) = LOOK_UP("ntdll", "NtCancelWaitCompletionPacket");
    HANDLE packet, timer = CreateWaitableTimerA(NULL, FALSE, NULL);
    BOOLEAN signaled = TRUE;
    CHECK_EQ(create(&packet, GENERIC_ALL, NULL), 0);
    SetWaitableTimer(timer, &(LARGE_INTEGER){.QuadPart = -10000}, 0, NULL, NULL, FALSE);
    CHECK(associate(packet, port, timer, 1, 2, 0, 4, &signaled) == 0 && !signaled);
    CHECK_EQ(cancel(packet, TRUE), 0);
    CHECK_EQ(associate(packet, port, timer, 10, 20, 0, 40, NULL), 0);
    CHECK_EQ(dequeue(port), 70);
    CHECK_EQ(cancel(packet, TRUE), (LONG)0xc0000120); // STATUS_CANCELLED

    taker = spawn(dequeue, port);
    let_others_block();
    CloseHandle(port);
    CHECK_EQ(join(taker), ERROR_ABANDONED_WAIT_0);
}

LONG WINAPI NtCreateKeyedEvent(HANDLE *, DWORD, void *, ULONG);
LONG WINAPI NtWaitForKeyedEvent(HANDLE, void *, BOOLEAN, LARGE_INTEGER *);
LONG WINAPI NtReleaseKeyedEvent(HANDLE, void *, BOOLEAN, LARGE_INTEGER *);
LONG WINAPI NtWaitForSingleObject(HANDLE, BOOLEAN, LARGE_INTEGER *);
LONG WINAPI NtCreateEvent(HANDLE *, DWORD, void *, int, BOOLEAN);
LONG WINAPI NtSetEvent(HANDLE, LONG *);

static DWORD WINAPI release_key(void *keyed) { return NtReleaseKeyedEvent(keyed, &once, 0, NULL); }

static void native_forms(void)
{
    HANDLE keyed, event;
    LARGE_INTEGER brief = {.QuadPart = -10000};
    CHECK_EQ(NtCreateKeyedEvent(&keyed, GENERIC_READ | GENERIC_WRITE, NULL, 0), 0);
    CHECK_EQ(NtReleaseKeyedEvent(keyed, &once, 0, &brief), WAIT_TIMEOUT);
    for (int releaser_first = 0; releaser_first < 2; releaser_first++) {
        HANDLE releaser = spawn(release_key, keyed);
        if (releaser_first) {
            let_others_block();
            CHECK_EQ(NtWaitForKeyedEvent(keyed, &lock, 0, &brief), WAIT_TIMEOUT);
        }
        CHECK_EQ(NtWaitForKeyedEvent(keyed, &once, 0, NULL), 0);
        CHECK_EQ(join(releaser), 0);
    }

    LONG previous = -1;
    CHECK_EQ(NtCreateEvent(&event, EVENT_ALL_ACCESS, NULL, 1, FALSE), 0);
    CHECK_EQ(NtWaitForSingleObject(event, FALSE, &brief), WAIT_TIMEOUT);
    CHECK(NtSetEvent(event, &previous) == 0 && previous == 0);
    CHECK_EQ(NtWaitForSingleObject(event, FALSE, NULL), 0);
    SetLastError(7);
    CHECK_EQ(NtWaitForSingleObject(NULL, FALSE, NULL), (LONG)STATUS_INVALID_HANDLE);
    CHECK_EQ(GetLastError(), 7);
}

static void lists(void)
{
    SLIST_HEADER list;
    SLIST_ENTRY entries[3];
    InitializeSListHead(&list);
    for (int i = 0; i < 3; i++)
        CHECK(InterlockedPushEntrySList(&list, &entries[i]) == (i ? &entries[i - 1] : NULL));
    CHECK(InterlockedPopEntrySList(&list) == &entries[2]);
    CHECK_EQ(QueryDepthSList(&list), 2);
    CHECK(InterlockedFlushSList(&list) == &entries[1] && entries[1].Next == &entries[0]);
    CHECK(!InterlockedPopEntrySList(&list) && QueryDepthSList(&list) == 0);
}

int main(void)
{
    mutual_exclusion();
    lock_states();
    conditions();
    one_time_initialisation();
    barriers();
    events();
    names();
    mutexes_and_semaphores();
    apcs_and_timers();
    ports();
    native_forms();
    lists();
    return checks_done();
}

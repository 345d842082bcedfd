// Threads and fibers from start to end, with their attributes, contexts and local storage.
#include "threading.h"

#include <process.h>

#ifdef _WIN64
#define PC Rip
#define SP Rsp
#else
#define PC Eip
#define SP Esp
#endif

static volatile LONG counter, stop;

static DWORD WINAPI own_id(void *unused) { return (void)unused, GetCurrentThreadId(); }
static DWORD WINAPI exit_early(void *code) { ExitThread((UINT_PTR)code); }

static DWORD WINAPI spin(void *unused)
{
    while (!stop)
        counter++;
    return (void)unused, 1;
}

// In whole megabytes, as peprof's stacks have room for a guard page on top of what was asked for.
static DWORD WINAPI stack_size(void *unused)
{
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    return low < (ULONG_PTR)&unused && (ULONG_PTR)&unused < high ? (high - low) >> 20 : 0;
}

static void start_and_end(void)
{
    DWORD id, code;
    HANDLE thread = CreateThread(NULL, 0, own_id, NULL, CREATE_SUSPENDED, &id);
    CHECK(id != GetCurrentThreadId() && GetThreadId(thread) == id);
    CHECK_EQ(GetProcessIdOfThread(thread), GetCurrentProcessId());
    CHECK_EQ(WaitForSingleObject(thread, 20), WAIT_TIMEOUT);
    CHECK(GetExitCodeThread(thread, &code) && code == STILL_ACTIVE);
    HANDLE again = OpenThread(THREAD_ALL_ACCESS, FALSE, id);
    CHECK_EQ(SuspendThread(again), 1);
    CHECK_EQ(ResumeThread(thread), 2);
    CHECK_EQ(ResumeThread(thread), 1);
    CHECK_EQ(join(thread), id);
    CHECK_FAILS(SuspendThread(again) == (DWORD)-1, ERROR_ACCESS_DENIED);
    CHECK_EQ(join(again), id);
    CHECK_EQ(join(spawn(exit_early, (void *)42)), 42);

    CHECK_EQ(join(spawn(stack_size, NULL)), stack_size(NULL));
    CHECK_EQ(join(CreateThread(0, 4096, stack_size, 0, 0, 0)), stack_size(NULL));
    CHECK_EQ(join(CreateThread(0, 5 << 20, stack_size, 0, 0, 0)), 5);
    CHECK_EQ(join(CreateThread(0, 1 << 20, stack_size, 0, STACK_SIZE_PARAM_IS_A_RESERVATION, 0)),
             1);
    ULONG guarantee = 0x5000;
    CHECK(SetThreadStackGuarantee(&guarantee) && guarantee == 0);
    CHECK(SetThreadStackGuarantee(&guarantee) && guarantee == 0x5000);

    // A terminated waiter must not swallow a signal.
    HANDLE event = new_event(FALSE);
    thread = spawn(await, event);
    let_others_block();
    CHECK(TerminateThread(thread, 9));
    CHECK_EQ(join(thread), 9);
    CHECK(SetEvent(event) && is_signaled(event));
}

static void diverted(void) { ExitThread(77); }

static void contexts(void)
{
    HANDLE thread = spawn(spin, NULL);
    while (counter == 0)
        continue;
    CHECK_EQ(SuspendThread(thread), 0);
    CONTEXT context = {.ContextFlags = CONTEXT_FULL};
    CHECK(GetThreadContext(thread, &context));
    CHECK(context.PC > (UINT_PTR)spin && context.PC < (UINT_PTR)stack_size);
    LONG frozen = counter;
    Sleep(20);
    CHECK_EQ(counter, frozen);
    context.PC = (UINT_PTR)diverted;
    context.SP = (context.SP & ~15) - 256 - sizeof(void *);
    CHECK(SetThreadContext(thread, &context));
    CHECK_EQ(ResumeThread(thread), 1);
    CHECK_EQ(join(thread), 77);
}

static void attributes(void)
{
    HANDLE self = GetCurrentThread();
    CHECK_EQ(GetThreadPriority(self), THREAD_PRIORITY_NORMAL);
    CHECK(SetThreadPriority(self, THREAD_PRIORITY_HIGHEST));
    CHECK_EQ(GetThreadPriority(self), THREAD_PRIORITY_HIGHEST);
    CHECK_FAILS(!SetThreadPriority(self, 100), ERROR_INVALID_PARAMETER);
    CHECK_EQ(GetThreadPriority(NULL), THREAD_PRIORITY_ERROR_RETURN);

    DWORD_PTR all, system;
    GetProcessAffinityMask(GetCurrentProcess(), &all, &system);
    CHECK_EQ(SetThreadAffinityMask(self, 1), all);
    CHECK(GetCurrentProcessorNumber() == 0 || under_wine()); // Wine tells the host's
    CHECK_FAILS(!SetThreadAffinityMask(self, 0), ERROR_INVALID_PARAMETER);
    CHECK_EQ(SetThreadAffinityMask(self, all), 1);

    HRESULT(WINAPI * set)(HANDLE, const wchar_t *) = LOOK_UP("kernelbase", "SetThreadDescription");
    HRESULT(WINAPI * get)(HANDLE, wchar_t **) = LOOK_UP("kernelbase", "GetThreadDescription");
    wchar_t *text = NULL;
    CHECK(SUCCEEDED(set(self, L"ma\u00eetre")) && SUCCEEDED(get(self, &text)));
    CHECK_WSTR(text, L"ma\u00eetre");
    CHECK(LocalFree(text) == NULL);

    FILETIME created, ended, kernel, user, now;
    HANDLE thread = spawn(own_id, NULL);
    await(thread);
    GetSystemTimeAsFileTime(&now);
    CHECK(GetThreadTimes(thread, &created, &ended, &kernel, &user));
    CHECK(created.dwHighDateTime + 1 >= now.dwHighDateTime &&
          CompareFileTime(&created, &ended) <= 0);
}

static DWORD tls_indexes[70], fls_index;
static volatile LONG destroyed;

static void WINAPI destroy(void *value) { InterlockedExchangeAdd(&destroyed, (INT_PTR)value); }

static DWORD WINAPI use_local_storage(void *value)
{
    for (unsigned i = 0; i < COUNT_OF(tls_indexes); i++) {
        SetLastError(5);
        CHECK(TlsGetValue(tls_indexes[i]) == NULL && GetLastError() == 0);
        CHECK(TlsSetValue(tls_indexes[i], (char *)value + i));
    }
    CHECK(FlsGetValue(fls_index) == NULL && FlsSetValue(fls_index, value));
    return 0;
}

static void local_storage(void)
{
    for (unsigned i = 0; i < COUNT_OF(tls_indexes); i++)
        tls_indexes[i] = TlsAlloc();
    fls_index = FlsAlloc(destroy);
    use_local_storage((void *)100);
    join(spawn(use_local_storage, (void *)3));
    CHECK_EQ(destroyed, 3);
    for (unsigned i = 0; i < COUNT_OF(tls_indexes); i++)
        CHECK(TlsGetValue(tls_indexes[i]) == (char *)100 + i && TlsFree(tls_indexes[i]));
    CHECK_FAILS(!TlsFree(tls_indexes[0]), ERROR_INVALID_PARAMETER);
    CHECK_FAILS(!TlsGetValue(1088), ERROR_INVALID_PARAMETER);
    CHECK(TlsGetValue(TlsAlloc()) == NULL);
    CHECK(FlsFree(fls_index));
    CHECK_EQ(destroyed, 103);
    CHECK_FAILS(!FlsFree(fls_index), ERROR_INVALID_PARAMETER);
}

static void *scheduler, *generator;

static void WINAPI generate(void *step)
{
    CHECK(GetCurrentFiber() == generator && GetFiberData() == step);
    CHECK(stack_size(NULL) != 0 && FlsGetValue(fls_index) == NULL);
    FlsSetValue(fls_index, step);
    for (LONG total = 0;; total += (INT_PTR)FlsGetValue(fls_index)) {
        counter = total;
        SwitchToFiber(scheduler);
    }
}

static void WINAPI return_at_once(void *unused) { (void)unused; }

static DWORD WINAPI borrow_generator(void *unused)
{
    scheduler = ConvertThreadToFiber(unused);
    SwitchToFiber(generator);
    SwitchToFiber(CreateFiber(0, return_at_once, NULL));
    counter = -1;
    return 0;
}

static void fibers(void)
{
    destroyed = 0;
    fls_index = FlsAlloc(destroy);
    FlsSetValue(fls_index, (void *)1000);
    CHECK(!IsThreadAFiber());
    scheduler = ConvertThreadToFiber(&fls_index);
    CHECK(IsThreadAFiber() && GetCurrentFiber() == scheduler && GetFiberData() == &fls_index);
    CHECK_FAILS(!ConvertThreadToFiber(NULL), ERROR_ALREADY_FIBER);
    generator = CreateFiber(0, generate, (void *)7);
    for (int i = 0; i < 3; i++) {
        SwitchToFiber(generator);
        CHECK_EQ(counter, 7 * i);
    }
    CHECK(FlsGetValue(fls_index) == (void *)1000);
    join(spawn(borrow_generator, NULL));
    CHECK_EQ(counter, 21);
    DeleteFiber(generator);
    CHECK_EQ(destroyed, 7);
    CHECK(ConvertFiberToThread() && !IsThreadAFiber());
}

static unsigned __stdcall end_with(void *code) { _endthreadex((UINT_PTR)code); }
static void set_event(void *event) { SetEvent(event); }

static void runtime_threads(void)
{
    unsigned id = 0;
    CHECK_EQ(join((HANDLE)_beginthreadex(NULL, 0, end_with, (void *)5, 0, &id)), 5);
    CHECK(id != 0);
    HANDLE event = new_event(FALSE), thread = (HANDLE)_beginthread(set_event, 0, event);
    CHECK_EQ(await(event), WAIT_OBJECT_0);
    let_others_block();
    CHECK_FAILS(!GetThreadId(thread), ERROR_INVALID_HANDLE);
}

int main(void)
{
    start_and_end();
    contexts();
    attributes();
    local_storage();
    fibers();
    runtime_threads();
    return checks_done();
}

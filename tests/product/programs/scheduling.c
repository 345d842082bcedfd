// Threads and fibers whose calls can be counted from the source. The argument chooses a scene.
#include "threads/threading.h"

#include <stdlib.h>

static volatile LONG turn, total;
static int rounds;

static void leaf(void) { total++; }

static void ping(void)
{
    leaf();
    SwitchToThread();
    leaf();
}

static void pong(void)
{
    SwitchToThread();
    leaf();
}

static DWORD WINAPI pinger(void *unused)
{
    for (int i = 0; i < rounds; i++)
        ping();
    return 0;
}

static DWORD WINAPI ponger(void *unused)
{
    for (int i = 0; i < rounds; i++)
        pong();
    return 0;
}

static void switches(void)
{
    HRESULT(WINAPI * describe)
    (HANDLE, const wchar_t *) = LOOK_UP("kernel32", "SetThreadDescription");
    HANDLE first = spawn(pinger, NULL), second = spawn(ponger, NULL);
    describe(first, L"the pinger");
    WaitForMultipleObjects(2, (HANDLE[]){first, second}, TRUE, INFINITE);
}

static void *main_fiber;

static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        SwitchToFiber(main_fiber);
    leaf();
}

static void WINAPI fiber_body(void *depth)
{
    for (;;)
        descend((INT_PTR)depth);
}

static void resume(void *fiber)
{
    SwitchToFiber(fiber);
    leaf();
}

static void fibers(void)
{
    main_fiber = ConvertThreadToFiber(NULL);
    void *shallow = CreateFiber(0, fiber_body, (void *)0),
         *deep = CreateFiber(0, fiber_body, (void *)3);
    for (int i = 0; i < rounds; i++) {
        resume(shallow);
        resume(deep);
    }
    DeleteFiber(deep);
}

static DWORD WINAPI take_turns(void *parity)
{
    for (int i = 0; i < rounds; i++) {
        while (turn % 2 != (INT_PTR)parity)
            continue;
        leaf();
        turn++;
    }
    return 0;
}

static void spin(void)
{
    HANDLE other = spawn(take_turns, (void *)1);
    take_turns((void *)0);
    await(other);
}

static CRITICAL_SECTION left, right;

static DWORD WINAPI await_completion(void *port)
{
    OVERLAPPED_ENTRY entry;
    ULONG count;
    return GetQueuedCompletionStatusEx(port, &entry, 1, &count, INFINITE, FALSE);
}

static DWORD WINAPI lock_backwards(void *unused)
{
    CreateMutexA(NULL, TRUE, NULL);
    EnterCriticalSection(&right);
    EnterCriticalSection(&left);
    return 0;
}

static void lock_forwards(void)
{
    InitializeCriticalSection(&left);
    InitializeCriticalSection(&right);
    EnterCriticalSection(&left);
    CloseHandle(spawn(lock_backwards, NULL));
    CloseHandle(spawn(await_completion, CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 0)));
    Sleep(1);
    EnterCriticalSection(&right);
}

static void sleep_a_day(void)
{
    ULONGLONG start = GetTickCount64();
    Sleep(86400000);
    total = (GetTickCount64() - start) / 1000;
}

static void count_processors(void)
{
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    DWORD_PTR mask = SetThreadAffinityMask(GetCurrentThread(), 1);
    total = __builtin_popcountll(mask) == (int)info.dwNumberOfProcessors
                ? __builtin_popcountll(mask)
                : -1;
}

static DWORD WINAPI outlive(void *main_thread)
{
    await(main_thread);
    return 7;
}

static void leave_early(void)
{
    spawn(outlive, OpenThread(SYNCHRONIZE, FALSE, GetCurrentThreadId()));
    ExitThread(1);
}

static void WINAPI say_farewell(void *text)
{
    puts(text);
    fflush(stdout);
}

static void leave_a_value(void) { FlsSetValue(FlsAlloc(say_farewell), "farewell"); }

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"switches", switches},   {"fibers", fibers},
                  {"spin", spin},           {"deadlock", lock_forwards},
                  {"sleep", sleep_a_day},   {"processors", count_processors},
                  {"outlive", leave_early}, {"fls", leave_a_value}};
    rounds = argc > 2 ? atoi(argv[2]) : 0;
    for (unsigned i = 0; i < COUNT_OF(scenes); i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    printf("%ld\n", total);
    return 0;
}

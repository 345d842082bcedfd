// ntdll's forms of starting a thread, of its attributes, and of one-time initialisation.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "check.h"

#define NT(name, ...)                                                                              \
    ((ULONG(WINAPI *)())(void *)GetProcAddress(GetModuleHandleA("ntdll.dll"), #name))(__VA_ARGS__)

enum { BASIC = 0, BASE_PRIORITY = 3, AFFINITY = 4, START_ADDRESS = 9, SUSPEND_COUNT = 35 };

typedef struct Basic {
    ULONG status;
    NT_TIB *teb;
    ULONG_PTR process, thread, affinity;
    LONG priority, increment;
} Basic;

static DWORD WINAPI echo(void *parameter) { return *(DWORD *)parameter; }

static void threads(void)
{
    HANDLE thread;
    DWORD code = 42;
    SIZE_T none = 0;
    CHECK_EQ(NT(NtCreateThreadEx, &thread, THREAD_ALL_ACCESS, NULL, GetCurrentProcess(), echo,
                &code, 1, none, none, none, NULL),
             0);

    LONG increment = 2;
    ULONG_PTR mask = 1;
    CHECK_EQ(NT(NtSetInformationThread, thread, BASE_PRIORITY, &increment, sizeof increment), 0);
    CHECK_EQ(NT(NtSetInformationThread, thread, AFFINITY, &mask, sizeof mask), 0);
    CHECK_EQ(GetThreadPriority(thread), THREAD_PRIORITY_HIGHEST);

    Basic basic;
    ULONG size = 0, count = 0;
    void *start = NULL;
    CHECK_EQ(NT(NtQueryInformationThread, thread, BASIC, &basic, sizeof basic, &size), 0);
    CHECK(size == sizeof basic && basic.status == STILL_ACTIVE);
    if (!under_wine()) // Wine knows a thread's TEB only some time after its creation
        CHECK(basic.teb->Self == basic.teb);
    CHECK(basic.process == GetCurrentProcessId() && basic.thread == GetThreadId(thread));
    CHECK(basic.affinity == 1 && basic.increment == 2);
    CHECK_EQ(NT(NtQueryInformationThread, thread, START_ADDRESS, &start, sizeof start, NULL), 0);
    CHECK(start == (void *)echo);
    CHECK_EQ(NT(NtQueryInformationThread, thread, SUSPEND_COUNT, &count, sizeof count, NULL), 0);
    CHECK_EQ(count, 1);
    CHECK_EQ(NT(NtQueryInformationThread, NULL, BASIC, &basic, sizeof basic, NULL), 0xc0000008);

    ResumeThread(thread);
    WaitForSingleObject(thread, INFINITE);
    NT(NtQueryInformationThread, thread, BASIC, &basic, sizeof basic, NULL);
    CHECK_EQ(basic.status, 42);
}

static ULONG WINAPI fail_at_first(INIT_ONCE *once, void *attempts, void **context)
{
    (void)once;
    *context = attempts;
    return ++*(int *)attempts > 1;
}

static void once(void)
{
    INIT_ONCE first = INIT_ONCE_STATIC_INIT, second = INIT_ONCE_STATIC_INIT;
    int attempts = 0;
    void *context = NULL;
    CHECK_EQ(NT(RtlRunOnceExecuteOnce, &first, fail_at_first, &attempts, &context), 0xc0000001);
    for (int i = 0; i < 2; i++)
        CHECK_EQ(NT(RtlRunOnceExecuteOnce, &first, fail_at_first, &attempts, &context), 0);
    CHECK(attempts == 2 && context == &attempts);

    CHECK_EQ(NT(RtlRunOnceBeginInitialize, &second, 0, &context), STATUS_PENDING);
    CHECK_EQ(NT(RtlRunOnceComplete, &second, 0, &first), 0);
    CHECK_EQ(NT(RtlRunOnceBeginInitialize, &second, 0, &context), 0);
    CHECK(context == &first);
}

int main(void)
{
    threads();
    once();
    return checks_done();
}

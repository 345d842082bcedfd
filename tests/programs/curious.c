// Asks for everything that could differ between two runs, prints it, and turns it into work.
#define _CRT_RAND_S
#include <intrin.h>
#include <io.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <windows.h>

static volatile LONG work, turns;

static void absorb(const char *what, const void *data, size_t size)
{
    unsigned hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + ((const unsigned char *)data)[i];
    printf("%s %08x\n", what, hash);
    for (unsigned i = 0; i < hash % 1009; i++)
        work++;
}

#define VALUE(expression)                                                                          \
    do {                                                                                           \
        __auto_type value = expression;                                                            \
        absorb(#expression, &value, sizeof value);                                                 \
    } while (0)

// The expression fills in `out`.
#define FILLED(Type, expression)                                                                   \
    do {                                                                                           \
        static Type out[1024];                                                                     \
        expression;                                                                                \
        absorb(#expression, out, sizeof out);                                                      \
    } while (0)

static DWORD WINAPI race(void *weight)
{
    for (int i = 0; i < 100000; i++)
        turns = turns * 3 + (LONG)(size_t)weight;
    return 0;
}

static void files(void)
{
    HANDLE file = CreateFileA("data/b.txt", GENERIC_READ, 7, NULL, OPEN_EXISTING, 0, NULL);
    VALUE(file);
    FILLED(BY_HANDLE_FILE_INFORMATION, GetFileInformationByHandle(file, out));
    FILLED(char, GetFinalPathNameByHandleA(file, out, 1024, 0));
    FILLED(struct stat, stat("data/a.txt", out));
    FILLED(struct stat, stat("data", out));
    FILLED(WIN32_FIND_DATAA, HANDLE search = FindFirstFileA("data\\*", out);
           for (int i = 1; FindNextFileA(search, out + i); i++) continue);
    FILLED(ULARGE_INTEGER, GetDiskFreeSpaceExA(".", out, out + 1, out + 2));
    FILLED(DWORD, GetVolumeInformationA(NULL, NULL, 0, out, out + 1, out + 2, NULL, 0));
    FILLED(char, GetModuleFileNameA(NULL, out, 1024));
    FILLED(char, GetCurrentDirectoryA(1024, out));
    FILLED(char, GetFullPathNameA("..\\..\\x", 1024, out, NULL));
    FILLED(char, GetTempPathA(1024, out); GetTempFileNameA(out, "a", 0, out + 512));
}

static void standard_handles(void)
{
    for (int fd = 0; fd < 3; fd++) {
        VALUE(GetFileType((HANDLE)_get_osfhandle(fd)));
        VALUE(_isatty(fd));
        FILLED(struct stat, fstat(fd, out));
    }
    for (DWORD got = 1; got;)
        FILLED(char, ReadFile(GetStdHandle(STD_INPUT_HANDLE), out, 1024, &got, NULL); VALUE(got));
}

int main(int count, char **words)
{
    absorb("program", words[0], strlen(words[0]));
    for (char **variable = _environ; *variable; variable++)
        absorb("variable", *variable, strlen(*variable));
    VALUE(&count);
    VALUE(malloc(100));
    VALUE(GetProcAddress(GetModuleHandleA("kernel32"), "Beep"));
    VALUE(GetCurrentProcessId() + GetCurrentThreadId());
    VALUE(time(NULL));
    VALUE(clock() + GetTickCount());
    VALUE(__rdtsc());
    VALUE(sin(1e22 + work) + pow(1.1, work % 99) + tanh(1.0 / work));
    FILLED(LARGE_INTEGER, Sleep(5); QueryPerformanceCounter(out));
    FILLED(SYSTEMTIME, GetLocalTime(out));
    FILLED(FILETIME, GetProcessTimes(GetCurrentProcess(), out, out + 1, out + 2, out + 3));
    FILLED(TIME_ZONE_INFORMATION, GetTimeZoneInformation(out));
    FILLED(char, strncpy(out, setlocale(LC_ALL, ""), 1000));
    FILLED(char, GetUserNameA(out, &(DWORD){99}); GetComputerNameA(out + 99, &(DWORD){99}));
    FILLED(SYSTEM_INFO, GetSystemInfo(out));
    FILLED(MEMORYSTATUSEX, out->dwLength = sizeof *out; GlobalMemoryStatusEx(out));
    FILLED(int, __cpuid(out, 1));
    FILLED(unsigned, rand_s(out); __asm__ volatile("rdrand %0" : "=r"(out[1])));
    files();
    standard_handles();

    HANDLE threads[3];
    for (size_t i = 0; i < 3; i++)
        threads[i] = CreateThread(NULL, 0, race, (void *)i, 0, NULL);
    WaitForMultipleObjects(3, threads, TRUE, INFINITE);
    VALUE(turns);
    return 0;
}

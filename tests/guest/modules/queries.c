// Finding modules and functions, and listing modules, for the program and Windows' own DLLs.
// flags: -lpsapi -lntdll
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "check.h"
#include <psapi.h>
#include <tlhelp32.h>
#include <winternl.h>

extern IMAGE_DOS_HEADER __ImageBase;
#define PROGRAM ((HMODULE)&__ImageBase)
#define FAILS(call, error) (CHECK(!(call)), CHECK_EQ(GetLastError(), error))

__declspec(dllexport) int exported_by_program = 5;

static void test_handles(void)
{
    HMODULE kernel32 = GetModuleHandleA("kernel32.dll"), found;
    char path[MAX_PATH];
    CHECK(GetModuleHandleA(NULL) == PROGRAM && GetModuleHandleW(L"QUERIES.exe") == PROGRAM);
    CHECK(kernel32 && GetModuleHandleW(L"KERNEL32") == kernel32);
    CHECK_EQ(((IMAGE_DOS_HEADER *)kernel32)->e_magic, IMAGE_DOS_SIGNATURE);
    FAILS(GetModuleHandleA("kernel32."), ERROR_MOD_NOT_FOUND);
    FAILS(GetModuleHandleA("shlwapi.dll"), ERROR_MOD_NOT_FOUND);
    found = LoadLibraryExA("shlwapi", NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    CHECK(found && GetModuleHandleA("shlwapi.dll") == found && FreeLibrary(found));
    GetModuleFileNameA(kernel32, path, sizeof path);
    CHECK(LoadLibraryA(path) == kernel32 && GetModuleHandleA(path) == kernel32);
    CHECK(GetProcAddress(LoadLibraryA("api-ms-win-core-synch-l1-2-0.dll"), "Sleep"));

    CHECK(GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, (char *)test_handles, &found));
    CHECK(found == PROGRAM);
    FAILS(GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, path, &found),
          ERROR_MOD_NOT_FOUND);
    CHECK(found == NULL);
    FAILS(LoadLibraryA("absent"), ERROR_MOD_NOT_FOUND);
    FAILS(LoadLibraryA("no\\such\\folder.dll"), ERROR_MOD_NOT_FOUND);
    FAILS(FreeLibrary((HMODULE)0x12340000), ERROR_MOD_NOT_FOUND);

    CHECK((void *)GetProcAddress(PROGRAM, "exported_by_program") == &exported_by_program);
    CHECK((void *)GetProcAddress(kernel32, "GetLastError") == GetLastError);
    FAILS(GetProcAddress(kernel32, "getlasterror"), ERROR_PROC_NOT_FOUND);
}

NTSTATUS NTAPI LdrLoadDll(WCHAR *path, ULONG *flags, UNICODE_STRING *name, HMODULE *module);
NTSTATUS NTAPI LdrGetDllHandle(WCHAR *path, ULONG *flags, UNICODE_STRING *name, HMODULE *module);
NTSTATUS NTAPI LdrGetProcedureAddress(HMODULE module, ANSI_STRING *name, ULONG ordinal,
                                      void **address);
NTSTATUS NTAPI LdrUnloadDll(HMODULE module);
IMAGE_NT_HEADERS *NTAPI RtlImageNtHeader(HMODULE module);

static void test_native_interface(void)
{
    UNICODE_STRING kernel32 = {16, 18, L"kernel32"}, absent = {12, 14, L"absent"};
    HMODULE loaded, found;
    void *address;
    CHECK(LdrLoadDll(NULL, NULL, &kernel32, &loaded) == 0 &&
          loaded == GetModuleHandleA("kernel32"));
    CHECK(LdrGetDllHandle(NULL, NULL, &kernel32, &found) == 0 && found == loaded);
    CHECK_EQ(LdrLoadDll(NULL, NULL, &absent, &found), (NTSTATUS)STATUS_DLL_NOT_FOUND);
    CHECK_EQ(LdrGetProcedureAddress(loaded, &(ANSI_STRING){5, 6, "Sleep"}, 0, &address), 0);
    CHECK(address == Sleep && LdrUnloadDll(loaded) == 0);
    CHECK((char *)RtlImageNtHeader(PROGRAM) == (char *)PROGRAM + __ImageBase.e_lfanew);
    CHECK(!RtlImageNtHeader((HMODULE)&absent));
}

static void test_file_names(void)
{
    char path[MAX_PATH], cut[5];
    WCHAR name[MAX_PATH];
    DWORD length = GetModuleFileNameA(NULL, path, sizeof path);
    CHECK_EQ(length, strlen(path));
    CHECK_STR(strrchr(path, '\\'), "\\queries.exe");
    CHECK(GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES);
    CHECK_EQ(GetModuleFileNameA(NULL, cut, sizeof cut), sizeof cut);
    CHECK_EQ(GetLastError(), ERROR_INSUFFICIENT_BUFFER);
    // Like Windows XP, Wine does not terminate it.
    CHECK((cut[4] == '\0' || under_wine()) && strncmp(cut, path, 4) == 0);
    CHECK_EQ(GetModuleBaseNameW(GetCurrentProcess(), NULL, name, MAX_PATH), 11);
    CHECK_WSTR(name, L"queries.exe");
}

// The PEB, psapi and a snapshot list the same modules.
static void test_lists(void)
{
    HMODULE modules[64];
    DWORD size, count = 0;
    CHECK(EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size));
    CHECK(modules[0] == PROGRAM && modules[1] == GetModuleHandleA("ntdll"));

    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPALL, 0);
    MODULEENTRY32W module = {.dwSize = sizeof module};
    PEB *peb = ((TEB *)NtCurrentTeb())->ProcessEnvironmentBlock;
    LIST_ENTRY *head = &peb->Ldr->InMemoryOrderModuleList, *link = head;
    for (BOOL more = Module32FirstW(snapshot, &module); more;
         more = Module32NextW(snapshot, &module)) {
        MODULEINFO information;
        link = link->Flink;
        LDR_DATA_TABLE_ENTRY *entry =
            CONTAINING_RECORD(link, LDR_DATA_TABLE_ENTRY, InMemoryOrderLinks);
        CHECK(module.hModule == modules[count++] && entry->DllBase == module.modBaseAddr);
        CHECK_WSTR(entry->FullDllName.Buffer, module.szExePath);
        CHECK(GetModuleInformation(GetCurrentProcess(), module.hModule, &information,
                                   sizeof information));
        CHECK_EQ(information.SizeOfImage, module.modBaseSize);
    }
    CHECK_EQ(GetLastError(), ERROR_NO_MORE_FILES);
    CHECK(count * sizeof(HMODULE) == size && link->Flink == head && head->Blink == link);

    PROCESSENTRY32 process = {.dwSize = sizeof process};
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    for (BOOL more = Process32First(snapshot, &process);
         more && process.th32ProcessID != GetCurrentProcessId();)
        more = Process32Next(snapshot, &process);
    CHECK_STR(process.szExeFile, "queries.exe");
    for (BOOL more = Thread32First(snapshot, &thread);
         more && thread.th32ThreadID != GetCurrentThreadId();)
        more = Thread32Next(snapshot, &thread);
    CHECK_EQ(thread.th32OwnerProcessID, GetCurrentProcessId());
    CHECK(CloseHandle(snapshot));
}

// MinGW has no processsnapshot.h.
typedef struct {
    DWORD status;
    void *peb;
    ULONG_PTR affinity;
    DWORD base_priority, id, parent_id, flags;
    FILETIME times[4];
    DWORD priority_class;
    ULONG_PTR virtual_sizes[2];
    DWORD faults;
    ULONG_PTR counters[9];
    DWORD execute_flags;
    WCHAR path[MAX_PATH];
} PssProcessInformation;

static void test_process_information(void)
{
    PROCESS_BASIC_INFORMATION basic;
    SYSTEM_BASIC_INFORMATION machine;
    SYSTEM_INFO system;
    HANDLE self = GetCurrentProcess(), snapshot;
    GetSystemInfo(&system);
    CHECK_EQ(NtQuerySystemInformation(SystemBasicInformation, &machine, sizeof machine, NULL), 0);
    CHECK_EQ(machine.NumberOfProcessors, system.dwNumberOfProcessors);
    CHECK_EQ(NtQueryInformationProcess(self, ProcessBasicInformation, &basic, sizeof basic, NULL),
             0);
    CHECK_EQ(basic.UniqueProcessId, GetCurrentProcessId());
    CHECK(basic.PebBaseAddress == ((TEB *)NtCurrentTeb())->ProcessEnvironmentBlock);
    DWORD ids[256], size, found = 0;
    CHECK(EnumProcesses(ids, sizeof ids, &size));
    for (DWORD i = 0; i < size / sizeof *ids; i++)
        found += ids[i] == GetCurrentProcessId();
    CHECK_EQ(found, 1);
    if (under_wine()) // which has no snapshots
        return;

    HMODULE kernel32 = GetModuleHandleA("kernel32.dll");
    DWORD(WINAPI * capture)
    (HANDLE, DWORD, DWORD, HANDLE *) = (void *)GetProcAddress(kernel32, "PssCaptureSnapshot");
    DWORD(WINAPI * query)
    (HANDLE, DWORD, void *, DWORD) = (void *)GetProcAddress(kernel32, "PssQuerySnapshot");
    DWORD(WINAPI * release)(HANDLE, HANDLE) = (void *)GetProcAddress(kernel32, "PssFreeSnapshot");
    PssProcessInformation process;
    WCHAR path[MAX_PATH];
    CHECK(!capture(self, 0, 0, &snapshot) && !query(snapshot, 0, &process, sizeof process));
    CHECK(process.status == STILL_ACTIVE && process.id == GetCurrentProcessId());
    CHECK_EQ(process.parent_id, basic.InheritedFromUniqueProcessId);
    CHECK_EQ(process.priority_class, NORMAL_PRIORITY_CLASS);
    GetModuleFileNameW(NULL, path, MAX_PATH);
    CHECK_WSTR(process.path, path);
    CHECK(!release(self, snapshot) && release(self, snapshot) == ERROR_INVALID_HANDLE);
}

int main(void)
{
    test_handles();
    test_native_interface();
    test_file_names();
    test_lists();
    test_process_information();
    return checks_done();
}

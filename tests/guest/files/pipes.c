// Pipes, and child processes. The children are this program, with an argument.
#include "files.h"

#include <stdlib.h>
#include <tlhelp32.h>

#define PIPE_NAME "\\\\.\\pipe\\peprof-test"

enum { BULK_BYTES = 100000 };

static DWORD WINAPI write_bulk(void *pipe)
{
    static char bulk[BULK_BYTES];
    DWORD done;
    WriteFile(pipe, bulk, sizeof bulk, &done, NULL);
    CloseHandle(pipe);
    return done;
}

static void anonymous_pipes(void)
{
    HANDLE in, out;
    DWORD available, total = 0;
    CHECK(CreatePipe(&in, &out, NULL, 0) && GetFileType(in) == FILE_TYPE_PIPE);
    CHECK(write_text(out, "ab") && write_text(out, "cd"));
    CHECK(PeekNamedPipe(in, NULL, 0, NULL, &available, NULL) && available == 4);
    CHECK_STR(read_text(in, 3), "abc");
    CHECK_STR(read_text(in, 100), "d");
    CHECK_FAILS(write_text(in, "x"), ERROR_ACCESS_DENIED);
    CreateThread(NULL, 0, write_bulk, out, 0, NULL);
    char buffer[3000];
    while (ReadFile(in, buffer, sizeof buffer, &available, NULL))
        total += available;
    CHECK(GetLastError() == ERROR_BROKEN_PIPE && total == BULK_BYTES);
    CHECK(CreatePipe(&in, &out, NULL, 0) && CloseHandle(in));
    CHECK_FAILS(write_text(out, "x"), ERROR_NO_DATA);
}

static void named_pipes(void)
{
    CHECK_NO_HANDLE(open_file(PIPE_NAME, READ_WRITE, OPEN_EXISTING, 0), ERROR_FILE_NOT_FOUND);
    HANDLE server = CreateNamedPipeA(PIPE_NAME, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED,
                                     PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE, 1, 64, 64, 0, NULL);
    OVERLAPPED pending = {.hEvent = CreateEventA(NULL, TRUE, FALSE, NULL)};
    DWORD done;
    CHECK_FAILS(ConnectNamedPipe(server, &pending), ERROR_IO_PENDING);
    CHECK_FAILS(GetOverlappedResult(server, &pending, &done, FALSE), ERROR_IO_INCOMPLETE);
    CHECK(WaitNamedPipeA(PIPE_NAME, 1));
    HANDLE client = open_file(PIPE_NAME, READ_WRITE, OPEN_EXISTING, 0);
    CHECK(GetOverlappedResult(server, &pending, &done, TRUE));
    CHECK_NO_HANDLE(open_file(PIPE_NAME, READ_WRITE, OPEN_EXISTING, 0), ERROR_PIPE_BUSY);
    CHECK_FAILS(WaitNamedPipeA(PIPE_NAME, 1), ERROR_SEM_TIMEOUT);
    CHECK_FAILS(ConnectNamedPipe(server, &pending), ERROR_PIPE_CONNECTED);
    CHECK(GetNamedPipeInfo(server, &done, NULL, NULL, NULL) &&
          done == (PIPE_SERVER_END | PIPE_TYPE_MESSAGE));

    char buffer[16] = "";
    CHECK(write_text(client, "first") && write_text(client, "second"));
    CHECK_FAILS(ReadFile(server, buffer, 3, NULL, &pending), ERROR_MORE_DATA);
    CHECK(ReadFile(server, buffer + 3, 10, &done, &pending) && done == 2);
    CHECK_STR(buffer, "first");
    CHECK(ReadFile(server, buffer, 10, &done, &pending) && done == 6);
    CHECK_FAILS(ReadFile(server, buffer, 10, NULL, &pending), ERROR_IO_PENDING);
    CHECK(CancelIoEx(server, &pending));
    CHECK_FAILS(GetOverlappedResult(server, &pending, &done, TRUE), ERROR_OPERATION_ABORTED);
    CHECK_FAILS(CancelIoEx(server, &pending), ERROR_NOT_FOUND);

    HANDLE port = CreateIoCompletionPort(server, NULL, 42, 0);
    ULONG_PTR key;
    OVERLAPPED *which;
    CHECK_FAILS(ReadFile(server, buffer, 10, NULL, &pending), ERROR_IO_PENDING);
    CHECK(write_text(client, "port") &&
          GetQueuedCompletionStatus(port, &done, &key, &which, INFINITE));
    CHECK(done == 4 && key == 42 && which == &pending);
    CHECK(SetFileCompletionNotificationModes(server, FILE_SKIP_COMPLETION_PORT_ON_SUCCESS));
    CHECK(WriteFile(server, "back", 4, NULL, &pending));
    CHECK_FAILS(GetQueuedCompletionStatus(port, &done, &key, &which, 0), WAIT_TIMEOUT);
    CHECK_STR(read_text(client, 10), "back");
    CHECK(DisconnectNamedPipe(server));
    CHECK_FAILS(read_text(client, 10), ERROR_PIPE_NOT_CONNECTED);
}

static int run_as_child(char **arguments)
{
    if (strcmp(arguments[0], "sleep") == 0)
        Sleep(INFINITE);
    if (strcmp(arguments[0], "write") == 0)
        return write_text((HANDLE)(INT_PTR)atoi(arguments[1]), "inherited") ? 0 : 1;
    char value[32] = "", line[128];
    GetEnvironmentVariableA("GIVEN", value, sizeof value);
    sprintf(line, "%s|%s|%s|%d", arguments[0], read_text(GetStdHandle(STD_INPUT_HANDLE), 100),
            value, exists("marker"));
    write_text(GetStdHandle(STD_OUTPUT_HANDLE), line);
    return 0x12345678;
}

static PROCESS_INFORMATION start(const char *arguments, DWORD flags, char *environment,
                                 const char *directory, STARTUPINFOA *startup)
{
    char program[MAX_PATH], line[2 * MAX_PATH];
    GetModuleFileNameA(NULL, program, sizeof program);
    sprintf(line, "\"%s\" %s", program, arguments);
    PROCESS_INFORMATION child;
    CHECK(CreateProcessA(NULL, line, NULL, NULL, TRUE, flags, environment, directory,
                         startup ? startup : &(STARTUPINFOA){.cb = sizeof *startup}, &child));
    return child;
}

static DWORD exit_code(PROCESS_INFORMATION child)
{
    DWORD code;
    CHECK(WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0 &&
          GetExitCodeProcess(child.hProcess, &code));
    return code;
}

static void redirected_child(void)
{
    SECURITY_ATTRIBUTES inherit = {sizeof inherit, NULL, TRUE};
    STARTUPINFOA startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    HANDLE to_child, from_child;
    CreatePipe(&startup.hStdInput, &to_child, &inherit, 0);
    CreatePipe(&from_child, &startup.hStdOutput, &inherit, 0);
    CreateDirectoryA("there", NULL);
    make_file("there/marker", "");
    PROCESS_INFORMATION child = start("\"two words\"", 0, "GIVEN=value\0", "there", &startup);
    CHECK(CloseHandle(startup.hStdOutput) && write_text(to_child, "input"));
    CHECK_STR(read_text(from_child, 100), "two words|input|value|1");
    CHECK_FAILS(read_text(from_child, 100), ERROR_BROKEN_PIPE);
    CHECK_EQ(exit_code(child), 0x12345678);
    CHECK(GetProcessId(child.hProcess) == child.dwProcessId &&
          child.dwProcessId != GetCurrentProcessId());
}

static void child_killed_while_reading(void)
{
    STARTUPINFOA startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    HANDLE to_child;
    CreatePipe(&startup.hStdInput, &to_child, NULL, 0);
    SetHandleInformation(startup.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    PROCESS_INFORMATION child = start("read", 0, NULL, NULL, &startup);
    CHECK(CloseHandle(startup.hStdInput) &&
          WaitForSingleObject(child.hProcess, 100) == WAIT_TIMEOUT);
    CHECK(TerminateProcess(child.hProcess, 1) && exit_code(child) == 1);
    if (!under_wine()) // Wine signals the process before it has closed its handles
        CHECK_FAILS(write_text(to_child, "x"), ERROR_NO_DATA);
}

static void inherited_handles(void)
{
    SECURITY_ATTRIBUTES inherit = {sizeof inherit, NULL, TRUE};
    HANDLE in, out;
    for (int i = 0; i < 20; i++) // so that none of the child's own handles has the pipe's value
        CreateEventA(NULL, FALSE, FALSE, NULL);
    CreatePipe(&in, &out, &inherit, 0);
    char arguments[32];
    sprintf(arguments, "write %d", (int)(INT_PTR)out);
    CHECK_EQ(exit_code(start(arguments, 0, NULL, NULL, NULL)), 0);
    CHECK_STR(read_text(in, 100), "inherited");

    STARTUPINFOEXA startup = {.StartupInfo.cb = sizeof startup};
    SIZE_T size = 0;
    CHECK_FAILS(InitializeProcThreadAttributeList(NULL, 1, 0, &size), ERROR_INSUFFICIENT_BUFFER);
    startup.lpAttributeList = malloc(size);
    CHECK(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size));
    CHECK(UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                    &in, sizeof in, NULL, NULL));
    CHECK_EQ(
        exit_code(start(arguments, EXTENDED_STARTUPINFO_PRESENT, NULL, NULL, &startup.StartupInfo)),
        1);
}

static void check_listed(PROCESS_INFORMATION child)
{
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS | TH32CS_SNAPTHREAD, 0);
    PROCESSENTRY32 process = {.dwSize = sizeof process};
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    for (BOOL more = Process32First(snapshot, &process);
         more && process.th32ProcessID != child.dwProcessId;)
        more = Process32Next(snapshot, &process);
    for (BOOL more = Thread32First(snapshot, &thread);
         more && thread.th32ThreadID != child.dwThreadId;)
        more = Thread32Next(snapshot, &thread);
    CHECK_STR(process.szExeFile, "pipes.exe");
    CHECK_EQ(process.th32ParentProcessID, GetCurrentProcessId());
    CHECK_EQ(thread.th32OwnerProcessID, child.dwProcessId);
}

static void ended_children(void)
{
    PROCESS_INFORMATION child = start("sleep", CREATE_SUSPENDED, NULL, NULL, NULL);
    DWORD code;
    CHECK(GetExitCodeProcess(child.hProcess, &code) && code == STILL_ACTIVE);
    CHECK(ResumeThread(child.hThread) == 1 &&
          WaitForSingleObject(child.hProcess, 10) == WAIT_TIMEOUT);
    check_listed(child);
    CHECK(TerminateProcess(OpenProcess(PROCESS_TERMINATE, FALSE, child.dwProcessId), 7));
    CHECK_EQ(exit_code(child), 7);

    HANDLE job = CreateJobObjectA(NULL, NULL);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts;
    BOOL member;
    child = start("sleep", CREATE_SUSPENDED, NULL, NULL, NULL);
    CHECK(SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits));
    CHECK(AssignProcessToJobObject(job, child.hProcess) &&
          IsProcessInJob(child.hProcess, job, &member) && member);
    CHECK(QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &counts,
                                    sizeof counts, NULL));
    CHECK(counts.ActiveProcesses == 1 && CloseHandle(job));
    CHECK_EQ(exit_code(child), 0);

    STARTUPINFOA startup = {.cb = sizeof startup};
    CHECK_FAILS(
        CreateProcessA("none.exe", NULL, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &child),
        ERROR_FILE_NOT_FOUND);
}

int main(int count, char **arguments)
{
    if (count > 1)
        return run_as_child(arguments + 1);
    anonymous_pipes();
    named_pipes();
    redirected_child();
    child_killed_while_reading();
    inherited_handles();
    ended_children();
    return checks_done();
}

// Files by handle: opening, sharing, reading, locks, information, mappings and the kernel's calls.
#include "files.h"

#include <winternl.h>

static void dispositions(void)
{
    static const struct {
        DWORD disposition;
        int if_missing, if_present;
        DWORD size;
    } rows[] = {
        {CREATE_NEW, 0, ERROR_FILE_EXISTS, INVALID_FILE_SIZE},
        {CREATE_ALWAYS, 0, ERROR_ALREADY_EXISTS, 0},
        {OPEN_EXISTING, ERROR_FILE_NOT_FOUND, 0, 3},
        {OPEN_ALWAYS, 0, ERROR_ALREADY_EXISTS, 3},
        {TRUNCATE_EXISTING, ERROR_FILE_NOT_FOUND, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        HANDLE file = open_file("f", READ_WRITE, rows[i].disposition, 0);
        CHECK_EQ(GetLastError(), rows[i].if_missing);
        CloseHandle(file);
        make_file("f", "abc");
        file = open_file("f", READ_WRITE, rows[i].disposition, 0);
        CHECK_EQ(GetLastError(), rows[i].if_present);
        CHECK_EQ(GetFileSize(file, NULL), rows[i].size);
        CloseHandle(file);
        CHECK(DeleteFileA("f"));
    }
}

static void sharing(void)
{
    HANDLE file = CreateFileA("f", GENERIC_READ, FILE_SHARE_READ, NULL, CREATE_NEW, 0, NULL), copy;
    CHECK_NO_HANDLE(open_file("f", GENERIC_WRITE, OPEN_EXISTING, 0), ERROR_SHARING_VIOLATION);
    CHECK_NO_HANDLE(CreateFileA("f", GENERIC_READ, 0, NULL, OPEN_EXISTING, 0, NULL),
                    ERROR_SHARING_VIOLATION);
    CHECK_FAILS(DeleteFileA("f"), ERROR_SHARING_VIOLATION);
    CHECK_FAILS(MoveFileA("f", "g"), ERROR_SHARING_VIOLATION);
    CHECK_FAILS(write_text(file, "x"), ERROR_ACCESS_DENIED);
    CHECK_STR(contents("f"), "");
    CloseHandle(file);
    CHECK_FAILS(CloseHandle(file), ERROR_INVALID_HANDLE);

    file = open_file("f", READ_WRITE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE);
    HANDLE self = GetCurrentProcess();
    CHECK(DuplicateHandle(self, file, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS));
    CHECK(write_text(file, "ab") && SetFilePointer(copy, 0, NULL, FILE_CURRENT) == 2);
    DWORD flags;
    CHECK(GetHandleInformation(copy, &flags) && flags == HANDLE_FLAG_INHERIT);
    CHECK(SetHandleInformation(copy, 3, HANDLE_FLAG_PROTECT_FROM_CLOSE) && !CloseHandle(copy));
    CHECK(CloseHandle(file) && exists("f"));
    CHECK(SetHandleInformation(copy, 3, 0) && CloseHandle(copy) && !exists("f"));
}

static void CALLBACK note_completion(DWORD error, DWORD size, OVERLAPPED *overlapped)
{
    overlapped->hEvent = (HANDLE)(UINT_PTR)(error + size);
}

static void transfers(void)
{
    HANDLE file = open_file("f", READ_WRITE, CREATE_ALWAYS, 0);
    CHECK(write_text(file, "0123456789") && FlushFileBuffers(file));
    CHECK_EQ(GetFileType(file), FILE_TYPE_DISK);
    CHECK_EQ(SetFilePointer(file, -4, NULL, FILE_END), 6);
    CHECK_STR(read_text(file, 100), "6789");
    CHECK_STR(read_text(file, 100), "");
    CHECK_FAILS(SetFilePointer(file, -11, NULL, FILE_CURRENT) != INVALID_SET_FILE_POINTER,
                ERROR_NEGATIVE_SEEK);
    LONG high = 1;
    CHECK(SetFilePointer(file, 5, &high, FILE_BEGIN) == 5 && high == 1);
    char buffer[8];
    DWORD done;
    CHECK(ReadFile(file, buffer, 2, &done, &(OVERLAPPED){.Offset = 3}) && buffer[1] == '4');
    CHECK(SetEndOfFile(file) && GetFileSize(file, NULL) == 5);
    CHECK_FAILS(ReadFile(file, buffer, 2, &done, &(OVERLAPPED){.Offset = 5}), ERROR_HANDLE_EOF);
    CHECK_FAILS(ReadFile(file, (void *)16, 2, &done, &(OVERLAPPED){0}), ERROR_NOACCESS);

    HANDLE other = open_file("f", FILE_APPEND_DATA, OPEN_EXISTING, 0);
    CHECK(write_text(other, "+") && CloseHandle(other));
    CHECK_STR(contents("f"), "01234+");

    other = open_file("f", READ_WRITE, OPEN_EXISTING, FILE_FLAG_OVERLAPPED);
    OVERLAPPED at = {.Offset = 4, .hEvent = CreateEventA(NULL, TRUE, FALSE, NULL)};
    ReadFile(other, buffer, 8, NULL, &at);
    CHECK(GetOverlappedResult(other, &at, &done, TRUE) && done == 2);
    CHECK_EQ(WaitForSingleObject(at.hEvent, 0), WAIT_OBJECT_0);
    OVERLAPPED by_routine = {.Offset = 1};
    CHECK(ReadFileEx(other, buffer, 3, &by_routine, note_completion) && !by_routine.hEvent);
    CHECK(SleepEx(INFINITE, TRUE) == WAIT_IO_COMPLETION && by_routine.hEvent == (HANDLE)3);

    CHECK(LockFile(file, 2, 0, 4, 0));
    CHECK_FAILS(LockFileEx(other, LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &at), ERROR_LOCK_VIOLATION);
    if (!under_wine()) // Wine's locks do not keep readers out
        CHECK_FAILS(ReadFile(other, buffer, 1, NULL, &at), ERROR_LOCK_VIOLATION);
    // Wine has one error for all that goes wrong with locks.
    CHECK_FAILS(UnlockFile(file, 2, 0, 3, 0),
                under_wine() ? ERROR_LOCK_VIOLATION : ERROR_NOT_LOCKED);
    if (!under_wine()) // Wine cannot wait for a lock in the background
        CHECK_FAILS(LockFileEx(other, 0, 0, 1, 0, &at), ERROR_IO_PENDING);
    CHECK(UnlockFile(file, 2, 0, 4, 0));
    if (!under_wine())
        CHECK(GetOverlappedResult(other, &at, &done, FALSE) && UnlockFileEx(other, 0, 1, 0, &at));
    CloseHandle(other);
    CloseHandle(file);

    file = open_file("NUL", READ_WRITE, OPEN_EXISTING, 0);
    CHECK(write_text(file, "gone") && GetFileType(file) == FILE_TYPE_CHAR &&
          !GetConsoleMode(file, &done));
    CHECK_STR(read_text(file, 4), "");
    CHECK_FAILS(GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &done), ERROR_INVALID_HANDLE);
    CHECK_EQ(GetFileType(GetStdHandle(STD_OUTPUT_HANDLE)), FILE_TYPE_PIPE);
}

static void information(void)
{
    HANDLE file = open_file("f", READ_WRITE | DELETE, OPEN_EXISTING, 0);
    FILETIME time = {0x12345678, 0x01c00000};
    CHECK(SetFileTime(file, NULL, NULL, &time));
    WIN32_FILE_ATTRIBUTE_DATA by_name;
    CHECK(GetFileAttributesExA("f", GetFileExInfoStandard, &by_name) && by_name.nFileSizeLow == 6);
    CHECK_EQ(CompareFileTime(&by_name.ftLastWriteTime, &time), 0);
    CHECK(CreateHardLinkA("link", "f", NULL));
    HANDLE link = open_file("link", 0, OPEN_EXISTING, 0);
    BY_HANDLE_FILE_INFORMATION a, b;
    CHECK(GetFileInformationByHandle(file, &a) && GetFileInformationByHandle(link, &b));
    CHECK(a.nNumberOfLinks == 2 && a.nFileIndexLow == b.nFileIndexLow && a.nFileSizeLow == 6);
    CloseHandle(link);

    FILE_BASIC_INFO basic;
    FILE_STANDARD_INFO standard;
    CHECK(GetFileInformationByHandleEx(file, FileBasicInfo, &basic, sizeof basic));
    CHECK(basic.LastWriteTime.LowPart == time.dwLowDateTime &&
          basic.FileAttributes == FILE_ATTRIBUTE_ARCHIVE);
    CHECK(SetFileInformationByHandle(file, FileEndOfFileInfo, &(LONGLONG){100}, 8));
    CHECK(GetFileInformationByHandleEx(file, FileStandardInfo, &standard, sizeof standard));
    CHECK(standard.EndOfFile.QuadPart == 100 && !standard.Directory);
    CHECK_FAILS(GetFileInformationByHandleEx(file, FileStandardInfo, &standard, 8),
                ERROR_BAD_LENGTH);

    struct {
        FILE_RENAME_INFO info;
        WCHAR more[MAX_PATH];
    } rename = {0};
    rename.info.FileNameLength =
        2 * GetFullPathNameW(L"renamed", MAX_PATH, rename.info.FileName, NULL);
    CHECK(SetFileInformationByHandle(file, FileRenameInfo, &rename, sizeof rename) &&
          exists("renamed"));
    CHECK(SetFileInformationByHandle(file, FileDispositionInfo, &(BOOLEAN){TRUE}, 1));
    CHECK(CloseHandle(file) && !exists("renamed") && !exists("f") && exists("link"));
}

static void mappings(void)
{
    HANDLE file = open_file("m", READ_WRITE, CREATE_NEW, 0);
    CHECK_FAILS(CreateFileMappingA(file, NULL, PAGE_READONLY, 0, 0, NULL), ERROR_FILE_INVALID);
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, 0x11000, NULL);
    CHECK_EQ(GetFileSize(file, NULL), 0x11000);
    char *shared = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
    char *copy = MapViewOfFile(mapping, FILE_MAP_COPY, 0, 0x10000, 0);
    strcpy(shared, "mapped");
    strcpy(shared + 0x10000, "far");
    CHECK(FlushViewOfFile(shared, 0));
    CHECK_STR(read_text(file, 6), "mapped");
    CHECK_STR(copy, "far");
    *copy = 'c';
    CHECK_STR(shared + 0x10000, "far");
    CHECK_FAILS(MapViewOfFile(mapping, FILE_MAP_READ, 0, 0x1000, 0), ERROR_MAPPED_ALIGNMENT);
    CHECK(!MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0x20000));
    CHECK_FAILS(SetEndOfFile(file), ERROR_USER_MAPPED_FILE);
    CHECK(CloseHandle(mapping) && UnmapViewOfFile(shared) && UnmapViewOfFile(copy) &&
          SetEndOfFile(file));
    CHECK_FAILS(UnmapViewOfFile(shared), ERROR_INVALID_ADDRESS);
    mapping = CreateFileMappingA(file, NULL, PAGE_READONLY, 0, 0, NULL);
    CHECK_FAILS(MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0), ERROR_ACCESS_DENIED);
    CHECK_STR(MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0), "mapped");

    mapping =
        CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, 100, "peprof-memory");
    strcpy(MapViewOfFile(mapping, FILE_MAP_ALL_ACCESS, 0, 0, 0), "named");
    mapping = OpenFileMappingA(FILE_MAP_READ, FALSE, "peprof-memory");
    CHECK_STR(MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0), "named");
}

static LONG nt_create(HANDLE *file, HANDLE root, WCHAR *name, ULONG disposition, ULONG options,
                      IO_STATUS_BLOCK *result)
{
    UNICODE_STRING string = {2 * wcslen(name), 2 * wcslen(name), name};
    OBJECT_ATTRIBUTES object = {.Length = sizeof object,
                                .RootDirectory = root,
                                .ObjectName = &string,
                                .Attributes = OBJ_CASE_INSENSITIVE};
    DWORD access = SYNCHRONIZE | (options & FILE_DIRECTORY_FILE ? GENERIC_READ : READ_WRITE);
    return IMPORT("ntdll", "NtCreateFile")(file, access, &object, result, NULL, 0, SHARE_ALL,
                                           disposition, options | FILE_SYNCHRONOUS_IO_NONALERT,
                                           NULL, 0);
}

static void kernel_calls(void)
{
    const LONG collision = 0xc0000035, not_found = 0xc0000034, is_directory = 0xc00000ba,
               not_directory = 0xc0000103, end_of_file = 0xc0000011, no_more_files = 0x80000006;
    WCHAR path[MAX_PATH] = L"\\??\\";
    GetFullPathNameW(L"nt", MAX_PATH - 4, path + 4, NULL);
    HANDLE directory, file, other;
    IO_STATUS_BLOCK result;
    CHECK_EQ(nt_create(&directory, NULL, path, FILE_CREATE, FILE_DIRECTORY_FILE, &result), 0);
    CHECK_EQ(result.Information, FILE_CREATED);
    CHECK_EQ(nt_create(&other, NULL, path, FILE_OPEN, FILE_NON_DIRECTORY_FILE, &result),
             is_directory);
    CHECK_EQ(nt_create(&file, directory, L"x", FILE_OPEN, 0, &result), not_found);
    CHECK_EQ(nt_create(&file, directory, L"x", FILE_OPEN_IF, 0, &result), 0);
    CHECK_EQ(nt_create(&other, directory, L"X", FILE_CREATE, 0, &result), collision);
    CHECK_EQ(nt_create(&other, directory, L"x", FILE_OPEN, FILE_DIRECTORY_FILE, &result),
             not_directory);

    LONG(WINAPI * read)() = IMPORT("ntdll", "NtReadFile");
    char text[8] = "";
    CHECK_EQ(
        IMPORT("ntdll", "NtWriteFile")(file, NULL, NULL, NULL, &result, "kernel", 6, NULL, NULL),
        0);
    CHECK_EQ(read(file, NULL, NULL, NULL, &result, text, 7, NULL, NULL), end_of_file);
    CHECK_EQ(read(file, NULL, NULL, NULL, &result, text, 7, &(LONGLONG){2}, NULL), 0);
    CHECK(result.Information == 4 && strcmp(text, "rnel") == 0);
    CHECK_EQ(IMPORT("ntdll", "NtSetInformationFile")(file, &result, &(LONGLONG){3}, 8,
                                                     FilePositionInformation),
             0);
    struct {
        FILE_ALL_INFORMATION info;
        WCHAR more[MAX_PATH];
    } all;
    CHECK_EQ(IMPORT("ntdll", "NtQueryInformationFile")(file, &result, &all, (ULONG)sizeof all,
                                                       FileAllInformation),
             0);
    CHECK_EQ(all.info.StandardInformation.EndOfFile.QuadPart, 6);
    CHECK_EQ(all.info.PositionInformation.CurrentByteOffset.QuadPart, 3);
    CHECK_EQ(all.info.NameInformation.FileName[all.info.NameInformation.FileNameLength / 2 - 1],
             'x');

    LONG(WINAPI * scan)() = IMPORT("ntdll", "NtQueryDirectoryFile");
    FILE_BOTH_DIR_INFORMATION *entry = (void *)&all;
    UNICODE_STRING pattern = {4, 4, L"X*"};
    CHECK_EQ(scan(directory, NULL, NULL, NULL, &result, entry, 200, FileBothDirectoryInformation,
                  TRUE, &pattern, TRUE),
             0);
    CHECK(entry->FileName[0] == 'x' && entry->EndOfFile.QuadPart == 6);
    CHECK_EQ(scan(directory, NULL, NULL, NULL, &result, entry, 200, FileBothDirectoryInformation,
                  TRUE, NULL, FALSE),
             no_more_files);
    WCHAR full[MAX_PATH];
    CHECK_EQ(IMPORT("ntdll", "RtlGetFullPathName_U")(L"nt", (ULONG)sizeof full, full, NULL),
             2 * wcslen(path + 4));
    CHECK((BOOLEAN)IMPORT("ntdll", "RtlDosPathNameToNtPathName_U")(L"nt", &pattern, NULL, NULL));
    CHECK_WSTR(pattern.Buffer, path);
    CHECK_EQ(IMPORT("ntdll", "RtlIsDosDeviceName_U")(L"C:\\nul"), 6 << 16 | 6);
    CHECK_EQ(IMPORT("ntdll", "RtlIsDosDeviceName_U")(L"null"), 0);
    CHECK_EQ(IMPORT("ntdll", "NtClose")(file), 0);
    CHECK_EQ(IMPORT("ntdll", "RtlNtStatusToDosError")(is_directory), ERROR_ACCESS_DENIED);
    CHECK_EQ(IMPORT("ntdll", "RtlNtStatusToDosError")(collision), ERROR_ALREADY_EXISTS);
}

int main(void)
{
    dispositions();
    sharing();
    transfers();
    information();
    mappings();
    kernel_calls();
    return checks_done();
}

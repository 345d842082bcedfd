// Path names, directories, searches and volumes.
#include "files.h"

static void full_paths(void)
{
    static const char *const rows[][2] = {
        {"C:/a//b/./c", "C:\\a\\b\\c"},
        {"C:\\a\\..\\..\\b\\", "C:\\b\\"},
        {"C:\\a\\b\\..", "C:\\a"},
        {"C:\\a\\..", "C:\\"},
        {"C:\\a.\\b. . ", "C:\\a\\b"},
        {"Q:x", "Q:\\x"},
        {"//host/share/../x", "\\\\host\\share\\x"},
        {"\\\\.\\pipe\\a/../b", "\\\\.\\pipe\\b"},
        {"\\\\?\\C:\\a. .", "\\\\?\\C:\\a"},
        {"nul", "\\\\.\\nul"},
        {"CON", "\\\\.\\CON"},
    };
    char path[MAX_PATH], here[MAX_PATH], *last;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        CHECK_EQ(GetFullPathNameA(rows[i][0], MAX_PATH, path, NULL), strlen(rows[i][1]));
        CHECK_STR(path, rows[i][1]);
    }
    CHECK_EQ(GetFullPathNameA("C:\\a\\bc", 7, path, &last), 8);
    CHECK_EQ(GetFullPathNameA("C:\\a\\bc", 8, path, &last), 7);
    CHECK_STR(last, "bc");
    CHECK_EQ(GetFullPathNameA("", MAX_PATH, path, NULL), 0);
    GetCurrentDirectoryA(MAX_PATH, here);
    GetFullPathNameA("x\\..", MAX_PATH, path, NULL);
    CHECK_STR(path, here);
}

static void names(void)
{
    char path[2 * MAX_PATH] = "\\\\?\\", final[2 * MAX_PATH];
    CHECK(CreateDirectoryA("Dir", NULL));
    make_file("dir/File.txt", "text");
    CHECK_STR(contents("DIR\\FILE.TXT"), "text");
    CHECK_STR(contents("dir/missing/../file.txt. "), "text");
    GetFullPathNameA("Dir\\File.txt", MAX_PATH, path + 4, NULL);
    CHECK_STR(contents(path), "text");
    CHECK_STR(contents(path + 6), "text");
    HANDLE file = open_file("Dir/File.txt", 0, OPEN_EXISTING, 0);
    CHECK_EQ(GetFinalPathNameByHandleA(file, final, sizeof final, 0), strlen(path));
    CHECK_STR(final, path);
    CloseHandle(file);
    CHECK_EQ(GetLongPathNameA("Dir\\File.txt", final, sizeof final), 12);
    CHECK_FAILS(GetShortPathNameA("none", final, sizeof final), ERROR_FILE_NOT_FOUND);

    static const struct {
        const char *path;
        int error;
    } bad[] = {
        {"none", ERROR_FILE_NOT_FOUND}, {"none\\x", ERROR_PATH_NOT_FOUND},

        {"a?b", ERROR_INVALID_NAME},    {"a|b", ERROR_INVALID_NAME},
        {"", ERROR_PATH_NOT_FOUND},     {"dir\\file.txt\\x", ERROR_PATH_NOT_FOUND},
        {"dir", ERROR_ACCESS_DENIED},
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        CHECK_NO_HANDLE(open_file(bad[i].path, GENERIC_READ, OPEN_EXISTING, 0), bad[i].error);
    if (!under_wine()) // Wine says that the file, not its drive, is missing
        CHECK_NO_HANDLE(open_file("Q:\\x", 0, OPEN_EXISTING, 0), ERROR_PATH_NOT_FOUND);

    CloseHandle(
        CreateFileW(L"dir\\\u00e9\u0416\U0001f600", GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL));
    WIN32_FIND_DATAW found;
    CHECK(FindClose(FindFirstFileW(L"dir\\\u00c9\u0436*", &found)));
    CHECK_WSTR(found.cFileName, L"\u00e9\u0416\U0001f600");
    CHECK(DeleteFileW(L"dir\\\u00c9\u0436\U0001f600"));

    CHECK(SearchPathA("none;dir", "file", ".txt", sizeof final, final, NULL));
    CHECK_STR(contents(final), "text");
    CHECK_FAILS(SearchPathA("dir", "file", ".exe", sizeof final, final, NULL),
                ERROR_FILE_NOT_FOUND);
    CHECK(SearchPathA(NULL, "paths.exe", NULL, sizeof final, final, NULL));

    CHECK_FAILS(SetCurrentDirectoryA("dir\\file.txt"), ERROR_DIRECTORY);
    CHECK(SetCurrentDirectoryA("dir") && exists("file.txt") && exists("..\\dir"));
    CHECK(SetCurrentDirectoryA("..") && exists("dir"));
}

static const char *listing(const char *pattern)
{
    static char all[256];
    WIN32_FIND_DATAA found;
    HANDLE search = FindFirstFileA(pattern, &found);
    if (search == INVALID_HANDLE_VALUE)
        return NULL;
    *all = '\0';
    do
        strcat(strcat(all, found.cFileName), " ");
    while (FindNextFileA(search, &found));
    CHECK_EQ(GetLastError(), ERROR_NO_MORE_FILES);
    CHECK(FindClose(search));
    return all;
}

static void searches(void)
{
    static const char *const files[] = {"s/b.c", "s/C.txt", "s/a", "s/ab.c", "s/_z.h"};
    static const char *const rows[][2] = {
        {"s\\*", ". .. a ab.c b.c C.txt _z.h "},
        {"s/*.*", ". .. a ab.c b.c C.txt _z.h "},
        {"s\\*.C", "ab.c b.c "},
        {"s\\?.*", ". .. a b.c C.txt "},
        {"s\\a*", "a ab.c "},

        {"s\\a.*", "a "},
        {"s\\c.TXT", "C.txt "},
        {"s", "s "},
    };
    CreateDirectoryA("s", NULL);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        make_file(files[i], "123");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        CHECK_STR(listing(rows[i][0]), rows[i][1]);
    if (!under_wine()) // Wine drops the dot, which asks for names without an extension
        CHECK_STR(listing("s\\*."), ". .. a ");
    CHECK_FAILS(listing("s\\*.none"), ERROR_FILE_NOT_FOUND);
    CHECK_FAILS(listing("none\\*"), ERROR_PATH_NOT_FOUND);
    WIN32_FIND_DATAA found;
    FindClose(FindFirstFileExA("s\\a", FindExInfoBasic, &found, FindExSearchNameMatch, NULL, 0));
    CHECK(found.nFileSizeLow == 3 && found.dwFileAttributes == FILE_ATTRIBUTE_ARCHIVE);

    HANDLE directory = open_file("s", GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    LONGLONG buffer[32];
    int count = 0, bytes = 0;
    while (GetFileInformationByHandleEx(directory, FileIdBothDirectoryInfo, buffer, sizeof buffer))
        for (FILE_ID_BOTH_DIR_INFO *entry = (void *)buffer;;
             entry = (void *)((char *)entry + entry->NextEntryOffset)) {
            count++;
            bytes += entry->EndOfFile.LowPart;
            CHECK(entry->FileNameLength > 0 && wcschr(L".abC_", entry->FileName[0]));
            if (!entry->NextEntryOffset)
                break;
        }
    CHECK(GetLastError() == ERROR_NO_MORE_FILES && count == 7 && bytes == 15);
    CloseHandle(directory);
}

static void changes(void)
{
    CHECK_FAILS(CreateDirectoryA("DIR", NULL), ERROR_ALREADY_EXISTS);
    CHECK_FAILS(CreateDirectoryA("none\\x", NULL), ERROR_PATH_NOT_FOUND);
    CHECK_FAILS(RemoveDirectoryA("dir"), ERROR_DIR_NOT_EMPTY);
    CHECK_FAILS(RemoveDirectoryA("dir\\file.txt"), ERROR_DIRECTORY);
    CHECK_FAILS(DeleteFileA("dir"), ERROR_ACCESS_DENIED);
    make_file("one", "1");
    make_file("two", "2");
    CHECK_FAILS(MoveFileA("one", "TWO"), ERROR_ALREADY_EXISTS);
    CHECK_FAILS(CopyFileA("one", "two", TRUE), ERROR_FILE_EXISTS);
    CHECK(CopyFileA("one", "three", TRUE) && MoveFileExA("two", "one", MOVEFILE_REPLACE_EXISTING));
    CHECK_STR(contents("one"), "2");
    CHECK(!exists("two") && ReplaceFileA("one", "three", "old", 0, NULL, NULL));
    CHECK_STR(contents("one"), "1");
    CHECK_STR(contents("old"), "2");
    CHECK(MoveFileA("one", "ONE"));
    if (!under_wine()) // Wine takes this for a move to the same name
        CHECK_STR(listing("on*"), "ONE ");
    CHECK(CreateHardLinkA("link", "one", NULL));
    make_file("link", "both");
    CHECK_STR(contents("one"), "both");
    CHECK(SetFileAttributesA("old", FILE_ATTRIBUTE_READONLY));
    CHECK(GetFileAttributesA("old") & FILE_ATTRIBUTE_READONLY);
    if (!under_wine()) // Wine leaves this to Linux, which lets root do anything
        CHECK_NO_HANDLE(open_file("old", GENERIC_WRITE, OPEN_EXISTING, 0), ERROR_ACCESS_DENIED);
    CHECK_FAILS(DeleteFileA("old"), ERROR_ACCESS_DENIED);
    CHECK(SetFileAttributesA("old", FILE_ATTRIBUTE_NORMAL) && DeleteFileA("old"));
    CHECK(MoveFileA("dir", "s\\moved") && DeleteFileA("s/moved/file.txt") &&
          RemoveDirectoryA("s/moved/"));
}

static void temporary_files_and_volumes(void)
{
    char directory[MAX_PATH], first[MAX_PATH], second[MAX_PATH];
    DWORD length = GetTempPathA(MAX_PATH, directory);
    CHECK(length && directory[length - 1] == '\\');
    CHECK(GetTempFileNameA(directory, "abcd", 0, first) &&
          GetTempFileNameA(directory, "abcd", 0, second));
    CHECK(strcmp(first, second) != 0 && strncmp(first + length, "abc", 3) == 0);
    CHECK(DeleteFileA(first) && MoveFileExA(second, "from temp", MOVEFILE_COPY_ALLOWED));
    CHECK_EQ(GetTempFileNameA("s", "x", 0x1a, first), 0x1a);
    CHECK_STR(_strlwr(first), "s\\x1a.tmp");

    CHECK(GetLogicalDrives() & 4);
    CHECK(GetLogicalDriveStringsA(MAX_PATH, first) >= 4 && strcmp(first, "C:\\") == 0);
    CHECK_EQ(GetDriveTypeA("C:\\"), DRIVE_FIXED);
    CHECK_EQ(GetDriveTypeA("Q:\\"), DRIVE_NO_ROOT_DIR);
    ULARGE_INTEGER available, total;
    CHECK(GetDiskFreeSpaceExA(NULL, &available, &total, NULL) &&
          available.QuadPart <= total.QuadPart);
    CHECK(GetVolumeInformationA("C:\\", NULL, 0, NULL, &length, NULL, first, MAX_PATH) &&
          length == 255);
    CHECK_STR(first, "NTFS");
    CHECK(GetVolumePathNameA("C:\\windows\\x", first, MAX_PATH));
    CHECK_STR(first, "C:\\");
    CHECK(GetVolumeNameForVolumeMountPointA("C:\\", first, MAX_PATH));
    CHECK(GetVolumePathNamesForVolumeNameA(first, second, MAX_PATH, &length) && length == 5);
}

int main(void)
{
    full_paths();
    names();
    searches();
    changes();
    temporary_files_and_volumes();
    return checks_done();
}

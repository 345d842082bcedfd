// The functions of shlwapi and pathcch on paths and strings.
// flags: -lshlwapi -lpathcch
#define _WIN32_WINNT 0x0a00
#include <windows.h>

#include <pathcch.h>
#include <shlwapi.h>

#include "check.h"

static void test_paths(void)
{
    static const char *const cases[][3] = {
        {"C:\\a\\b", "..\\c", "C:\\a\\c"},
        {"C:\\a", "\\b", "C:\\b"},
        {"C:\\a", "D:\\b\\.\\c\\", "D:\\b\\c\\"},
        {"C:\\", "..\\..", "C:\\"},
        {"a\\", "b", "a\\b"},
    };
    char path[MAX_PATH];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_STR(PathCombineA(path, cases[i][0], cases[i][1]), cases[i][2]);
    CHECK_WSTR(PathFindFileNameW(L"C:\\\xe9\\b.txt"), L"b.txt");
    CHECK_STR(PathFindExtensionA("a.b\\c"), "");
    CHECK(PathRemoveFileSpecA(strcpy(path, "C:\\a")) && strcmp(path, "C:\\") == 0);
    CHECK(PathMatchSpecA("Note.TXT", "*.c;n?te.txt") && !PathMatchSpecA("a.cc", "*.c"));
    CHECK(PathIsDirectoryA(".") && !PathFileExistsA("no such file"));
}

static void test_roots(void)
{
    static const WCHAR *const cases[][2] = {
        {L"C:\\a\\b", L"C:\\"}, {L"\\\\host\\share\\a", L"\\\\host\\share"}, {L"\\a", L"\\"}};
    WCHAR path[MAX_PATH];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(!PathIsRootW(cases[i][0]) && !PathCchIsRoot(cases[i][0]));
        CHECK(PathIsRootW(cases[i][1]) && PathCchIsRoot(cases[i][1]));
        CHECK(PathStripToRootW(wcscpy(path, cases[i][0])));
        CHECK_WSTR(path, cases[i][1]);
        CHECK_EQ(PathCchStripToRoot(wcscpy(path, cases[i][0]), MAX_PATH), S_OK);
        CHECK_WSTR(path, cases[i][1]);
        CHECK_EQ(PathCchStripToRoot(path, MAX_PATH), S_FALSE);
    }
    CHECK(!PathStripToRootW(wcscpy(path, L"a\\b")) && !PathIsRootA("C:"));
    CHECK_STR(PathSkipRootA("C:\\a\\b"), "a\\b");
    CHECK(PathGetDriveNumberA("d:\\") == 3 && PathGetDriveNumberA("\\a") == -1);
    CHECK_EQ(PathCchStripPrefix(wcscpy(path, L"\\\\?\\UNC\\host\\a"), MAX_PATH), S_OK);
    CHECK_WSTR(path, L"\\\\host\\a");
    const WCHAR *server;
    CHECK(PathIsUNCEx(path, &server) && server == path + 2 && !PathIsUNCEx(L"\\\\?\\C:\\", NULL));
}

static void test_ends(void)
{
    WCHAR path[MAX_PATH] = L"C:\\a", *end;
    size_t left;
    CHECK_EQ(PathCchAddBackslashEx(path, 10, &end, &left), S_OK);
    CHECK(end == path + 5 && left == 5);
    CHECK_EQ(PathCchRemoveBackslashEx(path, 10, &end, &left), S_OK);
    CHECK(end == path + 4 && left == 6);
    CHECK_EQ(PathCchAddBackslash(path, 5), HRESULT_FROM_WIN32(ERROR_INSUFFICIENT_BUFFER));
    CHECK_EQ(PathCchAddExtension(path, MAX_PATH, L"txt"), S_OK);
    CHECK_EQ(PathCchAddExtension(path, MAX_PATH, L".c"), S_FALSE);
    CHECK_EQ(PathCchRenameExtension(path, MAX_PATH, L".h"), S_OK);
    const WCHAR *extension;
    CHECK_EQ(PathCchFindExtension(path, MAX_PATH, &extension), S_OK);
    CHECK_WSTR(extension, L".h");
    CHECK_EQ(PathCchRemoveExtension(path, MAX_PATH), S_OK);
    CHECK(PathAddExtensionW(path, L".b c"));
    PathQuoteSpacesW(path);
    CHECK_WSTR(path, L"\"C:\\a.b c\"");
    PathUnquoteSpacesW(path);
    CHECK_WSTR(path, L"C:\\a.b c");
    CHECK(PathRenameExtensionW(wcscpy(path, L"a.c"), L".o") && wcscmp(path, L"a.o") == 0);
    CHECK(PathRemoveBackslashW(wcscpy(path, L"a\\")) == path + 1 && !path[1]);
    CHECK_EQ(PathCchRemoveBackslash(wcscpy(path, L"C:\\"), MAX_PATH), S_FALSE);
    CHECK_STR(PathFindNextComponentA("a\\b\\c"), "b\\c");
    CHECK(PathIsFileSpecA("a.c") && !PathIsFileSpecA("a\\b"));
}

static void test_whole_paths(void)
{
    WCHAR *made;
    CHECK_EQ(PathAllocCanonicalize(L"\\\\?\\C:\\a\\..\\b", PATHCCH_ALLOW_LONG_PATHS, &made), S_OK);
    CHECK_WSTR(made, L"C:\\b");
    CHECK(LocalFree(made) == NULL);
    CHECK_EQ(PathAllocCombine(L"C:\\a", L"b", 0, &made), S_OK);
    CHECK_WSTR(made, L"C:\\a\\b");
    char path[MAX_PATH];
    CHECK(
        PathRelativePathToA(path, "c:\\a\\b\\path", FILE_ATTRIBUTE_DIRECTORY, "C:\\A\\x\\file", 0));
    CHECK_STR(path, "..\\..\\x\\file");
    CHECK(PathRelativePathToA(path, "c:\\a\\one", 0, "c:\\a\\two", 0));
    CHECK_STR(path, ".\\two");
    CHECK(!PathRelativePathToA(path, "c:\\a", 0, "d:\\a", 0));
    CHECK(CreateDirectoryA("empty", NULL) && PathIsDirectoryEmptyA("empty"));
    CHECK(!PathIsDirectoryEmptyA(".") && RemoveDirectoryA("empty"));
}

static void test_strings(void)
{
    CHECK_STR(StrStrA("aAab", "ab"), "ab");
    CHECK_WSTR(StrStrIW(L"a\xc9t\xe9", L"\xe9T"), L"\xc9t\xe9");
    CHECK(!StrStrIA("abc", "cd") && !StrChrA("abc", 'd'));
    CHECK_WSTR(StrChrW(L"a.b.c", '.'), L".b.c");
    CHECK_WSTR(StrRChrW(L"a.b.c", NULL, '.'), L".c");
    CHECK(StrCmpNIW(L"abX", L"ABy", 2) == 0 && StrCmpNA("abx", "aby", 3) < 0);
    CHECK(StrCmpLogicalW(L"a2", L"A10") < 0);
    CHECK_EQ(StrToIntA("-12x"), -12);
    char *copy = StrDupA("_ a b__");
    CHECK(StrTrimA(copy, " _") && !StrTrimA(copy, " _"));
    CHECK_STR(copy, "a b");
    CHECK(LocalFree(copy) == NULL);
}

int main(void)
{
    test_paths();
    test_roots();
    test_ends();
    test_whole_paths();
    test_strings();
    return checks_done();
}

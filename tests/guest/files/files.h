// What the tests of files share.
#pragma once

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#define NOUSER
#define NOSERVICE
#define NOMCX
#define NOIME
#define _WIN32_WINNT 0x0a00
#include <windows.h>

#include "check.h"

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };
#define READ_WRITE (GENERIC_READ | GENERIC_WRITE)

// Checks that a call is false, or gives no handle, and which error it sets.
#define CHECK_FAILS(call, error)                                                                   \
    (SetLastError(0), CHECK_EQ((call) ? -1 : (int)GetLastError(), error))
#define CHECK_NO_HANDLE(call, error) CHECK_FAILS((call) != INVALID_HANDLE_VALUE, error)

static inline HANDLE open_file(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    return CreateFileA(path, access, SHARE_ALL, NULL, disposition, flags, NULL);
}

static inline BOOL write_text(HANDLE file, const char *text)
{
    DWORD done;
    return WriteFile(file, text, strlen(text), &done, NULL) && done == strlen(text);
}

// What one read gives; NULL if it fails.
static inline const char *read_text(HANDLE file, DWORD size)
{
    static char text[1024];
    DWORD done;
    if (!ReadFile(file, text, size, &done, NULL))
        return NULL;
    text[done] = '\0';
    return text;
}

static inline void make_file(const char *path, const char *text)
{
    HANDLE file = open_file(path, GENERIC_WRITE, CREATE_ALWAYS, 0);
    CHECK(write_text(file, text));
    CloseHandle(file);
}

static inline const char *contents(const char *path)
{
    HANDLE file = open_file(path, GENERIC_READ, OPEN_EXISTING, 0);
    const char *text = read_text(file, 1000);
    CloseHandle(file);
    return text;
}

static inline BOOL exists(const char *path)
{
    return GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES;
}

// An imported function that MinGW's libraries may lack.
#define IMPORT(dll, name) ((LONG(WINAPI *)())(void *)GetProcAddress(GetModuleHandleA(dll), name))

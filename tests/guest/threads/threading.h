// What the thread tests share.
#pragma once

#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#define NOUSER
#include <windows.h>

#include "check.h"

#define CHECK_FAILS(failed, error) (SetLastError(0), CHECK_EQ((failed) ? GetLastError() : 0, error))

// For functions that MinGW's import libraries lack.
#define LOOK_UP(dll, name) ((void *)GetProcAddress(LoadLibraryA(dll), name))

// Long enough, even under Wine, for other threads to reach their next wait.
static inline void let_others_block(void) { Sleep(100); }

static inline HANDLE spawn(LPTHREAD_START_ROUTINE start, void *parameter)
{
    return CreateThread(NULL, 0, start, parameter, 0, NULL);
}

static inline DWORD join(HANDLE thread)
{
    DWORD code = 0xbad;
    CHECK_EQ(WaitForSingleObject(thread, 60000), WAIT_OBJECT_0);
    GetExitCodeThread(thread, &code);
    CloseHandle(thread);
    return code;
}

static inline HANDLE new_event(BOOL manual_reset) { return CreateEventA(0, manual_reset, 0, 0); }

static inline BOOL is_signaled(HANDLE object) { return WaitForSingleObject(object, 0) == 0; }

static inline DWORD WINAPI await(void *object) { return WaitForSingleObject(object, 30000); }

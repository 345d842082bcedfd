// The arguments that bad_arguments.c draws from: bad ones, and good ones to get past first checks.
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef uintptr_t Word;

// Pages at a fixed address: two writable, one read-only, one writable, and a hole.
enum { PAGE = 0x1000, SLOT = 0x80, SMALL_STACK = 0x10000 };
enum { ARENA = 0x30000000, READ_ONLY = ARENA + 2 * PAGE, LONG_TEXT = ARENA + 3 * PAGE };
enum { HOLE = ARENA + 4 * PAGE, ZEROS = ARENA + PAGE, ONES = ZEROS - 2 * SLOT };
enum { STRUCTURE = ONES - 2 * SLOT, STRUCTURE_WORDS = 16 };

// No string names anything outside the working directory.
static const char *const strings[] = {
    "file",    "folder", "new",           "*",          "r+",           "w", "kernel32.dll",
    "-12.5e3", "a=b c",  "%s%n%9d%[a]%f", "%1!*s! %99", "\xf0\x9f\xff", "C"};

#define TOP_BIT ((Word)1 << (sizeof(Word) * 8 - 1))

static const Word bad[] = {0,           0x10,
                           HOLE,        READ_ONLY,
                           HOLE - 1,    HOLE - 6,
                           HOLE - 24,   READ_ONLY - 2,
                           LONG_TEXT,   ONES,
                           -1,          -2,
                           -PAGE,       TOP_BIT,
                           TOP_BIT - 1, TOP_BIT / 2,
                           INT32_MAX,   0x80000000,
                           UINT32_MAX,  0xffff,
                           ZEROS + 1,   ~TOP_BIT / 2 + 2};
static const Word small[] = {0,
                             0,
                             0,
                             0,
                             1,
                             1,
                             1,
                             2,
                             2,
                             3,
                             4,
                             5,
                             8,
                             10,
                             16,
                             24,
                             32,
                             48,
                             64,
                             256,
                             PAGE,
                             CP_UTF8,
                             LOCALE_USER_DEFAULT,
                             GENERIC_READ | GENERIC_WRITE};

static uint32_t seed;

static unsigned random_below(unsigned limit)
{
    seed = seed * 1664525 + 1013904223;
    return (seed >> 8) % limit;
}

static DWORD WINAPI callback(void *argument) { return argument != NULL; }

static HANDLE open_file(const char *name, DWORD disposition, DWORD flags)
{
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return CreateFileA(name, GENERIC_ALL, sharing, NULL, disposition, flags, NULL);
}

static HANDLE pipe_end(int which)
{
    HANDLE ends[2] = {0};
    DWORD written;
    CreatePipe(&ends[0], &ends[1], NULL, 0);
    WriteFile(ends[1], "text", 4, &written, NULL);
    return ends[which];
}

enum { OBJECT_KINDS = 32 };

static Word new_object(unsigned kind)
{
    static WIN32_FIND_DATAA found;
    static struct _finddata_t crt_found;
    void *any_callback = callback;
    switch (kind) {
    case 0: return (Word)open_file("file", OPEN_ALWAYS, 0);
    case 1: return (Word)open_file("file", OPEN_ALWAYS, FILE_FLAG_OVERLAPPED);
    case 2: return (Word)open_file("folder", OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    case 3: return (Word)pipe_end(0);
    case 4: return (Word)pipe_end(1);
    case 5: return (Word)CreateEventA(NULL, TRUE, TRUE, NULL);
    case 6: return (Word)CreateMutexA(NULL, TRUE, NULL);
    case 7: return (Word)CreateSemaphoreA(NULL, 1, 9, NULL);
    case 8: return (Word)CreateWaitableTimerA(NULL, FALSE, NULL);
    case 9:
        return (Word)CreateThread(NULL, SMALL_STACK, callback, NULL,
                                  CREATE_SUSPENDED | STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    case 10: return (Word)CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 0);
    case 11:
        return (Word)CreateFileMappingA(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, PAGE, NULL);
    case 12: return (Word)FindFirstFileA("*", &found);
    case 13: return (Word)CreateJobObjectA(NULL, NULL);
    case 14: return (Word)HeapCreate(0, 0, 0);
    case 15: return (Word)GetProcessHeap();
    case 16: return (Word)HeapAlloc(GetProcessHeap(), HEAP_ZERO_MEMORY, SLOT);
    case 17: return (Word)calloc(1, SLOT);
    case 18: return (Word)LocalAlloc(LHND, SLOT);
    case 19: return (Word)VirtualAlloc(NULL, PAGE, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    case 20: return (Word)GetModuleHandleA("kernel32.dll");
    case 21: return (Word)GetStdHandle(STD_OUTPUT_HANDLE);
    case 22: return (Word)fopen("file", "r+");
    case 23: return (Word)_open("file", O_RDWR);
    case 24: return (Word)_findfirst("*", &crt_found);
    case 25: return (Word)CreateThreadpoolWork(any_callback, NULL, NULL);
    case 26: return (Word)CreateThreadpoolTimer(any_callback, NULL, NULL);
    case 27: return (Word)CreateThreadpoolWait(any_callback, NULL, NULL);
    case 28: return (Word)CreateTimerQueue();
    case 29: return (Word)CreateFiber(SMALL_STACK, any_callback, NULL);
    case 30: return (Word)HKEY_CURRENT_USER;
    default: return (Word)callback;
    }
}

// Whether memory, read as a path of either width, might lead out of the working directory.
static int leads_away(Word address)
{
    const char *text = (const char *)address;
    return !IsBadReadPtr(text, 3) && (text[0] == '/' || text[0] == '\\' || text[0] == '.' ||
                                      text[1] == ':' || text[2] == ':');
}

// A choice is the number of a value, and outlasts the object that it stands for.
typedef unsigned char Choice;

enum {
    FIRST_SMALL = COUNT_OF(bad),
    FIRST_STRING = FIRST_SMALL + COUNT_OF(small),
    FIRST_OBJECT = FIRST_STRING + 2 * COUNT_OF(strings),
    CHOICE_BUFFER = FIRST_OBJECT + OBJECT_KINDS,
    CHOICE_STRUCTURE,
    CHOICES,
};

static Word objects[OBJECT_KINDS]; // 0 until first needed

static Word value_of(Choice choice)
{
    if (choice < FIRST_SMALL)
        return bad[choice];
    if (choice < FIRST_STRING)
        return small[choice - FIRST_SMALL];
    if (choice < FIRST_OBJECT)
        return ARENA + (choice - FIRST_STRING) * SLOT;
    if (choice >= CHOICE_BUFFER)
        return choice == CHOICE_BUFFER ? ZEROS : STRUCTURE;
    Word *object = &objects[choice - FIRST_OBJECT];
    if (!*object)
        *object = new_object(choice - FIRST_OBJECT);
    return leads_away(*object) ? 0 : *object;
}

static Choice random_choice(void)
{
    switch (random_below(8)) {
    case 0:
    case 1: return random_below(FIRST_SMALL);
    case 2:
    case 3: return FIRST_SMALL + random_below(COUNT_OF(small));
    case 4: return CHOICE_BUFFER;
    case 5: return CHOICE_STRUCTURE;
    default: return random_below(CHOICES);
    }
}

static char pristine[HOLE - ARENA];

static void arena_create(void)
{
    for (unsigned i = 0; i < COUNT_OF(strings); i++) {
        char *narrow = strcpy(pristine + 2 * i * SLOT, strings[i]);
        for (unsigned j = 0; narrow[j]; j++)
            narrow[SLOT + 2 * j] = narrow[j];
    }
    memset(pristine + (ONES - ARENA), 0xff, 2 * SLOT);
    memset(pristine + (LONG_TEXT - ARENA), 'a', PAGE);
    memset(pristine + (HOLE - ARENA - SLOT), 0, 4); // ends the long text; what follows has no end
    DWORD old;
    VirtualAlloc((void *)ARENA, sizeof pristine, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    VirtualProtect((void *)READ_ONLY, PAGE, PAGE_READONLY, &old);
}

// Undoes what the last call wrote, and fills the structure anew.
static void arena_reset(void)
{
    memcpy((void *)ARENA, pristine, READ_ONLY - ARENA);
    memcpy((void *)LONG_TEXT, pristine + (LONG_TEXT - ARENA), PAGE);
    Word *fields = (Word *)STRUCTURE;
    for (unsigned i = 0; i < STRUCTURE_WORDS; i++) {
        Choice choice = random_choice();
        int is_object = choice >= FIRST_OBJECT && choice < CHOICE_BUFFER;
        fields[i] = is_object ? objects[choice - FIRST_OBJECT] : value_of(choice);
        if (is_object && leads_away(fields[i]))
            fields[i] = 0;
    }
    if (leads_away(STRUCTURE))
        fields[0] = 0;
}

// Heaps, local memory and virtual memory.
// flags: -lntdll
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "check.h"

enum { PAGE = 4096 };

static int all_bytes_are(const unsigned char *bytes, size_t size, unsigned char value)
{
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

// Random allocations of every size, each filled with its own byte, must never overlap.
static void test_heap_churn(void)
{
    enum { SLOTS = 200, ROUNDS = 4000 };
    static unsigned char *blocks[SLOTS];
    static size_t sizes[SLOTS];
    HANDLE heap = GetProcessHeap();
    unsigned seed = 1, wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        seed = seed * 1103515245 + 12345;
        unsigned slot = (seed >> 8) % SLOTS;
        size_t size = (seed >> 13) >> (seed >> 16) % 19, kept = min(size, sizes[slot]);
        unsigned char *block = blocks[slot];
        if (block && round % 3 == 0) {
            wrong += !all_bytes_are(block, sizes[slot], slot) || !HeapFree(heap, 0, block);
            block = NULL;
            kept = 0;
        }
        block = block ? HeapReAlloc(heap, HEAP_ZERO_MEMORY, block, size)
                      : HeapAlloc(heap, HEAP_ZERO_MEMORY, size);
        wrong += (size_t)block % MEMORY_ALLOCATION_ALIGNMENT || HeapSize(heap, 0, block) != size;
        wrong += !all_bytes_are(block, kept, slot) || !all_bytes_are(block + kept, size - kept, 0);
        blocks[slot] = memset(block, slot, size);
        sizes[slot] = size;
    }
    CHECK_EQ(wrong, 0);
}

static void test_heaps(void)
{
    HANDLE heap = HeapCreate(0, 0, 1 << 20);
    char *block = HeapAlloc(heap, 0, 100);
    CHECK(HeapValidate(heap, 0, block));
    CHECK(!HeapValidate(GetProcessHeap(), 0, block));
    CHECK(!HeapAlloc(heap, 0, 2 << 20));
    CHECK(!HeapAlloc(GetProcessHeap(), 0, ~(size_t)0 - 8));
    CHECK(HeapReAlloc(heap, HEAP_REALLOC_IN_PLACE_ONLY, block, 10) == block);
    PROCESS_HEAP_ENTRY entry = {0};
    int found = 0;
    while (HeapWalk(heap, &entry))
        found += entry.lpData == block && entry.cbData == 10;
    CHECK_EQ(GetLastError(), ERROR_NO_MORE_ITEMS);
    CHECK_EQ(found, 1);
    CHECK(HeapDestroy(heap));

    // Freed memory comes back: together these exceed x86's address space.
    int failures = 0;
    for (size_t megabytes = 20; megabytes < 120; megabytes++) {
        block = HeapAlloc(GetProcessHeap(), 0, megabytes << 20);
        failures += !block || !HeapFree(GetProcessHeap(), 0, block);
    }
    CHECK_EQ(failures, 0);
}

static void test_local_memory(void)
{
    HGLOBAL handle = GlobalAlloc(GHND, 10);
    char *block = GlobalLock(handle);
    CHECK(block != handle && GlobalHandle(block) == handle);
    CHECK_EQ(GlobalFlags(handle), 1);
    strcpy(block, "kept");
    CHECK(!GlobalUnlock(handle));
    CHECK(GlobalReAlloc(handle, 100000, GMEM_MOVEABLE) == handle);
    CHECK_EQ(GlobalSize(handle), 100000);
    CHECK_STR(GlobalLock(handle), "kept");
    CHECK(!GlobalFree(handle));
    block = LocalAlloc(LPTR, 7);
    CHECK(LocalLock(block) == block && LocalSize(block) == 7 && !LocalFree(block));
}

static void test_virtual_memory(void)
{
    MEMORY_BASIC_INFORMATION info;
    DWORD old;
    char *base = VirtualAlloc(NULL, 10 * PAGE, MEM_RESERVE, PAGE_NOACCESS);
    CHECK_EQ((size_t)base % 0x10000, 0);
    CHECK(VirtualAlloc(base + PAGE + 1, PAGE, MEM_COMMIT, PAGE_READWRITE) == base + PAGE);
    CHECK_EQ(VirtualQuery(base + PAGE + 5, &info, sizeof info), sizeof info);
    CHECK(info.BaseAddress == base + PAGE && info.AllocationBase == base);
    CHECK(info.RegionSize == 2 * PAGE && info.State == MEM_COMMIT && info.Type == MEM_PRIVATE);
    CHECK(info.Protect == PAGE_READWRITE && info.AllocationProtect == PAGE_NOACCESS);
    CHECK(!VirtualProtect(base, 2 * PAGE, PAGE_READONLY, &old));
    CHECK_EQ(GetLastError(), ERROR_INVALID_ADDRESS);

    memcpy(base + PAGE, "\xb8\x2a\0\0\0\xc3", 6); // mov eax, 42; ret
    CHECK(VirtualProtect(base + PAGE, 1, PAGE_EXECUTE_READ, &old) && old == PAGE_READWRITE);
    CHECK_EQ(((int (*)(void))(base + PAGE))(), 42);
    CHECK(IsBadWritePtr(base + PAGE, 1) && !IsBadReadPtr(base + PAGE, 2 * PAGE));
    CHECK(IsBadReadPtr(base + PAGE, 2 * PAGE + 1));

    CHECK(VirtualFree(base + PAGE, PAGE, MEM_DECOMMIT));
    CHECK(VirtualAlloc(base + PAGE, 1, MEM_COMMIT, PAGE_READWRITE) && base[PAGE] == 0);
    CHECK(!VirtualAlloc(base, PAGE, MEM_RESERVE, PAGE_READWRITE));
    CHECK(!VirtualFree(base + PAGE, 0, MEM_RELEASE) && !VirtualFree(base, PAGE, MEM_RELEASE));
    CHECK(VirtualFree(base, 0, MEM_RELEASE));
    CHECK(VirtualQuery(base, &info, sizeof info) && info.State == MEM_FREE);
    CHECK(VirtualQuery(test_heaps, &info, sizeof info) && info.Type == MEM_IMAGE);
    CHECK(info.AllocationBase == GetModuleHandleA(NULL));
}

__declspec(dllimport) LONG WINAPI
    NtAllocateVirtualMemory(HANDLE, void **, ULONG_PTR, SIZE_T *, ULONG, ULONG);
__declspec(dllimport) LONG WINAPI NtFreeVirtualMemory(HANDLE, void **, SIZE_T *, ULONG);

static void test_native_pages(void)
{
    void *base = NULL;
    SIZE_T size = PAGE + 1;
    CHECK_EQ(NtAllocateVirtualMemory(GetCurrentProcess(), &base, 0, &size, MEM_RESERVE | MEM_COMMIT,
                                     PAGE_READWRITE),
             0);
    CHECK(size == 2 * PAGE && !IsBadWritePtr(base, size));
    size = 0;
    CHECK_EQ(NtFreeVirtualMemory(GetCurrentProcess(), &base, &size, MEM_RELEASE), 0);
    CHECK(size == 2 * PAGE && IsBadReadPtr(base, 1));
}

int main(void)
{
    test_heap_churn();
    test_heaps();
    test_local_memory();
    test_virtual_memory();
    test_native_pages();
    return checks_done();
}

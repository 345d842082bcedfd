// Reserving, committing, protecting and querying pages.
#include "winapi-stubs/kernel32/virtual_memory.h"

#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/protection.h"
#include "winapi-stubs/kernel32/this_process.h"

enum {
    MEM_COMMIT = 0x1000,
    MEM_RESERVE = 0x2000,
    MEM_DECOMMIT = 0x4000,
    MEM_RELEASE = 0x8000,
    MEM_FREE = 0x10000,
    MEM_PRIVATE = 0x20000,
    MEM_MAPPED = 0x40000,
    MEM_RESET = 0x80000,
    MEM_TOP_DOWN = 0x100000,
    MEM_WRITE_WATCH = 0x200000,
    MEM_IMAGE = 0x1000000,
    MEM_RESET_UNDO = 0x1000000,
    MEM_LARGE_PAGES = 0x20000000,
};

typedef struct Pages {
    Address start;
    uint64_t size;
} Pages;

// The whole units and pages that a range touches. False if it leaves the address space.
static bool pages_around(Call *call, Ptr start, uint64_t size, uint64_t unit, Pages *pages)
{
    if (start >= call->memory->top || size > call->memory->top - start)
        return false;
    pages->start = round_down(start, unit);
    pages->size = round_up(start + size, PAGE_BYTES) - pages->start;
    return true;
}

// The one reservation that holds all of a range, or NULL.
static const Reservation *reservation_around(Call *call, Ptr start, uint64_t size, Pages *pages)
{
    if (!pages_around(call, start, size, PAGE_BYTES, pages))
        return NULL;
    const Reservation *found = memory_reservation(call->memory, pages->start);
    return found && pages->start + pages->size <= found->base + found->size ? found : NULL;
}

static bool committed_around(Call *call, Ptr start, uint64_t size, Pages *pages)
{
    if (!reservation_around(call, start, size, pages))
        return false;
    for (uint64_t offset = 0; offset < pages->size; offset += PAGE_BYTES)
        if (!(memory_rights(call->memory, pages->start + offset) & PAGE_COMMITTED))
            return false;
    return true;
}

static Ptr reserve(Call *call, Ptr address, uint64_t size, uint32_t type, unsigned rights)
{
    Pages pages;
    uint32_t no_room = address ? ERROR_INVALID_ADDRESS : ERROR_NOT_ENOUGH_MEMORY;
    if (!pages_around(call, address, size, RESERVATION_ALIGNMENT, &pages) ||
        (address && !pages.start))
        return fail(call, no_room);
    Ptr base = memory_reserve(call->memory, pages.start, pages.size, RESERVED_PRIVATE, rights,
                              type & MEM_TOP_DOWN);
    if (!base)
        return fail(call, no_room);
    if (type & MEM_COMMIT) {
        if (!memory_commit(call->memory, base, pages.size, rights)) {
            memory_release(call->memory, base);
            return fail(call, ERROR_COMMITMENT_LIMIT);
        }
        call->bytes += pages.size;
    }
    return base;
}

static Ptr commit(Call *call, Ptr address, uint64_t size, unsigned rights)
{
    Pages pages;
    if (!reservation_around(call, address, size, &pages))
        return fail(call, ERROR_INVALID_ADDRESS);
    if (!memory_commit(call->memory, pages.start, pages.size, rights))
        return fail(call, ERROR_COMMITMENT_LIMIT);
    call->bytes += pages.size;
    return pages.start;
}

Ptr virtual_alloc(Call *call, Ptr address, uint64_t size, uint32_t type, uint32_t protection)
{
    unsigned rights;
    if (size == 0 || !protection_to_rights(protection, &rights) ||
        protection & (PAGE_WRITECOPY | PAGE_EXECUTE_WRITECOPY))
        return fail(call, ERROR_INVALID_PARAMETER);
    if (type & MEM_LARGE_PAGES)
        return fail(call, ERROR_PRIVILEGE_NOT_HELD);
    if (type & MEM_WRITE_WATCH)
        return fail(call, ERROR_NOT_SUPPORTED);
    // Reset pages may keep their contents, and here they always do.
    if (type == MEM_RESET || type == MEM_RESET_UNDO) {
        Pages pages;
        bool reserved = reservation_around(call, address, size, &pages);
        return reserved ? pages.start : (Ptr)fail(call, ERROR_INVALID_ADDRESS);
    }
    if (!(type & (MEM_COMMIT | MEM_RESERVE)) || type & ~(MEM_COMMIT | MEM_RESERVE | MEM_TOP_DOWN))
        return fail(call, ERROR_INVALID_PARAMETER);
    if (type & MEM_RESERVE || !address)
        return reserve(call, address, size, type, rights);
    return commit(call, address, size, rights);
}

API(WINAPI, Ptr, VirtualAlloc, (Ptr, address), (Word, size), (Uint, type), (Uint, protection))
{
    return virtual_alloc(call, address, size, type, protection);
}

bool virtual_free(Call *call, Ptr address, uint64_t size, uint32_t type)
{
    if (type != MEM_DECOMMIT && (type != MEM_RELEASE || size != 0))
        return fail(call, ERROR_INVALID_PARAMETER);
    Pages pages;
    const Reservation *found = reservation_around(call, address, size, &pages);
    if (!found || (size == 0 && pages.start != found->base))
        return fail(call, ERROR_INVALID_ADDRESS);
    if (found->kind != RESERVED_PRIVATE)
        return fail(call, ERROR_INVALID_PARAMETER);
    if (type == MEM_RELEASE)
        memory_release(call->memory, found->base);
    else
        memory_decommit(call->memory, pages.start, size ? pages.size : found->size);
    return true;
}

API(WINAPI, Bool, VirtualFree, (Ptr, address), (Word, size), (Uint, type))
{
    return virtual_free(call, address, size, type);
}

bool virtual_protect(Call *call, Ptr address, uint64_t size, uint32_t protection, Ptr old)
{
    unsigned rights;
    Pages pages;
    if (!memory_view(call->memory, old, sizeof(uint32_t), MAY_WRITE))
        return fail(call, ERROR_NOACCESS);
    if (!protection_to_rights(protection, &rights))
        return fail(call, ERROR_INVALID_PARAMETER);
    if (!committed_around(call, address, MAX(size, 1), &pages))
        return fail(call, ERROR_INVALID_ADDRESS);
    // This comes first, as it may lie in the pages that become read-only.
    guest_set_u32(call, old, protection_from_rights(memory_rights(call->memory, pages.start)));
    memory_protect(call->memory, pages.start, pages.size, rights);
    return true;
}

API(WINAPI, Bool, VirtualProtect, (Ptr, address), (Word, size), (Uint, protection), (Ptr, old))
{
    return virtual_protect(call, address, size, protection, old);
}

typedef struct PageRun {
    Address allocation_base;
    uint64_t size;
    uint32_t allocation_protection, state, protection, type;
} PageRun;

// The pages from start on that are all alike.
static PageRun run_at(const Memory *memory, Address start)
{
    const Reservation *found = memory_reservation(memory, start);
    if (!found) {
        const Reservation *next = memory_next_reservation(memory, start);
        Address end = next ? MIN(next->base, memory->top) : memory->top;
        return (PageRun){.size = end - start, .state = MEM_FREE, .protection = PAGE_NOACCESS};
    }
    unsigned rights = memory_rights(memory, start);
    Address end = start + PAGE_BYTES;
    while (end < found->base + found->size && memory_rights(memory, end) == rights)
        end += PAGE_BYTES;
    bool image = found->kind == RESERVED_IMAGE;
    uint32_t unless_image = found->kind == RESERVED_MAPPED ? MEM_MAPPED : MEM_PRIVATE;
    return (PageRun){
        .allocation_base = found->base,
        .size = end - start,
        .allocation_protection =
            image ? PAGE_EXECUTE_WRITECOPY : protection_from_rights(found->rights),
        .state = rights & PAGE_COMMITTED ? MEM_COMMIT : MEM_RESERVE,
        .protection = rights & PAGE_COMMITTED ? protection_from_rights(rights) : 0,
        .type = image ? MEM_IMAGE : unless_image,
    };
}

API(WINAPI, Word, VirtualQuery, (Ptr, address), (Ptr, information), (Word, capacity))
{
    unsigned size = is_x64(call) ? 48 : 28;
    if (capacity < size)
        return fail(call, ERROR_BAD_LENGTH);
    if (address >= call->memory->top)
        return fail(call, ERROR_INVALID_PARAMETER);
    if (!memory_view(call->memory, information, size, MAY_WRITE))
        return fail(call, ERROR_NOACCESS);
    PageRun run = run_at(call->memory, round_down(address, PAGE_BYTES));
    guest_zero(call, information, size);
    Fields fields = fields_at(call, information);
    field_set_word(&fields, round_down(address, PAGE_BYTES));
    field_set_word(&fields, run.allocation_base);
    field_set_u32(&fields, run.allocation_protection);
    field_set_word(&fields, run.size);
    field_set_u32(&fields, run.state);
    field_set_u32(&fields, run.protection);
    field_set_u32(&fields, run.type);
    return size;
}

API(WINAPI, Ptr, VirtualAllocEx, (Handle, process), (Ptr, address), (Word, size), (Uint, type),
    (Uint, protection))
{
    if (!is_this_process(call, process))
        return 0;
    return virtual_alloc(call, address, size, type, protection);
}

API(WINAPI, Ptr, VirtualAllocExNuma, (Handle, process), (Ptr, address), (Word, size), (Uint, type),
    (Uint, protection), (Uint, node))
{
    return API_BODY(VirtualAllocEx)(call, process, address, size, type, protection);
}

API(WINAPI, Bool, VirtualFreeEx, (Handle, process), (Ptr, address), (Word, size), (Uint, type))
{
    return is_this_process(call, process) && virtual_free(call, address, size, type);
}

API(WINAPI, Bool, VirtualProtectEx, (Handle, process), (Ptr, address), (Word, size),
    (Uint, protection), (Ptr, old))
{
    return is_this_process(call, process) && virtual_protect(call, address, size, protection, old);
}

API(WINAPI, Word, VirtualQueryEx, (Handle, process), (Ptr, address), (Ptr, information),
    (Word, capacity))
{
    if (!is_this_process(call, process))
        return 0;
    return API_BODY(VirtualQuery)(call, address, information, capacity);
}

// The guest's pages are never paged out, so locking them changes nothing that it can see.
API(WINAPI, Bool, VirtualLock, (Ptr, address), (Word, size))
{
    Pages pages;
    return committed_around(call, address, size, &pages) || fail(call, ERROR_NOACCESS);
}
API_ALIAS("VirtualUnlock", "VirtualLock")

// Discarded pages have undefined contents, so they may as well keep theirs.
API(WINAPI, Uint, DiscardVirtualMemory, (Ptr, address), (Word, size))
{
    Pages pages;
    return committed_around(call, address, size, &pages) ? ERROR_SUCCESS : ERROR_INVALID_PARAMETER;
}

API(WINAPI, Bool, PrefetchVirtualMemory, (Handle, process), (Word, count), (Ptr, ranges),
    (Uint, flags))
{
    return is_this_process(call, process);
}

API(WINAPI, Word, GetLargePageMinimum) { return 0; }

// The emulator sees every write to code by itself.
API(WINAPI, Bool, FlushInstructionCache, (Handle, process), (Ptr, address), (Word, size))
{
    return true;
}

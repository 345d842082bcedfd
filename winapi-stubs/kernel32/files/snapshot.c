// Tool Help's snapshots of the session's processes and threads.
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/files/location.h"

enum { TH32CS_SNAPPROCESS = 2, TH32CS_SNAPTHREAD = 4, BASE_PRIORITY = 8 };
#define TH32CS_INHERIT 0x80000000u

typedef struct Entry {
    uint32_t id, parent_id; // a thread's parent is its process
    uint32_t threads;
    char *name;
} Entry;

typedef struct Listing {
    GArray *entries;
    unsigned next;
} Listing;

typedef struct Snapshot {
    Object object;
    Listing processes, threads;
} Snapshot;

static void snapshot_destroy(Object *object)
{
    Snapshot *snapshot = (Snapshot *)object;
    for (unsigned i = 0; i < snapshot->processes.entries->len; i++)
        g_free(g_array_index(snapshot->processes.entries, Entry, i).name);
    g_array_unref(snapshot->processes.entries);
    g_array_unref(snapshot->threads.entries);
}

static const ObjectType snapshot_type = {"Snapshot", .destroy = snapshot_destroy};

static void add_process(Snapshot *snapshot, Process *process, uint32_t flags)
{
    if (flags & TH32CS_SNAPPROCESS) {
        Entry entry = {process->id, process->parent ? process->parent->id : 0,
                       process->threads->len, g_strdup(path_last_part(path_program(process)))};
        g_array_append_val(snapshot->processes.entries, entry);
    }
    for (unsigned i = 0; flags & TH32CS_SNAPTHREAD && i < process->threads->len; i++) {
        Entry entry = {((Thread *)process->threads->pdata[i])->id, .parent_id = process->id};
        g_array_append_val(snapshot->threads.entries, entry);
    }
}

API(WINAPI, Handle, CreateToolhelp32Snapshot, (Uint, flags), (Uint, process_id))
{
    if (flags & ~(TH32CS_SNAPPROCESS | TH32CS_SNAPTHREAD | TH32CS_INHERIT)) {
        fail(call, ERROR_ACCESS_DENIED); // as for the modules and heaps of a protected process
        return INVALID_HANDLE_VALUE;
    }
    Snapshot *snapshot = object_new(&snapshot_type, sizeof *snapshot);
    snapshot->processes.entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    snapshot->threads.entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    GPtrArray *processes = call->process->session->processes;
    for (unsigned i = 0; i < processes->len; i++)
        if (!((Process *)processes->pdata[i])->ended)
            add_process(snapshot, processes->pdata[i], flags);
    Handle handle =
        handle_open(call->process, snapshot, flags & TH32CS_INHERIT ? HANDLE_FLAG_INHERIT : 0);
    return handle ? handle : INVALID_HANDLE_VALUE;
}

// Fills in a PROCESSENTRY32 or a THREADENTRY32.
static Bool next_entry(Call *call, Handle handle, bool of_threads, bool first, Ptr data)
{
    Snapshot *snapshot = handle_object(call, handle, &snapshot_type);
    if (!snapshot)
        return false;
    Listing *listing = of_threads ? &snapshot->threads : &snapshot->processes;
    if (first)
        listing->next = 0;
    if (listing->next == listing->entries->len)
        return fail(call, ERROR_NO_MORE_FILES);
    const Entry *entry = &g_array_index(listing->entries, Entry, listing->next++);
    Fields fields = fields_at(call, data);
    field_u32(&fields);        // dwSize
    field_set_u32(&fields, 0); // cntUsage
    field_set_u32(&fields, entry->id);
    if (!of_threads) {
        field_set_word(&fields, 0); // th32DefaultHeapID
        field_set_u32(&fields, 0);  // th32ModuleID
        field_set_u32(&fields, entry->threads);
    }
    field_set_u32(&fields, entry->parent_id);
    field_set_u32(&fields, BASE_PRIORITY);
    field_set_u32(&fields, 0);
    if (of_threads)
        field_set_u32(&fields, 0);
    else
        text_out(call, data + fields.offset, MAX_PATH, entry->name, call->wide);
    return true;
}

API_PAIR(WINAPI, Bool, Process32First, Process32FirstW, (Handle, snapshot), (Ptr, entry))
{
    return next_entry(call, snapshot, false, true, entry);
}

API_PAIR(WINAPI, Bool, Process32Next, Process32NextW, (Handle, snapshot), (Ptr, entry))
{
    return next_entry(call, snapshot, false, false, entry);
}

API(WINAPI, Bool, Thread32First, (Handle, snapshot), (Ptr, entry))
{
    return next_entry(call, snapshot, true, true, entry);
}

API(WINAPI, Bool, Thread32Next, (Handle, snapshot), (Ptr, entry))
{
    return next_entry(call, snapshot, true, false, entry);
}

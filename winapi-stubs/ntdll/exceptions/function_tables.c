// Finds the unwind entry of an x86-64 address, in a module or in a table that the program added.
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/core/module.h"
#include "winapi-stubs/ntdll/exceptions/unwind_info.h"
#include "winapi-stubs/ntdll/status.h"

enum { MAX_TABLES = 1 << 20, CALLBACK_ID_BITS = 3 };

typedef struct FunctionTable {
    Ptr id; // by which it is deleted
    Ptr base, end;
    Ptr entries;
    uint32_t count, capacity;
    bool sorted;
    Ptr callback, context;
} FunctionTable;

typedef struct Tables {
    GQueue added; // FunctionTable
    uint32_t last_growable;
} Tables;

static void tables_clear(Tables *all) { g_queue_clear_full(&all->added, g_free); }

PROCESS_STATE(Tables, tables, tables_clear)

static Ptr search_table(Memory *memory, const FunctionTable *table, Ptr pc)
{
    uint64_t rva = pc - table->base;
    for (uint64_t low = 0, high = table->count; low < high;) {
        uint64_t index = table->sorted ? (low + high) / 2 : low;
        RuntimeFunction function;
        Ptr entry = table->entries + index * sizeof function;
        const void *bytes = memory_view(memory, entry, sizeof function, MAY_READ);
        if (!bytes)
            break;
        memcpy(&function, bytes, sizeof function);
        if (rva >= function.begin && rva < function.end)
            return entry;
        if (table->sorted && rva < function.begin)
            high = index;
        else
            low = index + 1;
    }
    return 0;
}

Ptr function_lookup(Call *call, Ptr pc, Ptr *image_base)
{
    const PeImage *image = module_image_at(call->process, pc, image_base);
    if (image) {
        PeDirectory directory = image->directories[PE_EXCEPTIONS];
        FunctionTable table = {.base = *image_base,
                               .entries = *image_base + directory.rva,
                               .count = directory.size / sizeof(RuntimeFunction),
                               .sorted = true};
        return search_table(call->memory, &table, pc);
    }
    for (GList *link = tables(call->process)->added.head; link; link = link->next) {
        const FunctionTable *table = link->data;
        if (pc < table->base || pc >= table->end)
            continue;
        *image_base = table->base;
        if (table->callback)
            return CALL_GUEST(call, table->callback, pc, table->context);
        Ptr entry = search_table(call->memory, table, pc);
        if (entry)
            return entry;
    }
    *image_base = 0;
    return 0;
}

static bool add_table(Call *call, FunctionTable table)
{
    GQueue *added = &tables(call->process)->added;
    if (added->length == MAX_TABLES)
        return false;
    g_queue_push_head(added, g_memdup2(&table, sizeof table));
    return true;
}

static FunctionTable *find_table(Call *call, Ptr id)
{
    for (GList *link = tables(call->process)->added.head; link; link = link->next)
        if (((FunctionTable *)link->data)->id == id)
            return link->data;
    return NULL;
}

API(WINAPI, Bool, RtlAddFunctionTable, (Ptr, entries), (Uint, count), (Ptr, base))
{
    FunctionTable table = {.id = entries,
                           .base = base,
                           .end = base,
                           .entries = entries,
                           .count = count,
                           .sorted = true};
    const uint8_t *bytes = guest_view(call, entries, (uint64_t)count * sizeof(RuntimeFunction));
    for (uint64_t i = 0; i < count; i++) {
        RuntimeFunction function;
        memcpy(&function, bytes + i * sizeof function, sizeof function);
        table.sorted &= base + function.begin >= table.end;
        table.end = MAX(table.end, base + function.end);
    }
    return add_table(call, table);
}

API(WINAPI, Bool, RtlInstallFunctionTableCallback, (Ptr, id), (Ptr, base), (Uint, size),
    (Ptr, callback), (Ptr, context), (Ptr, debugger_dll))
{
    FunctionTable table = {
        .id = id, .base = base, .end = base + size, .callback = callback, .context = context};
    return (id & CALLBACK_ID_BITS) == CALLBACK_ID_BITS && add_table(call, table);
}

API(WINAPI, Bool, RtlDeleteFunctionTable, (Ptr, id))
{
    g_autofree FunctionTable *table = find_table(call, id);
    return table && g_queue_remove(&tables(call->process)->added, table);
}

API(WINAPI, Uint, RtlAddGrowableFunctionTable, (Ptr, handle), (Ptr, entries), (Uint, count),
    (Uint, capacity), (Ptr, base), (Ptr, end))
{
    // No table's address, and no callback's identifier, ends in these two bits.
    Ptr id = (Ptr)++tables(call->process)->last_growable << 2 | 1;
    guest_set_word(call, handle, id);
    FunctionTable table = {id, base, end, entries, count, capacity, .sorted = true};
    return add_table(call, table) ? 0 : status_from_error(ERROR_NOT_ENOUGH_MEMORY);
}

API(WINAPI, Void, RtlGrowFunctionTable, (Ptr, handle), (Uint, count))
{
    FunctionTable *table = find_table(call, handle);
    if (table && count > table->count && count <= table->capacity)
        table->count = count;
}

API(WINAPI, Void, RtlDeleteGrowableFunctionTable, (Ptr, handle))
{
    API_BODY(RtlDeleteFunctionTable)(call, handle);
}

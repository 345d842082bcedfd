// Runs Unicorn: its set-up, its view of memory, and its faults.
//
// All guest memory is one Unicorn region, as thousands of uc_mem_map() calls would take seconds.
// Rights are applied when the virtual TLB is filled. There is no memory hook, no instruction limit
// and no second block hook, as each of those slows everything several times over.
#include "emu/cpu_unicorn.h"

enum {
    VECTOR_DIVIDE = 0,
    VECTOR_DEBUG = 1,
    VECTOR_DOUBLE_FAULT = 8,
    VECTOR_PROTECTION = 13,
    VECTOR_X87 = 16,
};

// When this much host code has been generated, Unicorn drops it all and starts again.
enum { CODE_BUFFER_BYTES = 256 << 20 };

enum { THUNK_AREA_BYTES = 16 << 20 };

enum { FIRST_TLB_ENTRIES = 256 };

static bool refuse_page(Cpu *cpu, Address page, uc_mem_type access)
{
    cpu->faulted = true;
    cpu->fault = (Fault){.address = page,
                         .kind = access == UC_MEM_FETCH   ? FAULT_EXECUTE
                                 : access == UC_MEM_WRITE ? FAULT_WRITE
                                                          : FAULT_READ};
    return false;
}

// Stores are fast only through an entry without UC_PROT_EXEC, so only pages from which code was
// fetched get it. On those, Unicorn notices the guest rewriting its code.
static bool fill_tlb(uc_engine *uc, uint64_t page, uc_mem_type access, uc_tlb_entry *entry,
                     void *context)
{
    (void)uc;
    Cpu *cpu = context;
    Memory *memory = cpu->memory;
    cpu->fills++;
    if (!PEPROF_COUNTING && cpu->fills == cpu->fills_before_growth) // nothing else would stop it
        uc_emu_stop(uc);
    entry->paddr = page;
    if (cpu->fetching_freely || (cpu->bits == 32 && page == DESCRIPTOR_TABLE)) {
        entry->perms = cpu->fetching_freely ? UC_PROT_EXEC : UC_PROT_READ;
        return cpu->fetching_freely || access == UC_MEM_READ || refuse_page(cpu, page, access);
    }

    unsigned rights = memory_rights(memory, page);
    if (access == UC_MEM_FETCH) {
        if (!memory_executable(memory, page))
            return refuse_page(cpu, page, access);
        memory->pages[page >> PAGE_SHIFT] |= PAGE_HAS_CODE;
    } else if (rights & PAGE_GUARDED ||
               !(rights & (access == UC_MEM_WRITE ? MAY_WRITE : MAY_READ))) {
        return refuse_page(cpu, page, access);
    }
    uint8_t *bits = &memory->pages[page >> PAGE_SHIFT];
    if (access == UC_MEM_WRITE && (*bits & PAGE_PRIVATE) == PAGE_HAS_CODE) {
        *bits |= PAGE_REWRITTEN;
        cpu->events.rewriting(cpu->events.context, page);
    }
    bool writable = rights & MAY_WRITE && (*bits & PAGE_PRIVATE) != PAGE_HAS_CODE;
    entry->perms = (rights & MAY_READ ? UC_PROT_READ : 0) | (writable ? UC_PROT_WRITE : 0) |
                   (*bits & PAGE_HAS_CODE ? UC_PROT_EXEC : 0);
    return true;
}

static void on_interrupt(uc_engine *uc, uint32_t vector, void *context)
{
    Cpu *cpu = context;
    cpu->faulted = true;
    cpu->fault = (Fault){.kind = FAULT_INTERRUPT, .vector = vector};
    uc_emu_stop(uc);
}

Cpu *cpu_new(Memory *memory, unsigned bits, unsigned processors, const CpuEvents *events)
{
    Cpu *cpu = g_new(Cpu, 1);
    *cpu = (Cpu){.memory = memory,
                 .bits = bits,
                 .processors = processors,
                 .events = *events,
                 .fills_before_growth = FIRST_TLB_ENTRIES};
    unicorn_check(uc_open(UC_ARCH_X86, bits == 64 ? UC_MODE_64 : UC_MODE_32, &cpu->uc));
    // The default model traps on SSSE3 and SSE4, and runs lzcnt as bsr.
    unicorn_check(uc_ctl_set_cpu_model(cpu->uc, UC_CPU_X86_BROADWELL));
    unicorn_check(uc_ctl_set_tcg_buffer_size(cpu->uc, (uint32_t)CODE_BUFFER_BYTES));
    unicorn_check(uc_ctl_tlb_mode(cpu->uc, UC_TLB_VIRTUAL));
    unicorn_check(uc_mem_map_ptr(cpu->uc, 0, memory->size, UC_PROT_ALL, memory->host));
    // Unless it has been flushed once, 2.1.2 writes over live code when its buffer first fills up.
    unicorn_check(uc_ctl_flush_tb(cpu->uc));

    uc_hook hook;
    unicorn_check(uc_hook_add(cpu->uc, &hook, UC_HOOK_TLB_FILL, fill_tlb, cpu, 1, 0));
    unicorn_check(uc_hook_add(cpu->uc, &hook, UC_HOOK_INTR, on_interrupt, cpu, 1, 0));
    Address first_event = PEPROF_COUNTING ? 0 : memory->top - THUNK_AREA_BYTES;
    unicorn_check(uc_hook_add(cpu->uc, &hook, UC_HOOK_BLOCK, events->block, events->context,
                              first_event, UINT64_MAX));
    cpu_init_identity(cpu);
    cpu_init_registers(cpu);
    cpu_init_jumps(cpu);
    return cpu;
}

void cpu_free(Cpu *cpu)
{
    cpu_state_free(cpu->initial);
    cpu_state_free(cpu->scratch);
    uc_close(cpu->uc);
    g_free(cpu);
}

// Unicorn resizes its TLB only when it is flushed, and then at most doubles it. Flushing ever
// more rarely lets it grow, at a cost in proportion to the misses so far.
static void grow_tlb(Cpu *cpu)
{
    if (cpu->fills < cpu->fills_before_growth)
        return;
    cpu->fills = 0;
    cpu->fills_before_growth += cpu->fills_before_growth / 4;
    cpu_forget_rights(cpu);
}

// Unicorn remembers an exception as still being delivered, and would make the next a double fault.
static void forget_exception(Cpu *cpu)
{
    Registers registers;
    Address thread_base = cpu->thread_base;
    cpu_registers(cpu, &registers);
    cpu_load(cpu, cpu->initial);
    cpu_set_thread_base(cpu, thread_base);
    cpu_set_registers(cpu, &registers);
}

static FaultKind exception_kind(unsigned vector)
{
    switch (vector) {
    case VECTOR_DIVIDE: return FAULT_DIVIDE_BY_ZERO;
    case VECTOR_DEBUG: return FAULT_SINGLE_STEP;
    case VECTOR_DOUBLE_FAULT ... VECTOR_PROTECTION: return FAULT_PROTECTION;
    case VECTOR_X87: return FAULT_FLOATING_POINT;
    default: return FAULT_INTERRUPT;
    }
}

bool cpu_run(Cpu *cpu, Fault *fault)
{
    cpu_take_jumps(cpu);
    grow_tlb(cpu);
    cpu->faulted = false;
    uc_err error = uc_emu_start(cpu->uc, cpu_pc(cpu), 0, 0, 0);
    if (error == UC_ERR_INSN_INVALID) {
        *fault = (Fault){.kind = FAULT_ILLEGAL_INSTRUCTION};
        return false;
    }
    if (!cpu->faulted) {
        unicorn_check(error);
        return true;
    }
    *fault = cpu->fault;
    if (fault->kind == FAULT_INTERRUPT) {
        fault->kind = exception_kind(fault->vector);
        forget_exception(cpu);
    }
    return false;
}

void cpu_stop(Cpu *cpu) { uc_emu_stop(cpu->uc); }

void cpu_watch(Cpu *cpu, Address address)
{
    uc_hook hook;
    unicorn_check(uc_hook_add(cpu->uc, &hook, UC_HOOK_CODE, cpu->events.watch, cpu->events.context,
                              address, address));
}

// Unicorn finds the translations by fetching from the page, and ends the run if that fails.
void cpu_invalidate(Cpu *cpu, Address start, uint64_t size)
{
    uint64_t fills = cpu->fills;
    cpu->fetching_freely = true;
    unicorn_check(uc_ctl_remove_cache(cpu->uc, start, start + size));
    cpu->fetching_freely = false;
    if (cpu->fills != fills)
        cpu_forget_rights(cpu);
}

void cpu_forget_rights(Cpu *cpu) { unicorn_check(uc_ctl_flush_tlb(cpu->uc)); }

// Unicorn's integer and segment registers, and saved states.
#include "emu/cpu_unicorn.h"

#include <string.h>

// Windows' selectors, but in ring 0, which Unicorn cannot leave.
enum { CODE_SELECTOR = 0x20, DATA_SELECTOR = 0x28, THREAD_SELECTOR = 0x53 };
enum { ACCESS_CODE = 0x9b, ACCESS_DATA = 0x93, ACCESS_USER_DATA = 0xf3 };

enum {
    FLAGS_ALWAYS = 0x202,
    FLAGS_USER = FLAGS_ARITHMETIC | FLAG_TRAP | FLAG_DIRECTION | 0x240000
};
enum { CR4_SSE = 0x600 }; // without it, fxsave skips the XMM registers

static unsigned register_count(const Cpu *cpu) { return cpu->bits == 64 ? REGISTER_COUNT : R8; }

void cpu_set_register(Cpu *cpu, Register reg, uint64_t value)
{
    cpu->state->general[reg] = cpu->bits == 64 ? value : (uint32_t)value;
}

static int pc_id(const Cpu *cpu) { return cpu->bits == 64 ? UC_X86_REG_RIP : UC_X86_REG_EIP; }
Address cpu_pc(Cpu *cpu) { return unicorn_read(cpu, pc_id(cpu)); }
void cpu_set_pc(Cpu *cpu, Address pc) { unicorn_write(cpu, pc_id(cpu), pc); }

uint32_t cpu_flags(Cpu *cpu) { return unicorn_read(cpu, UC_X86_REG_EFLAGS); }

void cpu_set_flags(Cpu *cpu, uint32_t flags)
{
    unicorn_write(cpu, UC_X86_REG_EFLAGS, (flags & FLAGS_USER) | FLAGS_ALWAYS);
}

void cpu_registers(Cpu *cpu, Registers *registers)
{
    *registers = (Registers){.pc = cpu_pc(cpu), .flags = cpu_flags(cpu)};
    for (Register reg = RAX; reg < register_count(cpu); reg++)
        registers->general[reg] = cpu_register(cpu, reg);
    cpu_floats(cpu, &registers->floats);
}

void cpu_set_registers(Cpu *cpu, const Registers *registers)
{
    for (Register reg = RAX; reg < register_count(cpu); reg++)
        cpu_set_register(cpu, reg, registers->general[reg]);
    cpu_set_flags(cpu, registers->flags);
    cpu_set_floats(cpu, &registers->floats);
    cpu_set_pc(cpu, registers->pc);
}

// A 32-bit segment that reaches 4 GiB from its base.
static void set_descriptor(Cpu *cpu, unsigned selector, uint64_t base, uint64_t access)
{
    uint64_t descriptor =
        0x00cf00000000ffff | (base & 0xffffff) << 16 | access << 40 | base >> 24 << 56;
    memcpy(cpu->memory->host + DESCRIPTOR_TABLE + (selector & ~7U), &descriptor, sizeof descriptor);
}

Address cpu_thread_base(Cpu *cpu) { return cpu->thread_base; }

// On x86, writing FS_BASE does nothing: the base must come from a descriptor.
void cpu_set_thread_base(Cpu *cpu, Address base)
{
    cpu->thread_base = base;
    if (cpu->bits == 64) {
        unicorn_write(cpu, UC_X86_REG_GS_BASE, base);
    } else {
        set_descriptor(cpu, THREAD_SELECTOR, base, ACCESS_USER_DATA);
        unicorn_write(cpu, UC_X86_REG_FS, THREAD_SELECTOR);
    }
}

static void init_segments(Cpu *cpu)
{
    set_descriptor(cpu, CODE_SELECTOR, 0, ACCESS_CODE);
    set_descriptor(cpu, DATA_SELECTOR, 0, ACCESS_DATA);
    uc_x86_mmr table = {.base = DESCRIPTOR_TABLE, .limit = THREAD_SELECTOR | 7};
    unicorn_check(uc_reg_write(cpu->uc, UC_X86_REG_GDTR, &table));
    unicorn_write(cpu, UC_X86_REG_CS, CODE_SELECTOR);
    unicorn_write(cpu, UC_X86_REG_SS, DATA_SELECTOR);
    unicorn_write(cpu, UC_X86_REG_DS, DATA_SELECTOR);
    unicorn_write(cpu, UC_X86_REG_ES, DATA_SELECTOR);
}

static CpuState *state_alloc(Cpu *cpu)
{
    CpuState *state = g_new0(CpuState, 1);
    unicorn_check(uc_context_alloc(cpu->uc, &state->context));
    return state;
}

void cpu_init_registers(Cpu *cpu)
{
    cpu_find_registers(cpu);
    cpu->initial = state_alloc(cpu);
    cpu->scratch = state_alloc(cpu);
    if (cpu->bits == 32)
        init_segments(cpu);
    unicorn_write(cpu, UC_X86_REG_CR4, unicorn_read(cpu, UC_X86_REG_CR4) | CR4_SSE);
    cpu_set_flags(cpu, 0);
    cpu_init_floats(cpu);
    cpu_save(cpu, cpu->initial);
}

CpuState *cpu_state_new(Cpu *cpu)
{
    CpuState *state = state_alloc(cpu);
    memcpy(state->context, cpu->initial->context, uc_context_size(cpu->uc));
    return state;
}

void cpu_state_free(CpuState *state)
{
    uc_context_free(state->context);
    g_free(state);
}

void cpu_save(Cpu *cpu, CpuState *state)
{
    uc_context_save(cpu->uc, state->context);
    state->thread_base = cpu->thread_base;
}

void cpu_load(Cpu *cpu, const CpuState *state)
{
    uc_context_restore(cpu->uc, state->context);
    cpu->thread_base = state->thread_base;
    if (cpu->bits == 32) // for a guest that loads FS again
        set_descriptor(cpu, THREAD_SELECTOR, state->thread_base, ACCESS_USER_DATA);
}

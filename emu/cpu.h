// The narrow interface to whatever runs x86 code. Only cpu*.c know that it is Unicorn.
#pragma once

#include "emu/memory.h"

// The benchmark builds with 0, to see what counting costs. Only the top of memory, where the
// thunks are, then has block events.
#ifndef PEPROF_COUNTING
#define PEPROF_COUNTING 1
#endif

typedef struct Cpu Cpu;
typedef struct CpuState CpuState;

// The first parameter belongs to the engine, which calls these straight from generated code.
typedef void CodeHandler(void *engine, Address address, uint32_t size, void *context);

typedef struct CpuEvents {
    // Before each translation runs. If the handler stops the CPU or sets its pc, the translation
    // does not run.
    CodeHandler *block;
    // Before an instruction that was given to cpu_watch(), on the same terms. The handler may
    // change the flags only if it also sets the pc.
    CodeHandler *watch;
    // Before the guest first writes to a page with code, which then has PAGE_REWRITTEN. If it
    // changes the running translation, that starts again at the writing instruction, cut to just
    // it.
    void (*rewriting)(void *context, Address page);
    uint64_t (*timestamp)(void *context);
    void *context;
} CpuEvents;

Cpu *cpu_new(Memory *memory, unsigned bits, unsigned processors, const CpuEvents *events);
void cpu_free(Cpu *cpu);

// Runs until cpu_stop(), or returns false at a fault. Of a memory fault's address it knows only the
// page; it reports any divide error as by zero; and after an interrupt the pc is past it.
bool cpu_run(Cpu *cpu, Fault *fault);
void cpu_stop(Cpu *cpu);

// Translations that already cover the address must then be invalidated.
void cpu_watch(Cpu *cpu, Address address);
// Drops the translations of some bytes within one page.
void cpu_invalidate(Cpu *cpu, Address start, uint64_t size);
// Forgets what it knew of the pages' rights.
void cpu_forget_rights(Cpu *cpu);

// Every call of the guest reads one, so a Cpu starts with a pointer to the general registers.
static inline uint64_t cpu_register(Cpu *cpu, Register reg) { return (*(uint64_t **)cpu)[reg]; }
void cpu_set_register(Cpu *cpu, Register reg, uint64_t value);
Address cpu_pc(Cpu *cpu);
void cpu_set_pc(Cpu *cpu, Address pc);
uint32_t cpu_flags(Cpu *cpu);
void cpu_set_flags(Cpu *cpu, uint32_t flags);
Vector cpu_xmm(Cpu *cpu, unsigned index);
void cpu_set_xmm(Cpu *cpu, unsigned index, Vector value);

// The x87 stack, counted from its top.
Extended cpu_st(Cpu *cpu, unsigned index);
void cpu_set_st(Cpu *cpu, unsigned index, Extended value);
void cpu_x87_push(Cpu *cpu, Extended value);
Extended cpu_x87_pop(Cpu *cpu);
uint16_t cpu_x87_control(Cpu *cpu);
void cpu_set_x87_control(Cpu *cpu, uint16_t control);
uint16_t cpu_x87_status(Cpu *cpu);
void cpu_set_x87_status(Cpu *cpu, uint16_t status);
// Unlike the engine's own stmxcsr and ldmxcsr, these get the exception flags and flush-to-zero
// right.
uint32_t cpu_mxcsr(Cpu *cpu);
void cpu_set_mxcsr(Cpu *cpu, uint32_t mxcsr);

void cpu_registers(Cpu *cpu, Registers *registers);
void cpu_set_registers(Cpu *cpu, const Registers *registers);

// The base of FS on x86, and of GS on x86-64.
Address cpu_thread_base(Cpu *cpu);
void cpu_set_thread_base(Cpu *cpu, Address base);

// All that a thread has in the CPU. A new state is as Windows starts a thread.
CpuState *cpu_state_new(Cpu *cpu);
void cpu_state_free(CpuState *state);
void cpu_save(Cpu *cpu, CpuState *state);
void cpu_load(Cpu *cpu, const CpuState *state);

enum {
    FLAG_CARRY = 0x1,
    FLAG_PARITY = 0x4,
    FLAG_ADJUST = 0x10,
    FLAG_ZERO = 0x40,
    FLAG_SIGN = 0x80,
    FLAG_TRAP = 0x100,
    FLAG_DIRECTION = 0x400,
    FLAG_OVERFLOW = 0x800,
    FLAGS_ARITHMETIC = 0x8d5,
};

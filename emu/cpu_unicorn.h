// What the files that drive Unicorn share.
#pragma once

#include "emu/cpu.h"

#include <unicorn/unicorn.h>

// The start of QEMU's float_status. Unicorn never copies the raised exceptions into MXCSR, and it
// applies MXCSR's flush-to-zero to the x87 instead. A saved context is the only way to reach them.
typedef struct SoftFloatStatus {
    uint8_t tininess, rounding;
    uint8_t raised; // the bits of MXCSR_RAISED, and RAISED_BY_FLUSH
    uint8_t precision, flush_to_zero, flush_inputs;
} SoftFloatStatus;
enum {
    ROUNDING_NEAREST,
    ROUNDING_DOWN,
    ROUNDING_UP,
    RAISED_INEXACT = 0x20,
    RAISED_BY_FLUSH = 0x80
};

// The start of QEMU's CPUX86State.
typedef struct EngineState {
    uint64_t general[16], pc, flags, lazy_flags[4];
    uint32_t mode; // what translations depend on, such as the width of code
} EngineState;

struct CpuState {
    uc_context *context;
    Address thread_base;
};

struct Cpu {
    EngineState *state; // first, for cpu_register()
    uc_engine *uc;
    Memory *memory;
    unsigned bits, processors;
    CpuEvents events;

    Address thread_base;
    CpuState *initial, *scratch;
    size_t sse_status;    // the offset in a uc_context of SSE's SoftFloat status
    bool fetching_freely; // Unicorn looks for translations, and no guest is running
    bool faulted;
    Fault fault;
    uint64_t fills, fills_before_growth; // of the TLB
    void *untranslated;                  // where a jump to code without a translation leads
    bool has_run;
};

void cpu_init_registers(Cpu *cpu);
void cpu_init_floats(Cpu *cpu);
void cpu_find_registers(Cpu *cpu);
void cpu_init_identity(Cpu *cpu);
void cpu_init_jumps(Cpu *cpu);
void cpu_take_jumps(Cpu *cpu);
// The one that last took them, for code that Unicorn calls with no context.
const Cpu *cpu_running(void);

void cpu_floats(Cpu *cpu, FloatState *floats);
void cpu_set_floats(Cpu *cpu, const FloatState *floats);

// x86's descriptor table. No reservation reaches this page.
#define DESCRIPTOR_TABLE ((Address)0xfffff000)

// Unicorn reads and writes as many low bytes of the value as the register has.
static inline uint64_t unicorn_read(Cpu *cpu, int id)
{
    uint64_t value = 0;
    uc_reg_read(cpu->uc, id, &value);
    return value;
}

static inline void unicorn_write(Cpu *cpu, int id, uint64_t value)
{
    uc_reg_write(cpu->uc, id, &value);
}

static inline void unicorn_check(uc_err error)
{
    if (error != UC_ERR_OK)
        g_error("Unicorn: %s", uc_strerror(error));
}

// Unicorn's x87 and SSE registers.
#include "emu/cpu_unicorn.h"

#include <string.h>

enum { X87_TOP_SHIFT = 11, X87_TOP = 7 << X87_TOP_SHIFT, TAG_EMPTY = 3 };
enum { WINDOWS_X87_CONTROL = 0x27f, DEFAULT_MXCSR = 0x1f80 };
enum {
    MXCSR_UNDERFLOW_INEXACT = 0x30,
    MXCSR_RAISED = 0x3d, // invalid, divide by zero, overflow, underflow, inexact
    MXCSR_ROUND_DOWN = 0x2000,
    MXCSR_ROUND_UP = 0x4000,
    MXCSR_FLUSH_TO_ZERO = 0x8000,
    MXCSR_BITS = 0xffff,
};

static SoftFloatStatus *saved_sse_status(Cpu *cpu)
{
    uc_context_save(cpu->uc, cpu->scratch->context);
    return (SoftFloatStatus *)((uint8_t *)cpu->scratch->context + cpu->sse_status);
}

// Finds the status as the one byte that follows the rounding mode from down to up.
static size_t find_sse_status(Cpu *cpu)
{
    unicorn_write(cpu, UC_X86_REG_MXCSR, MXCSR_ROUND_DOWN);
    uc_context_save(cpu->uc, cpu->initial->context);
    unicorn_write(cpu, UC_X86_REG_MXCSR, MXCSR_ROUND_UP);
    uc_context_save(cpu->uc, cpu->scratch->context);
    const uint8_t *down = (void *)cpu->initial->context, *up = (void *)cpu->scratch->context;
    for (size_t at = uc_context_size(cpu->uc) - 1; at > 0; at--)
        if (down[at] == ROUNDING_DOWN && up[at] == ROUNDING_UP)
            return at - offsetof(SoftFloatStatus, rounding);
    g_error("this version of Unicorn keeps its floating-point state in an unknown form");
}

void cpu_init_floats(Cpu *cpu)
{
    cpu->sse_status = find_sse_status(cpu);
    cpu_set_floats(cpu, &(FloatState){.control = WINDOWS_X87_CONTROL, .mxcsr = DEFAULT_MXCSR});
}

uint32_t cpu_mxcsr(Cpu *cpu)
{
    const SoftFloatStatus *status = saved_sse_status(cpu);
    return unicorn_read(cpu, UC_X86_REG_MXCSR) | (status->raised & MXCSR_RAISED) |
           (status->raised & RAISED_BY_FLUSH ? MXCSR_UNDERFLOW_INEXACT : 0) |
           (status->flush_to_zero ? MXCSR_FLUSH_TO_ZERO : 0);
}

void cpu_set_mxcsr(Cpu *cpu, uint32_t mxcsr)
{
    mxcsr &= MXCSR_BITS;
    unicorn_write(cpu, UC_X86_REG_MXCSR, mxcsr & ~MXCSR_FLUSH_TO_ZERO);
    SoftFloatStatus *status = saved_sse_status(cpu);
    status->raised = mxcsr & MXCSR_RAISED;
    status->flush_to_zero = (mxcsr & MXCSR_FLUSH_TO_ZERO) != 0;
    uc_context_restore(cpu->uc, cpu->scratch->context);
}

Vector cpu_xmm(Cpu *cpu, unsigned index)
{
    Vector value = {0};
    uc_reg_read(cpu->uc, UC_X86_REG_XMM0 + index, &value);
    return value;
}

void cpu_set_xmm(Cpu *cpu, unsigned index, Vector value)
{
    uc_reg_write(cpu->uc, UC_X86_REG_XMM0 + index, &value);
}

Extended cpu_st(Cpu *cpu, unsigned index)
{
    Extended value = {0};
    uc_reg_read(cpu->uc, UC_X86_REG_ST0 + index, &value);
    return value;
}

void cpu_set_st(Cpu *cpu, unsigned index, Extended value)
{
    uc_reg_write(cpu->uc, UC_X86_REG_ST0 + index, &value);
}

uint16_t cpu_x87_control(Cpu *cpu) { return unicorn_read(cpu, UC_X86_REG_FPCW); }
void cpu_set_x87_control(Cpu *cpu, uint16_t control)
{
    unicorn_write(cpu, UC_X86_REG_FPCW, control);
}
uint16_t cpu_x87_status(Cpu *cpu) { return unicorn_read(cpu, UC_X86_REG_FPSW); }
void cpu_set_x87_status(Cpu *cpu, uint16_t status) { unicorn_write(cpu, UC_X86_REG_FPSW, status); }

// Moves the top of the stack down for a push and up for a pop, and tags the register concerned.
static void move_top(Cpu *cpu, bool push)
{
    unsigned status = cpu_x87_status(cpu), tags = unicorn_read(cpu, UC_X86_REG_FPTAG);
    unsigned top = (status & X87_TOP) >> X87_TOP_SHIFT, moved = (top + (push ? 7 : 1)) % 8;
    tags = push ? tags & ~(TAG_EMPTY << 2 * moved) : tags | TAG_EMPTY << 2 * top;
    cpu_set_x87_status(cpu, (status & ~X87_TOP) | moved << X87_TOP_SHIFT);
    unicorn_write(cpu, UC_X86_REG_FPTAG, tags);
}

void cpu_x87_push(Cpu *cpu, Extended value)
{
    move_top(cpu, true);
    cpu_set_st(cpu, 0, value);
}

Extended cpu_x87_pop(Cpu *cpu)
{
    Extended value = cpu_st(cpu, 0);
    move_top(cpu, false);
    return value;
}

static unsigned xmm_count(const Cpu *cpu) { return cpu->bits == 64 ? 16 : 8; }

void cpu_floats(Cpu *cpu, FloatState *floats)
{
    *floats = (FloatState){.control = cpu_x87_control(cpu),
                           .status = cpu_x87_status(cpu),
                           .mxcsr = cpu_mxcsr(cpu),
                           .mxcsr_mask = MXCSR_BITS};
    unsigned tags = unicorn_read(cpu, UC_X86_REG_FPTAG);
    for (unsigned i = 0; i < 8; i++) {
        floats->tags |= ((tags >> 2 * i & 3) != TAG_EMPTY) << i;
        floats->st[i] = cpu_st(cpu, i);
    }
    for (unsigned i = 0; i < xmm_count(cpu); i++)
        floats->xmm[i] = cpu_xmm(cpu, i);
}

void cpu_set_floats(Cpu *cpu, const FloatState *floats)
{
    cpu_set_x87_control(cpu, floats->control);
    cpu_set_x87_status(cpu, floats->status);
    cpu_set_mxcsr(cpu, floats->mxcsr);
    unsigned tags = 0;
    for (unsigned i = 0; i < 8; i++) {
        tags |= (floats->tags >> i & 1 ? 0 : TAG_EMPTY) << 2 * i;
        cpu_set_st(cpu, i, floats->st[i]);
    }
    unicorn_write(cpu, UC_X86_REG_FPTAG, tags);
    for (unsigned i = 0; i < xmm_count(cpu); i++)
        cpu_set_xmm(cpu, i, floats->xmm[i]);
}

// One guest process's CPU, memory and counter, working together.
#pragma once

#include "emu/counter.h"
#include "emu/operands.h"

typedef struct MachineEvents {
    // The guest has reached a thunk. When this returns, the thunk's own `ret` runs, unless the
    // machine was stopped or the pc was set.
    void (*stub)(void *context, void *stub);
    uint64_t (*timestamp)(void *context);
    uint64_t (*random)(void *context);
    void *context;
} MachineEvents;

// A line of execution: registers, and the shadow of its stack.
typedef struct Execution {
    CpuState *state;
    Shadow *shadow;
    Run *run;
    Address expected;
} Execution;

typedef enum Stop {
    STOP_REQUESTED,
    STOP_BUDGET,   // the next translation has more instructions than are left
    STOP_PAUSE,    // the guest is waiting in a loop
    STOP_FAULT,    // see fault; the instruction at the pc has not run
    STOP_REFUSED,  // see refusal; likewise
    STOP_TOO_DEEP, // the shadow stack has more than MAX_CALL_DEPTH frames
} Stop;

enum { MAX_CALL_DEPTH = 1 << 24 };

typedef struct Machine {
    Counter counter;
    Cpu *cpu;
    Memory *memory;
    unsigned bits;
    MachineEvents events;
    Execution *current; // the one in the CPU, or NULL
    Stop stop;
    Fault fault;
    const char *refusal;
} Machine;

// Takes over the memory.
Machine *machine_new(Memory *memory, unsigned bits, unsigned processors, uint64_t max_stacks,
                     const MachineEvents *events);
void machine_free(Machine *machine);

Execution *machine_new_execution(Machine *machine);
void machine_free_execution(Machine *machine, Execution *execution);

// Puts an execution into the CPU, on behalf of a thread; or with NULL, takes the current one out.
void machine_switch(Machine *machine, Execution *execution, uint32_t thread);

// The registers of any execution.
void machine_registers(Machine *machine, Execution *execution, Registers *registers);

// Runs the current execution for at most budget instructions.
Stop machine_run(Machine *machine, int64_t budget);
// From within a stub.
void machine_stop(Machine *machine);

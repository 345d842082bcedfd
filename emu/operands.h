// One instruction about to be carried out on the host, and access to its operands.
#pragma once

#include "emu/cpu.h"
#include "emu/decode.h"

typedef struct Operation {
    Cpu *cpu;
    Memory *memory;
    unsigned bits;
    Address pc;
    Instruction instruction;
    uint64_t (*random)(void *context); // for rdrand
    void *random_context;
    Fault fault;         // set when an access fails
    const char *refusal; // why peprof cannot run it, and the way out
} Operation;

// Decodes the instruction at pc. False if it is not all there.
bool operation_decode(Operation *operation);

// The address of the memory operand.
Address operand_address(const Operation *operation);

// The host's view of the memory operand, or NULL with the fault set.
void *operand_view(Operation *operation, unsigned size, unsigned access);

// Read the register or memory operand. False with the fault set.
bool operand_integer(Operation *operation, unsigned size, uint64_t *value);
bool operand_vector(Operation *operation, Vector *value);

// Sets the low bytes of a register as an instruction does: 32 bits clear the upper half.
void operand_set_register(Operation *operation, Register reg, unsigned size, uint64_t value);

// Replaces some of the arithmetic flags.
void operation_set_flags(Operation *operation, uint32_t which, uint32_t flags);

// Sign, zero and parity, of a result of size bytes.
uint32_t result_flags(uint64_t result, unsigned size);
// All six, after left - right.
uint32_t subtraction_flags(uint64_t left, uint64_t right, unsigned size);

// Works out what the engine leaves open about a fault at the operation's pc: the byte accessed, and
// the kind of divide error.
void operation_explain_fault(Operation *operation, Fault *fault);

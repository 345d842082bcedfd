// Runs the iterations of rep instructions on the host, which is some eighty times faster than the
// engine, and says how many there were.
#pragma once

#include "emu/operands.h"

static inline bool repeat_compares(const Instruction *instruction)
{
    return (instruction->opcode & 0xf6) == 0xa6;
}

// Runs as many iterations as need no fault, but of a comparison never the last, which the engine
// runs for the sake of its flags.
uint64_t repeat_on_host(Operation *operation);

// The iterations that it has left.
uint64_t repeat_count(const Operation *operation);

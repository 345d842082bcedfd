// The instructions that the engine would run wrongly without a word. Each is watched, and then
// carried out on the host, made to fault as in user mode, or refused.
#pragma once

#include "emu/operands.h"

typedef enum Outcome {
    OUTCOME_RUN,     // the engine gets this case right
    OUTCOME_DONE,    // it has been carried out, but for moving the pc
    OUTCOME_FAULT,   // see the operation's fault
    OUTCOME_REFUSED, // see the operation's refusal
} Outcome;

// What is known from the earlier instructions of a translation.
typedef struct ErrataScan {
    unsigned bits;
    bool rax_is_narrow; // its upper half is 0
} ErrataScan;

// Whether the next instruction of a translation needs a watch.
bool errata_concern(ErrataScan *scan, const Instruction *instruction);

Outcome errata_apply(Operation *operation);

// The corrections, by family.
Outcome correct_cmpxchg(Operation *operation);
Outcome correct_cmpxchg8b(Operation *operation);
Outcome correct_lock_neg(Operation *operation);
Outcome correct_bit_manipulation(Operation *operation);
Outcome correct_rdrand(Operation *operation);
Outcome correct_horizontal_sum(Operation *operation);
Outcome correct_string_compare(Operation *operation);
Outcome correct_float_state(Operation *operation);
Outcome correct_x87(Operation *operation);

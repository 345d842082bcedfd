// Which instructions need which correction.
#include "emu/errata.h"

typedef Outcome Correction(Operation *operation);

static Outcome refuse(Operation *operation, const char *why)
{
    operation->refusal = why;
    return OUTCOME_REFUSED;
}

// Unicorn runs the three-operand xmm forms as if they had two.
static Outcome refuse_avx(Operation *operation)
{
    return refuse(operation,
                  "peprof cannot run AVX instructions; build without -mavx, -mavx2, "
                  "/arch:AVX or -march=native, or let the program choose its code by CPUID");
}

static Outcome refuse_extension(Operation *operation)
{
    return refuse(operation, "peprof's CPU lacks this instruction, as its CPUID says; build for "
                             "-march=westmere, or let the program choose its code by CPUID");
}

static Outcome refuse_system_call(Operation *operation)
{
    return refuse(operation, "peprof has no Windows kernel to call; the program must go through "
                             "the system's DLLs");
}

static Outcome refuse_far_transfer(Operation *operation)
{
    return refuse(operation, "peprof cannot change the code segment; use a build of the program "
                             "that is not packed or protected");
}

// The guest runs in ring 0, where these would succeed.
static Outcome deny_privilege(Operation *operation)
{
    operation->fault = (Fault){.kind = FAULT_PRIVILEGED_INSTRUCTION};
    return OUTCOME_FAULT;
}

// A repeated comparison is right, but only a watch can tell how often it repeats.
static Outcome watch_only(Operation *operation)
{
    (void)operation;
    return OUTCOME_RUN;
}

static Correction *vex_correction(const Instruction *instruction)
{
    switch (instruction->opcode) {
    case MAP_0F38 | 0xf3:                                  // blsr, blsmsk, blsi
    case MAP_0F38 | 0xf5: return correct_bit_manipulation; // bzhi, pdep, pext
    case MAP_0F38 | 0xf7:                                  // bextr; with a prefix, the shifts
        return instruction->narrow || instruction->repeat ? NULL : correct_bit_manipulation;
    case MAP_0F38 | 0xf2:              // andn
    case MAP_0F38 | 0xf6:              // mulx
    case MAP_0F3A | 0xf0: return NULL; // rorx
    default: return refuse_avx;
    }
}

static bool is_transcendental(const Instruction *instruction)
{
    // The bits stand for d9 f0 to d9 ff: all but fdecstp, fincstp, fsqrt and frndint.
    unsigned low = (instruction_extension(instruction) & 1) << 3 | (instruction->rm & 7);
    return !instruction->memory && instruction_extension(instruction) >= 6 && (0xeb3f >> low & 1);
}

static Correction *correction_for(const Instruction *instruction, unsigned bits)
{
    if (instruction->vex)
        return vex_correction(instruction);
    unsigned extension = instruction_extension(instruction);
    bool memory = instruction->memory;
    switch (instruction->opcode) {
    case 0xd9: return is_transcendental(instruction) ? correct_x87 : NULL;
    case 0xf6:
    case 0xf7: return instruction->lock && memory && extension == 3 ? correct_lock_neg : NULL;
    case MAP_0F | 0xb1:
        return bits == 64 && instruction->operand_size == 4 ? correct_cmpxchg : NULL;
    case MAP_0F | 0xc7:
        return memory ? (extension == 1 ? correct_cmpxchg8b : NULL)
               : extension >= 6 && !instruction->repeat ? correct_rdrand
                                                        : NULL;
    case MAP_0F | 0xae:
        return memory && extension < 4    ? correct_float_state
               : !memory && extension < 4 ? refuse_extension /* rdfsbase and the like */
                                          : NULL;
    case MAP_0F38 + 0x01 ... MAP_0F38 + 0x03:
    case MAP_0F38 + 0x05 ... MAP_0F38 + 0x07:
        if (memory || (instruction->reg != instruction->rm))
            return NULL;
        return instruction->narrow ? correct_horizontal_sum : refuse_extension;
    case MAP_0F3A + 0x60 ... MAP_0F3A + 0x63: return correct_string_compare;
    case 0xa6:
    case 0xa7:
    case 0xae:
    case 0xaf: return instruction->repeat ? watch_only : NULL;
    case MAP_0F38 + 0xc8 ... MAP_0F38 + 0xcf:
    case MAP_0F3A + 0xcc ... MAP_0F3A + 0xcf: return refuse_extension; // SHA, GFNI
    case MAP_0F | 0x05:
    case MAP_0F | 0x34: return refuse_system_call;
    case 0x9a:
    case 0xca:
    case 0xcb:
    case 0xcf:
    case 0xea: return refuse_far_transfer;
    case 0xff: return extension == 3 || extension == 5 ? refuse_far_transfer : NULL;
    case 0x6c ... 0x6f:
    case 0xe4 ... 0xe7:
    case 0xec ... 0xef: // in, out
    case 0xf4:
    case 0xfa:
    case 0xfb: // hlt, cli, sti
    case MAP_0F + 0x06 ... MAP_0F + 0x09:
    case MAP_0F + 0x20 ... MAP_0F + 0x23:
    case MAP_0F | 0x30:
    case MAP_0F | 0x32:
    case MAP_0F | 0x33:
    case MAP_0F | 0x35: return deny_privilege;
    case MAP_0F | 0x00: return extension == 2 || extension == 3 ? deny_privilege : NULL;
    case MAP_0F | 0x01: // lgdt, lidt, invlpg; lmsw; swapgs
        return (memory && (extension == 2 || extension == 3 || extension == 7)) || extension == 6 ||
                       (!memory && extension == 7 && instruction->rm == 0)
                   ? deny_privilege
                   : NULL;
    default: return NULL;
    }
}

// The register that a mov, lea or xor sets; NO_REGISTER for any other instruction.
static unsigned simple_destination(const Instruction *instruction)
{
    switch (instruction->vex || instruction->operand_size < 4 ? 0 : instruction->opcode) {
    case 0x33:
    case 0x8b:
    case 0x8d: return instruction->reg;
    case 0x31:
    case 0x89: return instruction->memory ? REGISTER_COUNT : instruction->rm;
    case 0xb8: return instruction->rex ? NO_REGISTER : RAX;
    case 0xb9 ... 0xbf: return REGISTER_COUNT; // some other register
    default: return NO_REGISTER;
    }
}

// Every watch slows down the others, and most cmpxchg follow a write to EAX, which makes them safe.
bool errata_concern(ErrataScan *scan, const Instruction *instruction)
{
    Correction *correction = correction_for(instruction, scan->bits);
    bool harmless = correction == correct_cmpxchg && instruction->memory && scan->rax_is_narrow;
    unsigned destination = simple_destination(instruction);
    if (destination == RAX || destination == NO_REGISTER)
        scan->rax_is_narrow = destination == RAX && instruction->operand_size == 4;
    return correction && !harmless;
}

Outcome errata_apply(Operation *operation)
{
    Correction *correction = correction_for(&operation->instruction, operation->bits);
    return correction ? correction(operation) : OUTCOME_RUN;
}

// SSE instructions that Unicorn gets wrong.
#include "emu/errata.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ELEMENTS = sizeof(Vector) };

static void unpack(Vector vector, unsigned size, bool is_signed, int64_t *elements)
{
    unsigned unused = 64 - 8 * size;
    for (unsigned i = 0; i < sizeof vector / size; i++) {
        uint64_t element = 0;
        memcpy(&element, (const uint8_t *)&vector + (size_t)i * size, size);
        elements[i] = is_signed ? (int64_t)(element << unused) >> unused : (int64_t)element;
    }
}

static Vector pack(const int64_t *elements, unsigned size)
{
    Vector vector;
    for (unsigned i = 0; i < sizeof vector / size; i++)
        memcpy((uint8_t *)&vector + (size_t)i * size, &elements[i], size);
    return vector;
}

// With one register as both operands, Unicorn reads elements that it has already overwritten.
Outcome correct_horizontal_sum(Operation *operation)
{
    unsigned opcode = operation->instruction.opcode,
             form = opcode & 3; // word, dword, saturated word
    unsigned size = form == 2 ? 4 : 2, half = sizeof(Vector) / size / 2;
    int64_t in[MAX_ELEMENTS], out[MAX_ELEMENTS];
    unpack(cpu_xmm(operation->cpu, operation->instruction.reg), size, true, in);
    for (size_t i = 0; i < half; i++) {
        int64_t sum = opcode & 4 ? in[2 * i] - in[2 * i + 1] : in[2 * i] + in[2 * i + 1];
        out[i] = out[half + i] = form == 3 ? CLAMP(sum, INT16_MIN, INT16_MAX) : sum;
    }
    cpu_set_xmm(operation->cpu, operation->instruction.reg, pack(out, size));
    return OUTCOME_DONE;
}

typedef struct Elements {
    int64_t values[MAX_ELEMENTS];
    unsigned length; // of the valid ones
} Elements;

// The bits of the immediate of pcmpXstrX.
enum { WORDS = 1, SIGNED = 2, NEGATED = 0x10, NEGATED_IF_VALID = 0x20, HIGHEST_OR_EXPANDED = 0x40 };
typedef enum Aggregation { EQUAL_ANY, RANGES, EQUAL_EACH, EQUAL_ORDERED } Aggregation;

static bool matches(Aggregation aggregation, const Elements *a, const Elements *b, unsigned at,
                    unsigned count)
{
    bool valid = at < b->length, found = false;
    int64_t value = b->values[at];
    switch (aggregation) {
    case EQUAL_ANY:
        for (unsigned i = 0; i < a->length; i++)
            found |= a->values[i] == value;
        return valid && found;
    case RANGES:
        for (unsigned i = 0; i + 1 < a->length; i += 2)
            found |= a->values[i] <= value && value <= a->values[i + 1];
        return valid && found;
    case EQUAL_EACH: return valid == (at < a->length) && (!valid || a->values[at] == value);
    default:
        for (unsigned i = 0; i < a->length && at + i < count; i++)
            if (at + i >= b->length || a->values[i] != b->values[at + i])
                return false;
        return true;
    }
}

static Elements string_operand(const Operation *operation, Vector vector, Register length_register)
{
    const Instruction *instruction = &operation->instruction;
    unsigned size = instruction->immediate & WORDS ? 2 : 1, count = sizeof vector / size;
    Elements elements = {0};
    unpack(vector, size, instruction->immediate & SIGNED, elements.values);
    if (instruction->opcode & 2) { // implicit length
        while (elements.length < count && elements.values[elements.length])
            elements.length++;
    } else {
        uint64_t raw = cpu_register(operation->cpu, length_register);
        int64_t length = instruction->operand_size == 8 ? (int64_t)raw : (int32_t)raw;
        elements.length = labs(CLAMP(length, -(int64_t)count, (int64_t)count));
    }
    return elements;
}

// Unicorn misses some substring matches, and crashes on a length of 0x80000000.
Outcome correct_string_compare(Operation *operation)
{
    const Instruction *instruction = &operation->instruction;
    unsigned mode = instruction->immediate, size = mode & WORDS ? 2 : 1,
             count = sizeof(Vector) / size;
    Vector source;
    if (!operand_vector(operation, &source))
        return OUTCOME_FAULT;
    Elements a = string_operand(operation, cpu_xmm(operation->cpu, instruction->reg), RAX);
    Elements b = string_operand(operation, source, RDX);

    unsigned mask = 0;
    int64_t expanded[MAX_ELEMENTS];
    for (unsigned i = 0; i < count; i++) {
        bool negated = mode & NEGATED && (!(mode & NEGATED_IF_VALID) || i < b.length);
        bool bit = matches(mode >> 2 & 3, &a, &b, i, count) != negated;
        mask |= bit << i;
        expanded[i] = -bit;
    }
    if (!(instruction->opcode & 1))
        cpu_set_xmm(operation->cpu, 0,
                    mode & HIGHEST_OR_EXPANDED ? pack(expanded, size) : (Vector){mask, 0});
    else if (mask == 0)
        cpu_set_register(operation->cpu, RCX, count);
    else
        cpu_set_register(operation->cpu, RCX,
                         mode & HIGHEST_OR_EXPANDED ? g_bit_nth_msf(mask, -1)
                                                    : g_bit_nth_lsf(mask, -1));
    operation_set_flags(operation, FLAGS_ARITHMETIC,
                        (mask ? FLAG_CARRY : 0) | (b.length < count ? FLAG_ZERO : 0) |
                            (a.length < count ? FLAG_SIGN : 0) | (mask & 1 ? FLAG_OVERFLOW : 0));
    return OUTCOME_DONE;
}

// fxsave, fxrstor, ldmxcsr and stmxcsr, for the sake of what cpu_mxcsr() gets right.
Outcome correct_float_state(Operation *operation)
{
    enum { FXSAVE, FXRSTOR, LDMXCSR, STMXCSR };
    unsigned form = instruction_extension(&operation->instruction);
    uint32_t mxcsr;
    size_t size = form >= LDMXCSR
                      ? sizeof mxcsr
                      : offsetof(FloatState, xmm) + operation->bits / 4 * sizeof(Vector);
    void *view =
        operand_view(operation, size, form == FXSAVE || form == STMXCSR ? MAY_WRITE : MAY_READ);
    if (!view)
        return OUTCOME_FAULT;
    Registers registers;
    if (form == STMXCSR) {
        mxcsr = cpu_mxcsr(operation->cpu);
        memcpy(view, &mxcsr, size);
    } else if (form == LDMXCSR) {
        memcpy(&mxcsr, view, size);
        cpu_set_mxcsr(operation->cpu, mxcsr);
    } else if (form == FXSAVE) {
        cpu_registers(operation->cpu, &registers);
        memcpy(view, &registers.floats, size);
    } else {
        cpu_registers(operation->cpu, &registers);
        memcpy(&registers.floats, view, size);
        cpu_set_registers(operation->cpu, &registers);
    }
    return OUTCOME_DONE;
}

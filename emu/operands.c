// Effective addresses, operand values and flags.
#include "emu/operands.h"

#include <string.h>

enum { LONGEST_OPERAND = 512 }; // of fxsave

bool operation_decode(Operation *operation)
{
    size_t size = memory_accessible(operation->memory, operation->pc, MAX_INSTRUCTION_BYTES, 0);
    return size && instruction_decode(operation->memory->host + operation->pc, size,
                                      operation->bits, &operation->instruction);
}

Address operand_address(const Operation *operation)
{
    const Instruction *instruction = &operation->instruction;
    Address address = instruction->displacement;
    if (instruction->relative)
        address += operation->pc + instruction->length;
    if (instruction->base != NO_REGISTER)
        address += cpu_register(operation->cpu, instruction->base);
    if (instruction->index != NO_REGISTER)
        address += cpu_register(operation->cpu, instruction->index) << instruction->scale;
    address &= size_mask(instruction->address_size);
    if (instruction->segment == (operation->bits == 64 ? PREFIX_GS : PREFIX_FS))
        address += cpu_thread_base(operation->cpu);
    return address & size_mask(operation->bits / 8);
}

void *operand_view(Operation *operation, unsigned size, unsigned access)
{
    Address address = operand_address(operation);
    void *view = memory_view(operation->memory, address, size, access);
    if (!view)
        operation->fault = (Fault){
            .kind = access == MAY_READ ? FAULT_READ : FAULT_WRITE,
            .address = address + memory_accessible(operation->memory, address, size, access)};
    return view;
}

static bool read_memory(Operation *operation, void *value, unsigned size)
{
    const void *view = operand_view(operation, size, MAY_READ);
    if (view)
        memcpy(value, view, size);
    return view;
}

bool operand_integer(Operation *operation, unsigned size, uint64_t *value)
{
    const Instruction *instruction = &operation->instruction;
    *value = 0;
    if (instruction->memory)
        return read_memory(operation, value, size);
    bool high_byte = size == 1 && !instruction->rex && instruction->rm >= RSP;
    *value = high_byte ? cpu_register(operation->cpu, instruction->rm - RSP) >> 8
                       : cpu_register(operation->cpu, instruction->rm);
    *value &= size_mask(size);
    return true;
}

bool operand_vector(Operation *operation, Vector *value)
{
    if (operation->instruction.memory)
        return read_memory(operation, value, sizeof *value);
    *value = cpu_xmm(operation->cpu, operation->instruction.rm);
    return true;
}

void operand_set_register(Operation *operation, Register reg, unsigned size, uint64_t value)
{
    uint64_t kept = size < 4 ? cpu_register(operation->cpu, reg) & ~size_mask(size) : 0;
    cpu_set_register(operation->cpu, reg, kept | (value & size_mask(size)));
}

void operation_set_flags(Operation *operation, uint32_t which, uint32_t flags)
{
    cpu_set_flags(operation->cpu, (cpu_flags(operation->cpu) & ~which) | (flags & which));
}

static bool sign_of(uint64_t value, unsigned size) { return value >> (8 * size - 1) & 1; }

uint32_t result_flags(uint64_t result, unsigned size)
{
    return (sign_of(result, size) ? FLAG_SIGN : 0) | (result & size_mask(size) ? 0 : FLAG_ZERO) |
           (__builtin_parity(result & 0xff) ? 0 : FLAG_PARITY);
}

uint32_t subtraction_flags(uint64_t left, uint64_t right, unsigned size)
{
    uint64_t result = left - right;
    return result_flags(result, size) | (left < right ? FLAG_CARRY : 0) |
           ((left ^ right ^ result) & FLAG_ADJUST) |
           (sign_of((left ^ right) & (left ^ result), size) ? FLAG_OVERFLOW : 0);
}

// The first of an instruction's possible accesses that starts in the page. If none does, one of
// them straddles its start.
static Address accessed_byte(const Operation *operation, Address page, bool write)
{
    const Instruction *instruction = &operation->instruction;
    Cpu *cpu = operation->cpu;
    unsigned word = operation->bits / 8, opcode = instruction->opcode;
    bool string = (opcode >= 0xa4 && opcode <= 0xa7) || (opcode >= 0xaa && opcode <= 0xaf);
    bool scans = opcode == 0xae || opcode == 0xaf;
    Address candidates[] = {
        instruction->memory ? operand_address(operation) : UINT64_MAX,
        string && !write && !scans ? cpu_register(cpu, RSI) : UINT64_MAX,
        string ? cpu_register(cpu, RDI) : UINT64_MAX,
        opcode == 0xc9 /* leave */ ? cpu_register(cpu, RBP)
                                   : cpu_register(cpu, RSP) - (write ? word : 0),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
        if (candidates[i] - page < PAGE_BYTES)
            return candidates[i];
        if (page - candidates[i] < LONGEST_OPERAND && candidates[i] != UINT64_MAX)
            break;
    }
    return page;
}

void operation_explain_fault(Operation *operation, Fault *fault)
{
    uint64_t divisor;
    if (fault->kind == FAULT_EXECUTE) {
        fault->address = MAX(fault->address, operation->pc);
    } else if (!operation_decode(operation)) {
        return;
    } else if (fault->kind == FAULT_READ || fault->kind == FAULT_WRITE) {
        fault->address = accessed_byte(operation, fault->address, fault->kind == FAULT_WRITE);
    } else if (fault->kind == FAULT_DIVIDE_BY_ZERO && (operation->instruction.opcode | 1) == 0xf7) {
        unsigned size = operation->instruction.opcode & 1 ? operation->instruction.operand_size : 1;
        if (operand_integer(operation, size, &divisor) && divisor != 0)
            fault->kind = FAULT_DIVIDE_OVERFLOW;
    }
}

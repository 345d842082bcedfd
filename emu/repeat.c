// movs, stos, cmps and scas, a page at a time.
#include "emu/repeat.h"

#include <string.h>

enum { MOVS = 0xa4, CMPS = 0xa6, STOS = 0xaa, LODS = 0xac, SCAS = 0xae };

typedef struct Sweep {
    unsigned form;
    size_t size;
    ptrdiff_t step;
    bool while_equal;
} Sweep;

// How many whole elements, from the one at address onwards, lie in its page.
static uint64_t elements_in_page(const Sweep *sweep, Address address)
{
    uint64_t offset = address % PAGE_BYTES;
    if (offset + sweep->size > PAGE_BYTES)
        return 0;
    return sweep->step > 0 ? (PAGE_BYTES - offset) / sweep->size : offset / sweep->size + 1;
}

// The host's pointer to the first element, if all count of them can be accessed.
static uint8_t *view(Memory *memory, const Sweep *sweep, Address first, uint64_t count,
                     unsigned access)
{
    uint64_t before = sweep->step > 0 ? 0 : (count - 1) * sweep->size;
    uint8_t *start = memory_view(memory, first - before, count * sweep->size, access);
    return start ? start + before : NULL;
}

// Returns how many iterations it ran: fewer than count if the next one ends a comparison.
static uint64_t sweep_page(const Sweep *sweep, uint8_t *to, const uint8_t *from, uint64_t count)
{
    size_t bytes = count * sweep->size;
    if (sweep->form == MOVS && sweep->step > 0 && (to <= from || to >= from + bytes)) {
        memmove(to, from, bytes);
        return count;
    }
    if (sweep->form == STOS && sweep->step > 0) {
        memcpy(to, from, sweep->size);
        for (size_t done = sweep->size; done < bytes; done *= 2)
            memcpy(to + done, to, MIN(done, bytes - done));
        return count;
    }
    ptrdiff_t from_step = sweep->form == MOVS || sweep->form == CMPS ? sweep->step : 0;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        if (sweep->form == MOVS || sweep->form == STOS)
            memmove(to + i * sweep->step, from + i * from_step, sweep->size);
        else if ((memcmp(to + i * sweep->step, from + i * from_step, sweep->size) == 0) !=
                 sweep->while_equal)
            return i;
    }
    return count;
}

uint64_t repeat_count(const Operation *operation)
{
    return cpu_register(operation->cpu, RCX) & size_mask(operation->instruction.address_size);
}

uint64_t repeat_on_host(Operation *operation)
{
    const Instruction *instruction = &operation->instruction;
    Cpu *cpu = operation->cpu;
    bool compares = repeat_compares(instruction);
    uint64_t count = repeat_count(operation), done = 0;
    Sweep sweep = {.form = instruction->opcode & ~1U,
                   .size = instruction->opcode & 1 ? instruction->operand_size : 1,
                   .while_equal = instruction->repeat == PREFIX_REP};
    if (count <= compares || sweep.form == LODS || instruction->segment ||
        instruction->address_size != operation->bits / 8)
        return 0;
    sweep.step = cpu_flags(cpu) & FLAG_DIRECTION ? -(ptrdiff_t)sweep.size : (ptrdiff_t)sweep.size;
    bool has_source = sweep.form == MOVS || sweep.form == CMPS;
    uint64_t source = cpu_register(cpu, has_source ? RSI : RAX);
    Address destination = cpu_register(cpu, RDI);

    for (;;) {
        uint64_t chunk = MIN(count - compares - done, elements_in_page(&sweep, destination));
        if (has_source)
            chunk = MIN(chunk, elements_in_page(&sweep, source));
        if (chunk == 0)
            break;
        const uint8_t *from = has_source ? view(operation->memory, &sweep, source, chunk, MAY_READ)
                                         : (uint8_t *)&source;
        uint8_t *to =
            view(operation->memory, &sweep, destination, chunk, compares ? MAY_READ : MAY_WRITE);
        uint64_t ran = from && to ? sweep_page(&sweep, to, from, chunk) : 0;
        done += ran;
        destination += ran * sweep.step;
        source += has_source ? ran * sweep.step : 0;
        if (ran < chunk)
            break;
    }
    cpu_set_register(cpu, RCX, count - done);
    cpu_set_register(cpu, RDI, destination);
    if (has_source)
        cpu_set_register(cpu, RSI, source);
    return done;
}

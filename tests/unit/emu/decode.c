// The instruction decoder against Capstone, on seeded random bytes.
#include "emu/decode.h"

#include <capstone/capstone.h>
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// Where Capstone is wrong, or Intel and AMD differ, or no Windows program has the instruction.
static bool is_disputed(const Instruction *instruction, const cs_insn *theirs)
{
    unsigned opcode = instruction->opcode;
    bool relative = opcode == 0xe8 || opcode == 0xe9 || opcode >> 4 == (MAP_0F | 0x80) >> 4;
    return (relative && (instruction->narrow || instruction->address_size != 8)) ||
           theirs->id == X86_INS_UD0 || theirs->id == X86_INS_UD1 || theirs->id == X86_INS_EXTRQ ||
           theirs->id == X86_INS_INSERTQ ||
           (opcode == 0x8f && instruction_extension(instruction)) ||
           (opcode >= (MAP_0F | 0x20) && opcode <= (MAP_0F | 0x23)) ||
           (opcode | 1) == (MAP_0F | 0xa7) ||
           (instruction->narrow && (instruction->repeat || instruction->operand_size == 8));
}

static void compare_lengths(unsigned bits)
{
    static const uint8_t escapes[] = {0x0f, 0x0f, 0x66, 0xf3, 0x48, 0x67, 0xc5};
    csh capstone;
    assert_int_equal(cs_open(CS_ARCH_X86, bits == 64 ? CS_MODE_64 : CS_MODE_32, &capstone),
                     CS_ERR_OK);
    cs_insn *theirs = cs_malloc(capstone);
    g_autoptr(GRand) random = g_rand_new_with_seed(bits);
    unsigned compared = 0;
    for (int round = 0; round < 200000; round++) {
        uint8_t bytes[MAX_INSTRUCTION_BYTES];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] =
                i < round % 3U ? escapes[g_rand_int(random) % sizeof escapes] : g_rand_int(random);
        const uint8_t *code = bytes;
        size_t size = sizeof bytes;
        Instruction ours;
        bool whole = instruction_decode(bytes, size, bits, &ours);
        if (!cs_disasm_iter(capstone, &code, &size, &(uint64_t){0}, theirs) ||
            is_disputed(&ours, theirs))
            continue;
        if (!whole || ours.length != theirs->size)
            fail_msg("%02x %02x %02x %02x (%s): %u bytes, not %u", bytes[0], bytes[1], bytes[2],
                     bytes[3], theirs->mnemonic, theirs->size, ours.length);
        assert_false(instruction_decode(bytes, ours.length - 1, bits, &ours));
        compared++;
    }
    assert_true(compared > 100000);
    cs_free(theirs, 1);
    cs_close(&capstone);
}

static void lengths_on_x86(void **state G_GNUC_UNUSED) { compare_lengths(32); }
static void lengths_on_x86_64(void **state G_GNUC_UNUSED) { compare_lengths(64); }

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lengths_on_x86),
                                       cmocka_unit_test(lengths_on_x86_64)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

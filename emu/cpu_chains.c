// Has Unicorn chain translations across pages, through functions of its own that the build wraps.
//
// It joins a direct jump or call to its target only within a page, lest the other page's mapping
// change. Here a page never moves, and a change of its rights drops its translations.
#include "emu/cpu_unicorn.h"

// The start of QEMU's DisasContextBase.
typedef struct Translator {
    void *translation;
    Address start, instruction;
} Translator;

static struct {
    const Translator *translator;
    unsigned exits; // that were given a number
} current;

void translator_loop_x86_64(const void *steps, Translator *translator, void *cpu, void *translation,
                            int limit);
void tcg_gen_goto_tb_x86_64(void *generator, unsigned number);
void tcg_gen_exit_tb_x86_64(void *generator, void *translation, unsigned number);
void tcg_gen_lookup_and_goto_ptr_x86_64(void *generator);

void __wrap_translator_loop_x86_64(const void *steps, Translator *translator, void *cpu,
                                   void *translation, int limit)
{
    current.translator = translator;
    current.exits = 0;
    translator_loop_x86_64(steps, translator, cpu, translation, limit);
}

void __wrap_tcg_gen_goto_tb_x86_64(void *generator, unsigned number)
{
    current.exits++;
    tcg_gen_goto_tb_x86_64(generator, number);
}

// These number their exits from 0, in the order in which they are generated.
static bool is_direct(const uint8_t *code)
{
    enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, SHORT_BRANCH = 0x70, BRANCH = 0x80 };
    return code[0] == CALL || code[0] == JUMP || code[0] == SHORT_JUMP ||
           (code[0] & 0xf0) == SHORT_BRANCH || (code[0] == 0x0f && (code[1] & 0xf0) == BRANCH);
}

void __wrap_tcg_gen_lookup_and_goto_ptr_x86_64(void *generator)
{
    const Translator *translator = current.translator;
    if (!is_direct(cpu_running()->memory->host + translator->instruction)) {
        tcg_gen_lookup_and_goto_ptr_x86_64(generator);
        return;
    }
    tcg_gen_goto_tb_x86_64(generator, current.exits);
    tcg_gen_exit_tb_x86_64(generator, translator->translation, current.exits++);
}

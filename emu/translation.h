// What is known of each piece of code that the engine runs in one go.
#pragma once

#include "emu/arena.h"
#include "emu/code_map.h"
#include "emu/cpu.h"
#include "emu/decode.h"

typedef struct Translation {
    uint64_t key;
    // Its bytes may have changed since it was made, so that it must be looked up again before use.
    bool suspect;
    bool current;  // its bytes were still there when it was last looked at
    bool garbled;  // its last instruction is none that the decoder knows
    bool forwards; // it is one jump through a pointer at a fixed address
    Flow flow;     // of its last instruction
    Address address, end, last;
    uint32_t instructions;
    const uint8_t *code, *lengths;
    Place place;
    // The counter's, to be undone when it becomes suspect: the edges whose shortcuts lead here, and
    // the keys by which others are taken without a look at it.
    GSList *shortcuts, *trusted_keys;
} Translation;

typedef struct Translations {
    Memory *memory;
    Cpu *cpu;
    CodeMap *map;
    unsigned bits;
    // Called when a translation becomes suspect.
    void (*on_suspect)(Translation *translation);
    Arena arena;
    PairTable latest, versions, watched;
    GHashTable *by_page;
} Translations;

// Engines cut code at the same address differently from time to time, so the size is part of it.
static inline uint64_t translation_key(Address address, uint32_t size)
{
    return address ^ (uint64_t)size << 48;
}

// The caller sets the fields up to on_suspect.
void translations_init(Translations *translations);
void translations_clear(Translations *translations);

// The translation of the bytes that are there now; with size 0, an empty one at any address.
// Returns NULL if one of its instructions needs a watch that it did not have: the engine must then
// start it again.
Translation *translation_at(Translations *translations, Address address, uint32_t size);

// Makes those that overlap some bytes within one page suspect. If the bytes are known to be
// changing, they become trusted again once they are looked up.
void translations_distrust(Translations *translations, Address start, uint64_t size, bool changing);

// The index of the instruction at pc; the number of instructions if none starts there.
uint32_t translation_index(const Translation *translation, Address pc);

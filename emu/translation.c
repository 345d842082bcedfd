// Decodes translations, sets the watches that they need, and notices when their bytes change.
#include "emu/translation.h"

#include "emu/errata.h"

#include <string.h>

void translations_init(Translations *translations)
{
    pair_table_init(&translations->latest);
    pair_table_init(&translations->versions);
    pair_table_init(&translations->watched);
    translations->by_page =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

void translations_clear(Translations *translations)
{
    for (size_t i = 0; i <= translations->versions.mask; i++) {
        Translation *translation = translations->versions.entries[i].value;
        if (translation) {
            g_slist_free(translation->shortcuts);
            g_slist_free(translation->trusted_keys);
        }
    }
    pair_table_clear(&translations->latest);
    pair_table_clear(&translations->versions);
    pair_table_clear(&translations->watched);
    g_hash_table_unref(translations->by_page);
    arena_clear(&translations->arena);
}

// Returns true if the watch is new.
static bool watch(Translations *translations, Address address)
{
    if (PAIR_GET(&translations->watched, address, 0))
        return false;
    PAIR_SET(&translations->watched, address, 0, translations);
    cpu_watch(translations->cpu, address);
    cpu_invalidate(translations->cpu, address, 1);
    return true;
}

// Fills in what comes from the instructions. Returns false if that took a new watch.
static bool decode_all(Translations *translations, Translation *translation, uint8_t *lengths)
{
    bool ready = true;
    ErrataScan scan = {.bits = translations->bits};
    Instruction instruction = {0};
    for (Address at = translation->address; at < translation->end; at += instruction.length) {
        const uint8_t *code = translations->memory->host + at;
        translation->garbled =
            !instruction_decode(code, translation->end - at, translations->bits, &instruction);
        if (translation->garbled)
            instruction =
                (Instruction){.length = MIN(translation->end - at, MAX_INSTRUCTION_BYTES)};
        // A watch at the next function's start cuts the translation there.
        bool crosses =
            at >= translation->place.limit && translation->last < translation->place.limit;
        if ((errata_concern(&scan, &instruction) || crosses) && watch(translations, at))
            ready = false;
        translation->last = at;
        lengths[translation->instructions++] = instruction.length;
    }
    translation->flow = instruction_flow(&instruction);
    translation->forwards = translation->instructions == 1 &&
                            translation->flow == FLOW_JUMP_INDIRECT && instruction.memory &&
                            instruction.base == NO_REGISTER && instruction.index == NO_REGISTER;
    return ready;
}

static const uint8_t *keep(Translations *translations, const uint8_t *bytes, size_t size)
{
    return memcpy(arena_alloc(&translations->arena, size, 1), bytes, size);
}

static void list_by_page(Translations *translations, Translation *translation)
{
    for (Address page = round_down(translation->address, PAGE_BYTES);
         translation->instructions && page < translation->end; page += PAGE_BYTES) {
        GPtrArray *list = g_hash_table_lookup(translations->by_page, GSIZE_TO_POINTER(page));
        if (!list) {
            list = g_ptr_array_new();
            g_hash_table_insert(translations->by_page, GSIZE_TO_POINTER(page), list);
        }
        g_ptr_array_add(list, translation);
    }
}

static Translation *translate(Translations *translations, Address address, uint32_t size,
                              Place place)
{
    Translation draft = {.key = translation_key(address, size),
                         .address = address,
                         .end = address + size,
                         .place = place};
    g_autofree uint8_t *lengths = g_malloc(size + 1);
    if (!decode_all(translations, &draft, lengths))
        return NULL;
    if (place.stub)
        draft.instructions = 0;
    draft.code = keep(translations, translations->memory->host + (size ? address : 0), size);
    draft.lengths = keep(translations, lengths, draft.instructions);
    Translation *translation = ARENA_NEW(&translations->arena, Translation);
    *translation = draft;
    list_by_page(translations, translation);
    return translation;
}

static bool on_rewritten_page(const Memory *memory, const Translation *translation)
{
    return translation->end > translation->address &&
           (memory->pages[translation->address >> PAGE_SHIFT] |
            memory->pages[(translation->end - 1) >> PAGE_SHIFT]) &
               PAGE_REWRITTEN;
}

Translation *translation_at(Translations *translations, Address address, uint32_t size)
{
    const uint8_t *code = translations->memory->host + (size ? address : 0);
    uint64_t key = translation_key(address, size);
    Translation *translation = PAIR_GET(&translations->latest, key, 0);
    if (translation && (!translation->suspect ||
                        (translation->current && memcmp(translation->code, code, size) == 0)))
        return translation;

    // Code that comes back, as that of a DLL which is loaded again, gets its old record.
    Place place = code_map_place(translations->map, address);
    uint64_t version;
    memcpy(&version, digest_of(code, size).bytes, sizeof version);
    version += (uintptr_t)place.module + place.rva;
    translation = PAIR_GET(&translations->versions, key, version);
    if (!translation && !(translation = translate(translations, address, size, place)))
        return NULL;
    translation->current = true;
    translation->suspect = on_rewritten_page(translations->memory, translation);
    PAIR_SET(&translations->versions, key, version, translation);
    PAIR_SET(&translations->latest, key, 0, translation);
    return translation;
}

void translations_distrust(Translations *translations, Address start, uint64_t size, bool changing)
{
    Address page = round_down(start, PAGE_BYTES);
    GPtrArray *list = g_hash_table_lookup(translations->by_page, GSIZE_TO_POINTER(page));
    for (unsigned i = 0; list && i < list->len; i++) {
        Translation *translation = list->pdata[i];
        if (translation->address < start + size && start < translation->end) {
            translation->suspect = true;
            translation->current &= !changing;
            translations->on_suspect(translation);
        }
    }
}

uint32_t translation_index(const Translation *translation, Address pc)
{
    uint32_t index = 0;
    for (Address at = translation->address; index < translation->instructions && at != pc;)
        at += translation->lengths[index++];
    return index;
}

// Turns one module's counts into gprof's histogram, arcs and block records.
#include "report/export/gmon.h"

#include "report/analysis/functions.h"
#include "report/export/export.h"
#include "report/symbols/cursor.h"
#include "report/symbols/search.h"
#include "report/text/text.h"

static bool starts_line(const Module *module, uint64_t rva)
{
    const LineRange *range = last_up_to(module->lines, rva);
    return range && range->rva == rva;
}

static bool ends_function(const Module *module, uint64_t end)
{
    const Code *code = last_up_to(module->code, end - 1);
    return code && code->rva + code->size == end;
}

// gprof gives a bin to whatever starts at its second byte. A one-byte instruction just before that
// goes into the bin before, unless that would take it out of its own function or line.
static uint64_t bin_of(const Module *module, const Function *function, uint64_t rva, uint8_t length)
{
    bool shared = rva % 2 == 0 && length == 1 && rva != function->rva;
    if (shared && (ends_function(module, rva + 1) ||
                   (starts_line(module, rva + 1) && !starts_line(module, rva))))
        rva -= 2;
    return module->base + rva - rva % 2;
}

// The length of the int3 or nop at the cursor, or 0.
static size_t padding_size(Cursor code)
{
    enum { INT3 = 0xcc, NOP = 0x90 };
    // The long forms of nop, and the lea that stands for them on x86, up to their displacements.
    static const struct {
        const char *start;
        size_t size;
    } forms[] = {{"\x0f\x1f\x40", 4}, {"\x0f\x1f\x44", 5}, {"\x0f\x1f\x80", 7}, {"\x0f\x1f\x84", 8},
                 {"\x0f\x1f", 3},     {"\x8d\x76", 3},     {"\x8d\x74\x26", 4}, {"\x8d\xb6", 6},
                 {"\x8d\xb4\x26", 7}, {"\x66", 1},         {"\x2e", 1}};
    if (code.left && (code.at[0] == INT3 || code.at[0] == NOP))
        return 1;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (starts_with(code, forms[i].start, strlen(forms[i].start)))
            return forms[i].size;
    return 0;
}

// Where to say that the code after a block never ran. To gprof, padding belongs to the line before
// it, which would then show a 0 as well; so this is past any padding.
static uint64_t start_of_unrun(const Module *module, uint64_t end)
{
    enum { ALIGNMENT = 8 };
    const LineRange *line = last_up_to(module->lines, end - 1);
    const Code *code = last_up_to(module->code, end - 1);
    if (!line || end > line->rva + line->size || !code || end > code->rva + code->size)
        return end;
    Cursor rest = skipping((Cursor){.at = code->bytes, .left = code->size}, end - code->rva);
    for (size_t size; (size = padding_size(rest));)
        take(&rest, size);
    uint64_t after = code->rva + code->size - rest.left;
    if (rest.left)
        return after % ALIGNMENT ? end : after;
    const LineRange *next = (const LineRange *)last_up_to(module->lines, after - 1) + 1;
    return next < &g_array_index(module->lines, LineRange, module->lines->len) ? next->rva
                                                                               : UINT64_MAX;
}

static void add_blocks(Gmon *gmon, const Profile *profile, const Counts *counts, uint32_t index)
{
    const Module *module = profile_module(profile, index);
    uint64_t end = 0, unrun = UINT64_MAX;
    EACH(Block, block, counts->blocks) {
        const Function *function = profile_function(profile, block->function);
        if (function->module != index)
            continue;
        if (unrun < block->rva)
            gmon_count(gmon->blocks, module->base + unrun, 0);
        gmon_count(gmon->blocks, module->base + block->rva, block->count);
        uint64_t rva = block->rva;
        for (uint32_t i = 0; i < block->instructions; rva += block->lengths[i++])
            gmon_count(gmon->bins, bin_of(module, function, rva, block->lengths[i]), block->count);
        end = MAX(end, block->rva + block->size);
        unrun = start_of_unrun(module, end);
    }
    if (unrun != UINT64_MAX)
        gmon_count(gmon->blocks, module->base + unrun, 0);
}

// gprof drops an arc whose caller it has no symbol for. A callback from qsort, say, can be shown as
// coming from the module's own thunk for qsort; other calls from outside come from its base.
static void add_arcs(Gmon *gmon, const Profile *profile, const Counts *counts, uint32_t index)
{
    uint64_t base = profile_module(profile, index)->base;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    EACH(Function, function, profile->functions) {
        if (function->module == index)
            g_hash_table_insert(by_name, (char *)function->name, function);
    }
    EACH(Arc, arc, counts->arcs) {
        const Function *caller = profile_function(profile, arc->caller);
        const Function *callee = profile_function(profile, arc->callee);
        if (callee->module != index)
            continue;
        GmonArc record = {base + arc->site, base + callee->rva, arc->count};
        if (caller->module != index) {
            g_autofree char *name = g_strconcat(caller->name, " [thunk]", NULL);
            const Function *thunk = g_hash_table_lookup(by_name, name);
            record.from = base + (thunk ? thunk->rva : 0);
        }
        g_array_append_val(gmon->arcs, record);
    }
}

bool gprof_finds_symbols(const Module *module)
{
    return !g_strcmp0(module->symbols, "DWARF") || !g_strcmp0(module->symbols, "COFF");
}

// Without symbols, only the run shows to which function a stretch of code belongs.
static void add_owners(Gmon *gmon, const Module *module)
{
    EACH(Code, code, module->code) {
        GmonArc owner = {module->base + code->entry, module->base + code->rva, 0};
        if (code->entry != code->rva)
            g_array_append_val(gmon->arcs, owner);
    }
}

Gmon *gmon_of_profile(const Profile *profile, const Counts *counts, uint32_t index)
{
    const Module *module = profile_module(profile, index);
    Gmon *gmon = gmon_new(module->bits);
    memcpy(gmon->build, module->code_digest.bytes, sizeof gmon->build);
    add_blocks(gmon, profile, counts, index);
    add_arcs(gmon, profile, counts, index);
    if (!gprof_finds_symbols(module))
        add_owners(gmon, module);
    gmon_normalise(gmon);
    gmon_complete_lines(gmon, module->base, module->locations, module->lines);
    return gmon;
}

GBytes *gmon_export(const Profile *profile, const Counts *counts, uint32_t module, GError **error)
{
    g_autoptr(Gmon) gmon = gmon_of_profile(profile, counts, module);
    return gmon_encode(gmon, error);
}

bool export_gmon(const Export *export, GString *out, GError **error)
{
    const Profile *profile = export->profile;
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; i < profile->modules->len; i++) {
        const Module *module = profile_module(profile, i);
        if (module->kind != MODULE_IMAGE)
            continue;
        if (!export->module || module_matches(module, export->module)) {
            g_autoptr(GBytes) bytes = gmon_export(profile, export->counts, i, error);
            if (!bytes)
                return false;
            g_string_append_len(out, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
            return true;
        }
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", module->name);
    }
    return refuse(error, "the profile has no code of %s; its modules are: %s",
                  export->module ? export->module : "any module", names->str);
}

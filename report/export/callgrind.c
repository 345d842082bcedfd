// Callgrind's format, for KCachegrind and callgrind_annotate: instructions, lines, calls and jumps.
#include "report/export/export.h"

#include "report/analysis/functions.h"
#include "report/analysis/lines.h"
#include "report/analysis/sites.h"
#include "report/text/text.h"

#include <inttypes.h>

#define UNKNOWN_FILE "???"

// The format numbers each kind of name separately.
typedef enum NameKind { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KINDS } NameKind;

typedef struct Writer {
    const Export *export;
    GString *out;
    GHashTable *numbers[NAME_KINDS];
    const char *own_file, *file; // of the function, and of the last line
} Writer;

typedef struct Position {
    const char *file;
    char text[48]; // address and line
} Position;

static void put_name(Writer *writer, const char *key, NameKind kind, const char *name)
{
    GHashTable *numbers = writer->numbers[kind];
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (number) {
        g_string_append_printf(writer->out, "%s=(%u)\n", key, number);
        return;
    }
    number = g_hash_table_size(numbers) + 1;
    g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(number));
    g_autofree char *safe = text_safe(*name ? name : "?");
    g_string_append_printf(writer->out, "%s=(%u) %s\n", key, number, safe);
}

static const char *own_file(const Writer *writer, uint32_t function)
{
    const Location *start = function_location(writer->export->profile, function);
    return start ? sources_path(writer->export->sources, start->file) : UNKNOWN_FILE;
}

static Position position_of(const Writer *writer, uint32_t function, uint64_t rva)
{
    const Module *module = function_module(writer->export->profile, function);
    const Location *location = location_at(module, rva);
    Position position = {.file = location ? sources_path(writer->export->sources, location->file)
                                          : own_file(writer, function)};
    g_snprintf(position.text, sizeof position.text, "0x%" PRIx64 " %u", module->base + rva,
               location ? location->line : 0);
    return position;
}

// The position in the current function, after a switch to its file if that is another.
static Position move_to(Writer *writer, uint32_t function, uint64_t rva)
{
    Position position = position_of(writer, function, rva);
    if (!g_str_equal(position.file, writer->file))
        put_name(writer, g_str_equal(position.file, writer->own_file) ? "fe" : "fi", NAME_FILE,
                 position.file);
    writer->file = position.file;
    return position;
}

static void put_jump(Writer *writer, const Jump *jump, const Position *from, uint64_t executed)
{
    Position to = position_of(writer, jump->target_function, jump->target_rva);
    if (!g_str_equal(to.file, from->file))
        put_name(writer, "jfi", NAME_FILE, to.file);
    if (jump->target_function != jump->function)
        put_name(writer, "jfn", NAME_FUNCTION,
                 function_name(writer->export->profile, jump->target_function));
    if (jump->kind == JUMP_CONDITIONAL)
        g_string_append_printf(writer->out, "jcnd=%" PRIu64 "/%" PRIu64, jump->count,
                               MAX(executed, jump->count));
    else
        g_string_append_printf(writer->out, "jump=%" PRIu64, jump->count);
    g_string_append_printf(writer->out, " %s\n%s\n", to.text, from->text);
}

static void put_block(Writer *writer, const Block *block, bool with_jumps)
{
    Position position = {0};
    uint64_t rva = block->rva;
    for (uint32_t i = 0; i < block->instructions; rva += block->lengths[i++]) {
        position = move_to(writer, block->function, rva);
        g_string_append_printf(writer->out, "%s %" PRIu64 "\n", position.text, block->count);
    }
    Span jumps = jumps_at(writer->export->counts, block->function, block_last_rva(block));
    EACH_IN(Jump, jump, jumps) {
        if (with_jumps)
            put_jump(writer, jump, &position, block->count);
    }
}

static void put_call(Writer *writer, const Arc *arc)
{
    const Profile *profile = writer->export->profile;
    Position from = move_to(writer, arc->caller, arc->site);
    Position to = position_of(writer, arc->callee, profile_function(profile, arc->callee)->rva);
    put_name(writer, "cob", NAME_OBJECT, function_module(profile, arc->callee)->name);
    put_name(writer, "cfi", NAME_FILE, own_file(writer, arc->callee));
    put_name(writer, "cfn", NAME_FUNCTION, function_name(profile, arc->callee));
    g_string_append_printf(writer->out, "calls=%" PRIu64 " %s\n%s %" PRIu64 "\n", arc->count,
                           to.text, from.text, arc->inclusive);
}

static void put_function(Writer *writer, uint32_t function, const GArray *blocks, size_t *next_arc)
{
    const Profile *profile = writer->export->profile;
    writer->file = writer->own_file = own_file(writer, function);
    g_string_append_c(writer->out, '\n');
    put_name(writer, "ob", NAME_OBJECT, function_module(profile, function)->name);
    put_name(writer, "fl", NAME_FILE, writer->own_file);
    put_name(writer, "fn", NAME_FUNCTION, function_name(profile, function));
    EACH(Block, block, blocks) {
        // Versions of rewritten code share their jumps.
        bool again = block + 1 != block_end && block_last_rva(block + 1) == block_last_rva(block);
        put_block(writer, block, !again);
    }
    for (const GArray *arcs = writer->export->counts->arcs; *next_arc < arcs->len; ++*next_arc) {
        const Arc *arc = &g_array_index(arcs, Arc, *next_arc);
        if (arc->caller > function)
            break;
        // A call that was made before counting began has no count, and would be read as self cost.
        if (arc->count)
            put_call(writer, arc);
    }
}

bool export_callgrind(const Export *export, GString *out, GError **error)
{
    (void)error;
    g_autofree char *program = text_safe(profile_module(export->profile, 0)->name);
    g_string_append_printf(out,
                           "# callgrind format\nversion: 1\ncreator: peprof " PEPROF_VERSION "\n"
                           "cmd: %s\npositions: instr line\nevents: Ir\nsummary: %" PRIu64 "\n",
                           program, export->counts->instructions);
    Writer writer = {.export = export, .out = out};
    for (size_t i = 0; i < NAME_KINDS; i++)
        writer.numbers[i] = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) blocks = blocks_by_function(export->counts);
    size_t next_arc = 0;
    for (uint32_t i = 0; i < blocks->len; i++) {
        if (!cost_is_zero(counts_cost(export->counts, i)))
            put_function(&writer, i, blocks->pdata[i], &next_arc);
    }
    g_string_append_printf(out, "\ntotals: %" PRIu64 "\n", export->counts->instructions);
    for (size_t i = 0; i < NAME_KINDS; i++)
        g_hash_table_unref(writer.numbers[i]);
    return true;
}

// Reads a PDB's lines and inlined frames. Each byte of code is painted first with its line in the
// outermost function, and then with those of the functions inlined there, from the outside in.
#include "report/symbols/pdb.h"

#include "report/symbols/search.h"
#include "report/symbols/symbols.h"

enum { STREAM_TYPES = 2, STREAM_IDS = 4, FIRST_TYPE = 0x1000 };
enum { DEBUG_S_LINES = 0xf2, DEBUG_S_FILECHKSMS = 0xf4, DEBUG_S_INLINEELINES = 0xf6 };
enum { S_INLINESITE = 0x114d, S_INLINESITE2 = 0x115d };
enum {
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_STRING_ID = 0x1605,
};
enum { LINE_MASK = 0xffffff, FIRST_HIDDEN_LINE = 0xf00f00 };

// The operations of an inline site's "binary annotations".
enum {
    CODE_OFFSET = 1,
    CHANGE_CODE_OFFSET_BASE,
    CHANGE_CODE_OFFSET,
    CHANGE_CODE_LENGTH,
    CHANGE_FILE,
    CHANGE_LINE_OFFSET,
    CHANGE_CODE_AND_LINE_OFFSET = 11,
    CHANGE_CODE_LENGTH_AND_OFFSET,
};

typedef struct Painter {
    const Pdb *pdb;
    LineTable *table;
    uint32_t *canvas; // for each RVA, its location's index plus 1
    uint32_t size;
    GArray *types, *ids; // PdbRecord
    // Of the current unit:
    Cursor files;
    GHashTable *inlinees; // id -> where its file and first line are stored
} Painter;

static const char *file_name(Painter *painter, uint32_t file)
{
    const char *name = string_at(painter->pdb->file_names, number_at(painter->files, file, 4));
    return line_table_text(painter->table, name);
}

// An inlined location gets what is painted there already as its caller.
static void paint(Painter *painter, uint64_t start, uint64_t end, Location location)
{
    end = MIN(end, painter->size);
    while (start < end) {
        uint32_t under = painter->canvas[start], colour = under;
        location.caller = location.inlined ? under - 1 : NO_INDEX;
        if (under || !location.inlined)
            colour = line_table_location(painter->table, location) + 1;
        for (; start < end && painter->canvas[start] == under; start++)
            painter->canvas[start] = colour;
    }
}

// The lines of one stretch of code come in a block for each file, and each lasts until the next.
static void paint_lines(Painter *painter, Cursor lines)
{
    enum { BLOCK_HEADER_SIZE = 12, ENTRY_SIZE = 8 };
    typedef struct {
        uint32_t offset;
        Location location;
    } Entry;
    uint64_t start = pdb_take_address(painter->pdb, &lines);
    take16(&lines); // flags
    uint32_t size = take32(&lines);

    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    while (start && lines.left) {
        const char *file = file_name(painter, take32(&lines));
        uint64_t count = take32(&lines);
        Cursor block = take(&lines, take32(&lines) - BLOCK_HEADER_SIZE);
        for (block = take(&block, count * ENTRY_SIZE); block.left;) {
            Entry entry = {take32(&block), {.file = file}};
            entry.location.line = take32(&block) & LINE_MASK;
            if (entry.location.line && entry.location.line < FIRST_HIDDEN_LINE)
                g_array_append_val(entries, entry);
        }
    }
    g_array_sort(entries, by_rva);
    EACH(Entry, entry, entries) {
        uint32_t end = entry + 1 == entry_end ? size : entry[1].offset;
        // Clang gives no entry to inlined code that opens a function.
        uint32_t from = (char *)entry == entries->data ? 0 : entry->offset;
        paint(painter, start + from, start + end, entry->location);
    }
}

static void index_inlinees(Painter *painter, Cursor inlinees)
{
    bool has_extra_files = take32(&inlinees);
    while (inlinees.left) {
        uint32_t id = take32(&inlinees);
        Cursor place = take(&inlinees, 2 * sizeof(uint32_t));
        g_hash_table_insert(painter->inlinees, GUINT_TO_POINTER(id), (void *)place.at);
        if (has_extra_files)
            take(&inlinees, take32(&inlinees) * sizeof(uint32_t));
    }
}

static GArray *index_types(Cursor stream)
{
    GArray *records = g_array_new(FALSE, FALSE, sizeof(PdbRecord));
    for (take(&stream, number_at(stream, 4, 4)); stream.left;) {
        PdbRecord record = take_record(&stream);
        g_array_append_val(records, record);
    }
    return records;
}

static PdbRecord type_record(GArray *records, uint32_t index)
{
    index -= FIRST_TYPE;
    return index < records->len ? g_array_index(records, PdbRecord, index) : (PdbRecord){0};
}

// The name of a namespace or class, or "".
static const char *scope_name(PdbRecord scope)
{
    enum { CLASS_SIZE_FIELD = 16, LF_NUMERIC = 0x8000, LF_USHORT = 0x8002 };
    if (scope.kind == LF_STRING_ID)
        return string_at(scope.fields, sizeof(uint32_t));
    if (scope.kind != LF_CLASS && scope.kind != LF_STRUCTURE)
        return "";
    take(&scope.fields, CLASS_SIZE_FIELD);
    uint16_t size = take16(&scope.fields);
    return string_at(scope.fields, size < LF_NUMERIC ? 0 : size == LF_USHORT ? 2 : 4);
}

static const char *inlinee_name(Painter *painter, uint32_t id)
{
    PdbRecord function = type_record(painter->ids, id);
    if (function.kind != LF_FUNC_ID && function.kind != LF_MFUNC_ID)
        return line_table_text(painter->table, "[inlined]");
    GArray *scopes = function.kind == LF_FUNC_ID ? painter->ids : painter->types;
    const char *scope = scope_name(type_record(scopes, take32(&function.fields)));
    g_autofree char *name =
        g_strconcat(scope, *scope ? "::" : "", string_at(function.fields, sizeof(uint32_t)), NULL);
    return line_table_text(painter->table, name);
}

// One, two or four bytes, the most significant first; the top bits say how many.
static uint32_t take_compressed(Cursor *cursor)
{
    uint32_t value = take8(cursor);
    if (value < 0x80)
        return value;
    int more = value < 0xc0 ? 1 : 3;
    for (value &= 0x3f; more; more--)
        value = value << 8 | take8(cursor);
    return value;
}

// The sign is in the lowest bit.
static uint32_t signed_operand(uint32_t operand)
{
    return operand & 1 ? -(operand >> 1) : operand >> 1;
}

// Annotations move a position through the code. Each move ends the open range and opens another.
typedef struct Pen {
    uint64_t at;
    bool down;
    Location drawing, next;
} Pen;

static void move_pen(Painter *painter, Pen *pen, uint32_t distance, bool down)
{
    if (pen->down)
        paint(painter, pen->at, pen->at + distance, pen->drawing);
    *pen = (Pen){pen->at + distance, down, pen->next, pen->next};
}

static void paint_inline_site(Painter *painter, PdbRecord site, uint32_t function_start)
{
    Cursor notes = skipping(site.fields, 2 * sizeof(uint32_t)); // parent, end
    uint32_t id = take32(&notes);
    if (site.kind == S_INLINESITE2)
        take32(&notes); // invocations
    Cursor place = {.at = g_hash_table_lookup(painter->inlinees, GUINT_TO_POINTER(id)),
                    .left = 2 * sizeof(uint32_t)};
    if (!place.at)
        return;
    Pen pen = {.at = function_start, .next.inlined = inlinee_name(painter, id)};
    pen.next.file = file_name(painter, take32(&place));
    pen.next.line = take32(&place);

    for (uint32_t operation; (operation = take_compressed(&notes));) {
        uint32_t operand = take_compressed(&notes);
        switch (operation) {
        case CODE_OFFSET: pen.at = (uint64_t)function_start + operand; break;
        case CHANGE_CODE_OFFSET_BASE: return; // the rest lies in a part split from the function
        case CHANGE_CODE_OFFSET: move_pen(painter, &pen, operand, true); break;
        case CHANGE_CODE_LENGTH: move_pen(painter, &pen, operand, false); break;
        case CHANGE_FILE: pen.next.file = file_name(painter, operand); break;
        case CHANGE_LINE_OFFSET: pen.next.line += signed_operand(operand); break;
        case CHANGE_CODE_AND_LINE_OFFSET:
            pen.next.line += signed_operand(operand >> 4);
            move_pen(painter, &pen, operand & 0xf, true);
            break;
        case CHANGE_CODE_LENGTH_AND_OFFSET:
            move_pen(painter, &pen, take_compressed(&notes), true);
            paint(painter, pen.at, pen.at + operand, pen.drawing);
            pen.down = false; // the next offset counts from this range's start
            break;
        default: break; // columns
        }
    }
}

static void each_subsection(Painter *painter, Cursor subsections, uint32_t wanted,
                            void (*visit)(Painter *, Cursor))
{
    while (subsections.left) {
        uint32_t kind = take32(&subsections);
        Cursor body = take(&subsections, take32(&subsections));
        take(&subsections, -body.left % 4);
        if (kind == wanted)
            visit(painter, body);
    }
}

static void keep_files(Painter *painter, Cursor files) { painter->files = files; }

static void paint_unit(Painter *painter, const PdbUnit *unit)
{
    g_hash_table_remove_all(painter->inlinees);
    each_subsection(painter, unit->subsections, DEBUG_S_FILECHKSMS, keep_files);
    each_subsection(painter, unit->subsections, DEBUG_S_INLINEELINES, index_inlinees);
    each_subsection(painter, unit->subsections, DEBUG_S_LINES, paint_lines);
    uint32_t function_start = 0;
    for (Cursor records = unit->symbols; records.left;) {
        PdbRecord record = take_record(&records);
        uint32_t start = pdb_code_start(painter->pdb, record);
        if (start)
            function_start = start;
        else if (function_start && (record.kind == S_INLINESITE || record.kind == S_INLINESITE2))
            paint_inline_site(painter, record, function_start);
    }
}

void pdb_read_lines(const Pdb *pdb, LineTable *table)
{
    g_autoptr(GArray) types = index_types(msf_stream(pdb->msf, STREAM_TYPES));
    g_autoptr(GArray) ids = index_types(msf_stream(pdb->msf, STREAM_IDS));
    g_autoptr(GHashTable) inlinees = g_hash_table_new(NULL, NULL);
    uint32_t size = symbols_code_end(pdb->image);
    g_autofree uint32_t *canvas = g_try_new0(uint32_t, size);
    if (!canvas)
        return;
    Painter painter = {pdb, table, canvas, size, types, ids, .inlinees = inlinees};
    EACH(PdbUnit, unit, pdb->units) {
        paint_unit(&painter, unit);
    }
    for (uint32_t rva = 0; rva < size; rva++)
        if (canvas[rva])
            line_table_add(table, rva, 1, canvas[rva] - 1);
}

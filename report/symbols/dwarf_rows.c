// Runs DWARF's line programs, of versions 2 to 5.
#include "report/symbols/dwarf_rows.h"

#include "report/symbols/search.h"

enum { DW_LNCT_path = 1, DW_LNCT_directory_index };
enum {
    DW_FORM_data2 = 0x05,
    DW_FORM_string = 0x08,
    DW_FORM_data1 = 0x0b,
    DW_FORM_strp = 0x0e,
    DW_FORM_data16 = 0x1e,
    DW_FORM_line_strp = 0x1f,
};

typedef struct Unit {
    const DwarfSections *sections;
    size_t offset_size;
    uint8_t instruction_size, line_range, opcode_base;
    int8_t line_base;
    Cursor operand_counts;
    GPtrArray *files; // their paths; empty before DWARF 5
} Unit;

// A directory or a file.
typedef struct Entry {
    const char *path;
    uint64_t directory;
} Entry;

static void read_field(const Unit *unit, Cursor *header, Cursor *format, Entry *entry)
{
    uint64_t content = take_leb(format, false), number = 0;
    const char *text = "";
    switch (take_leb(format, false)) {
    case DW_FORM_string: text = take_string(header); break;
    case DW_FORM_strp:
        text = string_at(unit->sections->str, take_number(header, unit->offset_size));
        break;
    case DW_FORM_line_strp:
        text = string_at(unit->sections->line_str, take_number(header, unit->offset_size));
        break;
    case DW_FORM_data1: number = take8(header); break;
    case DW_FORM_data2: number = take16(header); break;
    case DW_FORM_data16: take(header, 16); break;
    default: number = take_leb(header, false); break;
    }
    if (content == DW_LNCT_path)
        entry->path = text;
    else if (content == DW_LNCT_directory_index)
        entry->directory = number;
}

// Reads a list of directories or files, as Entry records.
static GArray *read_list(const Unit *unit, Cursor *header)
{
    unsigned field_count = take8(header);
    Cursor formats = *header;
    for (unsigned i = 0; i < 2 * field_count; i++)
        take_leb(header, false);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    uint64_t count = take_leb(header, false);
    while (field_count && entries->len < count && header->left) {
        Entry entry = {"", 0};
        Cursor format = formats;
        for (unsigned i = 0; i < field_count; i++)
            read_field(unit, header, &format, &entry);
        g_array_append_val(entries, entry);
    }
    return entries;
}

static const char *path_at(const GArray *entries, uint64_t index)
{
    return index < entries->len ? g_array_index(entries, Entry, index).path : "";
}

// The paths are spelled as libbfd spells those of the places where functions were inlined.
static void read_files(const Unit *unit, Cursor header, LineTable *table)
{
    g_autoptr(GArray) directories = read_list(unit, &header);
    g_autoptr(GArray) files = read_list(unit, &header);
    EACH(Entry, file, files) {
        const char *directory = path_at(directories, file->directory);
        g_autofree char *path =
            g_path_is_absolute(file->path) ? g_strdup(file->path)
            : g_path_is_absolute(directory)
                ? g_strjoin("/", directory, file->path, NULL)
                : g_strjoin("/", path_at(directories, 0), directory, file->path, NULL);
        g_ptr_array_add(unit->files, (char *)line_table_text(table, path));
    }
}

typedef struct State {
    uint64_t address;
    uint32_t file, line;
} State;

typedef struct Machine {
    const PeImage *image;
    GArray *rows;
    State now, last_row;
    bool in_code; // the linker points the sequences of code that it discarded elsewhere
} Machine;

// Ends the last row here, and opens another.
static void emit_row(Machine *machine, const Unit *unit)
{
    const State *last = &machine->last_row;
    uint64_t start = last->address - machine->image->base;
    uint64_t end = machine->now.address - machine->image->base;
    if (machine->in_code && last->line && start < end && end <= machine->image->size) {
        DwarfRow row = {start, end - start, last->line,
                        last->file < unit->files->len ? unit->files->pdata[last->file] : NULL};
        g_array_append_val(machine->rows, row);
    }
    machine->last_row = machine->now;
}

static void start_sequence(Machine *machine)
{
    *machine = (Machine){machine->image, machine->rows, .now = {.file = 1, .line = 1}};
}

static void run_extended(Machine *machine, const Unit *unit, Cursor operation)
{
    uint8_t opcode = take8(&operation);
    if (opcode == DW_LNE_end_sequence) {
        emit_row(machine, unit);
        start_sequence(machine);
    } else if (opcode == DW_LNE_set_address) {
        machine->now.address = take_number(&operation, MIN(operation.left, sizeof(uint64_t)));
        const PeSection *section =
            pe_section_at(machine->image, machine->now.address - machine->image->base);
        machine->in_code = section && section->executable;
    }
}

static uint64_t special_advance(const Unit *unit, uint8_t opcode)
{
    return (opcode - unit->opcode_base) / unit->line_range * unit->instruction_size;
}

static void run_program(Machine *machine, const Unit *unit, Cursor program)
{
    State *now = &machine->now;
    for (start_sequence(machine); program.left;) {
        uint8_t opcode = take8(&program);
        if (opcode >= unit->opcode_base) {
            now->address += special_advance(unit, opcode);
            now->line += unit->line_base + (opcode - unit->opcode_base) % unit->line_range;
            emit_row(machine, unit);
            continue;
        }
        switch (opcode) {
        case DW_LNS_extended:
            run_extended(machine, unit, take(&program, take_leb(&program, false)));
            break;
        case DW_LNS_copy: emit_row(machine, unit); break;
        case DW_LNS_advance_pc:
            now->address += take_leb(&program, false) * unit->instruction_size;
            break;
        case DW_LNS_advance_line: now->line += take_leb(&program, true); break;
        case DW_LNS_set_file: now->file = take_leb(&program, false); break;
        case DW_LNS_const_add_pc: now->address += special_advance(unit, UINT8_MAX); break;
        case DW_LNS_fixed_advance_pc: now->address += take16(&program); break;
        default:
            for (unsigned left = number_at(unit->operand_counts, opcode - 1, 1); left; left--)
                take_leb(&program, false);
        }
    }
}

static void read_unit(Machine *machine, Unit unit, Cursor body, LineTable *table)
{
    uint16_t version = take16(&body);
    if (version >= 5)
        take16(&body); // the sizes of an address and of a segment selector
    Cursor header = take(&body, take_number(&body, unit.offset_size));
    unit.instruction_size = take8(&header);
    take(&header, version >= 4 ? 2 : 1); // operations in an instruction; default_is_stmt
    unit.line_base = (int8_t)take8(&header);
    unit.line_range = take8(&header);
    unit.opcode_base = take8(&header);
    unit.operand_counts = take(&header, unit.opcode_base - 1);
    if (header.failed || !unit.line_range)
        return;
    if (version >= 5)
        read_files(&unit, header, table);
    run_program(machine, &unit, body);
}

GArray *dwarf_rows(const DwarfSections *sections, const PeImage *image, LineTable *table)
{
    Machine machine = {.image = image, .rows = g_array_new(FALSE, FALSE, sizeof(DwarfRow))};
    for (Cursor rest = sections->line; rest.left;) {
        g_autoptr(GPtrArray) files = g_ptr_array_new();
        Unit unit = {.sections = sections, .files = files, .offset_size = sizeof(uint32_t)};
        uint64_t size = take32(&rest);
        if (size == UINT32_MAX) {
            unit.offset_size = sizeof(uint64_t);
            size = take_number(&rest, unit.offset_size);
        }
        read_unit(&machine, unit, take(&rest, size), table);
    }
    g_array_sort(machine.rows, by_rva);
    return machine.rows;
}

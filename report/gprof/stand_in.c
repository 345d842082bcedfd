// Writes the ELF file through libbfd, with the least DWARF from which gprof gets lines.
#include "report/gprof/stand_in.h"

#include "report/gprof/labels.h"
#include "report/symbols/dwarf_rows.h"
#include "report/text/text.h"

#define PACKAGE "peprof" // bfd.h insists on it
#include <bfd.h>

enum { DWARF_VERSION = 3, DW_TAG_compile_unit = 0x11, DW_TAG_subprogram = 0x2e };
enum { DW_AT_stmt_list = 0x10, DW_AT_low_pc, DW_AT_high_pc, DW_AT_linkage_name = 0x6e };
enum { DW_FORM_addr = 1, DW_FORM_data4 = 6, DW_FORM_string = 8 };

enum { UNIT_ENTRY = 1, FUNCTION_ENTRY };
// clang-format off
static const uint8_t debug_abbrev[] = {
    UNIT_ENTRY, DW_TAG_compile_unit, true, DW_AT_stmt_list, DW_FORM_data4,
        DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, 0, 0,
    FUNCTION_ENTRY, DW_TAG_subprogram, false, DW_AT_linkage_name, DW_FORM_string,
        DW_AT_low_pc, DW_FORM_addr, DW_AT_high_pc, DW_FORM_addr, 0, 0,
    0};
// clang-format on

static void put_bytes(GByteArray *out, const void *bytes, size_t size)
{
    g_byte_array_append(out, bytes, size);
}

// The operand is written as signed LEB128, which also reads as unsigned if it is not negative.
static void put_operation(GByteArray *out, uint8_t opcode, int64_t operand)
{
    put_number(out, opcode, 1);
    for (; operand < -64 || operand > 63; operand >>= 7)
        put_number(out, operand | 0x80, 1);
    put_number(out, operand & 0x7f, 1);
}

static void put_with_size(GByteArray *out, const GByteArray *body)
{
    put_number(out, body->len, 4);
    put_bytes(out, body->data, body->len);
}

typedef struct LineProgram {
    GByteArray *header, *code;
    GHashTable *files; // name -> number
    uint32_t rva, file, line;
} LineProgram;

static uint32_t file_number(LineProgram *program, const char *file)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(program->files, file));
    if (!number) {
        number = g_hash_table_size(program->files) + 1;
        g_hash_table_insert(program->files, (char *)file, GUINT_TO_POINTER(number));
        // gprof's -I looks for the name after the last forward slash.
        g_autofree char *slashed = g_strdelimit(g_strdup(*file ? file : "?"), "\\", '/');
        g_autofree char *safe = text_safe(slashed);
        put_bytes(program->header, safe, strlen(safe) + 1);
        put_number(program->header, 0, 3); // directory, time, size
    }
    return number;
}

static void put_row(LineProgram *program, uint32_t rva, uint32_t file, uint32_t line)
{
    if (file != program->file)
        put_operation(program->code, DW_LNS_set_file, file);
    put_operation(program->code, DW_LNS_advance_pc, rva - program->rva);
    put_operation(program->code, DW_LNS_advance_line, (int64_t)line - program->line);
    put_number(program->code, DW_LNS_copy, 1);
    program->rva = rva;
    program->file = file;
    program->line = line;
}

// One sequence for the whole module, with line 0 in the gaps.
static GByteArray *debug_line(const PeImage *image, const LineTable *lines)
{
    // Instruction size, is_stmt, line base and range, opcode base, operand counts, no directories.
    static const uint8_t parameters[] = {1, 1, 0, 1, DW_LNS_set_file + 1, 0, 1, 1, 1, 0};
    static const uint8_t end_sequence[] = {DW_LNS_extended, 1, DW_LNE_end_sequence};
    g_autoptr(GByteArray) header = g_byte_array_new(), code = g_byte_array_new();
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    LineProgram program = {header, code, files, .file = 1, .line = 1};
    put_bytes(header, parameters, sizeof parameters);
    put_operation(code, DW_LNS_extended, 1 + image->bits / 8);
    put_number(code, DW_LNE_set_address, 1);
    put_number(code, image->base, image->bits / 8);
    EACH(LineRange, range, lines->ranges) {
        const Location *place = &g_array_index(lines->locations, Location, range->location);
        put_row(&program, range->rva, file_number(&program, place->file), place->line);
        if (range + 1 == range_end || range[1].rva != range->rva + range->size)
            put_row(&program, range->rva + range->size, program.file, 0);
    }
    put_bytes(code, end_sequence, sizeof end_sequence);
    put_number(header, 0, 1);

    GByteArray *section = g_byte_array_new();
    put_number(section, 2 + 4 + header->len + code->len, 4);
    put_number(section, DWARF_VERSION, 2);
    put_with_size(section, header);
    put_bytes(section, code->data, code->len);
    return section;
}

static void put_bounds(GByteArray *out, const PeImage *image, uint32_t start, uint32_t end)
{
    put_number(out, image->base + start, image->bits / 8);
    put_number(out, image->base + end, image->bits / 8);
}

// gprof -l asks about every byte. Without these entries, each answer is a search of all symbols.
static GByteArray *debug_info(const PeImage *image, GArray *labels)
{
    g_autoptr(GByteArray) unit = g_byte_array_new();
    put_number(unit, DWARF_VERSION, 2);
    put_number(unit, 0, 4); // where the abbreviations start
    put_number(unit, image->bits / 8, 1);
    put_number(unit, UNIT_ENTRY, 1);
    put_number(unit, 0, 4); // where the line program starts
    put_bounds(unit, image, 0, g_array_index(labels, Label, labels->len - 1).rva);
    for (guint i = 0; i + 1 < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        put_number(unit, FUNCTION_ENTRY, 1);
        put_bytes(unit, label->name, strlen(label->name) + 1);
        put_bounds(unit, image, label->rva, label[1].rva);
    }
    put_number(unit, 0, 1);
    GByteArray *section = g_byte_array_new();
    put_with_size(section, unit);
    return section;
}

static void add_symbols(bfd *file, asection *text, GArray *labels, asymbol **table)
{
    for (guint i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        asymbol *symbol = table[i] = bfd_make_empty_symbol(file);
        symbol->name = label->name;
        symbol->section = text;
        symbol->value = label->rva;
        symbol->flags = BSF_FUNCTION | (label->local ? BSF_LOCAL : BSF_GLOBAL);
    }
    bfd_set_symtab(file, table, labels->len);
}

static bool fill(bfd *file, Symbols *symbols, GArray *labels, asymbol **table)
{
    const PeImage *image = symbols->image;
    g_autoptr(GByteArray) info = debug_info(image, labels);
    g_autoptr(GByteArray) line = debug_line(image, symbols_lines(symbols));
    uint32_t code_size = g_array_index(labels, Label, labels->len - 1).rva + 1;
    g_autofree uint8_t *code = g_malloc0(code_size);
    pe_read(image, 0, code, MIN(code_size, image->size));

    const struct {
        const char *name;
        const void *bytes;
        size_t size;
    } contents[] = {{".text", code, code_size},
                    {".debug_abbrev", debug_abbrev, sizeof debug_abbrev},
                    {".debug_info", info->data, info->len},
                    {".debug_line", line->data, line->len}};
    size_t count = G_N_ELEMENTS(contents);
    asection *sections[G_N_ELEMENTS(contents)];
    for (size_t i = 0; i < count; i++) {
        flagword flags = i == 0 ? SEC_CODE | SEC_ALLOC | SEC_LOAD : SEC_DEBUGGING;
        sections[i] = bfd_make_section_with_flags(file, contents[i].name,
                                                  flags | SEC_HAS_CONTENTS | SEC_READONLY);
        if (!sections[i] || !bfd_set_section_size(sections[i], contents[i].size))
            return false;
    }
    bfd_set_section_vma(sections[0], image->base);
    add_symbols(file, sections[0], labels, table);
    for (size_t i = 0; i < count; i++)
        if (!bfd_set_section_contents(file, sections[i], contents[i].bytes, 0, contents[i].size))
            return false;
    return true;
}

bool stand_in_write(const char *path, Symbols *symbols, GArray *labels, GError **error)
{
    bool wide = symbols->image->bits == 64;
    g_autofree asymbol **table = g_new0(asymbol *, labels->len + 1);
    bfd_init();
    bfd *file = bfd_openw(path, wide ? "elf64-x86-64" : "elf32-i386");
    bool filled =
        file && bfd_set_format(file, bfd_object) &&
        bfd_set_arch_mach(file, bfd_arch_i386, wide ? bfd_mach_x86_64 : bfd_mach_i386_i386) &&
        bfd_set_file_flags(file, EXEC_P | HAS_SYMS) && fill(file, symbols, labels, table);
    if (file && bfd_close(file) && filled)
        return true;
    return refuse(error, "cannot write the symbols for gprof: %s", bfd_errmsg(bfd_get_error()));
}

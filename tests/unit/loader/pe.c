// Parses a small DLL that is laid out here by the PE specification, and damaged copies of it.
#include "loader/pe.h"
#include "loader/resources.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

// One section, whose bytes are at 0x200 in the file and at 0x1000 in memory.
enum { FILE_SIZE = 0x600, IMAGE_SIZE = 0x3000, BASE = 0x10000000 };
enum { HEADER = 0x44, OPTIONAL = HEADER + 20, DIRECTORIES = OPTIONAL + 112 };
enum { SECTION = DIRECTORIES + 16 * 8 };
#define AT(rva) ((rva)-0x1000 + 0x200)

#define PUT(offset, ...)                                                                           \
    memcpy(file + (offset), (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))
#define PUT_TEXT(offset, text) memcpy(file + (offset), text, sizeof text)
#define DIRECTORY(kind, rva, size) PUT(DIRECTORIES + 8 * (kind), rva, size)

static void put_headers(uint8_t *file)
{
    PUT_TEXT(0, "MZ");
    PUT(0x18, 0x40);
    PUT(0x3c, HEADER - 4, 'P' | 'E' << 8, 0x8664 | 1 << 16, 0, 0, 0, 240 | 0x2022 << 16);
    PUT(OPTIONAL, 0x20b);
    PUT(OPTIONAL + 16, 0x1000, 0, BASE, 0, 0x1000, 0x200);
    PUT(OPTIONAL + 56, IMAGE_SIZE, 0x200, 0, 3);
    PUT(DIRECTORIES - 4, 16);
    PUT_TEXT(SECTION, ".all");
    PUT(SECTION + 8, 0x1800, 0x1000, 0x400, 0x200, 0, 0, 0, 0x60000020);
}

static void put_directories(uint8_t *file)
{
    DIRECTORY(PE_IMPORTS, 0x1020, 40);
    PUT(AT(0x1020), 0, 0, 0, 0x1070, 0x1050);
    PUT(AT(0x1050), 0x1080, 0, 12, 0x80000000);
    PUT_TEXT(AT(0x1070), "other.dll");
    PUT_TEXT(AT(0x1082), "wanted");

    DIRECTORY(PE_EXPORTS, 0x1100, 0x80);
    PUT(AT(0x1110), 5, 4, 2, 0x1130, 0x1140, 0x1148);
    PUT(AT(0x1130), 0x1004, 0, 0x1160, 0x1008, 0x1150, 0x1158, 2 | 0 << 16);
    PUT_TEXT(AT(0x1150), "zebra");
    PUT_TEXT(AT(0x1158), "ant");
    PUT_TEXT(AT(0x1160), "other.#3");

    DIRECTORY(PE_TLS, 0x1180, 40);
    PUT(AT(0x1180), BASE + 0x1010, 0, BASE + 0x1018, 0, BASE + 0x2000, 0, 0, 0, 24, 7 << 20);
    DIRECTORY(PE_RELOCATIONS, 0x11b0, 12);
    PUT(AT(0x11b0), 0x1000, 12, 0xa180);

    DIRECTORY(PE_EXCEPTIONS, 0x11c0, 24);
    PUT(AT(0x11c0), 0x1000, 0x1008, 0x11e0, 0x1008, 0x1010, 0x11e4);
    PUT(AT(0x11e0), 1, 1 | 4 << 3, 0x1000, 0x1008, 0x11e0);

    DIRECTORY(PE_DEBUG, 0x1200, 28);
    PUT(AT(0x120c), 2, 30, 0x1220, AT(0x1220));
    PUT_TEXT(AT(0x1220), "RSDS0123456789abcdef\x09\0\0\0x.pdb");

    DIRECTORY(PE_RESOURCES, 0x1300, 0x58);
    PUT(AT(0x130c), 1 << 16, 10, 0x80000018);
    PUT(AT(0x1324), 1 << 16, 7, 0x80000030);
    PUT(AT(0x133c), 1 << 16, 0x409, 0x48, 0x1070, 9);
}

static uint8_t *sample(void)
{
    uint8_t *file = g_malloc0(FILE_SIZE);
    put_headers(file);
    put_directories(file);
    return file;
}

// The copy has the exact size, so that a sanitizer sees any read beyond it.
static PeImage *parse(const uint8_t *file, size_t size, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(file, size);
    return pe_parse(bytes, PE_DLL, error);
}

static PeImage *parse_sample(void)
{
    g_autofree uint8_t *file = sample();
    PeImage *image = parse(file, FILE_SIZE, NULL);
    assert_non_null(image);
    return image;
}

static void finds_bytes_by_rva(void **state G_GNUC_UNUSED)
{
    g_autoptr(PeImage) image = parse_sample();
    size_t size;
    uint64_t word = 1;
    assert_string_equal(pe_section_at(image, 0x27ff)->name, ".all");
    assert_null(pe_section_at(image, 0x2800));
    assert_true(image->sections[0].executable && !image->sections[0].writable);
    assert_memory_equal(pe_bytes_at(image, 0x1070, &size), "other", 5);
    assert_int_equal(size, 0x400 - 0x70);
    assert_null(pe_bytes_at(image, 0x1400, &size));
    assert_true(pe_read_word(image, 0x13fc, &word) && word == 0);
    assert_false(pe_read_word(image, IMAGE_SIZE - 7, &word));
    assert_false(pe_read_word(image, UINT64_MAX, &word));
}

static void lists_imports_and_exports(void **state G_GNUC_UNUSED)
{
    g_autoptr(PeImage) image = parse_sample();
    const PeImport *imports = &g_array_index(image->imports, PeImport, 0);
    assert_int_equal(image->imports->len, 2);
    assert_string_equal(imports[0].dll, "other.dll");
    assert_string_equal(imports[0].name, "wanted");
    assert_true(!imports[1].name && imports[1].ordinal == 12 && imports[1].slot == 0x1058);

    assert_int_equal(pe_export_named(image, "ant")->rva, 0x1004);
    assert_string_equal(pe_export_named(image, "zebra")->forward, "other.#3");
    assert_null(pe_export_named(image, "Ant"));
    assert_int_equal(pe_export_numbered(image, 8)->rva, 0x1008);
    assert_null(pe_export_numbered(image, 6));
}

static void reads_the_small_directories(void **state G_GNUC_UNUSED)
{
    g_autoptr(PeImage) image = parse_sample();
    assert_memory_equal(&image->tls, &((PeTls){0x1010, 8, 24, 64, 0x2000, 0}), sizeof(PeTls));
    g_autoptr(GArray) functions = pe_functions(image);
    assert_int_equal(functions->len, 2);
    assert_int_equal(g_array_index(functions, PeFunction, 1).primary, 0x1000);
    PeCodeView record;
    assert_true(pe_codeview(image, &record) && record.age == 9);
    assert_string_equal(record.path, "x.pdb");
    g_autoptr(GArray) resources = pe_resources(image);
    const PeResource *resource = &g_array_index(resources, PeResource, 0);
    assert_int_equal(resources->len, 1);
    assert_true(resource->ids[RESOURCE_NAME].value == 7 && resource->size == 9);
}

static void relocates(void **state G_GNUC_UNUSED)
{
    g_autoptr(PeImage) image = parse_sample();
    g_autofree uint8_t *memory = g_malloc0(IMAGE_SIZE);
    assert_true(pe_place(image, memory, 0x500000000, NULL));
    assert_memory_equal(memory + 0x1180, &(uint64_t){0x500001010}, 8);
    assert_memory_equal(memory + 0x1188, &(uint64_t){BASE + 0x1018}, 8);
    assert_memory_equal(memory + OPTIONAL + 24, &(uint64_t){0x500000000}, 8);
}

static void every_shorter_file_is_cut_short(void **state G_GNUC_UNUSED)
{
    g_autofree uint8_t *file = sample();
    for (size_t size = 2; size < FILE_SIZE; size++) {
        g_autoptr(GError) error = NULL;
        assert_null(parse(file, size, &error));
        assert_non_null(strstr(error->message, "cut short"));
    }
}

static void check_bounds(const PeImage *image)
{
    for (unsigned i = 0; i < image->imports->len; i++)
        assert_in_range(g_array_index(image->imports, PeImport, i).slot, 0, image->size - 8);
    g_autoptr(GArray) functions = pe_functions(image);
    for (unsigned i = 0; i < functions->len; i++)
        assert_in_range(g_array_index(functions, PeFunction, i).end, 0, image->size);
    g_autoptr(GArray) resources = pe_resources(image);
    for (unsigned i = 0; i < resources->len; i++)
        assert_in_range(g_array_index(resources, PeResource, i).size, 0, image->size);
    assert_in_range(pe_security_cookie(image), 0, image->size - 8);
    pe_codeview(image, &(PeCodeView){0});
    g_autofree uint8_t *memory = g_malloc(image->size);
    pe_place(image, memory, image->base + 0x10000, NULL);
}

static void any_field_may_hold_anything(void **state G_GNUC_UNUSED)
{
    static const uint32_t values[] = {0,      1,      0x13ff,     0x2ffc,     0x3000,
                                      0xffff, 0x1180, 0x7fffffff, 0x80000000, 0xffffffff};
    for (size_t offset = 0; offset < FILE_SIZE; offset += 4) {
        for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
            g_autofree uint8_t *file = sample();
            PUT(offset, values[i]);
            g_autoptr(GError) error = NULL;
            g_autoptr(PeImage) image = parse(file, FILE_SIZE, &error);
            assert_true(!image != !error);
            if (image)
                check_bounds(image);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_bytes_by_rva),
        cmocka_unit_test(lists_imports_and_exports),
        cmocka_unit_test(reads_the_small_directories),
        cmocka_unit_test(relocates),
        cmocka_unit_test(every_shorter_file_is_cut_short),
        cmocka_unit_test(any_field_may_hold_anything),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// A gmon.out file of either width. One that is accepted is written again, as `peprof gprof` does.
#include "report/export/gmon_data.h"
#include "tests/fuzz/fuzz.h"

static void check_same(GArray *a, GArray *b)
{
    g_assert(a->len == b->len);
    g_assert(!a->len || memcmp(a->data, b->data, a->len * g_array_get_element_size(a)) == 0);
}

static void read_and_write(GBytes *file, unsigned bits)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Gmon) gmon = gmon_decode(file, bits, &error);
    g_assert(!gmon != !error);
    if (!gmon)
        return;
    g_autoptr(GBytes) written = gmon_encode(gmon, NULL);
    if (!written)
        return;
    g_autoptr(Gmon) copy = gmon_decode(written, bits, NULL);
    g_assert(copy);
    check_same(gmon->arcs, copy->arcs);
    check_same(gmon->blocks, copy->blocks);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = g_bytes_new_static(data, size);
    read_and_write(file, 32);
    read_and_write(file, 64);
    return 0;
}

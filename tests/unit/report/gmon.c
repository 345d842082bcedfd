// gmon.out keeps counts that are too large for its fields.
#include "report/export/gmon_data.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

enum { BASE = 0x401000 };

static Gmon *written_and_read(const Gmon *gmon, size_t size_limit)
{
    g_autoptr(GBytes) bytes = gmon_encode(gmon, NULL);
    assert_in_range(g_bytes_get_size(bytes), 1, size_limit);
    Gmon *read = gmon_decode(bytes, gmon->bits, NULL);
    assert_non_null(read);
    return read;
}

static void assert_same(GArray *a, GArray *b)
{
    assert_int_equal(a->len, b->len);
    assert_memory_equal(a->data, b->data, a->len * g_array_get_element_size(a));
}

// One hot loop amid much cold code must not make the cold code's bins repeat.
static void large_counts_stay_exact_and_small(G_GNUC_UNUSED void **state)
{
    for (unsigned bits = 32; bits <= 64; bits += 32) {
        g_autoptr(Gmon) gmon = gmon_new(bits);
        for (uint64_t i = 0; i < 50000; i++)
            gmon_count(gmon->bins, BASE + 4 * i, i / 4 == 5000 ? INT32_MAX : 1 + i % 7);
        g_array_append_val(gmon->arcs, ((GmonArc){BASE, BASE + 16, UINT64_C(10000000000)}));
        gmon_count(gmon->blocks, BASE, UINT64_C(10000000001));
        gmon_count(gmon->blocks, BASE + 8, 0);
        g_autoptr(Gmon) read = written_and_read(gmon, 4 << 20);
        assert_same(gmon->bins, read->bins);
        assert_same(gmon->arcs, read->arcs);
        assert_same(gmon->blocks, read->blocks);
    }
}

static void a_larger_unit_keeps_the_total(G_GNUC_UNUSED void **state)
{
    g_autoptr(Gmon) gmon = gmon_new(64);
    gmon_count(gmon->bins, BASE, UINT64_C(5000000000));
    for (uint64_t i = 1; i <= 1000; i++)
        gmon_count(gmon->bins, BASE + 2 * i, 300);
    g_autoptr(Gmon) read = written_and_read(gmon, 1 << 16);
    uint64_t total = 0;
    EACH(GmonCount, bin, read->bins) {
        total += bin->count;
    }
    assert_int_equal(total, 5000300000);
}

static void assert_too_large(Gmon *gmon)
{
    g_autoptr(GError) error = NULL;
    assert_null(gmon_encode(gmon, &error));
    assert_non_null(strstr(error->message, "too large for gmon.out"));
    gmon_free(gmon);
}

// Each of these would take more than 4 GB of repeated records.
static void counts_that_no_file_could_hold_are_refused(G_GNUC_UNUSED void **state)
{
    Gmon *calls = gmon_new(64), *blocks = gmon_new(32), *bins = gmon_new(64);
    g_array_append_val(calls->arcs, ((GmonArc){BASE, BASE, UINT64_MAX}));
    gmon_count(blocks->blocks, BASE, UINT64_MAX);
    for (uint64_t i = 0; i < 100000; i++)
        gmon_count(bins->bins, BASE + 2 * i, INT32_MAX);
    assert_too_large(calls);
    assert_too_large(blocks);
    assert_too_large(bins);
}

static void damage_never_crashes_the_reader(G_GNUC_UNUSED void **state)
{
    g_autoptr(Gmon) gmon = gmon_new(64);
    gmon_count(gmon->bins, BASE, 70000);
    gmon_count(gmon->blocks, BASE, 1);
    g_autoptr(GBytes) whole = gmon_encode(gmon, NULL);
    size_t size = g_bytes_get_size(whole), refused = 0;
    for (size_t at = 0; at < size; at++) {
        uint8_t *copy = g_memdup2(g_bytes_get_data(whole, NULL), size);
        copy[at] ^= 0xff;
        g_autoptr(GBytes) damaged = g_bytes_new_take(copy, size);
        g_autoptr(Gmon) read = gmon_decode(damaged, 64, NULL);
        refused += !read;
    }
    assert_true(refused > size / 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_counts_stay_exact_and_small),
                                       cmocka_unit_test(a_larger_unit_keeps_the_total),
                                       cmocka_unit_test(counts_that_no_file_could_hold_are_refused),
                                       cmocka_unit_test(damage_never_crashes_the_reader)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

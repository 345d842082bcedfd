// Sorts, sums and searches arrays of records.
#include "profile/records.h"

#include <string.h>

void records_sort(GArray *records, GCompareFunc compare)
{
    size_t size = g_array_get_element_size(records);
    for (size_t i = 1; i < records->len; i++) {
        if (compare(records->data + (i - 1) * size, records->data + i * size) > 0) {
            g_array_sort(records, compare);
            return;
        }
    }
}

bool records_sum(GArray *records, GCompareFunc compare, RecordAdder *add)
{
    records_sort(records, compare);
    size_t size = g_array_get_element_size(records), kept = 0;
    bool fits = true;
    char *last = NULL;
    for (size_t i = 0; i < records->len; i++) {
        const char *record = records->data + i * size;
        if (!last || compare(last, record) != 0)
            last = memmove(records->data + kept++ * size, record, size);
        else if (add)
            fits &= add(last, record);
    }
    g_array_set_size(records, kept);
    return fits;
}

size_t records_find(const GArray *records, const void *key, GCompareFunc compare)
{
    size_t size = g_array_get_element_size((GArray *)records), low = 0, high = records->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare(records->data + middle * size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void records_append(GArray *records, const GArray *more)
{
    g_array_append_vals(records, more->data, more->len);
}

GPtrArray *record_lists(size_t count, size_t record_size)
{
    GPtrArray *lists = g_ptr_array_new_full(count, (GDestroyNotify)g_array_unref);
    while (lists->len < count)
        g_ptr_array_add(lists, g_array_new(false, true, record_size));
    return lists;
}

// Binary search in the tables that are sorted by RVA.
#pragma once

#include <glib.h>
#include <stdint.h>

// The last element that starts at or below rva, or NULL. Each element begins with its uint32_t RVA.
static inline void *last_up_to(GArray *table, uint64_t rva)
{
    size_t width = g_array_get_element_size(table), low = 0, high = table->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint32_t *)(void *)(table->data + middle * width) <= rva)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? table->data + (low - 1) * width : NULL;
}

static inline int compare_numbers(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

// Orders such elements, for g_array_sort().
static inline int by_rva(const void *a, const void *b)
{
    return compare_numbers(*(const uint32_t *)a, *(const uint32_t *)b);
}

// Sorts, sums and searches arrays of records.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// An empty array whose new elements are zero.
#define RECORDS(Type) g_array_new(false, true, sizeof(Type))

// One step of a comparison function: returns from it unless the keys are equal.
#define ORDER_BY(a, b)                                                                             \
    do {                                                                                           \
        if ((a) != (b))                                                                            \
            return (a) < (b) ? -1 : 1;                                                             \
    } while (0)

// The same for keys that have a comparison function of their own.
#define ORDER_AS(comparison)                                                                       \
    do {                                                                                           \
        int order = (comparison);                                                                  \
        if (order)                                                                                 \
            return order;                                                                          \
    } while (0)

// False on overflow, which is past INT64_MAX: the JSON and pprof exports hold signed integers.
static inline bool add_to(uint64_t *sum, uint64_t part)
{
    return !__builtin_add_overflow(*sum, part, sum) && *sum <= INT64_MAX;
}

// Stable, and linear if the records are in order already.
void records_sort(GArray *records, GCompareFunc compare);

// Adds the record part to the record sum; false on overflow.
typedef bool RecordAdder(void *sum, const void *part);

// Sorts, then adds each record to the first that equals it; without add, it is dropped. False on
// overflow.
bool records_sum(GArray *records, GCompareFunc compare, RecordAdder *add);

// In sorted records, the index of the first that is not less than key, which is a record too.
size_t records_find(const GArray *records, const void *key, GCompareFunc compare);

void records_append(GArray *records, const GArray *more);

// An array that owns count empty arrays of records.
GPtrArray *record_lists(size_t count, size_t record_size);

static inline void *records_at(const GArray *records, size_t index)
{
    return records->data + index * g_array_get_element_size((GArray *)records);
}

// The flame graph's frames: the costliest call stacks, and what each cost in the baseline.
#include "report/html/data.h"

// More would only slow the page down: a screen shows a few thousand.
enum { MAX_FRAMES = 20000 };

static const Stack *stack_at(const Counts *counts, uint32_t index)
{
    return &g_array_index(counts->stacks, Stack, index);
}

static uint64_t *stack_totals(const Counts *counts)
{
    uint64_t *totals = g_new0(uint64_t, counts->stacks->len);
    for (uint32_t i = counts->stacks->len; i-- > 0;) {
        const Stack *stack = stack_at(counts, i);
        totals[i] += stack->self;
        if (stack->parent != NO_INDEX)
            totals[stack->parent] += totals[i];
    }
    return totals;
}

static int compare_descending(const void *a, const void *b)
{
    return (*(const uint64_t *)a < *(const uint64_t *)b) -
           (*(const uint64_t *)a > *(const uint64_t *)b);
}

// The total that a stack must exceed to be kept. A parent's is never below its child's.
static uint64_t threshold(const uint64_t *totals, uint32_t count)
{
    if (count <= MAX_FRAMES)
        return 0;
    g_autofree uint64_t *sorted = g_memdup2(totals, count * sizeof *totals);
    qsort(sorted, count, sizeof *sorted, compare_descending);
    return sorted[MAX_FRAMES];
}

// Names a stack by its parent and its function.
static uint64_t key_of(uint32_t parent, uint32_t function)
{
    return (uint64_t)parent << 32 | function;
}

static guint hash_key(const void *key)
{
    uint64_t value = *(const uint64_t *)key;
    return (guint)(value >> 32) * 65599 + (guint)value;
}

// For each of the profile's stacks, the total of the baseline's stack of the same functions.
static uint64_t *baseline_totals(const Counts *now, const Baseline *baseline)
{
    const Counts *old = baseline->counts;
    g_autofree uint64_t *keys = g_new(uint64_t, now->stacks->len);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_key, g_int64_equal);
    for (uint32_t i = 0; i < now->stacks->len; i++) {
        keys[i] = key_of(stack_at(now, i)->parent, stack_at(now, i)->function);
        g_hash_table_add(known, &keys[i]);
    }

    uint64_t *before = g_new0(uint64_t, now->stacks->len);
    g_autofree uint64_t *totals = stack_totals(old);
    g_autofree uint32_t *same = g_new(uint32_t, old->stacks->len);
    for (uint32_t i = 0; i < old->stacks->len; i++) {
        const Stack *stack = stack_at(old, i);
        bool root = stack->parent == NO_INDEX;
        uint64_t key =
            key_of(root ? NO_INDEX : same[stack->parent], baseline->to_new[stack->function]);
        const uint64_t *found =
            root || same[stack->parent] != NO_INDEX ? g_hash_table_lookup(known, &key) : NULL;
        same[i] = found ? (uint32_t)(found - keys) : NO_INDEX;
        if (found)
            before[same[i]] += totals[i];
    }
    return before;
}

void page_add_frames(json_t *page, const Export *export, const Baseline *baseline)
{
    const Counts *counts = export->counts;
    g_autofree uint64_t *totals = stack_totals(counts);
    g_autofree uint64_t *before = baseline ? baseline_totals(counts, baseline) : NULL;
    g_autofree int *places = g_new0(int, counts->stacks->len);
    uint64_t too_small = threshold(totals, counts->stacks->len);
    json_t *frames = json_array();
    json_int_t left_out = 0;
    for (uint32_t i = 0; i < counts->stacks->len; i++) {
        if (totals[i] <= too_small) {
            left_out += totals[i] > 0;
            continue;
        }
        const Stack *stack = stack_at(counts, i);
        places[i] = (int)json_array_size(frames);
        json_array_append_new(
            frames, json_pack("[iiooo*]", stack->parent == NO_INDEX ? -1 : places[stack->parent],
                              (int)stack->function, page_count(stack->self), page_count(totals[i]),
                              before ? page_count(before[i]) : NULL));
    }
    json_object_set_new(page, "frames", frames);
    json_object_set_new(page, "framesLeftOut", json_integer(left_out));
}

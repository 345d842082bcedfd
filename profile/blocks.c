// Turns overlapping runs of instructions into basic blocks.
//
// The runs are cut into instructions, those are summed, and neighbours are joined again. The result
// thus depends only on each instruction's count, and not on where an engine cut its translations or
// in which order profiles were added up.
#include "profile/normalise.h"
#include "profile/records.h"

#include <string.h>

typedef struct Step {
    uint64_t rva, count;
    const uint8_t *code;
    uint32_t next; // the following Step of its block, or NO_INDEX
    uint8_t size;
    bool leaves;
    bool follows; // it is some Step's next
} Step;

// Where control enters a Step, or falls out of it.
typedef struct Edge {
    uint64_t rva, count;
    uint32_t step;
} Edge;

typedef struct Joiner {
    Profile *profile;
    GArray *steps, *entries, *exits; // of one stretch of one function
    GString *code, *lengths;         // of one block
    GArray *blocks;
} Joiner;

static int compare_runs(const void *left, const void *right)
{
    const Block *a = left, *b = right;
    ORDER_BY(a->function, b->function);
    ORDER_BY(a->rva, b->rva);
    return 0;
}

static int compare_blocks(const void *left, const void *right, void *profile)
{
    const Block *a = left, *b = right;
    ORDER_BY(profile_function(profile, a->function)->module,
             profile_function(profile, b->function)->module);
    ORDER_BY(a->rva, b->rva);
    return 0;
}

static int compare_steps(const void *left, const void *right)
{
    const Step *a = left, *b = right;
    ORDER_BY(a->rva, b->rva);
    ORDER_BY(a->size, b->size);
    return memcmp(a->code, b->code, a->size);
}

static bool add_step(void *sum, const void *part)
{
    Step *a = sum;
    const Step *b = part;
    a->leaves |= b->leaves;
    return add_to(&a->count, b->count);
}

static int compare_edges(const void *left, const void *right)
{
    const Edge *a = left, *b = right;
    ORDER_BY(a->rva, b->rva);
    ORDER_BY(a->count, b->count);
    return 0;
}

// Rewritten code can offer a choice of neighbours; a block ends there.
static bool mark_ambiguous(void *sum, const void *part)
{
    (void)part;
    ((Edge *)sum)->step = NO_INDEX;
    return true;
}

static void cut_run(Joiner *joiner, const Block *run)
{
    size_t first = joiner->steps->len;
    g_array_set_size(joiner->steps, first + run->instructions);
    for (uint32_t i = 0, offset = 0; i < run->instructions; offset += run->lengths[i++]) {
        g_array_index(joiner->steps, Step, first + i) = (Step){
            .rva = run->rva + offset,
            .count = run->count,
            .code = run->code + offset,
            .next = NO_INDEX,
            .size = run->lengths[i],
            .leaves = run->leaves && i + 1 == run->instructions,
        };
    }
}

// An instruction that always falls into one that ran just as often is the only way into that one.
static void link_steps(Joiner *joiner)
{
    Step *steps = (Step *)(void *)joiner->steps->data;
    g_array_set_size(joiner->entries, joiner->steps->len);
    g_array_set_size(joiner->exits, joiner->steps->len);
    uint32_t exits = 0;
    for (uint32_t i = 0; i < joiner->steps->len; i++) {
        g_array_index(joiner->entries, Edge, i) = (Edge){steps[i].rva, steps[i].count, i};
        uint64_t end = steps[i].rva + steps[i].size;
        if (!steps[i].leaves && end > steps[i].rva)
            g_array_index(joiner->exits, Edge, exits++) = (Edge){end, steps[i].count, i};
    }
    g_array_set_size(joiner->exits, exits);
    records_sum(joiner->entries, compare_edges, mark_ambiguous);
    records_sum(joiner->exits, compare_edges, mark_ambiguous);

    const Edge *entry = (Edge *)(void *)joiner->entries->data;
    const Edge *last = entry + joiner->entries->len - 1;
    EACH(Edge, exit, joiner->exits) {
        while (entry < last && compare_edges(entry, exit) < 0)
            entry++;
        if (compare_edges(entry, exit) == 0 && entry->step != NO_INDEX && exit->step != NO_INDEX) {
            steps[exit->step].next = entry->step;
            steps[entry->step].follows = true;
        }
    }
}

static void emit_block(Joiner *joiner, uint32_t function, const Step *first)
{
    g_string_truncate(joiner->code, 0);
    g_string_truncate(joiner->lengths, 0);
    const Step *step = first;
    for (;; step = &g_array_index(joiner->steps, Step, step->next)) {
        g_string_append_len(joiner->code, (const char *)step->code, step->size);
        g_string_append_c(joiner->lengths, (char)step->size);
        if (step->next == NO_INDEX)
            break;
    }
    Block block = {
        .function = function,
        .rva = first->rva,
        .size = joiner->code->len,
        .instructions = joiner->lengths->len,
        .count = first->count,
        .leaves = step->leaves,
        .code = profile_bytes(joiner->profile, joiner->code->str, joiner->code->len),
        .lengths = profile_bytes(joiner->profile, joiner->lengths->str, joiner->lengths->len),
    };
    g_array_append_val(joiner->blocks, block);
}

// Cuts up the runs from the given one on that touch each other, and returns the index after them.
static size_t cut_stretch(Joiner *joiner, const GArray *runs, size_t index)
{
    const Block *first = &g_array_index(runs, Block, index);
    g_array_set_size(joiner->steps, 0);
    for (uint64_t end = first->rva; index < runs->len; index++) {
        const Block *run = &g_array_index(runs, Block, index);
        if (run->function != first->function || run->rva > end)
            break;
        end = MAX(end, run->rva + run->size);
        cut_run(joiner, run);
    }
    return index;
}

bool blocks_normalise(Profile *profile, GArray *blocks)
{
    g_autoptr(GArray) runs = g_array_copy(blocks);
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) exits = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GString) code = g_string_new(NULL);
    g_autoptr(GString) lengths = g_string_new(NULL);
    Joiner joiner = {profile, steps, entries, exits, code, lengths, blocks};

    bool fits = true;
    records_sort(runs, compare_runs);
    g_array_set_size(blocks, 0);
    for (size_t next = 0; next < runs->len;) {
        uint32_t function = g_array_index(runs, Block, next).function;
        next = cut_stretch(&joiner, runs, next);
        fits &= records_sum(steps, compare_steps, add_step);
        link_steps(&joiner);
        EACH(Step, step, steps) {
            if (!step->follows)
                emit_block(&joiner, function, step);
        }
    }
    // The sort is stable, so blocks at one address stay in the order of their functions and code.
    g_array_sort_with_data(blocks, compare_blocks, profile);
    return fits;
}

// Matches the functions of two builds by name, and sets their figures side by side.
#include "report/analysis/changes.h"

#include "profile/records.h"
#include "report/analysis/calls.h"
#include "report/analysis/functions.h"
#include "report/text/text.h"

enum { MAX_NAMED_INPUTS = 3 };

char *function_identity(const Profile *profile, uint32_t index)
{
    const Function *function = profile_function(profile, index);
    const char *module = function->module ? function_module(profile, index)->name : "";
    g_autofree char *place = g_ascii_strdown(function_is_stub(profile, index) ? "*" : module, -1);
    return g_strconcat(place, "/", function->origin, NULL);
}

// For each function, its Change, which is added if it is the first of its identity.
static uint32_t *assign_changes(Side side, GHashTable *known, GArray *changes)
{
    uint32_t *assigned = g_new(uint32_t, side.profile->functions->len + 1);
    for (uint32_t i = 0; i < side.profile->functions->len; i++) {
        char *identity = function_identity(side.profile, i);
        void *index;
        if (!g_hash_table_lookup_extended(known, identity, NULL, &index)) {
            index = GUINT_TO_POINTER(changes->len);
            g_array_set_size(changes, changes->len + 1);
        }
        g_hash_table_insert(known, identity, index);
        assigned[i] = GPOINTER_TO_UINT(index);
        Change *change = records_at(changes, assigned[i]);
        change->name = profile_function(side.profile, i)->origin;
        change->module = function_module(side.profile, i)->name;
        change->stub = function_is_stub(side.profile, i);
        change->in_program = !profile_function(side.profile, i)->module;
    }
    return assigned;
}

// Clones call each other, so their inclusive costs cannot be summed; the stacks tell the truth.
static void add_shared_inclusive(const Counts *counts, const uint32_t *assigned,
                                 const uint32_t *members, size_t count, Figures *figures)
{
    const Stack *stacks = (Stack *)(void *)counts->stacks->data;
    g_autofree uint64_t *below = g_new0(uint64_t, counts->stacks->len);
    g_autofree uint64_t *shared = g_new0(uint64_t, count);
    for (uint32_t i = counts->stacks->len; i-- > 0;) {
        uint32_t change = assigned[stacks[i].function], above = stacks[i].parent;
        below[i] += stacks[i].self;
        if (above != NO_INDEX)
            below[above] += below[i];
        if (members[change] < 2)
            continue;
        while (above != NO_INDEX && assigned[stacks[above].function] != change)
            above = stacks[above].parent;
        shared[change] += above == NO_INDEX ? below[i] : 0;
    }
    for (size_t i = 0; i < count; i++)
        figures[i].inclusive = MAX(MAX(figures[i].inclusive, figures[i].self), shared[i]);
}

static bool is_split_off(const Function *function)
{
    return strstr(function->name, ".part.") || strstr(function->name, ".cold");
}

static Figures *sum_figures(Side side, const uint32_t *assigned, size_t count)
{
    Figures *figures = g_new0(Figures, count + 1);
    g_autofree uint32_t *members = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < side.profile->functions->len; i++) {
        const Cost *cost = counts_cost(side.counts, i);
        Figures *sum = &figures[assigned[i]];
        sum->self += cost->self;
        sum->calls += cost->calls;
        sum->inclusive = MAX(sum->inclusive, cost->inclusive);
        members[assigned[i]]++;
    }
    EACH(Arc, arc, side.counts->arcs) {
        Figures *sum = &figures[assigned[arc->callee]];
        sum->bytes += arc->bytes;
        // Going on in a part that the compiler split off is no further call of the function.
        if (arc->caller != arc->callee && assigned[arc->caller] == assigned[arc->callee] &&
            is_split_off(profile_function(side.profile, arc->callee)))
            sum->calls -= MIN(sum->calls, arc->count);
    }
    add_shared_inclusive(side.counts, assigned, members, count, figures);
    return figures;
}

static uint64_t distance(uint64_t a, uint64_t b) { return a > b ? a - b : b - a; }

static int compare_changes(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    ORDER_BY(distance(b->old.self, b->new.self), distance(a->old.self, a->new.self));
    ORDER_BY(distance(b->old.bytes, b->new.bytes), distance(a->old.bytes, a->new.bytes));
    ORDER_BY(distance(b->old.calls, b->new.calls), distance(a->old.calls, a->new.calls));
    ORDER_BY(distance(b->old.inclusive, b->new.inclusive),
             distance(a->old.inclusive, a->new.inclusive));
    ORDER_AS(strcmp(a->name, b->name));
    return strcmp(a->module, b->module);
}

static bool ran(const Figures *figures) { return figures->inclusive || figures->calls; }

GArray *changes_between(Side old, Side new)
{
    g_autoptr(GArray) all = RECORDS(Change);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree uint32_t *old_changes = assign_changes(old, known, all);
    g_autofree uint32_t *new_changes = assign_changes(new, known, all);
    g_autofree Figures *old_figures = sum_figures(old, old_changes, all->len);
    g_autofree Figures *new_figures = sum_figures(new, new_changes, all->len);
    GArray *changes = RECORDS(Change);
    for (size_t i = 0; i < all->len; i++) {
        Change *change = records_at(all, i);
        change->old = old_figures[i];
        change->new = new_figures[i];
        if (ran(&change->old) || ran(&change->new))
            g_array_append_vals(changes, change, 1);
    }
    records_sort(changes, compare_changes);
    return changes;
}

const char *change_status(const Change *change)
{
    if (!ran(&change->old) || !ran(&change->new))
        return ran(&change->new) ? "added" : "removed";
    return change_is_none(change) ? "same" : "changed";
}

Figures side_totals(Side side)
{
    Traffic traffic;
    g_array_unref(stub_traffic(side.profile, side.counts, &traffic));
    uint64_t total = side.counts->instructions;
    return (Figures){total, total, traffic.calls, traffic.bytes};
}

static char *quoted_words(const GPtrArray *words)
{
    GString *text = g_string_new(words->len ? "" : "none");
    for (size_t i = 0; i < words->len; i++) {
        g_autofree char *quoted = g_shell_quote(words->pdata[i]);
        g_string_append_printf(text, "%s%s", i ? " " : "", quoted);
    }
    return g_string_free(text, false);
}

static void compare_words(GPtrArray *notes, const char *what, const GPtrArray *old,
                          const GPtrArray *new)
{
    g_autofree char *before = quoted_words(old), *after = quoted_words(new);
    if (!g_str_equal(before, after))
        add_sentence(notes, "The %s differ: %s, then %s.", what, before, after);
}

int region_compare(const void *left, const void *right)
{
    return strcmp(((const Region *)left)->name, ((const Region *)right)->name);
}

int input_compare(const void *left, const void *right)
{
    const Input *a = left, *b = right;
    ORDER_AS(strcmp(a->name, b->name));
    ORDER_BY(a->size, b->size);
    return memcmp(&a->digest, &b->digest, sizeof(Digest));
}

static void compare_run_inputs(GPtrArray *notes, const Profile *old, const Profile *new)
{
    g_autoptr(GArray) inputs = g_array_copy(old->inputs);
    records_append(inputs, new->inputs);
    records_sort(inputs, input_compare);
    g_autoptr(GString) names = g_string_new(NULL);
    const char *last = NULL;
    size_t count = 0;
    EACH(Input, input, inputs) {
        if (input + 1 != input_end && input_compare(input, input + 1) == 0) {
            input++;
            continue;
        }
        if (g_strcmp0(last, input->name) != 0 && ++count <= MAX_NAMED_INPUTS)
            g_string_append_printf(names, "%s%s", last ? ", " : "", input->name);
        last = input->name;
    }
    if (count > MAX_NAMED_INPUTS)
        g_string_append_printf(names, " and %zu more", count - MAX_NAMED_INPUTS);
    if (count)
        add_sentence(notes, "The inputs differ: %s.", names->str);
}

char **run_differences(const Profile *old, const Profile *new)
{
    GPtrArray *notes = g_ptr_array_new();
    const Module *before = profile_module(old, 0), *after = profile_module(new, 0);
    if (!g_str_equal(old->version, new->version))
        add_sentence(notes, "The versions of peprof differ: %s, then %s.", old->version,
                     new->version);
    compare_words(notes, "options", old->options, new->options);
    compare_words(notes, "arguments", old->arguments, new->arguments);
    compare_run_inputs(notes, old, new);
    if (old->runs != new->runs)
        add_sentence(notes, "The numbers of runs differ: %s, then %s.",
                     figure_count(old->runs).text, figure_count(new->runs).text);
    if (old->ending.exit_code != new->ending.exit_code)
        add_sentence(notes, "The exit codes differ: %u, then %u.", old->ending.exit_code,
                     new->ending.exit_code);
    if (before->bits != after->bits)
        add_sentence(notes, "The architectures differ: %u bits, then %u.", before->bits,
                     after->bits);
    if (g_strcmp0(before->symbols, after->symbols) != 0)
        add_sentence(notes, "The programs' symbols differ in kind, so functions may not match.");
    if (!old->repeatable || !new->repeatable)
        add_sentence(notes, "A run had the real clock or real randomness, so its counts may vary.");
    if (old->counts.stacks_limited || new->counts.stacks_limited)
        add_sentence(notes,
                     "A run reached the limit on distinct stacks, so the inclusive cost of a "
                     "function that has clones may be too low.");
    return sentences_end(notes);
}

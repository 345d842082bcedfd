// The instruction mix, by group and by mnemonic.
#include "report/views/ranking.h"

#include "profile/records.h"
#include "report/analysis/functions.h"

#include <string.h>

typedef struct Kind {
    char mnemonic[sizeof((Decoded *)NULL)->mnemonic]; // "" for a whole group
    const char *group;
    uint64_t count;
} Kind;

static int compare_names(const void *left, const void *right)
{
    const Kind *a = left, *b = right;
    ORDER_AS(strcmp(a->mnemonic, b->mnemonic));
    return strcmp(a->group, b->group);
}

static int compare_counts(const void *left, const void *right)
{
    ORDER_BY(((const Kind *)right)->count, ((const Kind *)left)->count);
    return 0;
}

static bool add_kind(void *sum, const void *part)
{
    return add_to(&((Kind *)sum)->count, ((const Kind *)part)->count);
}

// Keeps kinds sorted by name; there are a few hundred at most.
static void count_kind(GArray *kinds, const Kind *kind)
{
    size_t index = records_find(kinds, kind, compare_names);
    if (index < kinds->len && compare_names(records_at(kinds, index), kind) == 0)
        add_kind(records_at(kinds, index), kind);
    else
        g_array_insert_vals(kinds, index, kind, 1);
}

static GArray *count_mnemonics(const View *view)
{
    GArray *kinds = RECORDS(Kind);
    g_autoptr(Disassembler) disassembler = disassembler_new(SYNTAX_INTEL);
    EACH(Block, block, view->counts->blocks) {
        if (!view_chooses(view, block->function))
            continue;
        uint32_t bits = function_module(view->profile, block->function)->bits;
        for (uint32_t i = 0, offset = 0; i < block->instructions; offset += block->lengths[i++]) {
            Decoded decoded =
                disassemble(disassembler, bits, block->code + offset, block->lengths[i], 0);
            Kind kind = {.group = decoded.group, .count = block->count};
            memcpy(kind.mnemonic, decoded.mnemonic, sizeof kind.mnemonic);
            count_kind(kinds, &kind);
        }
    }
    return kinds;
}

static void print_kinds(const View *view, GArray *kinds, bool groups)
{
    Ranking ranking = ranking_new(view, "Instructions", groups ? "<Group" : "<Mnemonic|<Group",
                                  groups ? "group" : "mnemonic");
    if (view->sort != SORT_NAME)
        records_sort(kinds, compare_counts);
    EACH(Kind, kind, kinds) {
        if (ranking_admits(&ranking, NO_INDEX, kind->count))
            RANKING_ROW(&ranking, kind->count, groups ? kind->group : kind->mnemonic, kind->group);
    }
    ranking_finish(&ranking, view->chosen ? "(other functions)" : NULL);
}

void view_mix(const View *view)
{
    g_autoptr(GArray) mnemonics = count_mnemonics(view);
    g_autoptr(GArray) groups = RECORDS(Kind);
    EACH(Kind, kind, mnemonics) {
        count_kind(groups, &(Kind){.group = kind->group, .count = kind->count});
    }
    print_kinds(view, groups, true);
    print_kinds(view, mnemonics, false);

    uint64_t iterations = 0;
    EACH(Repeat, repeat, view->counts->repeats) {
        iterations += view_chooses(view, repeat->function) ? repeat->iterations : 0;
    }
    if (iterations) {
        print_gap(view->printer);
        print_line(view->printer, STYLE_PLAIN,
                   "A rep instruction counts once; together they made %s iteration%s.",
                   figure_count(iterations).text, plural(iterations));
    }
}

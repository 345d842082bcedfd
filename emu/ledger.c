// Finds and makes the ledger's records, and folds recursion in the tree of stacks.
#include "emu/ledger.h"

// Threads past this many share one tree, or a thread for each job would exhaust the stacks.
enum { MAX_THREAD_ROOTS = 64 };

static void region_free(void *data)
{
    Scope *region = data;
    g_free(region->name);
    g_free(region);
}

#define TABLES(ledger)                                                                             \
    {                                                                                              \
        &(ledger)->routine_table, &(ledger)->link_table, &(ledger)->depth_table,                   \
            &(ledger)->children, &(ledger)->roots, &(ledger)->region_table                         \
    }

void ledger_init(Ledger *ledger, uint64_t max_stacks)
{
    *ledger = (Ledger){.regions = g_ptr_array_new_with_free_func(region_free),
                       .routines = g_ptr_array_new(),
                       .links = g_ptr_array_new(),
                       .nodes = g_ptr_array_new(),
                       .max_stacks = max_stacks};
    PairTable *tables[] = TABLES(ledger);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        pair_table_init(tables[i]);
}

void ledger_clear(Ledger *ledger)
{
    PairTable *tables[] = TABLES(ledger);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        pair_table_clear(tables[i]);
    g_ptr_array_unref(ledger->regions);
    g_ptr_array_unref(ledger->routines);
    g_ptr_array_unref(ledger->links);
    g_ptr_array_unref(ledger->nodes);
    arena_clear(&ledger->arena);
}

Scope *ledger_region(Ledger *ledger, Scope *parent, const char *name)
{
    const char *key = g_intern_string(name);
    Scope *region = PAIR_GET(&ledger->region_table, parent, key);
    if (!region) {
        region = g_new0(Scope, 1);
        region->parent = parent;
        region->name = parent->name ? g_strconcat(parent->name, "/", name, NULL) : g_strdup(name);
        g_ptr_array_add(ledger->regions, region);
        PAIR_SET(&ledger->region_table, parent, key, region);
    }
    return region;
}

Routine *ledger_routine(Ledger *ledger, Scope *scope, CodeFunction *function)
{
    Routine *routine = PAIR_GET(&ledger->routine_table, scope, function);
    if (!routine) {
        routine = ARENA_NEW(&ledger->arena, Routine);
        *routine = (Routine){.function = function, .scope = scope, .toggles = function->toggles};
        g_ptr_array_add(ledger->routines, routine);
        PAIR_SET(&ledger->routine_table, scope, function, routine);
    }
    return routine;
}

Link *ledger_link(Ledger *ledger, Routine *caller, uint64_t site, Routine *callee, bool tail)
{
    uint32_t *depth = PAIR_GET(&ledger->depth_table, caller, callee);
    if (!depth) {
        depth = ARENA_NEW(&ledger->arena, uint32_t);
        PAIR_SET(&ledger->depth_table, caller, callee, depth);
    }
    Link *link = PAIR_GET(&ledger->link_table, depth, site << 1 | tail);
    if (!link) {
        link = ARENA_NEW(&ledger->arena, Link);
        *link =
            (Link){.depth = depth, .callee = callee, .caller = caller, .site = site, .tail = tail};
        g_ptr_array_add(ledger->links, link);
        PAIR_SET(&ledger->link_table, depth, site << 1 | tail, link);
    }
    return link;
}

Link *ledger_link_in(Ledger *ledger, Scope *scope, const Link *link)
{
    return ledger_link(ledger, ledger_routine(ledger, scope, link->caller->function), link->site,
                       ledger_routine(ledger, scope, link->callee->function), link->tail);
}

static Node *add_node(Ledger *ledger, Node node)
{
    Node *added = ARENA_NEW(&ledger->arena, Node);
    *added = node;
    added->index = ledger->nodes->len;
    g_ptr_array_add(ledger->nodes, added);
    return added;
}

Node *ledger_root(Ledger *ledger, Scope *scope, uint32_t thread)
{
    if (!PAIR_GET(&ledger->roots, NULL, thread)) {
        if (ledger->roots.used < 2 * MAX_THREAD_ROOTS)
            PAIR_SET(&ledger->roots, NULL, thread, ledger);
        else
            thread = 0;
    }
    Node *root = PAIR_GET(&ledger->roots, scope, thread);
    if (!root) {
        root = add_node(ledger, (Node){.scope = scope, .thread = thread});
        PAIR_SET(&ledger->roots, scope, thread, root);
    }
    return root;
}

// An earlier node of the path for this routine, if going back to it drops no function from the
// path. The tree then gives each function the same inclusive cost as its own counter does.
static Node *fold(Ledger *ledger, Node *parent, const Routine *routine)
{
    Node *earlier = parent;
    while (earlier && earlier->routine != routine)
        earlier = earlier->parent;
    if (!earlier)
        return NULL;
    ledger->mark++;
    for (Node *kept = earlier; kept->routine; kept = kept->parent)
        kept->routine->mark = ledger->mark;
    for (Node *dropped = parent; dropped != earlier; dropped = dropped->parent)
        if (dropped->routine->mark != ledger->mark)
            return NULL;
    return earlier;
}

static Node *plain_child(Ledger *ledger, Node *parent, Routine *routine)
{
    Node *child = PAIR_GET(&ledger->children, parent, routine);
    if (!child) {
        child =
            add_node(ledger, (Node){.parent = parent, .routine = routine, .scope = parent->scope});
        PAIR_SET(&ledger->children, parent, routine, child);
    }
    return child;
}

Node *ledger_new_child(Ledger *ledger, Node *parent, Routine *routine)
{
    Scope *scope = parent->scope;
    if (scope == &ledger->uncollected)
        return parent;
    if (ledger->children.used >= ledger->max_stacks) {
        if (!routine->overflow) {
            Node *marker = plain_child(ledger, ledger_root(ledger, scope, 0),
                                       ledger_routine(ledger, scope, &ledger->overflow));
            routine->overflow = plain_child(ledger, marker, routine);
        }
        return routine->overflow;
    }
    Node *earlier = fold(ledger, parent, routine);
    if (!earlier)
        return plain_child(ledger, parent, routine);
    PAIR_SET(&ledger->children, parent, routine, earlier);
    return earlier;
}

// Counts what the guest executes, from one event before each translation.
//
// The event says only where control has arrived. What happened on the way (a branch, a call, a
// return) follows from the translation that ran before, so it is worked out once for each edge.
#pragma once

#include "emu/shadow.h"
#include "emu/translation.h"

typedef struct Run Run;
typedef struct Edge Edge;

// An edge that needs nothing but counting. Its count is the edge's and its target's.
typedef struct Shortcut {
    uint64_t key; // 0 if it is unused
    uint64_t count;
    int64_t instructions;
    Run *to;
} Shortcut;

// A translation as part of one routine.
struct Run {
    _Alignas(64) Shortcut shortcuts[2];
    Flow flow;
    uint32_t instructions;
    uint64_t count; // of entries, but for those through shortcuts
    Routine *routine;
    void *stub;
    Edge *last_edge;
    Run *returned_to;    // after its call
    uint64_t return_key; // of that, while it can be trusted
    Address end;
    Translation *translation;
    uint64_t iterations; // of the rep instruction that ends it
    uint64_t *cuts;      // how often it stopped before each instruction; NULL if never
    bool faulted;        // some of those cuts were faults
};

typedef enum EdgeKind {
    EDGE_PLAIN,
    EDGE_CALL,
    EDGE_TAIL_CALL,
    EDGE_THUNK,  // from an import thunk to its target
    EDGE_UNSURE, // an indirect jump in code without symbols: plain, unless it unwinds the stack
    EDGE_WILD,   // into the middle of another function
} EdgeKind;

struct Edge {
    uint64_t key; // of its target, while that can be trusted and nothing else needs a look; else 0
    uint64_t count;
    EdgeKind kind;
    Run *to; // unless the stack says otherwise
    Link *link;
    Translation *target;
    Run *from;
    Shortcut *shortcut;
};

// How many instructions a thread ran within a scope.
typedef struct Stint {
    Scope *scope;
    uint32_t thread;
    uint64_t instructions;
} Stint;

typedef struct Counter {
    Run *run;       // that was entered last
    int64_t budget; // of instructions, until the clock reaches deadline
    uint64_t deadline;
    Shadow *shadow; // the open one
    Cpu *cpu;
    PairTable edge_table, run_table, stint_table;
    GPtrArray *runs, *edges, *stints;
    Edge no_edge;
    Run *nowhere;     // the run before an arrival that no instruction led to
    Address expected; // arriving there from nowhere just carries on
    Scope *region;
    bool paused, toggled; // toggled: only threads within a --toggle-collect function are counted
    Stint *stint;
    GHashTable *parked; // by resync.c
    Ledger ledger;
    CodeMap map;
    Translations translations;
    unsigned word;
} Counter;

void counter_init(Counter *counter, Memory *memory, Cpu *cpu, unsigned bits, uint64_t max_stacks);
void counter_clear(Counter *counter);

// Instructions so far, with all of the running translation's.
static inline uint64_t counter_clock(const Counter *counter)
{
    return counter->deadline - counter->budget;
}

static inline void counter_set_budget(Counter *counter, int64_t budget)
{
    counter->deadline = counter_clock(counter) + budget;
    counter->budget = budget;
}

HOT_INLINE bool counter_take_shortcut(Counter *counter, Shortcut *shortcut)
{
    int64_t budget = counter->budget - shortcut->instructions;
    if (G_UNLIKELY(budget < 0))
        return false;
    shortcut->count++;
    counter->budget = budget;
    counter->run = shortcut->to;
    return true;
}

// Counts an arrival if that is simple and within the budget. Branches beat an index here: the host
// predicts them from the guest's branch, and so need not wait for the key.
HOT_INLINE bool counter_arrive_quickly(Counter *counter, uint64_t key)
{
    Shortcut *shortcuts = counter->run->shortcuts;
    if (G_LIKELY(shortcuts[0].key == key))
        return counter_take_shortcut(counter, &shortcuts[0]);
    return shortcuts[1].key == key && counter_take_shortcut(counter, &shortcuts[1]);
}

// These account for the way to a translation, and return the run to enter. The first two take only
// ways that were taken before, and else return NULL having changed nothing.
HOT_INLINE Run *counter_return_again(Counter *counter, uint64_t key)
{
    Shadow *shadow = counter->shadow;
    const Frame *frame = shadow->top;
    const Run *caller = frame->caller;
    if (G_UNLIKELY(caller->return_key != key))
        return NULL;
    bool toggles = frame->routine->toggles;
    while (frame->tail)
        toggles |= (--frame)->routine->toggles;
    if (G_UNLIKELY(toggles || frame[-1].routine != caller->returned_to->routine))
        return NULL;
    shadow_return(shadow, counter_clock(counter));
    return caller->returned_to;
}

HOT_INLINE void counter_push_call(Counter *counter, Run *from, Link *link)
{
    Shadow *shadow = counter->shadow;
    uint64_t now = counter_clock(counter);
    Address sp = cpu_register(counter->cpu, RSP);
    if (G_UNLIKELY(sp == shadow->top->sp)) // its return address was popped, and is overwritten
        shadow_abandon(shadow, now);
    link->count++;
    shadow_push(shadow, (Frame){sp, from, link->callee, link, NULL, false}, now);
}

Run *counter_follow(Counter *counter, Edge *edge);

HOT_INLINE Run *counter_follow_again(Counter *counter, uint64_t key)
{
    Run *from = counter->run;
    Edge *edge = from->last_edge;
    if (edge->key != key) {
        edge = PAIR_GET(&counter->edge_table, from, key);
        if (G_UNLIKELY(!edge || edge->key != key))
            return NULL;
        from->last_edge = edge;
    }
    edge->count++;
    if (edge->kind == EDGE_CALL)
        counter_push_call(counter, from, edge->link);
    else if (edge->kind != EDGE_PLAIN)
        return counter_follow(counter, edge);
    return edge->to;
}

// Returns NULL, having changed nothing, if the engine must start the translation again.
Run *counter_arrive(Counter *counter, Address address, uint32_t size);

static inline void counter_enter(Counter *counter, Run *run)
{
    run->count++;
    counter->budget -= run->instructions;
    counter->run = run;
}

// Says that the next arrival does not follow from the last run. If it is not at expected, the
// shadow stack is brought into step with the stack pointer.
static inline void counter_lose_track(Counter *counter, Address expected)
{
    counter->run = counter->nowhere;
    counter->expected = expected;
}

// Says that the running translation stopped before the instruction at pc, and will go on there.
void counter_cut(Counter *counter, Address pc, bool faulted);

// Pushes a stub that no instruction called.
void counter_enter_stub(Counter *counter, CodeFunction *stub, Address sp);
// Says that the next arrival is a call by the stub on top, which returns to return_address.
void counter_call_back(Counter *counter, Address return_address);

// Makes a shadow the open one, or none.
void counter_switch(Counter *counter, Shadow *shadow, uint32_t thread);
// To be called when region or paused have changed.
void counter_update_scope(Counter *counter);

// Moves the counts of an edge's shortcut to where they belong, and frees the shortcut.
void edge_settle(Edge *edge);

// Unwinding the shadow stack, and following programs that switch stacks themselves, as Go does.
//
// Frames of a stack that the program leaves are parked under the stack pointer with which it will
// come back: that of a return from the top one. Stacks are told apart by their reservations.
#include "emu/resync.h"

// Past this, coroutines that will never be resumed are assumed to be among the parked.
enum { MAX_PARKED = 1 << 18 };

void resync_init(Counter *counter)
{
    counter->parked = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static bool same_stack(const Counter *counter, Address a, Address b)
{
    const Reservation *stack = memory_reservation(counter->translations.memory, a);
    return stack && b - stack->base <= stack->size;
}

static bool belongs(const Translation *target, const Routine *routine)
{
    const Place *place = &target->place;
    if (!routine)
        return false;
    if (place->function)
        return place->function == routine->function;
    return place->module ? place->module == routine->function->module
                         : routine->function->module->kind == MODULE_STUBS;
}

void resync_top(Counter *counter, const Translation *target)
{
    Shadow *shadow = counter->shadow;
    if (belongs(target, shadow->top->routine))
        return;
    const Place *place = &target->place;
    CodeFunction *function = place->function ? place->function
                             : place->module
                                 ? code_map_function(&counter->map, place->module, place->rva)
                                 : code_map_stub(&counter->map, "ntdll.dll", "[callback]");
    shadow_jump(shadow, ledger_routine(&counter->ledger, shadow->scope, function), NULL,
                cpu_register(counter->cpu, RSP), counter_clock(counter));
}

static const Frame *top_of(const GArray *frames)
{
    return &g_array_index(frames, Frame, frames->len - 1);
}

// Parks all frames, each stack's on their own. Returns the key of those that would return to
// address, or 0.
static Address park(Counter *counter, Address address)
{
    Shadow *shadow = counter->shadow;
    Address returning = 0;
    if (g_hash_table_size(counter->parked) > MAX_PARKED)
        g_hash_table_remove_all(counter->parked);
    while (shadow_depth(shadow) > 0) {
        Frame *top = shadow->top, *first = top;
        while (first - 1 > shadow->frames &&
               (first->tail || same_stack(counter, top->sp, first[-1].sp)))
            first--;
        GArray *frames = g_array_sized_new(false, false, sizeof(Frame), top - first + 1);
        g_array_append_vals(frames, first, top - first + 1);
        Address key = top->sp + counter->word;
        g_hash_table_insert(counter->parked, GSIZE_TO_POINTER(key), frames);
        if (top->caller->end == address)
            returning = key;
        while (shadow->top >= first)
            shadow_pop(shadow, counter_clock(counter));
    }
    return returning;
}

// Returns from the frames parked under key, whose stack may have been moved to sp meanwhile.
static void unpark(Counter *counter, Address key, Address sp)
{
    Shadow *shadow = counter->shadow;
    GArray *frames = g_hash_table_lookup(counter->parked, GSIZE_TO_POINTER(key));
    EACH(Frame, frame, frames) {
        frame->sp += sp - key;
        if (frame->routine->scope != shadow->scope) {
            frame->routine =
                ledger_routine(&counter->ledger, shadow->scope, frame->routine->function);
            frame->link =
                frame->link ? ledger_link_in(&counter->ledger, shadow->scope, frame->link) : NULL;
        }
        shadow_push(shadow, *frame, counter_clock(counter));
    }
    shadow_return(shadow, counter_clock(counter));
    g_hash_table_remove(counter->parked, GSIZE_TO_POINTER(key));
}

static bool parked_for(const Counter *counter, Address sp, Address address)
{
    const GArray *frames = g_hash_table_lookup(counter->parked, GSIZE_TO_POINTER(sp));
    return frames && top_of(frames)->caller->end == address;
}

// The topmost frame whose return address is still on the stack of sp; NULL if none is.
static Frame *survivor(const Counter *counter, Address sp)
{
    const Reservation *stack = memory_reservation(counter->translations.memory, sp);
    const Shadow *shadow = counter->shadow;
    for (Frame *frame = shadow->top; stack && frame > shadow->frames; frame--)
        if (frame->sp >= sp && frame->sp <= stack->base + stack->size)
            return frame;
    return NULL;
}

// Whether the target can be where one of the frames that end together with this one goes on.
static bool resumes(const Frame *frame, const Translation *target)
{
    while (frame->tail && !belongs(target, frame->routine))
        frame--;
    return belongs(target, frame->routine);
}

void resync(Counter *counter, const Translation *target)
{
    Shadow *shadow = counter->shadow;
    Address sp = cpu_register(counter->cpu, RSP);
    bool parked = parked_for(counter, sp, target->address);
    Frame *frame = parked ? NULL : survivor(counter, sp);

    if (frame == shadow->top && frame->caller->end == target->address) {
        shadow_return(shadow, counter_clock(counter)); // as __chkstk does, with a lower sp
    } else if (frame && (resumes(frame, target) || same_stack(counter, sp, shadow->top->sp))) {
        while (shadow->top > frame)
            shadow_pop(shadow, counter_clock(counter));
    } else {
        Address key = park(counter, target->address);
        if (parked_for(counter, sp, target->address))
            key = sp;
        if (key)
            unpark(counter, key, sp);
    }
    resync_top(counter, target);
}

void resync_leave_stack(Counter *counter, Address sp)
{
    if (!same_stack(counter, sp, counter->shadow->top->sp))
        park(counter, 0);
}

// Unwinding the shadow stack, and following programs that switch stacks themselves, as Go does.
//
// Frames of a stack that the program leaves are parked under the stack pointer with which it will
// come back: that of a return from the top one. Stacks are told apart by their reservations, and
// where that is not enough, by the return addresses that they hold.
#include "emu/resync.h"

// Past this, coroutines that will never be resumed are assumed to be among the parked.
enum { MAX_PARKED = 1 << 18 };
// How many of the parked are tried for a stack that was moved while it was parked.
enum { MAX_TRIED = 1 << 12 };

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

// Whether the guest's stack, moved by shift, holds the return addresses of these frames. That of
// the top one lies below the stack pointer, and is not moved along.
static bool intact(const Counter *counter, const Frame *first, const Frame *top, Address shift)
{
    for (const Frame *frame = top; frame >= first; frame--) {
        if (frame->tail || frame->caller == counter->nowhere || frame->sp == top->sp)
            continue;
        const void *held =
            memory_view(counter->translations.memory, frame->sp + shift, counter->word, MAY_READ);
        if (!held || memcmp(held, &frame->caller->end, counter->word) != 0)
            return false;
    }
    return true;
}

// The lowest of the frames that are on one stack with top.
static Frame *first_of_stack(const Counter *counter, Frame *top)
{
    Frame *first = top;
    while (first - 1 > counter->shadow->frames &&
           (first->tail || same_stack(counter, top->sp, first[-1].sp)))
        first--;
    return first;
}

// Parks a copy of one stack's frames, and returns its key. They may be out of date, if another
// thread has gone on with that stack; then they do not replace what that thread parked.
static Address park_copy(Counter *counter, const Frame *first, const Frame *top)
{
    Address key = top->sp + counter->word;
    if (g_hash_table_contains(counter->parked, GSIZE_TO_POINTER(key)) &&
        !intact(counter, first, top, 0))
        return key;
    GArray *frames = g_array_sized_new(false, false, sizeof(Frame), top - first + 1);
    g_array_append_vals(frames, first, top - first + 1);
    g_hash_table_insert(counter->parked, GSIZE_TO_POINTER(key), frames);
    return key;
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
        Frame *top = shadow->top, *first = first_of_stack(counter, top);
        Address key = park_copy(counter, first, top);
        if (top->caller->end == address)
            returning = key;
        while (shadow->top >= first)
            shadow_pop(shadow, counter_clock(counter));
    }
    return returning;
}

// Returns from the frames parked under key, whose stack may have been moved to sp meanwhile.
// In that case they stay parked, as they may be those of another stack with the same calls.
static void unpark(Counter *counter, Address key, Address sp)
{
    Shadow *shadow = counter->shadow;
    GArray *frames = g_hash_table_lookup(counter->parked, GSIZE_TO_POINTER(key));
    EACH(Frame, parked, frames) {
        Frame frame = *parked;
        frame.sp += sp - key;
        if (frame.routine->scope != shadow->scope) {
            frame.routine =
                ledger_routine(&counter->ledger, shadow->scope, frame.routine->function);
            frame.link =
                frame.link ? ledger_link_in(&counter->ledger, shadow->scope, frame.link) : NULL;
        }
        shadow_push(shadow, frame, counter_clock(counter));
    }
    shadow_return(shadow, counter_clock(counter));
    if (key == sp)
        g_hash_table_remove(counter->parked, GSIZE_TO_POINTER(key));
}

static bool parked_for(const Counter *counter, Address sp, Address address)
{
    const GArray *frames = g_hash_table_lookup(counter->parked, GSIZE_TO_POINTER(sp));
    return frames && top_of(frames)->caller->end == address;
}

// Whether the frames parked under key return to address from their stack, or a copy, at sp.
static bool moved_to(const Counter *counter, Address key, Address sp, Address address)
{
    if (!parked_for(counter, key, address))
        return false;
    const GArray *frames = g_hash_table_lookup(counter->parked, GSIZE_TO_POINTER(key));
    return intact(counter, &g_array_index(frames, Frame, 0), top_of(frames), sp - key);
}

// The key of the frames that return to address with sp, or 0. likely is tried first.
static Address find_parked(const Counter *counter, Address sp, Address address, Address likely)
{
    if (moved_to(counter, sp, sp, address))
        return sp;
    if (moved_to(counter, likely, sp, address))
        return likely;
    GHashTableIter parked;
    void *key;
    g_hash_table_iter_init(&parked, counter->parked);
    for (int tried = 0; tried < MAX_TRIED && g_hash_table_iter_next(&parked, &key, NULL); tried++)
        if (moved_to(counter, GPOINTER_TO_SIZE(key), sp, address))
            return GPOINTER_TO_SIZE(key);
    return 0;
}

// Whether an exception's handler has sent the thread to the start of a function. That is as good as
// a call, even on another stack: it is how Go turns a fault into a panic.
static bool diverted(const Counter *counter, const Translation *target)
{
    const Place *place = &target->place;
    return counter->run == counter->nowhere && place->function &&
           place->rva == place->function->rva;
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
    } else if (!diverted(counter, target)) {
        Address key = find_parked(counter, sp, target->address, park(counter, target->address));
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

void resync_share_stacks(Counter *counter)
{
    const Shadow *shadow = counter->shadow;
    if (!shadow || shadow_depth(shadow) == 0 || g_hash_table_size(counter->parked) == 0)
        return;
    for (Frame *first = first_of_stack(counter, shadow->top); first - 1 > shadow->frames;) {
        Frame *top = first - 1;
        first = first_of_stack(counter, top);
        if (intact(counter, first, top, 0))
            park_copy(counter, first, top);
    }
}

// Making, opening and closing shadow stacks.
#include "emu/shadow.h"

enum { FIRST_CAPACITY = 64 };

Shadow *shadow_new(Ledger *ledger, struct Run *nowhere)
{
    Shadow *shadow = g_new0(Shadow, 1);
    shadow->ledger = ledger;
    shadow->top = shadow->frames = g_new(Frame, FIRST_CAPACITY);
    shadow->end = shadow->frames + FIRST_CAPACITY;
    *shadow->top = (Frame){.sp = UINT64_MAX, .caller = nowhere};
    return shadow;
}

void shadow_free(Shadow *shadow)
{
    g_free(shadow->frames);
    g_free(shadow);
}

void shadow_grow(Shadow *shadow)
{
    size_t depth = shadow_depth(shadow), capacity = 2 * (shadow->end - shadow->frames);
    shadow->frames = g_renew(Frame, shadow->frames, capacity);
    shadow->top = shadow->frames + depth;
    shadow->end = shadow->frames + capacity;
}

void shadow_open(Shadow *shadow, Scope *scope, uint32_t thread, uint64_t now)
{
    shadow->scope = scope;
    shadow->thread = thread;
    shadow->frames->node = ledger_root(shadow->ledger, scope, thread);
    shadow->frames->node->self -= now;
    for (Frame *frame = shadow->frames + 1; frame <= shadow->top; frame++) {
        if (frame->routine->scope != scope) {
            frame->routine = ledger_routine(shadow->ledger, scope, frame->routine->function);
            if (frame->link)
                frame->link = ledger_link_in(shadow->ledger, scope, frame->link);
        }
        frame_open(shadow, frame, now);
    }
}

void shadow_close(Shadow *shadow, uint64_t now)
{
    for (Frame *frame = shadow->top; frame > shadow->frames; frame--)
        frame_close(frame, now);
    shadow->frames->node->self += now;
}

void shadow_abandon(Shadow *shadow, uint64_t now) { shadow_return(shadow, now); }

void shadow_jump(Shadow *shadow, Routine *routine, Link *link, Address sp, uint64_t now)
{
    Frame *top = shadow->top, *earlier = top;
    while (earlier->routine != routine && earlier->tail)
        earlier--;
    if (earlier->routine == routine) {
        while (shadow->top > earlier)
            shadow_pop(shadow, now);
    } else {
        bool first = top == shadow->frames;
        shadow_push(shadow,
                    (Frame){first ? sp : top->sp, top->caller, routine, link, .tail = !first}, now);
    }
}

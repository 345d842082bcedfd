// Waitable timers. Nothing runs when one is due: whoever looks at it brings it up to date, and
// whoever waits for it blocks only until then.
#pragma once

#include "winapi-stubs/core/thread.h"

// When an object will become signaled by itself; NO_DEADLINE unless it is a timer that will.
uint64_t timer_deadline(Object *object);

// Queues the completion routines that are due for a thread, and returns when the next one is.
uint64_t timers_queue_apcs(Thread *thread);

// The first tick of a periodic timer that comes after now; NO_DEADLINE if period_ms is 0.
uint64_t timer_next_tick(uint64_t due, uint32_t period_ms, uint64_t now);

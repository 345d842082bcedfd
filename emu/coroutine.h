// Host stacks on which a function can be put aside and resumed, or dropped.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Coroutine {
    void *own[5], *resumer[5]; // for __builtin_setjmp
    char *stack;
    bool yielded;
    const void *resumer_stack; // for AddressSanitizer
    size_t resumer_stack_size;
} Coroutine;

// False if the host has no memory for another stack.
bool coroutine_init(Coroutine *coroutine);
void coroutine_clear(Coroutine *coroutine);

// Runs body until it returns or yields, dropping whatever the coroutine was running before.
void coroutine_start(Coroutine *coroutine, void (*body)(void *), void *argument);
void coroutine_resume(Coroutine *coroutine);
void coroutine_yield(Coroutine *coroutine);

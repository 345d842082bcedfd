// Loops, calls and regions whose counts follow from the source. Macros and an argument vary them.
#include <peprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef COLUMNS
#define COLUMNS 1000
#endif
#ifndef COPIED
#define COPIED 1000
#endif

static volatile unsigned sink;
static char from[100000], to[100000];

#ifdef UNRELATED
void unrelated(void) { sink = 1; }
#endif

static inline __attribute__((always_inline)) void bump(void)
{
    sink++; // BUMP
}

static void grid(int rows)
{
    for (int row = 0; row < rows; row++)                 // ROWS
        for (int column = 0; column < COLUMNS; column++) // COLUMNS
            sink += column;                              // CELL
}

static void even(void) { bump(); }
static void odd(void) { bump(); }

static void dispatch(void)
{
    void (*handlers[])(void) = {even, odd};
    for (int i = 0; i < 7; i++)
        handlers[i % 2]();
}

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static void copy(size_t size) { memcpy(to, from, size); }

void never(void)
{
    sink = 0; // NEVER
}

// As GCC names the part that it splits off a function.
static void split_part(void) __asm__("split.part.0");
static void split_part(void) { sink += 2; }
static void split(void) { split_part(); }

int main(int argc, char **argv)
{
    PEPROF_REGION_BEGIN("grid");
    grid(30);
    PEPROF_REGION_END();
    PEPROF_REGION_BEGIN("small");
    dispatch();
    copy(COPIED);
    PEPROF_REGION_END();
    split();
    free(malloc(10000000));
    if (argc > 1 && strcmp(argv[1], "never") == 0)
        never();
    else if (argc > 1 && strcmp(argv[1], "read") == 0)
        sink = getchar();
    else if (argc > 1)
        sink = fibonacci(atoi(argv[1]));
    return 0;
}

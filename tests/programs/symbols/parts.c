// Has a cold part, a clone, decorated names, a callback and inlined code. An argument crashes it.
#include "inlined.h"

#include <stdlib.h>

volatile int sink;

__attribute__((cold, noinline)) void rare(void) { sink++; }

__attribute__((noinline)) void split(int round)
{
    volatile int in_frame = round;
    if (in_frame % 10 == 0) {
        rare();
        sink += 3;
    }
    sink++;
}

static __attribute__((noinline)) int cloned(int value, int always_seven)
{
    return value * always_seven + sink;
}

__attribute__((noinline)) void __stdcall standard(int value) { sink += value; }

__attribute__((noinline)) void __fastcall fast(int value) { sink -= value; }

static int compare(const void *a, const void *b)
{
    rare();
    return *(const int *)a - *(const int *)b;
}

__attribute__((noinline)) void poke(volatile int *place)
{
    sink = store(place, 5) + sink; // the inlined call
}

int main(int argc, char **argv)
{
    int pair[] = {2, 1};
    for (int round = 0; round < 100; round++) {
        split(round);
        standard(cloned(round, 7));
        fast(round);
    }
    qsort(pair, 2, sizeof *pair, compare);
    poke(argc > 1 ? NULL : &sink); // the outer call
    return !argv || pair[0] != 1;
}

// Calls whose counts and callers are known from this source. Built at -O2, with tail calls.
#include <stdlib.h>
#include <string.h>

#define FUNCTION __attribute__((noipa))

static volatile unsigned sink;

FUNCTION void leaf(void) { sink++; }
FUNCTION void tail_caller(void) { leaf(); }

FUNCTION unsigned recursive(unsigned n)
{
    if (n < 2)
        return n;
    unsigned sum = recursive(n - 1) + recursive(n - 2);
    sink = sum;
    return sum;
}

FUNCTION void pong(unsigned n);
FUNCTION void ping(unsigned n)
{
    if (n)
        pong(n - 1);
}
FUNCTION void pong(unsigned n) { ping(n); }

FUNCTION int compare(const void *a, const void *b)
{
    sink++;
    return *(const int *)a - *(const int *)b;
}

FUNCTION void copy(char *to, const char *from, size_t size)
{
    memcpy(to, from, size);
    sink++;
}

int main(void)
{
    static char from[1000], to[1000];
    void (*volatile pointer)(void) = leaf;
    for (int i = 0; i < 7; i++)
        pointer();
    for (int i = 0; i < 5; i++)
        tail_caller();
    recursive(15);
    ping(3000000);
    for (size_t size = 100; size <= 300; size += 100)
        copy(to, from, size);
    int values[] = {5, 3, 9, 1, 7, 2, 8, 6, 4, 0, 11, 10};
    sink = 0;
    qsort(values, sizeof values / sizeof *values, sizeof *values, compare);
    return (int)sink;
}

// Two benchmarks in one program, each in a region of its own.
#include <peprof.h>

enum { COUNT = 2000 };

static unsigned values[COUNT];

__attribute__((noinline)) void insertion_sort(unsigned *items, int count)
{
    for (int i = 1; i < count; i++) {
        unsigned item = items[i];
        int at = i;
        for (; at > 0 && items[at - 1] > item; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

__attribute__((noinline)) unsigned checksum(const volatile unsigned *items, int count)
{
    unsigned sum = 0;
    for (int i = 0; i < count; i++)
        sum = sum * 31 + items[i];
    return sum;
}

int main(void)
{
    for (unsigned i = 0; i < COUNT; i++)
        values[i] = i * 2654435761U;

    PEPROF_START();
    PEPROF_REGION_BEGIN("sort");
    insertion_sort(values, COUNT);
    PEPROF_REGION_END();

    PEPROF_REGION_BEGIN("checksum");
    unsigned sum = checksum(values, COUNT);
    PEPROF_REGION_END();
    PEPROF_STOP();

    return sum == 0 || values[0] > values[1];
}

// Calls work() a known number of times inside and outside of what is to be collected.
#include "peprof.h"

static volatile unsigned sink;

void work(void)
{
    for (int i = 0; i < 100; i++)
        sink++;
}

void repeat(int times)
{
    while (times--)
        work();
}

void measured(int depth)
{
    repeat(2);
    if (depth)
        measured(depth - 1);
}

int main(void)
{
    repeat(1);
    PEPROF_STOP();
    repeat(10);
    PEPROF_START();
    for (int i = 0; i < 2; i++) {
        PEPROF_REGION_BEGIN("outer");
        repeat(100);
        PEPROF_REGION_BEGIN("inner");
        repeat(1000);
        PEPROF_REGION_END();
        PEPROF_REGION_END();
    }
    measured(2);
    return 0;
}

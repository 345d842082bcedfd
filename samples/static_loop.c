// A static function with a 200,000-round loop, called 40 times: its counts are easy to predict.
#include <stdio.h>

static unsigned work(unsigned seed)
{
    unsigned sum = seed;
    for (unsigned i = 0; i < 200000; i++)
        sum = sum * 31 + i;
    return sum;
}

int main(void)
{
    unsigned total = 0;
    for (unsigned round = 0; round < 40; round++)
        total += work(round);
    printf("%u\n", total);
    return 0;
}

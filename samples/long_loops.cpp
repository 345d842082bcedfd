// Four empty loops of nearly 2^32 rounds each, which overflow every counter that gmon.out has.
// Build it with g++ -O0, or the loops vanish. It runs more than 50 billion instructions.
#include <cstdio>

void inner()
{
    for (unsigned i = 0; i < 0xffffffee; i++)
        ;
}

void outer()
{
    for (unsigned i = 0; i < 0xffffffff; i++)
        ;
    inner();
}

static void hidden()
{
    for (unsigned i = 0; i < 0xffffffaa; i++)
        ;
}

int main()
{
    for (unsigned i = 0; i < 0xffffff00; i++)
        ;
    outer();
    hidden();
    std::puts("done");
}

// Leaves functions by throw, longjmp and handled faults. After each, its caller calls after().
#include <csetjmp>
#include <cstdlib>

extern "C" {
__declspec(dllimport) void *__stdcall AddVectoredExceptionHandler(unsigned first, void *handler);

static std::jmp_buf escape;
static int destroyed;

void after() {}
void cleanup() { destroyed++; }

struct Cleaned {
    __attribute__((always_inline)) ~Cleaned() { cleanup(); }
};

int throwing_comparison(const void *, const void *) { throw 7; }

void descend(int depth)
{
    Cleaned cleaned;
    int pair[] = {1, 2};
    if (depth)
        descend(depth - 1);
#ifdef _WIN64
    std::qsort(pair, 2, sizeof *pair, throwing_comparison);
#else
    throwing_comparison(pair, pair + 1); // GCC's x86 unwinder cannot pass Microsoft's qsort
#endif
}

void catches()
{
    try {
        descend(3);
    } catch (int) {
        after();
    }
}

void jump() { std::longjmp(escape, 1); }
void leap() { jump(); }

void jumps()
{
    if (!setjmp(escape))
        leap();
    after();
}

// Steps over a two-byte instruction. The pc is at a fixed place in a CONTEXT.
long __stdcall step_over(char **pointers)
{
    *(char **)(pointers[1] + (sizeof(void *) == 8 ? 0xf8 : 0xb8)) += 2;
    return -1;
}

void divides()
{
    __asm__ volatile("div %%ecx" : : "c"(0) : "eax", "edx");
    after();
}
}

int main()
{
    for (int i = 0; i < 5; i++)
        catches();
    for (int i = 0; i < 7; i++)
        jumps();
    AddVectoredExceptionHandler(1, (void *)step_over);
    for (int i = 0; i < 11; i++)
        divides();
    return destroyed != 5 * 4;
}

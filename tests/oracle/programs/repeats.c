// rep instructions with no, one and many rounds, up and down, overlapping, and across pages.
#include <stddef.h>

static _Alignas(4096) unsigned char bytes[2 * 4096];
static unsigned sum;

#define REPEAT(instruction, to, from, rounds)                                                      \
    do {                                                                                           \
        unsigned char *di = bytes + (to), *si = bytes + (from), zero;                              \
        size_t cx = rounds, ax = 0x07070707 + (rounds) % 2;                                        \
        __asm__ volatile("test %%eax, %%eax\n" instruction "\n cld\n setz %4"                      \
                         : "+D"(di), "+S"(si), "+c"(cx), "+a"(ax), "=d"(zero)                      \
                         :                                                                         \
                         : "memory", "cc");                                                        \
        sum = sum * 31 + (di - bytes) + 3 * (si - bytes) + 5 * cx + ax + zero;                     \
    } while (0)

int start(void)
{
    static const volatile unsigned short counts[] = {0, 1, 2, 3, 150};
    for (unsigned i = 0; i < 200; i++)
        bytes[4000 + i] = i;
    for (unsigned i = 0; i < sizeof counts / sizeof *counts; i++) {
        size_t n = counts[i];
        REPEAT("rep movsb", 100, 4000, n);
        REPEAT("repe cmpsb", 100, 4000, n);
        REPEAT("repe cmpsb", 100, 4000, n + 9);
        REPEAT("repne scasb", 4000, 0, n);
        REPEAT("rep movsb", 4053, 4050, n);
        REPEAT("rep movsl", 4001, 4090, n);
        REPEAT("std\n rep movsw", 4200, 4150, n);
        REPEAT("std\n repne cmpsw", 4200, 4150, n);
        REPEAT("rep stosl", 4093, 0, n % 20);
        REPEAT("std\n rep stosb", 4100, 0, n % 20);
        REPEAT("rep lodsb", 0, 4000, n % 20);
        REPEAT("jecxz 1f\n nop\n1: rep stosw", 300, 0, n);
    }
    for (unsigned i = 3900; i < 4700; i += 3)
        sum = sum * 3 + bytes[i];
    return (int)sum;
}

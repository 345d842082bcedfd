// Crashes in the way that its argument's first letter names.
#include <string.h>

__declspec(dllimport) void __stdcall RaiseException(unsigned code, unsigned flags, unsigned count,
                                                    const void *values);

static int recurse(volatile int depth) { return depth < 0 ? 0 : recurse(depth + 1) + depth; }

int main(int argc, char **argv)
{
    char *volatile nowhere = (char *)0x10;
    switch (argv[1][0]) {
    case 'r': return *nowhere;
    case 'w': return *nowhere = 1;
    case 'e': return ((int (*)(void))nowhere)();
    case 's': return strlen(nowhere);
    case 'd': return 100 / (argc - 2);
    case 'o': return recurse(0);
    case 'i': __asm__ volatile("ud2"); break;
    case 'f': __asm__ volatile("int $0x29" : : "c"(7)); break;
    case 'n': __asm__ volatile("xor %esp, %esp; push $0"); break;
    case 'c': RaiseException(0xe0001234, 0, 0, NULL);
    }
    return 0;
}

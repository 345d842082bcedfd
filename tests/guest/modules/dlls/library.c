// A DLL, built several times over, that appends what happens to it to the variable EVENTS.
// LETTER names it; it imports the function NEEDS, if that is given, and fails to start if REFUSES.
#include <string.h>

__declspec(dllimport) unsigned __stdcall GetEnvironmentVariableA(const char *name, char *value,
                                                                 unsigned size);
__declspec(dllimport) int __stdcall SetEnvironmentVariableA(const char *name, const char *value);

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define QUOTE_TOKEN(a) #a
#define QUOTE(a) QUOTE_TOKEN(a)

static int counter;
static int *volatile relocated = &counter;
__declspec(dllexport) int JOIN(data_, LETTER) = 77;

#ifdef NEEDS
__declspec(dllimport) int NEEDS(void);
int (*JOIN(needs_, LETTER))(void) = NEEDS;
#endif

__declspec(dllexport) int JOIN(count_, LETTER)(void) { return ++*relocated; }

// GCC emulates thread-local variables, so this one is reached as Microsoft's compiler would.
extern unsigned _tls_index;
extern char _tls_start;
static int local __attribute__((section(".tls$BBB"))) = 1000;

__declspec(dllexport) int JOIN(local_, LETTER)(void)
{
    char **blocks;
#ifdef _WIN64
    __asm__("mov %%gs:0x58, %0" : "=r"(blocks));
#else
    __asm__("mov %%fs:0x2c, %0" : "=r"(blocks));
#endif
    return ++*(int *)(blocks[_tls_index] + ((char *)&local - &_tls_start));
}

int __stdcall DllMain(void *module, unsigned reason, void *implicit)
{
    char events[200] = "";
    GetEnvironmentVariableA("EVENTS", events, sizeof events);
    strcat(events, QUOTE(LETTER));
    strncat(events, &(implicit ? "_*" : "-+()")[reason], 1);
    SetEnvironmentVariableA("EVENTS", events);
#ifdef REFUSES
    return 0;
#endif
    return 1;
}

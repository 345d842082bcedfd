// Runs more code, twice over, than the engine can keep translated.
#include <stdio.h>
#include <windows.h>

enum { FUNCTIONS = 24000, INCREMENTS = 100, STRIDE = 256 };

typedef void __fastcall Function(unsigned *counter);

int main(void)
{
    unsigned char *code =
        VirtualAlloc(NULL, (size_t)FUNCTIONS * STRIDE, MEM_COMMIT, PAGE_EXECUTE_READWRITE);
    for (size_t i = 0; i < FUNCTIONS; i++) {
        unsigned char *at = code + i * STRIDE;
        for (int j = 0; j < INCREMENTS; j++)
            *at++ = 0xff, *at++ = 0x01; // inc dword [rcx]
        *at = 0xc3;                     // ret
    }
    unsigned counter = 0;
    for (size_t i = 0; i < (size_t)FUNCTIONS * 4; i++)
        ((Function *)(code + i / 2 % FUNCTIONS * STRIDE))(&counter);
    printf("%u\n", counter);
    return 0;
}

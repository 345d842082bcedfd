// A call that has been made many times still finds out that its target's page has changed.
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "check.h"

enum { PAGE = 4096, WARM = 100, REFUSED = -1 };

static BYTE *target;

static int refused(void) { return REFUSED; }

static LONG WINAPI go_elsewhere(EXCEPTION_POINTERS *exception)
{
    CHECK(exception->ExceptionRecord->ExceptionAddress == target);
#ifdef _WIN64
    exception->ContextRecord->Rip = (ULONG_PTR)refused;
#else
    exception->ContextRecord->Eip = (ULONG_PTR)refused;
#endif
    return EXCEPTION_CONTINUE_EXECUTION;
}

static void check_calls(BYTE *code, int expected)
{
    int right = 0;
    for (int i = 0; i < WARM; i++)
        right += ((int (*)(void))code)() == expected;
    CHECK_EQ(right, WARM);
}

static void write_target(BYTE result)
{
    const BYTE code[] = {0xb8, result, 0, 0, 0, 0xc3}; // mov eax, result; ret
    memcpy(target, code, sizeof code);
}

// The code leads to the next page, by a 32-bit distance after its first size bytes.
static void test_way(const char *start, size_t size)
{
    DWORD old, distance = PAGE - size - sizeof distance;
    BYTE *code = VirtualAlloc(NULL, 2 * PAGE, MEM_COMMIT, PAGE_EXECUTE_READWRITE);
    memcpy(code, start, size);
    memcpy(code + size, &distance, sizeof distance);
    code[size + sizeof distance] = 0xc3;
    target = code + PAGE;
    code = size ? code : target;

    for (BYTE result = 1; result <= 2; result++) {
        write_target(result);
        check_calls(code, result);
    }
    CHECK(VirtualProtect(target, PAGE, PAGE_READWRITE, &old));
    check_calls(code, REFUSED);
    write_target(3);
    CHECK(VirtualProtect(target, PAGE, PAGE_EXECUTE_READ, &old));
    check_calls(code, 3);
    CHECK(VirtualFree(target, PAGE, MEM_DECOMMIT));
    check_calls(code, REFUSED);
}

int main(void)
{
    AddVectoredExceptionHandler(1, go_elsewhere);
    test_way("", 0);                 // through a pointer
    test_way("\xe8", 1);             // call
    test_way("\xe9", 1);             // jmp
    test_way("\x31\xc0\x0f\x84", 4); // xor eax, eax; jz
    return checks_done();
}

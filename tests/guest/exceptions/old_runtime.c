// What older Microsoft compilers leave to msvcrt.dll on x86: prologues, scope tables of version 4,
// and the class `exception`.
// arches: i686
#include "check.h"

__declspec(dllimport) void __stdcall RaiseException(unsigned code, unsigned flags, unsigned count,
                                                    const void *values);

static void *runtime(const char *name) { return GetProcAddress(GetModuleHandleA("msvcrt"), name); }

void *prolog, *handler4;
int finally_ran, filtered;
unsigned cookie = 0x12345678;

void raise_one(void) { RaiseException(0xe0000001, 0, 0, NULL); }

// Returns 7 from:  __try { __try { raise_one(); } __finally {...} } __except (...) { return 7; }
int guarded(void);
__asm__(".text\n"
        "_guarded: push %ebp; mov %esp, %ebp\n"
        "    mov $scopes, %eax; xor _cookie, %eax\n"
        "    push $1; push %eax; push $handler; push %fs:0; mov %esp, %fs:0\n"
        "    sub $8, %esp; push %ebx; push %esi; push %edi; mov %esp, -24(%ebp)\n"
        "    call _raise_one; int3\n"
        "filter: mov -20(%ebp), %eax; mov (%eax), %eax; mov (%eax), %eax; mov %eax, _filtered\n"
        "    mov $1, %eax; ret\n"
        "finally: incl _finally_ran; ret\n"
        "except: mov -24(%ebp), %esp; mov -16(%ebp), %eax; mov %eax, %fs:0; mov $7, %eax\n"
        "    pop %edi; pop %esi; pop %ebx; leave\n"
        "check_cookie: ret\n"
        "handler: push 16(%esp); push 16(%esp); push 16(%esp); push 16(%esp)\n"
        "    push $check_cookie; push $_cookie; call *_handler4; add $24, %esp; ret\n"
        "scopes: .long -2, 0, -8, 0,  -2, filter, except,  0, 0, finally\n");

// Returns the handler and the state of the node that _EH_prolog made, added up.
int with_prolog(void);
__asm__(".text\n"
        "_with_prolog: mov $0x1001, %eax; call *_prolog\n"
        "    mov %fs:0, %ecx; mov 4(%ecx), %eax; add -4(%ebp), %eax\n"
        "    popl %fs:0; leave; ret\n");

typedef struct Exception {
    void **functions;
    const char *text;
    int owns_text;
} Exception;
typedef void *__thiscall Member(Exception *self, const void *argument);
typedef const char *__thiscall Getter(Exception *self);

static void test_exception_class(void)
{
    Exception first, second, empty;
    const char *text = "reason";
    ((Member *)runtime("??0exception@@QAE@ABQBD@Z"))(&first, &text);
    ((Member *)runtime("??0bad_cast@@QAE@ABV0@@Z"))(&second, &first);
    ((Getter *)runtime("??0exception@@QAE@XZ"))(&empty);
    CHECK(first.functions == runtime("??_7exception@@6B@") && second.functions != first.functions);
    CHECK(first.text != text && second.text != first.text);
    ((Getter *)runtime("??1exception@@UAE@XZ"))(&first);
    CHECK_STR(((Getter *)second.functions[1])(&second), "reason");
    CHECK_STR(((Getter *)empty.functions[1])(&empty), "Unknown exception");
    const char *type = ((const char *(*)(void *))runtime("__RTtypeid"))(&second);
    CHECK_STR(((Getter *)runtime("?name@type_info@@QBEPBDXZ"))((void *)type), "class bad_cast");
}

int main(void)
{
    prolog = runtime("_EH_prolog");
    handler4 = runtime("_except_handler4_common");
    CHECK_EQ(with_prolog(), 0x1000);
    CHECK_EQ(guarded(), 7);
    CHECK(finally_ran == 1 && filtered == (int)0xe0000001);
    test_exception_class();
    return checks_done();
}

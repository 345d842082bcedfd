// x86-64's function tables: virtual unwinding, tables added at run time, and consolidation.
// arches: x86_64
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "check.h"

enum { INFO = 0x100, HANDLER = 0x180, CALLED = 0x17, EPILOGUE = 0x18 };

static const BYTE code[] = {
    0x55,                         // 00 push rbp
    0x41, 0x54,                   // 01 push r12
    0x48, 0x83, 0xec, 0x48,       // 03 sub rsp, 0x48
    0x48, 0x8d, 0x6c, 0x24, 0x20, // 07 lea rbp, [rsp + 0x20]
    0x48, 0x89, 0x5d, 0x20,       // 0c mov [rbp + 0x20], rbx
    0x0f, 0x29, 0x75, 0x10,       // 10 movaps [rbp + 0x10], xmm6
    0x90, 0xff, 0xd1, 0x90,       // 14 nop; call rcx; nop
    0x48, 0x8d, 0x65, 0x28,       // 18 lea rsp, [rbp + 0x28]
    0x41, 0x5c, 0x5d, 0xc3,       // 1c pop r12; pop rbp; ret
};
static const BYTE info[] = {1 | 3 << 3, 0x14, 8,    0x25, 0x14, 0x68, 3,    0,    0x10, 0x34, 8, 0,
                            0x0c,       0x03, 0x07, 0x82, 0x03, 0xc0, 0x01, 0x50, 0x80, 1,    0, 0};

static BYTE *base;
static RUNTIME_FUNCTION entry = {0, sizeof code, INFO};
static char events[8];

static void test_virtual_unwind(void)
{
    // Slots of the stack from which each is restored; -1 for not at all.
    static const struct {
        int pc, rip, rbp, r12, rbx, has_handler;
    } cases[] = {{0x00, 0, -1, -1, -1, 0},    {0x01, 1, 0, -1, -1, 0},
                 {0x07, 11, 10, 9, -1, 0},    {0x0c, 13, 12, 11, -1, 0},
                 {CALLED, 13, 12, 11, 10, 1}, {EPILOGUE, 13, 12, 11, -1, 0},
                 {0x1e, 1, 0, -1, -1, 0},     {0x1f, 0, -1, -1, -1, 0}};
    DWORD64 stack[16], frame;
    void *data;
    for (int i = 0; i < 16; i++)
        stack[i] = 100 + i;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CONTEXT context = {.Rsp = (DWORD64)stack, .Rbp = (DWORD64)&stack[6], .R12 = 99, .Rbx = 99};
        void *handler =
            RtlVirtualUnwind(UNW_FLAG_EHANDLER, (DWORD64)base, (DWORD64)base + cases[i].pc, &entry,
                             &context, &data, &frame, NULL);
        CHECK_EQ(context.Rip, 100 + cases[i].rip);
        CHECK_EQ(context.Rsp, &stack[cases[i].rip + 1]);
        CHECK_EQ(context.Rbp, cases[i].rbp < 0 ? (DWORD64)&stack[6] : 100u + cases[i].rbp);
        CHECK_EQ(context.R12, 100 + cases[i].r12);
        CHECK_EQ(context.Rbx, 100 + cases[i].rbx);
        CHECK(handler == (cases[i].has_handler ? base + HANDLER : NULL));
        if (handler)
            CHECK(frame == (DWORD64)&stack[2] && context.Xmm6.Low == 108);
    }
}

static void *consolidate(EXCEPTION_RECORD *record)
{
    strcat(events, "c");
    // The frames that were unwound are not seen again: this goes straight to the target's handler.
    RaiseException(0xe0000002, 0, 0, NULL);
    return (void *)record->ExceptionInformation[1];
}

static EXCEPTION_DISPOSITION handle(EXCEPTION_RECORD *record, void *frame, CONTEXT *context,
                                    DISPATCHER_CONTEXT *dispatcher)
{
    strcat(events, record->ExceptionFlags & EXCEPTION_TARGET_UNWIND ? "t" : "s");
    CHECK(dispatcher->ControlPc == (DWORD64)base + CALLED && dispatcher->FunctionEntry == &entry);
    if (record->ExceptionCode == 0xe0000002)
        return ExceptionContinueExecution;
    if (record->ExceptionFlags & EXCEPTION_UNWINDING)
        return ExceptionContinueSearch;
    EXCEPTION_RECORD unwind = {
        STATUS_UNWIND_CONSOLIDATE, .NumberParameters = 2,
        .ExceptionInformation = {(ULONG_PTR)consolidate, (ULONG_PTR)base + EPILOGUE}};
    RtlUnwindEx(frame, base + CALLED, &unwind, NULL, context, dispatcher->HistoryTable);
    return ExceptionContinueSearch;
}

static void raise_one(void)
{
    RaiseException(0xe0000001, 0, 0, NULL);
    strcat(events, "!");
}

static RUNTIME_FUNCTION *look_up(DWORD64 pc, void *context)
{
    return pc && context ? &entry : NULL;
}

static void run_generated_code(void)
{
    DWORD64 found;
    CHECK(RtlLookupFunctionEntry((DWORD64)base + 5, &found, NULL) == &entry);
    CHECK_EQ(found, base);
    events[0] = '\0';
    ((void (*)(void (*)(void)))base)(raise_one);
    CHECK_STR(events, "stcs");
}

int main(void)
{
    base = VirtualAlloc(NULL, 4096, MEM_COMMIT, PAGE_EXECUTE_READWRITE);
    memcpy(base, code, sizeof code);
    memcpy(base + INFO, info, sizeof info);
    memcpy(base + HANDLER, "\xff\x25\0\0\0", 6); // jmp through the next word
    memcpy(base + HANDLER + 6, &(void *){handle}, 8);
    test_virtual_unwind();

    DWORD64 found, id = (DWORD64)base | 3;
    CHECK(RtlAddFunctionTable(&entry, 1, (DWORD64)base));
    run_generated_code();
    CHECK(RtlDeleteFunctionTable(&entry) && !RtlDeleteFunctionTable(&entry));
    CHECK(!RtlLookupFunctionEntry((DWORD64)base + 5, &found, NULL));
    CHECK(RtlInstallFunctionTableCallback(id, (DWORD64)base, sizeof code, look_up, base, NULL));
    run_generated_code();
    CHECK(RtlDeleteFunctionTable((RUNTIME_FUNCTION *)id));
    return checks_done();
}

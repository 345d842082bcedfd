# __CxxFrameHandler4, whose compressed tables only Microsoft's compiler writes. This is:
#
#     void start() {
#         Noisy a('a');
#         try {
#             Noisy b('b'), *c = &Noisy('c');
#             try { throw 'x'; } catch (char letter) { Noisy d('d'); putchar(letter); throw; }
#         } catch (...) { putchar('y'); }
#     }
#
# It prints "xdcbya". Numbers below 128 are stored doubled.
        .intel_syntax noprefix
        .set    A, 32
        .set    B, 33
        .set    C, 34
        .set    D, 35
        .set    LETTER, 36
        .set    POINTER, 40
        .set    THROWN, 48

        .macro  function name, size, tables
\name:  .seh_proc \name
        .seh_handler __CxxFrameHandler4, @unwind, @except
        .seh_handlerdata
        .long   \tables@IMGREL
        .text
        mov     [rsp + 16], rdx
        push    rbp
        .seh_pushreg rbp
        sub     rsp, \size
        .seh_stackalloc \size
        .seh_endprologue
        .endm

        .text
        .globl  start
        function start, 64, start_tables
        mov     dword ptr [rsp + A], 0x64636261
        lea     rax, [rsp + C]
        mov     [rsp + POINTER], rax
        mov     byte ptr [rsp + THROWN], 'x'
        lea     rcx, [rsp + THROWN]
        lea     rdx, [rip + throw_info]
throws: call    _CxxThrowException
        int3
wrong:  int3
caught: lea     rcx, [rsp + A]
        call    destroy
        xor     ecx, ecx
        call    exit
        .seh_endproc

        function catch_char, 32, catch_tables
        mov     rbp, rdx
        movzx   ecx, byte ptr [rbp + LETTER]
        call    putchar
        xor     ecx, ecx
        xor     edx, edx
        call    _CxxThrowException
        int3
        .seh_endproc

catch_all:
        sub     rsp, 40
        mov     ecx, 'y'
        call    putchar
        mov     eax, 1                  # the second continuation
        add     rsp, 40
        ret

destroy_d:
        lea     rcx, [rdx + D]
destroy:
        movzx   ecx, byte ptr [rcx]
        jmp     putchar

        .section .rdata, "dr"
start_tables:
        .byte   0x38                    # states, tries, /EHs
        .long   states@IMGREL, tries@IMGREL, changes@IMGREL
states: .byte   7 * 2
s0:     .byte   (1 << 2 | 1) * 2        # destroy a
        .long   destroy@IMGREL
        .byte   A * 2
s1:     .byte   (s1 - s0) << 3          # the outer try
s2:     .byte   ((s2 - s1) << 2 | 1) * 2
        .long   destroy@IMGREL
        .byte   B * 2
s3:     .byte   ((s3 - s2) << 2 | 2) * 2 # through a pointer
        .long   destroy@IMGREL
        .short  POINTER << 2 | 1        # in two bytes
s4:     .byte   (s4 - s3) << 3          # the inner try
s5:     .byte   (s5 - s3) << 3          # its catch
s6:     .byte   0x0f                    # the outer one's, in five bytes
        .long   (s6 - s0) << 2
tries:  .byte   2 * 2, 4 * 2, 4 * 2, 5 * 2
        .long   inner@IMGREL
        .byte   1 * 2, 5 * 2, 6 * 2
        .long   outer@IMGREL
inner:  .byte   1 * 2, 0x06             # a type and a variable
        .long   char_type@IMGREL
        .byte   LETTER * 2
        .long   catch_char@IMGREL
outer:  .byte   1 * 2, 0x29, 0x40 * 2   # adjectives, and two continuations as RVAs
        .long   catch_all@IMGREL, wrong@IMGREL, caught@IMGREL
changes:
        .byte   2 * 2, (throws - start) * 2, (4 + 1) * 2, (wrong - throws) * 2, (0 + 1) * 2

catch_tables:
        .byte   0x29                    # a catch funclet with states, /EHs
        .long   catch_states@IMGREL, catch_changes@IMGREL
        .byte   56 * 2
catch_states:
        .byte   1 * 2, (1 << 2 | 3) * 2 # a funclet
        .long   destroy_d@IMGREL
catch_changes:
        .byte   1 * 2, 0, (0 + 1) * 2

        .p2align 3
char_type:
        .quad   0, 0
        .asciz  ".D"
        .p2align 2
throw_info:
        .long   0, 0, 0, types@IMGREL
types:  .long   1, as_char@IMGREL
as_char:
        .long   1, char_type@IMGREL, 0, -1, 0, 1, 0

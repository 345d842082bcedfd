// An exported function whose unwind entry begins after its first instructions.
__asm__(".globl late\n"
        "late:\n"
        "    mov %rdi, 8(%rsp)\n"
        "    mov %rsp, %rax\n"
        ".seh_proc body\n"
        "body:\n"
        "    .seh_endprologue\n"
        "    xor %eax, %eax\n"
        "    ret\n"
        ".seh_endproc\n"
        ".section .drectve\n"
        "    .ascii \" -export:late\"\n"
        ".text\n");

int late(void);

int main(void) { return late(); }

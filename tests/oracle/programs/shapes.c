// Blocks that an engine cuts differently from a CPU: entered in the middle, over a page long,
// interrupted by special instructions, and running on into the next function.
#ifdef _WIN64
#define SYMBOL(name) #name
#else
#define SYMBOL(name) "_" #name
#endif

int first_half(void), second_half(void);
__asm__(".text\n.globl " SYMBOL(first_half) "," SYMBOL(second_half) "\n" SYMBOL(
    first_half) ": nop\n nop\n" SYMBOL(second_half) ": mov $7, %eax\n ret");

int start(void)
{
    unsigned sum = 0;
    for (volatile unsigned i = 0; i < 4; i++) {
        __asm__ volatile("cmp $1, %1\n je 1f\n ja 2f\n"
                         "add $1, %0\n1: add $2, %0\n add $3, %0\n2: add $4, %0"
                         : "+r"(sum)
                         : "r"(i)
                         : "cc");
        __asm__ volatile("test $1, %1\n jnz 1f\n"
                         ".rept 700\n add $0x12345, %0\n.endr\n1:\n.rept 900\n ror $1, %0\n.endr"
                         : "+r"(sum)
                         : "r"(i)
                         : "cc");
        unsigned long scratch = 3;
        __asm__ volatile("pushf\n popf\n pause\n jmp 1f\n1: loop 1b" : "+c"(scratch) : : "cc");
        void *here;
        __asm__ volatile("call 1f\n1: pop %0" : "=r"(here));
        // The second entry skips a lock prefix, and so starts within an instruction.
        __asm__ volatile("test $1, %1\n jnz 1f\n .byte 0xf0\n1: incl %0"
                         : "+m"(sum)
                         : "r"(i)
                         : "cc");
        sum += i & 1 ? first_half() : second_half();
    }
    return (int)sum;
}

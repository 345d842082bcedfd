// Code that changes other code, a later instruction of its own block, and an earlier one.
#define WRITABLE __attribute__((noinline, section(".smc,\"xw\"#")))

#ifdef _WIN64
#define AT(label) label "(%%rip)"
#else
#define AT(label) label
#endif

__attribute__((section(".jit,\"xw\"#"))) static unsigned char buffer[32] = {0xc3};

WRITABLE static unsigned rewrite_itself(unsigned value)
{
    unsigned later, earlier;
    __asm__ volatile("1: mov $0x11111111, %1\n mov %2, " AT(
                         "2f + 1") "\n nop\n"
                                   "2: mov $0x11111111, %0\n mov %2, " AT("1b + 1") "\n nop"
                     : "=&a"(later), "=&d"(earlier)
                     : "c"(value)
                     : "memory");
    return later * 3 + earlier;
}

// Writes `mov $value, %eax`, some `inc %eax` and a `ret`, and calls that.
static unsigned generate(unsigned value, unsigned increments)
{
    volatile unsigned char *code = buffer;
    *code++ = 0xb8;
    for (unsigned i = 0; i < 4; i++)
        *code++ = value >> 8 * i;
    for (unsigned i = 0; i < increments; i++) {
        *code++ = 0xff;
        *code++ = 0xc0;
    }
    *code = 0xc3;
    return ((unsigned (*)(void))(void *)buffer)();
}

int start(void)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 12; i++)
        sum = sum * 7 + rewrite_itself(i / 2) + generate(i % 2, i % 3);
    return (int)sum;
}

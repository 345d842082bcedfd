// Ordinary compiled code: recursion, a jump table, function pointers, tail calls and nested loops.
static unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__attribute__((noinline)) static unsigned step(unsigned kind, unsigned value)
{
    switch (kind % 7) {
    case 0: return value + 3;
    case 1: return value * 5;
    case 2: return value ^ 0x55;
    case 3: return fibonacci(value % 6);
    case 4: return value >> 1;
    case 5: return value / 3;
    default: return ~value;
    }
}

static unsigned odd(unsigned n);
__attribute__((noinline)) static unsigned even(unsigned n) { return n ? odd(n - 1) : 1; }
__attribute__((noinline)) static unsigned odd(unsigned n) { return n ? even(n - 1) : 0; }

static unsigned (*volatile const choices[])(unsigned) = {fibonacci, even, odd};
static unsigned values[24];

int start(void)
{
    unsigned sum = 1;
    for (unsigned i = 0; i < 24; i++)
        values[i] = sum = step(i, sum) + choices[i % 3](i % 9);
    for (unsigned i = 1; i < 24; i++) {
        for (unsigned j = i; j > 0 && values[j - 1] > values[j]; j--) {
            unsigned larger = values[j - 1];
            values[j - 1] = values[j];
            values[j] = larger;
        }
    }
    return (int)(sum + values[12]);
}

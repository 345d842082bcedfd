// A function that is always inlined, in a file of its own.
static inline __attribute__((always_inline)) int store(volatile int *place, int value)
{
    *place = value; // the store
    return value;
}

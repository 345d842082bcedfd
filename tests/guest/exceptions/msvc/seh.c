// __try, __except and __finally.
#include "bare.h"

enum { CONTINUE_EXECUTION = -1, CONTINUE_SEARCH, EXECUTE_HANDLER };

static jmp_buf escape;

static int filter(char letter, int verdict)
{
    note(letter);
    return verdict;
}

static void raise(void) { RaiseException(0xe0000001, 0, 0, 0); }

__declspec(noinline) static void store(volatile int *at) { *at = 1; }

static void with_finally(void (*body)(void))
{
    __try {
        body();
    } __finally {
        note(_abnormal_termination() ? 'F' : 'f');
    }
}

static void filters_run_before_unwinding(void)
{
    __try {
        __try {
            __try {
                with_finally(raise);
            } __except (filter('1', CONTINUE_SEARCH)) {
                note('!');
            }
        } __finally {
            note('G');
        }
    } __except (filter('2', _exception_code() == 0xe0000001)) {
        // Wine 8 does not pass the code on to the block.
        note(under_wine() || _exception_code() == 0xe0000001 ? 'x' : '!');
    }
}

static void continues(void)
{
    __try {
        with_finally(raise);
    } __except (filter('1', CONTINUE_EXECUTION)) {
        note('!');
    }
}

static void faults_repeatedly(void)
{
    for (int i = 0; i < 3; i++) {
        __try {
            store(0);
        } __except (_exception_code() == 0xc0000005) {
            note('0' + i);
        }
    }
}

static int raising_comparison(const void *a, const void *b)
{
    with_finally(raise);
    return 0;
}

static void sort(void) { qsort(trail + 100, 2, 1, raising_comparison); }

static void catching(void (*body)(void))
{
    __try {
        with_finally(body);
    } __except (filter('1', EXECUTE_HANDLER)) {
        note('x');
    }
}

static void through_the_runtime(void) { catching(sort); }

static void fault_in_strcmp(void) { note(strcmp((char *)8, trail)); }

static void fault_in_the_runtime(void) { catching(fault_in_strcmp); }

static void raise_in_finally(void)
{
    __try {
        raise();
    } __finally {
        note('R');
        raise();
    }
}

static void collided(void) { catching(raise_in_finally); }

static int handles_its_own(void)
{
    catching(raise);
    return EXECUTE_HANDLER;
}

static void nested_in_filter(void)
{
    __try {
        raise();
    } __except (handles_its_own()) {
        note('y');
    }
}

static void jump(void) { longjmp(escape, 1); }

static void longjmp_unwinds(void)
{
    if (!_setjmp(escape))
        with_finally(jump);
    note('j');
}

void start(void)
{
    expect(filters_run_before_unwinding, "12FGx");
    expect(continues, "1f");
    expect(faults_repeatedly, "012");
    expect(through_the_runtime, "1FFx");
    expect(fault_in_the_runtime, "1Fx");
    expect(collided, "1R1Fx");
    expect(nested_in_filter, "1Fxy");
    expect(longjmp_unwinds, "Fj");
    finish();
}

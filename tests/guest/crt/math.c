// The runtime DLL's math functions and floating-point environment. The compiler works out the
// expected values, to the last bit, when it folds the __builtin_ forms.
#include "library.h"

#include <float.h>
#include <limits.h>
#include <math.h>

// MinGW's <float.h> lacks these.
enum { SW_ZERODIVIDE = 0x8, SW_INVALID = 0x10 };

typedef double Binary(double, double);

static int near(double got, double expected, double epsilon)
{
    return __builtin_fabs(got - expected) <= 2 * epsilon * __builtin_fabs(expected);
}

enum { C89_COUNT = 18 }; // the first rows of the table of values
#define ROW(...)                                                                                   \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define AT(name, x) ROW(#name, #name "f", x, 0, __builtin_##name(x))
#define AT2(name, x, y) ROW(#name, #name "f", x, y, __builtin_##name(x, y))

// A function of one argument ignores the second.
static void results(void)
{
    const struct {
        const char *name, *single;
        double x, y, expected;
    } values[] = {
        AT(acos, .25),
        AT(asin, .25),
        AT(atan, 3),
        AT(ceil, -2.5),
        AT(cos, 100),
        AT(cosh, 2),
        AT(exp, 10.5),
        AT(floor, -2.5),
        AT(log, 10),
        AT(log10, 7),
        AT(sin, 100),
        AT(sinh, 2),
        AT(sqrt, 2),
        AT(tan, 1.5),
        AT(tanh, .5),
        AT2(atan2, -1, -2),
        AT2(fmod, 0x1p60, 7),
        AT2(pow, 1.5, 20.5),
#ifdef _UCRT
        AT(acosh, 3),
        AT(asinh, 3),
        AT(atanh, .5),
        AT(cbrt, -10),
        AT(erf, .5),
        AT(erfc, 3),
        AT(exp2, 3.5),
        AT(expm1, 0x1p-20),
        {"lgamma", "lgammaf", 10, 0, __builtin_log(362880)},
        AT(log1p, 0x1p-20),
        AT(log2, 10),
        AT(logb, 100),
        AT(round, -2.5),
        AT(tgamma, 5.5),
        AT(trunc, -2.75),
        AT2(copysign, 2, -1),
        AT2(fdim, 5, 3),
        AT2(fmax, 1, 2),
        AT2(fmin, 1, 2),
        AT2(remainder, 11, 4),
#endif
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        double x = values[i].x, y = values[i].y, expected = values[i].expected;
        check(near(((Binary *)runtime_export(values[i].name))(x, y), expected, DBL_EPSILON),
              __LINE__, values[i].name);
        // On x86 the float forms of C89's functions are inline code.
        if (sizeof(void *) == 8 || i >= C89_COUNT)
            check(near(((float (*)(float, float))runtime_export(values[i].single))(x, y), expected,
                       FLT_EPSILON),
                  __LINE__, values[i].single);
    }
    int exponent;
    double whole;
    CHECK(DLL(frexp)(48, &exponent) == .75 && exponent == 6 && DLL(ldexp)(.75, 6) == 48);
    CHECK(DLL(modf)(-2.25, &whole) == -.25 && whole == -2 && DLL(_hypot)(3, 4) == 5);
    CHECK(DLL(_nextafter)(1, 2) == 1 + DBL_EPSILON && DLL(_chgsign)(2) == -2);
    CHECK(near(DLL(_j0)(1), 0.76519768655796655, DBL_EPSILON) &&
          near(DLL(_yn)(2, 1), -1.6506826068162544, DBL_EPSILON));
    CHECK(DLL(_cabs)((struct _complex){5, 12}) == 13);
    static const double by_class[] = {NAN, -INFINITY,   -1, -DBL_MIN / 2, -0.0,
                                      0,   DBL_MIN / 2, 1,  INFINITY};
    for (size_t i = 0; i < COUNT_OF(by_class); i++)
        CHECK_EQ(DLL(_fpclass)(by_class[i]), _FPCLASS_QNAN << i);
    CHECK(DLL(_isnan)(NAN) && !DLL(_finite)(INFINITY) && DLL(_finite)(DBL_MAX));
}

static struct _exception reported;

static int note_error(struct _exception *error)
{
    reported = *error;
    return 0;
}

static int mend_error(struct _exception *error)
{
    error->retval = 42;
    return 1;
}

static void errors(void)
{
    static const struct {
        const char *name;
        double x, y, result;
        int type, error;
    } rows[] = {
        {"sqrt", -1, 0, NAN, _DOMAIN, EDOM},
        {"log", 0, 0, -INFINITY, _SING, ERANGE},
        {"log", -1, 0, NAN, _DOMAIN, EDOM},
        {"exp", 1000, 0, INFINITY, _OVERFLOW, ERANGE},
        {"exp", -1000, 0, 0, _UNDERFLOW, 0},
        {"pow", -2, .5, NAN, _DOMAIN, EDOM},
        {"pow", 0, -1, INFINITY, _SING, ERANGE},
        {"pow", -10, 401, -INFINITY, _OVERFLOW, ERANGE},
        {"sin", INFINITY, 0, NAN, _DOMAIN, EDOM},
        {"exp", INFINITY, 0, INFINITY, 0, 0},
        {"log", 1, 0, 0, 0, 0},
    };
    DLL(__setusermatherr)(note_error);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Binary *function = runtime_export(rows[i].name);
        errno = reported.type = 0;
        double result = function(rows[i].x, rows[i].y);
        check((isnan(rows[i].result) ? isnan(result) : result == rows[i].result) &&
                  errno == rows[i].error && reported.type == rows[i].type,
              __LINE__, rows[i].name);
    }
    CHECK(DLL(asin)(3) != 0 && reported.arg1 == 3);
    DLL(__setusermatherr)(mend_error);
    CHECK_ERRNO(DLL(acos)(2), 42, 0);
    DLL(__setusermatherr)(NULL);
    // printf shows the sign of a NaN. Wine's are all negative.
    CHECK(signbit(DLL(sqrt)(-1)) && ((signbit(DLL(fmod)(1, 0)) == 0) == UCRT || wine_runtime()));
}

static void control_word(void)
{
    volatile double one = 1, tiny = 1e-30;
    DLL(_fpreset)();
    CHECK_EQ(_controlfp(0, 0) & (_MCW_EM | _MCW_RC), _MCW_EM);
    CHECK_EQ(_controlfp(_RC_UP, _MCW_RC) & _MCW_RC, _RC_UP);
    CHECK(one + tiny > 1);
    unsigned word;
    CHECK(DLL(_controlfp_s)(&word, _RC_NEAR, _MCW_RC) == 0 && (word & _MCW_RC) == _RC_NEAR);
    CHECK(one + tiny == 1);
    CHECK_EQ(DLL(_controlfp_s)(&word, ~0u, ~0u), EINVAL);
#ifdef __i386__
    CHECK_EQ(_control87(_PC_24, _MCW_PC) & _MCW_PC, _PC_24);
    CHECK(one + 1e-10 == 1);
    DLL(_fpreset)();
    CHECK_EQ(_control87(0, 0) & _MCW_PC, _PC_53);
#endif
    _clearfp();
    DLL(log)(0);
    CHECK(_clearfp() & SW_ZERODIVIDE && !(_statusfp() & SW_ZERODIVIDE));
}

#ifdef __i386__
#define CALL_CLOBBERS "ecx", "memory"

static void register_conventions(void)
{
    double result;
    __asm__ volatile("call *%3"
                     : "=t"(result)
                     : "0"(10.0), "u"(2.0), "S"(runtime_export("_CIpow"))
                     : "st(1)", "eax", "edx", CALL_CLOBBERS);
    CHECK(result == 1024);
    __asm__ volatile("call *%2"
                     : "=t"(result)
                     : "0"(9.0), "S"(runtime_export("_CIsqrt"))
                     : "eax", "edx", CALL_CLOBBERS);
    CHECK(result == 3);
    static const long double reals[] = {-2.9L, 0.5L, 0x1p62L + 1, 1e30L};
    static const long long truncated[] = {-2, 0, (1LL << 62) + 1, LLONG_MIN};
    for (size_t i = 0; i < COUNT_OF(reals); i++) {
        long long whole;
        __asm__ volatile("call *%2"
                         : "=A"(whole)
                         : "t"(reals[i]), "S"(runtime_export("_ftol"))
                         : "st", CALL_CLOBBERS);
        CHECK_EQ(whole, truncated[i]);
    }
    static const double operands[] = {3, 4};
    __asm__ volatile("movsd (%1), %%xmm0; movsd 8(%1), %%xmm1; call *%2; movsd %%xmm0, %0"
                     : "=m"(result)
                     : "D"(operands),
                       "S"(runtime_export(UCRT ? "_libm_sse2_pow_precise" : "__libm_sse2_pow"))
                     : "eax", "edx", CALL_CLOBBERS);
    CHECK(result == 81);
}
#endif

#ifdef _UCRT
// The UCRT's <fenv.h> uses the values of <float.h>, unlike MinGW's.
static void environment(void)
{
    struct {
        unsigned long control, status;
    } saved;
    CHECK_EQ(DLL_AS(int, fegetenv, void *)(&saved), 0);
    CHECK(DLL(rint)(2.5) == 2 && DLL(lround)(2.5) == 3 && DLL(llrint)(0x1p40) == 1LL << 40);
    CHECK_EQ(DLL_AS(int, fesetround, int)(_RC_DOWN), 0);
    CHECK(DLL(nearbyint)(-2.25) == -3 && DLL(lrintf)(2.75f) == 2 &&
          DLL_AS(int, fegetround, void)() == _RC_DOWN);
    DLL(sqrt)(-1);
    CHECK_EQ(DLL_AS(int, fetestexcept, int)(SW_INVALID), SW_INVALID);
    CHECK_EQ(DLL_AS(int, fesetenv, void *)(&saved), 0);
    CHECK_EQ(DLL_AS(int, __fpe_flt_rounds, void)(), 1);
    // On x86, Wine leaves the x87's flags as they are.
    CHECK(!DLL_AS(int, fetestexcept, int)(SW_INVALID) || wine_runtime());

    int quotient;
    CHECK(DLL(remquo)(11, 4, &quotient) == -1 && quotient == 3 && DLL(ilogb)(0) == INT_MIN);
    CHECK(DLL(fma)(1 + 0x1p-30, 1 - 0x1p-30, -1) == -0x1p-60 &&
          DLL(scalbn)(1, INT_MAX) == INFINITY);
    CHECK(DLL_AS(double, log2l, double)(8) == 3 && DLL_AS(short, _dclass, double)(1) == -1);
    CHECK(DLL_AS(short, _fdclass, float)(FLT_MIN / 2) == -2 && DLL_AS(int, _dsign, double)(-0.0));
}

typedef struct {
    double real, imaginary;
} Complex;

static void complex_numbers(void)
{
    Complex z = DLL_AS(Complex, _Cbuild, double, double)(-3, 4);
    CHECK(z.real == -3 && z.imaginary == 4 && DLL_AS(double, creal, Complex)(z) == -3);
    // Wine 8 has no other complex function.
    if (wine_runtime())
        return;
    Complex root = DLL_AS(Complex, csqrt, Complex)(z);
    CHECK(root.real == 1 && root.imaginary == 2 && DLL_AS(double, cabs, Complex)(z) == 5);
    Complex square = DLL_AS(Complex, cpow, Complex, Complex)(root, (Complex){2, 0});
    CHECK(near(square.real, -3, 1e-15) && near(square.imaginary, 4, 1e-15));
    CHECK(DLL_AS(Complex, _Cmulcr, Complex, double)(z, 2).imaginary == 8);
    uint64_t single = DLL_AS(uint64_t, _FCbuild, float, float)(-3, 4);
    CHECK(DLL_AS(float, cimagf, uint64_t)(DLL_AS(uint64_t, csqrtf, uint64_t)(single)) == 2);
}
#endif

int main(void)
{
    tolerate_invalid_parameters();
    results();
    errors();
    control_word();
#ifdef __i386__
    register_conventions();
#endif
#ifdef _UCRT
    environment();
    complex_numbers();
#endif
    return checks_done();
}

// Numbers from and to text, integer arithmetic and random numbers.
#define _CRT_RAND_S
#include "library.h"

#include <float.h>
#include <limits.h>
#include <math.h>

static void integers_from_text(void)
{
    static const struct {
        const char *text;
        int base;
        long value;
        int length, error;
    } rows[] = {
        {" \t+12x", 10, 12, 5, 0},
        {"-0x1F", 0, -31, 5, 0},
        {"0178", 0, 15, 3, 0},
        {"zZ", 36, 1295, 2, 0},
        {" -", 10, 0, 0, 0},
        {"102", 2, 2, 2, 0},
        {"-2147483648", 10, LONG_MIN, 11, 0},
        {"2147483648", 10, LONG_MAX, 10, ERANGE},
        {"-99999999999999999999999", 10, LONG_MIN, 24, ERANGE},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *end;
        CHECK_ERRNO(strtol(rows[i].text, &end, rows[i].base), rows[i].value, rows[i].error);
        CHECK_EQ(end - rows[i].text, rows[i].length);
    }
    // Against the standard, a prefix without digits is no number. Wine reads its zero.
    char *bare = "0x", *end;
    CHECK(strtol(bare, &end, 16) == 0 && (end == bare || wine_runtime()));
    CHECK_ERRNO(strtol("1", NULL, 37), 0, EINVAL);
    CHECK_ERRNO(strtoul("-1", NULL, 10), ULONG_MAX, 0);
    CHECK_ERRNO(strtoul("4294967296", NULL, 10), ULONG_MAX, ERANGE);
    CHECK_ERRNO(_strtoi64("-9223372036854775808", NULL, 0), LLONG_MIN, 0);
    CHECK_ERRNO(_strtoui64("18446744073709551616", NULL, 0), ULLONG_MAX, ERANGE);
    CHECK(wcstol(L"\xff11\x0662", NULL, 10) == 12 && _wtoi(L" -7") == -7);
    CHECK_EQ(_atoi64("12345678901"), 12345678901);
    CHECK_EQ(atoi("4294967297"), UCRT ? INT_MAX : 1);
}

static void integers_to_text(void)
{
    char text[72];
    wchar_t wide[72];
    CHECK_STR(_itoa(INT_MIN, text, 10), "-2147483648");
    CHECK_STR(_ltoa(-1, text, 16), "ffffffff");
    CHECK_STR(_ultoa(ULONG_MAX, text, 10), "4294967295");
    CHECK_STR(_i64toa(LLONG_MIN, text, 10), "-9223372036854775808");
    CHECK_EQ(strspn(_ui64toa(ULLONG_MAX, text, 2), "1"), 64);
    CHECK_WSTR(_itow(1295, wide, 36), L"zz");
    CHECK(DLL(_itoa_s)(-10, text, 3, 10) == ERANGE && !text[0]);
    CHECK(DLL(_itoa_s)(-10, text, 4, 10) == 0 && DLL(_itoa_s)(1, text, 4, 1) == EINVAL);
}

// The expected values are the compiler's.
static void reals_from_text(void)
{
    static const struct {
        const char *text;
        double value;
        int length, error;
    } rows[] = {
        {" 0.1,", 0.1, 4, 0},
        {"-.5e+1x", -5, 6, 0},
        {"7.e", 7, 2, 0},
        {"+.e1", 0, 0, 0},
        {"1.7976931348623157e308", DBL_MAX, 22, 0},
        {"9007199254740993", 9007199254740992.0, 16, 0},
        {"-1e999", -INFINITY, 6, ERANGE},
        {"1e-999", 0, 6, ERANGE},
        {"0e999", 0, 5, 0},

        {"0x1.8p1", UCRT ? 3 : 0, UCRT ? 7 : 1, 0},
        {"INFINITY", UCRT ? INFINITY : 0, UCRT ? 8 : 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        char *end;
        double (*parse)(const char *, char **) = DLL(strtod);
        errno = 0;
        check(parse(rows[i].text, &end) == rows[i].value && errno == rows[i].error &&
                  end - rows[i].text == rows[i].length,
              __LINE__, rows[i].text);
    }
    // Wine's UCRT also takes the d.
    if (!UCRT || !wine_runtime())
        CHECK(DLL(strtod)("1d2", NULL) == (UCRT ? 1 : 100));
    char long_text[304] = "1";
    memset(long_text + 1, '0', 300);
    CHECK(atof(long_text) == 1e300 && _wtof(L"2.5") == 2.5);
#ifdef _UCRT
    char *end;
    CHECK(isnan(DLL(strtod)("nan(ind)!", &end)) &&
          (*end == '!' || wine_runtime())); // Wine stops at (
    // Through a double this would be rounded twice, to 1, as it is by Wine.
    CHECK(DLL(strtof)("1.00000005960464477539062501", NULL) == 1 + FLT_EPSILON || wine_runtime());
#endif
}

static void reals_to_text(void)
{
    int point, sign;
    char text[32];
    CHECK_STR(_ecvt(-3.14159, 4, &point, &sign), "3142");
    CHECK(point == 1 && sign);
    CHECK_STR(_ecvt(999.9, 3, &point, &sign), "100");
    CHECK(point == 4 && !sign);
    CHECK_STR(_fcvt(0.00126, 4, &point, &sign), "13");
    CHECK_EQ(point, -2);
    CHECK_STR(_fcvt(99.96, 1, &point, &sign), "1000");
    CHECK_EQ(point, 3);
    CHECK_EQ(DLL(_ecvt_s)(text, 4, 1.5, 8, &point, &sign), ERANGE);
    // From Microsoft's example.
    CHECK_STR(_gcvt(-1234567890.123, 12, text), "-1234567890.12");
    CHECK_STR(_gcvt(-123456789012.3, 12, text), "-123456789012");
    CHECK_STR(_gcvt(-0.1234567890123, 12, text), "-0.123456789012");
    // Wine formats with %g, which changes to an exponent only below 1e-4.
    if (!wine_runtime())
        CHECK_STR(_gcvt(-0.01234567890123, 12, text), "-1.23456789012e-002");
}

#ifdef __i386__
static void ntdll_helpers(void)
{
    typedef long long __stdcall Helper(long long, long long);
    CHECK_EQ(((Helper *)exported("ntdll.dll", "_allmul"))(-3, 1LL << 40), -(3LL << 40));
    CHECK_EQ(((Helper *)exported("ntdll.dll", "_alldiv"))(-7000000000, 2), -3500000000);
    CHECK_EQ(((Helper *)exported("ntdll.dll", "_allrem"))(-7000000001, 2), -1);
    CHECK_EQ(((Helper *)exported("ntdll.dll", "_aulldiv"))(-2, 2), LLONG_MAX);
    long long value = -(1LL << 40);
    int count = 36;
    __asm__ volatile("call *%2" : "+A"(value), "+c"(count) : "r"(exported("ntdll.dll", "_allshr")));
    CHECK_EQ(value, -16);
}
#endif

// Probes 64 KB of stack. On x86 that also allocates them.
static void stack_probe(void)
{
    uintptr_t size = 0x10000;
#ifdef __i386__
    __asm__ volatile("mov %%esp, %%edi; call *%1; sub %%esp, %%edi; add %%edi, %%esp; mov %%edi, %0"
                     : "+a"(size)
                     : "S"(exported("ntdll.dll", "_chkstk"))
                     : "edi", "ecx", "memory");
#else
    __asm__ volatile("call *%1"
                     : "+a"(size)
                     : "S"(exported("ntdll.dll", "__chkstk"))
                     : "r10", "r11", "memory");
#endif
    CHECK_EQ(size, 0x10000);
}

static void arithmetic(void)
{
    div_t small = div(-7, 2);
    CHECK(small.quot == -3 && small.rem == -1 && ldiv(7, -2).rem == 1 && DLL(abs)(-4) == 4);
    CHECK(DLL_AS(unsigned, _rotl, unsigned, int)(0x80000001, 33) == 3 &&
          DLL_AS(unsigned, _rotr, unsigned, int)(3, 1) == 0x80000001 &&
          DLL_AS(unsigned, _rotl, unsigned, int)(5, 0) == 5);
#ifdef _UCRT
    lldiv_t large = DLL(lldiv)(-10000000000001, 10);
    CHECK(large.quot == -1000000000000 && large.rem == -1 && DLL(llabs)(-(1LL << 40)) == 1LL << 40);
    CHECK(DLL(_byteswap_uint64)(0x0102030405060708) == 0x0807060504030201);
    CHECK(DLL(_byteswap_ushort)(0x102) == 0x201 && DLL(_rotr64)(1, 1) == 1ULL << 63);
#endif
#ifdef __i386__
    ntdll_helpers();
#endif
    CHECK(rand() == 41 && rand() == 18467 && rand() == 6334);
    srand(1792);
    CHECK(rand() == 5890 && rand() == 1279);
    unsigned first, second;
    CHECK(DLL(rand_s)(&first) == 0 && DLL(rand_s)(&second) == 0 && first != second);
}

int main(void)
{
    tolerate_invalid_parameters();
    integers_from_text();
    integers_to_text();
    reals_from_text();
    reals_to_text();
    arithmetic();
    stack_probe();
    return checks_done();
}

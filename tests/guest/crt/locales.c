// Locales, character classes and multibyte text.
#include "library.h"

#include <ctype.h>
#include <locale.h>
#include <uchar.h>
#include <wctype.h>

#define ENGLISH_1252 "English_United States.1252"

static int count_of(const char *test)
{
    int (*function)(int) = runtime_export(test), count = 0;
    for (int c = EOF; c < 256; c++)
        count += function(c) != 0;
    return count;
}

static void c_locale(void)
{
    static const struct {
        const char *test;
        int members;
    } classes[] = {{"isalnum", 62}, {"isalpha", 52}, {"iscntrl", 33},  {"isdigit", 10},
                   {"isgraph", 94}, {"islower", 26}, {"isprint", 95},  {"ispunct", 32},
                   {"isspace", 6},  {"isupper", 26}, {"isxdigit", 22}, {"__iscsym", 63}};
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        check_equal(count_of(classes[i].test), classes[i].members, __LINE__, classes[i].test);
    CHECK_STR(setlocale(LC_ALL, NULL), "C");
    CHECK(MB_CUR_MAX == 1 && ___lc_codepage_func() == 0);
    CHECK(_pctype['7'] == (_DIGIT | _HEX) && _pctype[EOF] == 0 && _pctype[0xe9] == 0);
    CHECK(toupper('q') == 'Q' && tolower(0xc9) == 0xc9 && tolower(EOF) == EOF);
    CHECK(iswalpha(0x3b1) && iswlower(0x3b1) && iswspace(0x2003) && !iswalpha(WEOF));
    CHECK(towupper('a') == 'A' && iswctype('F', _HEX));
    if (UCRT) {
        CHECK(DLL(wctype)("xdigit") == _HEX && !DLL(wctype)("none"));
        CHECK_EQ(DLL(towctrans)('A', DLL(wctrans)("tolower")), 'a');
    }

    struct lconv *conventions = localeconv();
    CHECK_STR(conventions->decimal_point, ".");
    CHECK_STR(conventions->thousands_sep, "");
    CHECK_EQ(conventions->n_sign_posn, 127);

    wchar_t wide[4];
    char bytes[4];
    CHECK_EQ(mbstowcs(wide, "a\x80", 4), 2);
    CHECK_WSTR(wide, L"a\x80");
    CHECK_ERRNO(wcstombs(bytes, L"\x20ac", 4), (size_t)-1, EILSEQ);
    CHECK(strcoll("B", "a") < 0 && strxfrm(bytes, "ab", 4) == 2 && strcmp(bytes, "ab") == 0);
}

static void western_locale(void)
{
    CHECK(!setlocale(LC_ALL, "Klingon") && !setlocale(LC_ALL, "English_United States.7"));
    CHECK_STR(setlocale(LC_CTYPE, "English"), ENGLISH_1252);
    char *mixed = _strdup(setlocale(LC_ALL, NULL));
    CHECK_STR(mixed, "LC_COLLATE=C;LC_CTYPE=" ENGLISH_1252 ";LC_MONETARY=C;LC_NUMERIC=C;LC_TIME=C");
    CHECK_WSTR(_wsetlocale(LC_ALL, L"" ENGLISH_1252), L"" ENGLISH_1252);
    CHECK(___lc_codepage_func() == 1252 && _pctype[0xe9] & _LOWER && isalpha(0xe9));
    CHECK(toupper(0xe9) == 0xc9 && tolower(0x8a) == 0x9a && towupper(0x3b1) == 0x391);
    CHECK(toupper('\xe9') == 0xc9 || wine_runtime()); // Wine takes no negative char
    CHECK(_stricmp("\xe9", "\xc9") == 0 && strcoll("a", "B") < 0 && wcscoll(L"\xe9", L"f") < 0);
    wchar_t keys[2][64];
    CHECK(wcsxfrm(keys[0], L"a", 64) < 64 && wcsxfrm(keys[1], L"B", 64) < 64);
    CHECK(wcscmp(keys[0], keys[1]) < 0);

    wchar_t wide;
    char byte;
    CHECK(mbtowc(&wide, "\x80", 1) == 1 && wide == 0x20ac);
    CHECK(wctomb(&byte, 0x20ac) == 1 && byte == '\x80');
    CHECK_ERRNO(wctomb(&byte, 0x4e00), -1, EILSEQ);
    CHECK(DLL(btowc)(0x80) == 0x20ac && DLL(wctob)(0x4e00) == EOF);
    CHECK_STR(localeconv()->thousands_sep, ",");
    CHECK_STR(localeconv()->currency_symbol, "$");
    CHECK_EQ(localeconv()->frac_digits, 2);

    CHECK_STR(setlocale(LC_ALL, mixed), mixed);
    CHECK(strcoll("a", "B") > 0 && isalpha(0xe9));
    setlocale(LC_ALL, "C");

    _locale_t western = DLL(_create_locale)(LC_ALL, ENGLISH_1252);
    CHECK(DLL(_isalpha_l)(0xe9, western) && !isalpha(0xe9) &&
          DLL(_toupper_l)(0xe9, western) == 0xc9);
    CHECK(_chvalidchk_l(0xe9, _LOWER, western));
    DLL(_free_locale)(western);
}

static void secure_conversions(void)
{
    wchar_t wide[4];
    char bytes[4];
    size_t count;
    CHECK(DLL(mbstowcs_s)(&count, NULL, 0, "abcde", 0) == 0 && count == 6);
    CHECK(DLL(mbstowcs_s)(&count, wide, 4, "abc", _TRUNCATE) == 0 && count == 4);
    CHECK(DLL(mbstowcs_s)(&count, wide, 4, "abcde", 2) == 0 && count == 3);
    CHECK_WSTR(wide, L"ab");
    CHECK(DLL(mbstowcs_s)(&count, wide, 4, "abcde", 5) == ERANGE && !wide[0]);
    // Wine 8 truncates without saying so.
    CHECK(DLL(wcstombs_s)(&count, bytes, 4, L"abcde", _TRUNCATE) == STRUNCATE || wine_runtime());
    CHECK(count == 4 && strcmp(bytes, "abc") == 0);
}

#ifdef _UCRT
#define EURO "\xe2\x82\xac"
#define CLEF "\xf0\x9d\x84\x9e"

// Wine 8 has neither UTF-8 locales nor the conversions of <uchar.h>.
static void utf8_locale(void)
{
    CHECK_STR(setlocale(LC_ALL, ""), "English_United States.utf8");
    CHECK_STR(setlocale(LC_ALL, "en_US.UTF-8"), "en_US.UTF-8");
    CHECK(MB_CUR_MAX == 4 && ___lc_codepage_func() == 65001 && !isalpha(0xe9));
    wchar_t wide[8];
    char bytes[16];
    CHECK(mbstowcs(NULL, "a" EURO CLEF, 0) == 4 && mbstowcs(wide, "a" EURO CLEF, 8) == 4);
    CHECK_WSTR(wide, L"a\x20ac\xd834\xdd1e");
    CHECK(wcstombs(bytes, wide, 7) == 4 && wcstombs(bytes, wide, 16) == 8);
    CHECK_STR(bytes, "a" EURO CLEF);
    CHECK(mblen(EURO, 3) == 3 && mblen(EURO, 2) == -1);
    static const char *const invalid[] = {"\x80", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80",
                                          "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        CHECK_ERRNO(mbstowcs(wide, invalid[i], 8), (size_t)-1, EILSEQ);
    CHECK_ERRNO(wcstombs(bytes, L"\xd834x", 16), (size_t)-1, EILSEQ);

    mbstate_t state = {0};
    CHECK_EQ(DLL(mbrtowc)(wide, EURO, 2, &state), (size_t)-2);
    CHECK(!mbsinit(&state) && DLL(mbrtowc)(wide, "\xac!", 2, &state) == 1 && wide[0] == 0x20ac);
    const char *source = EURO "b";
    CHECK(DLL(mbsrtowcs)(wide, &source, 1, &state) == 1 && *source == 'b');
    CHECK(DLL(mbsrtowcs)(wide, &source, 8, &state) == 1 && !source);

    char16_t half;
    char32_t whole;
    CHECK(DLL(mbrtoc16)(&half, CLEF, 4, &state) == 4 && half == 0xd834);
    CHECK(DLL(mbrtoc16)(&half, "", 1, &state) == (size_t)-3 && half == 0xdd1e);
    CHECK(DLL(mbrtoc32)(&whole, CLEF, 4, &state) == 4 && whole == 0x1d11e);
    CHECK(DLL(c16rtomb)(bytes, 0xd834, &state) == 0 && DLL(c16rtomb)(bytes, 0xdd1e, &state) == 4);
    CHECK(DLL(c32rtomb)(bytes + 4, 0x20ac, &state) == 3 && memcmp(bytes, CLEF EURO, 7) == 0);
    setlocale(LC_ALL, "C");
}

static void thread_locale(void)
{
    CHECK_EQ(_configthreadlocale(_ENABLE_PER_THREAD_LOCALE), _DISABLE_PER_THREAD_LOCALE);
    CHECK_STR(setlocale(LC_ALL, "en-US"), "en-US");
    // Wine gives the language alone.
    CHECK_WSTR(DLL_AS(wchar_t **, ___lc_locale_name_func, void)()[LC_CTYPE],
               wine_runtime() ? L"en" : L"en-US");
    CHECK_EQ(_configthreadlocale(_DISABLE_PER_THREAD_LOCALE), _ENABLE_PER_THREAD_LOCALE);
    CHECK_STR(setlocale(LC_ALL, NULL), "C");
    for (int i = 0; i < 4; i++)
        ((void (*)(void))runtime_export(i < 2 ? "_lock_locales" : "_unlock_locales"))();
}
#else
static void nls_wrappers(void)
{
    enum { ENGLISH = 0x409, UPPER = 0x200, IGNORE_CASE = 1, EQUAL = 2, COUNTRY = 0x5a, TYPE1 = 1 };
    char text[8];
    wchar_t wide[8];
    CHECK_EQ(DLL_AS(int, __crtLCMapStringA, int, int, char *, int, char *, int, int,
                    int)(ENGLISH, UPPER, "abc", -1, text, 8, 1252, 0),
             4);
    CHECK_STR(text, "ABC");
    CHECK_EQ(DLL_AS(int, __crtCompareStringW, int, int, wchar_t *, int, wchar_t *, int,
                    int)(ENGLISH, IGNORE_CASE, L"\xe9", 1, L"\xc9", 1, 0),
             EQUAL);
    CHECK_EQ(DLL_AS(int, __crtGetLocaleInfoW, int, int, wchar_t *, int)(ENGLISH, COUNTRY, wide, 8),
             3);
    CHECK_WSTR(wide, L"US");
    CHECK(DLL_AS(int, __crtGetStringTypeW, void *, int, wchar_t *, int, wchar_t *)(NULL, TYPE1,
                                                                                   L"7", 1, wide) &&
          wide[0] & _DIGIT);
}
#endif

int main(void)
{
    tolerate_invalid_parameters();
    c_locale();
    western_locale();
    secure_conversions();
#ifdef _UCRT
    if (!wine_runtime())
        utf8_locale();
    thread_locale();
#else
    nls_wrappers();
    CHECK(!setlocale(LC_ALL, ".65001") || wine_runtime()); // Wine accepts any code page
#endif
    return checks_done();
}

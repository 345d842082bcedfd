// The mem*, str*, wcs* and _mbs* functions, sorting and searching.
#include "library.h"

#include <mbstring.h>
#include <search.h>

enum { PAGE = 4096, MEM_COMMIT = 0x1000, MEM_RESERVE = 0x2000, PAGE_READWRITE = 4 };
__declspec(dllimport) void *__stdcall VirtualAlloc(void *at, size_t size, unsigned type,
                                                   unsigned protection);

// Hides a size from the compiler's warnings.
static volatile size_t huge = 1 << 30;

static void memory(void)
{
    char text[16] = "abcdefgh";
    CHECK(memmove(text + 2, text, 6) == text + 2);
    CHECK_STR(text, "ababcdef");
    CHECK(memset(text, 0x178, 3) == text);
    CHECK(memcpy(text + 6, "12", 2) == text + 6);
    CHECK_STR(text, "xxxbcd12");
    CHECK(memchr(text, 'c' + 256, 8) == text + 4 && !memchr(text, 'c', 4));
    CHECK(memcmp("a\0\x80", "a\0\x7f", 3) > 0 && memcmp("ab", "ac", 2) < 0 &&
          !memcmp("ab", "ac", 1));
    CHECK(_memccpy(text, "k:v", ':', 3) == text + 2 && !_memccpy(text + 2, "mn", ':', 2));
    CHECK_STR(text, "k:mncd12");
    CHECK(_memicmp("a\0B", "A\0b", 3) == 0 && _memicmp("_", "A", 1) < 0);
    _swab("12345", text, 5);
    CHECK_STR(text, "2143cd12");
    CHECK_ERRNO(DLL(memmove_s)(text, 2, "abc", 3), ERANGE, ERANGE);
    CHECK_EQ(text[0], '2');
    CHECK_EQ(DLL(memcpy_s)(text, 2, "abc", 3), ERANGE);
    CHECK(!text[0] && !text[1] && text[2] == '4');
}

// Text that ends with the last accessible byte, or crosses from one page to the next.
static void page_ends(void)
{
    char *pages = VirtualAlloc(NULL, 3 * PAGE, MEM_RESERVE, PAGE_READWRITE);
    VirtualAlloc(pages, 2 * PAGE, MEM_COMMIT, PAGE_READWRITE);
    char *end = pages + 2 * PAGE, *last = memcpy(end - 4, "wxyz", 4), copy[8];
    CHECK(memchr(last, 'z', huge) == end - 1 && strchr(last, 'z') == end - 1);
    CHECK(strncmp(last, "wxyz!", 4) == 0 && strcmp(last, "wxya") > 0 && DLL(strnlen)(last, 4) == 4);
    CHECK(_strnicmp(last, "WXYZ", 4) == 0 && strcspn(last, "z") == 3 && strspn(last, "wxy") == 3);
    CHECK(memcmp(strncpy(copy, last, 4), "wxyz", 4) == 0);
    CHECK(DLL(strtod)(memcpy(last, "1.5z", 4), NULL) == 1.5 && atoi(last + 2) == 5);

    memset(pages, 'a', 2 * PAGE - 1);
    end[-1] = '\0';
    for (int shift = 0; shift <= 3; shift++) {
        char *match = memcpy(pages + PAGE - shift, "bcd", 3);
        CHECK(strstr(pages + 1, "abcda") == match - 1 && strrchr(pages, 'b') == match);
        CHECK(memcmp(pages + 7, pages + 8, PAGE) < 0 && strncmp(pages + 8, pages + 7, PAGE) > 0);
        memset(match, 'a', 3);
    }
    CHECK(!strstr(pages, "ab") && strlen(pages + 1) == 2 * PAGE - 2);
    wchar_t *odd = wcscpy((wchar_t *)(pages + PAGE - 3), L"p\x1234q");
    CHECK(wcschr(odd, 0x1234) == odd + 1 && wcscmp(odd, L"p\x1234q") == 0 &&
          wcsstr(odd, L"q") == odd + 2);
}

static void copying(void)
{
    char text[8];
    wchar_t wide[8];
    memset(text, '#', sizeof text);
    CHECK(memcmp(strncpy(text, "ab", 4), "ab\0\0####", 8) == 0);
    CHECK_STR(strncat(strcat(text, "c"), "defg", 2), "abcde");
    CHECK_STR(_strrev(text), "edcba");
    CHECK(_strnset(text, 'x', 2) == text || wine_runtime()); // Wine returns the end of the run
    CHECK_STR(text, "xxcba");
    CHECK_STR(_strupr(_strdup(text)), "XXCBA");
    CHECK_STR(_strlwr(_strset(text, 'Q')), "qqqqq");
    CHECK_WSTR(wcsncat(wcscat(wcscpy(wide, L"\x100"), L"b"), L"cde", 2), L"\x100"
                                                                         L"bcd");
    CHECK_WSTR(_wcsupr(_wcsrev(_wcsdup(wide))), L"DCB\x100");
    CHECK_WSTR(_wcsnset(wide, 0x2603, 2), L"\x2603\x2603"
                                          L"cd");

    CHECK_EQ(DLL(strcpy_s)(text, 4, "abc"), 0);
    CHECK_EQ(DLL(strncat_s)(text, 6, "defgh", _TRUNCATE), STRUNCATE);
    CHECK_STR(text, "abcde");
    CHECK_EQ(DLL(strncpy_s)(text, 4, "wxyz", 3), 0);
    CHECK_STR(text, "wxy");
    CHECK_EQ(DLL(strcat_s)(text, 4, "z"), ERANGE);
    CHECK_STR(text, "");
    CHECK_EQ(DLL(strcpy_s)(text, 4, NULL), EINVAL);
    CHECK_EQ(DLL(wcscpy_s)(wide, 3, L"abc"), ERANGE);
    CHECK_EQ(DLL(wcsncpy_s)(wide, 3, L"abc", _TRUNCATE), STRUNCATE);
    CHECK_WSTR(wide, L"ab");
    CHECK_EQ(DLL(_wcsupr_s)(wide, 2), EINVAL);
}

static void searching(void)
{
    const char *text = "one, two";
    CHECK(strchr(text, 0) == text + 8 && strrchr(text, 'o') == text + 7 && !strchr(text, 'x'));
    CHECK(strpbrk(text, "t ") == text + 4 && !strpbrk(text, "") && strstr(text, "") == text);
    CHECK(strcmp("\xe9", "z") == 1 && strcmp("a", "ab") == -1 && wcscmp(L"\xff00", L"a") > 0);
    CHECK(_stricmp("[", "a") < 0 && _wcsicmp(L"aB", L"Ab") == 0 && _wcsnicmp(L"ab", L"AC", 2) < 0);
    CHECK(wcsspn(L"\x100\x200x", L"\x200\x100") == 2 && wcscspn(L"ab\x161", L"\x161\x162") == 2);
    // The bytes of the unit that is sought occur, but astride two units.
    CHECK(!wcsstr(L"\x4100\x0042", L"\x4241"));

    char line[] = ",a,,b c", *rest;
    CHECK_STR(strtok(line, ","), "a");
    CHECK_STR(strtok(NULL, " "), ",b");
    CHECK_STR(strtok(NULL, " "), "c");
    CHECK(!strtok(NULL, " ") && !strtok(NULL, " "));
    CHECK_STR(DLL(strtok_s)(strcpy(line, "x;y"), ";", &rest), "x");
    CHECK_STR(rest, "y");
    wchar_t words[] = L"p q", *wide_rest = NULL;
    wchar_t *(*cut)(wchar_t *, const wchar_t *, wchar_t **) = runtime_export("wcstok");
    CHECK_WSTR(cut(words, L" ", &wide_rest), L"p");
    CHECK(wide_rest == (UCRT ? words + 2 : NULL));
    CHECK_WSTR(cut(NULL, L" ", &wide_rest), L"q");

    const unsigned char *bytes = (const unsigned char *)"a\\B";
    CHECK(_mbslen(bytes) == 3 && _mbsrchr(bytes, '\\') == bytes + 1 && _mbsinc(bytes) == bytes + 1);
    CHECK(!_mbsdec(bytes, bytes) && _mbsnextc(bytes) == 'a' && _mbsspnp(bytes, bytes + 1) == bytes);
    CHECK(_mbsicmp(bytes + 2, (const unsigned char *)"b") == 0 && !_ismbblead(0x81));
}

static int comparisons;
static int *array_start, *array_end;

static int by_value(const void *a, const void *b)
{
    comparisons++;
    return *(const int *)a - *(const int *)b;
}

static int by_direction(void *direction, const void *a, const void *b)
{
    return *(int *)direction * by_value(a, b);
}

static int at_whim(void *mode, const void *a, const void *b)
{
    comparisons += (int *)a < array_start || (int *)a >= array_end || (int *)b < array_start ||
                   (int *)b >= array_end;
    return *(int *)mode == 2 ? rand() % 3 - 1 : *(int *)mode;
}

static void sorting(void)
{
    enum { COUNT = 1000 };
    static int values[COUNT + 1];
    for (int i = 0; i < COUNT; i++)
        values[i] = i * 337 % COUNT / 2;
    qsort(values, COUNT, sizeof *values, by_value);
    int misplaced = 0;
    for (int i = 0; i < COUNT; i++)
        misplaced += values[i] != i / 2;
    CHECK_EQ(misplaced, 0);
    // Sorted input is a median-of-three quicksort's best case: about n log2 n.
    comparisons = 0;
    qsort(values, COUNT, sizeof *values, by_value);
    CHECK(comparisons > 7 * COUNT && comparisons < 13 * COUNT);

    for (int key = -1; key <= COUNT / 2; key++) {
        int *found = bsearch(&key, values, COUNT, sizeof *values, by_value);
        misplaced += key < 0 || key == COUNT / 2 ? found != NULL : *found != key;
    }
    CHECK_EQ(misplaced, 0);
    unsigned count = COUNT;
    CHECK(_lfind(&(int){3}, values, &count, sizeof *values, by_value) == values + 6);
    CHECK(_lsearch(&(int){-5}, values, &count, sizeof *values, by_value) == values + COUNT);
    CHECK(count == COUNT + 1 && values[COUNT] == -5);
    DLL(qsort_s)(values, COUNT, sizeof *values, by_direction, &(int){-1});
    CHECK(values[0] == 499 && values[COUNT - 1] == 0);

    // Wine's qsort leaves the array when the comparator contradicts itself.
    array_start = values, array_end = values + 100, comparisons = 0;
    for (int mode = -1; mode <= 2 && !wine_runtime(); mode++)
        DLL(qsort_s)(values, 100, sizeof *values, at_whim, &mode);
    CHECK_EQ(comparisons, 0);
}

int main(void)
{
    tolerate_invalid_parameters();
    memory();
    page_ends();
    copying();
    searching();
    sorting();
    CHECK_EQ(((size_t(*)(const wchar_t *))exported("ntdll.dll", "wcslen"))(L"four"), 4);
    return checks_done();
}

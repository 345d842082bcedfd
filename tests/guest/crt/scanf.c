// The scanf family.
// flags: -Wno-format
#include "runtime.h"

static void integers(void)
{
    int a, b, c, d;
    CHECK_EQ(sscanf(" -12\n+7 0x1F 017", "%d%u%i%i", &a, &b, &c, &d), 4);
    CHECK(a == -12 && b == 7 && c == 31 && d == 15);
    CHECK_EQ(sscanf("12345 ff 78", "%2d%*d %x %o%n", &a, &b, &c, &d), 3);
    CHECK(a == 12 && b == 255 && c == 7 && d == 10);
    long long big[2];
    short small[2] = {0, 9};
    void *pointer;
    CHECK_EQ(sscanf("-9000000000 9000000000 -2 00ABCDEF", "%I64d %lld %hd %p", big, big + 1, small,
                    &pointer),
             4);
    CHECK(big[0] == -9000000000 && big[1] == 9000000000 && small[0] == -2 && small[1] == 9);
    CHECK(pointer == (void *)0xabcdef);

    CHECK_EQ(sscanf("", "%d", &a), EOF);
    if (!wine_runtime()) // Wine 8 gives 0
        CHECK_EQ(sscanf("  ", "%d", &a), EOF);
    CHECK_EQ(sscanf("x", "%d", &a), 0);
    CHECK_EQ(sscanf("1", "%d %d", &a, &b), 1);
    CHECK_EQ(sscanf("1,2", "%d;%d", &a, &b), 1);
    CHECK_EQ(sscanf("5% 6", "%d%%%d", &a, &b), 2);
    CHECK_EQ(_snscanf("1234", 2, "%d", &a), 1);
    CHECK_EQ(a, 12);
}

static void floats(void)
{
    float single;
    double a, b, c;
    char next;
    CHECK_EQ(sscanf("0.1 -1.5e3 .25 1.x", "%f %lf %lg %le%c", &single, &a, &b, &c, &next), 5);
    CHECK(single == 0.1f && a == -1500 && b == 0.25 && c == 1 && next == 'x');
    if (wine_runtime()) // Wine 8 reads too far in the cases that follow
        return;
    CHECK_EQ(sscanf("3.14159", "%4lf%lf", &a, &b), 2);
    CHECK(a == 3.14 && b == 159);
    CHECK_EQ(sscanf("-.x", "%lf", &a), 0);
    if (UCRT) {
        CHECK_EQ(sscanf("0x1.8p1 -INFINITY nan(1)!", "%la %lf %lf%c", &a, &b, &c, &next), 4);
        CHECK(a == 3 && b < -1e308 && c != c && next == '!');
    }
}

static void text(void)
{
    char a[16], b[16], c[4] = "...";
    CHECK_EQ(sscanf("  one twothree", "%s %3s%2c", a, b, c), 3);
    CHECK(!strcmp(a, "one") && !strcmp(b, "two") && !strcmp(c, "th."));
    CHECK_EQ(sscanf("ab-]c,rest of it\nx", "%[]a-c-],%[^\n]", a, b), 2);
    CHECK(!strcmp(a, "ab-]c") && !strcmp(b, "rest of it"));
    CHECK_EQ(sscanf("1", "%[a-z]", a), 0);

    wchar_t wide[16], unit;
    int number;
    CHECK_EQ(sscanf("abc d", "%ls %C", wide, &unit), 2);
    CHECK(!wcscmp(wide, L"abc") && unit == 'd');
    CHECK_EQ(swscanf(L"\x20ac"
                     L"x 42 yz",
                     L"%s %d %hs", wide, &number, a),
             3);
    CHECK(!wcscmp(wide, L"\x20acx") && number == 42 && !strcmp(a, "yz"));

    CHECK_EQ(sscanf_s("abc 5", "%s %d", a, 4, &number), 2);
    CHECK_EQ(sscanf_s("abcd e", "%s", a, 4), 0);
    CHECK_STR(a, "");
}

static void from_a_file(void)
{
    PUT_FILE("numbers", "10 20\r\n30x");
    FILE *file = fopen("numbers", "r");
    int value, sum = 0;
    while (fscanf(file, "%d", &value) == 1)
        sum += value;
    CHECK_EQ(sum, 60);
    CHECK_EQ(fgetc(file), 'x');
    CHECK_EQ(fscanf(file, "%d", &value), EOF);
    fclose(file);

    CHECK(freopen("numbers", "r", stdin) == stdin);
    CHECK_EQ(wscanf(L"%*d %d", &value), 1);
    CHECK_EQ(value, 20);
    CHECK_EQ(getchar(), '\n');
}

int main(void)
{
    integers();
    floats();
    text();
    from_a_file();
    return checks_done();
}

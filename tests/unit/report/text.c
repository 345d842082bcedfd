// Figures, safe text, tables, name patterns and instruction groups.
#include "report/analysis/disassembly.h"
#include "report/analysis/functions.h"
#include "report/text/table.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void figures_are_exact(void **state)
{
    (void)state;
    assert_string_equal(figure_count(0).text, "0");
    assert_string_equal(figure_count(999).text, "999");
    assert_string_equal(figure_count(1000).text, "1,000");
    assert_string_equal(figure_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(figure_change(UINT64_MAX, 0).text, "-18,446,744,073,709,551,615");
    assert_string_equal(figure_share(0, 0).text, "0.0%");
    assert_string_equal(figure_growth(200, 100).text, "-50.00%");
    assert_string_equal(figure_growth(50000000, 50000001).text, "+0.000002%");
    assert_string_equal(figure_mean(99999, 100).text, "1,000.0");
}

static void control_characters_are_spelled_out(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"\033[2J\r\n\x7f", "\\x1b[2J\\x0d\\x0a\\x7f"},
        {"caf\xc3\xa9 caf\xe9", "caf\xc3\xa9 caf\\xe9"},
        {"\xc2\x9b\xe2\x80\xae\xe2\x80\xac", "\\u009b\\u202e\\u202c"},
        {"\xe2\x80", "\\xe2\\x80"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *safe = text_safe(cases[i][0]);
        assert_string_equal(safe, cases[i][1]);
    }
}

static void tables_align_and_escape(void **state)
{
    (void)state;
    g_autoptr(Table) table = table_new("N|<Unused|<Name|<Last");
    TABLE_ROW(table, STYLE_HOT, "1,000", "", "\xe6\x97\xa5\xe6\x9c\xac\xe8\xaa\x9e", "x");
    TABLE_ROW(table, STYLE_PLAIN, "5", "", "a|<b>", "_f_g");
    g_auto(Printer) text = {g_string_new(NULL), false};
    table_print(table, &text);
    assert_string_equal(text.text->str, "    N  Name    Last\n"
                                        "1,000  \xe6\x97\xa5\xe6\x9c\xac\xe8\xaa\x9e  x\n"
                                        "    5  a|<b>   _f_g\n");
    g_auto(Printer) markdown = {g_string_new(NULL), false};
    table_print_markdown(table, &markdown);
    assert_true(g_str_has_suffix(markdown.text->str, "| 5 | a\\|&lt;b&gt; | \\_f_g |\n"));
}

static void names_match_without_their_parameters(void **state)
{
    (void)state;
    assert_true(name_matches("ns::f(int, void (*)(int)) const", "ns::f"));
    assert_true(name_matches("(anonymous namespace)::f(int)", "*::f"));
    assert_true(name_matches("A::operator()(int)", "A::operator()"));
    assert_false(name_matches("f(int)::{lambda()#1}::operator()() const", "f"));
    assert_false(name_matches("format", "f"));
}

static void instructions_fall_into_their_groups(void **state)
{
    (void)state;
    const struct {
        const char *code, *mnemonic, *group;
    } cases[] = {
        {"\x48\x89\xe5", "mov", "move"},
        {"\xf3\xa4", "rep movsb", "string"},
        {"\xf2\x0f\x10\xc1", "movsd", "SSE"},
        {"\x48\x63\xc1", "movsxd", "move"},
        {"\x0f\xb1\x08", "cmpxchg", "move"},
        {"\x39\xc8", "cmp", "compare"},
        {"\xe2\xfe", "loop", "branch"},
        {"\xff\xe0", "jmp", "jump"},
        {"\xf3\x0f\xb8\xc1", "popcnt", "logic"},
        {"\x0f\x44\xc1", "cmove", "conditional"},
        {"\xd9\xfe", "fsin", "x87"},
        {"\x0f\xa2", "cpuid", "other"},
        {"\xf2\x48\x0f\x2a\xc1", "cvtsi2sd", "SSE"},
        {"\x66\x48\x0f\x6e\xc1", "movq", "SSE"},
        {"\xf2\x48\x0f\x2c\xc1", "cvttsd2si", "SSE"},
        {"\x06", "(bad)", "other"},
    };
    g_autoptr(Disassembler) disassembler = disassembler_new(SYNTAX_INTEL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Decoded decoded =
            disassemble(disassembler, 64, (const uint8_t *)cases[i].code, strlen(cases[i].code), 0);
        assert_string_equal(decoded.mnemonic, cases[i].mnemonic);
        assert_string_equal(decoded.group, cases[i].group);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_are_exact),
        cmocka_unit_test(control_characters_are_spelled_out),
        cmocka_unit_test(tables_align_and_escape),
        cmocka_unit_test(names_match_without_their_parameters),
        cmocka_unit_test(instructions_fall_into_their_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

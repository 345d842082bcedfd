// Names as they are shown. The demangled forms are those of c++filt, without return type or hash.
#include "report/symbols/demangle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void names(G_GNUC_UNUSED void **state)
{
    static const struct {
        unsigned bits;
        const char *linker, *shown, *origin;
    } cases[] = {
        {64, "_start", "_start", "_start"},
        {32, "__start", "_start", "_start"},
        {32, "_Sleep@4", "Sleep", "Sleep"},
        {32, "@fast@8", "fast", "fast"},
        {64, "vector@@16", "vector", "vector"},
        {32, "_Zero", "Zero", "Zero"},
        {32, "_f@8.part.0", "f.part.0", "f"},
        {64, "f.constprop.0.isra.0", "f.constprop.0.isra.0", "f"},
        {64, "main.part.String", "main.part.String", "main.part.String"},
        {32, "__ZN2ns1fEi", "ns::f(int)", "ns::f(int)"},
        {32, "_ZN2ns1fEi", "ns::f(int)", "ns::f(int)"},
        {64, "_Z1fv.isra.0", "f() [clone .isra.0]", "f()"},
        {64, "_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write", "core::fmt::write"},
        {64, "_RNvCs1234_7mycrate3foo", "mycrate::foo", "mycrate::foo"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GArray) symbols = g_array_new(FALSE, FALSE, sizeof(Symbol));
        g_array_append_val(symbols, ((Symbol){.linker = cases[i].linker}));
        g_autoptr(GArray) found = demangle_symbols(symbols, cases[i].bits);
        assert_string_equal(g_array_index(found, Name, 0).shown, cases[i].shown);
        assert_string_equal(g_array_index(found, Name, 0).origin, cases[i].origin);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

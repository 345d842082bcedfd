// Chooses and spells the symbols that gprof is given.
#include "report/gprof/labels.h"

#include "report/symbols/demangle.h"
#include "report/symbols/naming.h"
#include "report/symbols/search.h"
#include "report/text/text.h"

#include <string.h>

// gprof does its own demangling of Itanium and Rust names, which its options control.
static char *spelling(const Symbol *function, const Name *name)
{
    const char *mangled = function->linker ? function->linker : "";
    mangled += g_str_has_prefix(mangled, "__Z");
    bool keep = g_str_has_prefix(mangled, "_Z") && !g_str_has_suffix(name->shown, " [thunk]") &&
                strpbrk(name->shown, "(:");
    return text_safe(keep ? mangled : name->shown);
}

static void add_label(GArray *labels, uint32_t rva, bool local, char *name)
{
    // gprof drops a local symbol with these characters.
    g_array_append_val(labels, ((Label){rva, local && !strpbrk(name, ".$"), name}));
}

static void add_cold_parts(GArray *labels, const Symbols *symbols)
{
    g_autoptr(GArray) functions = g_array_copy(labels);
    EACH(Extent, extent, symbols->extents) {
        const Label *function = last_up_to(functions, extent->entry);
        if (extent->entry != extent->start)
            add_label(labels, extent->start, false, g_strconcat(function->name, ".cold", NULL));
    }
    g_array_sort(labels, by_rva);
}

static void clear_label(void *label) { g_free(((Label *)label)->name); }

GArray *labels_for_gprof(const Symbols *symbols, const Gmon *gmon, bool cold_parts)
{
    GArray *labels = g_array_new(FALSE, FALSE, sizeof(Label));
    if (gmon->arcs->len && g_array_index(gmon->arcs, GmonArc, 0).from == symbols->image->base)
        add_label(labels, 0, false, g_strdup("<other modules>"));

    GArray *found = symbols->functions;
    g_autoptr(GArray) names = name_functions(symbols, found);
    for (guint i = 0; i < found->len; i++) {
        const Symbol *function = &g_array_index(found, Symbol, i);
        add_label(labels, function->rva, function->local,
                  spelling(function, &g_array_index(names, Name, i)));
    }
    if (cold_parts)
        add_cold_parts(labels, symbols);
    // gprof gives the last symbol no counts.
    const Label *last = last_up_to(labels, UINT32_MAX);
    add_label(labels, MAX(symbols_code_end(symbols->image), last ? last->rva : 0) + 2, false,
              g_strdup("<end>"));
    g_array_set_clear_func(labels, clear_label);
    return labels;
}

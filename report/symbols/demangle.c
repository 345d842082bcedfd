// Demangles and undecorates names, and tells a compiler's clones from their originals.
#include "report/symbols/demangle.h"

#include <libiberty/demangle.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

char *demangle_gnu(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z") && !g_str_has_prefix(symbol, "_R"))
        return NULL;
    return cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
}

// Removes what x86's calling conventions add to a name: _f, _f@8, @f@8 and f@@8 all give f.
static char *undecorate(const char *symbol, unsigned bits)
{
    if (symbol[0] == '?')
        return g_strdup(symbol);
    bool prefixed = bits == 32 && (symbol[0] == '_' || symbol[0] == '@') && symbol[1];
    char *name = g_strdup(symbol + prefixed);
    char *suffix = strchr(name, '@');
    if (suffix && suffix != name && !suffix[strspn(suffix, "@0123456789")])
        *suffix = '\0';
    return name;
}

// Where the first of the suffixes that GCC and LLVM give to a clone begins, or else the name's end.
static size_t origin_length(const char *name)
{
    static const char *const kinds[] = {".part.",     ".isra.", ".constprop.",   ".clone.",
                                        ".lto_priv.", ".llvm.", ".specialized.", ".__uniq."};
    for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
            if (g_str_has_prefix(dot, kinds[i]) && g_ascii_isdigit(dot[strlen(kinds[i])]))
                return dot - name;
    return strlen(name);
}

static Name name_of(const Symbol *symbol, unsigned bits)
{
    if (!symbol->linker)
        return (Name){g_strdup(symbol->source), g_strdup(symbol->source)};
    size_t length = origin_length(symbol->linker);
    const char *suffix = symbol->linker + length;
    g_autofree char *stem = g_strndup(symbol->linker, length);
    // An x86 export has no added underscore, so that _Z is all there is.
    g_autofree char *plain = undecorate(stem, g_str_has_prefix(stem, "_Z") ? 64 : bits);

    char *origin = demangle_gnu(plain);
    if (origin)
        return (Name){*suffix ? g_strdup_printf("%s [clone %s]", origin, suffix) : g_strdup(origin),
                      origin};
    if (symbol->source)
        return (Name){g_strdup(symbol->source),
                      g_strndup(symbol->source, origin_length(symbol->source))};
    origin = undecorate(stem, bits);
    return (Name){g_strconcat(origin, suffix, NULL), origin};
}

static bool is_microsoft(const Symbol *symbol)
{
    return symbol->linker && symbol->linker[0] == '?' && !strpbrk(symbol->linker, "\r\n");
}

static void read_from(void *fd) { dup2(GPOINTER_TO_INT(fd), STDIN_FILENO); }

// For each line of input, the tool prints that line, its meaning if it has one, and an empty line.
static char **run_undname(const GString *input)
{
    const char *command[] = {"llvm-undname",     "--no-access-specifier", "--no-calling-convention",
                             "--no-member-type", "--no-return-type",      NULL};
    g_autofree char *output = NULL;
    int fd = memfd_create("names", MFD_CLOEXEC);
    if (fd < 0)
        return NULL;
    if (pwrite(fd, input->str, input->len, 0) == (ssize_t)input->len)
        g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                     read_from, GINT_TO_POINTER(fd), &output, NULL, NULL, NULL);
    close(fd);
    return output ? g_strsplit(output, "\n\n", 0) : NULL;
}

static void clear_name(void *element)
{
    Name *name = element;
    g_free(name->shown);
    g_free(name->origin);
}

static void demangle_microsoft(GArray *symbols, GArray *names)
{
    g_autoptr(GString) input = g_string_new(NULL);
    EACH(Symbol, symbol, symbols) {
        if (is_microsoft(symbol))
            g_string_append_printf(input, "%s\n", symbol->linker);
    }
    g_auto(GStrv) answers = input->len ? run_undname(input) : NULL;
    char **answer = answers;
    for (guint i = 0; answer && *answer && i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        if (!is_microsoft(symbol))
            continue;
        const char *meaning =
            g_str_has_prefix(*answer, symbol->linker) ? strchr(*answer, '\n') : NULL;
        answer++;
        if (meaning) {
            Name *name = &g_array_index(names, Name, i);
            clear_name(name);
            *name = (Name){g_strdup(meaning + 1), g_strdup(meaning + 1)};
        }
    }
}

GArray *demangle_symbols(GArray *symbols, unsigned bits)
{
    GArray *names = g_array_sized_new(FALSE, FALSE, sizeof(Name), symbols->len);
    g_array_set_clear_func(names, clear_name);
    EACH(Symbol, symbol, symbols) {
        Name name = name_of(symbol, bits);
        g_array_append_val(names, name);
    }
    demangle_microsoft(symbols, names);
    return names;
}

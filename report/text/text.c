// Text for people: figures, colour, and names made safe for a terminal.
#include "report/text/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { HOT_PERCENT = 10, WARM_PERCENT = 1 };

static G_GNUC_PRINTF(1, 2) Figure figure(const char *format, ...)
{
    Figure result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Figure figure_count(uint64_t count)
{
    Figure digits = figure("%" PRIu64, count), result = {0};
    char *to = result.text;
    for (size_t i = 0, length = strlen(digits.text); i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *to++ = ',';
        *to++ = digits.text[i];
    }
    return result;
}

Figure figure_share(uint64_t part, uint64_t total)
{
    return figure("%.1f%%", total ? 100.0 * (double)part / (double)total : 0.0);
}

Figure figure_change(uint64_t from, uint64_t to)
{
    if (from == to)
        return figure("0");
    return to > from ? figure("+%s", figure_count(to - from).text)
                     : figure("-%s", figure_count(from - to).text);
}

Figure figure_growth(uint64_t from, uint64_t to)
{
    if (from == to)
        return figure("0.00%%");
    if (!from)
        return figure("new");
    double percent = 100.0 * (double)(to > from ? to - from : from - to) / (double)from;
    // A change that is real is never shown as none.
    int decimals = 2;
    for (double shown = 0.01; percent < shown; shown /= 10)
        decimals++;
    return figure("%c%.*f%%", to > from ? '+' : '-', decimals, percent);
}

Figure figure_mean(uint64_t sum, uint64_t occasions)
{
    if (!occasions)
        return figure("-");
    if (sum % occasions == 0)
        return figure_count(sum / occasions);
    unsigned tenths = (unsigned)(10.0 * (double)(sum % occasions) / (double)occasions + 0.5);
    return figure("%s.%u", figure_count(sum / occasions + tenths / 10).text, tenths % 10);
}

Figure figure_address(uint64_t address) { return figure("0x%" PRIx64, address); }

Figure figure_rest(size_t count, const char *noun)
{
    return figure("(%s more %s%s)", figure_count(count).text, noun, plural(count));
}

const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

// Format characters include those that reverse the direction of what follows.
static bool is_control(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_safe(const char *text)
{
    GString *safe = g_string_sized_new(strlen(text));
    while (*text) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(safe, *text++);
            continue;
        }
        gunichar character = g_utf8_get_char_validated(text, -1);
        if (character < 0x80 || !g_unichar_validate(character)) {
            g_string_append_printf(safe, "\\x%02x", (uint8_t)*text++);
            continue;
        }
        if (is_control(character))
            g_string_append_printf(safe, "\\u%04x", character);
        else
            g_string_append_unichar(safe, character);
        text = g_utf8_next_char(text);
    }
    return g_string_free(safe, false);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character < 0x80)
            width++;
        else if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

Style style_of_share(uint64_t part, uint64_t total)
{
    double percent = total ? 100.0 * (double)part / (double)total : 0;
    return percent >= HOT_PERCENT ? STYLE_HOT : percent >= WARM_PERCENT ? STYLE_WARM : STYLE_PLAIN;
}

Printer printer_for(FILE *file)
{
    const char *refusal = g_getenv("NO_COLOR");
    bool dumb = g_strcmp0(g_getenv("TERM"), "dumb") == 0;
    return (Printer){g_string_new(NULL), isatty(fileno(file)) && !(refusal && *refusal) && !dumb};
}

void printer_clear(Printer *printer) { g_string_free(g_steal_pointer(&printer->text), true); }

void print_styled(Printer *printer, Style style, const char *safe)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",  [STYLE_DIM] = "2",   [STYLE_HOT] = "31",
        [STYLE_WARM] = "33", [STYLE_GOOD] = "32",
    };
    if (printer->colour && style != STYLE_PLAIN)
        g_string_append_printf(printer->text, "\033[%sm%s\033[0m", codes[style], safe);
    else
        g_string_append(printer->text, safe);
}

void print_line(Printer *printer, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = text_safe(line);
    print_styled(printer, style, safe);
    print_gap(printer);
}

void print_gap(Printer *printer) { g_string_append_c(printer->text, '\n'); }

bool refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error,
                      g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

void add_sentence(GPtrArray *sentences, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(sentences, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

char **sentences_end(GPtrArray *sentences)
{
    g_ptr_array_add(sentences, NULL);
    return (char **)g_ptr_array_free(sentences, false);
}

// Text for people: figures, colour, and names made safe for a terminal.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Returned by value, so that `figure_count(n).text` can be passed straight to a function.
typedef struct Figure {
    char text[40];
} Figure;

Figure figure_count(uint64_t count);                  // "1,234,567"
Figure figure_share(uint64_t part, uint64_t total);   // "12.3%"
Figure figure_change(uint64_t from, uint64_t to);     // "+1,234", "-5", "0"
Figure figure_growth(uint64_t from, uint64_t to);     // "+0.12%", or "new" if from is 0
Figure figure_mean(uint64_t sum, uint64_t occasions); // "1,234", "2.5"
Figure figure_address(uint64_t address);              // "0x140001000"
Figure figure_rest(size_t count, const char *noun);   // "(3 more functions)"

// "" for a count of 1, else "s".
const char *plural(uint64_t count);

// Valid UTF-8 in which control characters and stray bytes are spelled \xNN or \uNNNN.
char *text_safe(const char *text);

// The columns that valid UTF-8 takes on a terminal.
size_t text_width(const char *text);

typedef enum Style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_HOT, STYLE_WARM, STYLE_GOOD } Style;

// STYLE_HOT or STYLE_WARM for a large part of total, else STYLE_PLAIN.
Style style_of_share(uint64_t part, uint64_t total);

// Text on its way to a terminal or a file.
typedef struct Printer {
    GString *text;
    bool colour;
} Printer;

// An empty printer that uses colour if file is a terminal and NO_COLOR is unset or empty.
Printer printer_for(FILE *file);
void printer_clear(Printer *printer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Printer, printer_clear)

// Appends the formatted text, made safe, and a newline.
void print_line(Printer *printer, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void print_gap(Printer *printer);

// Appends text that is safe already, with no newline.
void print_styled(Printer *printer, Style style, const char *safe);

// Sets error to the formatted message, and returns false.
bool refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Adds the formatted text to an array that has no free function.
void add_sentence(GPtrArray *sentences, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Turns such an array into a vector for g_strfreev().
char **sentences_end(GPtrArray *sentences);

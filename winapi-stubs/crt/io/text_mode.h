// Text mode's translation between a file's bytes and the program's. It needs no guest.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In the last two, the program's side is UTF-16.
typedef enum TextMode { MODE_BINARY, MODE_TEXT, MODE_UTF8, MODE_UTF16 } TextMode;

static inline bool mode_is_wide(TextMode mode) { return mode >= MODE_UTF8; }

typedef enum ReadStop {
    STOP_DONE,       // the input is used up, or the output is full
    STOP_INCOMPLETE, // it takes more input to tell what comes next
    STOP_CTRL_Z,
} ReadStop;

typedef struct Translation {
    size_t used, made;
    ReadStop stop;
} Translation;

// From the file. With at_end, no more input will come. If out is NULL it only counts.
Translation text_mode_read(TextMode mode, const uint8_t *in, size_t size, bool at_end, uint8_t *out,
                           size_t room);

// To the file; out must have room for twice the size. Returns how many bytes it made.
size_t text_mode_write(TextMode mode, const uint8_t *in, size_t size, uint8_t *out);

// Reads one character of count > 0 UTF-16 units and returns how many it took. A lone surrogate
// stands for itself.
unsigned utf16_read(const uint8_t *in, size_t count, uint32_t *character);
// Writes up to four bytes, and returns how many units they are.
unsigned utf16_write(uint32_t character, uint8_t *out);

static inline bool is_high_surrogate(unsigned unit) { return (unit & ~0x3ffU) == 0xd800; }

// Translates line ends, Ctrl-Z and encodings for files in text mode.
#include "winapi-stubs/crt/io/text_mode.h"

#include <glib.h>
#include <string.h>

enum { CTRL_Z = 0x1a, REPLACEMENT = 0xfffd, FIRST_SUPPLEMENTARY = 0x10000, MAX_CHARACTER = 4 };

unsigned utf16_read(const uint8_t *in, size_t count, uint32_t *character)
{
    *character = in[0] | in[1] << 8;
    unsigned low = count > 1 ? in[2] | in[3] << 8 : 0;
    if (!is_high_surrogate(*character) || (low & ~0x3ffU) != 0xdc00)
        return 1;
    *character = FIRST_SUPPLEMENTARY + ((*character & 0x3ff) << 10 | (low & 0x3ff));
    return 2;
}

unsigned utf16_write(uint32_t character, uint8_t *out)
{
    uint32_t above = character - FIRST_SUPPLEMENTARY;
    bool pair = character >= FIRST_SUPPLEMENTARY;
    const uint16_t units[] = {pair ? 0xd800 | above >> 10 : character, 0xdc00 | (above & 0x3ff)};
    memcpy(out, units, pair ? 4 : 2);
    return pair ? 2 : 1;
}

// Returns how many of the file's bytes the next character takes; 0 if it is cut short.
static size_t decode(TextMode mode, const uint8_t *in, size_t size, bool at_end,
                     uint32_t *character)
{
    if (size < (mode == MODE_UTF16 ? 2U : 1U))
        return 0;
    *character = mode == MODE_UTF16 ? in[0] | in[1] << 8 : in[0];
    if (mode != MODE_UTF8 || in[0] < 0x80)
        return mode == MODE_UTF16 ? 2 : 1;
    *character = g_utf8_get_char_validated((const char *)in, MIN(size, MAX_CHARACTER));
    if (*character == (gunichar)-2 && !at_end && size < MAX_CHARACTER)
        return 0;
    if (*character < (gunichar)-2)
        return g_utf8_skip[in[0]];
    *character = REPLACEMENT;
    return 1;
}

// Copies narrow text up to the first byte that needs a closer look.
static void copy_plain(const uint8_t *in, size_t size, uint8_t *out, size_t room, Translation *done)
{
    const uint8_t *start = in + done->used;
    size_t count = MIN(size - done->used, room - done->made);
    const uint8_t *special = memchr(start, '\r', count);
    count = special ? (size_t)(special - start) : count;
    special = memchr(start, CTRL_Z, count);
    count = special ? (size_t)(special - start) : count;
    if (out)
        memcpy(out + done->made, start, count);
    done->used += count;
    done->made += count;
}

Translation text_mode_read(TextMode mode, const uint8_t *in, size_t size, bool at_end, uint8_t *out,
                           size_t room)
{
    Translation done = {0};
    while (done.used < size) {
        if (mode == MODE_TEXT)
            copy_plain(in, size, out, room, &done);
        if (done.used == size || done.made == room)
            break;
        uint32_t character = 0, next = 0;
        size_t left = size - done.used;
        size_t taken = decode(mode, in + done.used, left, at_end, &character);
        size_t after =
            character == '\r' ? decode(mode, in + done.used + taken, left - taken, true, &next) : 0;
        if (!taken || (character == '\r' && !after && !at_end))
            return (Translation){done.used, done.made, STOP_INCOMPLETE};
        if (character == CTRL_Z)
            return (Translation){done.used, done.made, STOP_CTRL_Z};
        if (next == '\n') {
            character = next;
            taken += after;
        }

        uint8_t bytes[MAX_CHARACTER] = {(uint8_t)character};
        size_t made = mode_is_wide(mode) ? 2 * utf16_write(character, bytes) : 1;
        if (made > room - done.made && (done.made > 0 || room < 2))
            break;
        if (made > room) // it would never fit
            made = 2 * (size_t)utf16_write(REPLACEMENT, bytes);
        if (out)
            memcpy(out + done.made, bytes, made);
        done.used += taken;
        done.made += made;
    }
    return done;
}

static size_t write_narrow(const uint8_t *in, size_t size, uint8_t *out)
{
    uint8_t *next = out;
    for (const uint8_t *end = in + size, *feed; in < end; in = feed + 1) {
        feed = memchr(in, '\n', end - in);
        next = mempcpy(next, in, (feed ? feed : end) - in);
        if (!feed)
            break;
        next = mempcpy(next, "\r\n", 2);
    }
    return next - out;
}

static size_t encode(TextMode mode, uint32_t character, uint8_t *out)
{
    if (mode == MODE_UTF16)
        return 2 * (size_t)utf16_write(character, out);
    return g_unichar_to_utf8(g_unichar_validate(character) ? character : REPLACEMENT, (char *)out);
}

size_t text_mode_write(TextMode mode, const uint8_t *in, size_t size, uint8_t *out)
{
    if (!mode_is_wide(mode))
        return write_narrow(in, size, out);
    size_t made = 0;
    for (size_t at = 0, count = size / 2; at < count;) {
        uint32_t character;
        at += utf16_read(in + 2 * at, count - at, &character);
        if (character == '\n')
            made += encode(mode, '\r', out + made);
        made += encode(mode, character, out + made);
    }
    return made;
}

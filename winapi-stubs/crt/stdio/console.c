// The functions of conio.h, on the devices CONIN$ and CONOUT$.
#include "winapi-stubs/crt/stdio/console.h"

typedef struct Console {
    Handle input, output;
    bool has_unit; // one was put back, or is the second half of a character
    uint16_t unit;
} Console;
PROCESS_STATE(Console, console_of, NULL)

static Handle device(Call *call, Handle *handle, const char *name)
{
    FileOpening opening = {
        GENERIC_READ | GENERIC_WRITE, FILE_SHARE_ALL, OPEN_EXISTING, 0, 0, false};
    if (!*handle && file_open(call, name, &opening, handle))
        *handle = 0;
    return *handle;
}

bool console_put_text(Call *call, Units text)
{
    Handle output = device(call, &console_of(call->process)->output, "CONOUT$");
    const void *data = text.data;
    size_t size = text.count;
    if (text.wide) {
        uint8_t *converted = call_alloc(call, 4 * text.count);
        size = text_mode_write(MODE_UTF8, text.data, 2 * text.count, converted);
        data = converted;
    }
    uint32_t done = 0;
    bool written = !file_write(call, output, data, MIN(size, INT32_MAX), &done);
    call->bytes += done;
    return written;
}

static int get_byte(Call *call)
{
    uint8_t byte;
    uint32_t done;
    Handle input = device(call, &console_of(call->process)->input, "CONIN$");
    return !file_read(call, input, &byte, 1, &done) && done ? byte : CRT_EOF;
}

bool console_unget_unit(Call *call, unsigned unit)
{
    Console *console = console_of(call->process);
    if (console->has_unit)
        return false;
    console->has_unit = true;
    console->unit = (uint16_t)unit;
    return true;
}

int console_get_unit(Call *call, bool wide)
{
    Console *console = console_of(call->process);
    if (console->has_unit) {
        console->has_unit = false;
        return console->unit;
    }
    uint8_t bytes[4];
    uint16_t units[2];
    for (size_t count = 0; count < sizeof bytes;) {
        int byte = get_byte(call);
        if (!wide || byte < 0x80)
            return byte;
        bytes[count++] = (uint8_t)byte;
        size_t made =
            text_mode_read(MODE_UTF8, bytes, count, false, (uint8_t *)units, sizeof units).made;
        if (made == sizeof units)
            console_unget_unit(call, units[1]);
        if (made)
            return units[0];
    }
    return CRT_EOF;
}

static Int failure(const Call *call) { return call->wide ? CRT_WEOF : CRT_EOF; }

API_PAIR(CDECL, Int, _putch, _putwch, (Int, character))
{
    uint16_t unit = call->wide ? (uint16_t)character : (uint8_t)character;
    return console_put_text(call, (Units){&unit, 1, call->wide}) ? unit : failure(call);
}

API_PAIR(CDECL, Int, _cputs, _cputws, (Str, text))
{
    if (!text)
        return crt_fail_invalid(call);
    return console_put_text(call, units_in(call, text, call->wide, INT32_MAX)) ? 0 : -1;
}

// The Enter key is a carriage return.
API_PAIR(CDECL, Int, _getch, _getwch)
{
    int unit = console_get_unit(call, call->wide);
    return unit == CRT_EOF ? failure(call) : unit == '\n' ? '\r' : unit;
}

API_PAIR(CDECL, Int, _getche, _getwche)
{
    Int unit = API_BODY(_getch)(call);
    return unit == failure(call) ? unit : API_BODY(_putch)(call, unit);
}

API_PAIR(CDECL, Int, _ungetch, _ungetwch, (Int, character))
{
    unsigned unit = call->wide ? (uint16_t)character : (uint8_t)character;
    bool valid = call->wide ? unit != CRT_WEOF : character != CRT_EOF;
    return valid && console_unget_unit(call, unit) ? (Int)unit : failure(call);
}

// Whether the user has typed ahead would differ from run to run, so they never have.
API(CDECL, Int, _kbhit) { return console_of(call->process)->has_unit; }

API_PAIR(CDECL, Int, _cgets_s, _cgetws_s, (Ptr, buffer), (Word, capacity), (Ptr, count))
{
    if (!buffer || !capacity || !count)
        return crt_invalid(call, CRT_EINVAL);
    Word length = 0;
    while (length + 1 < capacity) {
        int unit = console_get_unit(call, call->wide);
        if (unit == CRT_EOF || unit == '\n')
            break;
        if (unit != '\r')
            text_set_unit(call, buffer, length++, call->wide, unit);
    }
    text_set_unit(call, buffer, length, call->wide, 0);
    guest_set_word(call, count, length);
    return 0;
}

// The buffer's first unit is its capacity, and the second gets the length of the text after them.
API_PAIR(CDECL, Ptr, _cgets, _cgetws, (Ptr, buffer))
{
    Ptr text = buffer + 2 * unit_size(call->wide), count = call_stack_alloc(call, sizeof(Word));
    if (API_BODY(_cgets_s)(call, text, buffer ? text_unit(call, buffer, 0, call->wide) : 0, count))
        return 0;
    text_set_unit(call, buffer, 1, call->wide, guest_word(call, count));
    return text;
}

API_ALIAS("_putch_nolock", "_putch")
API_ALIAS("_putwch_nolock", "_putwch")
API_ALIAS("_getch_nolock", "_getch")
API_ALIAS("_getwch_nolock", "_getwch")
API_ALIAS("_getche_nolock", "_getche")
API_ALIAS("_getwche_nolock", "_getwche")
API_ALIAS("_ungetch_nolock", "_ungetch")
API_ALIAS("_ungetwch_nolock", "_ungetwch")

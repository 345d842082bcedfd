// Unformatted input: characters, lines and blocks.
#include "winapi-stubs/crt/stdio/stream.h"

static Ptr standard_input(Call *call) { return stream_standard(call, STANDARD_INPUT); }
static Int end_of_file(const Call *call) { return call->wide ? CRT_WEOF : CRT_EOF; }

API_PAIR(CDECL, Int, fgetc, fgetwc, (Ptr, file))
{
    Stream stream;
    if (!stream_get(call, file, &stream))
        return end_of_file(call);
    return call->wide ? stream_get_unit(&stream, true) & CRT_WEOF : stream_get_byte(&stream);
}

API_PAIR(CDECL, Int, getchar, getwchar) { return API_BODY(fgetc)(call, standard_input(call)); }

// The getc macro calls this when the buffer is empty.
API_PAIR(CDECL, Int, _filbuf, _filwbuf, (Ptr, file)) { return API_BODY(fgetc)(call, file); }

API_PAIR(CDECL, Int, ungetc, ungetwc, (Int, character), (Ptr, file))
{
    Stream stream;
    unsigned unit = call->wide ? (uint16_t)character : (uint8_t)character;
    bool done = stream_get(call, file, &stream) &&
                (call->wide ? unit != CRT_WEOF : character != CRT_EOF) &&
                stream_unget_unit(&stream, unit, call->wide);
    return done ? (Int)unit : end_of_file(call);
}

API(CDECL, Int, _getw, (Ptr, file))
{
    Stream stream;
    Ptr value = call_stack_alloc(call, sizeof(Int));
    bool done =
        stream_get(call, file, &stream) && stream_read(&stream, value, sizeof(Int)) == sizeof(Int);
    return done ? (Int)guest_u32(call, value) : CRT_EOF;
}

static uint64_t read_narrow_line(const Stream *stream, Ptr buffer, uint64_t limit)
{
    Call *call = stream->call;
    uint64_t length = 0;
    for (const char *feed = NULL; !feed && length < limit;) {
        if ((!stream_left(stream) || !stream_is(stream, STREAM_READING)) && !stream_fill(stream))
            break;
        uint32_t part = MIN(limit - length, stream_left(stream));
        const char *start = guest_view(call, stream_next(stream), part);
        feed = memchr(start, '\n', part);
        part = feed ? feed + 1 - start : part;
        memmove(guest_writable(call, buffer + length, part), start, part);
        stream_advance(stream, part);
        length += part;
    }
    call->bytes += length;
    return length;
}

// Reads up to limit units, as far as a line feed. Returns how many.
static uint64_t read_line(const Stream *stream, Ptr buffer, uint64_t limit)
{
    if (!stream->call->wide)
        return read_narrow_line(stream, buffer, limit);
    uint64_t length = 0;
    for (int unit = 0; unit != '\n' && length < limit; length++) {
        unit = stream_get_unit(stream, true);
        if (unit == CRT_EOF)
            break;
        text_set_unit(stream->call, buffer, length, true, unit);
    }
    return length;
}

API_PAIR(CDECL, Ptr, fgets, fgetws, (Ptr, buffer), (Int, capacity), (Ptr, file))
{
    Stream stream;
    bool valid = capacity == 0 || (capacity > 0 && buffer);
    if (!stream_get(call, valid ? file : 0, &stream) || capacity == 0)
        return 0;
    uint64_t length = read_line(&stream, buffer, capacity - 1);
    if (length == 0 && capacity > 1)
        return 0;
    text_set_unit(call, buffer, length, call->wide, 0);
    return buffer;
}

API_PAIR(CDECL, Ptr, gets_s, _getws_s, (Ptr, buffer), (Word, capacity))
{
    Stream stream;
    if (!stream_get(call, buffer && capacity ? standard_input(call) : 0, &stream))
        return 0;
    uint64_t length = read_line(&stream, buffer, capacity);
    if (length == 0)
        return 0;
    length -= text_unit(call, buffer, length - 1, call->wide) == '\n';
    if (length < capacity) {
        text_set_unit(call, buffer, length, call->wide, 0);
        return buffer;
    }
    for (int unit = 0; unit != '\n' && unit != CRT_EOF;)
        unit = stream_get_unit(&stream, call->wide);
    text_set_unit(call, buffer, 0, call->wide, 0);
    crt_invalid(call, CRT_ERANGE);
    return 0;
}

API_PAIR(CDECL, Ptr, gets, _getws, (Ptr, buffer))
{
    return API_BODY(gets_s)(call, buffer, UINT64_MAX);
}

API(CDECL, Word, fread, (Ptr, buffer), (Word, size), (Word, count), (Ptr, file))
{
    Stream stream;
    Word total;
    bool overflows = __builtin_mul_overflow(size, count, &total);
    if (!size || !count || !stream_get(call, buffer && !overflows ? file : 0, &stream))
        return 0;
    uint64_t done = stream_read(&stream, buffer, total);
    return done == total ? count : done / size;
}

API(CDECL, Word, fread_s, (Ptr, buffer), (Word, capacity), (Word, size), (Word, count), (Ptr, file))
{
    if (!size || count <= capacity / size)
        return API_BODY(fread)(call, buffer, size, count, file);
    // Asking for too much is an error only if the file has that much.
    Word done = API_BODY(fread)(call, buffer, 1, capacity, file);
    if (done < capacity || API_BODY(fgetc)(call, file) == CRT_EOF)
        return done / size;
    guest_zero(call, buffer, capacity);
    crt_invalid(call, CRT_ERANGE);
    return 0;
}

API_ALIAS("getc", "fgetc")
API_ALIAS("getwc", "fgetwc")
API_ALIAS("_fgetchar", "getchar")
API_ALIAS("_fgetwchar", "getwchar")
API_ALIAS("_fgetc_nolock", "fgetc")
API_ALIAS("_getc_nolock", "fgetc")
API_ALIAS("_fgetwc_nolock", "fgetwc")
API_ALIAS("_getwc_nolock", "fgetwc")
API_ALIAS("_ungetc_nolock", "ungetc")
API_ALIAS("_ungetwc_nolock", "ungetwc")
API_ALIAS("_fread_nolock", "fread")
API_ALIAS("_fread_nolock_s", "fread_s")

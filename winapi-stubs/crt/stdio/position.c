// A stream's position in its file.
#include "winapi-stubs/crt/stdio/stream.h"

// How many bytes of the file the waiting output will become.
static uint64_t waiting_in_file(const Stream *stream, TextMode mode)
{
    uint32_t waiting = stream_waiting(stream);
    if (mode == MODE_BINARY)
        return waiting;
    const uint8_t *data = guest_view(stream->call, stream_base(stream), waiting);
    return text_mode_write(mode, data, waiting, call_alloc(stream->call, 2 * (size_t)waiting));
}

static int64_t tell(const Stream *stream)
{
    Call *call = stream->call;
    Descriptor *descriptor = descriptor_get(call, stream_fd(stream));
    if (!descriptor)
        return -1;
    if (!stream_waiting(stream))
        return descriptor_tell_before(call, descriptor,
                                      stream_is(stream, STREAM_READING) ? stream_left(stream) : 0);
    int64_t start =
        descriptor_seek(call, descriptor, 0, descriptor->append ? FILE_END : FILE_CURRENT);
    return start < 0 ? -1 : (int64_t)(start + waiting_in_file(stream, descriptor->mode));
}

API(CDECL, Int64, _ftelli64, (Ptr, file))
{
    Stream stream;
    return stream_get(call, file, &stream) ? tell(&stream) : -1;
}

API(CDECL, Int, ftell, (Ptr, file))
{
    int64_t position = API_BODY(_ftelli64)(call, file);
    return position > INT32_MAX ? crt_fail(call, CRT_EINVAL) : (Int)position;
}

API(CDECL, Int, _fseeki64, (Ptr, file), (Int64, distance), (Uint, origin))
{
    Stream stream;
    if (!stream_get(call, origin <= FILE_END ? file : 0, &stream))
        return -1;
    if (!stream_is_open(&stream))
        return crt_fail(call, CRT_EINVAL);
    if (origin == FILE_CURRENT) {
        int64_t position = tell(&stream);
        if (position < 0)
            return -1;
        distance = (int64_t)((uint64_t)distance + position);
        origin = FILE_BEGIN;
    }
    stream_mark(&stream, STREAM_EOF, false);
    stream_flush(&stream);
    Descriptor *descriptor = descriptor_get(call, stream_fd(&stream));
    return descriptor && descriptor_seek(call, descriptor, distance, (int)origin) >= 0 ? 0 : -1;
}

API(CDECL, Int, fseek, (Ptr, file), (Int, distance), (Uint, origin))
{
    return API_BODY(_fseeki64)(call, file, distance, origin);
}

API(CDECL, Void, rewind, (Ptr, file))
{
    Stream stream;
    if (!stream_get(call, file, &stream))
        return;
    API_BODY(_fseeki64)(call, file, 0, FILE_BEGIN);
    stream_mark(&stream, STREAM_ERROR, false);
}

API(CDECL, Int, fgetpos, (Ptr, file), (Ptr, result))
{
    if (!result)
        return crt_fail_invalid(call);
    int64_t position = API_BODY(_ftelli64)(call, file);
    guest_set_u64(call, result, position);
    return position < 0 ? -1 : 0;
}

API(CDECL, Int, fsetpos, (Ptr, file), (Ptr, position))
{
    if (!position)
        return crt_fail_invalid(call);
    return API_BODY(_fseeki64)(call, file, (int64_t)guest_u64(call, position), FILE_BEGIN);
}

API_ALIAS("_ftell_nolock", "ftell")
API_ALIAS("_ftelli64_nolock", "_ftelli64")
API_ALIAS("_fseek_nolock", "fseek")
API_ALIAS("_fseeki64_nolock", "_fseeki64")

// The PathCch functions, which work on the text of paths alone.
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/hresult.h"
#include "winapi-stubs/pathcch/path_text.h"

enum { PATHCCH_MAX_CCH = 0x8000 };

static uint32_t give_path(Call *call, Ptr buffer, Word capacity, const char *path)
{
    if (!buffer || capacity == 0 || capacity > PATHCCH_MAX_CCH)
        return E_INVALIDARG;
    if (text_out(call, buffer, capacity, path, true) < capacity)
        return S_OK;
    guest_set_u16(call, buffer, 0);
    return HRESULT_FROM_WIN32(ERROR_INSUFFICIENT_BUFFER);
}

API_WIDE(WINAPI, Uint, PathCchCombineEx, (Ptr, buffer), (Word, capacity), (Text, first),
         (Text, more), (Uint, flags))
{
    if (!first && !more)
        return E_INVALIDARG;
    return give_path(call, buffer, capacity, path_text_combine(call, first, more));
}

API_WIDE(WINAPI, Uint, PathCchCombine, (Ptr, buffer), (Word, capacity), (Text, first), (Text, more))
{
    return API_BODY(PathCchCombineEx)(call, buffer, capacity, first, more, 0);
}

API_WIDE(WINAPI, Uint, PathCchCanonicalizeEx, (Ptr, buffer), (Word, capacity), (Text, path),
         (Uint, flags))
{
    return API_BODY(PathCchCombineEx)(call, buffer, capacity, path, NULL, flags);
}

API_WIDE(WINAPI, Uint, PathCchCanonicalize, (Ptr, buffer), (Word, capacity), (Text, path))
{
    return API_BODY(PathCchCombineEx)(call, buffer, capacity, path, NULL, 0);
}

API_WIDE(WINAPI, Uint, PathCchAppendEx, (Str, path), (Word, capacity), (Text, more), (Uint, flags))
{
    if (more && path_text_root(more) == 1)
        more++;
    return API_BODY(PathCchCombineEx)(call, path, capacity, text_in(call, path, true), more, flags);
}

API_WIDE(WINAPI, Uint, PathCchAppend, (Str, path), (Word, capacity), (Text, more))
{
    return API_BODY(PathCchAppendEx)(call, path, capacity, more, 0);
}

API_WIDE(WINAPI, Uint, PathCchSkipRoot, (Str, path), (Ptr, rest))
{
    const char *text = text_in(call, path, true);
    if (!text || !rest || !path_text_root(text))
        return E_INVALIDARG;
    guest_set_word(call, rest, path_text_address(call, path, text, path_text_root(text)));
    return S_OK;
}

API_WIDE(WINAPI, Uint, PathCchRemoveFileSpec, (Str, path), (Word, capacity))
{
    char *text = text_in(call, path, true);
    if (!text)
        return E_INVALIDARG;
    return path_text_remove_name(text) ? give_path(call, path, capacity, text) : S_FALSE;
}

API_WIDE(WINAPI, Uint, PathCchAddBackslash, (Str, path), (Word, capacity))
{
    const char *text = text_in(call, path, true);
    if (!text)
        return E_INVALIDARG;
    if (!*text || g_str_has_suffix(text, "\\"))
        return S_FALSE;
    return give_path(call, path, capacity, call_printf(call, "%s\\", text));
}

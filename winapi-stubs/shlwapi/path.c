// shlwapi's everyday functions on paths and strings.
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/files/tree.h"
#include "winapi-stubs/kernel32/unicode.h"
#include "winapi-stubs/pathcch/path_text.h"

enum { PATH_UNITS = 260 };

static bool give_path(Call *call, Ptr buffer, const char *path)
{
    if (text_out(call, buffer, PATH_UNITS, path, call->wide) < PATH_UNITS)
        return true;
    text_set_unit(call, buffer, 0, call->wide, 0);
    return false;
}

// A null path reads as an empty one.
static char *path_in(Call *call, Ptr path)
{
    return path ? text_in(call, path, call->wide) : call_alloc(call, 1);
}

static size_t name_offset(const char *path)
{
    size_t name = 0;
    for (size_t i = 0; path[i] && path[i + 1]; i++)
        if (strchr("\\/:", path[i]) && !strchr("\\/", path[i + 1]))
            name = i + 1;
    return name;
}

static size_t extension_offset(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strpbrk(dot, "\\ ") ? (size_t)(dot - path) : strlen(path);
}

API_AW(WINAPI, Ptr, PathCombine, (Ptr, buffer), (Text, first), (Text, more))
{
    return buffer && (first || more) &&
                   give_path(call, buffer, path_text_combine(call, first, more))
               ? buffer
               : 0;
}

API_AW(WINAPI, Bool, PathCanonicalize, (Ptr, buffer), (Text, path))
{
    return API_BODY(PathCombine)(call, buffer, path, NULL) != 0;
}

API_AW(WINAPI, Bool, PathAppend, (Str, path), (Text, more))
{
    return more && API_BODY(PathCombine)(call, path, path_in(call, path),
                                         more + (path_text_root(more) == 1));
}

API_AW(WINAPI, Ptr, PathAddBackslash, (Str, path))
{
    const char *text = path_in(call, path);
    if (*text && !g_str_has_suffix(text, "\\"))
        text = call_printf(call, "%s\\", text);
    bool fits = path && text_out(call, path, PATH_UNITS, text, call->wide) < PATH_UNITS;
    return fits ? path_text_address(call, path, text, strlen(text)) : 0;
}

API_AW(WINAPI, Bool, PathRemoveFileSpec, (Str, path))
{
    char *text = path_in(call, path);
    return path_text_remove_name(text) && give_path(call, path, text);
}

API_AW(WINAPI, Str, PathFindFileName, (Str, path))
{
    const char *text = path_in(call, path);
    return path_text_address(call, path, text, name_offset(text));
}

API_AW(WINAPI, Str, PathFindExtension, (Str, path))
{
    const char *text = path_in(call, path);
    return path_text_address(call, path, text, extension_offset(text));
}

API_AW(WINAPI, Void, PathRemoveExtension, (Str, path))
{
    if (path)
        text_set_unit(call, API_BODY(PathFindExtension)(call, path), 0, call->wide, 0);
}

API_AW(WINAPI, Void, PathStripPath, (Str, path))
{
    const char *text = path_in(call, path);
    if (path)
        text_out(call, path, UINT32_MAX, text + name_offset(text), call->wide);
}

API_AW(WINAPI, Bool, PathIsRelative, (Text, path)) { return !path || !path_text_root(path); }
API_AW(WINAPI, Bool, PathIsUNC, (Text, path)) { return path && g_str_has_prefix(path, "\\\\"); }

// The prefix must end where a name does.
API_AW(WINAPI, Bool, PathIsPrefix, (Text, prefix), (Text, path))
{
    size_t length = prefix ? strlen(prefix) : 0;
    if (!length || !path || strlen(path) < length)
        return false;
    bool whole = !path[length] || path[length] == '\\' || length == path_text_root(path);
    return whole &&
           unicode_compare_names(prefix, call_keep(call, g_strndup(path, length), g_free)) == 0;
}

API_AW(WINAPI, Bool, PathFileExists, (Text, path))
{
    uint32_t error = path ? tree_info(call, path, &(FileInfo){0}) : ERROR_INVALID_PARAMETER;
    return !error || fail(call, error);
}

API_AW(WINAPI, Uint, PathIsDirectory, (Text, path))
{
    FileInfo info;
    return path && !tree_info(call, path, &info) ? info.attributes & FILE_ATTRIBUTE_DIRECTORY : 0;
}

static char *upper_case(Call *call, const char *text)
{
    return call_keep(call, g_string_free(unicode_map(text, strlen(text), unicode_upper), false),
                     g_free);
}

API_AW(WINAPI, Bool, PathMatchSpec, (Text, path), (Text, patterns))
{
    if (!path || !patterns)
        return false;
    const char *name = upper_case(call, call_keep(call, g_utf8_make_valid(path, -1), g_free));
    g_auto(GStrv) list = g_strsplit(
        upper_case(call, call_keep(call, g_utf8_make_valid(patterns, -1), g_free)), ";", -1);
    for (char **pattern = list; *pattern; pattern++)
        if (g_str_equal(g_strchug(*pattern), "*.*") || g_pattern_match_simple(*pattern, name))
            return true;
    return false;
}

API_AW(WINAPI, Str, StrStrI, (Str, text), (Text, sought))
{
    const char *upper = upper_case(call, path_in(call, text));
    const char *found = sought && *sought ? strstr(upper, upper_case(call, sought)) : NULL;
    return found ? path_text_address(call, text, upper, found - upper) : 0;
}

API_FORWARD("StrCmpW", "kernel32", "lstrcmpW")
API_FORWARD("StrCmpIW", "kernel32", "lstrcmpiW")

API_WIDE(WINAPI, Int, StrCmpLogicalW, (Str, first), (Str, second))
{
    const char *a = path_in(call, first), *b = path_in(call, second);
    return unicode_collate(a, strlen(a), b, strlen(b), NORM_IGNORECASE | SORT_DIGITSASNUMBERS);
}

// Version resources are not read: every file answers as one that has none.
#include "winapi-stubs/core/api.h"

API_AW(WINAPI, Uint, GetFileVersionInfoSize, (Str, path), (Ptr, unused))
{
    guest_out_u32(call, unused, 0);
    return fail(call, ERROR_RESOURCE_TYPE_NOT_FOUND);
}

API_AW(WINAPI, Bool, GetFileVersionInfo, (Str, path), (Uint, unused), (Uint, capacity),
       (Ptr, buffer))
{
    return fail(call, ERROR_RESOURCE_TYPE_NOT_FOUND);
}

// Certificate stores, none of which the user may open.
#include "winapi-stubs/core/api.h"

API(WINAPI, Ptr, CertOpenStore, (Ptr, provider), (Uint, encoding), (Handle, crypt_provider),
    (Uint, flags), (Ptr, parameter))
{
    return fail(call, ERROR_ACCESS_DENIED);
}

API_AW(WINAPI, Ptr, CertOpenSystemStore, (Handle, crypt_provider), (Str, name))
{
    return fail(call, ERROR_ACCESS_DENIED);
}
API(WINAPI, Bool, CertCloseStore, (Ptr, store), (Uint, flags))
{
    return !store || fail(call, ERROR_INVALID_HANDLE);
}

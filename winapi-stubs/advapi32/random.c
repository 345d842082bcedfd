// CryptoAPI's providers, which give random bytes and nothing else.
#include "winapi-stubs/bcryptprimitives/random.h"
#include "winapi-stubs/core/api.h"

static const ObjectType provider_type = {.name = "CryptProvider"};

API_AW(WINAPI, Bool, CryptAcquireContext, (Ptr, result), (Str, container), (Str, provider),
       (Uint, type), (Uint, flags))
{
    guest_set_word(call, result, 0);
    Handle handle = handle_open(call->process, object_new(&provider_type, sizeof(Object)), 0);
    guest_set_word(call, result, handle);
    return handle || fail(call, ERROR_NOT_ENOUGH_MEMORY);
}

API(WINAPI, Bool, CryptReleaseContext, (Handle, provider), (Uint, flags))
{
    return handle_object(call, provider, &provider_type) && handle_close(call, provider);
}

API(WINAPI, Bool, SystemFunction036, (Ptr, buffer), (Uint, size))
{
    random_fill(call, buffer, size);
    return true;
}

API(WINAPI, Bool, CryptGenRandom, (Handle, provider), (Uint, size), (Ptr, buffer))
{
    return handle_object(call, provider, &provider_type) &&
           API_BODY(SystemFunction036)(call, buffer, size);
}

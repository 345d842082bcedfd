// CNG's random number generator, which is its only algorithm here.
#include "winapi-stubs/bcryptprimitives/random.h"
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/ntdll/status.h"

enum { BCRYPT_RNG_ALG_HANDLE = 0x81, BCRYPT_USE_SYSTEM_PREFERRED_RNG = 2 };

API_WIDE(WINAPI, Uint, BCryptOpenAlgorithmProvider, (Ptr, result), (Text, algorithm),
         (Str, implementation), (Uint, flags))
{
    if (!result || !algorithm)
        return status_from_error(ERROR_INVALID_PARAMETER);
    if (!g_str_equal(algorithm, "RNG"))
        call_unsupported(call, "only the RNG algorithm is supported");
    guest_set_word(call, result, BCRYPT_RNG_ALG_HANDLE);
    return 0;
}

API(WINAPI, Uint, BCryptCloseAlgorithmProvider, (Handle, algorithm), (Uint, flags))
{
    return algorithm == BCRYPT_RNG_ALG_HANDLE ? 0 : status_from_error(ERROR_INVALID_HANDLE);
}

API(WINAPI, Uint, BCryptGenRandom, (Handle, algorithm), (Ptr, buffer), (Uint, size), (Uint, flags))
{
    if (algorithm != BCRYPT_RNG_ALG_HANDLE && !(flags & BCRYPT_USE_SYSTEM_PREFERRED_RNG))
        return status_from_error(ERROR_INVALID_HANDLE);
    random_fill(call, buffer, size);
    return 0;
}

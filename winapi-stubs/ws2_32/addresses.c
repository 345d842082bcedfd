// Byte order and addresses as text, which need no network.
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/kernel32/identity.h"
#include "winapi-stubs/ws2_32/winsock.h"

#include <arpa/inet.h>

#undef htonl
#undef htons

API(WINAPI, Uint, htonl, (Uint, value)) { return GUINT32_SWAP_LE_BE(value); }
API(WINAPI, Uint, htons, (Uint, value)) { return GUINT16_SWAP_LE_BE((uint16_t)value); }
API_ALIAS("ntohl", "htonl")
API_ALIAS("ntohs", "htons")

API(WINAPI, Uint, inet_addr, (Text, text)) { return text ? inet_addr(text) : INADDR_NONE; }

typedef struct AddressText {
    Ptr buffer;
} AddressText;

THREAD_STATE(AddressText, address_text, NULL)

API(WINAPI, Str, inet_ntoa, (Uint, address))
{
    Ptr *buffer = &address_text(call->thread)->buffer;
    if (!*buffer)
        *buffer = guest_static(call, INET_ADDRSTRLEN);
    text_out(call, *buffer, INET_ADDRSTRLEN, inet_ntoa((struct in_addr){address}), false);
    return *buffer;
}

// 0, with the last error set, for a family that is not IP.
static size_t address_size(Call *call, int family)
{
    if (family != WSA_AF_INET && family != WSA_AF_INET6)
        return fail(call, WSAEAFNOSUPPORT);
    return family == WSA_AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr);
}

API_PAIR(WINAPI, Int, inet_pton, InetPtonW, (Int, family), (Text, text), (Ptr, result))
{
    size_t size = text ? address_size(call, family) : (size_t)fail(call, WSAEFAULT);
    struct in6_addr address;
    if (!size)
        return SOCKET_ERROR;
    if (inet_pton(family == WSA_AF_INET ? AF_INET : AF_INET6, text, &address) != 1)
        return 0;
    guest_write(call, result, &address, size);
    return 1;
}

API_PAIR(WINAPI, Str, inet_ntop, InetNtopW, (Int, family), (Ptr, given), (Ptr, buffer),
         (Word, capacity))
{
    size_t size = address_size(call, family);
    struct in6_addr address;
    char text[INET6_ADDRSTRLEN];
    if (!size)
        return 0;
    guest_read(call, given, &address, size);
    inet_ntop(family == WSA_AF_INET ? AF_INET : AF_INET6, &address, text, sizeof text);
    bool fits = buffer && text_out(call, buffer, capacity, text, call->wide) < capacity;
    return fits ? buffer : (Ptr)fail(call, ERROR_INVALID_PARAMETER);
}

API_PAIR(WINAPI, Int, gethostname, GetHostNameW, (Ptr, buffer), (Int, capacity))
{
    if (buffer &&
        (int)text_out(call, buffer, MAX(capacity, 0), COMPUTER_NAME, call->wide) < capacity)
        return 0;
    fail(call, WSAEFAULT);
    return SOCKET_ERROR;
}

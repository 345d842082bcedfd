// Winsock starts, but the network is down: no socket opens and no name resolves.
#include "winapi-stubs/core/api.h"
#include "winapi-stubs/ws2_32/winsock.h"

enum { NEWEST_VERSION = 0x0202, DESCRIPTION_BYTES = 257 };

typedef struct Winsock {
    uint64_t starts;
} Winsock;

PROCESS_STATE(Winsock, winsock, NULL)

static int socket_error(Call *call, uint32_t error)
{
    fail(call, winsock(call->process)->starts ? error : WSANOTINITIALISED);
    return SOCKET_ERROR;
}

API(WINAPI, Int, WSAStartup, (Uint, version), (Ptr, data))
{
    uint8_t major = version, minor = version >> 8;
    if (!data)
        return WSAEFAULT;
    guest_zero(call, data, is_x64(call) ? 408 : 400);
    guest_set_u16(call, data, major > 2 || (major == 2 && minor > 2) ? NEWEST_VERSION : version);
    guest_set_u16(call, data + 2, NEWEST_VERSION);
    Ptr description = data + (is_x64(call) ? 16 : 4);
    text_out(call, description, DESCRIPTION_BYTES, "WinSock 2.0", false);
    text_out(call, description + DESCRIPTION_BYTES, DESCRIPTION_BYTES, "Running", false);
    winsock(call->process)->starts += major != 0;
    return major ? 0 : WSAVERNOTSUPPORTED;
}

API(WINAPI, Int, WSACleanup)
{
    if (!winsock(call->process)->starts)
        return socket_error(call, WSANOTINITIALISED);
    winsock(call->process)->starts--;
    return 0;
}

API_FORWARD("WSAGetLastError", "kernel32", "GetLastError")
API_FORWARD("WSASetLastError", "kernel32", "SetLastError")
API_FORWARD("WSACloseEvent", "kernel32", "CloseHandle")
API_FORWARD("WSASetEvent", "kernel32", "SetEvent")
API_FORWARD("WSAResetEvent", "kernel32", "ResetEvent")

API(WINAPI, Sword, socket, (Int, family), (Int, type), (Int, protocol))
{
    call_note(call, "the program asked for a socket; the network is always down under peprof");
    return socket_error(call, WSAENETDOWN);
}

API_AW(WINAPI, Sword, WSASocket, (Int, family), (Int, type), (Int, protocol), (Ptr, information),
       (Uint, group), (Uint, flags))
{
    return API_BODY(socket)(call, family, type, protocol);
}

API(WINAPI, Int, select, (Int, ignored), (Ptr, readable), (Ptr, writable), (Ptr, failed),
    (Ptr, timeout))
{
    return socket_error(call, WSAENETDOWN);
}
API(WINAPI, Int, WSAPoll, (Ptr, sockets), (Uint, count), (Int, timeout))
{
    return socket_error(call, WSAENETDOWN);
}
API_AW(WINAPI, Int, WSAEnumProtocols, (Ptr, protocols), (Ptr, buffer), (Ptr, size))
{
    return socket_error(call, WSAENETDOWN);
}

API_AW(WINAPI, Int, WSAStringToAddress, (Str, text), (Int, family), (Ptr, protocol), (Ptr, address),
       (Ptr, size))
{
    return socket_error(call, WSAENETDOWN);
}

API(WINAPI, Bool, __WSAFDIsSet, (Word, socket), (Ptr, set))
{
    for (uint64_t i = guest_u32(call, set); i > 0; i--)
        if (guest_word(call, set + i * call->word) == socket)
            return true;
    return false;
}

API_PAIR(WINAPI, Int, getaddrinfo, GetAddrInfoW, (Str, host), (Str, service), (Ptr, hints),
         (Ptr, result))
{
    guest_out_word(call, result, 0);
    socket_error(call, WSAHOST_NOT_FOUND);
    return last_error(call);
}

API_PAIR(WINAPI, Int, getnameinfo, GetNameInfoW, (Ptr, address), (Int, size), (Ptr, host),
         (Uint, host_capacity), (Ptr, service), (Uint, service_capacity), (Int, flags))
{
    return API_BODY(getaddrinfo)(call, 0, 0, 0, 0);
}

// The only list that a program can hold is the empty one.
API_PAIR(WINAPI, Void, freeaddrinfo, FreeAddrInfoW, (Ptr, list)) {}

API(WINAPI, Ptr, gethostbyname, (Str, name)) { return fail(call, WSAHOST_NOT_FOUND); }
API(WINAPI, Ptr, gethostbyaddr, (Ptr, address), (Int, size), (Int, family))
{
    return fail(call, WSAHOST_NOT_FOUND);
}
API(WINAPI, Ptr, getprotobyname, (Str, name)) { return fail(call, WSANO_DATA); }
API(WINAPI, Ptr, getprotobynumber, (Int, number)) { return fail(call, WSANO_DATA); }
API(WINAPI, Ptr, getservbyname, (Str, name), (Str, protocol)) { return fail(call, WSANO_DATA); }
API(WINAPI, Ptr, getservbyport, (Int, port), (Str, protocol)) { return fail(call, WSANO_DATA); }

// Declares a function whose first parameter would have to be a socket.
#define ON_SOCKET(name, ...)                                                                       \
    API(WINAPI, Sword, name, (Handle, socket)__VA_OPT__(, ) __VA_ARGS__)                           \
    {                                                                                              \
        return socket_error(call, WSAENOTSOCK);                                                    \
    }

ON_SOCKET(accept, (Ptr, address), (Ptr, size))
ON_SOCKET(bind, (Ptr, address), (Int, size))
ON_SOCKET(closesocket)
ON_SOCKET(connect, (Ptr, address), (Int, size))
ON_SOCKET(getpeername, (Ptr, address), (Ptr, size))
ON_SOCKET(getsockname, (Ptr, address), (Ptr, size))
ON_SOCKET(getsockopt, (Int, level), (Int, option), (Ptr, value), (Ptr, size))
ON_SOCKET(ioctlsocket, (Int, command), (Ptr, argument))
ON_SOCKET(listen, (Int, backlog))
ON_SOCKET(recv, (Ptr, buffer), (Int, size), (Int, flags))
ON_SOCKET(recvfrom, (Ptr, buffer), (Int, size), (Int, flags), (Ptr, from), (Ptr, from_size))
ON_SOCKET(send, (Ptr, buffer), (Int, size), (Int, flags))
ON_SOCKET(sendto, (Ptr, buffer), (Int, size), (Int, flags), (Ptr, to), (Int, to_size))
ON_SOCKET(setsockopt, (Int, level), (Int, option), (Ptr, value), (Int, size))
ON_SOCKET(shutdown, (Int, how))
ON_SOCKET(WSAConnect, (Ptr, address), (Int, size), (Ptr, caller), (Ptr, callee), (Ptr, quality),
          (Ptr, group_quality))
ON_SOCKET(WSADuplicateSocketW, (Uint, process_id), (Ptr, information))
ON_SOCKET(WSAEventSelect, (Handle, event), (Int, events))
ON_SOCKET(WSAIoctl, (Uint, code), (Ptr, input), (Uint, input_size), (Ptr, output), (Uint, capacity),
          (Ptr, size), (Ptr, overlapped), (Ptr, routine))
ON_SOCKET(WSARecv, (Ptr, buffers), (Uint, count), (Ptr, size), (Ptr, flags), (Ptr, overlapped),
          (Ptr, routine))
ON_SOCKET(WSARecvFrom, (Ptr, buffers), (Uint, count), (Ptr, size), (Ptr, flags), (Ptr, from),
          (Ptr, from_size), (Ptr, overlapped), (Ptr, routine))
ON_SOCKET(WSASend, (Ptr, buffers), (Uint, count), (Ptr, size), (Uint, flags), (Ptr, overlapped),
          (Ptr, routine))
ON_SOCKET(WSASendTo, (Ptr, buffers), (Uint, count), (Ptr, size), (Uint, flags), (Ptr, to),
          (Int, to_size), (Ptr, overlapped), (Ptr, routine))

API(WINAPI, Bool, WSAGetOverlappedResult, (Handle, socket), (Ptr, overlapped), (Ptr, size),
    (Bool, wait), (Ptr, flags))
{
    return fail(call, WSAENOTSOCK);
}

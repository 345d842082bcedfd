// The functions that ws2_32.dll and wsock32.dll number alike. They differ on 10, 11 and 12.
#pragma once

// clang-format off
#define WINSOCK_ORDINALS(EXPORT) \
    EXPORT("#1", "accept") \
    EXPORT("#2", "bind") \
    EXPORT("#3", "closesocket") \
    EXPORT("#4", "connect") \
    EXPORT("#5", "getpeername") \
    EXPORT("#6", "getsockname") \
    EXPORT("#7", "getsockopt") \
    EXPORT("#8", "htonl") \
    EXPORT("#9", "htons") \
    EXPORT("#13", "listen") \
    EXPORT("#14", "ntohl") \
    EXPORT("#15", "ntohs") \
    EXPORT("#16", "recv") \
    EXPORT("#17", "recvfrom") \
    EXPORT("#18", "select") \
    EXPORT("#19", "send") \
    EXPORT("#20", "sendto") \
    EXPORT("#21", "setsockopt") \
    EXPORT("#22", "shutdown") \
    EXPORT("#23", "socket") \
    EXPORT("#51", "gethostbyaddr") \
    EXPORT("#52", "gethostbyname") \
    EXPORT("#53", "getprotobyname") \
    EXPORT("#54", "getprotobynumber") \
    EXPORT("#55", "getservbyname") \
    EXPORT("#56", "getservbyport") \
    EXPORT("#57", "gethostname") \
    EXPORT("#111", "WSAGetLastError") \
    EXPORT("#112", "WSASetLastError") \
    EXPORT("#115", "WSAStartup") \
    EXPORT("#116", "WSACleanup") \
    EXPORT("#151", "__WSAFDIsSet")
// clang-format on

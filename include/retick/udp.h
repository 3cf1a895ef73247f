/* The UDP transport, for IPv4 and IPv6. Link retick::udp. */
#ifndef RETICK_UDP_H
#define RETICK_UDP_H

#include "retick/transport.h"

typedef struct rtk_udp_def {
    uint32_t size;
    const rtk_allocator *allocator;
    /// Where a server listens: a host name or a numeric address; "127.0.0.1" by default. "0.0.0.0" is every IPv4
    /// interface, and "::" every interface of both families; each client is then answered from the address that it
    /// sent to. A client ignores it, and reaches either family.
    const char *address;
    uint16_t port; ///< 0 picks a free one.
    bool listens;
} rtk_udp_def;

/// Fills in the defaults, which are a client's.
RTK_API void rtk_udp_def_init(rtk_udp_def *def, size_t size);

/// Opens the socket. Free the result with rtk_transport_destroy. A port in use gives RTK_IO, and is named.
RTK_API rtk_result rtk_udp_create(const rtk_udp_def *def, rtk_transport **transport, rtk_error *error);

/// The local port, or 0 if `transport` isn't one from rtk_udp_create.
RTK_API uint16_t rtk_udp_port(const rtk_transport *transport);

/// Sleeps until a datagram is waiting, a signal comes or `seconds` pass. True if a datagram is waiting.
/// Returns false at once if `transport` isn't one from rtk_udp_create.
RTK_API bool rtk_udp_wait(rtk_transport *transport, double seconds);

#endif

/* How a peer's datagrams travel. The core does no I/O: an adapter such as retick/udp.h fills this table. */
#ifndef RETICK_TRANSPORT_H
#define RETICK_TRANSPORT_H

#include "retick/base.h"

/// The largest datagram that Retick sends: 1,200 bytes less the IPv6 and UDP headers.
enum { RTK_MAX_DATAGRAM = 1152 };

/// Names the other end. Only the transport interprets it; the core compares all 32 bytes, so zero what is unused.
/// The first 20 bytes name the machine, for rate limits; the rest tell its ports or connections apart.
/// Leave the last byte zero: rtk_transport_combine uses it.
typedef struct rtk_address {
    uint8_t bytes[32];
} rtk_address;

typedef struct rtk_datagram {
    rtk_address address;
    const uint8_t *data;
    uint32_t size;
    float age_seconds; ///< On receipt, how long it waited to be read; 0 if unknown. Keeps frame time out of the RTT.
} rtk_datagram;

/// No call may block, but for `resolve`. `now` is the time that the game gave to the peer.
typedef struct rtk_transport {
    uint32_t size; ///< sizeof(rtk_transport)
    void *self;
    /// Fills up to `capacity` datagrams and returns how many. Their data stays valid until the next `receive`.
    uint32_t (*receive)(void *self, double now, rtk_datagram *datagrams, uint32_t capacity);
    /// Sends a batch. What can't be sent is dropped, like any other loss.
    void (*send)(void *self, double now, const rtk_datagram *datagrams, uint32_t count);
    /// Turns a host name into up to `*count` addresses, the likeliest first, and stores how many.
    rtk_result (*resolve)(void *self, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                          rtk_error *error);
    /// Optional. Writes the address as text for the log.
    void (*describe)(void *self, const rtk_address *address, char *text, size_t capacity);
    /// Optional. Frees the transport, the table included.
    void (*destroy)(void *self);
    uint32_t holds; ///< Retick's own; start it at 0.
} rtk_transport;

/// Destroys a transport of any kind, once no peer or other transport uses it. Null is ignored.
RTK_API void rtk_transport_destroy(rtk_transport *transport);

enum { RTK_MAX_COMBINED = 8 };

/// Makes one transport of several, so that a server takes clients on all of them at once. The result holds the
/// parts, which are still yours to destroy. A client would connect through the first.
RTK_API rtk_result rtk_transport_combine(rtk_transport *const *parts, uint32_t count, const rtk_allocator *allocator,
                                         rtk_transport **combined, rtk_error *error);

#endif

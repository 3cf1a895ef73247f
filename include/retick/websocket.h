/* The WebSocket transport: a server that browsers reach, and a native client. Link retick::websocket.
 * Each binary message is one datagram of the same encrypted link that UDP carries. */
#ifndef RETICK_WEBSOCKET_H
#define RETICK_WEBSOCKET_H

#include "retick/transport.h"

/// Everything that it points to is copied.
typedef struct rtk_websocket_def {
    uint32_t size;
    const rtk_allocator *allocator; ///< For the adapter's own memory. libwebsockets and OpenSSL use libc's.
    const rtk_logger *logger;       ///< Hears why each connection was closed.
    bool listens;

    /* A server. */
    const char *address;     ///< As for UDP; "127.0.0.1" by default.
    uint16_t port;           ///< TCP. 0 picks a free one.
    const char *certificate; ///< A PEM file with the chain. With it and the next, the server speaks only TLS.
    const char *private_key;
    /// The origins of pages that may connect, such as "https://example.com", or "*" for all. Pages from the server's
    /// own host always may, as may clients that aren't browsers.
    const char *const *origins;
    uint32_t origin_count;
    uint32_t max_connections; ///< Default 1,280; at most 65,535.
    /// Optional: a folder whose files anybody may fetch over HTTP, on the same port. "/" is its index.html.
    const char *page_folder;
    /// Optional: gives the text of /retick.json, at most 2,000 bytes; docs/reference/browser.md has its keys.
    const char *(*directions)(void *user);
    void *user;

    /* A client. */
    bool tls;
    const char *trusted_certificate; ///< Optional: a PEM file to trust, besides the system's authorities.
} rtk_websocket_def;

/// Fills in the defaults, which are a client's.
RTK_API void rtk_websocket_def_init(rtk_websocket_def *def, size_t size);

/// Free the result with rtk_transport_destroy. It works only inside the peer's calls, and starts no thread.
/// It silences the log of libwebsockets, which also makes the process ignore SIGPIPE.
RTK_API rtk_result rtk_websocket_create(const rtk_websocket_def *def, rtk_transport **transport, rtk_error *error);

/// The port that it listens on, or 0 if `transport` isn't a server from rtk_websocket_create.
RTK_API uint16_t rtk_websocket_port(const rtk_transport *transport);

#endif

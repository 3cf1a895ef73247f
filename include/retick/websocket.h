/* The WebSocket transport: a server that browsers reach, and a native client. Link retick::websocket.
 * Each binary message is one datagram of the same encrypted link that UDP carries. */
#ifndef RETICK_WEBSOCKET_H
#define RETICK_WEBSOCKET_H

#include "retick/transport.h"

/// A file that a server gives from memory. Its bytes must last as long as the transport.
typedef struct rtk_web_file {
    const void *data;
    size_t size;
    const void *gzipped; ///< Optional: the same in gzip's format, for browsers that accept it.
    size_t gzipped_size;
    /// Optional: up to 64 letters and digits that change when the bytes do, such as their hash. A browser keeps the
    /// file for good if it asked with `?v=` and these, and otherwise asks each time whether it has changed.
    const char *version;
    uint32_t reserved[4];
} rtk_web_file;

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
    /// Hidden files, and links that lead out of it, aren't served. docs/reference/sites.md has the types that are.
    const char *page_folder;
    /// Optional: gives the text of /retick.json, at most 2,000 bytes; docs/reference/browser.md has its keys.
    const char *(*directions)(void *user);
    void *user;

    /* A client. */
    bool tls;
    const char *trusted_certificate; ///< Optional: a PEM file to trust, besides the system's authorities.

    /* A server's files. Both get `user`, and run inside the peer's calls. */
    /// Optional: asked before the page folder for a path such as "/index.html". Fills `file` if it returns true.
    bool (*find_file)(void *user, const char *path, rtk_web_file *file);
    /// Optional: whether a file of the page folder may be served. The path is absolute, with links resolved.
    bool (*allows_file)(void *user, const char *real_path);
} rtk_websocket_def;

/// Fills in the defaults, which are a client's.
RTK_API void rtk_websocket_def_init(rtk_websocket_def *def, size_t size);

/// Free the result with rtk_transport_destroy. It works only inside the peer's calls, and starts no thread.
/// It silences the log of libwebsockets, which also makes the process ignore SIGPIPE.
RTK_API rtk_result rtk_websocket_create(const rtk_websocket_def *def, rtk_transport **transport, rtk_error *error);

/// The port that it listens on, or 0 if `transport` isn't a server from rtk_websocket_create.
RTK_API uint16_t rtk_websocket_port(const rtk_transport *transport);

#endif

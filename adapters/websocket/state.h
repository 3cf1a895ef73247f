/* What the WebSocket transport's files share. */
#ifndef WEBSOCKET_STATE_H
#define WEBSOCKET_STATE_H

#include <libwebsockets.h>

#include "common/backlog.h"
#include "common/origins.h"
#include "common/sockets.h"
#include "retick/websocket.h"

#define WEBSOCKET_PROTOCOL "retick"

enum { WEBSOCKET_RECEIVE_BATCH = 64, WEBSOCKET_DIAL_ADDRESSES = 4 };
/* A callback returns it to close the connection. */
enum { WEBSOCKET_CLOSE = -1 };

typedef enum websocket_phase {
    WEBSOCKET_FREE,
    WEBSOCKET_HANDSHAKING,
    WEBSOCKET_SERVING_PAGE,
    WEBSOCKET_OPEN,
    WEBSOCKET_CLOSING
} websocket_phase;

typedef struct websocket_buffers {
    datagram_backlog incoming, outgoing;
    uint8_t message[RTK_MAX_DATAGRAM]; /* The one that is arriving. */
    size_t message_size;
} websocket_buffers;

/* What a page's connection is being sent. */
typedef struct websocket_body {
    int descriptor; /* -1 when it is in memory. */
    const uint8_t *data;
    size_t size, sent;
} websocket_body;

enum { WEBSOCKET_VERSION_BYTES = 65 };
/* TLS takes no more in one write, and the rest would wait for the next frame. */
enum { WEBSOCKET_RECORD_BYTES = 16 << 10 };

typedef struct websocket_file {
    websocket_body body;
    const char *type;
    bool is_gzipped;
    char version[WEBSOCKET_VERSION_BYTES]; /* May be empty. */
} websocket_file;

/* A slot. Its address and name last until the slot is used again. */
typedef struct websocket_connection {
    websocket_phase phase;
    struct lws *socket;
    websocket_buffers *buffers; /* While it is open. */
    websocket_body body;        /* While it is serving a page. */
    rtk_address address;
    char name[ADDRESS_TEXT_BYTES];
    double active_seconds; /* When it started, or last took a piece of a file, or the peer last sent to it. */
    bool is_explained;     /* Whether the log has had the reason for its end. */
} websocket_connection;

typedef struct websocket_dialler {
    bool tls;
    char host[256];
    ip_address addresses[WEBSOCKET_DIAL_ADDRESSES];
    uint32_t address_count, attempts, failures; /* Since it was last open. */
    double retry_seconds;
    char failure[160]; /* The first of those failures. */
} websocket_dialler;

typedef struct websocket {
    rtk_transport transport;
    adapter_support support;
    struct lws_context *context;
    struct lws_vhost *vhost;
    websocket_connection *connections;
    uint32_t capacity, extent; /* No slot from `extent` on was ever used. */
    uint32_t serial, turn;

    int listener; /* -1 on a client. */
    uint16_t port;
    origin_list origins;
    char *page_folder;
    const char *(*directions)(void *user);
    bool (*find_file)(void *user, const char *path, rtk_web_file *file);
    bool (*allows_file)(void *user, const char *real_path);
    void *user;
    uint32_t downloads; /* How many connections are serving a page. */
    uint8_t record[LWS_PRE + WEBSOCKET_RECORD_BYTES];

    websocket_dialler dialler;
    uint8_t received[WEBSOCKET_RECEIVE_BATCH][RTK_MAX_DATAGRAM];
} websocket;

/* events.c */
int websocket_on_event(struct lws *socket, enum lws_callback_reasons event, void *session, void *data, size_t size);

/* connection.c */
/* Logs why the connection ends, unless that is done. Returns what makes a callback close it. */
int websocket_explain(websocket *self, websocket_connection *connection, rtk_log_level level, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Closes it at once. Not for use inside a callback. */
void websocket_drop(websocket *self, websocket_connection *connection, const char *reason);
/* Frees the slot, and leaves the socket to libwebsockets. */
void websocket_release(websocket_connection *connection);
void websocket_note_library_close(websocket *self, websocket_connection *connection);
void websocket_check_time_outs(websocket *self);

/* server.c */
void websocket_accept(websocket *self);
int websocket_check_upgrade(websocket *self, websocket_connection *connection, const char *protocol);
/* Gives the request's origin, which is empty when it has none. */
bool websocket_origin_is_allowed(const websocket *self, struct lws *socket, char origin[ORIGIN_BYTES]);

/* files.c. The caller closes the body's descriptor. */
bool websocket_find_file(const websocket *self, const char *asked, bool takes_gzip, websocket_file *found);

/* pages.c */
int websocket_serve_page(websocket *self, websocket_connection *connection, const char *path);
int websocket_send_piece(websocket *self, websocket_connection *connection);

/* client.c */
rtk_result websocket_resolve(void *user, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                             rtk_error *error);
void websocket_dial(websocket *self);
void websocket_note_dial_failure(websocket *self, const char *cause);

#endif

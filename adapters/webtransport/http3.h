/* The server's side of the HTTP/3 that one WebTransport session needs. It does no I/O, and takes any bytes.
 * The session is the connection's only request, so its stream is number 0. */
#ifndef WEBTRANSPORT_HTTP3_H
#define WEBTRANSPORT_HTTP3_H

#include "request.h"

enum { HTTP3_SESSION_STREAM = 0, HTTP3_CLIENT_STREAMS = 8, HTTP3_FRAME_BYTES = 4096 };

typedef enum http3_code {
    HTTP3_DATAGRAM_ERROR = 0x33,
    HTTP3_NO_ERROR = 0x100,
    HTTP3_STREAM_CREATION_ERROR = 0x103,
    HTTP3_CLOSED_CRITICAL_STREAM = 0x104,
    HTTP3_FRAME_UNEXPECTED = 0x105,
    HTTP3_FRAME_ERROR = 0x106,
    HTTP3_EXCESSIVE_LOAD = 0x107,
    HTTP3_SETTINGS_ERROR = 0x109,
    HTTP3_MISSING_SETTINGS = 0x10a,
    HTTP3_REQUEST_REJECTED = 0x10b,
    HTTP3_MESSAGE_ERROR = 0x10e
} http3_code;

typedef struct http3_bytes {
    const uint8_t *data;
    size_t size;
} http3_bytes;

/* What the server sends: on its control stream, on the session's stream to accept it, and before each datagram. */
extern const http3_bytes HTTP3_GREETING, HTTP3_ACCEPTANCE, HTTP3_DATAGRAM_PREFIX;
/* A frame of a reserved type, which means nothing. */
extern const http3_bytes HTTP3_FILLER;

/* A number that may arrive in pieces. */
typedef struct http3_number {
    uint64_t value;
    uint8_t missing_bytes;
} http3_number;

/* Frames and capsules alike are a type, a length and that many bytes. */
typedef struct http3_frames {
    enum { AWAITING_TYPE, AWAITING_LENGTH, IN_PAYLOAD } phase;
    http3_number number;
    uint64_t type, left;
} http3_frames;

typedef struct http3_payload {
    size_t size;
    uint8_t data[HTTP3_FRAME_BYTES];
} http3_payload;

/* All zero is a new connection. */
typedef struct http3_session {
    /* Why the connection must close; null while it needn't. The code is HTTP3_NO_ERROR for an orderly end. */
    const char *ending;
    http3_code code;
    bool has_settings, has_request;
    http3_request request;

    struct {
        http3_number type;
        bool has_type;
    } streams[HTTP3_CLIENT_STREAMS];
    uint32_t critical_types; /* A bit for each that the client has opened. */
    http3_frames control, frames, capsules;
    http3_payload settings, headers;
} http3_session;

/* A stream's next bytes. */
void http3_receive(http3_session *self, int64_t stream, const uint8_t *data, size_t size);
/* The client finished the stream, or reset it. */
void http3_end_stream(http3_session *self, int64_t stream);
/* Gives a QUIC datagram's payload. False when it isn't the session's. */
bool http3_unwrap_datagram(http3_session *self, const uint8_t *data, size_t size, http3_bytes *payload);

/* Whether the client has asked for a session, and can have one. */
static inline bool http3_wants_session(const http3_session *self) {
    return self->has_settings && self->has_request && !self->ending;
}

#endif

/* HTTP/3 streams, frames, capsules and datagrams: RFC 9114, RFC 9297 and the drafts of WebTransport over HTTP/3. */
#include "http3.h"

#include <string.h>

#include "retick/transport.h"

enum { STREAM_CONTROL, STREAM_PUSH, STREAM_QPACK_ENCODER, STREAM_QPACK_DECODER };
enum { FRAME_DATA = 0, FRAME_HEADERS = 1, FRAME_CANCEL_PUSH = 3, FRAME_SETTINGS = 4, FRAME_GOAWAY = 7 };
/* Types up to here are defined or forbidden. Higher ones are extensions, which are skipped. */
enum { FRAME_LAST_KNOWN = 9, FRAME_MAX_PUSH_ID = 0xd };
enum { SETTING_FIRST_HTTP2 = 2, SETTING_LAST_HTTP2 = 5, SETTING_EXTENDED_CONNECT = 8, SETTING_DATAGRAMS = 0x33 };
enum { CAPSULE_CLOSE_SESSION = 0x2843, CLIENT_ONE_WAY = 2 };

/* A setting whose name takes four bytes, or eight, with the value 1. */
#define NAME_BYTES(name) ((name) >> 16 & 0xff), ((name) >> 8 & 0xff), ((name)&0xff)
#define SHORT_ONE(name) (0x80 | (name) >> 24), NAME_BYTES(name), 1
#define LONG_ONE(name) 0xc0, 0, 0, 0, ((name) >> 24), NAME_BYTES(name), 1

/* Each generation of the draft has its own name for "this server has WebTransport", and a client looks for its own. Two
 * of them count sessions: more than 1 would promise flow control within each. */
#define DRAFT_02_ENABLED 0x2b603742U
#define DRAFT_07_MAX_SESSIONS 0xc671706aU
#define DRAFT_13_MAX_SESSIONS 0x14e9cd29U
#define DRAFT_15_ENABLED 0x2c7cf000U
#define DRAFT_17_ENABLED 0x20b8933bU
/* QPACK's dynamic table keeps its default size of 0. */
#define SETTINGS                                                                                                       \
    SETTING_EXTENDED_CONNECT, 1, SETTING_DATAGRAMS, 1, SHORT_ONE(DRAFT_02_ENABLED), LONG_ONE(DRAFT_07_MAX_SESSIONS),   \
        SHORT_ONE(DRAFT_13_MAX_SESSIONS), SHORT_ONE(DRAFT_15_ENABLED), SHORT_ONE(DRAFT_17_ENABLED)
static const uint8_t GREETING[] = {STREAM_CONTROL, FRAME_SETTINGS, sizeof((uint8_t[]){SETTINGS}), SETTINGS};
/* Entry 25 of QPACK's static table is ":status 200". */
static const uint8_t ACCEPTANCE[] = {FRAME_HEADERS, 3, 0, 0, 0xc0 | 25};
static const uint8_t FILLER[] = {0x21, 0};
static const uint8_t DATAGRAM_PREFIX[] = {HTTP3_SESSION_STREAM / 4};

const http3_bytes HTTP3_GREETING = {GREETING, sizeof GREETING}, HTTP3_ACCEPTANCE = {ACCEPTANCE, sizeof ACCEPTANCE},
                  HTTP3_DATAGRAM_PREFIX = {DATAGRAM_PREFIX, sizeof DATAGRAM_PREFIX},
                  HTTP3_FILLER = {FILLER, sizeof FILLER};

static void end(http3_session *self, http3_code code, const char *reason) {
    if (self->ending) return;
    self->ending = reason;
    self->code = code;
}

static http3_bytes take(http3_bytes *from, uint64_t most) {
    const http3_bytes taken = {from->data, most < from->size ? (size_t)most : from->size};
    from->data += taken.size;
    from->size -= taken.size;
    return taken;
}

/* True once the number is whole. The top two bits of its first byte give its size. */
static bool read_number(http3_number *number, http3_bytes *from) {
    while (from->size > 0) {
        const uint8_t byte = *take(from, 1).data;
        if (number->missing_bytes == 0)
            *number = (http3_number){byte & 0x3fU, (uint8_t)((1U << (byte >> 6)) - 1)};
        else
            *number = (http3_number){number->value << 8 | byte, (uint8_t)(number->missing_bytes - 1)};
        if (number->missing_bytes == 0) return true;
    }
    return false;
}

/* Gives the next piece of a payload; false when the bytes ran out first. Every frame gives at least one piece, and
 * `left` is 0 after its last. */
static bool read_piece(http3_frames *frames, http3_bytes *from, http3_bytes *piece) {
    if (frames->phase == AWAITING_TYPE) {
        if (!read_number(&frames->number, from)) return false;
        frames->type = frames->number.value;
        frames->phase = AWAITING_LENGTH;
    }
    if (frames->phase == AWAITING_LENGTH) {
        if (!read_number(&frames->number, from)) return false;
        frames->left = frames->number.value;
        frames->phase = IN_PAYLOAD;
    } else if (from->size == 0) {
        return false;
    }
    *piece = take(from, frames->left);
    frames->left -= piece->size;
    if (frames->left == 0) frames->phase = AWAITING_TYPE;
    return true;
}

/* True once the payload is whole. */
static bool gather(http3_session *self, http3_payload *payload, const http3_frames *frames, http3_bytes piece) {
    if (piece.size + frames->left > sizeof payload->data - payload->size) {
        end(self, HTTP3_EXCESSIVE_LOAD, "it sent an HTTP/3 frame of over 4096 bytes");
        return false;
    }
    memcpy(payload->data + payload->size, piece.data, piece.size);
    payload->size += piece.size;
    return frames->left == 0;
}

static void read_settings(http3_session *self) {
    bool takes_datagrams = false;
    for (http3_bytes from = {self->settings.data, self->settings.size}; from.size > 0;) {
        http3_number name = {0}, value = {0};
        if (!read_number(&name, &from) || !read_number(&value, &from))
            end(self, HTTP3_FRAME_ERROR, "its HTTP/3 settings are cut short");
        if (name.value >= SETTING_FIRST_HTTP2 && name.value <= SETTING_LAST_HTTP2)
            end(self, HTTP3_SETTINGS_ERROR, "it sent a setting that only HTTP/2 has");
        if (name.value == SETTING_DATAGRAMS) takes_datagrams = value.value == 1;
    }
    if (!takes_datagrams) end(self, HTTP3_SETTINGS_ERROR, "it doesn't take HTTP/3 datagrams");
    self->has_settings = true;
}

static void read_control_stream(http3_session *self, http3_bytes from) {
    for (http3_bytes piece; !self->ending && read_piece(&self->control, &from, &piece);) {
        const uint64_t type = self->control.type;
        if (!self->has_settings && type != FRAME_SETTINGS)
            end(self, HTTP3_MISSING_SETTINGS, "its HTTP/3 control stream doesn't start with settings");
        else if (!self->has_settings && gather(self, &self->settings, &self->control, piece))
            read_settings(self);
        else if (self->has_settings && type <= FRAME_LAST_KNOWN && type != FRAME_CANCEL_PUSH && type != FRAME_GOAWAY)
            end(self, HTTP3_FRAME_UNEXPECTED, "it sent a frame that the HTTP/3 control stream can't carry");
    }
}

static void read_capsules(http3_session *self, http3_bytes from) {
    for (http3_bytes piece; !self->ending && read_piece(&self->capsules, &from, &piece);)
        if (self->capsules.type == CAPSULE_CLOSE_SESSION) end(self, HTTP3_NO_ERROR, "the other side closed it");
}

static void read_request(http3_session *self) {
    const char *fault = http3_request_read(&self->request, self->headers.data, self->headers.size);
    if (fault) end(self, HTTP3_MESSAGE_ERROR, fault);
    self->has_request = true;
}

static void read_session_stream(http3_session *self, http3_bytes from) {
    for (http3_bytes piece; !self->ending && read_piece(&self->frames, &from, &piece);) {
        const uint64_t type = self->frames.type;
        if (type == FRAME_HEADERS && !self->has_request) {
            if (gather(self, &self->headers, &self->frames, piece)) read_request(self);
        } else if (type == FRAME_DATA && self->has_request) {
            read_capsules(self, piece);
        } else if (type <= FRAME_LAST_KNOWN || type == FRAME_MAX_PUSH_ID) {
            end(self, HTTP3_FRAME_UNEXPECTED, "it sent an HTTP/3 frame out of place in its request");
        }
    }
}

static bool is_critical(uint64_t type) { return type <= STREAM_QPACK_DECODER; }

static void open_one_way_stream(http3_session *self, uint64_t type) {
    if (!is_critical(type)) return;
    if (type == STREAM_PUSH || self->critical_types >> type & 1)
        end(self, HTTP3_STREAM_CREATION_ERROR, "it opened an HTTP/3 stream that it may not");
    self->critical_types |= 1U << type;
}

static bool is_one_way_stream(int64_t stream) {
    return stream > 0 && stream % 4 == CLIENT_ONE_WAY && stream / 4 < HTTP3_CLIENT_STREAMS;
}

/* With no dynamic table QPACK's own streams have nothing to say, so they are skipped like those of unknown types. */
void http3_receive(http3_session *self, int64_t stream, const uint8_t *data, size_t size) {
    http3_bytes from = {data, size};
    if (self->ending || size == 0) return;
    if (stream == HTTP3_SESSION_STREAM) {
        read_session_stream(self, from);
        return;
    }
    if (!is_one_way_stream(stream)) {
        end(self, HTTP3_STREAM_CREATION_ERROR, "it opened more streams than a session needs");
        return;
    }
    http3_number *type = &self->streams[stream / 4].type;
    if (!self->streams[stream / 4].has_type) {
        if (!read_number(type, &from)) return;
        self->streams[stream / 4].has_type = true;
        open_one_way_stream(self, type->value);
    }
    if (type->value == STREAM_CONTROL) read_control_stream(self, from);
}

void http3_end_stream(http3_session *self, int64_t stream) {
    const bool is_in_frame = self->frames.phase != AWAITING_TYPE || self->frames.number.missing_bytes > 0;
    if (stream == HTTP3_SESSION_STREAM && is_in_frame)
        end(self, HTTP3_FRAME_ERROR, "its request ended inside an HTTP/3 frame");
    else if (stream == HTTP3_SESSION_STREAM)
        end(self, HTTP3_NO_ERROR, "the other side closed it");
    else if (is_one_way_stream(stream) && self->streams[stream / 4].has_type &&
             is_critical(self->streams[stream / 4].type.value))
        end(self, HTTP3_CLOSED_CRITICAL_STREAM, "it closed a stream that HTTP/3 needs");
}

bool http3_unwrap_datagram(http3_session *self, const uint8_t *data, size_t size, http3_bytes *payload) {
    *payload = (http3_bytes){data, size};
    http3_number quarter_stream = {0};
    if (!read_number(&quarter_stream, payload))
        end(self, HTTP3_DATAGRAM_ERROR, "it sent a datagram that names no session");
    else if (payload->size > RTK_MAX_DATAGRAM)
        end(self, HTTP3_EXCESSIVE_LOAD, "it sent a datagram of over 1152 bytes");
    return http3_wants_session(self) && quarter_stream.value == HTTP3_SESSION_STREAM / 4;
}

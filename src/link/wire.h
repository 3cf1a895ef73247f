/* The numbers of the link's wire format. docs/wire/link.md gives their meaning. */
#ifndef LINK_WIRE_H
#define LINK_WIRE_H

#include "base/assert.h"
#include "link/link.h"
#include "link/noise.h"

enum { WIRE_VERSION = 2 };

/* A datagram's first byte. Anything lower starts a data packet's connection id. */
enum { WIRE_HELLO = 0x80, WIRE_COOKIE, WIRE_WELCOME, WIRE_REFUSAL };
enum { REFUSED_FULL = 1, REFUSED_VERSION, REFUSED_GAME };

/* Every handshake datagram has the dialler's ephemeral key after its first byte. */
enum {
    HANDSHAKE_KEY_AT = 1,
    HANDSHAKE_BODY_AT = HANDSHAKE_KEY_AT + CIPHER_KEY_BYTES,
    GAME_TAG_BYTES = 8,
    COOKIE_BYTES = 4 + CIPHER_MAC_BYTES,
    HELLO_PAYLOAD_BYTES = 8,
    HELLO_GAME_AT = HANDSHAKE_BODY_AT + 2,
    HELLO_PAYLOAD_AT = HELLO_GAME_AT + GAME_TAG_BYTES,
    HELLO_COOKIE_AT = HELLO_PAYLOAD_AT + HELLO_PAYLOAD_BYTES,
    HELLO_BYTES = 144,
    COOKIE_REPLY_BYTES = HANDSHAKE_BODY_AT + COOKIE_BYTES,
    REFUSAL_BYTES = HANDSHAKE_BODY_AT + 3,
    WELCOME_PAYLOAD_BYTES = 10,
    WELCOME_BYTES = HANDSHAKE_BODY_AT + NOISE_REPLY_OVERHEAD + WELCOME_PAYLOAD_BYTES
};
_Static_assert(WELCOME_BYTES <= HELLO_BYTES, "no answer is larger than the hello that asked for it");

enum {
    WIRE_CONNECTION_IDS = 0x8000,
    WIRE_FIRST_COUNTER_BITS = 48,
    PACKET_HEADER_BYTES = 4,
    PACKET_OVERHEAD = PACKET_HEADER_BYTES + 1 + CIPHER_TAG_BYTES, /* With the flags. */
    PACKET_BODY_BYTES = RTK_MAX_DATAGRAM - PACKET_OVERHEAD,
    PACKET_COST = PACKET_OVERHEAD + LINK_IP_UDP_HEADER_BYTES,
    ACK_MAX_BYTES = 256,
    FRAMES_LENGTH_BYTES = 2,
    FRAME_HEAD_BYTES = 2,
    REASON_BYTES = 508
};

enum { PACKET_HAS_ACK = 1, PACKET_HAS_PAYLOAD = 2, PACKET_HAS_FRAMES = 4, PACKET_KNOWN_FLAGS = 7 };

typedef enum frame_kind {
    FRAME_PADDING,
    FRAME_STREAM,
    FRAME_MESSAGE,
    FRAME_FRAGMENT,
    FRAME_CLOSE,
    FRAME_CHALLENGE,
    FRAME_RESPONSE,
    FRAME_REPORT
} frame_kind;

/* In a hello's first counter: the link is a scout; see rejoin.c. */
#define HELLO_IS_SCOUT ((uint64_t)1 << 63)

#define ACK_DELAY_UNIT_SECONDS 0.00025

static inline void write_frame_head(byte_writer *writer, frame_kind kind, uint32_t size) {
    write_varint(writer, (uint64_t)size << 3 | kind);
}

/* The other side's text, with nothing in it that a terminal would obey. */
static inline uint32_t read_reason(byte_reader in, char reason[REASON_BYTES]) {
    uint32_t size = 0;
    while (size < REASON_BYTES - 1 && reader_left(&in) > 0) {
        const uint8_t byte = read_u8(&in);
        reason[size++] = (char)(byte < ' ' || byte == 0x7f ? ' ' : byte);
    }
    reason[size] = '\0';
    return size;
}

static inline uint32_t writer_room(const byte_writer *writer) { return writer->capacity - writer->size; }
static inline uint32_t least_u32(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline double least(double a, double b) { return a < b ? a : b; }
static inline double most(double a, double b) { return a > b ? a : b; }

#endif

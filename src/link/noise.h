/* The Noise_NX_25519_ChaChaPoly_SHA256 handshake:  -> e   <- e, ee, s, es.
 * The first message is the initiator's ephemeral key and a payload, both in the clear. */
#ifndef LINK_NOISE_H
#define LINK_NOISE_H

#include "link/cipher.h"

/* What the second message adds to its payload. */
enum { NOISE_REPLY_OVERHEAD = 2 * CIPHER_KEY_BYTES + 2 * CIPHER_TAG_BYTES };

typedef struct noise_state {
    uint8_t chaining_key[CIPHER_HASH_BYTES], hash[CIPHER_HASH_BYTES];
} noise_state;

typedef struct noise_keypair {
    uint8_t secret_key[CIPHER_KEY_BYTES], public_key[CIPHER_KEY_BYTES];
} noise_keypair;

typedef struct noise_session {
    uint8_t send_key[CIPHER_KEY_BYTES], receive_key[CIPHER_KEY_BYTES];
    uint8_t hash[CIPHER_HASH_BYTES];
} noise_session;

noise_state noise_begin(const uint8_t *prologue, size_t size);
/* The state after the first message, which is the same on both sides. */
noise_state noise_after_first(const noise_state *begun, const uint8_t *ephemeral_key, const uint8_t *payload,
                              size_t size);

/* Both take the state after the first message and leave it alone, so a message that fails spoils nothing. */
bool noise_write_reply(const noise_state *state, const uint8_t *initiator_key, const noise_keypair *ephemeral,
                       const noise_keypair *identity, const uint8_t *payload, size_t payload_size, uint8_t *reply,
                       noise_session *session);
bool noise_read_reply(const noise_state *state, const noise_keypair *ephemeral, const uint8_t *reply,
                      size_t payload_size, uint8_t *payload, uint8_t *responder_key, noise_session *session);

#endif

/* The Noise_NX_25519_ChaChaPoly_SHA256 handshake. */
#include "link/noise.h"

#include <string.h>

enum { SEALED_KEY_BYTES = CIPHER_KEY_BYTES + CIPHER_TAG_BYTES };

/* Noise's HKDF with two outputs. `first` may be the chaining key itself. */
static void derive(const uint8_t *chaining_key, const uint8_t *input, size_t size, uint8_t *first, uint8_t *second) {
    uint8_t key[CIPHER_HASH_BYTES];
    uint8_t block[CIPHER_HASH_BYTES + 1] = {1};
    cipher_hmac(key, chaining_key, input, size);
    cipher_hmac(first, key, block, 1);
    memcpy(block, first, CIPHER_HASH_BYTES);
    block[CIPHER_HASH_BYTES] = 2;
    cipher_hmac(second, key, block, sizeof block);
    cipher_wipe(key, sizeof key);
    cipher_wipe(block, sizeof block);
}

static bool mix_agreement(noise_state *self, const uint8_t *secret_key, const uint8_t *public_key, uint8_t *key) {
    uint8_t shared[CIPHER_KEY_BYTES];
    if (!cipher_agree(shared, secret_key, public_key)) return false;
    derive(self->chaining_key, shared, sizeof shared, self->chaining_key, key);
    cipher_wipe(shared, sizeof shared);
    return true;
}

/* In NX each handshake key seals one message, so its nonce is always 0. */
static void seal_and_hash(noise_state *self, const uint8_t *key, const uint8_t *text, size_t size, uint8_t *sealed) {
    memcpy(sealed, text, size);
    cipher_seal(key, 0, self->hash, sizeof self->hash, sealed, size);
    cipher_hash_extend(self->hash, sealed, size + CIPHER_TAG_BYTES);
}

static bool open_and_hash(noise_state *self, const uint8_t *key, const uint8_t *sealed, size_t size, uint8_t *text) {
    if (!cipher_open(key, 0, self->hash, sizeof self->hash, sealed, size + CIPHER_TAG_BYTES, text)) return false;
    cipher_hash_extend(self->hash, sealed, size + CIPHER_TAG_BYTES);
    return true;
}

noise_state noise_begin(const uint8_t *prologue, size_t size) {
    static const char name[] = "Noise_NX_25519_ChaChaPoly_SHA256";
    _Static_assert(sizeof name - 1 == CIPHER_HASH_BYTES, "a name of exactly one hash's length is used unhashed");
    noise_state self;
    memcpy(self.hash, name, sizeof self.hash);
    memcpy(self.chaining_key, name, sizeof self.chaining_key);
    cipher_hash_extend(self.hash, prologue, size);
    return self;
}

noise_state noise_after_first(const noise_state *begun, const uint8_t *ephemeral_key, const uint8_t *payload,
                              size_t size) {
    noise_state self = *begun;
    cipher_hash_extend(self.hash, ephemeral_key, CIPHER_KEY_BYTES);
    cipher_hash_extend(self.hash, payload, size);
    return self;
}

bool noise_write_reply(const noise_state *state, const uint8_t *initiator_key, const noise_keypair *ephemeral,
                       const noise_keypair *identity, const uint8_t *payload, size_t payload_size, uint8_t *reply,
                       noise_session *session) {
    noise_state self = *state;
    uint8_t key[CIPHER_KEY_BYTES];
    memcpy(reply, ephemeral->public_key, CIPHER_KEY_BYTES);
    cipher_hash_extend(self.hash, reply, CIPHER_KEY_BYTES);
    bool good = mix_agreement(&self, ephemeral->secret_key, initiator_key, key);
    if (good) seal_and_hash(&self, key, identity->public_key, CIPHER_KEY_BYTES, reply + CIPHER_KEY_BYTES);
    good = good && mix_agreement(&self, identity->secret_key, initiator_key, key);
    if (good) {
        seal_and_hash(&self, key, payload, payload_size, reply + CIPHER_KEY_BYTES + SEALED_KEY_BYTES);
        derive(self.chaining_key, key, 0, session->receive_key, session->send_key);
        memcpy(session->hash, self.hash, sizeof self.hash);
    }
    cipher_wipe(&self, sizeof self);
    cipher_wipe(key, sizeof key);
    return good;
}

bool noise_read_reply(const noise_state *state, const noise_keypair *ephemeral, const uint8_t *reply,
                      size_t payload_size, uint8_t *payload, uint8_t *responder_key, noise_session *session) {
    noise_state self = *state;
    uint8_t key[CIPHER_KEY_BYTES];
    cipher_hash_extend(self.hash, reply, CIPHER_KEY_BYTES);
    const bool good = mix_agreement(&self, ephemeral->secret_key, reply, key) &&
                      open_and_hash(&self, key, reply + CIPHER_KEY_BYTES, CIPHER_KEY_BYTES, responder_key) &&
                      mix_agreement(&self, ephemeral->secret_key, responder_key, key) &&
                      open_and_hash(&self, key, reply + CIPHER_KEY_BYTES + SEALED_KEY_BYTES, payload_size, payload);
    if (good) {
        derive(self.chaining_key, key, 0, session->send_key, session->receive_key);
        memcpy(session->hash, self.hash, sizeof self.hash);
    }
    cipher_wipe(&self, sizeof self);
    cipher_wipe(key, sizeof key);
    return good;
}

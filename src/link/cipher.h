/* The cryptographic primitives that the link uses. cipher.c is the only file that calls libsodium. */
#ifndef LINK_CIPHER_H
#define LINK_CIPHER_H

#include "retick/base.h"

enum { CIPHER_KEY_BYTES = 32, CIPHER_HASH_BYTES = 32, CIPHER_TAG_BYTES = 16, CIPHER_MAC_BYTES = 16 };

bool cipher_start(void);
void cipher_random(uint8_t *bytes, size_t size);
void cipher_wipe(void *secret, size_t size);
/* Takes the same time wherever the two differ. */
bool cipher_equal(const uint8_t *a, const uint8_t *b, size_t size);

/* X25519. Agreement fails for a public key of low order. */
void cipher_public_key(uint8_t *public_key, const uint8_t *secret_key);
bool cipher_agree(uint8_t *shared, const uint8_t *secret_key, const uint8_t *public_key);

/* Replaces `hash` with the SHA-256 of itself followed by `data`. */
void cipher_hash_extend(uint8_t *hash, const uint8_t *data, size_t size);
/* HMAC-SHA-256 under a key of CIPHER_KEY_BYTES. */
void cipher_hmac(uint8_t *out, const uint8_t *key, const uint8_t *data, size_t size);
/* SipHash-2-4 with a 128-bit result: cheap enough to run on every datagram of a flood. */
void cipher_short_mac(uint8_t *out, const uint8_t *key, const uint8_t *data, size_t size);

/* ChaCha20-Poly1305 with Noise's nonce. Sealing is in place, and adds the tag after the `size` bytes. */
void cipher_seal(const uint8_t *key, uint64_t nonce, const uint8_t *header, size_t header_size, uint8_t *text,
                 size_t size);
/* `size` includes the tag. */
bool cipher_open(const uint8_t *key, uint64_t nonce, const uint8_t *header, size_t header_size, const uint8_t *sealed,
                 size_t size, uint8_t *text);

#endif

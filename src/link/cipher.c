/* The cryptographic primitives that the link uses, on libsodium. */
#include "link/cipher.h"

#include <sodium.h>

enum { NONCE_BYTES = 12 };

bool cipher_start(void) { return sodium_init() >= 0; }
void cipher_random(uint8_t *bytes, size_t size) { randombytes_buf(bytes, size); }
void cipher_wipe(void *secret, size_t size) { sodium_memzero(secret, size); }
bool cipher_equal(const uint8_t *a, const uint8_t *b, size_t size) { return sodium_memcmp(a, b, size) == 0; }

void cipher_public_key(uint8_t *public_key, const uint8_t *secret_key) {
    crypto_scalarmult_base(public_key, secret_key);
}

bool cipher_agree(uint8_t *shared, const uint8_t *secret_key, const uint8_t *public_key) {
    return crypto_scalarmult(shared, secret_key, public_key) == 0;
}

void cipher_hash_extend(uint8_t *hash, const uint8_t *data, size_t size) {
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, hash, CIPHER_HASH_BYTES);
    crypto_hash_sha256_update(&state, data, size);
    crypto_hash_sha256_final(&state, hash);
}

void cipher_hmac(uint8_t *out, const uint8_t *key, const uint8_t *data, size_t size) {
    crypto_auth_hmacsha256(out, data, size, key);
}

void cipher_short_mac(uint8_t *out, const uint8_t *key, const uint8_t *data, size_t size) {
    crypto_shorthash_siphashx24(out, data, size, key);
}

static void spell_nonce(uint8_t bytes[NONCE_BYTES], uint64_t nonce) {
    for (unsigned i = 0; i < 4; i++) bytes[i] = 0;
    for (unsigned i = 0; i < 8; i++) bytes[4 + i] = (uint8_t)(nonce >> 8 * i);
}

void cipher_seal(const uint8_t *key, uint64_t nonce, const uint8_t *header, size_t header_size, uint8_t *text,
                 size_t size) {
    uint8_t bytes[NONCE_BYTES];
    spell_nonce(bytes, nonce);
    crypto_aead_chacha20poly1305_ietf_encrypt(text, NULL, text, size, header, header_size, NULL, bytes, key);
}

bool cipher_open(const uint8_t *key, uint64_t nonce, const uint8_t *header, size_t header_size, const uint8_t *sealed,
                 size_t size, uint8_t *text) {
    uint8_t bytes[NONCE_BYTES];
    spell_nonce(bytes, nonce);
    return crypto_aead_chacha20poly1305_ietf_decrypt(text, NULL, NULL, sealed, size, header, header_size, bytes, key) ==
           0;
}

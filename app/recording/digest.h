/* A 64-bit hash that tells poses, appearances and meshes apart: SipHash, keyed by the hash before. */
#ifndef APP_RECORDING_DIGEST_H
#define APP_RECORDING_DIGEST_H

#include "base/bytes.h"

#include <sodium.h>

static inline uint64_t digest_bytes(uint64_t before, const void *data, size_t size) {
    uint8_t key[crypto_shorthash_KEYBYTES] = {0}, hash[crypto_shorthash_BYTES];
    write_u64(&(byte_writer){.data = key, .capacity = sizeof key}, before);
    crypto_shorthash(hash, size ? data : key, size, key);
    return read_u64(&(byte_reader){.data = hash, .size = sizeof hash});
}

#endif

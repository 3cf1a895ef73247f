/* Making keys, and writing public ones as text. */
#include "base/error.h"

#include <retick/token.h>

#include <sodium.h>

#include <string.h>

rtk_result rtk_key_generate(rtk_key *secret, rtk_error *error) {
    if (sodium_init() < 0) return error_set(error, RTK_UNSUPPORTED, "libsodium could not start");
    randombytes_buf(secret->bytes, sizeof secret->bytes);
    return RTK_OK;
}

rtk_key rtk_key_public(rtk_key_kind kind, const rtk_key *secret) {
    rtk_key key = {0};
    uint8_t expanded[crypto_sign_SECRETKEYBYTES];
    if (kind == RTK_KEY_SERVER)
        crypto_scalarmult_base(key.bytes, secret->bytes);
    else
        crypto_sign_seed_keypair(key.bytes, expanded, secret->bytes);
    sodium_memzero(expanded, sizeof expanded);
    return key;
}

void rtk_key_to_text(const rtk_key *key, char text[RTK_KEY_TEXT_BYTES]) {
    sodium_bin2hex(text, RTK_KEY_TEXT_BYTES, key->bytes, sizeof key->bytes);
}

bool rtk_key_from_text(const char *text, rtk_key *key) {
    return text && strlen(text) == RTK_KEY_TEXT_BYTES - 1 &&
           sodium_hex2bin(key->bytes, sizeof key->bytes, text, RTK_KEY_TEXT_BYTES - 1, NULL, NULL, NULL) == 0;
}

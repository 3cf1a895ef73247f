/* Writing and reading a token: a JWT in compact form, signed with Ed25519. */
#include "jwt.h"

#include "base/error.h"

#include <jansson.h>
#include <sodium.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BASE64URL = sodium_base64_VARIANT_URLSAFE_NO_PADDING, UNIQUE_BYTES = 12, MAX_ID_DIGITS = 10 };
static const double LAST_SECOND = 1e12;

static bool is_time(double seconds) { return seconds >= 0 && seconds <= LAST_SECOND; }

static void append_part(char *token, const void *bytes, size_t size) {
    size_t at = strlen(token);
    if (at > 0) token[at++] = '.';
    sodium_bin2base64(token + at, RTK_MAX_TOKEN + 1 - at, bytes, size, BASE64URL);
}

rtk_result rtk_token_issue(const rtk_key *issuer_secret, const rtk_claims *claims, char token[RTK_MAX_TOKEN + 1],
                           rtk_error *error) {
    static const char HEADER[] = "{\"alg\":\"EdDSA\",\"typ\":\"JWT\"}";
    if (claims->client == 0 || claims->client == UINT32_MAX)
        return error_set(error, RTK_INVALID, "a token's client id must be from 1 to 4294967294");
    if (!is_time(claims->issued_at) || !is_time(claims->expires_at) || claims->expires_at <= claims->issued_at)
        return error_set(error, RTK_INVALID, "a token must expire after it is issued; give seconds since 1970");
    rtk_key chance;
    const rtk_result result = rtk_key_generate(&chance, error);
    if (result != RTK_OK) return result;

    char audience[RTK_KEY_TEXT_BYTES], unique[2 * UNIQUE_BYTES + 1], payload[256];
    rtk_key_to_text(&claims->server_key, audience);
    sodium_bin2hex(unique, sizeof unique, chance.bytes, UNIQUE_BYTES);
    /* Whole numbers, because printf's decimal point follows the locale. */
    const long long issued_ms = llrint(floor(claims->issued_at * 1000));
    (void)snprintf(payload, sizeof payload,
                   "{\"sub\":\"%u\",\"aud\":\"%s\",\"iat\":%lld.%03lld,\"exp\":%lld,\"jti\":\"%s\"}", claims->client,
                   audience, issued_ms / 1000, issued_ms % 1000, llrint(ceil(claims->expires_at)), unique);
    token[0] = '\0';
    append_part(token, HEADER, strlen(HEADER));
    append_part(token, payload, strlen(payload));

    uint8_t public_key[crypto_sign_PUBLICKEYBYTES], expanded[crypto_sign_SECRETKEYBYTES], signature[crypto_sign_BYTES];
    crypto_sign_seed_keypair(public_key, expanded, issuer_secret->bytes);
    crypto_sign_detached(signature, NULL, (const uint8_t *)token, strlen(token), expanded);
    sodium_memzero(expanded, sizeof expanded);
    append_part(token, signature, sizeof signature);
    return RTK_OK;
}

/* libsodium would skip over some bytes above 127, and so give one token several spellings. */
static bool is_compact(const char *token) {
    return token[strspn(token, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.")] == '\0';
}

static json_t *read_part(const char *start, const char *end) {
    uint8_t bytes[RTK_MAX_TOKEN];
    size_t size;
    if (sodium_base642bin(bytes, sizeof bytes, start, (size_t)(end - start), NULL, &size, NULL, BASE64URL) != 0)
        return NULL;
    return json_loadb((const char *)bytes, size, JSON_REJECT_DUPLICATES, NULL);
}

static const char *text_in(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

static bool time_in(const json_t *object, const char *name, double *seconds) {
    const json_t *value = json_object_get(object, name);
    *seconds = json_number_value(value);
    return json_is_number(value) && is_time(*seconds);
}

/* These three return what is wrong, or null. */

static const char *signature_fault(const char *token, size_t signed_size, const rtk_key *issuer_key) {
    const char *text = token + signed_size + 1;
    uint8_t signature[crypto_sign_BYTES];
    size_t size;
    if (!*text) return "the token is unsigned; sign it with EdDSA";
    const bool is_good =
        sodium_base642bin(signature, sizeof signature, text, strlen(text), NULL, &size, NULL, BASE64URL) == 0 &&
        size == sizeof signature &&
        crypto_sign_verify_detached(signature, (const uint8_t *)token, signed_size, issuer_key->bytes) == 0;
    return is_good ? NULL : "the token's signature is wrong: it was altered, or isn't from this server's issuer";
}

static const char *header_fault(const json_t *header) {
    const char *algorithm = text_in(header, "alg");
    if (strcmp(algorithm, "EdDSA") != 0 && strcmp(algorithm, "Ed25519") != 0)
        return "the token's header must be JSON with the alg EdDSA";
    return json_object_get(header, "crit") ? "the token's header has crit, but no extension is supported" : NULL;
}

static const char *claims_fault(const json_t *payload, jwt *read) {
    if (!json_is_object(payload)) return "the token's claims aren't a JSON object";
    const char *subject = text_in(payload, "sub");
    const size_t digits = strspn(subject, "0123456789");
    const unsigned long long client = digits <= MAX_ID_DIGITS && !subject[digits] ? strtoull(subject, NULL, 10) : 0;
    if (client == 0 || client >= UINT32_MAX) return "the token's sub must be a client id from 1 to 4294967294, as text";
    read->claims.client = (rtk_client_id)client;

    const json_t *audience = json_object_get(payload, "aud");
    if (json_array_size(audience) == 1) audience = json_array_get(audience, 0);
    if (!rtk_key_from_text(json_string_value(audience), &read->claims.server_key))
        return "the token's aud must be one server's public key, as 64 hexadecimal digits";
    if (!time_in(payload, "iat", &read->claims.issued_at) || !time_in(payload, "exp", &read->claims.expires_at))
        return "the token needs iat and exp, in seconds since 1970 and not milliseconds";
    if (json_object_get(payload, "nbf") && !time_in(payload, "nbf", &read->not_before))
        return "the token's nbf must be in seconds since 1970";
    return NULL;
}

rtk_result rtk_jwt_read(const char *token, const rtk_key *issuer_key, jwt *read, rtk_error *error) {
    *read = (jwt){0};
    const char *first_dot = token ? strchr(token, '.') : NULL;
    const char *second_dot = first_dot ? strchr(first_dot + 1, '.') : NULL;
    if (!second_dot || strchr(second_dot + 1, '.') || strlen(token) > RTK_MAX_TOKEN || !is_compact(token))
        return error_set(error, RTK_INVALID, "the token isn't a JWT: three base64url parts, in at most 4096 bytes");
    read->signed_size = (size_t)(second_dot - token);
    const char *fault = issuer_key ? signature_fault(token, read->signed_size, issuer_key) : NULL;
    if (fault) return error_set(error, RTK_INVALID, "%s", fault);

    json_t *header = read_part(token, first_dot), *payload = read_part(first_dot + 1, second_dot);
    fault = header_fault(header);
    if (!fault) fault = claims_fault(payload, read);
    json_decref(header);
    json_decref(payload);
    return fault ? error_set(error, RTK_INVALID, "%s", fault) : RTK_OK;
}

rtk_result rtk_token_peek(const char *token, rtk_claims *claims, rtk_error *error) {
    jwt read;
    const rtk_result result = rtk_jwt_read(token, NULL, &read, error);
    if (result == RTK_OK) *claims = read.claims;
    return result;
}

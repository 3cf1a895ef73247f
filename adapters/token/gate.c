/* Admits each token once, in bounded memory. */
#include "jwt.h"

#include "base/error.h"
#include "base/memory.h"

#include <sodium.h>

#include <math.h>
#include <string.h>

enum { DIGEST_BYTES = 16, DEFAULT_MAX_SPENT = 65536, MOST_SPENT = 1 << 22, MOST_CLIENTS = 1024 };
/* How far the issuer's clock may run ahead of the server's. */
static const double SKEW_SECONDS = 10;

typedef struct spent_token {
    uint8_t digest[DIGEST_BYTES];
    double issued_at, expires_at;
} spent_token;

struct rtk_gate {
    rtk_gate_def def;
    rtk_allocator allocator;
    /* Whatever was forgotten was issued by the first, or had expired by the second, so it stays refused even if the
     * clock steps back. */
    double forgotten_issue, forgotten_expiry;
    uint32_t count;
    spent_token spent[];
};

void rtk_gate_def_init(rtk_gate_def *def, size_t size) {
    const rtk_gate_def defaults = {.size = sizeof defaults, .max_spent = DEFAULT_MAX_SPENT};
    sized_write(def, size, &defaults, sizeof defaults);
}

rtk_result rtk_gate_create(const rtk_gate_def *def, rtk_gate **gate, rtk_error *error) {
    rtk_gate_def full;
    rtk_gate_def_init(&full, sizeof full);
    if (!sized_read(&full, def))
        return error_set(error, RTK_INVALID, "the gate def was not filled by rtk_gate_def_init");
    if (full.max_spent == 0 || full.max_spent > MOST_SPENT)
        return error_set(error, RTK_INVALID, "max_spent is out of range; use 1 to 4194304");
    if (!(full.started_at > 0) || isinf(full.started_at))
        return error_set(error, RTK_INVALID, "started_at isn't set; give the present, in seconds since 1970");
    if (sodium_init() < 0) return error_set(error, RTK_UNSUPPORTED, "libsodium could not start");
    if (!crypto_core_ed25519_is_valid_point(full.issuer_key.bytes))
        return error_set(error, RTK_INVALID, "the issuer key isn't an Ed25519 public key");
    const rtk_allocator allocator = memory_allocator(full.allocator);
    rtk_gate *self = allocator.resize(allocator.user, NULL, sizeof *self + full.max_spent * sizeof(spent_token));
    if (!self) return error_set(error, RTK_NO_MEMORY, "out of memory for the spent tokens");
    /* As a token's time is, or one that is issued in this same millisecond would seem older. */
    full.started_at = floor(full.started_at * 1000) / 1000;
    *self = (rtk_gate){.def = full, .allocator = allocator};
    *gate = self;
    return RTK_OK;
}

void rtk_gate_destroy(rtk_gate *gate) {
    if (gate) memory_free(&gate->allocator, gate);
}

static const char *claims_fault(const rtk_gate *self, const jwt *token, double now) {
    const rtk_claims *claims = &token->claims;
    if (memcmp(claims->server_key.bytes, self->def.server_key.bytes, sizeof(rtk_key)) != 0)
        return "the token is for another server";
    if (!(now < claims->expires_at) || claims->expires_at <= self->forgotten_expiry)
        return "the token has expired; get a new one";
    if (fmax(claims->issued_at, token->not_before) > now + SKEW_SECONDS)
        return "the token isn't valid yet; check the issuer's clock and the server's";
    if (claims->issued_at < self->def.started_at)
        return "the token was issued before the server started; get a new one";
    if (claims->issued_at <= self->forgotten_issue) return "the token is too old for so busy a server; get a new one";
    return NULL;
}

static bool is_spent(const rtk_gate *self, const spent_token *token) {
    for (uint32_t i = 0; i < self->count; i++)
        if (memcmp(self->spent[i].digest, token->digest, DIGEST_BYTES) == 0) return true;
    return false;
}

static bool is_playing(const rtk_peer *peer, rtk_client_id client) {
    rtk_client_id ids[MOST_CLIENTS];
    const uint32_t count = peer ? rtk_clients(peer, ids, MOST_CLIENTS) : 0;
    for (uint32_t i = 0; i < count && i < MOST_CLIENTS; i++)
        if (ids[i] == client) return !rtk_client_is_away(peer, client);
    return false;
}

static void spend(rtk_gate *self, const spent_token *token, double now) {
    uint32_t kept = 0, oldest = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->spent[i].expires_at <= now) {
            self->forgotten_expiry = fmax(self->forgotten_expiry, self->spent[i].expires_at);
            continue;
        }
        self->spent[kept] = self->spent[i];
        if (self->spent[kept].issued_at < self->spent[oldest].issued_at) oldest = kept;
        kept++;
    }
    self->count = kept;
    const bool is_full = kept == self->def.max_spent;
    if (is_full) self->forgotten_issue = fmax(self->forgotten_issue, self->spent[oldest].issued_at);
    self->spent[is_full ? oldest : self->count++] = *token;
}

static bool refuse(rtk_error *refusal, const char *why) {
    error_write(refusal, RTK_NOT_ALLOWED, "%s", why);
    return false;
}

bool rtk_gate_admit(rtk_gate *gate, rtk_admission *admission, double now, rtk_error *refusal) {
    if (!admission->token || !admission->token[0]) return refuse(refusal, "this server needs a connect token");
    jwt token;
    if (rtk_jwt_read(admission->token, &gate->def.issuer_key, &token, refusal) != RTK_OK) return false;
    const char *fault = claims_fault(gate, &token, now);
    if (fault) return refuse(refusal, fault);

    spent_token entry = {.issued_at = token.claims.issued_at, .expires_at = token.claims.expires_at};
    crypto_generichash(entry.digest, DIGEST_BYTES, (const uint8_t *)admission->token, token.signed_size, NULL, 0);
    if (is_spent(gate, &entry)) return refuse(refusal, "the token has been used; get a new one");
    if (is_playing(admission->peer, token.claims.client))
        return refuse(refusal, "the token's client is already playing; try again once it has left or timed out");
    spend(gate, &entry, now);
    admission->client = token.claims.client;
    return true;
}

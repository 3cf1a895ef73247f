/* Keys and connect tokens: who may join, and whom a client trusts. */
#include "admission.h"

#include "roster.h"

#include "retick/token.h"

#include <stdio.h>
#include <string.h>

static rtk_result refuse(rtk_error *error, const char *text) {
    (void)snprintf(error->message, sizeof error->message, "%s", text);
    return error->code = RTK_INVALID;
}

/* An empty text gives a null key. A message never repeats the text, which may be a secret. */
static rtk_result read_key(variant text, const char *name, const rtk_key **key, rtk_error *error) {
    rtk_key *read = temporary(sizeof *read);
    const variant digits = call(text, "strip_edges");
    const char *written = to_text(digits);
    *key = NULL;
    if (!written[0]) return RTK_OK;
    if (strlen(written) != 2 * sizeof *read || written[strspn(written, "0123456789abcdefABCDEF")])
        return refuse(error, format("%s is no key; give its 64 hexadecimal digits", name));
    size_t size = 0;
    *key = memcpy(read, to_bytes(call(digits, "hex_decode"), &size), sizeof *read);
    return RTK_OK;
}

static variant fail(const node *self, const rtk_error *error) {
    complain(self, error->message);
    return of_text("");
}

#ifdef RETICK_GODOT_NO_TOKENS

/* Such a build still pins keys, and shows tokens that were issued elsewhere. */
static const char LACKING[] = "this build of the add-on can't make keys, or read or issue tokens";

static rtk_result open_gate(session *game, const rtk_key *issuer, rtk_peer_def *def, rtk_error *error) {
    (void)game, (void)issuer, (void)def;
    return refuse(error, format("%s; run a server with an issuer_key on Linux", LACKING));
}

static rtk_result key_in_token(const char *token, const rtk_key **key, rtk_error *error) {
    (void)token, (void)key;
    return refuse(error, format("%s; set server_key beside the token", LACKING));
}

static variant lack(node *self, const variant *in) {
    (void)in;
    rtk_error error;
    refuse(&error, format("%s; do that on Linux", LACKING));
    return fail(self, &error);
}

#define generate_secret_key lack
#define get_public_key lack
#define issue_token lack

void admission_free(session *game) { (void)game; }

#else

static double wall_clock(void) { return to_float(call(singleton("Time"), "get_unix_time_from_system")); }

static bool authorize(rtk_admission *admission, rtk_error *refusal, void *gate) {
    return rtk_gate_admit(gate, admission, wall_clock(), refusal);
}

static rtk_result open_gate(session *game, const rtk_key *issuer, rtk_peer_def *def, rtk_error *error) {
    if (!def->secret_key) return refuse(error, "tokens name their server's key, so issuer_key needs a secret_key too");
    rtk_gate_def gate;
    rtk_gate_def_init(&gate, sizeof gate);
    gate.issuer_key = *issuer;
    gate.server_key = rtk_key_public(RTK_KEY_SERVER, def->secret_key);
    gate.started_at = wall_clock();
    const rtk_result result = rtk_gate_create(&gate, &game->gate, error);
    def->authorize = authorize;
    def->authorize_user = game->gate;
    return result;
}

static rtk_result key_in_token(const char *token, const rtk_key **key, rtk_error *error) {
    rtk_claims *claims = temporary(sizeof *claims);
    *key = &claims->server_key;
    return rtk_token_peek(token, claims, error);
}

static variant of_key(rtk_key key) {
    char text[RTK_KEY_TEXT_BYTES];
    rtk_key_to_text(&key, text);
    return of_text(text);
}

static bool need_key(variant text, const char *name, const rtk_key **key, rtk_error *error) {
    if (read_key(text, name, key, error) != RTK_OK) return false;
    if (!*key) refuse(error, format("%s is empty; give a key", name));
    return *key;
}

static variant generate_secret_key(node *self, const variant *in) {
    (void)in;
    rtk_key secret;
    rtk_error error;
    return rtk_key_generate(&secret, &error) == RTK_OK ? of_key(secret) : fail(self, &error);
}

static variant get_public_key(node *self, const variant *in) {
    const rtk_key *secret = NULL;
    rtk_error error;
    if (!need_key(in[0], "secret", &secret, &error)) return fail(self, &error);
    return of_key(rtk_key_public(to_bool(in[1]) ? RTK_KEY_ISSUER : RTK_KEY_SERVER, secret));
}

static variant issue_token(node *self, const variant *in) {
    const rtk_key *secret = NULL, *server = NULL;
    rtk_error error;
    if (!need_key(in[0], "issuer_secret", &secret, &error) || !need_key(in[1], "server", &server, &error))
        return fail(self, &error);
    const double now = wall_clock();
    const rtk_claims claims = {
        .client = to_player(in[2]), .server_key = *server, .issued_at = now, .expires_at = now + to_float(in[3])};
    char *token = temporary(RTK_MAX_TOKEN + 1);
    return rtk_token_issue(secret, &claims, token, &error) == RTK_OK ? of_text(token) : fail(self, &error);
}

void admission_free(session *game) { rtk_gate_destroy(game->gate); }

#endif

rtk_result admission_prepare_server(session *game, rtk_peer_def *def, rtk_error *error) {
    const variant *stored = game->match->stored;
    const rtk_key *issuer = NULL;
    rtk_result result = read_key(stored[SECRET_KEY], "secret_key", &def->secret_key, error);
    if (result == RTK_OK) result = read_key(stored[ISSUER_KEY], "issuer_key", &issuer, error);
    return result == RTK_OK && issuer ? open_gate(game, issuer, def, error) : result;
}

rtk_result admission_prepare_client(const session *game, rtk_error *error) {
    const char *token = to_text(call(game->match->stored[TOKEN], "strip_edges"));
    const rtk_key *key = NULL;
    rtk_result result = read_key(game->match->stored[SERVER_KEY], "server_key", &key, error);
    if (result == RTK_OK && token[0] && !key) result = key_in_token(token, &key, error);
    if (result != RTK_OK || !key) return result;
    result = rtk_set_credentials(game->peer, key, token[0] ? token : NULL);
    return result == RTK_OK ? RTK_OK : refuse(error, rtk_last_error(game->world)->message);
}

#define TEXT(name)                                                                                                     \
    { #name, "String" }

const method ADMISSION_METHODS[] = {
    {"generate_secret_key", generate_secret_key, "String", .help = "A new key, for a server or an issuer of tokens."},
    {"get_public_key", get_public_key, "String", .arguments = {TEXT(secret), {"is_issuers", "bool", "false"}},
     .help = "The public half of a server's secret key, or of an issuer's."},
    {"issue_token", issue_token, "String",
     .arguments = {TEXT(issuer_secret), TEXT(server), {"player", "int"}, {"seconds", "float", "60.0"}},
     .help =
         "A token that lets that player join, once, the server with that public key. It is for a backend, not for a "
         "client."},
    {0},
};

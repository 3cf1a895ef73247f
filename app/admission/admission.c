/* Gives a server its key and its check of tokens, and a client its pin and token. */
#include "admission/key_file.h"
#include "extensions.h"
#include "log.h"
#include "process.h"

#include <retick/token.h>

#include <limits.h>
#include <string.h>

static const char NAME[] = "admission";

typedef struct admission {
    bool has_pin, has_issuer, has_secret;
    rtk_key pin, issuer_key, secret, public_key; /* The pin is that of the flags or the project. */
    rtk_gate *gate;                              /* It outlasts a change of role, so that what is spent stays spent. */
} admission;

static bool is_same_key(const rtk_key *a, const rtk_key *b) { return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0; }

static bool authorize(rtk_admission *request, rtk_error *refusal, void *user) {
    return rtk_gate_admit(user, request, process_unix_seconds(), refusal);
}

static bool load_secret(admission *self, const session *owner, rtk_error *error) {
    const char *path = owner->flags->key_file, *setting = owner->game->settings.key_file;
    char joined[PATH_MAX];
    if (!path && setting) {
        const bool is_absolute = setting[0] == '/';
        if (snprintf(joined, sizeof joined, "%s/%s", is_absolute ? "" : owner->game->files.root,
                     setting + is_absolute) >= PATH_MAX)
            return fail(error, "project.toml: [network] key_file is too long for a path");
        path = joined;
    }
    if (path ? !key_file_read(path, RTK_KEY_SERVER, &self->secret, error)
             : rtk_key_generate(&self->secret, error) != RTK_OK)
        return false;
    self->public_key = rtk_key_public(RTK_KEY_SERVER, &self->secret);
    if (self->has_pin && !is_same_key(&self->pin, &self->public_key))
        return fail(error, "clients pin server_key, which isn't this server's key; give its file with --key");
    self->has_secret = true;
    return true;
}

static bool open_gate(admission *self, rtk_error *error) {
    rtk_gate_def def;
    rtk_gate_def_init(&def, sizeof def);
    def.issuer_key = self->issuer_key;
    def.server_key = self->public_key;
    def.started_at = process_unix_seconds();
    return rtk_gate_create(&def, &self->gate, error) == RTK_OK;
}

static bool prepare_peer(void *state, session *owner, rtk_peer_def *def, rtk_error *error) {
    admission *self = state;
    if (def->role == RTK_CLIENT) return true;
    if (!self->has_secret && !load_secret(self, owner, error)) return false;
    if (self->has_issuer && !self->gate && !open_gate(self, error)) return false;
    def->secret_key = &self->secret;
    def->authorize = self->gate ? authorize : NULL;
    def->authorize_user = self->gate;
    char text[RTK_KEY_TEXT_BYTES];
    rtk_key_to_text(&self->public_key, text);
    log_print("", RTK_LOG_INFO, "the server's public key is %s%s", text, self->gate ? "; clients need a token" : "");
    return true;
}

/* The key that `token` is for, which must be `pin` if there is one. */
static bool read_token(const char *source, const char *token, const rtk_key *pin, rtk_key *key, rtk_error *error) {
    rtk_claims claims;
    if (rtk_token_peek(token, &claims, error) != RTK_OK) return false;
    if (pin && !is_same_key(pin, &claims.server_key))
        return fail(error, "%s is for another server than the one whose key is pinned; get a token for that one",
                    source);
    *key = claims.server_key;
    return true;
}

/* What the script gives holds for that connection. Without it, the flags and the project do. */
static bool set_credentials(const admission *self, session *owner, const rtk_script_server *wanted, rtk_error *error) {
    const rtk_key *usual = self->has_pin ? &self->pin : NULL, *pin = wanted->server_key ? wanted->server_key : usual;
    const char *token = usual && is_same_key(pin, usual) ? owner->flags->token : NULL;
    rtk_key of_token;
    if (wanted->token) {
        /* A key that only came with --token doesn't bind a later token. */
        const bool is_pinned = wanted->server_key || owner->flags->server_key || owner->game->settings.server_key;
        if (!read_token("the token", wanted->token, is_pinned ? pin : NULL, &of_token, error)) return false;
        token = wanted->token;
        pin = &of_token;
    }
    return rtk_set_credentials(owner->peer, pin, token) == RTK_OK ||
           fail(error, "%s", rtk_last_error(rtk_peer_world(owner->peer))->message);
}

static rtk_result connect_for_script(void *user, const rtk_script_server *server, rtk_error *error) {
    if (!set_credentials(session_find(user, NAME), user, server, error)) return error->code;
    return session_connect(user, server->address, server->port, error);
}

static void prepare_script(void *state, rtk_script_def *def) {
    (void)state;
    def->connect = connect_for_script;
}

static void peer_started(void *state, session *owner) {
    rtk_error unused; /* read_keys has checked the token. */
    if (owner->role == RTK_CLIENT) (void)set_credentials(state, owner, &(rtk_script_server){0}, &unused);
}

static void destroy(void *state) {
    admission *self = state;
    rtk_gate_destroy(self->gate);
    explicit_bzero(self, sizeof *self);
}

static bool read_public(const char *flag, const char *flag_name, const char *setting, const char *setting_name,
                        rtk_key *key, rtk_error *error) {
    if (flag) return key_parse_public(flag_name, flag, key, error);
    return !setting || key_parse_public(setting_name, setting, key, error);
}

static bool read_keys(admission *self, const options *flags, const settings *chosen, rtk_error *error) {
    self->has_pin = flags->server_key || chosen->server_key;
    self->has_issuer = flags->issuer_key || chosen->issuer_key;
    if (!read_public(flags->server_key, "--server-key", chosen->server_key, "project.toml: [network] server_key",
                     &self->pin, error) ||
        !read_public(flags->issuer_key, "--issuer-key", chosen->issuer_key, "project.toml: [network] issuer_key",
                     &self->issuer_key, error))
        return false;
    if (!flags->token) return true;
    if (!read_token("--token", flags->token, self->has_pin ? &self->pin : NULL, &self->pin, error)) return false;
    self->has_pin = true;
    return true;
}

const rtk_key *admission_public_key(const session *owner) {
    const admission *self = session_find(owner, NAME);
    return self->has_secret ? &self->public_key : NULL;
}

bool admission_extend(session *owner, rtk_error *error) {
    const session_extension extension = {.name = NAME,
                                         .size = sizeof(admission),
                                         .prepare_script = prepare_script,
                                         .prepare_peer = prepare_peer,
                                         .peer_started = peer_started,
                                         .destroy = destroy};
    admission *self = session_extend(owner, &extension, error);
    return self && read_keys(self, owner->flags, &owner->game->settings, error);
}

/* How a server's run ends: it takes no new players, lets the match go on for a while, and tells those left why. */
#include "extensions.h"
#include "log.h"
#include "process.h"

static const char REASON[] = "the server is shutting down";

enum { MAX_CLIENTS = 1024 };

typedef struct drain {
    enum { SERVING, DRAINING, PARTING } stage;
    double deadline; /* Of the stage. */
    bool expects_players;
    double empty_since;
    bool (*authorize)(rtk_admission *admission, rtk_error *refusal, void *user); /* Behind its own; may be null. */
    void *authorize_user;
    uint32_t count;
    rtk_client_id clients[MAX_CLIENTS];
} drain;

/* All but a host's own player. */
static void list_guests(drain *self, const rtk_peer *peer) {
    const uint32_t listed = rtk_clients(peer, self->clients, MAX_CLIENTS);
    self->count = 0;
    for (uint32_t i = 0; i < listed && i < MAX_CLIENTS; i++)
        if (self->clients[i] != rtk_local_client(peer, 0)) self->clients[self->count++] = self->clients[i];
}

/* A newcomer is refused before its token is spent, and before the script hears of it. */
static bool authorize(rtk_admission *admission, rtk_error *refusal, void *user) {
    const drain *self = user;
    if (self->stage != SERVING) return fail(refusal, "%s", REASON);
    return !self->authorize || self->authorize(admission, refusal, self->authorize_user);
}

static bool prepare_peer(void *user, session *match, rtk_peer_def *def, rtk_error *error) {
    (void)match, (void)error;
    drain *self = user;
    self->authorize = def->authorize;
    self->authorize_user = def->authorize_user;
    def->authorize = authorize;
    def->authorize_user = self;
    return true;
}

static void announce(const session *match) {
    const double seconds = match->flags->drain_seconds;
    log_print("", RTK_LOG_INFO, "draining: no new players; stopping when the last has left, or in %g s", seconds);
    char line[64];
    (void)snprintf(line, sizeof line, "%s in %g s", REASON, seconds);
    rtk_script_chat(match->script, line, NULL);
}

static void serve(drain *self, session *match, double now) {
    const options *flags = match->flags;
    self->expects_players |= self->count > 0;
    if (self->count > 0 || !self->expects_players) self->empty_since = now;
    if (process_should_stop()) {
        self->stage = DRAINING;
        self->deadline = now + flags->drain_seconds;
        if (self->count > 0 && flags->drain_seconds > 0) announce(match);
    } else if (now - self->empty_since > flags->empty_seconds) {
        log_print("", RTK_LOG_INFO, "stopping: the match has been empty for %g s", flags->empty_seconds);
        session_finish(match);
    }
}

/* The last frames run the script's on_player_left, and let the farewells through any simulated lag. */
static void part(drain *self, const session *match, double now) {
    static const double LINGER_SECONDS = 0.05;
    const double lag_seconds = (double)(match->conditions.rtt_ms / 2 + match->conditions.jitter_ms) / 1000;
    for (uint32_t i = 0; i < self->count; i++) rtk_kick(match->peer, self->clients[i], REASON);
    self->stage = PARTING;
    self->deadline = self->count > 0 ? now + lag_seconds + LINGER_SECONDS : now;
}

static void after_frame(void *user, session *match, double now) {
    drain *self = user;
    if (match->role == RTK_CLIENT) {
        if (process_should_stop()) session_finish(match);
        return;
    }
    list_guests(self, match->peer);
    if (self->stage == SERVING) serve(self, match, now);
    if (self->stage == DRAINING && (self->count == 0 || now >= self->deadline)) part(self, match, now);
    if (self->stage == PARTING && now >= self->deadline) session_finish(match);
}

bool drain_extend(session *match, rtk_error *error) {
    const session_extension extension = {
        .name = "drain", .size = sizeof(drain), .prepare_peer = prepare_peer, .after_frame = after_frame};
    return session_extend(match, &extension, error) != NULL;
}

bool drain_has_begun(const session *match) { return ((const drain *)session_find(match, "drain"))->stage != SERVING; }

void drain_expect_players(session *match) { ((drain *)session_find(match, "drain"))->expects_players = true; }

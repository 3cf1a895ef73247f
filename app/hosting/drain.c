/* How a server's run ends: it takes no new players, lets the match go on for a while, and tells those left why. */
#include "hosting/drain.h"

#include "log.h"
#include "process.h"

#include <stdlib.h>

static const char REASON[] = "the server is shutting down";

enum { MAX_CLIENTS = 1024 };

typedef struct drain {
    enum { SERVING, DRAINING, PARTING } stage;
    double deadline; /* Of the stage. */
    bool expects_players;
    double empty_since;
    rtk_client_id newest; /* Of those who were in when the drain began. Ids only rise. */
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

/* Returns how many stay. */
static uint32_t dismiss_after(const drain *self, rtk_peer *peer, rtk_client_id last_to_stay) {
    uint32_t staying = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->clients[i] > last_to_stay) rtk_kick(peer, self->clients[i], REASON);
        staying += self->clients[i] <= last_to_stay;
    }
    return staying;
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
        self->newest = self->count > 0 ? self->clients[self->count - 1] : 0;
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
    if (self->stage == DRAINING && dismiss_after(self, match->peer, now < self->deadline ? self->newest : 0) == 0)
        part(self, match, now);
    if (self->stage == PARTING && now >= self->deadline) session_finish(match);
}

bool drain_extend(session *match, rtk_error *error) {
    drain *self = calloc(1, sizeof *self);
    if (!self) return fail_for_memory(error);
    const session_extension extension = {.name = "drain", .self = self, .after_frame = after_frame, .destroy = free};
    return session_extend(match, &extension, error);
}

bool drain_has_begun(const session *match) { return ((const drain *)session_find(match, "drain"))->stage != SERVING; }

void drain_expect_players(session *match) { ((drain *)session_find(match, "drain"))->expects_players = true; }

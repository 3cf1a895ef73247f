/* Greedy clients. */
#include "swarm/greed.h"

#include <string.h>

enum { MOST_BYTES = 30000, BACKLOG_BYTES = 256 << 10, SETTLING_BYTES = 16 << 10 };

typedef struct junk {
    rtk_client_id sender;
    uint32_t number;
    uint8_t filling[MOST_BYTES];
} junk;

/* The server relays the first. It answers the second with the third, to everybody. */
static const char RELAY[] = "junk.relay", ASK[] = "junk.ask", ECHO[] = "junk.echo";

uint32_t greed_feature_of(uint64_t seed) { return hash_mix(seed, FEATURE_GREED) % 5 == 0 ? FEATURE_GREED : 0; }

void greed_init(greed *self, uint64_t seed, uint32_t node, rtk_peer_def *def) {
    static const uint32_t SIZES[] = {100, 1000, 4000, MOST_BYTES};
    def->max_backlog_bytes = BACKLOG_BYTES;
    *self = (greed){.random = hash_mix(hash_mix(seed, FEATURE_GREED), node)};
    self->most_bytes = SIZES[pick(&self->random, sizeof SIZES / sizeof *SIZES)];
    self->streams = chance(&self->random, 0.5) ? 1 : RTK_RPC_STREAMS;
    const float rate = between(&self->random, 5e4f, 6e5f) / (float)self->most_bytes;
    if (node == 1 || (node == 3 && chance(&self->random, 0.5))) self->rpcs_a_second = rate < 300 ? rate : 300;
}

static uint8_t filling_at(uint32_t number, size_t at) { return (uint8_t)(at * 13 + number); }

/* It stays inside its own limits, as a client that means to stay connected would. */
static bool may_send(const rtk_peer *peer) {
    rtk_client_stats stats;
    return rtk_is_connected(peer) && rtk_get_client_stats(peer, 0, &stats, sizeof stats) &&
           stats.backlog_bytes < 2 * (uint64_t)MOST_BYTES;
}

void greed_send(greed *self, greed *servers, rtk_peer *peer, double frame_seconds) {
    const uint32_t count = (uint32_t)((double)self->rpcs_a_second * frame_seconds + random_unit(&self->random));
    for (uint32_t i = 0; i < count && may_send(peer); i++) {
        junk sent;
        sent.sender = rtk_local_client(peer, 0);
        sent.number = self->sent++;
        servers->is_greedy[sent.sender % GREED_CLIENTS] = true;
        const uint32_t filled = pick(&self->random, self->most_bytes);
        for (size_t at = 0; at < filled; at++) sent.filling[at] = filling_at(sent.number, at);
        rtk_rpc_def def;
        rtk_rpc_def_init(&def, sizeof def);
        def.name = chance(&self->random, 0.7) ? RELAY : ASK;
        def.data = &sent;
        def.data_size = (uint32_t)offsetof(junk, filling) + filled;
        def.stream = pick(&self->random, self->streams);
        def.unreliable = chance(&self->random, 0.1);
        (void)rtk_send_rpc(peer, &def);
    }
}

static const char *check_junk(greed *self, const rtk_event *event) {
    junk heard;
    if (event->data_size < offsetof(junk, filling) || event->data_size > sizeof heard) return "junk changed its size";
    memcpy(&heard, event->data, event->data_size);
    for (size_t at = 0; at + offsetof(junk, filling) < event->data_size; at++)
        if (heard.filling[at] != filling_at(heard.number, at)) return "junk was altered";
    if (event->unreliable) return NULL;
    /* A receiver may have been away, so numbers may be missing. */
    uint32_t *next = &self->heard[heard.sender % GREED_CLIENTS][event->stream][event->client == 0];
    if (heard.number < *next) return "junk was repeated, or overtaken on its stream";
    *next = heard.number + 1;
    return NULL;
}

static void pass_on(rtk_peer *peer, const rtk_event *event) {
    if (strcmp(event->text, RELAY) == 0) {
        (void)rtk_relay_rpc(peer, event);
        return;
    }
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = ECHO;
    def.data = event->data;
    def.data_size = event->data_size;
    def.stream = event->stream;
    def.unreliable = event->unreliable;
    (void)rtk_send_rpc(peer, &def);
}

/* An echo goes to its sender too, whose own backlog it may fill. */
static bool is_own_doing(const char *reason) { return strstr(reason, "flooding") || strstr(reason, "backlog"); }

bool greed_hear(greed *self, rtk_peer *peer, rtk_event *event, const char **wrong) {
    const bool is_greedy_parting = event->type == RTK_EVENT_PLAYER_LEFT
                                       ? self->is_greedy[event->client % GREED_CLIENTS]
                                       : event->type == RTK_EVENT_DISCONNECTED && self->rpcs_a_second > 0;
    if (is_greedy_parting && is_own_doing(event->text)) event->text = "kicked for its greed";
    if (event->type != RTK_EVENT_RPC || strncmp(event->text, "junk.", strlen("junk.")) != 0) return false;
    *wrong = check_junk(self, event);
    if (rtk_is_authority(rtk_peer_world(peer))) pass_on(peer, event);
    return true;
}

bool greed_settle(rtk_peer *peer) {
    bool is_settled = true;
    rtk_client_stats stats;
    for (uint32_t i = 0; rtk_get_client_stats(peer, i, &stats, sizeof stats); i++) {
        if (!stats.connected) continue;
        if (stats.held_bytes > SETTLING_BYTES) (void)rtk_kick(peer, stats.id, "kicked");
        is_settled &= stats.held_bytes == 0 && stats.backlog_bytes < 1024;
    }
    return is_settled;
}

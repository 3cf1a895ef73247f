/* How large a player's predicted set may be: what its share of the link carries, and what the client can replay. */
#include "base/vector.h"
#include "peer/server/server.h"
#include "session/wire.h"

/* The link's header and tag, and IP and UDP's. */
enum { PACKET_OVERHEAD_BYTES = 26 + LINK_IP_UDP_HEADER_BYTES };
/* The share of the cap that the predicted set may take; the second where chunks would else be left too little. */
static const double SET_SHARE = 0.6, NARROW_SET_SHARE = 0.53;
/* A link that is short of bytes is sent snapshots of about this size, but at least so many a second. Smaller ones would
 * go mostly on headers and on the same few members of the set. */
static const double WORTHWHILE_BYTES = 950;
enum { LEAST_SNAPSHOT_RATE = 6 };
/* The cap holds over every second, so it has room for such snapshots only if each stays a little under its share. */
static const double EVEN_SHARE = 0.96;
/* A set above the first size goes in every other snapshot, if that leaves at least so many a second. Most of it is
 * bodies that the client gets right by itself. Another player close by is not, and then the second size holds. */
static const double LARGE_SET_BYTES = 250, LARGE_CONTESTED_SET_BYTES = 700;
enum { LEAST_LARGE_SET_RATE = 15 };
static const double FULL_LOG_SECONDS = 30;

static bool can_see(const void *one, const entity *subject) { return sender_can_see(one, subject); }

static void note_full(const server *self, player *to, selection_result chosen, uint32_t most) {
    const rtk_peer *peer = self->peer;
    to->meter.stats.full_sets += to->meter.counting;
    if (!to->meter.counting || (to->meter.stats.full_sets > 1 && peer->now - to->full_logged_at < FULL_LOG_SECONDS))
        return;
    to->full_logged_at = peer->now;
    log_line(&peer->logger, RTK_LOG_INFO,
             "client %u: the predicted set is full at %u awake bodies, and %u more are interpolated; %s is the limit",
             to->id, chosen.awake, chosen.left_out,
             most == peer->def.max_predicted ? "max_predicted"
             : most == to->fitting_set_limit ? "the link, or max_kbps,"
                                             : "the client's max_replay_work");
}

/* The client's own figures have the count too. It goes once a second while it grows. */
static void tell_full_sets(rtk_peer *peer, player *to) {
    if (to->full_sets_told == to->meter.stats.full_sets || peer->now - to->full_told_at < 1) return;
    to->full_sets_told = to->meter.stats.full_sets;
    to->full_told_at = peer->now;
    write_varint(peer_begin_message(peer, MESSAGE_FULL_SETS), to->full_sets_told);
    (void)peer_send_message(peer, to->link, LINK_UNRELIABLE);
}

selection_result set_budget_choose(server *self, player *to) {
    const rtk_peer_def *def = &self->peer->def;
    const rtk_tick tick = self->peer->world->tick;
    /* Input says how far apart the client's clocks are. Until it does, and against a wild claim, the link bounds it. */
    const double ahead = to->inputs.newest > tick ? (double)(to->inputs.newest - tick) : 0;
    const double lead_ticks = link_statistics(to->link)->rtt_seconds * def->tick_rate + ahead + 1;
    const double least_ticks = lead_ticks + 1.5 * settings_snapshot_ticks(def);
    const double said_ticks = (double)to->inputs.last_taken.clocks_seen.past_delay / VIEW_STEPS_PER_TICK - 1;
    const double span_ticks = double_clamp(said_ticks, least_ticks, 2 * least_ticks + def->tick_rate / 2.0);
    const bool wishes = to->wanted_set_limit && to->wanted_set_limit < to->fitting_set_limit;
    const selection_request request = {.client = to->id,
                                       .owned_only = !to->abilities.predicts,
                                       .bodies = to->abilities.has_physics || !def->physics,
                                       .max_awake = wishes ? to->wanted_set_limit : to->fitting_set_limit,
                                       .span_seconds = (float)(span_ticks / def->tick_rate),
                                       .newest_delay = (float)(lead_ticks / span_ticks),
                                       .can_see = can_see,
                                       .snapshot_sender = to->snapshot_sender};
    const selection_result chosen = selector_choose(&self->selector, &to->selection, &request);
    if (chosen.left_out) note_full(self, to, chosen, request.max_awake);
    tell_full_sets(self->peer, to);
    return chosen;
}

/* 0 when nothing limits it. */
static double link_kbps(const rtk_peer_def *def, const player *to) {
    const double path_kbps = link_statistics(to->link)->path_kbps;
    return path_kbps > 0 && (path_kbps < def->max_kbps || def->max_kbps == 0) ? path_kbps : def->max_kbps;
}

uint32_t set_budget_stride(const rtk_peer_def *def, const player *to) {
    const double bytes = link_kbps(def, to) * 125 / def->send_rate;
    const uint32_t most = def->send_rate / LEAST_SNAPSHOT_RATE;
    return bytes > 0 && most > 1 ? (uint32_t)fmin(ceil(WORTHWHILE_BYTES / bytes), most) : 1;
}

uint32_t set_budget_even_bytes(const rtk_peer_def *def, const player *to) {
    const double bytes = EVEN_SHARE * link_kbps(def, to) * 125 * set_budget_stride(def, to) / def->send_rate;
    return (uint32_t)fmax(bytes - PACKET_OVERHEAD_BYTES, 0);
}

void set_budget_fit(const server *self, player *to, selection_result chosen) {
    const rtk_peer_def *def = &self->peer->def;
    const double kbps = link_kbps(def, to);
    const uint32_t stride = set_budget_stride(def, to);
    const double share = stride > 1 && sender_is_rationed(to->snapshot_sender) ? NARROW_SET_SHARE : SET_SHARE;
    const bool is_large = to->set_bytes > LARGE_SET_BYTES && def->send_rate >= 2 * LEAST_LARGE_SET_RATE &&
                          !sender_is_rationed(to->snapshot_sender);
    to->skips_set = is_large && (!chosen.is_contested || to->set_bytes > LARGE_CONTESTED_SET_BYTES);
    const uint32_t awake = chosen.awake;
    const double room = share * (1 + is_large) * (kbps * 125 * stride / def->send_rate - PACKET_OVERHEAD_BYTES);
    /* New members cost more than they will a round trip later, so the limit only goes part of the way to what fits. */
    const double fitting = kbps > 0 && to->set_bytes ? room * (awake + 1) / to->set_bytes : def->max_predicted;
    double limit = to->fitting_set_limit;
    if (kbps > 0 && to->set_bytes > room && awake > 1)
        limit = fmin(awake - 1, (awake + fitting) / 2);
    else if (fitting > 1.25 * limit)
        limit += 1 + (fitting - limit) / 16;
    to->fitting_set_limit = (uint32_t)double_clamp(limit, 1, def->max_predicted);
}

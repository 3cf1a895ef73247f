/* How large a player's predicted set may be: what its share of the link carries, and what the client can replay. */
#include "select/set_budget.h"

#include "base/vector.h"

/* The link's header and tag, and IP and UDP's. */
enum { PACKET_OVERHEAD_BYTES = 26 + LINK_IP_UDP_HEADER_BYTES };
/* The share of the cap that the predicted set may take; the second where chunks would else be left too little. */
static const double SET_SHARE = 0.6, NARROW_SET_SHARE = 0.53;
/* A link that is short of bytes is sent snapshots of about this size, but at least so many a second. Smaller ones would
 * go mostly on headers and on the same few members of the set. */
static const double WORTHWHILE_BYTES = 950;
enum { LEAST_SNAPSHOT_RATE = 6 };
/* A set above the first size goes in every other snapshot, if that leaves at least so many a second. Most of it is
 * bodies that the client gets right by itself. Another player close by is not, and then the second size holds. */
static const double LARGE_SET_BYTES = 170, LARGE_CONTESTED_SET_BYTES = 480;
enum { LEAST_LARGE_SET_RATE = 15 };
/* What a snapshot should have left for shared chunks, after the predicted set. */
enum { LEAST_SHARED_BYTES = 80 };

uint32_t set_budget_most_awake(const set_budget *self) {
    return self->wanted_limit && self->wanted_limit < self->fitting_limit ? self->wanted_limit : self->fitting_limit;
}

/* 0 when nothing limits it. */
static double link_kbps(const rtk_peer_def *def, const downlink *to) {
    const double path_kbps = to->path_kbps;
    return path_kbps > 0 && (path_kbps < def->max_kbps || def->max_kbps == 0) ? path_kbps : def->max_kbps;
}

/* When the link is short of bytes, one snapshot in this many is sent. */
static uint32_t stride_of(const rtk_peer_def *def, const downlink *to) {
    const double bytes = link_kbps(def, to) * 125 / def->send_rate;
    const uint32_t most = def->send_rate / LEAST_SNAPSHOT_RATE;
    return bytes > 0 && most > 1 ? (uint32_t)fmin(ceil(WORTHWHILE_BYTES / bytes), most) : 1;
}

/* What each of those may hold, if they are to come evenly. */
static uint32_t even_bytes(const rtk_peer_def *def, const downlink *to) {
    const double bytes = link_kbps(def, to) * 125 * stride_of(def, to) / def->send_rate;
    return (uint32_t)fmax(bytes - PACKET_OVERHEAD_BYTES, 0);
}

bool set_budget_saves_up(set_budget *self, const rtk_peer_def *def, const downlink *to, uint32_t budget_bytes) {
    const uint32_t wanted = self->set_bytes + LEAST_SHARED_BYTES;
    const bool is_early = to->is_rationed && self->snapshots_skipped + 1 < stride_of(def, to);
    if ((is_early || budget_bytes < wanted) && self->snapshots_skipped++ < def->send_rate / 2) return true;
    self->snapshots_skipped = 0;
    return false;
}

/* One large snapshot would use up the cap's second and leave a gap, and then do so again a second later. */
uint32_t set_budget_snapshot_bytes(const set_budget *self, const rtk_peer_def *def, const downlink *to,
                                   uint32_t offered) {
    if (!to->is_rationed || stride_of(def, to) == 1) return offered;
    const uint32_t even = even_bytes(def, to), wanted = self->set_bytes + 2 * LEAST_SHARED_BYTES;
    const uint32_t most = even > wanted ? even : wanted;
    return offered < most ? offered : most;
}

void set_budget_fit(set_budget *self, const rtk_peer_def *def, const downlink *to, selection_result chosen) {
    const double kbps = link_kbps(def, to);
    const uint32_t stride = stride_of(def, to);
    const double share = stride > 1 && to->is_rationed ? NARROW_SET_SHARE : SET_SHARE;
    const bool is_large =
        self->set_bytes > LARGE_SET_BYTES && def->send_rate >= 2 * LEAST_LARGE_SET_RATE && !to->is_rationed;
    self->skips_set = is_large && (!chosen.is_contested || self->set_bytes > LARGE_CONTESTED_SET_BYTES);
    const uint32_t awake = chosen.awake;
    const double room = share * (1 + is_large) * (kbps * 125 * stride / def->send_rate - PACKET_OVERHEAD_BYTES);
    /* New members cost more than they will a round trip later, so the limit only goes part of the way to what fits. */
    const double fitting = kbps > 0 && self->set_bytes ? room * (awake + 1) / self->set_bytes : def->max_predicted;
    double limit = self->fitting_limit;
    if (kbps > 0 && self->set_bytes > room && awake > 1)
        limit = fmin(awake - 1, (awake + fitting) / 2);
    else if (fitting > 1.25 * limit)
        limit += 1 + (fitting - limit) / 16;
    self->fitting_limit = (uint32_t)double_clamp(limit, 1, def->max_predicted);
}

/* When a client sends its input, and which frames. */
#include "peer/client/client.h"

static const double STAMP_SECONDS = 0.25;

/* A server takes input that holds on trust for a while, so it can be repeated less often. That time is counted in
 * ticks, which a faster time scale would shorten. */
static bool may_hold(const client *self) {
    const rtk_peer_def *def = &self->peer->def;
    return settings_hold_ticks(def) >= input_trust_ticks(def->tick_rate) && client_lead_rate(self) <= 1 &&
           input_buffer_holds(&self->inputs, self->peer->world->schema, self->session.sent_tick);
}

/* The first tick for which a packet sent now could be in time, with one to spare. */
static rtk_tick first_in_time(const client *self) {
    const rtk_peer *peer = self->peer;
    const client_session *session = &self->session;
    if (session->clocks.server.is_unsteady) return 0;
    const double arrival = clocks_earliest_arrival(&session->clocks, peer->now - session->started_at);
    const double reached = time_plan_position(&session->time, arrival * peer->def.tick_rate);
    rtk_tick tick = self->inputs.newest;
    while (tick > session->acknowledged + 1 && peer_position_of(peer, tick) >= reached) tick--;
    return tick;
}

/* A change goes in every packet that could bring it in time. After that, input that holds rides on the packets that
 * acks and messages need anyway. */
static bool is_due(const client *self, bool is_owed, bool holds) {
    const client_session *session = &self->session;
    const double waited = self->peer->now - session->input_sent_at;
    if (!is_owed) return waited >= (session->synced ? STAMP_SECONDS : 0.9 * INPUT_RESEND_SECONDS);
    if (self->inputs.newest <= session->sent_tick && waited < 0.9 * INPUT_RESEND_SECONDS) return false;
    const uint32_t repeats = clocks_input_repeats(&session->clocks);
    return !holds || session->holding_packets + 1 < repeats || link_has_news(self->link) ||
           waited >= 0.9 * INPUT_TRUST_SECONDS / fmax(repeats - 2, 3);
}

/* With no input owed, an empty packet still carries the stamp that the client's clocks are steered by. */
void client_send_input(client *self) {
    rtk_peer *peer = self->peer;
    client_session *session = &self->session;
    const bool has_input = peer->world->schema->slots[SLOT_INPUT]->fields.count > 0 || peer->def.predicts;
    const bool is_owed = has_input && session->synced && !session->stall_tick && !self->meter.stats.away &&
                         self->inputs.newest > session->acknowledged;
    const bool holds = is_owed && may_hold(self);
    if (!is_due(self, is_owed, holds)) return;
    session->holding_packets = holds ? session->holding_packets + 1 : 0;
    session->input_sent_at = peer->now;
    session->sent_tick = self->inputs.newest;
    byte_writer packet = link_begin_packet(self->link);
    input_header_write(
        &(input_header){stamp_of(peer->now - session->started_at), session->set_limit.most_awake, session->stalls},
        &packet);
    if (is_owed)
        input_buffer_write(&self->inputs, peer->world->schema,
                           &(input_request){session->acknowledged, first_in_time(self), holds}, &packet);
    (void)link_end_packet(self->link, &packet);
}

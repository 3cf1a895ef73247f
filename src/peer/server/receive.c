/* What a server does with what its links bring. None of it is trusted. */
#include <stdio.h>

#include "peer/guards.h"
#include "peer/server/server.h"

static void on_opened(void *user, peer_link *link) {
    (void)user;
    link_set_user(link, NULL);
}

static void on_closed(void *user, peer_link *link, const char *reason) {
    server *self = user;
    player *gone = link_user(link);
    server_forget_successor(self, link);
    if (!gone) return;
    meter_update(&gone->meter, link_statistics(link), self->peer->now);
    server_dismiss(self, gone, reason);
}

/* It comes after every other reason to refuse, so that a token is spent only on a client that gets in. */
static bool authorize(const server *self, const char *address, hello *said, rtk_error *why) {
    const rtk_peer_def *def = &self->peer->def;
    if (!def->authorize) return true;
    error_write(why, RTK_LIMIT, "the server is full");
    if (self->players.count >= def->max_clients) return false;
    char token[RTK_MAX_TOKEN + 1] = "";
    if (said->token) memcpy(token, said->token, said->token_size);
    rtk_admission admission = {.size = sizeof admission, .peer = self->peer, .token = token, .address = address};
    error_write(why, RTK_NOT_ALLOWED, "the server refused this client");
    if (!guarded_authorize(self->peer, &admission, why)) return false;
    said->chosen_id = admission.client;
    error_write(why, RTK_NOT_ALLOWED, "the client id %u is in use; try again", admission.client);
    return true;
}

/* Whether to let in the sender of a hello. The decision goes on the tape, so that a replay makes the same one. */
static bool may_join(const server *self, peer_link *link, const char *address, byte_reader *in, hello *said,
                     rtk_error *why) {
    const rtk_result result = hello_read(&self->peer->def, &self->peer->files, self->first_scene, in, said, why);
    link_conceal(link, said->token, said->token_size);
    if (result != RTK_OK) return false;
    error_write(why, RTK_NOT_ALLOWED, "the server refused this client");
    uint32_t decision[2] = {authorize(self, address, said, why)};
    decision[1] = said->chosen_id;
    link_tape_decision(link, decision, sizeof decision);
    said->chosen_id = decision[1];
    return decision[0] && (said->chosen_id == 0 || server_id_is_free(self, said->chosen_id) ||
                           rtk_client_is_away(self->peer, said->chosen_id));
}

static void greet(server *self, peer_link *link, link_channel channel, uint8_t type, byte_reader *in) {
    if (channel != LINK_RELIABLE || server_is_successor(self, link)) return;
    hello abilities;
    rtk_error why = {RTK_INVALID, "the client didn't begin with a greeting"};
    char address[128];
    link_describe(link, address, sizeof address);
    if (type == MESSAGE_HELLO && may_join(self, link, address, in, &abilities, &why)) {
        if (rtk_client_is_away(self->peer, abilities.chosen_id))
            server_admit_successor(self, link, &abilities);
        else
            (void)server_admit(self, link, &abilities);
        return;
    }
    log_line(&self->peer->logger, RTK_LOG_WARNING, "refused a client from %s: %s", address, why.message);
    link_close(link, why.message);
}

static bool take_rpc(server *self, player *from, byte_reader *in) {
    rtk_peer *peer = self->peer;
    rtk_error why;
    const rpc_origin origin = {from->id, &from->events, self->players.count};
    if (rpc_receive(&peer->mail, peer->world, &origin, in, peer->def.max_message_bytes, &peer->events, &why) == RTK_OK)
        return true;
    server_drop(from, why.message);
    return false;
}

static bool take_message(server *self, player *from, uint8_t type, byte_reader *in) {
    rtk_peer *peer = self->peer;
    rtk_rollback rollback;
    switch (type) {
    case MESSAGE_RPC: return take_rpc(self, from, in);
    case MESSAGE_FIGURES: from->is_playing = true; return figures_read(&from->meter.stats, in);
    case MESSAGE_STATES:
        return from->stalls != from->stalls_heard ||
               owner_states_receive(&self->owner_states, &from->reports, from->id, in);
    case MESSAGE_ROLLBACK:
        if (!rollback_read(peer->world, &rollback, in)) return false;
        peer_explain(peer, from->id, &rollback);
        return true;
    default: return type >= MESSAGE_FIRST_OPTIONAL;
    }
}

static bool is_allowed(const server *self, player *from) {
    if (--from->message_allowance >= 0) return true;
    char why[96];
    (void)snprintf(why, sizeof why, "too many messages: max_messages_per_second is %u",
                   self->peer->def.max_messages_per_second);
    server_drop(from, why);
    return false;
}

/* An RPC in parts counts as one message, unless the parts are smaller than any sender makes them. */
static bool take_part(server *self, player *from, byte_reader *in) {
    const rtk_peer_def *def = &self->peer->def;
    const bool is_tiny = reader_left(in) < RPC_LEAST_PART_BYTES;
    byte_reader whole;
    rtk_error why;
    if (rpc_parts_add(&from->rpc_parts, &self->peer->allocator, in,
                      (rpc_part_limits){RPC_STREAMS, def->max_backlog_bytes}, &whole, &why) != RTK_OK) {
        server_drop(from, why.message);
        return false;
    }
    if (((is_tiny || whole.size > 0) && !is_allowed(self, from)) || whole.size == 0) return true;
    return read_u8(&whole) == MESSAGE_RPC && take_rpc(self, from, &whole);
}

static void on_message(void *user, peer_link *link, link_channel channel, const uint8_t *data, uint32_t size) {
    server *self = user;
    player *from = link_user(link);
    byte_reader in = reader_on(data, size);
    const uint8_t type = read_u8(&in);
    if (from) server_set_away(self, from, false);
    if (!from)
        greet(self, link, channel, type, &in);
    else if (!from->leaving && type == MESSAGE_RPC_PART && channel == LINK_RELIABLE)
        self->peer->dropped_payloads += !take_part(self, from, &in);
    else if (!from->leaving && is_allowed(self, from))
        self->peer->dropped_payloads += !take_message(self, from, type, &in);
}

/* Keeps the longest that any input packet took since the last snapshot, which tells the client how far to lead. */
static void note_delay(const server *self, player *from, uint16_t stamp, double arrival_time) {
    const rtk_peer *peer = self->peer;
    const double since_welcome =
        (self->time.steady + from->steady_offset - peer_position_of(peer, from->welcome_tick)) / peer->def.tick_rate +
        from->skipped_seconds;
    const uint16_t delay = (uint16_t)(stamp_of(since_welcome - (peer->now - arrival_time)) - stamp);
    if (!from->has_delay || (int16_t)(delay - from->delay) > 0) from->delay = delay;
    from->has_delay = true;
}

static bool on_payload(void *user, peer_link *link, const uint8_t *data, uint32_t size, double arrival_time) {
    server *self = user;
    player *from = link_user(link);
    if (!from) return false;
    byte_reader in = reader_on(data, size);
    const input_header header = input_header_read(&in);
    /* Until it hears of a stall, a client runs on, and sends input for ticks that are far off. */
    if (header.stalls != from->stalls) return true;
    from->stalls_heard = header.stalls;
    const rtk_peer_def *def = &self->peer->def;
    const input_patience patience = {settings_hold_ticks(def), input_trust_ticks(def->tick_rate)};
    if (!input_buffer_read(&from->inputs, self->peer->world->schema, patience, &in)) {
        self->peer->dropped_payloads++;
        return false;
    }
    from->silent_seconds = 0;
    from->budget.wanted_limit = header.set_limit;
    note_delay(self, from, header.stamp, arrival_time);
    return true;
}

static void on_acked(void *user, peer_link *link, uint64_t sequence) {
    (void)user;
    const player *from = link_user(link);
    if (from && from->snapshot_sender) sender_acked(from->snapshot_sender, sequence);
}

link_handlers server_handlers(server *self) {
    return (link_handlers){self, on_opened, on_closed, on_message, on_payload, on_acked};
}

/* A client's connection, from dialling to hanging up, and the clocks that go with it. */
#include "peer/client/client.h"
#include "replicate/wire.h"

rtk_result client_create(rtk_peer *peer, client **created, rtk_error *error) {
    client *self = *created = memory_new(&peer->allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the client");
    rtk_world *world = peer->world;
    self->peer = peer;
    self->scene_bytes = writer_growing(&peer->allocator);
    self->reconciler =
        (reconciler){.world = world, .runner = &peer->ticker, .follower = &self->follower, .shown = &peer->display};
    if (!follow_init(&self->follower, world, &peer->display) ||
        !input_buffer_init(&self->inputs, &peer->allocator,
                           2 * (world->history_ticks + peer->def.input_delay_ticks + 1), 0))
        return error_no_memory(error, "the client");
    return RTK_OK;
}

void client_close_receiver(client *self) {
    snapshot_receiver *receiver = self->session.snapshot_receiver;
    if (receiver) {
        replicate_bytes_add(&self->peer->earlier_bytes, receiver_bytes(receiver), self->peer->world->schema);
        receiver_destroy(receiver);
    }
    self->session.snapshot_receiver = NULL;
    self->session.pending = NULL;
    self->session.synced = self->peer->world->predicts = false;
}

void client_destroy(client *self) {
    if (!self) return;
    const rtk_allocator *allocator = &self->peer->allocator;
    client_close_receiver(self);
    rtk_scene_destroy(self->sent_scene);
    writer_free(&self->scene_bytes);
    rpc_sender_free(&self->rpcs);
    rpc_parts_free(&self->rpc_parts, allocator);
    input_buffer_free(&self->inputs, allocator);
    follow_free(&self->follower);
    reconciler_free(&self->reconciler);
    memory_free(allocator, self);
}

/* The last state stays on show, at rest, until the next connection replaces it. */
static void end_connection(client *self, const char *reason) {
    rtk_peer *peer = self->peer;
    if (self->phase == CLIENT_PLAYING) {
        rtk_error ignored;
        (void)rpc_deliver(&peer->mail, peer->world, TICK_NEVER, &peer->events, &ignored);
        meter_update(&self->meter, link_statistics(self->link), peer->now);
    }
    /* The game hears of a failed attempt by an event, and can name the server. */
    if (self->phase == CLIENT_PLAYING)
        log_line(&peer->logger, RTK_LOG_INFO, "disconnected: %s", reason);
    else
        log_line(&peer->logger, RTK_LOG_DEBUG, "couldn't connect: %s", reason);
    if (self->session.synced) reconciler_restart(&self->reconciler, peer->world->tick);
    client_close_receiver(self);
    effects_clear(&peer->effects);
    queue_clear(&peer->mail.waiting);
    rpc_sender_free(&self->rpcs);
    rpc_parts_free(&self->rpc_parts, &peer->allocator);
    writer_free(&self->scene_bytes);
    self->meter.stats.connected = self->meter.stats.away = false;
    self->meter.stats.rejoin_seconds_left = 0;
    self->phase = CLIENT_IDLE;
    self->link = NULL;
    peer_announce(peer, &(rtk_event){.type = RTK_EVENT_DISCONNECTED,
                                     .client = peer->world->local_client,
                                     .tick = peer->world->tick,
                                     .text = reason});
}

void client_end_connection(client *self, const char *reason) {
    const peer_overrides *sim = &self->peer->overrides;
    if (sim->dropped && self->phase >= CLIENT_JOINING)
        sim->dropped(sim->user, self->peer, self->session.terms.id, reason);
    end_connection(self, reason);
}

void client_leave(client *self, const char *reason) {
    peer_link *link = self->link;
    if (!link) return;
    rpc_sender_finish(&self->rpcs);
    end_connection(self, reason);
    link_close(link, reason);
}

void client_hang_up(client *self, const char *reason) {
    peer_link *link = self->link;
    if (!link) return;
    client_end_connection(self, reason);
    link_close(link, reason);
}

bool rtk_is_connected(const rtk_peer *peer) { return peer->server || peer->client->phase == CLIENT_PLAYING; }

rtk_client_id rtk_local_client(const rtk_peer *peer, uint32_t slot) {
    return slot == 0 && rtk_is_connected(peer) ? peer->world->local_client : 0;
}

rtk_result rtk_set_credentials(rtk_peer *peer, const rtk_key *server_key, const char *token) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_set_credentials") != RTK_OK) return RTK_NOT_ALLOWED;
    rtk_error *error = &peer->world->error;
    const size_t length = token ? strlen(token) : 0;
    if (!peer->client) return error_set(error, RTK_NOT_ALLOWED, "only a client has credentials");
    if (length > RTK_MAX_TOKEN)
        return error_set(error, RTK_LIMIT, "the token has %zu bytes; use at most %d", length, RTK_MAX_TOKEN);
    if (length > 0 && !server_key)
        return error_set(error, RTK_INVALID, "a token is only shown to a pinned server; give the server's key too");
    endpoint_pin(peer->endpoint, server_key ? server_key->bytes : NULL);
    memcpy(peer->client->token, token ? token : "", length + 1);
    return RTK_OK;
}

rtk_result client_dial(client *self, const char *host, uint16_t port) {
    rtk_peer *peer = self->peer;
    if (!host || !host[0]) return error_set(&peer->world->error, RTK_INVALID, "there is no address to connect to");
    client_leave(self, "the client is connecting again");
    const rtk_result result = endpoint_dial(peer->endpoint, host, port, &self->link, &peer->world->error);
    if (result != RTK_OK) {
        self->link = NULL;
        return result;
    }
    self->phase = CLIENT_DIALLING;
    self->session = (client_session){0};
    self->peer->earlier_bytes = (replicate_bytes){0};
    return RTK_OK;
}

/* The clocks run in steady time. What they allow for an input delay or for the next snapshot is a number of ticks,
 * though, and so is left out of the scaling. */
static double scaled_position(const client *self, double steady, double allowed_ticks) {
    const time_plan *plan = &self->session.time;
    return plan->count ? time_plan_position(plan, steady + allowed_ticks) - allowed_ticks : steady;
}

static double snapshot_allowance(const client *self) { return 1.5 * settings_snapshot_ticks(&self->peer->def); }

double client_lead_position(const client *self) {
    const double steady = self->session.clocks.lead * self->peer->def.tick_rate;
    return fmax(scaled_position(self, steady, 0), scaled_position(self, steady, self->peer->def.input_delay_ticks));
}

double client_trail_position(const client *self) {
    return scaled_position(self, self->session.clocks.trail * self->peer->def.tick_rate, snapshot_allowance(self));
}

double client_lead_rate(const client *self) {
    if (!self->session.synced) return 1;
    return time_plan_rate(&self->session.time, self->session.clocks.lead * self->peer->def.tick_rate);
}

double client_trail_rate(const client *self) {
    if (!self->session.synced) return 1;
    return time_plan_rate(&self->session.time,
                          self->session.clocks.trail * self->peer->def.tick_rate + snapshot_allowance(self));
}

bool client_is_rationed(const client *self) {
    const rtk_peer_def *def = &self->peer->def;
    return self->session.snapshot_receiver &&
           (double)receiver_gap_seconds(self->session.snapshot_receiver) * def->tick_rate >
               2.0 * settings_snapshot_ticks(def);
}

moment client_interpolation_moment(const client *self) {
    return self->session.clocks.running ? peer_moment(self->peer, client_trail_position(self))
                                        : self->peer->display.past;
}

void client_update_clocks(client *self, double elapsed, bool restart) {
    const rtk_peer *peer = self->peer;
    const link_stats *link = link_statistics(self->link);
    const double tick_seconds = 1.0 / peer->def.tick_rate;
    const clock_conditions conditions = {
        .frame_seconds = elapsed,
        .loss_up = link->loss_out,
        .loss_down = link->loss_in,
        .jitter_seconds = link->jitter_seconds,
        .tick_seconds = tick_seconds,
        .snapshot_seconds = settings_snapshot_ticks(&peer->def) * tick_seconds,
        .record_seconds =
            self->session.snapshot_receiver ? (double)receiver_gap_seconds(self->session.snapshot_receiver) : 0,
        .rewind_seconds = (double)peer->def.max_rewind_seconds,
        .input_delay_seconds = peer->def.input_delay_ticks * tick_seconds,
        .history_seconds = peer->world->history_ticks * tick_seconds};
    clocks_update(&self->session.clocks, peer->now - self->session.started_at, &conditions, restart);
    self->session.clocked_at = peer->now;
}

/* A server's frame. */
#include "peer/guards.h"
#include "peer/server/server.h"
#include "rewind/lag_compensation.h"

static const double METER_SECONDS = 0.1;

static void give_inputs(void *context) {
    server *self = context;
    rtk_peer *peer = self->peer;
    rtk_world *world = peer->world;
    if (self->local && !world->replaying) {
        input_frame sampled = input_sampler_take(&peer->sampler, world->schema);
        sampled.clocks_seen =
            seen_clocks_of_last_frame(&peer->display, NULL, world->tick + peer->def.input_delay_ticks);
        input_buffer_put(&self->local->inputs, world->tick + peer->def.input_delay_ticks, &sampled);
    }
    for (uint32_t i = 0; i < self->players.count; i++) {
        player *each = self->players.items[i];
        input_apply(world, each->id,
                    input_buffer_take(&each->inputs, world->schema, world->tick, settings_hold_ticks(&peer->def)));
    }
}

static void take_reported_states(void *context) {
    server *self = context;
    for (uint32_t i = 0; i < self->players.count; i++)
        owner_states_apply(&self->owner_states, &self->players.items[i]->reports, self->players.items[i]->id);
}

rtk_result server_create(rtk_peer *peer, server **created, rtk_error *error) {
    server *self = *created = memory_new(&peer->allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the server");
    self->peer = peer;
    self->shares = (fair_share){.context = &peer->rpcs, .events = &peer->events, .effects = &peer->effects};
    self->owner_states = (owner_states){.world = peer->world, .def = &peer->def, .validate = guarded_validate_state};
    self->time.scale = 1;
    self->first_scene = peer->def.scene;
    self->selector = (selector){.world = peer->world,
                                .view_blend_seconds = peer->def.view_blend_seconds,
                                .enter_distance = peer->def.predict_distance,
                                .leave_distance = peer->def.release_distance};
    peer->ticker.peer = self;
    peer->ticker.begin_tick = give_inputs;
    peer->ticker.end_physics = take_reported_states;
    return server_start_replicating(self, error);
}

void server_destroy(server *self) {
    if (!self) return;
    const rtk_allocator *allocator = &self->peer->allocator;
    for (uint32_t i = 0; i < self->players.count; i++) server_free_player(self, self->players.items[i]);
    server_stop_replicating(self);
    fair_share_free(&self->shares);
    selector_free(&self->selector);
    array_free(allocator, &self->players);
    array_free(allocator, &self->departed);
    array_free(allocator, &self->leavers);
    array_free(allocator, &self->successors);
    memory_free(allocator, self);
}

/* After a stall or an outage, all the messages of that time arrive at once. */
static void allow_messages(const rtk_peer_def *def, player *from, double elapsed) {
    const double rate = def->max_messages_per_second;
    from->silent_seconds += elapsed;
    const double longest = fmax((double)def->timeout_seconds, from->meter.patience_seconds);
    const double most = rate * (2 + fmin(from->silent_seconds, fmax(longest, elapsed)));
    from->message_allowance = fmax(from->message_allowance, fmin(from->message_allowance + elapsed * rate, most));
}

/* RPCs that were sent before a change of scene are about the old one. */
static void load_scene(server *self) {
    for (uint32_t i = 0; i < self->players.count; i++) rpc_sender_flush_default_stream(&self->players.items[i]->rpcs);
    server_load_next_scene(self);
}

/* The count stays apart from what the client has heard, however many stalls it misses. */
static void note_stall(player *each) {
    each->stalls = (uint8_t)((each->stalls + 1) % STALL_COUNTS);
    if (each->stalls == each->stalls_heard) each->stalls = (uint8_t)((each->stalls + 1) % STALL_COUNTS);
}

void server_advance_clock(server *self, double elapsed) {
    server_advance_scaled_clock(self, elapsed);
    for (uint32_t i = 0; i < self->players.count && self->clock.skipped_seconds > 0; i++) {
        player *each = self->players.items[i];
        each->skipped_seconds += self->clock.skipped_seconds;
        each->skipped_at = self->peer->now;
        if (self->clock.has_stalled) note_stall(each);
    }
}

void server_receive(server *self, double elapsed) {
    rtk_peer *peer = self->peer;
    fair_share_end_event(&self->shares);
    for (uint32_t i = 0; i < self->leavers.count; i++) leaver_clear_up(peer->world, self->leavers.items[i]);
    self->leavers.count = 0;
    if (self->loads_scene) load_scene(self);
    if (peer->def.role == RTK_HOST && !self->local) self->local = server_admit(self, NULL, &(hello){0});
    server_seat_successors(self);

    const bool meters = fabs(peer->now - self->metered_at) >= METER_SECONDS;
    if (meters) self->metered_at = peer->now;
    for (uint32_t i = 0; i < self->players.count; i++) {
        player *each = self->players.items[i];
        server_fetch_for_frame(self, i);
        allow_messages(&peer->def, each, elapsed);
        if (peer->events.waiting.count == 0) each->events = (event_use){0};
        rpc_parts_trim(&each->rpc_parts);
        if (meters) meter_update(&each->meter, each->link ? link_statistics(each->link) : NULL, peer->now);
    }
    if (peer->endpoint) endpoint_receive(peer->endpoint, peer->now);
    server_watch_absences(self);
    server_begin_rpcs(self, elapsed);
}

void server_flush(server *self) {
    fair_share_end_event(&self->shares);
    server_drop_flooders(self);
    server_repeat_time_changes(self);
    for (uint32_t i = 0; i < self->players.count; i++) rpc_sender_flush(&self->players.items[i]->rpcs);
    server_send(self);
}

void server_before_tick(server *self) {
    fair_share_end_event(&self->shares);
    if (self->loads_scene) load_scene(self);
}

void server_after_tick(server *self) {
    const rtk_peer_def *def = &self->peer->def;
    self->send_credit += def->send_rate;
    if (self->send_credit < def->tick_rate) return;
    self->send_credit -= def->tick_rate;
    self->snapshot_due = true;
}

/* A server's frame, and its scene. */
#include "peer/server.h"

#include "peer/sight.h"
#include "peer/wire.h"
#include "world/stage.h"

/* After a longer stall the server lets the time go, rather than race to make it up. */
static const double LONGEST_BACKLOG_SECONDS = 1;
static const double METER_SECONDS = 0.1;

static void give_inputs(void *context) {
    server *self = context;
    rtk_peer *peer = self->peer;
    rtk_world *world = peer->world;
    if (self->local && !world->replaying) {
        input_frame sampled = input_sampler_take(&peer->sampler, world->schema);
        sampled.sight = sight_of_last_frame(peer, world->tick + peer->def.input_delay_ticks);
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
        custody_apply(self->peer, &self->players.items[i]->reports, self->players.items[i]->id);
}

static void no_part_in_replay(void *context) { (void)context; }

static rtk_result start_replicating(server *self, rtk_error *error) {
    const rtk_peer_def *def = &self->peer->def;
    const replicate_def settings = {.position_step = def->position_step,
                                    .rotation_error_deg = def->rotation_error_deg,
                                    .gravity = def->gravity,
                                    .send_rate = def->send_rate,
                                    .interest_radius = def->interest_radius,
                                    .interest_margin = def->interest_margin,
                                    .can_see = def->can_see,
                                    .user = def->user};
    return def->transport ? replicator_create(self->peer->world, &settings, &self->replicator, error) : RTK_OK;
}

rtk_result server_create(rtk_peer *peer, server **created, rtk_error *error) {
    server *self = *created = memory_new(&peer->allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the server");
    self->peer = peer;
    self->first_scene = peer->def.scene;
    self->selector = (selector){.world = peer->world,
                                .enter_distance = peer->def.predict_distance,
                                .leave_distance = peer->def.release_distance};
    peer->ticker.peer = self;
    peer->ticker.begin_tick = give_inputs;
    peer->ticker.end_physics = take_reported_states;
    peer->ticker.begin_replay = peer->ticker.end_replay = no_part_in_replay;
    return start_replicating(self, error);
}

void server_destroy(server *self) {
    if (!self) return;
    const rtk_allocator *allocator = &self->peer->allocator;
    for (uint32_t i = 0; i < self->players.count; i++) server_free_player(self, self->players.items[i]);
    if (self->replicator) replicator_destroy(self->replicator);
    selector_free(&self->selector);
    array_free(allocator, &self->players);
    array_free(allocator, &self->departed);
    array_free(allocator, &self->leavers);
    memory_free(allocator, self);
}

static bool send_scene(server *self, player *to) {
    rtk_peer *peer = self->peer;
    byte_writer bytes = writer_growing(&peer->allocator);
    scene_write(peer->world->scene, &bytes);
    bool sent = !bytes.failed;
    for (uint32_t at = 0; sent && at < bytes.size; at += SCENE_PART_BYTES) {
        write_bytes(peer_begin_message(peer, MESSAGE_SCENE_PART), bytes.data + at,
                    bytes.size - at < SCENE_PART_BYTES ? bytes.size - at : SCENE_PART_BYTES);
        sent = peer_send_message(peer, to->link, LINK_RELIABLE) == RTK_OK;
    }
    writer_free(&bytes);
    return sent;
}

bool server_show_scene(server *self, player *to) {
    rtk_peer *peer = self->peer;
    if (to->scene_hash != peer->world->scene_hash && !send_scene(self, to)) return false;
    to->scene_hash = peer->world->scene_hash;
    byte_writer *out = peer_begin_message(peer, MESSAGE_SCENE);
    write_u8(out, self->scene_epoch);
    write_varint(out, peer->world->scene_generation);
    write_varint(out, peer->world->tick);
    to->viewer = self->replicator ? viewer_create(self->replicator, to->id) : NULL;
    if (to->viewer) viewer_set_room(to->viewer, to->room);
    return to->viewer && peer_send_message(peer, to->link, LINK_RELIABLE) == RTK_OK;
}

/* One that no ordinal has now, so that a ref which is still in flight can't name an entity of the new scene. */
static uint32_t next_scene_generation(const rtk_world *world) {
    bool is_held[REF_MAX_GENERATION + 1] = {false};
    for (uint32_t i = 0; i < world->refs[RANGE_NETWORK].count; i++)
        is_held[world->refs[RANGE_NETWORK].items[i].generation] = true;
    for (uint32_t next = ref_next_generation(world->scene_generation); next != world->scene_generation;
         next = ref_next_generation(next))
        if (!is_held[next]) return next;
    return ref_next_generation(world->scene_generation);
}

static void load_next_scene(server *self) {
    rtk_peer *peer = self->peer;
    rtk_world *world = peer->world;
    self->snapshot_due = false;
    if (self->replicator) replicator_destroy(self->replicator);
    self->replicator = NULL;
    peer->effects.list.count = 0;
    for (uint32_t i = 0; i < self->players.count; i++) self->players.items[i]->viewer = NULL;
    peer->def.scene = self->next_scene;
    rtk_result result = world_stage(world, self->next_scene, next_scene_generation(world), STAGE_ALL);
    if (result != RTK_NO_MEMORY && start_replicating(self, &world->error) != RTK_OK) result = RTK_NO_MEMORY;
    if (result != RTK_OK) peer->bodies->failure = world->error;
    /* Nobody is told of half a scene: the load is tried again until there is memory for it. */
    self->loads_scene = result == RTK_NO_MEMORY;
    if (self->loads_scene) return;
    self->scene_epoch = (uint8_t)((self->scene_epoch + 1) % SCENE_EPOCHS);
    bodies_sync(peer->bodies);
    solver_history_forget(peer->bodies);
    solver_history_restore(peer->bodies, world->tick);

    for (uint32_t i = 0; i < self->players.count; i++) {
        player *each = self->players.items[i];
        if (each->leaving) continue;
        if (each->link && !server_show_scene(self, each)) server_drop(each, "the server couldn't send its new scene");
        server_spawn_avatar(self, each);
    }
    peer_announce(peer, &(rtk_event){.type = RTK_EVENT_SCENE_LOADED, .tick = world->tick});
}

rtk_result rtk_load_scene(rtk_peer *peer, const rtk_scene *scene) {
    rtk_error *error = &peer->world->error;
    if (!peer->server) return error_set(error, RTK_NOT_ALLOWED, "only the server can load a scene");
    if (scene && scene->schema != peer->def.schema)
        return error_set(error, RTK_INVALID, "the scene was made with another schema than the peer's");
    if (peer->def.player && !scene_prefab(scene, peer->def.player))
        return error_set(error, RTK_NOT_FOUND, "player is %s, but the scene has no such prefab", peer->def.player);
    const rtk_result result = scene_check(scene, peer->def.max_entities, error);
    if (result != RTK_OK) return result;
    peer->server->next_scene = scene;
    peer->server->loads_scene = true;
    return RTK_OK;
}

/* A player's avatar goes with them; whatever else they owned returns to the server. */
static void clear_up_after(rtk_world *world, rtk_client_id id) {
    entity *const *owned;
    for (uint32_t left = world_owned_by(world, id, &owned); left > 0 && world_owned_by(world, id, &owned) > 0; left--) {
        if (record_core_bits(owned[0]->state) & CORE_AVATAR)
            (void)rtk_despawn(world, owned[0]->handle);
        else
            (void)rtk_set_owner(world, owned[0]->handle, 0);
    }
}

/* After a stall or an outage, all the messages of that time arrive at once. */
static void allow_messages(const rtk_peer_def *def, player *from, double elapsed) {
    const double rate = def->max_messages_per_second;
    from->silent_seconds += elapsed;
    const double most = rate * (2 + fmin(from->silent_seconds, fmax((double)def->timeout_seconds, elapsed)));
    from->message_allowance = fmax(from->message_allowance, fmin(from->message_allowance + elapsed * rate, most));
}

void server_receive(server *self, double elapsed) {
    rtk_peer *peer = self->peer;
    const double rate = peer->def.tick_rate, stepped = peer_position_of(peer, peer->world->tick);
    peer->position += elapsed * rate;
    if (peer->position - stepped > fmax(LONGEST_BACKLOG_SECONDS * rate, 2)) {
        log_line(&peer->logger, RTK_LOG_WARNING, "the server fell %.1f s behind, and skips that time",
                 (peer->position - stepped) / rate);
        peer->position = stepped + 1;
    }
    for (uint32_t i = 0; i < self->leavers.count; i++) clear_up_after(peer->world, self->leavers.items[i]);
    self->leavers.count = 0;
    if (self->loads_scene) load_next_scene(self);
    if (peer->def.role == RTK_HOST && !self->local) self->local = server_admit(self, NULL, &(hello){0});

    const bool meters = fabs(peer->now - self->metered_at) >= METER_SECONDS;
    if (meters) self->metered_at = peer->now;
    for (uint32_t i = 0; i < self->players.count; i++) {
        player *each = self->players.items[i];
        allow_messages(&peer->def, each, elapsed);
        if (meters) meter_update(&each->meter, each->link ? link_statistics(each->link) : NULL, peer->now);
    }
    if (peer->endpoint) endpoint_receive(peer->endpoint, peer->now);
}

void server_before_tick(server *self) {
    if (self->loads_scene) load_next_scene(self);
}

void server_after_tick(server *self) {
    const rtk_peer_def *def = &self->peer->def;
    self->send_credit += def->send_rate;
    if (self->send_credit < def->tick_rate) return;
    self->send_credit -= def->tick_rate;
    self->snapshot_due = true;
}

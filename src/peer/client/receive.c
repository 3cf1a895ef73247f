/* What a client does with its link's news and the server's messages. */
#include "peer/client/client.h"
#include "physics/warm_starts.h"
#include "world/history.h"
#include "world/knobs.h"
#include "world/life.h"
#include "world/scene.h"

enum { MAX_SCENE_BYTES = 256 << 20, MAX_UNFINISHED_RPCS = 1 << 16 };

static void on_opened(void *user, peer_link *link) {
    client *self = user;
    if (link != self->link) return;
    hello_write(&self->peer->def, &self->peer->files, self->token, message_begin(&self->peer->message, MESSAGE_HELLO));
    (void)peer_send_message(self->peer, link, LINK_RELIABLE);
}

static void on_closed(void *user, peer_link *link, const char *reason) {
    client *self = user;
    if (link == self->link) client_end_connection(self, reason);
}

static rtk_result adopt_schema(client *self, rtk_schema *schema, rtk_error *error) {
    rtk_peer *peer = self->peer;
    const rtk_peer_def *def = &peer->def;
    (void)world_load_scene(peer->world, NULL, 1, REPLACE_ALL);
    bodies_sync(peer->bodies);
    schema = holdings_adopt(&peer->held, &peer->allocator, schema);
    if (!schema) return error_no_memory(error, "the server's schema");
    if (world_adopt(peer->world, schema, def->tick_rate, error) != RTK_OK) return RTK_NO_MEMORY;
    bodies_configure(
        peer->bodies,
        &(bodies_def){.gravity = def->gravity, .sleep_speed = def->sleep_speed, .sleep_seconds = def->sleep_seconds});
    rtk_scene_destroy(self->sent_scene);
    peer->def.scene = self->sent_scene = NULL;
    peer->def.schema = schema;
    peer->sampler = (input_sampler){0};
    return RTK_OK;
}

static rtk_result take_welcome(client *self, byte_reader *in, rtk_error *error) {
    rtk_peer *peer = self->peer;
    rtk_world *world = peer->world;
    const rtk_peer_def *def = &peer->def;
    rtk_schema *schema = NULL;
    rtk_result result = welcome_read(&peer->def, in, &self->session.terms, &schema, error);
    if (result == RTK_OK && schema) result = adopt_schema(self, schema, error);
    if (result == RTK_OK) result = knobs_override(&world->forecast, &self->session.terms.forecast, "the server", error);
    if (result != RTK_OK) return result;
    self->phase = CLIENT_JOINING;
    self->session.started_at = self->session.figures_sent_at = self->session.explained_at = peer->now;
    self->session.input_sent_at = peer->now - 1;
    self->session.snapshots.newest = self->session.acknowledged = self->session.terms.tick;
    world->local_client = self->session.terms.id;
    world->seed = def->seed;
    self->follower.holds_sleepers = def->predicts && (def->physics || !self->session.terms.has_physics);
    self->reconciler.grace_ticks = 2 * settings_snapshot_ticks(def);
    self->reconciler.within = (tolerances){.position = def->position_tolerance,
                                           .velocity = def->position_tolerance,
                                           .rotation = def->rotation_tolerance,
                                           .angular_velocity = def->rotation_tolerance};
    peer->epoch = self->session.terms.tick;
    peer->position = 0;
    world_jump(world, peer->epoch);
    peer->display.present = peer->display.past = (moment){peer->epoch, 0};
    return RTK_OK;
}

/* While a new scene arrives, the client's copies stand in only for the entities that it could see before. */
static rtk_result load_next_scene(rtk_world *world, const rtk_scene *scene, uint32_t generation) {
    const uint64_t seen = fresh_stamp(world);
    FOR_EACH_ENTITY (copy, world->networked_from_scene)
        if (entity_exists(copy)) copy->stamp = seen;
    const rtk_result result = world_load_scene(world, scene, generation, REPLACE_ALL);
    FOR_EACH_ENTITY (copy, world->networked_from_scene)
        if (copy->stamp != seen) life_set_exists(world, copy, false);
    return result;
}

/* Replaces the world's scene with the one that the server names, and readies a receiver for its snapshots. */
static rtk_result take_scene(client *self, byte_reader *in, rtk_error *error) {
    rtk_peer *peer = self->peer;
    const rtk_peer_def *def = &peer->def;
    const uint32_t epoch = read_count(in, SCENE_EPOCHS - 1), generation = read_count(in, REF_MAX_GENERATION);
    const rtk_tick tick = read_varint(in);
    if (in->failed || generation == 0 || tick - self->session.terms.tick > UINT64_MAX >> 20)
        return error_set(error, RTK_INVALID, "the server named its scene wrongly");
    const bool is_first = !self->session.snapshot_receiver;
    rtk_scene *sent = NULL;
    byte_reader bytes = reader_on(self->scene_bytes.data, self->scene_bytes.size);
    rtk_result result = bytes.size ? scene_read(def->schema, &bytes, &sent, error) : RTK_OK;
    writer_free(&self->scene_bytes);
    if (result == RTK_OK) result = scene_check(sent, def->max_entities, error);
    if (result != RTK_OK) {
        rtk_scene_destroy(sent);
        return result;
    }

    if (self->phase == CLIENT_PLAYING) result = rpc_deliver(&peer->mail, peer->world, TICK_NEVER, &peer->events, error);
    client_close_receiver(self);
    effects_clear(&peer->effects);
    if (self->phase != CLIENT_PLAYING) effects_hold(&peer->effects);
    const rtk_scene *scene = sent ? sent : is_first ? def->scene : peer->world->scene;
    if ((is_first ? world_load_scene(peer->world, scene, generation, REPLACE_REPLICAS)
                  : load_next_scene(peer->world, scene, generation)) != RTK_OK) {
        *error = peer->world->error;
        result = error->code;
    }
    if (sent) {
        rtk_scene_destroy(self->sent_scene);
        self->sent_scene = sent;
    }
    self->session.scene_epoch = (uint8_t)epoch;
    self->session.scene_announced = false;
    const replicate_def settings = {.position_step = def->position_step,
                                    .rotation_error_deg = def->rotation_error_deg,
                                    .gravity = def->gravity,
                                    .send_rate = def->send_rate};
    return result != RTK_OK ? result
                            : receiver_create(peer->world, &settings, tick, &self->session.snapshot_receiver, error);
}

static rtk_result take_rpc_part(client *self, byte_reader *in, rtk_error *error) {
    rtk_peer *peer = self->peer;
    const rpc_part_limits limits = {MAX_UNFINISHED_RPCS, peer->events.max_bytes};
    byte_reader whole;
    const rtk_result result = rpc_parts_add(&self->rpc_parts, &peer->allocator, in, limits, &whole, error);
    if (result != RTK_OK || whole.size == 0) return result;
    if (read_u8(&whole) != MESSAGE_RPC) return error_set(error, RTK_INVALID, "the parts of an RPC held something else");
    return rpc_hold(&peer->mail, &whole, peer->events.max_bytes, error);
}

static rtk_result take_message(client *self, link_channel channel, uint8_t type, byte_reader *in, rtk_error *error) {
    rtk_peer *peer = self->peer;
    const uint32_t size = reader_left(in);
    if (self->phase == CLIENT_DIALLING && type == MESSAGE_WELCOME) return take_welcome(self, in, error);
    switch (self->phase == CLIENT_DIALLING ? 0 : type) {
    case MESSAGE_SCENE_PART:
        if (self->scene_bytes.size + size > MAX_SCENE_BYTES)
            return error_set(error, RTK_LIMIT, "the server's scene is over 256 MiB");
        write_bytes(&self->scene_bytes, in->data + in->at, size);
        return self->scene_bytes.failed ? error_no_memory(error, "the server's scene") : RTK_OK;
    case MESSAGE_SCENE: return take_scene(self, in, error);
    case MESSAGE_TIME:
        if (time_plan_read(&self->session.time, channel == LINK_RELIABLE, in)) return RTK_OK;
        return error_set(error, RTK_INVALID, "the server's time scale was malformed");
    case MESSAGE_TICKET: return client_take_ticket(self, in, error);
    case MESSAGE_TICK: return client_take_tick(self, in, error);
    case MESSAGE_RPC: return rpc_hold(&peer->mail, in, peer->events.max_bytes, error);
    case MESSAGE_RPC_PART: return take_rpc_part(self, in, error);
    case MESSAGE_REPLICATION:
        peer->snapshot_bytes += size + 1;
        error_write(&peer->world->error, RTK_INVALID, "it was malformed");
        if (self->session.snapshot_receiver &&
            receiver_message(self->session.snapshot_receiver, in->data + in->at, size))
            return RTK_OK;
        return error_set(error, RTK_INVALID, "a spawn from the server couldn't be used: %.400s",
                         peer->world->error.message);
    case MESSAGE_UPCOMING:
        while (reader_left(in) > 0)
            if (!upcoming_read(&self->reconciler.upcoming, peer->world->schema, self->session.snapshots.newest, in))
                return error_set(error, RTK_INVALID, "another player's input from the server was malformed");
        return RTK_OK;
    case MESSAGE_WARM_STARTS:
        if (warm_starts_read(peer->bodies, in)) return RTK_OK;
        return error_set(error, RTK_INVALID, "a joint's warm start from the server was malformed");
    case MESSAGE_FULL_SETS: {
        const uint64_t count = read_count(in, UINT32_MAX);
        if (count > self->meter.stats.full_sets) self->meter.stats.full_sets = count;
        return in->failed ? error_set(error, RTK_INVALID, "a count from the server was malformed") : RTK_OK;
    }
    case MESSAGE_EFFECTS:
        while (reader_left(in) > 0)
            if (!effects_read(&peer->effects, in))
                return error_set(error, RTK_INVALID, "an effect from the server was malformed");
        return RTK_OK;
    default:
        if (type >= MESSAGE_FIRST_OPTIONAL) return RTK_OK;
        return error_set(error, RTK_INVALID, "the server sent a message that this client doesn't know");
    }
}

static void on_message(void *user, peer_link *link, link_channel channel, const uint8_t *data, uint32_t size) {
    client *self = user;
    byte_reader in = reader_on(data, size);
    const uint8_t type = read_u8(&in);
    /* What travels unreliably may overtake the welcome. */
    const bool may_be_unreliable = (type == MESSAGE_RPC || type == MESSAGE_UPCOMING || type == MESSAGE_FULL_SETS ||
                                    type == MESSAGE_TIME || type == MESSAGE_WARM_STARTS) &&
                                   self->phase != CLIENT_DIALLING;
    if (link != self->link || (channel == LINK_UNRELIABLE && !may_be_unreliable)) return;
    client_set_away(self, false);
    rtk_error why;
    if (take_message(self, channel, type, &in, &why) != RTK_OK) {
        self->peer->dropped_payloads++;
        client_hang_up(self, why.message);
    } else if (channel == LINK_RELIABLE) {
        snapshot_log_add_message(&self->session.snapshots);
    }
}

static bool on_payload(void *user, peer_link *link, const uint8_t *data, uint32_t size, double arrival_time) {
    client *self = user;
    return link == self->link && self->session.snapshot_receiver && client_take_payload(self, data, size, arrival_time);
}

static void on_acked(void *user, peer_link *link, uint64_t sequence) { (void)user, (void)link, (void)sequence; }

link_handlers client_handlers(client *self) {
    return (link_handlers){self, on_opened, on_closed, on_message, on_payload, on_acked};
}

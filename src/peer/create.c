/* Makes a peer from its parts, and destroys it. */
#include "peer/client/client.h"
#include "peer/guards.h"
#include "peer/server/server.h"
#include "world/knobs.h"
#include "world/scene.h"

/* A server keeps enough for knowing which spawns a client may have predicted, and for the longest rewind with the
 * snapshot before it. */
static const float SERVER_HISTORY_SECONDS = 0.625f, REWIND_MARGIN_SECONDS = 0.125f;
enum { LEAST_HISTORY_TICKS = 16, EVENT_BYTES_PER_BACKLOG_BYTE = 3 };

static void keep_settings(rtk_peer *self, const rtk_peer_def *def) {
    self->def = *def;
    self->allocator = memory_allocator(def->allocator);
    if (def->logger) self->given_logger = *def->logger;
    self->logger = guarded_logger(self);
    holdings_take(&self->held, def);
    self->hooks.size = sizeof self->hooks;
    (void)sized_read(&self->hooks, def->hooks);
    memcpy(self->game_id, def->game_id, strlen(def->game_id) + 1);
    if (def->player) memcpy(self->player, def->player, strlen(def->player) + 1);
    self->def.allocator = &self->allocator;
    self->def.logger = &self->logger;
    self->def.hooks = &self->hooks;
    self->def.game_id = self->game_id;
    self->def.player = def->player ? self->player : NULL;
}

static rtk_result create_world(rtk_peer *self, rtk_error *error) {
    rtk_peer_def *def = &self->def;
    rtk_result result = def->schema ? RTK_OK : rtk_schema_create(&self->allocator, &self->own_schema, error);
    if (result != RTK_OK) return result;
    if (!def->schema) def->schema = self->own_schema;
    schema_freeze(def->schema);

    const bool authority = def->role != RTK_CLIENT;
    const float server_history = fmaxf(SERVER_HISTORY_SECONDS, def->max_rewind_seconds + REWIND_MARGIN_SECONDS);
    const float history = (authority ? server_history : def->history_seconds) * (float)def->tick_rate;
    const world_def settings = {.allocator = &self->allocator,
                                .logger = &self->logger,
                                .workers = def->workers,
                                .schema = def->schema,
                                .authority = authority,
                                .tick_rate = def->tick_rate,
                                .max_entities = def->max_entities,
                                .history_ticks = (uint32_t)fmaxf(history, LEAST_HISTORY_TICKS),
                                .world_bytes = sizeof(peer_world),
                                .entity_bytes = authority ? sizeof(owned_entity) : sizeof(predicted_entity),
                                .first_tick = authority ? def->first_tick : 0,
                                .seed = def->seed,
                                .hooks = guarded_entity_hooks(self),
                                .user = def->user};
    result = world_create(&settings, &self->world, error);
    if (result != RTK_OK) return result;
    ((peer_world *)self->world)->peer = self;
    if (def->workers) def->workers = &self->world->workers;
    self->world->forecast = knobs_defaults();
    result = knobs_override(&self->world->forecast, def->forecast, "the peer", error);
    if (result != RTK_OK) return result;
    def->forecast = &self->world->forecast;
    const bodies_def physics = {def->physics, def->gravity, def->sleep_speed, def->sleep_seconds,
                                !authority || def->check_rollback};
    return bodies_create(self->world, &physics, &self->bodies, error);
}

static rtk_result create_endpoint(rtk_peer *self, rtk_error *error) {
    const rtk_peer_def *def = &self->def;
    if (!def->transport) return RTK_OK;
    rtk_tape tape = {.size = sizeof tape};
    if (def->tape && !sized_read(&tape, def->tape))
        return error_set(error, RTK_INVALID, "the tape's size is not set; use sizeof(rtk_tape)");
    /* A server's own messages, such as a mesh, are bounded only by the backlog. */
    const uint32_t largest = def->max_message_bytes + RPC_MAX_HEADER_BYTES;
    const endpoint_def settings = {
        .listens = self->server != NULL,
        .allocator = &self->allocator,
        .logger = &self->logger,
        .transport = def->transport,
        .handlers = self->server ? server_handlers(self->server) : client_handlers(self->client),
        .fetch_user = self->server ? server_fetch_for_packet : NULL,
        .game_id = def->game_id,
        .tape = def->tape ? &tape : NULL,
        .secret_key = def->secret_key ? def->secret_key->bytes : NULL,
        .random_bytes = self->overrides.random_bytes,
        .random_user = self->overrides.user,
        .in_process = self->overrides.random_bytes != NULL,
        .tap = self->overrides.tap ? &self->overrides.tap->link : NULL,
        .max_links = self->server ? def->max_clients : 1,
        .max_message_bytes = largest > def->max_backlog_bytes ? largest : def->max_backlog_bytes,
        .max_backlog_bytes = def->max_backlog_bytes,
        .max_kbps = self->server ? def->max_kbps : 0,
        .timeout_seconds = (double)def->timeout_seconds,
        .first_counter = def->first_tick};
    return endpoint_create(&settings, &self->endpoint, error);
}

static rtk_result assemble(rtk_peer *self, rtk_error *error) {
    const rtk_peer_def *def = &self->def;
    const uint32_t event_bytes =
        def->max_backlog_bytes > def->max_message_bytes ? def->max_backlog_bytes : def->max_message_bytes;
    self->events = events_make(&self->allocator, def->max_events, EVENT_BYTES_PER_BACKLOG_BYTE * event_bytes);
    self->message = writer_growing(&self->allocator);
    self->check_scratch = self->mail.waiting = queue_on(&self->allocator);
    if (!events_reserve(&self->events)) return error_no_memory(error, "events");
    rtk_result result = create_world(self, error);
    if (result != RTK_OK) return result;
    self->epoch = self->world->tick;
    self->frame_tick_limit = def->max_ticks_per_frame;
    self->ticker =
        (ticker){.world = self->world, .step = guarded_step, .after_physics = guarded_after_physics, .game = def->user};
    self->display = (display){.world = self->world,
                              .half_life_seconds = def->correction_half_life,
                              .snap_distance = def->snap_distance,
                              .view_blend_seconds = def->view_blend_seconds,
                              .present = {self->epoch, 0}};
    self->rpcs = (rpc_context){.def = def, .world = self->world, .message = &self->message};
    self->effects = (effects){.world = self->world, .events = &self->events};

    const bool staged = world_load_scene(self->world, def->scene, 1, REPLACE_ALL) == RTK_OK;
    if (staged) bodies_sync(self->bodies);
    const rtk_error *failure = staged ? &self->world->failure : &self->world->error;
    if (staged && failure->code == RTK_NO_MEMORY) return error_no_memory(error, "the scene");
    if (failure->code != RTK_OK) return error_set(error, failure->code, "%s", failure->message);

    result =
        def->role == RTK_CLIENT ? client_create(self, &self->client, error) : server_create(self, &self->server, error);
    if (result != RTK_OK) return result;
    if (self->client) client_attach_ticker(self->client);
    return create_endpoint(self, error);
}

rtk_result peer_create(const rtk_peer_def *given, const peer_overrides *overrides, rtk_peer **created,
                       rtk_error *error) {
    rtk_peer_def def;
    rtk_result result = peer_def_read(&def, given, error);
    if (result != RTK_OK) return result;
    const rtk_allocator allocator = memory_allocator(def.allocator);
    rtk_peer *self = memory_new(&allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the peer");
    keep_settings(self, &def);
    if (overrides) self->overrides = *overrides;
    result = assemble(self, error);
    self->def.secret_key = NULL;
    self->def.tape = NULL;
    if (result != RTK_OK) {
        peer_free(self);
        return result;
    }
    *created = self;
    return RTK_OK;
}

rtk_result rtk_peer_create(const rtk_peer_def *def, rtk_peer **peer, rtk_error *error) {
    return peer_create(def, NULL, peer, error);
}

void peer_free(rtk_peer *peer) {
    peer->is_being_freed = true;
    if (peer->server) server_end_sharing(peer->server);
    if (peer->world) {
        /* A broken peer may still be in a tick. Its last callbacks are inside a call, like any others. */
        peer->world->in_tick = peer->world->replaying = false;
        (void)world_enter_frame_call(peer->world);
    }
    const rtk_allocator allocator = peer->allocator;
    if (peer->server) server_finish_rpcs(peer->server);
    if (peer->client) rpc_sender_finish(&peer->client->rpcs);
    if (peer->endpoint) endpoint_destroy(peer->endpoint, peer->server ? "the server shut down" : "the client quit");
    server_destroy(peer->server);
    client_destroy(peer->client);
    effects_free(&peer->effects);
    screen_free(&peer->screen, &allocator);
    bodies_destroy(peer->bodies);
    world_destroy(peer->world);
    peer->world = NULL;
    holdings_release(&peer->held, &allocator);
    rtk_schema_destroy(peer->own_schema);
    rpc_mail_free(&peer->mail, &allocator);
    array_free(&allocator, &peer->rpcs.charges.all);
    events_free(&peer->events);
    shared_files_free(&peer->files, &allocator);
    writer_free(&peer->message);
    writer_free(&peer->check_scratch.bytes);
    memory_free(&allocator, peer);
}

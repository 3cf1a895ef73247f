/* A small game on real Jolt and the simulator. */
#include "support/match.h"

#include <stdio.h>

#include "retick/jolt.h"

static const float ROLLING_NEWTONS = 100;

void check_mentions(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("\"%s\" doesn't mention \"%s\"\n", text, part);
    _fail(file, line);
}

static void add_field(rtk_schema *schema, rtk_component component, const char *name, rtk_field_type type, size_t offset,
                      double bound) {
    rtk_field_def def;
    rtk_field_def_init(&def, sizeof def, name, type, offset);
    if (bound > 0) def.min = -(def.max = bound);
    if (type == RTK_FIELD_VEC2) def.precision = 1.0f / 128;
    assert_ok(rtk_schema_add_field(schema, component, &def, NULL));
}

static void declare(match *game) {
    assert_ok(rtk_schema_create(NULL, &game->schema, NULL));
    assert_ok(rtk_schema_add_input(game->schema, sizeof(pad), NULL));
    add_field(game->schema, RTK_INPUT, "move", RTK_FIELD_VEC2, offsetof(pad, move), 1);
    add_field(game->schema, RTK_INPUT, "fire", RTK_FIELD_BUTTON, offsetof(pad, fire), 0);
    add_field(game->schema, RTK_INPUT, "grab", RTK_FIELD_BUTTON, offsetof(pad, grab), 0);
    assert_ok(rtk_schema_add_component(game->schema, "Tally", sizeof(tally), &game->tally, NULL));
    add_field(game->schema, game->tally, "count", RTK_FIELD_INT, offsetof(tally, count), 0);
    add_field(game->schema, game->tally, "noise", RTK_FIELD_INT, offsetof(tally, noise), 0);
    add_field(game->schema, game->tally, "level", RTK_FIELD_FLOAT, offsetof(tally, level), 1000);
    add_field(game->schema, game->tally, "timer", RTK_FIELD_TIMER, offsetof(tally, timer), 0);
    add_field(game->schema, game->tally, "other", RTK_FIELD_ENTITY, offsetof(tally, other), 0);
}

static void step(rtk_world *world, float dt, void *user) {
    (void)dt;
    node *self = user;
    const match *game = self->game;
    self->world = world;
    for (rtk_iter it = rtk_simulated_players(world); rtk_next(&it);) {
        const pad *input = rtk_input_of(world, it.entity);
        if (!game->no_rolling)
            (void)rtk_body_add_force(world, it.entity,
                                     vec3(input->move.x * ROLLING_NEWTONS, 0, input->move.y * ROLLING_NEWTONS));
        if (!game->forces_rollbacks || self->number != 0) continue;
        tally changed = node_tally(self, it.entity);
        changed.noise = (int32_t)rtk_current_tick(world);
        node_set_tally(self, it.entity, changed);
    }
    if (game->step) game->step(self);
}

static void after_physics(rtk_world *world, float dt, void *user) {
    (void)world, (void)dt;
    node *self = user;
    if (self->game->after_physics) self->game->after_physics(self);
}

static void sample_input(rtk_peer *peer, void *user) {
    node *self = user;
    self->world = rtk_peer_world(peer);
    if (self->game->before_tick) self->game->before_tick(self);
    assert_ok(rtk_set_input(peer, 0, &self->input));
}

static void keep_event(node *self, const rtk_event *event) {
    self->counts[event->type]++;
    if (self->game->on_event) self->game->on_event(self, event);
    if (self->event_count == NODE_EVENTS) return;
    heard_event *kept = &self->events[self->event_count++];
    *kept = (heard_event){.event = *event, .first_named = event->entity_count ? event->entities[0] : 0};
    if (event->rollback) kept->rollback = *event->rollback;
    (void)snprintf(kept->text, sizeof kept->text, "%s", event->text);
}

static void run_frame(void *user, uint32_t number, rtk_peer *peer, double now) {
    match *game = user;
    node *self = &game->nodes[number];
    if (rtk_peer_settings(peer)->role != RTK_SERVER) assert_ok(rtk_set_input(peer, 0, &self->input));
    if (rtk_update(peer, now) != RTK_OK) fail_msg("node %u: %s", number, rtk_last_error(self->world)->message);
    for (rtk_event event; rtk_poll_event(peer, &event);) keep_event(self, &event);
    if (game->after_frame) game->after_frame(self);
}

static void print_line(void *user, rtk_log_level level, const char *line) {
    (void)user, (void)level;
    print_message("%s\n", line);
}

rtk_entity_def crate_def(const char *name, rtk_vec3 position) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = name;
    def.position = position;
    def.body = RTK_BODY_DYNAMIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {0.5f, 0.5f, 0.5f}};
    def.networked = true;
    return def;
}

int match_setup(void **state) {
    static const rtk_logger LOGGER = {print_line, NULL};
    match *game = *state = calloc(1, sizeof *game);
    assert_non_null(game);
    declare(game);
    rtk_sim_def sim;
    rtk_sim_def_init(&sim, sizeof sim);
    sim.user = game;
    sim.frame = run_frame;
    assert_ok(rtk_sim_create(&sim, &game->sim, NULL));

    game->avatar = crate_def(NULL, vec3(0, 0.5f, 0));
    game->avatar.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
    game->avatar.mass = 20;
    game->avatar.linear_damping = 1;
    rtk_peer_def_init(&game->def, sizeof game->def);
    game->def.player = "Player";
    game->def.step = step;
    game->def.after_physics = after_physics;
    game->def.sample_input = sample_input;
    /* Set it to see the peers' logs, and each rollback. */
    game->def.log_rollbacks = getenv("RETICK_TEST_LOG") != NULL;
    game->def.logger = game->def.log_rollbacks ? &LOGGER : NULL;
    rtk_conditions_init(&game->conditions, sizeof game->conditions);
    game->conditions.rtt_ms = 100;
    game->fps = 60;
    return 0;
}

int match_teardown(void **state) {
    match *game = *state;
    /* A filter may point into the test's own stack, and the peers send as they go. */
    rtk_network_set_filter(rtk_sim_network(game->sim), NULL, NULL);
    rtk_sim_destroy(game->sim);
    for (int i = 0; i < MATCH_NODES; i++) {
        rtk_physics_destroy(game->nodes[i].physics);
        free(game->nodes[i].events);
    }
    rtk_scene_destroy(game->scene);
    rtk_schema_destroy(game->schema);
    free(game);
    return 0;
}

rtk_scene *match_scene(match *game) {
    if (game->scene) return game->scene;
    assert_ok(rtk_scene_create(game->schema, &game->scene, NULL));
    rtk_entity_def floor = crate_def("Floor", vec3(0, -0.5f, 0));
    floor.body = RTK_BODY_STATIC;
    floor.shape.size = vec3(1500, 1, 1500);
    floor.networked = false;
    assert_ok(rtk_scene_add(game->scene, &floor, NULL));
    game->def.scene = game->scene;
    return game->scene;
}

void match_add(match *game, const rtk_entity_def *def) {
    rtk_error error;
    if (rtk_scene_add(match_scene(game), def, &error) != RTK_OK) fail_msg("%s", error.message);
}

static node *start(match *game, uint32_t number, rtk_role role) {
    if (!game->has_prefab) {
        const tally zero = {0};
        const rtk_component_value counted = {game->tally, &zero};
        rtk_entity_def prefab = game->avatar;
        prefab.components = &counted;
        prefab.component_count = 1;
        assert_ok(rtk_scene_add_prefab(match_scene(game), "Player", &prefab, NULL));
        game->has_prefab = true;
    }
    node *self = &game->nodes[number];
    rtk_sim_remove(game->sim, number);
    rtk_physics_destroy(self->physics);
    *self = (node){.game = game,
                   .number = number,
                   .events = self->events ? self->events : calloc(NODE_EVENTS, sizeof(heard_event))};
    if (!game->no_physics) assert_ok(rtk_jolt_create(NULL, &self->physics, NULL));

    rtk_peer_def def = game->def;
    def.role = role;
    def.user = self;
    def.physics = self->physics;
    rtk_error error;
    if (rtk_sim_add(game->sim, number, &def, role == RTK_SERVER ? 0 : game->fps, &self->peer, &error) != RTK_OK)
        fail_msg("%s", error.message);
    self->world = rtk_peer_world(self->peer);
    return self;
}

node *match_serve(match *game, rtk_role role) { return start(game, 0, role); }

void match_set_conditions(match *game, const node *client, const rtk_conditions *conditions) {
    assert_ok(rtk_network_set_conditions(rtk_sim_network(game->sim), client->number, conditions, NULL));
}

node *match_add_client(match *game) {
    uint32_t number = 1;
    while (number < MATCH_NODES - 1 && game->nodes[number].peer) number++;
    node *client = start(game, number, RTK_CLIENT);
    match_set_conditions(game, client, &game->conditions);
    assert_ok(rtk_connect(client->peer, "server", 7636));
    return client;
}

node *match_join(match *game) {
    node *client = match_add_client(game);
    for (int waits = 0; waits < 1000 && !rtk_is_connected(client->peer); waits++) match_run(game, 0.01);
    assert_true(rtk_is_connected(client->peer));
    return client;
}

node *match_begin(match *game) {
    match_serve(game, RTK_SERVER);
    node *client = match_join(game);
    match_run(game, 2.25);
    return client;
}

void match_run(match *game, double seconds) { rtk_sim_run(game->sim, seconds); }

void match_run_to(match *game, rtk_tick tick) {
    while (rtk_current_tick(game->nodes[0].world) < tick) match_run(game, 0.5 / game->def.tick_rate);
}

void assert_converges(match *game) {
    rtk_error error;
    if (rtk_sim_converge(game->sim, &error) != RTK_OK) fail_msg("%s", error.message);
}

rtk_entity node_spawn(node *self, const rtk_entity_def *def) {
    rtk_entity spawned = 0;
    if (rtk_spawn(self->world, def, &spawned) != RTK_OK) fail_msg("%s", rtk_last_error(self->world)->message);
    return spawned;
}

rtk_entity node_find(const node *self, const char *name) {
    const rtk_entity found = rtk_find(self->world, name);
    if (!found) fail_msg("node %u has no %s", self->number, name);
    return found;
}

rtk_entity node_avatar(const node *self, const node *owner) {
    return rtk_avatar(self->world, rtk_local_client(owner->peer, 0));
}
rtk_vec3 node_position(const node *self, rtk_entity entity) { return rtk_get_motion(self->world, entity).position; }
rtk_vec3 node_drawn(const node *self, rtk_entity entity) { return rtk_drawn_transform(self->peer, entity).position; }

tally node_tally(const node *self, rtk_entity entity) {
    tally value = {0};
    assert_ok(rtk_get(self->world, entity, self->game->tally, &value));
    return value;
}

void node_set_tally(node *self, rtk_entity entity, tally value) {
    assert_ok(rtk_set(self->world, entity, self->game->tally, &value));
}

rtk_client_stats node_stats(const node *self) {
    rtk_client_stats stats = {0};
    assert_true(rtk_get_client_stats(self->peer, 0, &stats, sizeof stats));
    return stats;
}

const heard_event *node_last(const node *self, rtk_event_type type) {
    for (uint32_t i = self->event_count; i-- > 0;)
        if (self->events[i].event.type == type) return &self->events[i];
    fail_msg("node %u heard no event of type %d", self->number, type);
    return self->events;
}

rtk_result node_rpc(node *self, const char *name, rtk_entity named) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = name;
    def.entities = &named;
    def.entity_count = named != 0;
    return rtk_send_rpc(self->peer, &def);
}

/* A host and a client that the test owns, with every callback that a peer can have. */
#include "binding/pair.h"

#include "retick/jolt.h"
#include "support/match.h"

static void reach(void *user, site where) {
    side *self = user;
    if (self->owner->on_callback && self->world) self->owner->on_callback(self, where);
}

/* Every 16 ticks the host replaces a spark, and changes a score that its client doesn't foresee. */
static void step(rtk_world *world, float dt, void *user) {
    (void)dt;
    reach(user, rtk_is_replaying(world) ? SITE_REPLAYED_STEP : SITE_STEP);
    if (!rtk_is_authority(world) || rtk_current_tick(world) % 16) return;
    const float score = (float)rtk_current_tick(world);
    for (rtk_iter it = rtk_simulated_players(world); rtk_next(&it);) {
        (void)rtk_set(world, it.entity, ((side *)user)->owner->score, &score);
        (void)rtk_set_owner_simulates(world, it.entity, true);
        (void)rtk_set_velocity(world, it.entity, vec3(1, 0, 0));
    }
    (void)rtk_despawn(world, rtk_find(world, "Spark"));
    const rtk_entity_def spark = crate_def("Spark", vec3(0, 9, 9));
    (void)rtk_spawn(world, &spark, NULL);
}

static void after_physics(rtk_world *world, float dt, void *user) {
    (void)world, (void)dt, reach(user, SITE_AFTER_PHYSICS);
}
static void save(rtk_world *world, void *user) { (void)world, reach(user, SITE_SAVE); }
static void sample_input(rtk_peer *peer, void *user) { (void)peer, reach(user, SITE_SAMPLE_INPUT); }
static void after_tick(rtk_peer *peer, void *user) { (void)peer, reach(user, SITE_FRAME_HOOK); }
static void created(rtk_world *world, rtk_entity entity, void *user) {
    (void)world, (void)entity, reach(user, SITE_CREATED);
}
static void destroyed(rtk_world *world, rtk_entity entity, void *user) {
    (void)world, (void)entity, reach(user, SITE_DESTROYED);
}
static void restore(rtk_world *world, rtk_entity entity, void *user) {
    (void)world, (void)entity, reach(user, SITE_RESTORE);
}
static void write_line(void *user, rtk_log_level level, const char *line) {
    (void)level, (void)line, reach(user, SITE_LOGGER);
}

static bool can_see(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user) {
    (void)world, (void)client, (void)entity, reach(user, SITE_CAN_SEE);
    return true;
}

static bool validate_state(rtk_world *world, rtk_client_id owner, rtk_entity entity, const rtk_motion *sent,
                           void *user) {
    (void)world, (void)owner, (void)entity, (void)sent, reach(user, SITE_VALIDATE_STATE);
    return true;
}

static bool authorize(rtk_admission *admission, rtk_error *refusal, void *user) {
    (void)admission, (void)refusal, reach(user, SITE_AUTHORIZE);
    return true;
}

static void blend(void *user, const void *from, const void *to, float fraction, void *out) {
    (void)from, (void)to, (void)fraction, (void)out, reach(((pair *)user)->running, SITE_BLEND);
}

static void draw(rtk_peer *peer, void *user) {
    rtk_draw(peer);
    float score;
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it);)
        (void)rtk_get_drawn(peer, it.entity, ((side *)user)->owner->score, &score);
}

void pair_start_side(pair *self, side *made, rtk_role role) {
    static const rtk_entity_hooks HOOKS = {sizeof HOOKS, created, destroyed, save, restore};
    *made = (side){.owner = self, .logger = {write_line, made}};
    rtk_conditions conditions;
    rtk_conditions_init(&conditions, sizeof conditions);
    conditions.rtt_ms = 40;
    rtk_transport *station;
    assert_ok(rtk_network_node(self->network, role == RTK_CLIENT, &station, NULL));
    assert_ok(rtk_conditioner_create(station, &conditions, 1, &self->allocator, &made->transport, NULL));
    assert_ok(rtk_jolt_create(NULL, &made->physics, NULL));
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = role;
    def.adopts = role == RTK_CLIENT && self->client_adopts;
    def.scene = def.adopts ? NULL : self->scene;
    def.player = def.adopts ? NULL : "Player";
    def.physics = made->physics;
    def.transport = made->transport;
    def.allocator = &self->allocator;
    def.logger = &made->logger;
    def.log_rollbacks = true;
    def.user = def.authorize_user = made;
    def.step = step;
    def.after_physics = after_physics;
    def.sample_input = sample_input;
    def.hooks = &HOOKS;
    def.can_see = can_see;
    def.validate_state = validate_state;
    def.authorize = authorize;
    assert_ok(rtk_peer_create(&def, &made->peer, NULL));
    made->world = rtk_peer_world(made->peer);
}

void pair_start(pair *self) {
    self->allocator = counting_allocator(&self->counts);
    rtk_field_def points;
    rtk_field_def_init(&points, sizeof points, "points", RTK_FIELD_FLOAT, 0);
    assert_ok(rtk_schema_create(&self->allocator, &self->schema, NULL));
    assert_ok(rtk_schema_add_component(self->schema, "Score", sizeof(float), &self->score, NULL));
    assert_ok(rtk_schema_add_field(self->schema, self->score, &points, NULL));
    assert_ok(rtk_schema_set_blend(self->schema, self->score, blend, self, NULL));
    assert_ok(rtk_scene_create(self->schema, &self->scene, NULL));
    rtk_entity_def def = crate_def(NULL, vec3(0, 1, 0));
    def.gravity_scale = 0;
    def.collides_with = 0;
    assert_ok(rtk_scene_add_prefab(self->scene, "Player", &def, NULL));
    def.name = "Crate";
    assert_ok(rtk_scene_add(self->scene, &def, NULL));
    assert_ok(rtk_network_create(1, &self->allocator, &self->network, NULL));
    pair_start_side(self, &self->host, RTK_HOST);
    pair_start_side(self, &self->client, RTK_CLIENT);
    assert_ok(rtk_connect(self->client.peer, "server", 7636));
}

rtk_result pair_update(side *self) {
    self->owner->running = self;
    const rtk_frame_hooks hooks = {sizeof hooks, NULL, after_tick, draw, self};
    return self->peer ? rtk_update_with(self->peer, self->owner->frame / 60.0, &hooks) : RTK_OK;
}

void pair_run(pair *self, uint32_t frames) {
    for (uint32_t i = 0; i < frames; i++, self->frame++) {
        assert_ok(pair_update(&self->host));
        assert_ok(pair_update(&self->client));
    }
}

void pair_finish(pair *self) {
    self->on_callback = NULL;
    side *const sides[] = {&self->host, &self->client};
    for (int i = 0; i < 2; i++) {
        rtk_peer_destroy(sides[i]->peer);
        rtk_physics_destroy(sides[i]->physics);
        rtk_transport_destroy(sides[i]->transport);
    }
    rtk_network_destroy(self->network);
    rtk_scene_destroy(self->scene);
    rtk_schema_destroy(self->schema);
    assert_int_equal(self->counts.live, 0);
}

/* Plays the match of cube_field.h, between a real server and a real client, and times the client. */
#include "cube_field.h"

#include <math.h>

#include "retick/jolt.h"

enum { CUBES = FIELD_BODIES - 1, SPINNERS = 300, ROW = 32 };
enum { SERVER, CLIENT };
static const float SPACING_METRES = 1.2f, SPIN = 2, PUSH_NEWTONS = 280, LAP_METRES = 12;
/* This round trip, with the client's margins, makes replays of about 8 ticks. Those of another length aren't counted.
 */
static const float RTT_MS = 94;
static const double WARM_UP_SECONDS = 3;

typedef struct pad {
    rtk_vec2 move;
} pad;

typedef struct scene {
    field_def def;
    rtk_schema *schema;
    rtk_scene *entities;
    rtk_component spin, noise; /* A float and an int32_t. */
    rtk_physics *physics[2];
    rtk_peer *peers[2];
    rtk_sim *sim;
    rtk_error error;

    uint32_t samples, ticks;
    double seconds, predicted, tick_seconds; /* Sums. */
} scene;

static void move_player(rtk_world *world, rtk_entity player, field_player kind, rtk_vec2 move) {
    if (kind == FIELD_BALL) {
        rtk_body_add_force(world, player, (rtk_vec3){move.x * PUSH_NEWTONS, 0, move.y * PUSH_NEWTONS});
    } else if (kind == FIELD_CHARACTER) {
        rtk_character_move(world, player, &(rtk_character_input){.direction = {move.x, 0, move.y}, .run = true});
    } else {
        rtk_vehicle_drive(world, player, &(rtk_vehicle_input){.throttle = 0.3f, .steer = -0.4f});
    }
}

static void step(rtk_world *world, float dt, void *user) {
    (void)dt;
    const scene *self = user;
    for (rtk_iter it = rtk_simulated_with(world, self->spin); rtk_next(&it);)
        rtk_set_angular_velocity(world, it.entity, (rtk_vec3){0, SPIN, 0});
    for (rtk_iter it = rtk_simulated_players(world); rtk_next(&it);) {
        const rtk_vec2 move = ((const pad *)rtk_input_of(world, it.entity))->move;
        move_player(world, it.entity, self->def.player, move);
        if (rtk_is_authority(world))
            rtk_set(world, it.entity, self->noise, &(int32_t){(int32_t)rtk_current_tick(world)});
    }
}

/* Heads for a point a little further round a circle. */
static void sample_input(rtk_peer *peer, void *user) {
    (void)user;
    rtk_world *world = rtk_peer_world(peer);
    const rtk_vec3 at = rtk_get_motion(world, rtk_avatar(world, rtk_local_client(peer, 0))).position;
    const float ahead = atan2f(at.z, at.x) + 0.5f;
    const float heading = atan2f(LAP_METRES * sinf(ahead) - at.z, LAP_METRES * cosf(ahead) - at.x);
    rtk_set_input(peer, 0, &(pad){{cosf(heading), sinf(heading)}});
}

static bool add_component(scene *self, const char *name, rtk_field_type type, rtk_component *component) {
    rtk_field_def field;
    rtk_field_def_init(&field, sizeof field, "value", type, 0);
    return rtk_schema_add_component(self->schema, name, 4, component, &self->error) == RTK_OK &&
           rtk_schema_add_field(self->schema, *component, &field, &self->error) == RTK_OK;
}

static bool make_schema(scene *self) {
    rtk_field_def move;
    rtk_field_def_init(&move, sizeof move, "move", RTK_FIELD_VEC2, offsetof(pad, move));
    return rtk_schema_create(NULL, &self->schema, &self->error) == RTK_OK &&
           rtk_schema_add_input(self->schema, sizeof(pad), &self->error) == RTK_OK &&
           rtk_schema_add_field(self->schema, RTK_INPUT, &move, &self->error) == RTK_OK &&
           add_component(self, "Spin", RTK_FIELD_FLOAT, &self->spin) &&
           add_component(self, "Noise", RTK_FIELD_INT, &self->noise);
}

static rtk_entity_def body_def(rtk_body_type type, rtk_shape shape, rtk_vec3 position) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.body = type;
    def.shape = shape;
    def.position = position;
    def.networked = type == RTK_BODY_DYNAMIC;
    return def;
}

static void tell_of_body(const scene *self, const rtk_entity_def *def, float spin) {
    if (self->def.on_body) self->def.on_body(self->def.user, def, spin);
}

static bool add_player(scene *self) {
    rtk_entity_def def = body_def(RTK_BODY_DYNAMIC, (rtk_shape){0}, (rtk_vec3){LAP_METRES, 1.5f, 0});
    rtk_character_def character;
    rtk_character_def_init(&character, sizeof character);
    rtk_vehicle_def vehicle;
    rtk_vehicle_def_init(&vehicle, sizeof vehicle);
    if (self->def.player == FIELD_BALL) {
        def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
        def.mass = 20;
        def.linear_damping = 1.4f;
    } else if (self->def.player == FIELD_CHARACTER) {
        def.character = &character;
        def.mass = 70;
    } else {
        def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1.8f, 0.6f, 4}};
        def.vehicle = &vehicle;
        def.mass = 1200;
    }
    tell_of_body(self, &def, 0);
    return rtk_scene_add_prefab(self->entities, "Player", &def, &self->error) == RTK_OK;
}

static bool make_bodies(scene *self) {
    if (rtk_scene_create(self->schema, &self->entities, &self->error) != RTK_OK) return false;
    const rtk_component_value spinning = {self->spin, &SPIN};
    for (int i = 0; i < CUBES; i++) {
        const int column = i % ROW - ROW / 2, row = i / ROW - ROW / 2;
        rtk_entity_def cube = body_def(RTK_BODY_DYNAMIC, (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {0.5f, 0.5f, 0.5f}},
                                       (rtk_vec3){(float)column * SPACING_METRES, 0.25f, (float)row * SPACING_METRES});
        cube.components = &spinning;
        cube.component_count = i * SPINNERS % CUBES < SPINNERS;
        tell_of_body(self, &cube, cube.component_count ? SPIN : 0);
        if (rtk_scene_add(self->entities, &cube, &self->error) != RTK_OK) return false;
    }
    if (!add_player(self)) return false;
    const rtk_entity_def ground =
        body_def(RTK_BODY_STATIC, (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {200, 1, 200}}, (rtk_vec3){0, -0.5f, 0});
    tell_of_body(self, &ground, 0);
    return rtk_scene_add(self->entities, &ground, &self->error) == RTK_OK;
}

static void time_receive(scene *self, rtk_peer *client, double now) {
    rtk_peer_stats before, after;
    rtk_client_stats earlier = {0}, later = {0};
    rtk_get_peer_stats(client, &before, sizeof before);
    rtk_get_client_stats(client, 0, &earlier, sizeof earlier);
    const double start = bench_cpu_seconds();
    rtk_receive(client, now);
    const double seconds = bench_cpu_seconds() - start;
    rtk_get_peer_stats(client, &after, sizeof after);
    rtk_get_client_stats(client, 0, &later, sizeof later);
    if (now < WARM_UP_SECONDS || self->samples == self->def.samples || later.rollbacks != earlier.rollbacks + 1 ||
        after.replayed_ticks != before.replayed_ticks + FIELD_REPLAYED_TICKS)
        return;
    self->samples++;
    self->seconds += seconds;
    self->predicted += later.predicted;
    if (self->def.on_sample) self->def.on_sample(self->def.user, rtk_peer_world(self->peers[SERVER]));
}

static void time_simulate(scene *self, rtk_peer *client, double now) {
    const rtk_tick before = rtk_current_tick(rtk_peer_world(client));
    const double start = bench_cpu_seconds();
    rtk_simulate(client);
    const double seconds = bench_cpu_seconds() - start;
    if (now < WARM_UP_SECONDS || rtk_current_tick(rtk_peer_world(client)) != before + 1) return;
    self->ticks++;
    self->tick_seconds += seconds;
}

static void run_frame(void *user, uint32_t node, rtk_peer *peer, double now) {
    if (node == CLIENT) {
        time_receive(user, peer, now);
        time_simulate(user, peer, now);
    } else {
        rtk_receive(peer, now);
        rtk_simulate(peer);
    }
    rtk_flush(peer);
    rtk_draw(peer);
    for (rtk_event event; rtk_poll_event(peer, &event);) continue;
}

static bool start(scene *self) {
    for (int node = SERVER; node <= CLIENT; node++)
        if (rtk_jolt_create(NULL, &self->physics[node], &self->error) != RTK_OK) return false;
    rtk_sim_def sim;
    rtk_sim_def_init(&sim, sizeof sim);
    sim.user = self;
    sim.frame = run_frame;
    if (!make_schema(self) || !make_bodies(self) || rtk_sim_create(&sim, &self->sim, &self->error) != RTK_OK)
        return false;
    for (uint32_t node = SERVER; node <= CLIENT; node++) {
        rtk_peer_def def;
        rtk_peer_def_init(&def, sizeof def);
        def.role = node == SERVER ? RTK_SERVER : RTK_CLIENT;
        def.tick_rate = FIELD_TICK_RATE;
        def.scene = self->entities;
        def.player = "Player";
        def.physics = self->physics[node];
        def.user = self;
        def.step = step;
        def.sample_input = sample_input;
        if (rtk_sim_add(self->sim, node, &def, node == SERVER ? 0 : 60, &self->peers[node], &self->error) != RTK_OK)
            return false;
    }
    rtk_conditions link;
    rtk_conditions_init(&link, sizeof link);
    link.rtt_ms = RTT_MS;
    rtk_connect(self->peers[CLIENT], "server", 1);
    return rtk_network_set_conditions(rtk_sim_network(self->sim), CLIENT, &link, &self->error) == RTK_OK;
}

static int measure(bench *run, scene *self, field_times *times) {
    const bool started = start(self);
    const uint32_t wanted = self->def.samples;
    const double limit_seconds = WARM_UP_SECONDS + 2 + wanted / 4.0;
    while (started && self->samples < wanted && rtk_sim_now(self->sim) < limit_seconds) rtk_sim_run(self->sim, 0.1);
    if (self->error.code != RTK_OK) return bench_error(run, BENCH_FAILED, "%s", self->error.message);
    if (self->samples < wanted)
        return bench_error(run, BENCH_FAILED, "only %u of %u rollbacks replayed %d ticks; adjust RTT_MS", self->samples,
                           wanted, FIELD_REPLAYED_TICKS);
    *times = (field_times){self->seconds / wanted, self->tick_seconds / self->ticks, self->predicted / wanted,
                           rtk_sim_now(self->sim)};
    return BENCH_OK;
}

int field_play(bench *run, const field_def *def, field_times *times) {
    scene field = {.def = *def};
    const int status = measure(run, &field, times);
    rtk_sim_destroy(field.sim);
    for (int node = SERVER; node <= CLIENT; node++) rtk_physics_destroy(field.physics[node]);
    rtk_scene_destroy(field.entities);
    rtk_schema_destroy(field.schema);
    return status;
}

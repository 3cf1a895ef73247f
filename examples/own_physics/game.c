/* The rules, the table and the bots. Nothing here knows which engine moves the bodies. */
#include "game.h"

#include <math.h>

enum { PUCKS = 8 };
static const float PUSH_NEWTONS = 60, SCORING_SPEED = 1;

typedef struct pad {
    rtk_vec2 move;
} pad;

typedef struct score {
    int32_t hits;
} score;

static void step(rtk_world *world, float dt, void *user) {
    (void)dt, (void)user;
    for (rtk_iter it = rtk_simulated_players(world); rtk_next(&it);) {
        const pad *input = rtk_input_of(world, it.entity);
        rtk_body_add_force(world, it.entity, (rtk_vec3){input->move.x * PUSH_NEWTONS, 0, input->move.y * PUSH_NEWTONS});
    }
}

static void credit(const game *self, rtk_world *world, rtk_entity hitter, rtk_entity target) {
    score points;
    const bool is_puck = rtk_network_id(world, target) && !rtk_owner(world, target);
    if (!is_puck || rtk_get(world, hitter, self->score, &points) != RTK_OK) return;
    points.hits++;
    rtk_set(world, hitter, self->score, &points);
}

static void after_physics(rtk_world *world, float dt, void *user) {
    (void)dt;
    const rtk_contact *contacts;
    const uint32_t count = rtk_contacts(world, &contacts);
    for (uint32_t i = 0; i < count; i++) {
        if (contacts[i].phase != RTK_CONTACT_BEGIN || contacts[i].speed < SCORING_SPEED) continue;
        credit(user, world, contacts[i].a, contacts[i].b);
        credit(user, world, contacts[i].b, contacts[i].a);
    }
}

static float key_toward(float distance) { return fabsf(distance) < 0.3f ? 0 : copysignf(1, distance); }

/* Four times a second, a bot turns toward the puck that all are after. That changes every two seconds. */
static void sample_input(rtk_peer *peer, void *user) {
    (void)user;
    rtk_world *world = rtk_peer_world(peer);
    const rtk_client_id me = rtk_local_client(peer, 0);
    const rtk_tick tick = rtk_current_tick(world);
    if (tick % 16 != 0) return;
    const char name[] = {'P', 'u', 'c', 'k', (char)('1' + tick / 128 % PUCKS), '\0'};
    const rtk_vec3 from = rtk_get_motion(world, rtk_avatar(world, me)).position;
    const rtk_vec3 to = rtk_get_motion(world, rtk_find(world, name)).position;
    rtk_set_input(peer, 0, &(pad){{key_toward(to.x - from.x), key_toward(to.z - from.z)}});
}

static bool make_schema(game *self, rtk_error *error) {
    rtk_field_def move, hits;
    rtk_field_def_init(&move, sizeof move, "move", RTK_FIELD_VEC2, offsetof(pad, move));
    move.min = -1, move.max = 1;
    rtk_field_def_init(&hits, sizeof hits, "hits", RTK_FIELD_INT, offsetof(score, hits));
    return rtk_schema_create(NULL, &self->schema, error) == RTK_OK &&
           rtk_schema_add_input(self->schema, sizeof(pad), error) == RTK_OK &&
           rtk_schema_add_field(self->schema, RTK_INPUT, &move, error) == RTK_OK &&
           rtk_schema_add_component(self->schema, "Score", sizeof(score), &self->score, error) == RTK_OK &&
           rtk_schema_add_field(self->schema, self->score, &hits, error) == RTK_OK;
}

static bool add_box(game *self, rtk_vec3 position, rtk_vec3 size, float restitution, rtk_error *error) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.body = RTK_BODY_STATIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = size};
    def.position = position;
    def.restitution = restitution;
    return rtk_scene_add(self->scene, &def, error) == RTK_OK;
}

static bool add_table(game *self, rtk_error *error) {
    return add_box(self, (rtk_vec3){0, -1, 0}, (rtk_vec3){20, 2, 20}, 0, error) &&
           add_box(self, (rtk_vec3){-9, 3, 0}, (rtk_vec3){2, 6, 20}, 0.8f, error) &&
           add_box(self, (rtk_vec3){9, 3, 0}, (rtk_vec3){2, 6, 20}, 0.8f, error) &&
           add_box(self, (rtk_vec3){0, 3, -9}, (rtk_vec3){20, 6, 2}, 0.8f, error) &&
           add_box(self, (rtk_vec3){0, 3, 9}, (rtk_vec3){20, 6, 2}, 0.8f, error);
}

static rtk_entity_def ball(const char *name, float mass, rtk_vec3 position) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = name;
    def.body = RTK_BODY_DYNAMIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
    def.position = position;
    def.mass = mass;
    def.restitution = 0.5f;
    def.linear_damping = 1.5f;
    def.networked = true;
    return def;
}

static bool make_scene(game *self, rtk_error *error) {
    if (rtk_scene_create(self->schema, &self->scene, error) != RTK_OK || !add_table(self, error)) return false;
    for (int i = 0; i < PUCKS; i++) {
        const char name[] = {'P', 'u', 'c', 'k', (char)('1' + i), '\0'};
        const rtk_entity_def puck =
            ball(name, 1, (rtk_vec3){(float)(5 * rtk_cos(i * 0.785)), 0.5f, (float)(5 * rtk_sin(i * 0.785))});
        if (rtk_scene_add(self->scene, &puck, error) != RTK_OK) return false;
    }
    rtk_entity_def player = ball("Player", 8, (rtk_vec3){0, 0.5f, 0});
    const rtk_component_value no_score = {self->score, &(score){0}};
    player.components = &no_score;
    player.component_count = 1;
    return rtk_scene_add_prefab(self->scene, "Player", &player, error) == RTK_OK;
}

bool game_create(game *self, rtk_error *error) {
    *self = (game){0};
    return make_schema(self, error) && make_scene(self, error);
}

void game_destroy(game *self) {
    rtk_scene_destroy(self->scene);
    rtk_schema_destroy(self->schema);
}

rtk_peer_def game_peer_def(game *self, rtk_role role, rtk_physics *physics) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = role;
    def.game_id = "pucks";
    def.schema = self->schema;
    def.scene = self->scene;
    def.player = "Player";
    def.physics = physics;
    def.user = self;
    def.step = step;
    def.after_physics = after_physics;
    def.sample_input = sample_input;
    return def;
}

int32_t game_hits(const game *self, rtk_world *world, rtk_client_id player) {
    score points = {0};
    rtk_get(world, rtk_avatar(world, player), self->score, &points);
    return points.hits;
}

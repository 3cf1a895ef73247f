/* The scenes, rules and bots of capacity_games.h. Sizes and masses are the examples'. */
#include "capacity_games.h"

#include "base/hash.h"
#include "base/vector.h"

const char *const GAME_NAMES[] = {"cubes", "arena", "soccer", "movers", "ring", "course", NULL};

static const struct {
    uint32_t players;
    float side_metres;
} GAMES[] = {[GAME_CUBES] = {8, 40},  [GAME_ARENA] = {8, 32}, [GAME_SOCCER] = {6, 40},
             [GAME_MOVERS] = {2, 40}, [GAME_RING] = {16, 10}, [GAME_COURSE] = {16, 24}};

enum { YARDS_A_ROW = 24, YARD_SPACING_METRES = 120, HILL_CELLS = 8, LIMBS = 6, TICKS_A_SHOT = 16 };
static const float BALL_NEWTONS = 280;

uint32_t yard_players(size_t game) { return GAMES[game].players; }

rtk_result yard_declare_input(rtk_schema *schema, rtk_error *error) {
    rtk_field_def move, fire;
    rtk_field_def_init(&move, sizeof move, "move", RTK_FIELD_VEC2, offsetof(yard_input, move));
    rtk_field_def_init(&fire, sizeof fire, "fire", RTK_FIELD_BUTTON, offsetof(yard_input, fire));
    rtk_result result = rtk_schema_add_input(schema, sizeof(yard_input), error);
    if (result == RTK_OK) result = rtk_schema_add_field(schema, RTK_INPUT, &move, error);
    return result == RTK_OK ? rtk_schema_add_field(schema, RTK_INPUT, &fire, error) : result;
}

static rtk_shape box(float x, float y, float z) { return (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {x, y, z}}; }

/* A mass of 0 is a static body. */
static rtk_entity_def body(const yard *self, rtk_shape shape, float mass, rtk_vec3 offset) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.networked = true;
    def.body = mass > 0 ? RTK_BODY_DYNAMIC : RTK_BODY_STATIC;
    def.shape = shape;
    if (mass > 0) def.mass = mass;
    def.position = vec3_add(self->centre, offset);
    return def;
}

static rtk_entity spawn(yard *self, rtk_entity_def def) {
    rtk_entity made = 0;
    if (self->result == RTK_OK) self->result = rtk_spawn(self->world, &def, &made);
    return made;
}

static rtk_joint_def joint_to(rtk_joint_kind kind, rtk_entity other) {
    rtk_joint_def def;
    rtk_joint_def_init(&def, sizeof def);
    def.kind = kind;
    def.b = other;
    return def;
}

static rtk_entity spawn_jointed(yard *self, rtk_entity_def def, const rtk_joint_def *joint) {
    def.joint = joint;
    return spawn(self, def);
}

static rtk_entity spawn_vehicle(yard *self, rtk_entity_def def) {
    rtk_vehicle_def vehicle;
    rtk_vehicle_def_init(&vehicle, sizeof vehicle);
    def.vehicle = &vehicle;
    def.view = RTK_VIEW_PREDICTED;
    return spawn(self, def);
}

static void add_walls(yard *self, float side) {
    spawn(self, body(self, box(side + 2, 1, side + 2), 0, vec3(0, -0.5f, 0)));
    for (int sign = -1; sign <= 1; sign += 2) {
        const float out = (float)sign * (side + 1) / 2;
        spawn(self, body(self, box(1, 12, side), 0, vec3(out, 6, 0)));
        spawn(self, body(self, box(side, 12, 1), 0, vec3(0, 6, out)));
    }
}

static void add_crates(yard *self, int columns, int rows, float size, float mass, float height) {
    for (int i = 0; i < columns * rows; i++) {
        const int column = i % columns - columns / 2, row = i / columns - rows / 2;
        spawn(self, body(self, box(size, size, size), mass, vec3(1.2f * (float)column, height, 1.2f * (float)row)));
    }
}

/* Ground of 128 triangles. */
static void add_hills(yard *self, float side) {
    enum { ROW = HILL_CELLS + 1 };
    rtk_vec3 vertices[ROW * ROW];
    uint32_t indices[6 * HILL_CELLS * HILL_CELLS], count = 0;
    for (uint32_t i = 0; i < ROW * ROW; i++) {
        const uint32_t column = i % ROW, row = i / ROW;
        vertices[i] = vec3(side * ((float)column / HILL_CELLS - 0.5f), 0.1f + 0.2f * (float)(i * 7 % 4),
                           side * ((float)row / HILL_CELLS - 0.5f));
        const uint32_t corners[] = {i, i + ROW, i + 1, i + 1, i + ROW, i + ROW + 1};
        for (size_t j = 0; column < HILL_CELLS && row < HILL_CELLS && j < 6; j++) indices[count++] = corners[j];
    }
    const rtk_mesh mesh = {vertices, indices, ROW * ROW, count};
    spawn(self, body(self, (rtk_shape){.kind = RTK_SHAPE_MESH, .mesh = &mesh}, 0, vec3(0, 0, 0)));
}

static void add_truck(yard *self) {
    self->truck = spawn_vehicle(self, body(self, box(2.8f, 0.3f, 6), 2500, vec3(12, 0.8f, 0)));
    for (int i = 0; i < 4; i++) {
        const rtk_vec3 place = vec3(12, 1.3f, (float)i - 1.5f);
        const rtk_shape belly = {.kind = RTK_SHAPE_CYLINDER, .radius = 0.16f, .half_height = 0.24f},
                        neck = {.kind = RTK_SHAPE_CYLINDER, .radius = 0.08f, .half_height = 0.14f};
        const rtk_joint_def glue = joint_to(RTK_JOINT_FIXED, spawn(self, body(self, belly, 3, place)));
        spawn_jointed(self, body(self, neck, 1, vec3_add(place, vec3(0, 0.38f, 0))), &glue);
    }
}

/* A beam on a motor. From each end trails a string of limbs, with as many bodies and joints as a ragdoll. */
static void add_sweeper(yard *self, float z) {
    rtk_joint_def motor = joint_to(RTK_JOINT_HINGE, 0);
    motor.motor = (rtk_joint_motor){.speed = 1.1f, .max_force = 20000};
    const rtk_entity beam = spawn_jointed(self, body(self, box(6, 0.25f, 0.25f), 150, vec3(0, 0.4f, z)), &motor);
    for (int sign = -1; sign <= 1; sign += 2) {
        rtk_entity last = beam;
        for (int i = 0; i < LIMBS; i++) {
            rtk_joint_def cone = joint_to(RTK_JOINT_CONE, last);
            cone.anchor_a = vec3((float)sign * -0.2f, 0, 0);
            cone.axis = vec3(1, 0, 0);
            cone.swing = 1.2f;
            const rtk_vec3 place = vec3((float)sign * (3.2f + 0.4f * (float)i), 0.4f, z);
            last = spawn_jointed(self, body(self, box(0.36f, 0.18f, 0.18f), 8, place), &cone);
        }
    }
}

void yard_build(yard *self, size_t game, rtk_world *world, uint32_t index) {
    const int column = (int)(index % YARDS_A_ROW) - YARDS_A_ROW / 2, row = (int)(index / YARDS_A_ROW);
    *self = (yard){game, world, .centre = vec3_scale(vec3((float)column, 0, (float)row), YARD_SPACING_METRES)};
    add_walls(self, GAMES[game].side_metres);
    if (game == GAME_CUBES) {
        add_crates(self, 30, 30, 0.5f, 1, 0.25f);
    } else if (game == GAME_ARENA) {
        add_hills(self, GAMES[game].side_metres);
        add_crates(self, 4, 2, 0.8f, 15, 1.2f);
    } else if (game == GAME_SOCCER) {
        rtk_entity_def ball = body(self, (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 1.2f}, 30, vec3(0, 1.2f, 0));
        ball.restitution = 0.6f;
        ball.view = RTK_VIEW_PREDICTED;
        self->prize = spawn(self, ball);
    } else if (game == GAME_MOVERS) {
        self->prize = spawn(self, body(self, box(0.8f, 0.4f, 2), 40, vec3(0, 0.2f, 0)));
        add_truck(self);
    } else if (game == GAME_COURSE) {
        add_sweeper(self, -6);
        add_sweeper(self, 6);
    }
}

yard_bot yard_admit(yard *self, rtk_client_id client, uint32_t place) {
    const float angle = 2 * (float)PI * (float)place / (float)GAMES[self->game].players,
                radius = self->game == GAME_MOVERS ? 1.5f : 0.4f * GAMES[self->game].side_metres;
    rtk_entity_def def = body(self, (rtk_shape){0}, 70, vec3(radius * cosf(angle), 1.8f, radius * sinf(angle)));
    def.owner = client;
    rtk_character_def character;
    rtk_character_def_init(&character, sizeof character);
    rtk_joint_def grip = joint_to(RTK_JOINT_DISTANCE, self->prize);
    grip.spring = (rtk_joint_spring){.frequency = 2, .damping = 1};
    if (self->game == GAME_CUBES) {
        def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
        def.mass = 20;
        def.linear_damping = 1.4f;
    } else if (self->game == GAME_SOCCER) {
        def.shape = box(1.7f, 0.6f, 3.2f);
        def.mass = 600;
    } else {
        def.character = &character;
        if (self->game == GAME_MOVERS) def.joint = &grip;
    }
    const rtk_entity avatar = self->game == GAME_SOCCER ? spawn_vehicle(self, def) : spawn(self, def);
    if (self->result == RTK_OK) self->result = rtk_set_avatar(self->world, avatar);
    return (yard_bot){.home = self, .avatar = avatar, .goal = self->centre};
}

void yard_step(const yard *self) {
    if (self->game == GAME_MOVERS)
        rtk_vehicle_drive(self->world, self->truck, &(rtk_vehicle_input){.throttle = 0.1f, .steer = -0.6f});
}

static void shoot(rtk_world *world, rtk_entity shooter, rtk_vec3 way) {
    rtk_query ray;
    rtk_query_init(&ray, sizeof ray);
    ray.origin = rtk_get_motion(world, shooter).position;
    ray.translation = vec3_scale(way, 30);
    ray.ignore = shooter;
    rtk_hit hit;
    (void)rtk_cast_as_seen(world, shooter, &ray, &hit);
}

void yard_step_player(const yard *self, rtk_entity avatar) {
    const yard_input *input = rtk_input_of(self->world, avatar);
    if (!input) return;
    const rtk_vec3 way = vec3_limit(vec3(input->move.x, 0, input->move.y), 1);
    if (self->game == GAME_CUBES)
        rtk_body_add_force(self->world, avatar, vec3_scale(way, BALL_NEWTONS));
    else if (self->game == GAME_SOCCER)
        rtk_vehicle_drive(self->world, avatar, &(rtk_vehicle_input){.throttle = input->move.y, .steer = input->move.x});
    else
        rtk_character_move(self->world, avatar, &(rtk_character_input){.direction = way});
    if (input->fire) shoot(self->world, avatar, way);
}

static float key_toward(float part, float whole) { return fabsf(part) < 0.38f * whole ? 0 : copysignf(1, part); }

static void look(yard_bot *self, uint64_t *seed) {
    const yard *home = self->home;
    const rtk_motion here = rtk_get_motion(home->world, self->avatar);
    const float reach = (home->game == GAME_RING ? 0.1f : 0.4f) * GAMES[home->game].side_metres;
    if (home->game == GAME_SOCCER) {
        self->goal = rtk_get_motion(home->world, home->prize).position;
    } else if (vec3_length(vec3_sub(self->goal, here.position)) < 3 || random_unit(seed) < 0.05) {
        const float x = (float)(2 * random_unit(seed) - 1), z = (float)(2 * random_unit(seed) - 1);
        self->goal = vec3_add_scaled(home->centre, vec3(x, 0, z), reach);
    }
    const rtk_vec3 way = vec3_sub(self->goal, here.position);
    const float distance = hypotf(way.x, way.z);
    self->input.move = (rtk_vec2){key_toward(way.x, distance), key_toward(way.z, distance)};
    if (home->game != GAME_SOCCER) return;
    const bool backs_off = vec3_length(here.velocity) < 1 && random_unit(seed) < 0.5;
    const float across = vec3_dot(way, quat_rotate(here.rotation, vec3(1, 0, 0)));
    self->input.move = (rtk_vec2){key_toward(2 * across, distance), backs_off ? -1.0f : 1.0f};
}

void yard_bot_think(yard_bot *self, uint64_t *seed) {
    self->input.fire = self->home->game == GAME_ARENA && random_next(seed) % TICKS_A_SHOT == 0;
    if (self->ticks_to_look-- > 0) return;
    self->ticks_to_look = 12 + (uint32_t)(random_next(seed) % 12);
    look(self, seed);
}

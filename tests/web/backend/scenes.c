/* Plays varied scenes, and prints a hash of each that covers every tick's state, contacts and queries. The native build
 * and the WebAssembly one must print the same. Nothing here calls libm, whose results differ between the two. */
#include <inttypes.h>

#include "../../physics/joints.h"
#include "../../physics/terrain.h"

enum { TICKS = 256, MESH_SIDE = 12 };

static uint64_t hash;
static int variation;

static void mix(const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3;
}

/* From -1 to 1, by the number alone, so that no order of evaluation matters. */
static float noise(int number) {
    return (float)((uint32_t)(number + 1009 * variation) * 2654435761U >> 8U) / (float)(1U << 23U) - 1;
}

static rtk_vec3 noisy(int number, float size) {
    return vec3_scale(vec3(noise(7 * number), noise(11 * number + 1), noise(13 * number + 2)), size);
}

/* Every form in turn, with a cylinder, a squashed ball and a weighted box among them. */
static void drop_things(course *self, int count, rtk_vec3 centre, float spread, rtk_vec3 velocity) {
    for (int i = 0; i < count; i++) {
        const rtk_vec3 place =
            vec3_add(centre, vec3(spread * noise(3 * i), 0.3f * (float)i, spread * noise(5 * i + 9)));
        rtk_entity_def def = thing_def((form)(i % FORMS), 0.4f + 0.2f * noise(i), place);
        if (i % 7 == 6) def = cylinder_def(place, 0.3f, 0.25f);
        if (i % 12 == 0) def.scale = vec3(1, 0.6f, 1.3f);
        if (i % 12 == 1) def.center_of_mass = vec3(0.1f, -0.1f, 0);
        def.rotation = rtk_quat_from_vector(noisy(i, 2));
        def.restitution = i % 4 == 0 ? 0.6f : 0;
        def.mass = 20 + 15 * noise(i + 50);
        assert_ok(rtk_set_velocity(self->world, thing_spawn(self, &def), vec3_add(velocity, noisy(i + 99, 0.5f))));
    }
}

static void pile(course *self) { drop_things(self, 60, vec3(0, 1, 0), 1, vec3(0, -3, 0)); }

static void stack(course *self) {
    for (int i = 0; i < 14; i++) {
        const rtk_entity_def def = crate_def("Crate", vec3(0.02f * noise(i), 0.25f + 0.51f * (float)i, 0));
        course_spawn(self, &def);
    }
    drop_things(self, 2, vec3(-8, 3, 0), 0, vec3(9, 3, 0));
}

/* Each triangle has corners of its own, some a hair apart, so that they must be welded. */
static void bowl(course *self) {
    static rtk_vec3 corners[6 * MESH_SIDE * MESH_SIDE];
    static uint32_t indices[COUNT_OF(corners)];
    static const rtk_mesh BOWL = {corners, indices, COUNT_OF(corners), COUNT_OF(indices)};
    static const int ACROSS[] = {0, 0, 1, 0, 1, 1}, ALONG[] = {0, 1, 1, 0, 1, 0};
    for (int i = 0; i < (int)COUNT_OF(corners); i++) {
        const int column = i / 6 % MESH_SIDE + ACROSS[i % 6], row = i / 6 / MESH_SIDE + ALONG[i % 6];
        const float x = (float)column - MESH_SIDE / 2.0f, z = (float)row - MESH_SIDE / 2.0f;
        corners[i] = vec3(x, 0.06f * (x * x + z * z) + 5e-7f * noise(i), z);
        indices[i] = (uint32_t)i;
    }
    rtk_entity_def def = block_def("Bowl", vec3(0, 0.5f, 0), vec3(1, 1, 1));
    def.shape = (rtk_shape){.kind = RTK_SHAPE_MESH, .mesh = &BOWL};
    course_spawn(self, &def);
    drop_things(self, 24, vec3(0, 3, 0), 4, vec3(1, 0, 0));
}

static void seams(course *self) {
    for (int i = 0; i < 18; i++) {
        rtk_entity_def def = slab_def((make)(i / 2 % MAKES), vec3((float)i - 6, 1, 0), vec3(1, 0.5f, 14));
        def.friction = 0.02f;
        course_spawn(self, &def);
    }
    for (int i = 0; i < FORMS; i++) {
        const rtk_entity_def def = thing_def((form)i, 0.4f, vec3(-5, 1.2f, 2 * (float)i - 6));
        assert_ok(rtk_set_velocity(self->world, thing_spawn(self, &def), vec3(6, 0, 0)));
    }
}

static void sweeps(course *self) {
    course_block(self, "Wall", vec3(8, 5, 0), vec3(0.05f, 10, 20));
    const rtk_entity_def sheet = slab_def(MAKE_MESH, vec3(0, 1, 0), vec3(30, 1, 30));
    course_spawn(self, &sheet);
    drop_things(self, 12, vec3(-6, 3, 0), 2, vec3(150, -20, 0));
    drop_things(self, 12, vec3(3, 3.1f, 0), 2, vec3(-90, -40, 5));
}

/* A chain of each kind: free, with limits, and with a motor or a spring. The last link of each can break. */
static void joints(course *self) {
    for (int kind = RTK_JOINT_FIXED; kind <= RTK_JOINT_CONE; kind++) {
        const bool drives = kind == RTK_JOINT_HINGE || kind == RTK_JOINT_SLIDER || kind == RTK_JOINT_CONE;
        rtk_entity above = 0;
        for (int link = 0; link < 5; link++) {
            rtk_joint_def joint = joint_def((rtk_joint_kind)kind);
            joint.b = above;
            joint.axis = vec3(0, 0, 1);
            joint.anchor_a = vec3(-0.4f, 0, 0);
            if (link == 1) joint.low = kind == RTK_JOINT_DISTANCE ? 0.2f : -0.3f, joint.high = 0.5f;
            if (link == 2 && drives) joint.motor = (rtk_joint_motor){.speed = 1, .max_force = 300};
            if (link == 3 && (drives || kind == RTK_JOINT_DISTANCE)) joint.spring = (rtk_joint_spring){2, 0.3f};
            if (link == 4) joint.break_force = 400;
            const rtk_entity_def def = load_def("Link", vec3(0.8f * (float)link, 5, 2 * (float)kind - 7), &joint);
            above = course_spawn(self, &def);
        }
    }
    drop_things(self, 12, vec3(2, 7, 0), 4, vec3(0, -5, 0));
}

static void height_field(course *self) {
    const rtk_entity_def def = terrain_def(vec3(0, 1, 0), hills);
    course_spawn(self, &def);
    drop_things(self, 24, vec3(0, 2, 0), 6, vec3(3, -2, 1));
}

static void walk_about(course *self) {
    const int tick = (int)rtk_current_tick(self->world);
    self->move = (rtk_character_input){.direction = vec3(1, 0, 0.3f * noise(tick / 20)),
                                       .jump = tick % 90 > 80,
                                       .run = true,
                                       .crouch = tick / 30 % 5 == 4};
    self->drive = (rtk_vehicle_input){.throttle = 1, .steer = noise(tick / 40), .handbrake = tick % 128 > 110};
}

static void add_hero(course *self, rtk_vec3 place) {
    const rtk_entity_def def = hero_def(place, 70);
    self->hero = course_spawn(self, &def);
    self->step = walk_about;
}

static void character(course *self) {
    for (int i = 0; i < 3; i++) course_block(self, "Stair", vec3((float)i, 0, 0), vec3(1, 0.4f * (float)(i + 1), 9));
    course_slope(self, 5, 25);
    drop_things(self, 10, vec3(-2, 0.5f, 0), 1, vec3(0, -4, 0));
    add_hero(self, vec3(-5, 1, 0));
}

static void vehicle(course *self) {
    height_field(self);
    rtk_entity_def def = car_def(vec3(0, 2.5f, 9), 1200);
    def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1.8f, 0.6f, 4}};
    self->car = course_spawn(self, &def);
    self->step = walk_about;
}

static void water(course *self) {
    rtk_water_def options;
    rtk_water_def_init(&options, sizeof options);
    options.flow = vec3(0.5f, 0, 0);
    rtk_entity_def def = block_def("Pool", vec3(0, 1.5f, 0), vec3(30, 3, 30));
    def.water = &options;
    course_spawn(self, &def);
    drop_things(self, 24, vec3(0, 3, 0), 3, vec3(0, -2, 0));
    add_hero(self, vec3(-5, 4, 0));
}

/* Returns whether it hit. */
static bool mix_query(course *self, int tick) {
    static const rtk_shape_kind KINDS[] = {RTK_SHAPE_NONE, RTK_SHAPE_SPHERE, RTK_SHAPE_BOX, RTK_SHAPE_CAPSULE,
                                           RTK_SHAPE_CYLINDER};
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.shape = (rtk_shape){.kind = KINDS[tick % 5], .size = {1, 0.5f, 0.3f}, .radius = 0.4f, .half_height = 0.3f};
    query.rotation = rtk_quat_from_vector(noisy(tick, 1));
    query.origin = vec3_add(vec3(0, 9, 0), noisy(tick, 3));
    query.translation = vec3(0.5f, -15, 0.2f);
    rtk_hit hit;
    assert_ok(rtk_cast(self->world, &query, &hit));
    mix((float[]){hit.fraction, hit.point.x, hit.point.y, hit.point.z, hit.normal.x, hit.normal.y}, 6 * sizeof(float));
    if (query.shape.kind == RTK_SHAPE_NONE) return hit.hit;
    query.origin = hit.point;
    const rtk_entity *found;
    uint32_t count;
    assert_ok(rtk_overlap(self->world, &query, &found, &count));
    mix(&count, sizeof count);
    return hit.hit;
}

/* With `checks`, the host also replays its ticks, so that saving and restoring are compared too. */
static void play(const char *name, void (*build)(course *self), uint32_t rate, bool checks) {
    course self = {0};
    course_start(&self, rate, checks);
    build(&self);
    hash = 0xcbf29ce484222325;
    uint32_t contact_count = 0, hit_count = 0;
    for (int tick = 0; tick < (checks ? TICKS / 4 : TICKS); tick++) {
        course_tick(&self);
        const uint64_t state = rtk_state_hash(self.world);
        mix(&state, sizeof state);
        // The state is snapped to a grid, which could hide a last bit for a while. Contacts and hits are not.
        const rtk_contact *contacts;
        const uint32_t count = rtk_contacts(self.world, &contacts);
        for (uint32_t i = 0; i < count; i++) {
            mix(&contacts[i].point, sizeof contacts[i].point);
            mix(&contacts[i].normal, sizeof contacts[i].normal);
            mix(&contacts[i].speed, sizeof contacts[i].speed);
        }
        contact_count += count;
        hit_count += mix_query(&self, tick);
    }
    assert_true(contact_count > 0 && hit_count > 0);
    assert_replays_held(&self);
    print_message("%s at %u Hz: %u contacts, %016" PRIx64 "\n", name, rate, contact_count, hash);
    course_close(&self);
}

/* An argument is the number of another variation of the scenes. */
int main(int argc, char **argv) {
    variation = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
#define SCENE(build)                                                                                                   \
    { #build, build }
    static const struct {
        const char *name;
        void (*build)(course *self);
    } SCENES[] = {SCENE(pile),   SCENE(stack),        SCENE(bowl),      SCENE(seams),   SCENE(sweeps),
                  SCENE(joints), SCENE(height_field), SCENE(character), SCENE(vehicle), SCENE(water)};
    for (size_t i = 0; i < COUNT_OF(SCENES); i++) {
        play(SCENES[i].name, SCENES[i].build, 64, false);
        play(SCENES[i].name, SCENES[i].build, 30, true);
    }
    return 0;
}

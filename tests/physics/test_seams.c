/* A flat surface is flat, whatever it is made of, and a true edge is still an edge. */
#include "things.h"

typedef enum paving {
    ONE_BOX,
    BOXES,
    THIN_BOXES,
    HULLS,
    MESHES,
    MESH_BLOCKS,
    ONE_MESH_WITH_SEAMS,
    CHILD_BOXES,
    KINEMATIC_BOXES,
    OVERLAPPING_BOXES,
    MIXED,
    PAVINGS
} paving;

enum { COLUMNS = 40, ROWS = 6, TILES = COLUMNS * ROWS, TOP = 10 };
static const float TILE_METRES = 1.5f;

static rtk_vec3 tile_top(uint32_t i) {
    const uint32_t column = i / ROWS, row = i % ROWS;
    return vec3(TILE_METRES * (float)column, TOP, TILE_METRES * ((float)row - 0.5f));
}

/* Every square has vertices of its own, as it has when each has its own texture coordinates. */
static void lay_mesh_with_seams(course *self) {
    static rtk_vec3 vertices[4 * TILES];
    static uint32_t indices[6 * TILES];
    for (uint32_t i = 0; i < 4 * TILES; i++)
        vertices[i] = vec3_add_scaled(tile_top(i / 4), unit_square()->vertices[i % 4], TILE_METRES);
    for (uint32_t i = 0; i < 6 * TILES; i++) indices[i] = i / 6 * 4 + unit_square()->indices[i % 6];
    const rtk_mesh mesh = {vertices, indices, 4 * TILES, 6 * TILES};
    rtk_entity_def def = block_def("Level", vec3_zero(), vec3_one());
    def.shape = (rtk_shape){.kind = RTK_SHAPE_MESH, .mesh = &mesh};
    course_spawn(self, &def);
}

/* A closed cube, as in a kit of pieces that a level is built from. */
static rtk_shape mesh_block(void) {
    static const uint32_t INDICES[] = {0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1,
                                       4, 5, 7, 4, 7, 6, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    static rtk_mesh block;
    block = (rtk_mesh){unit_cube()->vertices, INDICES, 8, COUNT_OF(INDICES)};
    return (rtk_shape){.kind = RTK_SHAPE_MESH, .mesh = &block};
}

static void pave(course *self, paving kind) {
    if (kind == ONE_BOX) course_block(self, "Level", vec3(0, TOP - 0.5f, 0), vec3(140, 1, 40));
    if (kind == ONE_MESH_WITH_SEAMS) lay_mesh_with_seams(self);
    if (kind == ONE_BOX || kind == ONE_MESH_WITH_SEAMS) return;
    rtk_entity_def level = block_def("Level", vec3_zero(), vec3_one());
    level.shape.kind = RTK_SHAPE_NONE;
    const rtk_entity parent = kind == CHILD_BOXES ? course_spawn(self, &level) : 0;
    for (uint32_t i = 0; i < TILES; i++) {
        const make made = kind == MIXED                          ? (make)((i + i / ROWS) % MAKES)
                          : kind == HULLS || kind == MESH_BLOCKS ? MAKE_HULL
                          : kind == MESHES                       ? MAKE_MESH
                                                                 : MAKE_BOX;
        const float width = TILE_METRES + (kind == OVERLAPPING_BOXES ? 0.3f : 0);
        rtk_entity_def def = slab_def(made, tile_top(i), vec3(width, kind == THIN_BOXES ? 0.02f : 1, width));
        if (kind == MESH_BLOCKS) def.shape = mesh_block();
        if (kind == KINEMATIC_BOXES) def.body = RTK_BODY_KINEMATIC;
        def.parent = parent;
        course_spawn(self, &def);
    }
}

static const float SIZES[] = {0.01f, 0.06f, 0.2f, 1}, SPEEDS[] = {1, 6, 35};
enum { RIDERS = FORMS * COUNT_OF(SIZES) * COUNT_OF(SPEEDS) };

typedef struct ride {
    rtk_entity body;
    float size, speed, hop;
    rtk_vec3 end;
} ride;

/* The riders pass through one another. Some follow a seam, and some cross corners. */
static void cross(course *self, uint32_t rate, paving kind, float drop, ride rides[RIDERS]) {
    course_open(self, rate);
    pave(self, kind);
    for (uint32_t i = 0; i < RIDERS; i++) {
        ride *one = &rides[i];
        *one = (ride){.size = SIZES[i / FORMS % COUNT_OF(SIZES)], .speed = SPEEDS[i / FORMS / COUNT_OF(SIZES)]};
        rtk_entity_def def =
            thing_def((form)(i % FORMS), one->size, vec3(3.2f + 0.007f * (float)i, TOP + one->size / 2 + drop, 1.5f));
        def.friction = i % FORMS == FORM_BALL ? 0.5f : 0;
        def.layer = 1;
        def.collides_with = 1;
        def.velocity = vec3(one->speed, 0, i % 5 < 2 ? 0 : 0.06f * one->speed);
        one->body = thing_spawn(self, &def);
    }
    for (uint32_t tick = 0; tick < rate * 5 / 4; tick++) {
        course_tick(self);
        for (ride *one = rides; one < rides + RIDERS; one++) {
            one->end = place_of(self, one->body);
            const float height = one->end.y - TOP - one->size / 2;
            if (drop == 0 || tick > rate / 2)
                one->hop = fmaxf(one->hop, fmaxf(height, -height - (drop > 0 ? allowed_depth(one->size) : 0)));
        }
    }
}

static int count_faults(course *self, uint32_t rate, float drop) {
    ride plain[RIDERS], paved[RIDERS];
    int faults = 0;
    cross(self, rate, ONE_BOX, drop, plain);
    for (int kind = BOXES; kind < PAVINGS; kind++) {
        cross(self, rate, (paving)kind, drop, paved);
        for (uint32_t i = 0; i < RIDERS; i++) {
            const float astray = vec3_distance(paved[i].end, plain[i].end);
            expect(faults, paved[i].hop < 0.003f && astray < 0.03f * paved[i].speed,
                   "%u Hz, paving %d: form %u of %g m at %g m/s hops %.4f m (%.4f on one box), and strays %.3f m", rate,
                   kind, i % FORMS, (double)paved[i].size, (double)paved[i].speed, (double)paved[i].hop,
                   (double)plain[i].hop, (double)astray);
        }
    }
    return faults;
}

static void bodies_cross_any_paving_as_they_cross_one_box(void **state) {
    assert_int_equal(count_faults(*state, 64, 0), 0);
}

static void bodies_that_land_while_moving_do_too(void **state) { assert_int_equal(count_faults(*state, 30, 0.3f), 0); }

/* Such a ball is swept in every step, and its cast doesn't say which way a triangle faces. */
static void a_very_fast_ball_that_lies_deep_crosses_meshes_at_full_speed(void **state) {
    static const paving KINDS[] = {MESHES, MESH_BLOCKS, ONE_MESH_WITH_SEAMS, MIXED};
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < COUNT_OF(KINDS) * COUNT_OF(SIZES); run++) {
        course_open(self, 64);
        pave(self, KINDS[run / COUNT_OF(SIZES)]);
        const float size = SIZES[run % COUNT_OF(SIZES)];
        rtk_entity_def def = thing_def(FORM_BALL, size, vec3(0.1f, TOP + 0.485f * size, 1.3f));
        def.friction = def.linear_damping = 0;
        def.velocity = vec3(200, 0, 11);
        const rtk_entity ball = course_spawn(self, &def);
        course_run(self, 0.25f);
        const float astray = vec3_distance(place_of(self, ball), vec3_add_scaled(def.position, def.velocity, 0.25f));
        expect(faults, astray < 0.02f, "run %u: a ball of %g m strays %g m", run, (double)size, (double)astray);
    }
    assert_int_equal(faults, 0);
}

static void a_low_step_still_stops_a_box(void **state) {
    course *self = *state;
    for (int kind = 0; kind < MAKES; kind++) {
        course_open(self, 64);
        rtk_entity_def def = slab_def(kind == MAKE_BOX ? MAKE_BOX : MAKE_HULL, vec3(3, 0.01f, 0), vec3(2, 0.01f, 2));
        if (kind == MAKE_MESH) def.shape = mesh_block();
        course_spawn(self, &def);
        def = thing_def(FORM_BOX, 0.016f, vec3(1.5f, 0.008f, 0));
        def.friction = 0;
        def.locks = RTK_LOCK_TURNING;
        def.velocity.x = 2;
        const rtk_entity die = course_spawn(self, &def);
        course_run(self, 1);
        assert_near(place_of(self, die).x, 1.992, 0.003);
    }
}

static void a_ball_by_a_seam_falls_when_its_tile_goes(void **state) {
    course *self = *state;
    const rtk_entity tile = course_block(self, "Tile", vec3(-1, 4.5f, 0), vec3(2, 1, 2));
    course_block(self, "Tile", vec3(1, 4.5f, 0), vec3(2, 1, 2));
    const rtk_entity_def def = thing_def(FORM_BALL, 1, vec3(-0.03f, 5.5f, 0));
    const rtk_entity ball = course_spawn(self, &def);
    course_run(self, 1);
    assert_true(rtk_is_asleep(self->world, ball));
    assert_vec3_near(place_of(self, ball), def.position, 0.001);
    assert_ok(rtk_despawn(self->world, tile));
    course_run(self, 3);
    assert_near(place_of(self, ball).y, 0.5, allowed_depth(1));
}

static void a_ball_rolls_along_a_dynamic_deck_of_boxes(void **state) {
    course *self = *state;
    for (int ball_first = 0; ball_first < 2; ball_first++) {
        course_open(self, 64);
        rtk_entity_def def = thing_def(FORM_BALL, 0.2f, vec3(0, 0.6f, 0)), part = crate_def("Deck", vec3(0, 0.25f, 0));
        def.velocity.x = 6;
        rtk_entity ball = ball_first ? course_spawn(self, &def) : 0;
        part.mass = 500;
        part.parent = course_spawn(self, &part);
        for (int i = 1; i < 16; i++) {
            part.position = vec3(0.5f * (float)i, 0, 0);
            course_spawn(self, &part);
        }
        if (!ball) ball = course_spawn(self, &def);
        for (int tick = 0; tick < 64; tick++) {
            course_tick(self);
            assert_near(place_of(self, ball).y, 0.6, 0.003);
        }
        assert_at_least(place_of(self, ball).x, 4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(bodies_cross_any_paving_as_they_cross_one_box),
        COURSE_TEST(bodies_that_land_while_moving_do_too),
        COURSE_TEST(a_very_fast_ball_that_lies_deep_crosses_meshes_at_full_speed),
        COURSE_TEST(a_low_step_still_stops_a_box),
        COURSE_TEST(a_ball_by_a_seam_falls_when_its_tile_goes),
        COURSE_TEST(a_ball_rolls_along_a_dynamic_deck_of_boxes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

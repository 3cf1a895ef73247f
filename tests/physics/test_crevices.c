/* A character that falls between surfaces too steep to stand on can stand, walk and jump there. */
#include "base/memory.h"
#include "course.h"

#include <stdio.h>

static const uint32_t RATES[] = {20, 30, 64, 128};
static const float DEGREE = (float)PI / 180;
static const float BOTTOM = 2; /* The height at which the sides of each pit meet, well above the floor. */

static rtk_character_state hero_state(const course *self) {
    rtk_character_state state;
    assert_ok(rtk_character_get_sync_state(self->world, self->hero, &state));
    return state;
}

static void drop_hero(course *self, rtk_vec3 position, float scale, float probe_width) {
    rtk_entity_def def = hero_def(position, 70);
    rtk_character_def options = *def.character;
    options.probe_width = probe_width;
    def.character = &options;
    def.scale = vec3(scale, scale, scale);
    self->hero = course_spawn(self, &def);
}

static rtk_quat about_y(float radians) { return rtk_quat_from_vector(vec3(0, radians, 0)); }

/* A slab that rises by `depth` toward its own +X from `inset` off the middle, and is then turned about the bottom. */
static rtk_entity add_side(course *self, rtk_quat turn, float degrees, float depth, float inset) {
    const float length = depth / (float)rtk_sin((double)(degrees * DEGREE));
    const rtk_quat tilt = quat_mul(turn, rtk_quat_from_vector(vec3(0, 0, degrees * DEGREE)));
    const rtk_vec3 foot = vec3_add(vec3(0, BOTTOM, 0), quat_rotate(turn, vec3(inset, 0, 0)));
    rtk_entity_def def =
        block_def("Side", vec3_add(foot, quat_rotate(tilt, vec3(length / 2, -0.1f, 0))), vec3(length, 0.2f, 40));
    def.rotation = tilt;
    return course_spawn(self, &def);
}

static void add_pit(course *self, int sides, float degrees, float depth, float inset) {
    for (int i = 0; i < sides; i++)
        add_side(self, about_y(0.3f + 2 * (float)PI * (float)i / (float)sides), degrees, depth, inset);
}

/* The same as one mesh, with a level rim. */
static void add_mesh_pit(course *self, uint32_t sides, float degrees, float depth) {
    enum { MOST_SIDES = 16 };
    rtk_vec3 vertices[2 * MOST_SIDES + 1];
    uint32_t indices[9 * MOST_SIDES];
    const double slope = (double)(degrees * DEGREE);
    const float reach = depth * (float)(rtk_cos(slope) / rtk_sin(slope) / rtk_cos(PI / sides));
    for (uint32_t i = 0; i < sides; i++) {
        const rtk_quat turn = about_y(2 * (float)PI * (float)i / (float)sides);
        const uint32_t next = (i + 1) % sides;
        vertices[i] = quat_rotate(turn, vec3(reach, depth, 0));
        vertices[sides + i] = quat_rotate(turn, vec3(40, depth, 0));
        const uint32_t corners[9] = {2 * sides, i, next, i, sides + i, sides + next, i, sides + next, next};
        memcpy(&indices[(size_t)9 * i], corners, sizeof corners);
    }
    vertices[(size_t)2 * sides] = vec3_zero();
    const rtk_mesh mesh = {
        .vertices = vertices, .vertex_count = 2 * sides + 1, .indices = indices, .index_count = 9 * sides};
    rtk_entity_def def = block_def("Pit", vec3(0, BOTTOM, 0), vec3_one());
    def.shape = (rtk_shape){.kind = RTK_SHAPE_MESH, .mesh = &mesh};
    course_spawn(self, &def);
}

static void assert_rests_then_jumps(course *self, const char *place) {
    course_run(self, 4);
    const rtk_character_state resting = hero_state(self);
    self->move.jump = true;
    float rise = 0;
    for (uint32_t tick = 0; tick < self->rate; tick++) {
        course_tick(self);
        rise = float_max(rise, course_motion(self).position.y - resting.motion.position.y);
    }
    self->move.jump = false;
    if (!resting.on_ground || !resting.asleep || resting.motion.position.y < BOTTOM || rise < 1.7f)
        fail_msg("%s at %u Hz: on the ground %d, asleep %d, at a height of %.2f m; it jumped %.2f m", place, self->rate,
                 resting.on_ground, resting.asleep, (double)resting.motion.position.y, (double)rise);
}

static void it_rests_and_jumps_in_pits_of_any_shape_and_steepness(void **state) {
    static const float DEGREES[] = {52, 60, 70, 80, 86}, SCALES[] = {1, 0.4f, 3};
    course *self = *state;
    uint32_t turn = 0;
    for (size_t i = 0; i < COUNT_OF(DEGREES); i++)
        for (int shape = 0; shape < 6; shape++)
            for (size_t j = 0; j < COUNT_OF(SCALES); j++, turn++) {
                const float scale = SCALES[j];
                const float depth = scale * (1 + 0.5f / (float)rtk_cos((double)(DEGREES[i] * DEGREE)));
                course_open(self, RATES[turn % COUNT_OF(RATES)]);
                if (shape < 3)
                    add_pit(self, 2 + shape, DEGREES[i], depth, 0);
                else
                    add_mesh_pit(self, shape == 3 ? 3 : shape == 4 ? 5 : 16, DEGREES[i], depth);
                drop_hero(self, vec3(0.1f * scale, BOTTOM + depth + scale, 0), scale, turn % 5 ? 0.9f : 0);
                char place[64];
                (void)snprintf(place, sizeof place, "shape %d, %g degrees, scale %g", shape, (double)DEGREES[i],
                               (double)scale);
                assert_rests_then_jumps(self, place);
            }
}

static void add_boulders(course *self, int count, float radius, rtk_body_type body) {
    const float ring = float_max(radius + 0.2f, radius / (float)rtk_sin(PI / count));
    for (int i = 0; i < count; i++) {
        const rtk_vec3 at = quat_rotate(about_y(2 * (float)PI * (float)i / (float)count), vec3(ring, BOTTOM, 0));
        rtk_entity_def def = block_def("Boulder", at, vec3_one());
        def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = radius};
        def.body = body;
        def.mass = 5000;
        def.locks = RTK_LOCK_X | RTK_LOCK_Z | RTK_LOCK_TURNING;
        if (body == RTK_BODY_DYNAMIC)
            course_block(self, "Plinth", vec3(at.x, 0, at.z), vec3(0.2f, 2 * (BOTTOM - radius), 0.2f));
        course_spawn(self, &def);
    }
}

static void it_rests_and_jumps_among_boulders_by_walls_and_on_a_rim(void **state) {
    course *self = *state;
    for (size_t i = 0; i < COUNT_OF(RATES); i++) {
        for (int kind = 0; kind < 3; kind++) {
            course_open(self, RATES[i]);
            add_boulders(self, kind == 1 ? 4 : 3, kind == 1 ? 0.6f : 1.2f,
                         kind == 2 ? RTK_BODY_DYNAMIC : RTK_BODY_STATIC);
            drop_hero(self, vec3(0.05f, 5, 0), 1, 0.9f);
            assert_rests_then_jumps(self, "boulders");
        }
        course_open(self, RATES[i]);
        add_side(self, quat_identity(), 60, 4, 0);
        course_block(self, "Wall", vec3(-0.5f, 5, 0), vec3(1, 10, 40));
        drop_hero(self, vec3(1, 6, 0), 1, 0.9f);
        assert_rests_then_jumps(self, "a slope against a wall");

        /* The probe fits through this slot, and the capsule doesn't. */
        course_open(self, RATES[i]);
        for (int side = -1; side <= 1; side += 2)
            course_block(self, "Rim", vec3(1.275f * (float)side, 1.5f, 0), vec3(2, 3, 40));
        drop_hero(self, vec3(0, 3.7f, 0), 1, 0.9f);
        assert_rests_then_jumps(self, "a slot");

        course_open(self, RATES[i]);
        add_pit(self, 2, 75, 2, 0.11f);
        course_block(self, "Bed", vec3(0, BOTTOM / 2, 0), vec3(40, BOTTOM, 40));
        drop_hero(self, vec3(0, 5, 0), 1, 0.9f);
        assert_rests_then_jumps(self, "just above a floor");
    }
}

static float next_between(uint32_t *seed, float low, float high) {
    *seed = *seed * 1664525 + 1013904223;
    return low + (high - low) * (float)(*seed >> 8) / (1 << 24);
}

static rtk_vec3 next_vector(uint32_t *seed, float low, float high) {
    const float x = next_between(seed, low, high), y = next_between(seed, low, high);
    return vec3(x, y, next_between(seed, low, high));
}

static void wherever_it_falls_in_a_heap_of_rocks_it_finds_footing(void **state) {
    enum { HEAPS = 24, ROCKS = 30, DROPS = 6 };
    course *self = *state;
    uint32_t seed = 1;
    for (uint32_t heap = 0; heap < HEAPS; heap++) {
        course_open(self, RATES[heap % COUNT_OF(RATES)]);
        for (int i = 0; i < ROCKS; i++) {
            const rtk_vec3 place = vec3_mul(next_vector(&seed, -1, 1), vec3(2.5f, 1, 2.5f));
            rtk_entity_def def = block_def("Rock", vec3_add(place, vec3(0, 2, 0)), next_vector(&seed, 0.1f, 2));
            def.rotation = rtk_quat_from_vector(next_vector(&seed, -2, 2));
            if (i % 3 == 0) def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = def.shape.size.x / 2};
            course_spawn(self, &def);
        }
        for (int drop = 0; drop < DROPS; drop++) {
            const rtk_vec3 place = next_vector(&seed, -2, 2);
            drop_hero(self, vec3(place.x, 6, place.z), 1, drop ? 0.9f : 0);
            course_run(self, 3);
            if (!hero_state(self).on_ground) course_run(self, 3);
            if (!hero_state(self).on_ground) fail_msg("it is stuck after drop %d on heap %u", drop, heap);
            assert_ok(rtk_despawn(self->world, self->hero));
        }
    }
}

static void one_jump_at_walking_speed_takes_it_out_of_a_pit_of_a_metre(void **state) {
    course *self = *state;
    for (uint32_t turn = 0; turn < 24; turn++) {
        course_open(self, RATES[turn % COUNT_OF(RATES)]);
        const float depth = turn >= 12 ? 1.8f : 1;
        add_mesh_pit(self, turn % 2 ? 14 : 9, 55 + 5 * (float)(turn % 3), depth);
        /* Half of them have a floor, with no room for a run-up. */
        if (turn >= 12) course_block(self, "Bed", vec3(0, BOTTOM, 0), vec3(4, 1.6f, 4));
        drop_hero(self, vec3(0, BOTTOM + depth + 0.5f, 0), 1, 0.9f);
        self->move.direction = quat_rotate(about_y((float)turn), vec3(1, 0, 0));
        self->move.direction = vec3_scale(self->move.direction, 0.01f);
        course_run(self, 1.5f);
        self->move.direction = vec3_scale(self->move.direction, 100);
        course_run(self, 1);
        assert_at_most(course_motion(self).position.y, BOTTOM + depth + 0.5f);
        self->move.jump = true;
        course_run(self, 2.5f);
        assert_near(course_motion(self).position.y, BOTTOM + depth + 0.8f, 0.02);
    }
}

/* Along Z, rising toward -Z, where a wall ends it. */
static void add_trench(course *self, float incline_degrees) {
    const rtk_quat incline = rtk_quat_from_vector(vec3(incline_degrees * DEGREE, 0, 0));
    add_side(self, incline, 70, 3, 0);
    add_side(self, quat_mul(incline, about_y((float)PI)), 60, 3, 0);
    course_block(self, "End", vec3(0, 10, -8.5f), vec3(10, 20, 1));
}

static void it_walks_along_a_trench_and_back_from_its_end(void **state) {
    course *self = *state;
    for (size_t i = 0; i < COUNT_OF(RATES); i++)
        for (int incline = 0; incline <= 30; incline += 15) {
            course_open(self, RATES[i]);
            add_trench(self, (float)incline);
            drop_hero(self, vec3(0, 4.5f, -1), 1, 0.9f);
            course_run(self, 2);
            assert_true(hero_state(self).asleep);
            self->move.direction = vec3(0.6f, 0, -0.8f);
            for (uint32_t tick = 0; tick < 8 * self->rate; tick++) {
                course_tick(self);
                assert_true(hero_state(self).on_ground);
            }
            assert_near(course_motion(self).position.z, -7.7, 0.03);
            self->move.direction = vec3(0, 0, 1);
            course_run(self, 2);
            assert_near(vec3_length(course_motion(self).velocity), 2, 0.05);
            assert_at_least(course_motion(self).position.z, -5);
        }
}

static void steep_slopes_gullies_and_shafts_give_no_footing(void **state) {
    course *self = *state;
    for (uint32_t turn = 0; turn < 3 * COUNT_OF(RATES); turn++) {
        course_open(self, RATES[turn / 3]);
        if (turn % 3 == 0) add_side(self, quat_identity(), 53, 12, 0);
        if (turn % 3 == 1)
            for (int side = -1; side <= 1; side += 2) add_side(self, about_y(0.7f * (float)side), 62, 12, 0);
        for (int side = -1; side <= 1 && turn % 3 == 2; side += 2)
            course_block(self, "Wall", vec3(4, 8, 0.8f * (float)side), vec3(8, 16, 1));
        drop_hero(self, vec3(4, 9, 0), 1, 0.9f);
        self->move = (rtk_character_input){.direction = {1, 0, 0.2f}, .run = true};
        for (uint32_t tick = 0; course_motion(self).position.y > BOTTOM + 1; tick++) {
            assert_false(hero_state(self).on_ground);
            assert_at_most(tick, 4 * self->rate);
            course_tick(self);
        }
    }
}

static void one_that_lands_on_another_in_a_shaft_can_jump(void **state) {
    course *self = *state;
    for (int i = 0; i < 4; i++)
        course_block(self, "Wall", quat_rotate(about_y((float)PI / 2 * (float)i), vec3(2.4f, 4, 0)), vec3(4, 8, 4));
    drop_hero(self, vec3(0, 1, 0), 1, 0.9f);
    drop_hero(self, vec3(0, 4, 0), 1, 0.9f);
    course_run(self, 3);
    const float from = course_motion(self).position.y;
    assert_at_least(from, 1.7);
    self->move.jump = true;
    course_run(self, 0.6f);
    assert_at_least(course_motion(self).position.y - from, 1.7);
}

static void a_moving_trench_carries_it_and_it_falls_when_a_side_goes(void **state) {
    course *self = *state;
    rtk_entity sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = add_side(self, about_y((float)PI * (float)i), 65, 2, 0);
        assert_ok(rtk_set_body_type(self->world, sides[i], RTK_BODY_KINEMATIC));
    }
    drop_hero(self, vec3(0, 4, 0), 1, 0.9f);
    course_run(self, 2);
    const rtk_vec3 from = course_motion(self).position, velocity = {1, 0.5f, 3};
    for (int i = 0; i < 2; i++) assert_ok(rtk_set_velocity(self->world, sides[i], velocity));
    course_run(self, 2);
    for (int i = 0; i < 2; i++) assert_ok(rtk_set_velocity(self->world, sides[i], vec3_zero()));
    course_run(self, 2);
    assert_vec3_near(course_motion(self).position, vec3_add_scaled(from, velocity, 2), 0.02);
    assert_true(hero_state(self).asleep);
    assert_ok(rtk_despawn(self->world, sides[0]));
    course_run(self, 3);
    assert_near(course_motion(self).position.y, 0.8, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(it_rests_and_jumps_in_pits_of_any_shape_and_steepness),
        COURSE_TEST(it_rests_and_jumps_among_boulders_by_walls_and_on_a_rim),
        COURSE_TEST(wherever_it_falls_in_a_heap_of_rocks_it_finds_footing),
        COURSE_TEST(one_jump_at_walking_speed_takes_it_out_of_a_pit_of_a_metre),
        COURSE_TEST(it_walks_along_a_trench_and_back_from_its_end),
        COURSE_TEST(steep_slopes_gullies_and_shafts_give_no_footing),
        COURSE_TEST(one_that_lands_on_another_in_a_shaft_can_jump),
        COURSE_TEST(a_moving_trench_carries_it_and_it_falls_when_a_side_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

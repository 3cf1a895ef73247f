/* Results hold from 20 to 128 ticks a second, and at low speeds. */
#include "things.h"

typedef enum laying { EXACTLY, DROPPED, ASKEW, LAYINGS } laying;

/* Returns the top one. */
static rtk_entity build_tower(course *self, form kind, float size, int levels, laying how, rtk_vec3 foot) {
    rtk_entity top = 0;
    for (int level = 0; level < levels; level++) {
        const float up = (float)level, aside = how == ASKEW ? 0.02f : 0;
        const rtk_vec3 place =
            vec3(aside * sinf(5 * up), 0.5f + up * (how == DROPPED ? 1.04f : 1), aside * cosf(3 * up));
        const rtk_entity_def def = thing_def(kind, size, vec3_add_scaled(foot, place, size));
        top = course_spawn(self, &def);
    }
    return top;
}

static void stacks_stand_and_sleep(void **state) {
    static const struct {
        float size;
        int levels;
    } TOWERS[] = {{0.05f, 8}, {0.1f, 10}, {0.3f, 10}, {0.5f, 5}, {0.5f, 10}, {0.5f, 15}, {1, 12}, {2, 10}};
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < COUNT_OF(RATES); run++) {
        course_open(self, RATES[run]);
        rtk_entity tops[COUNT_OF(TOWERS)][2 * LAYINGS];
        for (uint32_t i = 0; i < COUNT_OF(TOWERS); i++)
            for (uint32_t j = 0; j < 2 * LAYINGS; j++)
                tops[i][j] = build_tower(self, j % 2 ? FORM_HULL : FORM_BOX, TOWERS[i].size, TOWERS[i].levels,
                                         (laying)(j / 2), vec3(5.3f * (float)i, 0, 7.1f * (float)j));
        course_run(self, 10);
        for (uint32_t i = 0; i < COUNT_OF(TOWERS); i++)
            for (uint32_t j = 0; j < 2 * LAYINGS; j++) {
                const float height = place_of(self, tops[i][j]).y / TOWERS[i].size;
                const bool asleep = rtk_is_asleep(self->world, tops[i][j]);
                expect(faults, height > (float)TOWERS[i].levels - 0.7f && asleep,
                       "%u Hz: tower %u, built in way %u, is %g high, asleep %d", self->rate, i, j, (double)height,
                       asleep);
            }
    }
    assert_int_equal(faults, 0);
}

static void towers_that_are_knocked_down_replay_exactly(void **state) {
    course *self = *state;
    for (uint32_t run = 0; run < 2; run++) {
        course_start(self, run ? 30 : 64, true);
        const rtk_entity top = build_tower(self, FORM_BOX, 0.3f, 12, ASKEW, vec3_zero());
        build_tower(self, FORM_HULL, 0.2f, 9, DROPPED, vec3(0.5f, 0, 0));
        rtk_entity_def def = thing_def(FORM_BALL, 0.5f, vec3(-8, 0.25f, 0.1f));
        def.mass = 20;
        def.velocity.x = 6;
        course_spawn(self, &def);
        course_run(self, 5);
        assert_at_most(place_of(self, top).y, 1);
        assert_replays_held(self);
    }
}

static void push(course *self) {
    assert_ok(rtk_body_add_force(self->world, rtk_find(self->world, "ball"), vec3(3, 0, 0)));
}

static void a_force_acts_for_the_whole_tick(void **state) {
    course *self = *state;
    for (uint32_t run = 0; run < COUNT_OF(RATES); run++) {
        course_start(self, RATES[run], true);
        rtk_entity_def def = thing_def(FORM_BALL, 1, vec3(0, 50, 0));
        def.linear_damping = 0;
        const rtk_entity ball = course_spawn(self, &def);
        self->step = push;
        course_run(self, 1);
        assert_vec3_near(rtk_get_motion(self->world, ball).velocity, vec3(3, -9.81f, 0), 0.04);
        assert_vec3_near(place_of(self, ball), vec3(1.5f, 50 - 4.905f, 0), 0.1);
        assert_replays_held(self);
    }
}

static void slow_bodies_bounce_off_a_cushion_and_each_other(void **state) {
    static const float SPEEDS[] = {0.05f, 0.1f, 0.3f, 0.9f, 3, 30};
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < 2 * COUNT_OF(RATES); run++) {
        course_open(self, RATES[run / 2]);
        const float restitution = run % 2 ? 1 : 0.6f;
        course_block(self, "Cushion", vec3(0, 1, 0.5f), vec3(300, 2, 1));
        rtk_entity bodies[4 * COUNT_OF(SPEEDS)];
        for (uint32_t i = 0; i < COUNT_OF(bodies); i++) {
            /* Each slides on the floor. The last of every four meets its like, which takes what it loses. */
            const float speed = SPEEDS[i / 4], size = i % 4 == 0 ? 0.057f : 0.4f;
            const float target = i % 4 == 3 ? -100 : 0;
            rtk_entity_def def =
                thing_def(i % 4 == 2 ? FORM_BOX : FORM_BALL, size, vec3(3 * (float)i, size / 2, target + size / 2));
            def.restitution = restitution;
            def.friction = def.linear_damping = 0;
            if (i % 4 == 3) bodies[i] = course_spawn(self, &def);
            def.position.z = target - size / 2 - 0.37f * speed;
            def.velocity.z = speed;
            const rtk_entity moving = course_spawn(self, &def);
            if (i % 4 != 3) bodies[i] = moving;
        }
        course_run(self, 0.7f);
        for (uint32_t i = 0; i < COUNT_OF(bodies); i++) {
            const float share = rtk_get_motion(self->world, bodies[i]).velocity.z / SPEEDS[i / 4];
            const float wanted = i % 4 == 3 ? (1 + restitution) / 2 : -restitution;
            expect(faults, fabsf(share - wanted) < 0.02f + 0.012f / SPEEDS[i / 4],
                   "%u Hz: body %u at %g m/s leaves with %g, not %g", self->rate, i % 4, (double)SPEEDS[i / 4],
                   (double)share, (double)wanted);
        }
    }
    assert_int_equal(faults, 0);
}

static void a_dropped_ball_comes_back_to_the_same_height(void **state) {
    course *self = *state;
    for (uint32_t run = 0; run < 2 * COUNT_OF(RATES); run++) {
        course_open(self, RATES[run / 2]);
        const float drop = run % 2 ? 2 : 0.04f;
        rtk_entity_def def = thing_def(FORM_BALL, 0.2f, vec3(0, 0.1f + drop, 0));
        def.restitution = 0.8f;
        def.linear_damping = 0;
        const rtk_entity ball = course_spawn(self, &def);
        course_run(self, sqrtf(2 * drop / 9.81f));
        float highest = 0;
        for (uint32_t tick = 0; tick < self->rate; tick++) {
            course_tick(self);
            highest = fmaxf(highest, place_of(self, ball).y - 0.1f);
        }
        assert_near(highest, 0.64f * drop, 0.012f + 0.04f * drop);
    }
}

static void bouncy_bodies_come_to_rest_on_the_floor_and_sleep(void **state) {
    static const float SIZES[] = {0.016f, 0.2f, 1}, RESTITUTIONS[] = {0, 0.5f, 0.85f, 1};
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < COUNT_OF(RATES); run++) {
        course_open(self, RATES[run]);
        rtk_entity bodies[FORMS * COUNT_OF(SIZES) * COUNT_OF(RESTITUTIONS)];
        for (uint32_t i = 0; i < COUNT_OF(bodies); i++) {
            const float size = SIZES[i / FORMS % COUNT_OF(SIZES)];
            const float restitution = RESTITUTIONS[i / FORMS / COUNT_OF(SIZES)];
            /* One that loses nothing is laid down, and not dropped. */
            rtk_entity_def def =
                thing_def((form)(i % FORMS), size, vec3(0, size / 2 + (restitution < 1 ? 0.5f : 0), 10 * (float)i));
            def.restitution = restitution;
            bodies[i] = thing_spawn(self, &def);
        }
        course_run(self, 10);
        for (uint32_t i = 0; i < COUNT_OF(bodies); i++) {
            const rtk_motion motion = rtk_get_motion(self->world, bodies[i]);
            const float size = SIZES[i / FORMS % COUNT_OF(SIZES)], gap = motion.position.y - size / 2;
            const bool rolls = (i % FORMS == FORM_BALL || i % FORMS == FORM_CAPSULE) && fabsf(motion.velocity.y) < 0.1f;
            expect(faults, (rolls || rtk_is_asleep(self->world, bodies[i])) && gap > -allowed_depth(size),
                   "%u Hz: body %u is %g m above the floor, at %g m/s", self->rate, i, (double)gap,
                   (double)vec3_length(motion.velocity));
        }
    }
    assert_int_equal(faults, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(stacks_stand_and_sleep),
        COURSE_TEST(towers_that_are_knocked_down_replay_exactly),
        COURSE_TEST(a_force_acts_for_the_whole_tick),
        COURSE_TEST(slow_bodies_bounce_off_a_cushion_and_each_other),
        COURSE_TEST(a_dropped_ball_comes_back_to_the_same_height),
        COURSE_TEST(bouncy_bodies_come_to_rest_on_the_floor_and_sleep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* With default settings nothing passes through anything, whatever its shape, size and speed. */
#include "things.h"

static const float SIZES[] = {0.01f, 0.05f, 0.22f, 1, 2.5f};
static const float SPEEDS[] = {3, 12, 40, 150, 900};
enum { SHOTS = FORMS * COUNT_OF(SIZES) * COUNT_OF(SPEEDS), LANE_METRES = 60, HEIGHT = 300 };

typedef struct shot {
    form kind;
    float size, speed;
    rtk_vec3 target; /* Each has a lane of its own. */
    rtk_entity body, other;
} shot;

static shot shot_number(uint32_t i) {
    const uint32_t column = i % 13, row = i / 13;
    return (shot){(form)(i % FORMS),
                  SIZES[i / FORMS % COUNT_OF(SIZES)],
                  SPEEDS[i / FORMS / COUNT_OF(SIZES)],
                  vec3(LANE_METRES * ((float)column - 6), HEIGHT, LANE_METRES * ((float)row - 6)),
                  0,
                  0};
}

/* Tilted, and far enough above the target to meet it at some odd moment of a tick. */
static rtk_entity_def above_target(const shot *self, uint32_t i) {
    const float lead = 4 * self->size + self->speed * (0.05f + 0.0007f * (float)i);
    rtk_entity_def def = thing_def(self->kind, self->size, vec3_add(self->target, vec3(0, lead, 0)));
    def.rotation = rtk_quat_from_vector(vec3((float)(i % 7) * 0.4f, 0, (float)(i % 5) * 0.3f));
    return def;
}

#define SHOT_FORMAT "%u Hz: form %d of %g m at %g m/s"
#define SHOT_VALUES(self, one) (self)->rate, (one)->kind, (double)(one)->size, (double)(one)->speed

static void nothing_passes_through_a_thin_floor_of_any_make(void **state) {
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < 3 * MAKES; run++) {
        course_open(self, run / MAKES == 0 ? 20 : 64 * (run / MAKES));
        const rtk_entity_def floor = slab_def((make)(run % MAKES), vec3(0, HEIGHT, 0), vec3(2000, 0.02f, 2000));
        course_spawn(self, &floor);
        shot shots[SHOTS];
        for (uint32_t i = 0; i < SHOTS; i++) {
            shots[i] = shot_number(i);
            rtk_entity_def def = above_target(&shots[i], i);
            def.velocity.y = -shots[i].speed;
            shots[i].body = thing_spawn(self, &def);
        }
        course_run(self, 2);
        for (const shot *one = shots; one < shots + SHOTS; one++) {
            const float height = place_of(self, one->body).y - HEIGHT;
            const float least =
                rtk_is_asleep(self->world, one->body) ? 0.495f * one->size - allowed_depth(one->size) : one->size / 5;
            expect(faults, height > least, SHOT_FORMAT " ends at %g m on make %u", SHOT_VALUES(self, one),
                   (double)height, run % MAKES);
        }
    }
    assert_int_equal(faults, 0);
}

/* With no gravity, a shot and a plate close along Y. Either may be the one that moves, and the heavier. */
static void nothing_passes_through_a_moving_plate(void **state) {
    static const struct {
        rtk_body_type type;
        float mass, share_of_speed;
    } PLATES[] = {{RTK_BODY_KINEMATIC, 1, 1},
                  {RTK_BODY_DYNAMIC, 50, 0},
                  {RTK_BODY_DYNAMIC, 50, 1},
                  {RTK_BODY_DYNAMIC, 0.2f, 0},
                  {RTK_BODY_DYNAMIC, 1, 0.5f}};
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < COUNT_OF(PLATES); run++) {
        course_open(self, run % 2 ? 30 : 64);
        shot shots[SHOTS];
        for (uint32_t i = 0; i < SHOTS; i++) {
            shot *one = &shots[i];
            *one = shot_number(i);
            one->target.y = 2000;
            rtk_entity_def def = above_target(one, i), plate = crate_def("Plate", one->target);
            plate.shape.size = vec3(50, 0.05f, 50);
            plate.body = PLATES[run].type;
            plate.mass = PLATES[run].mass;
            plate.locks = RTK_LOCK_TURNING;
            plate.velocity.y = one->speed * PLATES[run].share_of_speed;
            def.velocity.y = plate.velocity.y - one->speed;
            def.gravity_scale = plate.gravity_scale = 0;
            def.friction = 0;
            one->body = thing_spawn(self, &def);
            one->other = course_spawn(self, &plate);
        }
        for (uint32_t tick = 0; tick < self->rate / 2; tick++) {
            course_tick(self);
            for (shot *one = shots; one < shots + SHOTS; one++) {
                const rtk_vec3 apart = vec3_sub(place_of(self, one->body), place_of(self, one->other));
                if (fabsf(apart.x) > 15 || fabsf(apart.z) > 15) one->body = 0;
                if (!one->body || apart.y > 0) continue;
                expect(faults, false, SHOT_FORMAT " passes plate %u", SHOT_VALUES(self, one), run);
                one->body = 0;
            }
        }
    }
    assert_int_equal(faults, 0);
}

/* Each is a thousand times or more as heavy as what it lands on, and then lies on. */
static void a_weight_presses_nothing_through_the_floor(void **state) {
    static const float MASSES[] = {10, 300, 8000}, DROPS[] = {0.01f, 4};
    enum { PRESSED = COUNT_OF(MASSES) * COUNT_OF(DROPS) * FORMS * 3 };
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < 3 * MAKES; run++) {
        course_open(self, run / MAKES == 0 ? 20 : 64 * (run / MAKES));
        const rtk_entity_def floor = slab_def((make)(run % MAKES), vec3(0, 10, 0), vec3(390, 0.02f, 390));
        course_spawn(self, &floor);
        rtk_entity pressed[PRESSED];
        for (uint32_t i = 0; i < PRESSED; i++) {
            const uint32_t column = i % 11, row = i / 11;
            const float size = SIZES[i / FORMS % 3];
            const rtk_vec3 place = vec3(7 * (float)column - 30, 10 + size / 2, 7 * (float)row - 33);
            rtk_entity_def def = thing_def((form)(i % FORMS), size, place);
            def.mass = 0.01f;
            pressed[i] = thing_spawn(self, &def);
            def = thing_def(FORM_BOX, 1, vec3_add(place, vec3(0.1f, 0.5f + size / 2 + DROPS[2 * i / PRESSED], 0)));
            def.mass = MASSES[i / FORMS / 3 % COUNT_OF(MASSES)];
            course_spawn(self, &def);
        }
        course_run(self, 2.5f);
        for (uint32_t i = 0; i < PRESSED; i++) {
            const rtk_vec3 at = place_of(self, pressed[i]);
            expect(faults, at.y > 10 || fmaxf(fabsf(at.x), fabsf(at.z)) > 195, "%u Hz: body %u ends at %g m on make %u",
                   self->rate, i, (double)at.y - 10, run % MAKES);
        }
    }
    assert_int_equal(faults, 0);
}

static void a_swung_bat_hits_a_sleeping_ball(void **state) {
    course *self = *state;
    static const float SWINGS[] = {10, 25, 60};
    for (uint32_t run = 0; run < COUNT_OF(RATES) * COUNT_OF(SWINGS); run++) {
        course_open(self, RATES[run % COUNT_OF(RATES)]);
        const float swing = SWINGS[run / COUNT_OF(RATES)];
        rtk_entity_def bat = block_def("Bat", vec3(0, 0.035f, 0), vec3(2, 0.06f, 0.04f));
        bat.body = RTK_BODY_KINEMATIC;
        const rtk_entity_def def = thing_def(FORM_BALL, 0.07f, vec3(0, 0.035f, -0.8f));
        const rtk_entity ball = course_spawn(self, &def), swung = course_spawn(self, &bat);
        course_run(self, 1);
        assert_true(rtk_is_asleep(self->world, ball));
        assert_ok(rtk_set_angular_velocity(self->world, swung, vec3(0, swing, 0)));
        course_run(self, 2 / swing + 0.05f);
        assert_at_most(rtk_get_motion(self->world, ball).velocity.x, -0.4f * swing);
    }
}

static void a_truck_is_stopped_by_a_pole_and_not_slowed_by_pebbles(void **state) {
    course *self = *state;
    for (uint32_t run = 0; run < COUNT_OF(RATES); run++) {
        course_open(self, RATES[run]);
        rtk_entity_def def = crate_def("Truck", vec3(0, 1.25f, 0));
        def.shape.size = vec3(2.5f, 2.5f, 8);
        def.mass = 8000;
        def.friction = def.linear_damping = 0;
        def.velocity.z = 60;
        def.locks = RTK_LOCK_TURNING;
        const rtk_entity truck = course_spawn(self, &def);
        rtk_entity pebble = 0;
        for (int i = 0; i < 8; i++) {
            def = thing_def(FORM_BALL, 0.1f, vec3(0.25f * (float)i - 1, 1, 8 + 2.3f * (float)i));
            def.gravity_scale = 0;
            pebble = course_spawn(self, &def);
        }
        course_block(self, "Pole", vec3(1.1f, 2, 50), vec3(0.05f, 4, 0.05f));
        course_run(self, 0.5f);
        assert_near(place_of(self, truck).z, 30, 0.1);
        assert_at_least(place_of(self, pebble).z, 33.9);
        course_run(self, 0.5f);
        assert_near(place_of(self, truck).z, 46, 0.2);
        assert_near(place_of(self, truck).x, 0, 0.01);
    }
}

static void bodies_on_crossing_paths_meet(void **state) {
    course *self = *state;
    rtk_entity_def one = thing_def(FORM_BALL, 0.2f, vec3(-4.7f, 5, 0)), other = one;
    one.velocity.x = other.velocity.z = 200;
    other.position = vec3(0, 5, -4.7f);
    const rtk_entity first = course_spawn(self, &one);
    course_spawn(self, &other);
    course_run(self, 0.1f);
    assert_near(rtk_get_motion(self->world, first).velocity.z, 100, 5);
}

static void a_bouncing_shot_stays_in_its_box_and_replays_exactly(void **state) {
    course *self = *state;
    for (uint32_t run = 0; run < 2; run++) {
        course_start(self, run ? 20 : 64, true);
        for (int wall = 0; wall < 6; wall++) {
            const float out = wall < 3 ? 2 : -2;
            const rtk_vec3 axis = vec3((float)(wall % 3 == 0), (float)(wall % 3 == 1), (float)(wall % 3 == 2));
            course_block(self, "Wall", vec3_add_scaled(vec3(0, 10, 0), axis, out),
                         vec3_add_scaled(vec3(4.02f, 4.02f, 4.02f), axis, -4));
        }
        rtk_entity things[4 * FORMS];
        for (uint32_t i = 0; i < COUNT_OF(things); i++) {
            const float turn = (float)i;
            rtk_entity_def def =
                thing_def((form)(i % FORMS), 0.01f + 0.008f * turn, vec3(sinf(turn), 8.5f + 0.125f * turn, cosf(turn)));
            def.velocity = vec3(90 * cosf(2 * turn), 70 * sinf(3 * turn), 50);
            def.mass = 1 + (float)(i % 4);
            def.restitution = 0.9f;
            things[i] = thing_spawn(self, &def);
        }
        course_run(self, 4);
        assert_replays_held(self);
        for (uint32_t i = 0; i < COUNT_OF(things); i++) {
            const rtk_vec3 at = place_of(self, things[i]);
            assert_at_most(fmaxf(fmaxf(fabsf(at.x), fabsf(at.z)), fabsf(at.y - 10)), 2);
        }
    }
}

static void a_body_that_asks_not_to_be_swept_passes_through(void **state) {
    course *self = *state;
    rtk_entity_def def = thing_def(FORM_BALL, 0.2f, vec3(0, 3, 0));
    def.velocity.y = -400;
    def.continuous = false;
    const rtk_entity ball = course_spawn(self, &def);
    course_run(self, 0.1f);
    assert_at_most(place_of(self, ball).y, -20);
}

/* Either the shot or the trigger is the one that moves. */
static void a_thin_trigger_notices_every_shot_once(void **state) {
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < 2 * MAKES; run++) {
        course_open(self, RATES[run % COUNT_OF(RATES)]);
        shot shots[SHOTS];
        int begins[SHOTS] = {0};
        for (uint32_t i = 0; i < SHOTS; i++) {
            shot *one = &shots[i];
            *one = shot_number(i);
            one->size = fminf(one->size, 0.3f);
            rtk_entity_def def = above_target(one, i);
            rtk_entity_def trigger = slab_def((make)(run % MAKES), one->target, vec3(10, 0.01f, 10));
            trigger.sensor = true;
            def.gravity_scale = 0;
            if (run < MAKES) {
                def.velocity.y = -one->speed;
            } else {
                trigger.body = RTK_BODY_KINEMATIC;
                trigger.velocity.y = one->speed;
            }
            one->body = thing_spawn(self, &def);
            one->other = course_spawn(self, &trigger);
        }
        for (uint32_t tick = 0; tick < self->rate * 3 / 2; tick++) {
            course_tick(self);
            const rtk_contact *contacts;
            for (uint32_t count = rtk_contacts(self->world, &contacts); count-- > 0;)
                for (uint32_t i = 0; contacts[count].sensor && contacts[count].phase == RTK_CONTACT_BEGIN && i < SHOTS;
                     i++)
                    begins[i] += contacts[count].a == shots[i].body || contacts[count].b == shots[i].body;
        }
        for (uint32_t i = 0; i < SHOTS; i++) {
            const shot *one = &shots[i];
            /* Each box of a pair may have its own turn. */
            expect(faults, begins[i] == 1 || (begins[i] == 2 && one->kind == FORM_PAIR),
                   SHOT_FORMAT " sets off trigger %u %d times", SHOT_VALUES(self, one), run, begins[i]);
            assert_false(rtk_touching(self->world, one->body, one->other));
        }
    }
    assert_int_equal(faults, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(nothing_passes_through_a_thin_floor_of_any_make),
        COURSE_TEST(nothing_passes_through_a_moving_plate),
        COURSE_TEST(a_weight_presses_nothing_through_the_floor),
        COURSE_TEST(a_swung_bat_hits_a_sleeping_ball),
        COURSE_TEST(a_truck_is_stopped_by_a_pole_and_not_slowed_by_pebbles),
        COURSE_TEST(bodies_on_crossing_paths_meet),
        COURSE_TEST(a_bouncing_shot_stays_in_its_box_and_replays_exactly),
        COURSE_TEST(a_body_that_asks_not_to_be_swept_passes_through),
        COURSE_TEST(a_thin_trigger_notices_every_shot_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

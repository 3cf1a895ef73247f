/* The easer, as a single-player game uses it. */
#include <string.h>

#include "retick/ease.h"
#include "support/counting_allocator.h"
#include "support/draw.h"
#include "support/test.h"

enum { ROOM = 40 };

static const float DT = 0.25f;

typedef struct game {
    rtk_easer *easer;
    rtk_entity crate;
    allocation_counts counts;
    bool has_velocity;
    rtk_vec3 velocity;
    int questions;
} game;

static bool velocity_of(void *user, uint64_t user_data, rtk_vec3 *velocity, rtk_vec3 *angular_velocity) {
    game *self = user;
    self->questions++;
    *velocity = self->velocity;
    *angular_velocity = vec3_zero();
    return self->has_velocity && user_data == 7;
}

static rtk_result create(game *self, rtk_error *error) {
    const rtk_allocator allocator = counting_allocator(&self->counts);
    rtk_easer_def def;
    rtk_easer_def_init(&def, sizeof def);
    def.max_entities = ROOM;
    def.allocator = &allocator;
    def.velocity_source = velocity_of;
    def.user = self;
    return rtk_easer_create(&def, &self->easer, error);
}

/* One number for each property. */
static rtk_transform pose(float x, float radians, float growth) {
    return (rtk_transform){{x, 0, 0}, true_turn(quat_identity(), vec3(0, 1, 0), radians), {1 + growth, 1, 1}};
}

static int set_up(void **state) {
    game *self = test_calloc(1, sizeof *self);
    *state = self;
    const rtk_transform start = pose(0, 0, 0);
    return create(self, NULL) != RTK_OK || rtk_easer_add(self->easer, &start, 7, &self->crate, NULL) != RTK_OK;
}

static int tear_down(void **state) {
    game *self = *state;
    rtk_easer_destroy(self->easer);
    const bool leaked = self->counts.live > 0;
    test_free(self);
    return leaked;
}

static void move(game *self, rtk_transform to) {
    assert_int_equal(rtk_easer_write(self->easer, self->crate, &to, NULL), RTK_OK);
}
static void begin_tick(game *self) { assert_int_equal(rtk_easer_begin_tick(self->easer, DT, NULL), RTK_OK); }
static void end_tick(game *self) { assert_int_equal(rtk_easer_end_tick(self->easer, NULL), RTK_OK); }

static void tick_to(game *self, rtk_transform to) {
    begin_tick(self);
    move(self, to);
    end_tick(self);
}

static rtk_easing easing_of(rtk_ease_mode position, rtk_ease_mode rotation, rtk_ease_mode scale) {
    return (rtk_easing){.size = sizeof(rtk_easing), .position = position, .rotation = rotation, .scale = scale};
}

static void ease_all(game *self, rtk_ease_mode mode) {
    const rtk_easing easing = easing_of(mode, mode, mode);
    assert_int_equal(rtk_easer_set_for_all(self->easer, &easing, NULL), RTK_OK);
}

static bool is_near(const rtk_transform *a, rtk_transform b) {
    return vec3_distance(a->position, b.position) < 1e-5f && true_angle_between(a->rotation, b.rotation) < 1e-5 &&
           vec3_distance(a->scale, b.scale) < 1e-5f;
}

/* Both ways of drawing must agree. */
static bool is_drawn(game *self, float fraction, rtk_transform expected) {
    rtk_transform one;
    const rtk_transform *all = NULL;
    return rtk_easer_drawn(self->easer, self->crate, fraction, &one) && is_near(&one, expected) &&
           rtk_easer_draw_all(self->easer, fraction, &all, NULL) == 1 && is_near(all, expected);
}

static void frames_blend_the_latest_tick_and_leave_the_simulation_alone(void **state) {
    game *self = *state;
    assert_true(is_drawn(self, 0.5f, pose(0, 0, 0)));
    tick_to(self, pose(1, 1, 1));
    const rtk_transform latest = pose(2, 2, 2);
    tick_to(self, latest);
    assert_true(is_drawn(self, 0.25f, pose(1.25f, 1.25f, 1.25f)));
    assert_true(is_drawn(self, 0.75f, pose(1.75f, 1.75f, 1.75f)));
    assert_memory_equal(rtk_easer_simulated(self->easer, self->crate), &latest, sizeof latest);
    begin_tick(self);
    end_tick(self);
    assert_true(is_drawn(self, 0.25f, latest));
}

static void a_write_outside_a_tick_teleports_only_what_changed(void **state) {
    game *self = *state;
    tick_to(self, pose(1, 1, 1));
    move(self, pose(9, 1, 1));
    assert_true(is_drawn(self, 0.5f, pose(9, 0.5f, 0.5f)));
    move(self, pose(9, 2, 1));
    assert_true(is_drawn(self, 0.5f, pose(9, 2, 0.5f)));
    move(self, pose(9, 2, 3));
    assert_true(is_drawn(self, 0.5f, pose(9, 2, 3)));
    tick_to(self, pose(10, 3, 4));
    assert_true(is_drawn(self, 0.5f, pose(9.5f, 2.5f, 3.5f)));
}

static void a_teleport_inside_a_tick_is_not_drawn_as_motion_in_any_mode(void **state) {
    game *self = *state;
    for (int mode = RTK_EASE_INTERPOLATE; mode <= RTK_EASE_HERMITE; mode++) {
        ease_all(self, (rtk_ease_mode)mode);
        const rtk_transform far = pose(100.0f * (float)mode, (float)mode, 0);
        begin_tick(self);
        assert_int_equal(rtk_easer_teleport(self->easer, self->crate, &far, NULL), RTK_OK);
        end_tick(self);
        assert_true(is_drawn(self, 0.5f, far));
    }
}

static void an_opt_out_wins_until_it_is_cleared(void **state) {
    game *self = *state;
    ease_all(self, RTK_EASE_INTERPOLATE);
    const rtk_easing own = easing_of(RTK_EASE_DEFAULT, RTK_EASE_OFF, RTK_EASE_DEFAULT);
    assert_int_equal(rtk_easer_set_easing(self->easer, self->crate, &own, NULL), RTK_OK);
    tick_to(self, pose(1, 1, 1));
    assert_true(is_drawn(self, 0.5f, pose(0.5f, 1, 0.5f)));
    assert_int_equal(rtk_easer_set_easing(self->easer, self->crate, NULL, NULL), RTK_OK);
    assert_true(is_drawn(self, 0.5f, pose(0.5f, 0.5f, 0.5f)));
    ease_all(self, RTK_EASE_OFF);
    assert_true(is_drawn(self, 0.5f, pose(1, 1, 1)));
}

static rtk_vec3 ease_in(rtk_vec3 start, rtk_vec3 end, float fraction, void *user) {
    return vec3_lerp(start, end, fraction * fraction);
}

static void a_custom_function_for_all_reaches_every_entity(void **state) {
    game *self = *state;
    const rtk_easing easing = {.size = sizeof easing, .position_function = ease_in};
    assert_int_equal(rtk_easer_set_for_all(self->easer, &easing, NULL), RTK_OK);
    tick_to(self, pose(1, 1, 1));
    assert_true(is_drawn(self, 0.5f, pose(0.25f, 0.5f, 0.5f)));
}

static void velocities_come_from_the_source_or_else_from_the_last_tick(void **state) {
    game *self = *state;
    tick_to(self, pose(0, 0, 0));
    assert_int_equal(self->questions, 0);
    ease_all(self, RTK_EASE_EXTRAPOLATE);
    tick_to(self, pose(1, 1, 1));
    assert_true(is_drawn(self, 0.5f, pose(1.5f, 1.5f, 1)));

    self->has_velocity = true;
    self->velocity = vec3(-8, 0, 0);
    tick_to(self, pose(2, 2, 1));
    assert_true(is_drawn(self, 0.5f, pose(1, 2, 1)));
    self->velocity.y = NAN;
    tick_to(self, pose(3, 3, 1));
    assert_true(is_drawn(self, 0.5f, pose(3.5f, 3.5f, 1)));
}

static void hermite_uses_the_velocities_at_both_ends_of_the_tick(void **state) {
    game *self = *state;
    ease_all(self, RTK_EASE_HERMITE);
    self->has_velocity = true;
    self->velocity = vec3(8, 0, 0);
    begin_tick(self);
    self->velocity = vec3_zero();
    move(self, pose(1, 0, 0));
    end_tick(self);
    assert_true(is_drawn(self, 0.5f, pose(0.75f, 0, 0)));
}

/* Entity i is at i, and moves by 1 a tick. Every third opts out. */
static void check_crowd(game *self, const rtk_entity *entities, size_t count, float ticks) {
    const rtk_transform *drawn = NULL;
    const uint64_t *names = NULL;
    assert_int_equal(rtk_easer_draw_all(self->easer, 0.5f, &drawn, &names), count);
    for (size_t row = 0; row < count; row++) {
        const float x = (float)names[row] + ticks;
        assert_true(is_near(rtk_easer_simulated(self->easer, entities[names[row]]), pose(x, 0, 0)));
        assert_true(is_near(&drawn[row], pose(names[row] % 3 ? x - 0.5f : x, 0, 0)));
    }
}

static void entities_keep_their_state_through_churn_without_allocating(void **state) {
    game *self = *state;
    assert_int_equal(rtk_easer_remove(self->easer, self->crate, NULL), RTK_OK);
    const size_t requests = self->counts.requests;
    const rtk_easing off = easing_of(RTK_EASE_OFF, RTK_EASE_OFF, RTK_EASE_OFF);
    rtk_entity entities[ROOM] = {0};
    size_t count = 0;
    uint64_t seed = 1;
    for (int tick = 1; tick <= 1000; tick++) {
        const uint64_t added = random_next(&seed) % ROOM, removed = random_next(&seed) % ROOM;
        const rtk_transform start = pose((float)(added + tick - 1), 0, 0);
        if (!rtk_easer_simulated(self->easer, entities[added])) {
            count += rtk_easer_add(self->easer, &start, added, &entities[added], NULL) == RTK_OK;
            if (added % 3 == 0)
                assert_int_equal(rtk_easer_set_easing(self->easer, entities[added], &off, NULL), RTK_OK);
        }
        begin_tick(self);
        /* The handles of removed entities are written to as well, and must reach nobody. */
        for (int i = 0; i < ROOM; i++) {
            const rtk_transform next = pose((float)(i + tick), 0, 0);
            (void)rtk_easer_write(self->easer, entities[i], &next, NULL);
        }
        end_tick(self);
        count -= rtk_easer_remove(self->easer, entities[removed], NULL) == RTK_OK;
        check_crowd(self, entities, count, (float)tick);
    }
    assert_in_range(count, 9, ROOM);
    assert_int_equal(self->counts.requests, requests);
}

static void assert_refused(rtk_result result, rtk_result expected, const rtk_error *error, const char *words) {
    assert_int_equal(result, expected);
    if (!strstr(error->message, words)) fail_msg("\"%s\" lacks \"%s\"", error->message, words);
}

static void bad_values_are_named_and_change_nothing(void **state) {
    game *self = *state;
    tick_to(self, pose(1, 1, 1));
    rtk_error error;
    rtk_transform bad[] = {pose(NAN, 0, 0), pose(0, 0, INFINITY), {{0, 0, 0}, {0, 0, 0, 0}, {1, 1, 1}}};
    const char *const causes[] = {"user data 7: position", "user data 7: scale", "user data 7: rotation"};
    for (int i = 0; i < 3; i++) {
        rtk_entity added = 0;
        assert_refused(rtk_easer_write(self->easer, self->crate, &bad[i], &error), RTK_INVALID, &error, causes[i]);
        assert_refused(rtk_easer_add(self->easer, &bad[i], 7, &added, &error), RTK_INVALID, &error, causes[i]);
    }
    rtk_easing easing = easing_of(RTK_EASE_OFF, (rtk_ease_mode)5, RTK_EASE_OFF);
    assert_refused(rtk_easer_set_for_all(self->easer, &easing, &error), RTK_INVALID, &error, "rotation is 5");
    easing.size = 0;
    assert_refused(rtk_easer_set_easing(self->easer, self->crate, &easing, &error), RTK_INVALID, &error, "_init");
    assert_refused(rtk_easer_begin_tick(self->easer, 0, &error), RTK_INVALID, &error, "dt is 0");
    assert_refused(rtk_easer_end_tick(self->easer, &error), RTK_NOT_ALLOWED, &error, "begin_tick");
    assert_refused(rtk_easer_remove(self->easer, 0, &error), RTK_NOT_FOUND, &error, "never added");
    assert_refused(rtk_easer_remove(self->easer, UINT64_MAX, &error), RTK_NOT_FOUND, &error, "never added");
    assert_true(is_drawn(self, 0.5f, pose(0.5f, 0.5f, 0.5f)));
    begin_tick(self);
    assert_refused(rtk_easer_begin_tick(self->easer, DT, &error), RTK_NOT_ALLOWED, &error, "end_tick");
}

static void a_long_rotation_is_normalised_once(void **state) {
    game *self = *state;
    rtk_transform stretched = pose(1, 1, 1);
    stretched.rotation = quat_scale(stretched.rotation, 3);
    tick_to(self, stretched);
    move(self, *rtk_easer_simulated(self->easer, self->crate));
    assert_true(is_drawn(self, 0.5f, pose(0.5f, 0.5f, 0.5f)));
}

static void a_full_easer_says_so(void **state) {
    game *self = *state;
    const rtk_transform start = pose(0, 0, 0);
    rtk_entity added = 0;
    rtk_error error;
    for (int i = 1; i < ROOM; i++) assert_int_equal(rtk_easer_add(self->easer, &start, 0, &added, NULL), RTK_OK);
    assert_refused(rtk_easer_add(self->easer, &start, 0, &added, &error), RTK_LIMIT, &error, "max_entities");
}

static void every_allocation_may_fail_without_a_leak(void **state) {
    const game *whole = *state;
    for (size_t request = 1; request <= whole->counts.requests; request++) {
        game starved = {.counts.refuse_from = request};
        rtk_error error;
        assert_refused(create(&starved, &error), RTK_NO_MEMORY, &error, "out of memory");
        assert_null(starved.easer);
        assert_int_equal(starved.counts.live, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(frames_blend_the_latest_tick_and_leave_the_simulation_alone, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_write_outside_a_tick_teleports_only_what_changed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_teleport_inside_a_tick_is_not_drawn_as_motion_in_any_mode, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_opt_out_wins_until_it_is_cleared, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_custom_function_for_all_reaches_every_entity, set_up, tear_down),
        cmocka_unit_test_setup_teardown(velocities_come_from_the_source_or_else_from_the_last_tick, set_up, tear_down),
        cmocka_unit_test_setup_teardown(hermite_uses_the_velocities_at_both_ends_of_the_tick, set_up, tear_down),
        cmocka_unit_test_setup_teardown(entities_keep_their_state_through_churn_without_allocating, set_up, tear_down),
        cmocka_unit_test_setup_teardown(bad_values_are_named_and_change_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_long_rotation_is_normalised_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_full_easer_says_so, set_up, tear_down),
        cmocka_unit_test_setup_teardown(every_allocation_may_fail_without_a_leak, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

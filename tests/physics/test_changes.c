/* What a body, character or vehicle does once the game has changed what it was made with. */
#include "things.h"

static const float GRAVITY = 9.81f;

static rtk_entity_def described(const course *self, rtk_entity thing) {
    rtk_entity_def def;
    assert_ok(rtk_describe(self->world, thing, &def, sizeof def));
    return def;
}

static rtk_entity undamped(course *self, form kind, rtk_vec3 position) {
    rtk_entity_def def = thing_def(kind, 0.5f, position);
    def.linear_damping = def.angular_damping = 0;
    return course_spawn(self, &def);
}

static rtk_shape box(float x, float y, float z) { return (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {x, y, z}}; }

static void an_impulse_meets_the_new_mass_at_once(void **state) {
    course *self = *state;
    const rtk_entity crate = undamped(self, FORM_BOX, vec3(0, 50, 0));
    course_tick(self);
    assert_ok(rtk_body_add_impulse(self->world, crate, vec3(2, 0, 0)));
    assert_ok(rtk_set_mass(self->world, crate, 8));
    assert_ok(rtk_body_add_impulse(self->world, crate, vec3(2, 0, 0)));
    course_tick(self);
    assert_near(rtk_get_motion(self->world, crate).velocity.x, 2.25, 1e-3);
    assert_near(described(self, crate).mass, 8, 0);
}

static void a_box_slides_as_far_as_the_new_friction_allows(void **state) {
    course *self = *state;
    const rtk_entity crate = undamped(self, FORM_BOX, vec3(0, 0.25f, 0));
    course_run(self, 1);
    assert_ok(rtk_set_friction(self->world, crate, 0.2f));
    assert_ok(rtk_set_friction(self->world, rtk_find(self->world, "Floor"), 0.05f));
    assert_ok(rtk_set_velocity(self->world, crate, vec3(3, 0, 0)));
    course_run(self, 4);
    assert_near(place_of(self, crate).x, 9 / (2 * 0.1f * GRAVITY), 0.1);
}

static void a_ball_bounces_by_the_new_restitution(void **state) {
    course *self = *state;
    const rtk_entity ball = undamped(self, FORM_BALL, vec3(0, 2.25f, 0));
    assert_ok(rtk_set_restitution(self->world, ball, 0.8f));
    course_run(self, 0.7f);
    float highest = 0;
    for (int i = 0; i < 64; i++, course_tick(self)) highest = fmaxf(highest, place_of(self, ball).y - 0.25f);
    assert_near(highest, 2 * 0.8 * 0.8, 0.12);
}

static void a_changed_shape_wakes_what_rests_on_it_or_is_now_inside(void **state) {
    course *self = *state;
    const rtk_entity table = course_block(self, "Table", vec3(0, 0, 0), vec3(2, 2, 2));
    const rtk_entity above = undamped(self, FORM_BOX, vec3(0, 1.25f, 0));
    const rtk_entity beside = undamped(self, FORM_BOX, vec3(2, 0.25f, 0));
    const rtk_entity far_off = undamped(self, FORM_BOX, vec3(9, 0.25f, 0));
    course_run(self, 2);
    assert_true(rtk_is_asleep(self->world, above) && rtk_is_asleep(self->world, beside));
    const rtk_shape low = box(6, 0.2f, 6);
    assert_ok(rtk_set_shape(self->world, table, &low));
    course_tick(self);
    assert_true(rtk_is_asleep(self->world, far_off));
    course_run(self, 3);
    assert_near(place_of(self, above).y, 0.35, 0.025);
    assert_near(place_of(self, beside).y, 0.35, 0.025);

    assert_true(rtk_is_asleep(self->world, above));
    assert_ok(rtk_set_shape(self->world, table, &low));
    course_tick(self);
    assert_true(rtk_is_asleep(self->world, above));
}

static void a_parked_vehicle_rises_with_its_ground(void **state) {
    course *self = *state;
    const rtk_entity_def def = car_def(vec3(0, 1, 0), 1000);
    const rtk_entity car = course_spawn(self, &def);
    course_run(self, 4);
    assert_true(rtk_is_asleep(self->world, car));
    const float before = place_of(self, car).y;
    const rtk_shape thicker = box(400, 1.2f, 2000);
    assert_ok(rtk_set_shape(self->world, rtk_find(self->world, "Floor"), &thicker));
    course_run(self, 3);
    assert_near(place_of(self, car).y, before + 0.1f, 0.01);
}

static void a_body_rests_on_each_shape_that_it_is_given(void **state) {
    course *self = *state;
    const rtk_entity thing = undamped(self, FORM_BOX, vec3(0, 0.25f, 0));
    const rtk_shape ball = {.kind = RTK_SHAPE_SPHERE, .radius = 0.1f}, hull = {RTK_SHAPE_HULL, .mesh = unit_cube()};
    const rtk_shape drum = {RTK_SHAPE_CYLINDER, .radius = 1, .half_height = 0.4f};
    const rtk_shape *const shapes[] = {&hull, NULL, &drum, &ball};
    const float heights[] = {0.5f, 0.25f, 0.4f, 0.1f};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        assert_ok(rtk_set_shape(self->world, thing, shapes[i]));
        course_run(self, 3);
        assert_near(place_of(self, thing).y, heights[i], 0.025);
    }
}

static void an_invisible_body_is_not_drawn_and_still_bears_another(void **state) {
    course *self = *state;
    const rtk_entity table = course_block(self, "Table", vec3(0, 0, 0), vec3(2, 2, 2));
    rtk_entity_def leg = bare_def("Leg", vec3_zero(), 1);
    leg.parent = table;
    leg.networked = false;
    course_spawn(self, &leg);
    const rtk_entity crate = undamped(self, FORM_BOX, vec3(0, 2, 0));
    for (uint32_t visible = 0; visible < 2; visible++) {
        assert_ok(rtk_set_visible(self->world, table, visible));
        course_run(self, 1);
        rtk_draw(self->peer);
        assert_int_equal(rtk_drawn_transforms(self->peer, NULL, NULL, 0), 2 + 2 * visible);
        assert_int_equal(described(self, table).visible, visible);
        assert_near(place_of(self, crate).y, 1.25, 0.025);
    }
}

static void a_character_takes_new_speeds_and_grows_from_its_feet(void **state) {
    course *self = *state;
    const rtk_entity_def def = hero_def(vec3(0, 0.8f, 0), 70);
    self->hero = course_spawn(self, &def);
    course_run(self, 2);
    rtk_character_def options = *described(self, self->hero).character;
    options.walk_speed = 7;
    options.radius = options.half_height = 0.6f;
    assert_ok(rtk_set_character(self->world, self->hero, &options));
    course_tick(self);
    assert_near(course_motion(self).position.y, 1.4, 0.005);
    assert_near(described(self, self->hero).shape.radius, 0.6f, 0);
    self->move.direction = vec3(1, 0, 0);
    course_run(self, 2);
    assert_near(course_motion(self).velocity.x, 7, 0.01);
    assert_ok(rtk_set_character(self->world, self->hero, NULL));
    course_run(self, 2);
    assert_near(course_motion(self).velocity.x, 2, 0.01);
    assert_near(course_motion(self).position.y, 0.8, 0.005);
}

static void a_vehicle_takes_a_new_top_speed_and_fewer_gears_as_it_drives(void **state) {
    course *self = *state;
    const rtk_entity_def def = car_def(vec3(0, 1, 0), 1000);
    self->car = course_spawn(self, &def);
    self->drive.throttle = 1;
    course_run(self, 6);
    assert_at_least(-course_motion(self).velocity.z, 20);
    rtk_vehicle_def options = *described(self, self->car).vehicle;
    options.top_speed = 10;
    options.gear_count = 1;
    assert_ok(rtk_set_vehicle(self->world, self->car, &options));
    course_run(self, 6);
    assert_near(-course_motion(self).velocity.z, 10, 0.2);
}

static void putting_every_value_back_leaves_the_state_as_it_was(void **state) {
    course *self = *state;
    rtk_entity_def def = car_def(vec3(0, 50, 0), 1000);
    def.model = "car.glb";
    const rtk_entity car = course_spawn(self, &def);
    const uint64_t before = rtk_state_hash(self->world);
    rtk_vehicle_def options = *described(self, car).vehicle;
    options.rolling_drag = 0;
    const rtk_shape small = box(1, 1, 1);
    assert_ok(rtk_set_friction(self->world, car, 0));
    assert_ok(rtk_set_shape(self->world, car, &small));
    assert_ok(rtk_set_vehicle(self->world, car, &options));
    assert_ok(rtk_set_model(self->world, car, ""));
    const rtk_entity_def now = described(self, car);
    assert_true(now.friction == 0 && now.vehicle->rolling_drag == 0 && !now.model[0] && now.mass == 1000);
    assert_true(rtk_state_hash(self->world) != before);
    assert_ok(rtk_set_friction(self->world, car, 0.5f));
    assert_ok(rtk_set_shape(self->world, car, NULL));
    assert_ok(rtk_set_vehicle(self->world, car, NULL));
    assert_ok(rtk_set_model(self->world, car, NULL));
    assert_true(rtk_state_hash(self->world) == before);
    assert_string_equal(described(self, car).model, "car.glb");
}

static void sweep_speed(course *self) {
    rtk_character_def options = *described(self, self->hero).character;
    options.walk_speed = 1 + (float)rtk_current_tick(self->world) / 1000;
    assert_ok(rtk_set_character(self->world, self->hero, &options));
    self->move.crouch = rtk_current_tick(self->world) % 16 < 8;
}

static void new_options_in_every_tick_take_no_more_memory(void **state) {
    course *self = *state;
    const rtk_entity_def def = hero_def(vec3(0, 0.8f, 0), 70);
    self->hero = course_spawn(self, &def);
    self->step = sweep_speed;
    course_run(self, 5);
    const allocation_counts before = self->counts;
    course_run(self, 5);
    assert_memory_equal(&before, &self->counts, sizeof before);
}

static void assert_refused(const course *self, rtk_result result, const char *text) {
    assert_int_not_equal(result, RTK_OK);
    assert_mentions(rtk_last_error(self->world)->message, text);
}

static void what_does_not_apply_or_is_out_of_range_is_refused_by_name(void **state) {
    course *self = *state;
    rtk_world *world = self->world;
    const rtk_entity_def hero_keys = hero_def(vec3(5, 1, 0), 70), car_keys = car_def(vec3(-5, 1, 0), 900);
    const rtk_entity hero = course_spawn(self, &hero_keys), car = course_spawn(self, &car_keys);
    const rtk_entity crate = undamped(self, FORM_BOX, vec3(0, 1, 0));
    assert_ok(rtk_set_scale(world, crate, vec3(1, 1, 2)));
    const uint64_t before = rtk_state_hash(world);
    const rtk_shape flat = box(1, 0, 1), none = {0}, triangles = {RTK_SHAPE_MESH, .mesh = unit_square()};
    const rtk_shape capsule = {RTK_SHAPE_CAPSULE, .radius = 1}, empty = {.kind = RTK_SHAPE_HULL};
    assert_refused(self, rtk_set_mass(world, crate, 0), "box: mass is 0; use");
    assert_refused(self, rtk_set_friction(world, crate, NAN), "friction is not finite");
    assert_refused(self, rtk_set_restitution(world, crate, 2), "restitution is 2; use 0 to 1");
    assert_refused(self, rtk_set_friction(world, hero, 1), "Hero: a character has no friction");
    assert_refused(self, rtk_set_shape(world, crate, &flat), "the box's size is 0");
    assert_refused(self, rtk_set_shape(world, crate, &triangles), "can't be dynamic");
    assert_refused(self, rtk_set_shape(world, crate, &empty), "the mesh needs");
    assert_refused(self, rtk_set_shape(world, crate, &capsule), "stays round");
    assert_refused(self, rtk_set_shape(world, hero, &capsule), "set_character");
    assert_refused(self, rtk_set_shape(world, car, &none), "a vehicle needs a shape");
    assert_refused(self, rtk_set_character(world, car, NULL), "Car: it is no character");
    assert_refused(self, rtk_set_vehicle(world, hero, NULL), "Hero: it is no vehicle");
    rtk_character_def walker = *hero_keys.character;
    walker.crouch_height = 2;
    assert_refused(self, rtk_set_character(world, hero, &walker), "character.crouch_height is 2");
    rtk_vehicle_def options = *car_keys.vehicle;
    options.gears[1] = 50;
    assert_refused(self, rtk_set_vehicle(world, car, &options), "vehicle.gears must fall");
    char name[300] = "";
    memset(name, 'a', 256);
    assert_refused(self, rtk_set_model(world, crate, name), "model is longer than 255 bytes");
    assert_true(rtk_state_hash(world) == before);
    assert_ok(rtk_set_model(world, crate, name + 1));
    assert_string_equal(described(self, crate).model, name + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(an_impulse_meets_the_new_mass_at_once),
        COURSE_TEST(a_box_slides_as_far_as_the_new_friction_allows),
        COURSE_TEST(a_ball_bounces_by_the_new_restitution),
        COURSE_TEST(a_changed_shape_wakes_what_rests_on_it_or_is_now_inside),
        COURSE_TEST(a_parked_vehicle_rises_with_its_ground),
        COURSE_TEST(a_body_rests_on_each_shape_that_it_is_given),
        COURSE_TEST(an_invisible_body_is_not_drawn_and_still_bears_another),
        COURSE_TEST(a_character_takes_new_speeds_and_grows_from_its_feet),
        COURSE_TEST(a_vehicle_takes_a_new_top_speed_and_fewer_gears_as_it_drives),
        COURSE_TEST(putting_every_value_back_leaves_the_state_as_it_was),
        COURSE_TEST(new_options_in_every_tick_take_no_more_memory),
        COURSE_TEST(what_does_not_apply_or_is_out_of_range_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

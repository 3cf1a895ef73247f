/* Layers and masks of 32 bits, by the rule that both bodies must agree and by one-way masks. */
#include "things.h"

enum { TOP = 10 };
static const uint32_t HIGH = 1U << 31, MIDDLE = 1U << 20;

typedef struct filter {
    uint32_t layers, mask;
    bool one_way;
} filter;

static rtk_entity spawn_with(course *self, rtk_entity_def def, filter wanted) {
    def.layers = wanted.layers;
    def.explicit_layers = true;
    def.collides_with = wanted.mask;
    def.one_way_mask = wanted.one_way;
    return course_spawn(self, &def);
}

static void crates_and_characters_are_held_by_what_the_masks_allow(void **state) {
    const struct {
        filter shelf, faller;
        bool holds;
    } cases[] = {
        {{HIGH, MIDDLE, false}, {MIDDLE, HIGH, false}, true},
        {{HIGH | 2, 4, false}, {MIDDLE | 4, 2, false}, true},
        {{HIGH, 0xffff, false}, {MIDDLE, HIGH, false}, false},
        {{HIGH, RTK_ALL_LAYERS, false}, {1, 0xffff, false}, false},
        {{0, RTK_ALL_LAYERS, false}, {1, RTK_ALL_LAYERS, false}, false},
        {{1, 1, true}, {2, 1, true}, true},
        {{1, 0, true}, {0, 1, false}, true},
        {{1, 2, true}, {2, 2, true}, false},
        {{1, 1, false}, {2, 1, true}, false},
    };
    course *self = *state;
    int faults = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        course_open(self, 64);
        spawn_with(self, block_def("Shelf", vec3(0, TOP, 0), vec3(20, 0.1f, 20)), cases[i].shelf);
        rtk_entity_def fast = crate_def("Fast", vec3(3, TOP + 2, 0));
        fast.velocity.y = -200;
        const rtk_entity fallers[] = {spawn_with(self, crate_def("Crate", vec3(0, TOP + 1, 0)), cases[i].faller),
                                      spawn_with(self, fast, cases[i].faller),
                                      spawn_with(self, hero_def(vec3(-3, TOP + 1, 0), 70), cases[i].faller)};
        course_run(self, 1);
        for (size_t j = 0; j < COUNT_OF(fallers); j++)
            expect(faults, (place_of(self, fallers[j]).y > TOP) == cases[i].holds, "case %zu, faller %zu", i, j);
    }
    assert_int_equal(faults, 0);
}

static void a_body_with_a_one_way_mask_pushes_and_is_not_pushed(void **state) {
    course *self = *state;
    for (int run = 0; run < 2; run++) {
        course_open(self, 64);
        rtk_entity_def def = thing_def(FORM_BALL, 0.5f, vec3(0, TOP, 0));
        def.gravity_scale = def.linear_damping = 0;
        def.mass = 100;
        const rtk_entity heavy = spawn_with(self, def, (filter){2, 4, true});
        const float speed = run ? 100 : 3;
        def.position.x = -2;
        def.velocity.x = speed;
        def.mass = 1;
        const rtk_entity light = spawn_with(self, def, (filter){4, 0, true});
        course_run(self, 1);
        assert_near(place_of(self, light).x, speed - 2, 0.01);
        assert_at_least(place_of(self, heavy).x, place_of(self, light).x);
    }
}

static void a_one_way_sensor_notices_only_what_its_own_mask_has(void **state) {
    course *self = *state;
    rtk_entity_def def = block_def("Area", vec3(0, TOP, 0), vec3(9, 9, 9));
    def.sensor = true;
    const rtk_entity area = spawn_with(self, def, (filter){1, MIDDLE, true});
    const rtk_entity seen = spawn_with(self, crate_def("Seen", vec3(0, TOP, 0)), (filter){MIDDLE, 0, true});
    const rtk_entity unseen = spawn_with(self, crate_def("Unseen", vec3(2, TOP, 0)), (filter){2, 1, true});
    course_run(self, 0.1f);
    assert_true(rtk_touching(self->world, area, seen));
    assert_false(rtk_touching(self->world, area, unseen));
}

static void a_character_stands_under_a_body_that_shares_the_floor_s_layer_and_ignores_it(void **state) {
    course *self = *state;
    spawn_with(self, block_def("Mist", vec3(0, 0.05f, 0), vec3(9, 0.1f, 9)), (filter){1 | HIGH, 2, false});
    const rtk_entity_def def = hero_def(vec3(0, 1, 0), 70);
    self->hero = course_spawn(self, &def);
    course_run(self, 1);
    assert_near(course_motion(self).position.y, 0.8, 0.02);
}

static void queries_find_a_body_by_any_of_its_layers_as_they_change(void **state) {
    course *self = *state;
    const rtk_entity shelf = course_block(self, "Shelf", vec3(0, TOP, 0), vec3_one());
    const uint32_t choices[] = {HIGH | 8, 8, 0, MIDDLE, 1};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        assert_ok(rtk_set_layers(self->world, shelf, choices[i], choices[i]));
        rtk_entity_def def;
        assert_ok(rtk_describe(self->world, shelf, &def, sizeof def));
        assert_int_equal(def.collides_with, choices[i]);
        assert_int_equal(def.explicit_layers ? def.layers : 1U << def.layer, choices[i]);
        assert_int_equal(rtk_layers(self->world, shelf), choices[i]);
        for (uint32_t layer = 0; layer < RTK_LAYERS; layer++) {
            rtk_query query;
            rtk_query_init(&query, sizeof query);
            query.origin.y = TOP + 2;
            query.translation.y = -3;
            query.layers = 1U << layer;
            rtk_hit hit;
            assert_ok(rtk_cast(self->world, &query, &hit));
            assert_int_equal(hit.hit, choices[i] >> layer & 1);
        }
    }
    assert_int_equal(rtk_set_layer(self->world, shelf, RTK_LAYERS, 1), RTK_INVALID);
    assert_mentions(rtk_last_error(self->world)->message, "layer is 32; use 0 to 31");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(crates_and_characters_are_held_by_what_the_masks_allow),
        COURSE_TEST(a_body_with_a_one_way_mask_pushes_and_is_not_pushed),
        COURSE_TEST(a_one_way_sensor_notices_only_what_its_own_mask_has),
        COURSE_TEST(a_character_stands_under_a_body_that_shares_the_floor_s_layer_and_ignores_it),
        COURSE_TEST(queries_find_a_body_by_any_of_its_layers_as_they_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

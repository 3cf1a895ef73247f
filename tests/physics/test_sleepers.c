/* A sleeper wakes when its support goes, in whatever way, and a trigger that comes to it notices it. */
#include "things.h"

typedef enum support { STATIC, KINEMATIC, STATIC_CHILD, KINEMATIC_CHILD, GRANDCHILD, SUPPORTS } support;
typedef enum way { DESPAWN, TELEPORT, MOVE, TURN, SHRINK, DISABLE, LAYER, LOOSEN, ROOM, WAYS } way;
typedef enum load { CRATE, STACK, BALL, DIE, HUNG, CHARACTER, CAR, LOADS } load;

static struct {
    way how;
    rtk_tick tick;
    rtk_entity changed[SUPPORTS * LOADS];
} plan;

static void take_away(rtk_world *world, rtk_entity shelf) {
    const rtk_vec3 aside = vec3_add(rtk_get_motion(world, shelf).position, vec3(0, 0, 9));
    switch (plan.how) {
    case DESPAWN: assert_ok(rtk_despawn(world, shelf)); break;
    case TELEPORT: assert_ok(rtk_teleport(world, shelf, aside)); break;
    case MOVE: assert_ok(rtk_set_position(world, shelf, aside)); break;
    case TURN: assert_ok(rtk_set_rotation(world, shelf, rtk_quat_from_vector(vec3(0, 0, -1.5f)))); break;
    case SHRINK: assert_ok(rtk_set_scale(world, shelf, vec3(0.05f, 0.05f, 0.05f))); break;
    case DISABLE: assert_ok(rtk_set_enabled(world, shelf, false)); break;
    case LAYER: assert_ok(rtk_set_layer(world, shelf, 3, 0)); break;
    case ROOM: assert_ok(rtk_set_room(world, shelf, 2)); break;
    default: assert_ok(rtk_set_parent(world, shelf, 0)); assert_ok(rtk_set_body_type(world, shelf, RTK_BODY_DYNAMIC));
    }
}

static void take_all_away(course *self) {
    for (uint32_t i = 0; i < COUNT_OF(plan.changed); i++) take_away(self->world, plan.changed[i]);
}

static void take_away_on_time(course *self) {
    if (rtk_current_tick(self->world) == plan.tick) take_all_away(self);
}

/* A shelf whose top is 6 m up. Returns the entity to change, which for a grandchild has no shape of its own. */
static rtk_entity add_shelf(course *self, support kind, float x) {
    rtk_entity_def def = block_def("Shelf", vec3(x, 5.9f, 0), vec3(12, 0.2f, 8)), bare = def;
    def.networked = bare.networked = true;
    def.body = bare.body = kind == KINEMATIC || kind == KINEMATIC_CHILD ? RTK_BODY_KINEMATIC : RTK_BODY_STATIC;
    if (kind < STATIC_CHILD) return course_spawn(self, &def);
    bare.shape.kind = RTK_SHAPE_NONE;
    def.parent = course_spawn(self, &bare);
    def.position = bare.position = vec3_zero();
    def.body = bare.body = RTK_BODY_NONE;
    if (kind != GRANDCHILD) return course_spawn(self, &def);
    bare.parent = def.parent;
    def.parent = course_spawn(self, &bare);
    course_spawn(self, &def);
    return def.parent;
}

static rtk_entity add_load(course *self, load kind, float x) {
    const float size = kind == DIE ? 0.016f : 0.5f;
    rtk_entity_def def = thing_def(kind == BALL ? FORM_BALL : FORM_BOX, size, vec3(x, 6 + size / 2, 0));
    if (kind == CHARACTER) def = hero_def(vec3(x, 7, 0), 70);
    if (kind == CAR) def = car_def(vec3(x, 7, 0), 1000);
    def.room = 1;
    const rtk_entity first = course_spawn(self, &def);
    if (kind != STACK && kind != HUNG) return first;
    def.position.y += kind == STACK ? 0.5f : -1;
    def.mass = 0.1f;
    const rtk_entity second = course_spawn(self, &def);
    if (kind == STACK) return second;
    rtk_joint_def rope;
    rtk_joint_def_init(&rope, sizeof rope);
    rope.kind = RTK_JOINT_DISTANCE;
    rope.b = first;
    assert_ok(rtk_set_joint(self->world, second, &rope));
    return second;
}

/* A character goes with a kinematic shelf that is moved, and a layer isn't passed on to children. */
static bool is_still_held(const course *self, rtk_entity rider, uint32_t i) {
    if (plan.how == LAYER && i % SUPPORTS == GRANDCHILD) return true;
    return plan.how == MOVE && i / SUPPORTS == CHARACTER && i % SUPPORTS == KINEMATIC && place_of(self, rider).z > 8;
}

static void sleepers_fall_whatever_takes_their_support(void **state) {
    course *self = *state;
    int faults = 0;
    for (uint32_t run = 0; run < 2 * WAYS; run++) {
        const bool in_tick = run % 2;
        course_start(self, in_tick ? 64 : 30, true);
        plan.how = (way)(run / 2);
        rtk_entity loads[SUPPORTS * LOADS];
        float heights[SUPPORTS * LOADS];
        for (uint32_t i = 0; i < COUNT_OF(loads); i++) {
            const float x = 30 * (float)i + 300;
            plan.changed[i] = add_shelf(self, (support)(i % SUPPORTS), x);
            loads[i] = add_load(self, (load)(i / SUPPORTS), x + 4);
        }
        course_run(self, 5);
        for (uint32_t i = 0; i < COUNT_OF(loads); i++) {
            expect(faults, rtk_is_asleep(self->world, loads[i]), "load %u is awake", i / SUPPORTS);
            heights[i] = place_of(self, loads[i]).y;
        }
        plan.tick = rtk_current_tick(self->world) + 2;
        if (in_tick)
            self->step = take_away_on_time;
        else
            take_all_away(self);
        course_run(self, 1);
        for (uint32_t i = 0; i < COUNT_OF(loads); i++)
            expect(faults, fabsf(place_of(self, loads[i]).y - heights[i]) > 1 || is_still_held(self, loads[i], i),
                   "way %d: load %u stays on support %u, from %g m to %g m", plan.how, i / SUPPORTS, i % SUPPORTS,
                   (double)heights[i], (double)place_of(self, loads[i]).y);
        assert_replays_held(self);
    }
    assert_int_equal(faults, 0);
}

static void a_sleeper_falls_when_its_rope_goes(void **state) {
    course *self = *state;
    for (int how = 0; how < 4; how++) {
        course_open(self, 64);
        const rtk_entity_def def = crate_def("Lamp", vec3(0, 5, 0)), knot = bare_def("Knot", vec3_zero(), 1);
        rtk_joint_def rope;
        rtk_joint_def_init(&rope, sizeof rope);
        rope.kind = RTK_JOINT_DISTANCE;
        rope.a = course_spawn(self, &def);
        rope.b = course_block(self, "Hook", vec3(0, 7, 0), vec3_one());
        const rtk_entity holder = course_spawn(self, &knot);
        assert_ok(rtk_set_joint(self->world, holder, &rope));
        course_run(self, 1);
        assert_true(rtk_is_asleep(self->world, rope.a));
        assert_ok(how == 0   ? rtk_set_joint(self->world, holder, NULL)
                  : how == 1 ? rtk_despawn(self->world, holder)
                  : how == 2 ? rtk_set_enabled(self->world, holder, false)
                             : rtk_set_enabled(self->world, rope.b, false));
        course_run(self, 2);
        assert_near(place_of(self, rope.a).y, 0.25, allowed_depth(0.5f));
    }
}

static void count_phases(course *self, float seconds, int counts[3]) {
    for (int ticks = (int)(seconds * (float)self->rate); ticks > 0; ticks--) {
        course_tick(self);
        const rtk_contact *contacts;
        for (uint32_t i = rtk_contacts(self->world, &contacts); i-- > 0;)
            counts[contacts[i].phase] += contacts[i].sensor;
    }
}

static rtk_entity add_trigger(course *self, rtk_body_type type) {
    rtk_entity_def def = block_def("Trigger", vec3(-3, 1, 0), vec3(0.4f, 3, 3));
    def.body = type;
    def.sensor = true;
    def.gravity_scale = 0;
    return course_spawn(self, &def);
}

static void a_passing_trigger_notices_a_sleeper_and_lets_it_sleep(void **state) {
    static const float SPEEDS[] = {3, 20, 300};
    course *self = *state;
    for (uint32_t run = 0; run < COUNT_OF(SPEEDS) * 2 * FORMS; run++) {
        course_start(self, RATES[run % COUNT_OF(RATES)], true);
        const float size = run % 4 < 2 ? 0.02f : 0.3f;
        const rtk_entity_def def = thing_def((form)(run / 2 % FORMS), size, vec3(0, size / 2, 0));
        const rtk_entity sleeper = thing_spawn(self, &def);
        const rtk_entity trigger = add_trigger(self, run % 2 ? RTK_BODY_KINEMATIC : RTK_BODY_DYNAMIC);
        course_run(self, 1);
        assert_ok(rtk_set_velocity(self->world, trigger, vec3(SPEEDS[run / 2 / FORMS], 0, 0)));
        int counts[3] = {0};
        for (uint32_t tick = 0; tick < 2 * self->rate; tick++) {
            count_phases(self, 1.5f / (float)self->rate, counts);
            assert_true(rtk_is_asleep(self->world, sleeper));
        }
        assert_int_equal(counts[RTK_CONTACT_BEGIN], 1);
        assert_int_equal(counts[RTK_CONTACT_END], 1);
        assert_replays_held(self);
    }
}

static void a_trigger_that_is_put_on_a_sleeper_notices_it_until_it_is_taken_off(void **state) {
    course *self = *state;
    for (uint32_t run = 0; run < 6; run++) {
        course_start(self, 64, true);
        const rtk_entity_def def = crate_def("Crate", vec3(0, 0.25f, 0));
        const rtk_entity sleeper = course_spawn(self, &def);
        const rtk_entity trigger = add_trigger(self, run % 2 ? RTK_BODY_KINEMATIC : RTK_BODY_STATIC);
        /* It needs to move only a little, which isn't swept. */
        assert_ok(rtk_teleport(self->world, trigger, vec3(-0.47f, 1, 0)));
        course_run(self, 1);
        int counts[3] = {0};
        for (int on = 1; on >= 0; on--) {
            const rtk_vec3 place = vec3(on ? -0.43f : -0.47f, 1, 0);
            assert_true(rtk_is_asleep(self->world, sleeper));
            if (run / 2 == 2) assert_ok(rtk_set_scale(self->world, trigger, vec3(on ? 2 : 1, 1, 1)));
            if (run / 2 < 2) assert_ok((run / 2 ? rtk_teleport : rtk_set_position)(self->world, trigger, place));
            count_phases(self, 1, counts);
            if (rtk_touching(self->world, trigger, sleeper) != on) fail_msg("run %u: touching is not %d", run, on);
            assert_int_equal(counts[RTK_CONTACT_BEGIN], 1);
            assert_int_equal(counts[RTK_CONTACT_END], !on);
        }
        assert_replays_held(self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        COURSE_TEST(sleepers_fall_whatever_takes_their_support),
        COURSE_TEST(a_sleeper_falls_when_its_rope_goes),
        COURSE_TEST(a_passing_trigger_notices_a_sleeper_and_lets_it_sleep),
        COURSE_TEST(a_trigger_that_is_put_on_a_sleeper_notices_it_until_it_is_taken_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

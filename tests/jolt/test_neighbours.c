/* However bodies come, go, rest and jump, a step finds every pair that touches, and a cast finds every body. */
#include <string.h>

#include "base/hash.h"
#include "rig.h"

enum { BALLS = 160, GIANTS = 4, TICKS = 400 };

typedef struct churn {
    rig *world;
    uint64_t seed;
    float room_metres;
    rtk_body_type types[BALLS + 1];
    rtk_body_role roles[BALLS + 1];
} churn;

static uint32_t draw_below(churn *self, uint32_t count) { return (uint32_t)(random_unit(&self->seed) * count); }

static rtk_vec3 draw_within(churn *self, float most) {
    float parts[3];
    for (int i = 0; i < 3; i++) parts[i] = most * (float)(2 * random_unit(&self->seed) - 1);
    return (rtk_vec3){parts[0], parts[1], parts[2]};
}

/* A giant has more neighbours than a list holds. */
static float radius_of(rtk_body_id id) { return id <= GIANTS ? 2 : 0.25F; }

static void add_ball(churn *self, rtk_body_id id) {
    const rtk_vec3 at = draw_within(self, self->room_metres);
    rig_body body = ball(id, at.x, at.y, at.z);
    body.collider.shape.radius = radius_of(id);
    body.def.type = self->types[id] = draw_below(self, 6) == 0 ? RTK_BODY_STATIC : RTK_BODY_DYNAMIC;
    self->roles[id] = RTK_ROLE_SOLID;
    rig_add(self->world, body);
}

static void disturb(churn *self) {
    rig *world = self->world;
    const rtk_body_id id = 1 + draw_below(self, BALLS);
    const uint32_t choice = draw_below(self, 6);
    if (choice == 0) {
        rig_remove(world, id);
        add_ball(self, id);
    } else if (choice == 1 || self->types[id] == RTK_BODY_STATIC) {
        world->bodies[id].motion.position = draw_within(self, self->room_metres);
        rig_write(world, id);
    } else if (choice == 2) {
        self->roles[id] = draw_below(self, 3) == 0 ? RTK_ROLE_GHOST : RTK_ROLE_SOLID;
        world->physics->set_body_mode(world->self, id, RTK_BODY_DYNAMIC, self->roles[id]);
    } else {
        // Toward the middle, so that the room stays full.
        const rtk_vec3 at = world->bodies[id].motion.position;
        const float rate = choice == 3 ? 4 : 0.4F;
        rig_launch(world, id, -rate * at.x, -rate * at.y, -rate * at.z);
    }
}

/* For long enough that some leave the moving tree. */
static void put_half_to_sleep(churn *self) {
    for (rtk_body_id id = BALLS / 2; id <= BALLS; id++) {
        rtk_body_state *state = &self->world->bodies[id];
        state->awake = false;
        state->motion.velocity = state->motion.angular_velocity = (rtk_vec3){0};
        rig_write(self->world, id);
    }
}

static float gap_between(const rtk_body_state *a, const rtk_body_state *b) {
    const rtk_vec3 p = a->motion.position, q = b->motion.position;
    return hypotf(hypotf(p.x - q.x, p.y - q.y), p.z - q.z) - radius_of(a->id) - radius_of(b->id);
}

/* Returns how many pairs had to touch. A body that the step woke counts as awake. */
static int step_and_check_pairs(churn *self) {
    rig *world = self->world;
    static rtk_body_state before[BALLS + 1];
    memcpy(before, world->bodies, sizeof before);
    rig_run(world, 1);
    int touching = 0;
    for (rtk_body_id a = 1; a <= BALLS; a++)
        for (rtk_body_id b = a + 1; b <= BALLS; b++) {
            if ((!world->bodies[a].awake && !world->bodies[b].awake) || self->roles[a] == RTK_ROLE_GHOST ||
                self->roles[b] == RTK_ROLE_GHOST || gap_between(&before[a], &before[b]) > 0.015F)
                continue;
            if (!rig_touching(world, a, b, NULL)) fail_msg("bodies %u and %u touch, but have no contact", a, b);
            touching++;
        }
    return touching;
}

static void assert_all_found(rig *world) {
    for (rtk_body_id id = 1; id <= BALLS; id++) {
        const rtk_vec3 at = world->bodies[id].motion.position;
        const rtk_body_query point = ray(at.x + 0.98F * radius_of(id), at.y, at.z, 0, 0, 0);
        rtk_body_id found[BALLS];
        uint32_t count = world->physics->overlap(world->self, &point, found, BALLS);
        while (count > 0 && found[count - 1] != id) count--;
        if (count == 0) fail_msg("body %u is not found where it is", id);
    }
}

static void play(rig *world, float room_metres) {
    churn self = {.world = world, .seed = 1, .room_metres = room_metres};
    world->gravity.y = 0;
    for (rtk_body_id id = 1; id <= BALLS; id++) add_ball(&self, id);
    int touching = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        if (tick % 150 == 20) put_half_to_sleep(&self);
        disturb(&self);
        touching += step_and_check_pairs(&self);
        if (tick % 4 == 0) assert_all_found(world);
    }
    assert_at_least(touching, TICKS);
}

static void no_pair_is_missed_in_a_crowd(void **state) { play(*state, 2); }
static void no_pair_is_missed_in_the_open(void **state) { play(*state, 5); }

int main(void) {
    const struct CMUnitTest tests[] = {rig_test(no_pair_is_missed_in_a_crowd), rig_test(no_pair_is_missed_in_the_open)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

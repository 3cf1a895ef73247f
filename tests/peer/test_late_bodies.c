/* What a client draws of bodies whose records are late: under the cap, and through an outage. */
#include <stdio.h>

#include "support/draw.h"
#include "support/match.h"

enum { MOST_WATCHED = 64, MOST_TICKS = 1024, FRAMES_A_SECOND = 60, TICKS_A_SECOND = 64 };

typedef struct watched {
    rtk_entity on_server, on_client;
    rtk_vec3 path[MOST_TICKS]; /* The truth, by ticks since the watch began. */
    float top_speed, deepest;  /* The second is how far its middle has been below a resting crate's. */
    rtk_motion drawn;
} watched;

/* Compares each frame of client 1 with the truth so far. */
typedef struct watch {
    watched bodies[MOST_WATCHED];
    uint32_t count, ticks, frames;
    uint32_t airborne, frozen, moving, disagreeing;
    float lowest, furthest_off, most_excess_speed, off_sum;
    bool drops;
} watch;

static void note_truth(node *self) {
    watch *seen = self->game->notes;
    if (self->number != 0 || seen->count == 0) return;
    assert_true(seen->ticks < MOST_TICKS);
    for (watched *body = seen->bodies; body < seen->bodies + seen->count; body++) {
        body->path[seen->ticks] = node_position(self, body->on_server);
        body->deepest = float_max(body->deepest, 0.25f - body->path[seen->ticks].y);
        if (seen->ticks == 0) continue;
        const float speed = vec3_distance(body->path[seen->ticks], body->path[seen->ticks - 1]) * TICKS_A_SECOND;
        body->top_speed = float_max(body->top_speed, speed);
    }
    seen->ticks++;
}

static float distance_from_path(const watched *body, uint32_t ticks, rtk_vec3 point) {
    float least = vec3_distance(point, body->path[0]);
    for (uint32_t i = 1; i < ticks; i++) {
        const rtk_vec3 way = vec3_sub(body->path[i], body->path[i - 1]), out = vec3_sub(point, body->path[i - 1]);
        const float along = float_clamp(vec3_dot(out, way) / float_max(vec3_dot(way, way), 1e-12f), 0, 1);
        least = float_min(least, vec3_length(vec3_add_scaled(out, way, -along)));
    }
    return least;
}

static void judge_step(watch *seen, const watched *body, const rtk_motion *now) {
    const rtk_vec3 step = vec3_scale(vec3_sub(now->position, body->drawn.position), FRAMES_A_SECOND);
    const float off = distance_from_path(body, seen->ticks, now->position);
    seen->airborne += now->position.y > 1;
    seen->frozen += now->position.y > 1 && vec3_is_zero(step);
    seen->lowest = float_min(seen->lowest, now->position.y + body->deepest);
    seen->furthest_off = float_max(seen->furthest_off, off);
    seen->most_excess_speed = float_max(seen->most_excess_speed, vec3_length(step) - 1.25f * body->top_speed);
    if (vec3_length(step) < 1) return;
    seen->moving++;
    seen->off_sum += off;
    seen->disagreeing += float_min(vec3_distance(step, now->velocity), vec3_distance(step, body->drawn.velocity)) >
                         0.3f + 0.1f * vec3_length(step);
}

static void judge_frame(node *self) {
    watch *seen = self->game->notes;
    if (self->number != 1 || seen->ticks == 0) return;
    for (watched *body = seen->bodies; body < seen->bodies + seen->count; body++) {
        const rtk_motion now = rtk_drawn_motion(self->peer, body->on_client);
        if (seen->frames > 0) judge_step(seen, body, &now);
        body->drawn = now;
    }
    seen->frames++;
}

static double drop_downlink(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)to, (void)data, (void)size;
    return from == 0 && ((const watch *)user)->drops ? -1 : 0;
}

static watch *begin_watch(match *game) {
    static watch only;
    memset(&only, 0, sizeof only);
    only.lowest = HUGE_VALF;
    game->notes = &only;
    game->after_physics = note_truth;
    game->after_frame = judge_frame;
    rtk_network_set_filter(rtk_sim_network(game->sim), drop_downlink, &only);
    return &only;
}

static const watched *watch_body(match *game, const char *name) {
    watch *seen = game->notes;
    watched *body = &seen->bodies[seen->count++];
    body->on_server = node_find(&game->nodes[0], name);
    body->on_client = node_find(&game->nodes[1], name);
    return body;
}

static void black_out(match *game, double seconds) {
    ((watch *)game->notes)->drops = true;
    match_run(game, seconds);
    ((watch *)game->notes)->drops = false;
}

static void assert_all_drawn_where_they_are(match *game) {
    const watch *seen = game->notes;
    for (const watched *body = seen->bodies; body < seen->bodies + seen->count; body++)
        assert_vec3_near(body->drawn.position, node_position(&game->nodes[0], body->on_server), 0.003);
}

static void add_body(match *game, const char *name, rtk_vec3 position, rtk_body_type type) {
    rtk_entity_def def = crate_def(name, position);
    def.body = type;
    match_add(game, &def);
}

static const char *cube_name(uint32_t number) {
    static char name[16];
    (void)snprintf(name, sizeof name, "Cube%u", number);
    return name;
}

/* At this cap a cube has a record about twice a second. */
static void cubes_that_all_fly_up_under_the_cap_keep_flying_and_land(void **state) {
    enum { CUBES = 640, ROW = 32 };
    match *game = *state;
    game->def.max_kbps = 80;
    game->conditions.loss_pct = 1;
    for (uint32_t row = 0; row < CUBES / ROW; row++)
        for (uint32_t i = 0; i < ROW; i++)
            add_body(game, cube_name(row * ROW + i), vec3(40 + 3 * (float)i, 0.25f, 3 * (float)row), RTK_BODY_DYNAMIC);
    match_begin(game);
    match_run(game, 2);
    const watch *seen = begin_watch(game);
    for (uint32_t i = 0; i < CUBES; i += CUBES / MOST_WATCHED) watch_body(game, cube_name(i));
    match_run(game, 0.1);
    uint64_t seed = 1;
    const node *server = &game->nodes[0];
    for (uint32_t i = 0; i < CUBES; i++)
        assert_ok(rtk_set_velocity(server->world, node_find(server, cube_name(i)),
                                   vec3_add(draw_vec3(&seed, 4), vec3(0, 12, 0))));
    match_run(game, 8);
    assert_at_least(seen->airborne, 100 * MOST_WATCHED);
    assert_int_equal(seen->frozen, 0);
    assert_at_least(seen->lowest, 0.2);
    assert_at_most(seen->most_excess_speed, 0);
    assert_at_most(seen->off_sum / (float)seen->moving, 0.2);
    /* A frame in which it lands has neither velocity. */
    assert_at_most(seen->disagreeing, 3 * MOST_WATCHED);
    assert_all_drawn_where_they_are(game);
}

static const watch *throw_into_an_outage(match *game) {
    add_body(game, "Crate", vec3(40, 0.25f, 0), RTK_BODY_DYNAMIC);
    match_begin(game);
    const watch *seen = begin_watch(game);
    const watched *crate = watch_body(game, "Crate");
    match_run(game, 0.1);
    assert_ok(rtk_set_velocity(game->nodes[0].world, crate->on_server, vec3(3, 7, 0)));
    match_run(game, 0.4);
    black_out(game, 1);
    assert_at_most(seen->furthest_off, 0.1);
    black_out(game, 0.7);
    assert_near(crate->drawn.position.y, 0.25, 0.05);
    return seen;
}

static void a_thrown_crate_flies_on_through_an_outage_and_lands(void **state) {
    match *game = *state;
    const watch *seen = throw_into_an_outage(game);
    match_run(game, 3);
    assert_at_least(seen->airborne, 60);
    assert_int_equal(seen->frozen, 0);
    assert_at_least(seen->lowest, 0.2);
    assert_at_most(seen->most_excess_speed, 0);
    assert_at_most(seen->disagreeing, 3);
    assert_all_drawn_where_they_are(game);
}

static void it_lands_on_a_client_with_no_physics_too(void **state) {
    match *game = *state;
    add_body(game, "Crate", vec3(40, 0.25f, 0), RTK_BODY_DYNAMIC);
    match_serve(game, RTK_SERVER);
    game->no_physics = true;
    match_join(game);
    match_run(game, 2);
    const watch *seen = begin_watch(game);
    const watched *crate = watch_body(game, "Crate");
    assert_ok(rtk_set_velocity(game->nodes[0].world, crate->on_server, vec3(3, 7, 0)));
    match_run(game, 0.4);
    black_out(game, 1.7);
    assert_int_equal(seen->frozen, 0);
    assert_at_least(seen->lowest, 0.23);
    assert_near(crate->drawn.position.y, 0.25, 0.02);
}

static void a_crate_on_a_lift_rises_with_it_through_an_outage(void **state) {
    match *game = *state;
    add_body(game, "Lift", vec3(40, 2, 0), RTK_BODY_KINEMATIC);
    add_body(game, "Crate", vec3(40, 2.5f, 0), RTK_BODY_DYNAMIC);
    match_begin(game);
    const watch *seen = begin_watch(game);
    const watched *lift = watch_body(game, "Lift"), *crate = watch_body(game, "Crate");
    assert_ok(rtk_set_velocity(game->nodes[0].world, lift->on_server, vec3(0, 1, 0)));
    match_run(game, 1);
    const uint32_t frozen = seen->frozen;
    const float height = lift->drawn.position.y;
    black_out(game, 0.8);
    assert_int_equal(seen->frozen, frozen);
    assert_near(lift->drawn.position.y, height + 0.8f, 0.08);
    assert_near(crate->drawn.position.y, lift->drawn.position.y + 0.5f, 0.08);
}

/* Until this tick the entity "Mover" goes along x at 4 m/s. */
static rtk_tick moves_until;

static void move_along(node *self) {
    if (self->number != 0 || rtk_current_tick(self->world) >= moves_until) return;
    const rtk_entity mover = node_find(self, "Mover");
    assert_ok(rtk_set_position(self->world, mover, vec3_add(node_position(self, mover), vec3(4.0f / 64, 0, 0))));
}

static const watched *begin_with_a_mover(match *game) {
    add_body(game, "Mover", vec3(40, 0, 0), RTK_BODY_NONE);
    game->def.player = NULL;
    match_begin(game);
    begin_watch(game);
    game->step = move_along;
    moves_until = 0;
    return watch_body(game, "Mover");
}

/* The one snapshot that gets through shows it further on than the last did, and is acknowledged. */
static void a_mover_whose_stop_is_all_but_lost_does_not_coast_on(void **state) {
    match *game = *state;
    begin_with_a_mover(game);
    moves_until = rtk_current_tick(game->nodes[0].world) + 64;
    match_run_to(game, moves_until - 8);
    black_out(game, 0.25);
    match_run(game, 2.0 / 64);
    black_out(game, 0.4);
    match_run(game, 3);
    assert_all_drawn_where_they_are(game);
}

static void a_mover_slows_to_a_stop_in_a_long_outage_and_comes_back_without_a_jump(void **state) {
    match *game = *state;
    const watched *mover = begin_with_a_mover(game);
    const watch *seen = game->notes;
    moves_until = rtk_current_tick(game->nodes[0].world) + 160;
    match_run(game, 1);
    black_out(game, 0.9);
    assert_near(mover->drawn.velocity.x, 4, 0.1);
    black_out(game, 3);
    assert_at_most(mover->drawn.velocity.x, 0.1);
    match_run(game, 3);
    assert_at_most(seen->most_excess_speed, 0);
    assert_all_drawn_where_they_are(game);
}

static void what_is_put_somewhere_just_before_an_outage_stays_there(void **state) {
    match *game = *state;
    const watched *mover = begin_with_a_mover(game);
    assert_ok(rtk_set_position(game->nodes[0].world, mover->on_server, vec3(42, 0, 0)));
    match_run(game, 2.0 / 64);
    black_out(game, 1);
    assert_all_drawn_where_they_are(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(cubes_that_all_fly_up_under_the_cap_keep_flying_and_land),
        MATCH_TEST(a_thrown_crate_flies_on_through_an_outage_and_lands),
        MATCH_TEST(it_lands_on_a_client_with_no_physics_too),
        MATCH_TEST(a_crate_on_a_lift_rises_with_it_through_an_outage),
        MATCH_TEST(a_mover_whose_stop_is_all_but_lost_does_not_coast_on),
        MATCH_TEST(a_mover_slows_to_a_stop_in_a_long_outage_and_comes_back_without_a_jump),
        MATCH_TEST(what_is_put_somewhere_just_before_an_outage_stays_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Casts against the world as a client drew it. */
#include "support/match.h"

enum { SHOTS = 12, TICKS_BETWEEN_SHOTS = 13 };
static const float Q = 1.0f / 512, RADIUS = 0.25f;

typedef struct shot {
    rtk_tick tick;
    rtk_vec3 seen;   /* Where the shooter drew the target. */
    rtk_hit hits[2]; /* The server's, and the shooter's prediction. */
    bool hits_plainly;
} shot;

typedef struct range {
    shot shots[SHOTS];
    uint32_t count;
    uint32_t shooter; /* The node. */
    bool open;
    rtk_shape bullet;
} range;

static void aim(node *self) {
    range *notes = self->game->notes;
    const rtk_tick next = rtk_current_tick(self->world) + 1;
    self->input.fire =
        notes->open && self->number == notes->shooter && notes->count < SHOTS && next % TICKS_BETWEEN_SHOTS == 0;
    if (self->input.fire)
        notes->shots[notes->count++] =
            (shot){next + self->game->def.input_delay_ticks, .seen = node_drawn(self, node_find(self, "Target"))};
}

/* The target flies in a circle at 6 m/s, which only the server knows unless it is predicted. */
static void fly(node *self) {
    const rtk_entity target = rtk_find(self->world, "Target");
    const double angle = (double)rtk_current_tick(self->world) / 32;
    (void)rtk_set_velocity(self->world, target, vec3(6 * (float)rtk_cos(angle), 0, 6 * (float)rtk_sin(angle)));
}

/* Straight down, through where the target was seen. */
static void shoot(node *self) {
    range *notes = self->game->notes;
    fly(self);
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        for (uint32_t i = 0; i < notes->count && rtk_pressed(self->world, it.entity, "fire"); i++) {
            shot *fired = &notes->shots[i];
            if (fired->tick != rtk_current_tick(self->world)) continue;
            rtk_query query;
            rtk_query_init(&query, sizeof query);
            query.shape = notes->bullet;
            query.origin = vec3_add(fired->seen, vec3(0, 2, 0));
            query.translation = vec3(0, -4, 0);
            rtk_hit plain;
            assert_ok(rtk_cast_as_seen(self->world, it.entity, &query, &fired->hits[self->number]));
            assert_ok(rtk_cast(self->world, &query, &plain));
            if (self->number == 0) fired->hits_plainly = plain.hit;
        }
    }
}

static void open_range(match *game, range *notes, rtk_view view) {
    rtk_entity_def target = crate_def("Target", vec3(20, 10, 0));
    target.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = RADIUS};
    target.gravity_scale = 0;
    target.view = view;
    match_add(game, &target);
    game->notes = notes;
    game->step = shoot;
    game->before_tick = aim;
    if (notes->shooter)
        match_begin(game);
    else
        match_serve(game, RTK_HOST);
    match_run(game, 1);
    notes->open = true;
    match_run(game, 4);
    assert_int_equal(notes->count, SHOTS);
}

/* The centre of the ball that was hit follows from the point and the normal. */
static void assert_all_hit(match *game, const range *notes, float within) {
    for (uint32_t side = 0; side <= notes->shooter; side++) {
        for (uint32_t i = 0; i < SHOTS; i++) {
            const rtk_hit *hit = &notes->shots[i].hits[side];
            assert_int_equal(hit->entity, node_find(&game->nodes[side], "Target"));
            assert_false(hit->clamped);
            assert_vec3_near(vec3_add_scaled(hit->point, hit->normal, -RADIUS), notes->shots[i].seen, within);
        }
    }
}

static void the_rewound_target_is_where_the_shooter_saw_it(void **state) {
    match *game = *state;
    range notes = {.shooter = 1};
    game->conditions.rtt_ms = 200;
    open_range(game, &notes, RTK_VIEW_AUTO);
    assert_all_hit(game, &notes, Q / 4);
    for (uint32_t i = 0; i < SHOTS; i++) {
        assert_false(notes.shots[i].hits_plainly);
        assert_vec3_near(notes.shots[i].hits[0].point, notes.shots[i].hits[1].point, 1e-5);
    }
}

static void a_shape_hits_between_sparse_and_lost_snapshots(void **state) {
    match *game = *state;
    range notes = {.shooter = 1, .bullet = {.kind = RTK_SHAPE_SPHERE, .radius = 0.1f}};
    game->conditions.rtt_ms = 60;
    game->conditions.loss_pct = 10;
    game->def.send_rate = 20;
    game->def.max_rewind_seconds = 1;
    game->def.input_delay_ticks = 2;
    game->fps = 144;
    open_range(game, &notes, RTK_VIEW_INTERPOLATED);
    assert_all_hit(game, &notes, Q);
}

static void a_predicted_target_is_where_it_was_predicted(void **state) {
    match *game = *state;
    range notes = {.shooter = 1};
    game->conditions.rtt_ms = 200;
    open_range(game, &notes, RTK_VIEW_PREDICTED);
    assert_all_hit(game, &notes, Q);
}

static void a_host_hits_what_it_drew(void **state) {
    range notes = {.shooter = 0};
    open_range(*state, &notes, RTK_VIEW_AUTO);
    assert_all_hit(*state, &notes, Q);
}

static void a_rewind_past_the_limit_is_clamped_and_flagged(void **state) {
    match *game = *state;
    range notes = {.shooter = 1};
    game->conditions.rtt_ms = 600;
    open_range(game, &notes, RTK_VIEW_AUTO);
    for (uint32_t i = 0; i < SHOTS; i++) {
        assert_true(notes.shots[i].hits[0].clamped && notes.shots[i].hits[1].clamped);
        assert_false(notes.shots[i].hits[0].hit);
    }
}

static void cast_down(node *self, rtk_entity shooter, rtk_vec3 from, float width, rtk_hit *hit) {
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = width};
    query.origin = from;
    query.translation = vec3(0, -8, 0);
    assert_ok(rtk_cast_as_seen(self->world, shooter, &query, hit));
}

static void a_body_that_the_shooter_could_not_yet_see_is_not_hit(void **state) {
    match *game = *state;
    const node *client = match_begin(game);
    node *server = &game->nodes[0];
    rtk_entity_def def = crate_def("New", vec3(9, 10, 0));
    def.gravity_scale = 0;
    const rtk_entity crate = node_spawn(server, &def);
    rtk_hit hit;
    match_run(game, 0.05);
    cast_down(server, node_avatar(server, client), vec3(9, 14, 0), 0.1f, &hit);
    assert_false(hit.hit);
    cast_down(server, crate, vec3(9, 14, 0), 0.1f, &hit);
    assert_int_equal(hit.entity, crate);
    match_run(game, 0.5);
    cast_down(server, node_avatar(server, client), vec3(9, 14, 0), 0.1f, &hit);
    assert_int_equal(hit.entity, crate);
}

static void sweep_the_pile(node *self) {
    rtk_hit hit;
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        cast_down(self, it.entity, vec3(5, 10, 0), 3, &hit);
        *(uint32_t *)self->game->notes += hit.hit;
    }
}

static uint64_t topple_a_pile(bool with_casts) {
    void *state;
    match_setup(&state);
    match *game = state;
    uint32_t hits = 0;
    for (int i = 0; i < 12; i++) {
        const rtk_entity_def crate = crate_def("Crate", vec3(5 + 0.07f * (float)i, 3 + 0.7f * (float)i, 0));
        match_add(game, &crate);
    }
    game->notes = &hits;
    game->step = game->after_physics = with_casts ? sweep_the_pile : NULL;
    game->def.check_rollback = true;
    const node *client = match_begin(game);
    match_run_to(game, 600);
    assert_true(with_casts == (hits > 0));
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_VIOLATION] + client->counts[RTK_EVENT_VIOLATION], 0);
    assert_true(rtk_is_asleep(game->nodes[0].world, node_find(&game->nodes[0], "Crate")));
    const uint64_t hash = rtk_state_hash(game->nodes[0].world);
    match_teardown(&state);
    return hash;
}

static void rewinding_leaves_the_simulation_as_it_was(void **state) {
    (void)state;
    assert_int_equal(topple_a_pile(true), topple_a_pile(false));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(the_rewound_target_is_where_the_shooter_saw_it),
        MATCH_TEST(a_shape_hits_between_sparse_and_lost_snapshots),
        MATCH_TEST(a_predicted_target_is_where_it_was_predicted),
        MATCH_TEST(a_host_hits_what_it_drew),
        MATCH_TEST(a_rewind_past_the_limit_is_clamped_and_flagged),
        MATCH_TEST(a_body_that_the_shooter_could_not_yet_see_is_not_hit),
        cmocka_unit_test(rewinding_leaves_the_simulation_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

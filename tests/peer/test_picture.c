/* The simulator's measure of the picture. Each flaw is provoked by a game that no netcode could draw rightly: one whose
 * client steps otherwise than its server, or whose fixed views can't agree. */
#include "sim/state.h"
#include "support/match.h"

static node *begin_measured(match *game) {
    game->sim->def.measure_picture = true;
    return match_begin(game);
}

static rtk_picture picture_of(const node *viewer) {
    rtk_picture result;
    assert_ok(rtk_sim_picture(viewer->game->sim, node_stats(viewer).id, &result, sizeof result, NULL));
    return result;
}

static rtk_flaw_figures of_bodies(const node *viewer, rtk_flaw flaw) {
    return picture_of(viewer).flaws[RTK_PICTURE_BODIES][flaw];
}

static rtk_flaw_moment worst_of(const node *viewer, rtk_picture_group group, rtk_flaw flaw) {
    rtk_flaw_moment worst = {0};
    for (uint32_t i = 0; rtk_sim_worst_moment(viewer->game->sim, node_stats(viewer).id, i, &worst, sizeof worst); i++)
        if (worst.group == group && worst.flaw == flaw) return worst;
    fail_msg("there is no moment of %s", rtk_flaw_name(flaw));
    return worst;
}

/* `expected` has a bit for each flaw that the group must show. It must show no other, and be measured for all. */
static void assert_flaws(const node *viewer, rtk_picture_group group, unsigned expected) {
    for (rtk_flaw flaw = 0; rtk_flaw_name(flaw); flaw++) {
        const rtk_flaw_figures figures = picture_of(viewer).flaws[group][flaw];
        assert_at_least(figures.frames, 30);
        if ((figures.visible_frames > 0) != (expected >> flaw & 1))
            fail_msg("%s is at most %g", rtk_flaw_name(flaw), (double)figures.max);
    }
}

static rtk_entity_def glider(const char *name, rtk_view view, rtk_vec3 position, rtk_vec3 velocity) {
    rtk_entity_def def = crate_def(name, position);
    def.view = view;
    def.velocity = velocity;
    def.gravity_scale = def.linear_damping = def.angular_damping = def.friction = 0;
    return def;
}

static void a_match_that_is_drawn_rightly_has_no_flaw(void **state) {
    match *game = *state;
    const rtk_view views[] = {RTK_VIEW_AUTO, RTK_VIEW_PREDICTED, RTK_VIEW_INTERPOLATED};
    for (int i = 0; i < 3; i++) {
        rtk_entity_def def = glider("Glider", views[i], vec3(0, 5, 40 + 5 * (float)i), vec3(8, 0, 0));
        def.angular_velocity.y = 3;
        match_add(game, &def);
    }
    node *viewer = begin_measured(game), *other = match_join(game);
    assert_ok(rtk_teleport(game->nodes[0].world, node_avatar(&game->nodes[0], other), vec3(0, 0.5f, -60)));
    match_run(game, 1);
    viewer->input.move.x = other->input.move.x = 1;
    match_run(game, 3);
    assert_flaws(viewer, RTK_PICTURE_BODIES, 0);
    assert_at_most(of_bodies(viewer, RTK_FLAW_OFF_PATH).max, 0.005);
    assert_flaws(other, RTK_PICTURE_AVATAR, 0);
    assert_flaws(other, RTK_PICTURE_PLAYERS, 0);
}

static void bodies_at_rest_are_not_looked_at(void **state) {
    match *game = *state;
    for (int i = 0; i < 20; i++) {
        const rtk_entity_def crate = crate_def("Crate", vec3(5 + (float)i, 0.25f, 0));
        match_add(game, &crate);
    }
    const node *viewer = begin_measured(game);
    match_run(game, 1);
    assert_at_least(picture_of(viewer).frames, 40);
    assert_int_equal(of_bodies(viewer, RTK_FLAW_OFF_PATH).frames, 0);
    assert_int_equal(game->sim->pictures.nodes.items[1].screen.watched.count, 1);
}

static void circle(node *self) {
    const double angle = (double)rtk_current_tick(self->world) / rtk_peer_settings(self->peer)->tick_rate * PI;
    if (self->number == 0)
        assert_ok(rtk_set_position(self->world, node_find(self, "Moon"),
                                   vec3(3 * (float)rtk_cos(angle), 9, 3 * (float)rtk_sin(angle))));
}

static void push_sideways_on_the_client(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);)
        assert_ok(rtk_set_velocity(self->world, it.entity, vec3(3, 0, self->number ? 3 : 0)));
}

/* The client is always a lead's worth of the false velocity to one side. */
static void an_avatar_that_is_predicted_elsewhere_is_off_its_path(void **state) {
    match *game = *state;
    game->step = push_sideways_on_the_client;
    const node *viewer = begin_measured(game);
    const rtk_tick start = rtk_current_tick(viewer->world);
    match_run(game, 2);
    const rtk_flaw_figures off = picture_of(viewer).flaws[RTK_PICTURE_AVATAR][RTK_FLAW_OFF_PATH];
    const float aside = node_drawn(viewer, node_avatar(viewer, viewer)).z;
    assert_at_least(aside, 0.3);
    assert_between(off.p99, aside - 0.05f, aside + 0.15f);
    assert_int_equal(off.visible_frames, off.frames);
    const rtk_flaw_moment worst = worst_of(viewer, RTK_PICTURE_AVATAR, RTK_FLAW_OFF_PATH);
    assert_string_equal(worst.entity, "Player");
    assert_int_equal(worst.owner, 1);
    assert_int_equal(worst.network_id, rtk_network_id(viewer->world, node_avatar(viewer, viewer)));
    assert_between(worst.tick, start - 64, rtk_current_tick(viewer->world));
    assert_int_equal(worst.cause, RTK_FLAW_CAUSE_CORRECTION);
    assert_true(worst.amount == off.max);
}

static void a_body_whose_snapshots_stop_is_blamed_on_them(void **state) {
    match *game = *state;
    rtk_entity_def moon = glider("Moon", RTK_VIEW_INTERPOLATED, vec3(3, 9, 0), vec3_zero());
    moon.body = RTK_BODY_KINEMATIC;
    match_add(game, &moon);
    game->step = circle;
    const node *viewer = begin_measured(game);
    match_run(game, 1);
    assert_flaws(viewer, RTK_PICTURE_BODIES, 0);
    rtk_conditions cut = game->conditions;
    cut.down_blocked = true;
    match_set_conditions(game, viewer, &cut);
    match_run(game, 2.5);
    assert_int_equal(worst_of(viewer, RTK_PICTURE_BODIES, RTK_FLAW_OFF_PATH).cause, RTK_FLAW_CAUSE_LATE_SNAPSHOTS);
}

static void hold_still_on_the_client(node *self) {
    const rtk_entity held = rtk_find(self->world, "Held");
    const rtk_motion *motion = self->game->notes;
    (void)rtk_set_velocity(self->world, held, self->number ? vec3_zero() : motion->velocity);
    (void)rtk_set_angular_velocity(self->world, held, self->number ? vec3_zero() : motion->angular_velocity);
}

/* With no fade, the body stands still until each snapshot, and then jumps as far as it went meanwhile. */
static const node *run_in_jerks(match *game, rtk_motion *motion) {
    const rtk_entity_def held = glider("Held", RTK_VIEW_PREDICTED, motion->position, vec3_zero());
    match_add(game, &held);
    game->def.correction_half_life = 0;
    game->def.send_rate = 15;
    game->notes = motion;
    game->step = hold_still_on_the_client;
    const node *viewer = begin_measured(game);
    match_run(game, 2);
    game->step = NULL;
    return viewer;
}

static void a_body_that_slides_in_jerks_is_too_fast_and_too_slow(void **state) {
    const node *viewer = run_in_jerks(*state, &(rtk_motion){.position = {5, 0.25f, 5}, .velocity = {4, 0, 0}});
    assert_flaws(viewer, RTK_PICTURE_BODIES, 1 << RTK_FLAW_TOO_FAST | 1 << RTK_FLAW_TOO_SLOW);
    assert_between(of_bodies(viewer, RTK_FLAW_TOO_SLOW).p99, 3.9, 4.1);
    assert_between(of_bodies(viewer, RTK_FLAW_TOO_FAST).p99, 11, 16);
}

static void a_body_that_turns_in_jerks_spins_too_fast_and_too_slow(void **state) {
    const node *viewer = run_in_jerks(*state, &(rtk_motion){.position = {5, 5, 5}, .angular_velocity = {0, 3, 0}});
    assert_flaws(viewer, RTK_PICTURE_BODIES, 1 << RTK_FLAW_SPIN_TOO_FAST | 1 << RTK_FLAW_SPIN_TOO_SLOW);
    assert_between(of_bodies(viewer, RTK_FLAW_SPIN_TOO_SLOW).p99, 2.9, 3.1);
    assert_between(of_bodies(viewer, RTK_FLAW_SPIN_TOO_FAST).p99, 8, 12);
}

static void a_body_that_flies_in_jerks_is_frozen_between_them(void **state) {
    const node *viewer = run_in_jerks(*state, &(rtk_motion){.position = {5, 5, 5}, .velocity = {4, 0, 0}});
    assert_flaws(viewer, RTK_PICTURE_BODIES, 1 << RTK_FLAW_TOO_FAST | 1 << RTK_FLAW_TOO_SLOW | 1 << RTK_FLAW_FROZEN);
    const rtk_flaw_figures frozen = of_bodies(viewer, RTK_FLAW_FROZEN);
    assert_between((double)frozen.visible_frames / (double)frozen.frames, 0.7, 0.82);
    assert_between(frozen.max, 0.04, 0.09);
}

/* Two long cars with 0.5 m between their bumpers, and a third in the next lane, well within their bounding balls. The
 * rear one is kinematic, so that the client can't push it back. */
static const node *run_convoy(match *game, rtk_view front_view) {
    const rtk_vec3 places[] = {{0, 5, 20}, {6.5f, 5, 20}, {0, 5, 22.1f}};
    const char *names[] = {"Rear", "Front", "Alongside"};
    for (int i = 0; i < 3; i++) {
        rtk_entity_def car = glider(names[i], i ? front_view : RTK_VIEW_PREDICTED, places[i], vec3(5, 0, 0));
        car.shape.size = vec3(6, 2, 2);
        if (i == 0) car.body = RTK_BODY_KINEMATIC;
        match_add(game, &car);
    }
    const node *viewer = begin_measured(game);
    match_run(game, 2);
    return viewer;
}

static void a_car_in_the_present_is_inside_the_one_ahead_in_the_past(void **state) {
    const node *viewer = run_convoy(*state, RTK_VIEW_INTERPOLATED);
    const float depth =
        6 - (node_drawn(viewer, node_find(viewer, "Front")).x - node_drawn(viewer, node_find(viewer, "Rear")).x);
    assert_flaws(viewer, RTK_PICTURE_BODIES, 1 << RTK_FLAW_INSIDE);
    const rtk_flaw_figures inside = of_bodies(viewer, RTK_FLAW_INSIDE);
    assert_between(inside.p99, depth - 0.1f, depth + 0.2f);
    assert_int_equal(inside.visible_frames, inside.frames * 2 / 3);
    const rtk_flaw_moment worst = worst_of(viewer, RTK_PICTURE_BODIES, RTK_FLAW_INSIDE);
    assert_string_equal(worst.other, strcmp(worst.entity, "Rear") == 0 ? "Front" : "Rear");
    assert_int_equal(worst.cause, RTK_FLAW_CAUSE_DIFFERENT_TIMES);
}

static void cars_in_one_view_are_not_inside_one_another(void **state) {
    assert_flaws(run_convoy(*state, RTK_VIEW_PREDICTED), RTK_PICTURE_BODIES, 0);
}

static void bodies_that_really_overlap_are_no_flaw(void **state) {
    match *game = *state;
    rtk_joint_def weld;
    rtk_joint_def_init(&weld, sizeof weld);
    weld.kind = RTK_JOINT_FIXED;
    weld.b = rtk_scene_entity(1);
    for (int i = 0; i < 2; i++) {
        rtk_entity_def half = glider("Half", RTK_VIEW_INTERPOLATED, vec3(0.1f * (float)i, 5, 20), vec3(3, 0, 0));
        half.joint = i ? &weld : NULL;
        match_add(game, &half);
    }
    const node *viewer = begin_measured(game);
    match_run(game, 1);
    assert_flaws(viewer, RTK_PICTURE_BODIES, 0);
}

static void teleports_spawns_and_resyncs_are_no_flaws(void **state) {
    match *game = *state;
    const node *viewer = begin_measured(game);
    node *host = &game->nodes[0];
    for (int round = 0; round < 4; round++) {
        const rtk_entity_def def =
            glider("Shot", round % 2 ? RTK_VIEW_INTERPOLATED : RTK_VIEW_AUTO, vec3(0, 5, 60), vec3(9, 0, 0));
        const rtk_entity shot = node_spawn(host, &def);
        match_run(game, 1);
        assert_ok(rtk_teleport(host->world, shot, vec3(-30, 8, 70)));
        match_run(game, 1);
        if (round == 2) rtk_sim_stall(game->sim, 1, 3);
        if (round == 2) match_run(game, 5);
        assert_ok(rtk_despawn(host->world, shot));
    }
    match_run(game, 1);
    assert_at_least(node_stats(viewer).resyncs, 1);
    assert_flaws(viewer, RTK_PICTURE_BODIES, 0);
}

/* Every peer moves its own deck, and the client's may be to one side. */
static void move_deck(node *self) {
    const float seconds = (float)rtk_current_tick(self->world) / (float)rtk_peer_settings(self->peer)->tick_rate;
    const float aside = self->number ? *(const float *)self->game->notes : 0;
    assert_ok(rtk_set_position(self->world, node_find(self, "Deck"), vec3(seconds, 0.1f, aside)));
}

static const node *ride(match *game, float *aside) {
    rtk_entity_def deck = crate_def("Deck", vec3(0, 0.1f, 0));
    deck.body = RTK_BODY_KINEMATIC;
    deck.shape.size = vec3(30, 0.2f, 30);
    deck.networked = false;
    match_add(game, &deck);
    rtk_entity_def cargo = glider("Cargo", RTK_VIEW_INTERPOLATED, vec3(5, 0.45f, 0), vec3(1, 0, 2));
    cargo.gravity_scale = 1;
    match_add(game, &cargo);
    game->avatar.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1, 1, 1}};
    game->avatar.position.y = 0.7f;
    game->notes = aside;
    game->step = move_deck;
    const node *viewer = begin_measured(game);
    match_run(game, 2);
    game->step = NULL;
    return viewer;
}

static void a_rider_on_its_own_path_but_off_its_place_on_its_carrier_is_off_path(void **state) {
    const node *viewer = ride(*state, &(float){1});
    assert_between(node_drawn(viewer, node_avatar(viewer, viewer)).z, -0.01, 0.01);
    const rtk_flaw_moment worst = worst_of(viewer, RTK_PICTURE_AVATAR, RTK_FLAW_OFF_PATH);
    assert_between(worst.amount, 0.95, 1.05);
    assert_string_equal(worst.other, "Deck");
}

static void a_rider_in_its_place_has_no_flaw(void **state) {
    assert_flaws(ride(*state, &(float){0}), RTK_PICTURE_AVATAR, 0);
}

/* The cargo slides across the deck. Its place on the deck is that of the past, and the deck's that of the present. */
static void a_rider_that_is_drawn_on_its_carrier_may_leave_its_own_path(void **state) {
    const node *viewer = ride(*state, &(float){0});
    const rtk_vec3 drawn = node_drawn(viewer, node_find(viewer, "Cargo"));
    const float from_its_own_path = fabsf(2 * (drawn.x - 5) - drawn.z) / sqrtf(5);
    assert_at_least(from_its_own_path, 0.12);
    assert_flaws(viewer, RTK_PICTURE_BODIES, 0);
}

static uint64_t full_sets_in_a_swarm(match *game, uint32_t max_predicted) {
    for (int i = 0; i < 8; i++) {
        const double angle = i * PI / 4;
        rtk_entity_def top =
            glider("Top", RTK_VIEW_AUTO, vec3((float)rtk_cos(angle), 0.5f, (float)rtk_sin(angle)), vec3_zero());
        top.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.3f};
        top.angular_velocity.y = 3;
        match_add(game, &top);
    }
    if (max_predicted) game->def.max_predicted = max_predicted;
    const node *viewer = begin_measured(game);
    match_run(game, 2);
    return picture_of(viewer).full_sets;
}

static void a_set_with_no_room_for_the_bodies_at_hand_is_full(void **state) {
    assert_at_least(full_sets_in_a_swarm(*state, 3), 40);
}

static void a_set_with_room_is_never_full(void **state) { assert_int_equal(full_sets_in_a_swarm(*state, 0), 0); }

static void a_sim_that_was_not_asked_measures_nothing(void **state) {
    match *game = *state;
    match_begin(game);
    rtk_picture unused;
    rtk_error error;
    assert_int_equal(rtk_sim_picture(game->sim, 1, &unused, sizeof unused, &error), RTK_NOT_ALLOWED);
    assert_mentions(error.message, "measure_picture");
    assert_null(game->sim->pictures.server.world);
    game->sim->def.measure_picture = true;
    assert_int_equal(rtk_sim_picture(game->sim, 7, &unused, sizeof unused, &error), RTK_NOT_FOUND);
}

static void figures_outlast_their_client_and_its_server(void **state) {
    match *game = *state;
    node *viewer = begin_measured(game);
    viewer->input.move.x = 1;
    match_run(game, 1);
    const rtk_picture before = picture_of(viewer);
    match_serve(game, RTK_SERVER);
    match_run(game, 1);
    rtk_sim_remove(game->sim, 1);
    rtk_picture after;
    assert_ok(rtk_sim_picture(game->sim, 1, &after, sizeof after, NULL));
    assert_at_least(before.frames, 30);
    assert_int_equal(after.frames, before.frames);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_match_that_is_drawn_rightly_has_no_flaw),
        MATCH_TEST(bodies_at_rest_are_not_looked_at),
        MATCH_TEST(an_avatar_that_is_predicted_elsewhere_is_off_its_path),
        MATCH_TEST(a_body_whose_snapshots_stop_is_blamed_on_them),
        MATCH_TEST(a_body_that_slides_in_jerks_is_too_fast_and_too_slow),
        MATCH_TEST(a_body_that_turns_in_jerks_spins_too_fast_and_too_slow),
        MATCH_TEST(a_body_that_flies_in_jerks_is_frozen_between_them),
        MATCH_TEST(a_car_in_the_present_is_inside_the_one_ahead_in_the_past),
        MATCH_TEST(cars_in_one_view_are_not_inside_one_another),
        MATCH_TEST(bodies_that_really_overlap_are_no_flaw),
        MATCH_TEST(teleports_spawns_and_resyncs_are_no_flaws),
        MATCH_TEST(a_rider_on_its_own_path_but_off_its_place_on_its_carrier_is_off_path),
        MATCH_TEST(a_rider_in_its_place_has_no_flaw),
        MATCH_TEST(a_rider_that_is_drawn_on_its_carrier_may_leave_its_own_path),
        MATCH_TEST(a_set_with_no_room_for_the_bodies_at_hand_is_full),
        MATCH_TEST(a_set_with_room_is_never_full),
        MATCH_TEST(a_sim_that_was_not_asked_measures_nothing),
        MATCH_TEST(figures_outlast_their_client_and_its_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The options of a peer that tune it. Each is set to two values, and must make the difference that it promises. */
#include "support/match.h"

#include <stdio.h>

static const double FRAME = 1.0 / 60;

static match *fresh_match(void **state) {
    match_teardown(state);
    match_setup(state);
    return *state;
}

static rtk_entity_def floating(const char *name, rtk_vec3 position) {
    rtk_entity_def def = crate_def(name, position);
    def.gravity_scale = def.linear_damping = def.angular_damping = 0;
    return def;
}

static void a_prediction_within_the_tolerances_stands(void **state) {
    for (int run = 0; run < 4; run++) {
        const bool wide = run & 1, turns = run & 2;
        match *game = fresh_match(state);
        game->def.sleep_speed = 0;
        game->avatar.gravity_scale = game->avatar.linear_damping = 0;
        game->avatar.position.y = 5;
        game->avatar.velocity.z = 1;
        /* The other one is always wide, so that only this one can decide. */
        game->def.position_tolerance = wide || turns ? 0.1f : 0.01f;
        game->def.rotation_tolerance = wide || !turns ? 0.1f : 0.01f;
        const node *client = match_begin(game), *server = &game->nodes[0];
        const rtk_entity ball = node_avatar(server, client);
        if (turns)
            assert_ok(rtk_set_rotation(server->world, ball, quat_turn(quat_identity(), vec3(0, 0.05f, 0))));
        else
            assert_ok(rtk_set_position(server->world, ball, vec3_add(node_position(server, ball), vec3(0.05f, 0, 0))));
        match_run(game, 1);
        assert_int_equal(node_stats(client).rollbacks, !wide);
    }
}

typedef struct gauge {
    float loose, strict;
    int32_t smooth, stepped;
} gauge;

static rtk_component declare_gauge(match *game) {
    rtk_component id;
    assert_ok(rtk_schema_add_component(game->schema, "Gauge", sizeof(gauge), &id, NULL));
    rtk_field_def field;
    rtk_field_def_init(&field, sizeof field, "loose", RTK_FIELD_FLOAT, offsetof(gauge, loose));
    field.tolerance = 1;
    assert_ok(rtk_schema_add_field(game->schema, id, &field, NULL));
    rtk_field_def_init(&field, sizeof field, "strict", RTK_FIELD_FLOAT, offsetof(gauge, strict));
    field.smooth = false;
    assert_ok(rtk_schema_add_field(game->schema, id, &field, NULL));
    rtk_field_def_init(&field, sizeof field, "smooth", RTK_FIELD_INT, offsetof(gauge, smooth));
    field.smooth = true;
    assert_ok(rtk_schema_add_field(game->schema, id, &field, NULL));
    rtk_field_def_init(&field, sizeof field, "stepped", RTK_FIELD_INT, offsetof(gauge, stepped));
    assert_ok(rtk_schema_add_field(game->schema, id, &field, NULL));
    return id;
}

static void a_field_has_its_own_tolerance_and_smoothing(void **state) {
    match *game = *state;
    const rtk_component id = declare_gauge(game);
    const node *client = match_begin(game), *server = &game->nodes[0];
    const gauge steps[] = {{0, 0, 0, 0}, {0.5f, 0, 0, 0}, {0.5f, 0.5f, 0, 0}};
    const uint64_t rollbacks[] = {1, 1, 2};
    for (int i = 0; i < 3; i++) {
        assert_ok(rtk_set(server->world, node_avatar(server, client), id, &steps[i]));
        match_run(game, 1);
        assert_int_equal(node_stats(client).rollbacks, rollbacks[i]);
    }
    assert_ok(rtk_set(server->world, node_avatar(server, client), id, &(gauge){100, 100, 100, 100}));
    for (int frame = 0; frame < 60 && node_stats(client).rollbacks == 2; frame++) match_run(game, FRAME);
    gauge drawn;
    assert_ok(rtk_get_drawn(client->peer, node_avatar(client, client), id, &drawn));
    assert_between(drawn.loose, 10, 25);
    assert_between(drawn.smooth, 10, 25);
    assert_true(drawn.strict == 100 && drawn.stepped == 100);
}

static void a_correction_takes_its_half_life_and_snaps_past_snap_distance(void **state) {
    const struct {
        float snap_distance, half_life, drawn;
    } cases[] = {{4, 1.0f / 60, 1}, {4, 1.0f / 120, 1.5f}, {4, 0, 2}, {1.5f, 1.0f / 60, 2}};
    for (int i = 0; i < 4; i++) {
        match *game = fresh_match(state);
        game->def.snap_distance = cases[i].snap_distance;
        game->def.correction_half_life = cases[i].half_life;
        const node *client = match_begin(game), *server = &game->nodes[0];
        assert_ok(rtk_set_position(server->world, node_avatar(server, client), vec3(2, 0.5f, 0)));
        for (int frame = 0; frame < 60 && node_stats(client).rollbacks == 0; frame++) match_run(game, FRAME);
        assert_near(node_drawn(client, node_avatar(client, client)).x, cases[i].drawn, 0.01);
    }
}

static void a_change_of_view_lasts_view_blend_seconds(void **state) {
    const float lengths[] = {1, 1.75f};
    for (int i = 0; i < 2; i++) {
        match *game = fresh_match(state);
        game->def.view_blend_seconds = lengths[i];
        rtk_entity_def def = floating("Passer", vec3(0, 9, 9));
        def.velocity.x = 5;
        match_add(game, &def);
        const node *client = match_begin(game), *server = &game->nodes[0];
        assert_ok(rtk_set_view(server->world, node_find(server, "Passer"), RTK_VIEW_PREDICTED));
        int hurried_frames = 0;
        for (int frame = 0; frame < 120; frame++) {
            const float before = node_drawn(client, node_find(client, "Passer")).x;
            match_run(game, FRAME);
            hurried_frames += node_drawn(client, node_find(client, "Passer")).x - before > 1.02 * 5 * FRAME;
        }
        assert_near(hurried_frames * FRAME, lengths[i], 0.06);
    }
}

/* Whether the client draws the entity where it simulates it, to within a tick's travel at 1 m/s. */
static bool is_drawn_in_the_present(const node *client, rtk_entity copy) {
    return rtk_current_view(client->peer, copy) == RTK_VIEW_PREDICTED &&
           vec3_distance(node_drawn(client, copy), node_position(client, copy)) < 1.1f / 64;
}

static void bodies_are_in_the_present_from_predict_distance_to_release_distance(void **state) {
    const float distances[][2] = {{1, 1.5f}, {3, 6}};
    for (int i = 0; i < 2; i++) {
        match *game = fresh_match(state);
        game->def.predict_distance = distances[i][0];
        game->def.release_distance = distances[i][1];
        const node *client = match_begin(game);
        rtk_entity_def def = floating("Passer", vec3(-8, 0.75f, 0.85f));
        def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.05f};
        def.velocity.x = 1;
        node_spawn(game->nodes, &def);
        float joined = 0, left = 0;
        for (int frame = 0; frame < 16 * 60; frame++, match_run(game, FRAME)) {
            const rtk_entity copy = rtk_find(client->world, "Passer");
            if (!copy || !is_drawn_in_the_present(client, copy)) continue;
            left = vec3_distance(node_drawn(client, copy), vec3(0, 0.5f, 0)) - 0.55f;
            if (joined == 0) joined = left;
        }
        assert_between(joined, distances[i][0] - 0.1, distances[i][0] + 0.4);
        assert_near(left, distances[i][1], 0.3);
    }
}

static void max_predicted_bounds_the_set(void **state) {
    for (uint32_t most = 3; most <= 6; most += 3) {
        match *game = fresh_match(state);
        game->def.max_predicted = most;
        game->def.predict_distance = game->def.release_distance = 50;
        for (int i = 0; i < 10; i++) {
            rtk_entity_def def = floating("Spinner", vec3(3 + 2 * (float)i, 3, 0));
            def.angular_velocity.y = 1;
            match_add(game, &def);
        }
        const node *client = match_begin(game);
        uint32_t awake = 0;
        for (rtk_iter it = rtk_entities(client->world); rtk_next(&it);)
            awake += rtk_network_id(client->world, it.entity) && !rtk_is_asleep(client->world, it.entity) &&
                     rtk_current_view(client->peer, it.entity) == RTK_VIEW_PREDICTED;
        /* The avatar has its place whether it sleeps or not. */
        assert_in_range(awake, most - 1, most);
    }
}

static void a_body_sleeps_below_sleep_speed_after_sleep_seconds(void **state) {
    for (int seconds = 1; seconds <= 2; seconds++) {
        match *game = fresh_match(state);
        game->def.sleep_speed = 0.2f * (float)seconds;
        game->def.sleep_seconds = (float)seconds;
        rtk_entity_def slow = floating("Slow", vec3(0, 5, 5)), quick = floating("Quick", vec3(0, 5, 9));
        slow.velocity.x = 0.9f * game->def.sleep_speed;
        quick.velocity.x = 1.1f * game->def.sleep_speed;
        match_add(game, &slow);
        match_add(game, &quick);
        const node *server = match_serve(game, RTK_SERVER);
        match_run(game, seconds - 0.1);
        assert_false(rtk_is_asleep(server->world, node_find(server, "Slow")));
        match_run(game, 0.2);
        assert_true(rtk_is_asleep(server->world, node_find(server, "Slow")));
        assert_false(rtk_is_asleep(server->world, node_find(server, "Quick")));
    }
}

static void count_held_ticks(node *self) {
    if (self->number != 0) return;
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad *input = rtk_input_of(self->world, it.entity);
        *(int *)self->game->notes += rtk_input_is_missing(self->world, it.entity) && input->move.x != 0;
    }
}

static void a_missing_input_repeats_for_input_hold_seconds(void **state) {
    for (int ticks = 8; ticks <= 32; ticks += 24) {
        match *game = fresh_match(state);
        int held = 0;
        game->notes = &held;
        game->step = count_held_ticks;
        game->def.input_hold_seconds = (float)ticks / 64;
        node *client = match_begin(game);
        client->input.move.x = 1;
        match_run(game, 0.5);
        game->conditions.up_blocked = true;
        match_set_conditions(game, client, &game->conditions);
        match_run(game, 1.5);
        /* Input that holds is trusted for its first 10 ticks, unless it may not be repeated for so long. */
        assert_int_equal(held + (ticks >= 10 ? 10 : 0), ticks);
    }
}

static void a_client_resyncs_once_it_is_history_seconds_ahead(void **state) {
    for (int is_short = 0; is_short < 2; is_short++) {
        match *game = fresh_match(state);
        game->def.history_seconds = is_short ? 0.25f : 2;
        const node *client = match_begin(game);
        game->conditions.rtt_ms = 700;
        match_set_conditions(game, client, &game->conditions);
        match_run(game, 4);
        assert_int_equal(client->counts[RTK_EVENT_RESYNC] > 0, is_short);
    }
}

static void position_step_and_rotation_error_set_what_an_interpolated_pose_loses(void **state) {
    const float steps[] = {1.0f / 4096, 0.25f}, degrees[] = {0.05f, 10};
    for (int i = 0; i < 2; i++) {
        match *game = fresh_match(state);
        game->def.position_step = steps[i];
        game->def.rotation_error_deg = degrees[i];
        rtk_entity_def def = floating("Sign", vec3(9, 9, 9));
        def.view = RTK_VIEW_INTERPOLATED;
        def.body = RTK_BODY_NONE;
        match_add(game, &def);
        const node *client = match_begin(game), *server = &game->nodes[0];
        float worst_metres = 0, worst_degrees = 0;
        for (int pose = 1; pose <= 20; pose++) {
            const rtk_vec3 position = vec3(0.3137f * (float)pose, 9, 9);
            const rtk_quat rotation = rtk_quat_from_vector(vec3_scale(vec3(0.11f, 0.23f, 0.37f), (float)pose));
            assert_ok(rtk_set_position(server->world, node_find(server, "Sign"), position));
            assert_ok(rtk_set_rotation(server->world, node_find(server, "Sign"), rotation));
            match_run(game, 0.75);
            const rtk_transform drawn = rtk_drawn_transform(client->peer, node_find(client, "Sign"));
            worst_metres = fmaxf(worst_metres, vec3_distance(drawn.position, position));
            worst_degrees = fmaxf(worst_degrees, quat_angle_between(drawn.rotation, rotation) * 57.29578f);
        }
        assert_between(worst_metres, steps[i] / 4, steps[i] / 2 + 1e-6);
        assert_between(worst_degrees, degrees[i] / 4, degrees[i]);
    }
}

static void interest_ends_at_its_radius_plus_its_margin(void **state) {
    const float margins[] = {0.1f, 1};
    for (int i = 0; i < 2; i++) {
        match *game = fresh_match(state);
        game->def.interest_radius = 10;
        game->def.interest_margin = margins[i];
        rtk_entity_def def = floating("Leaver", vec3(3, 0.75f, 0));
        def.velocity.x = 2;
        match_add(game, &def);
        const node *client = match_begin(game);
        float last_seen = 0;
        for (int frame = 0; frame < 600 && rtk_find(client->world, "Leaver"); frame++, match_run(game, FRAME))
            last_seen = node_drawn(client, node_find(client, "Leaver")).x;
        assert_near(last_seen, 10 * (1 + margins[i]), 0.6);
    }
}

static bool admit_as_77(rtk_admission *admission, rtk_error *refusal, void *user) {
    admission->client = 77;
    (void)snprintf(refusal->message, sizeof refusal->message, "the door is shut");
    return *(bool *)user;
}

static void authorize_refuses_a_client_or_chooses_its_id(void **state) {
    match *game = *state;
    static bool is_open;
    game->def.authorize = admit_as_77;
    game->def.authorize_user = &is_open;
    match_serve(game, RTK_SERVER);
    const node *refused = match_add_client(game);
    match_run(game, 1);
    assert_mentions(node_last(refused, RTK_EVENT_DISCONNECTED)->text, "the door is shut");
    is_open = true;
    assert_int_equal(rtk_local_client(match_join(game)->peer, 0), 77);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_prediction_within_the_tolerances_stands),
        MATCH_TEST(a_field_has_its_own_tolerance_and_smoothing),
        MATCH_TEST(a_correction_takes_its_half_life_and_snaps_past_snap_distance),
        MATCH_TEST(a_change_of_view_lasts_view_blend_seconds),
        MATCH_TEST(bodies_are_in_the_present_from_predict_distance_to_release_distance),
        MATCH_TEST(max_predicted_bounds_the_set),
        MATCH_TEST(a_body_sleeps_below_sleep_speed_after_sleep_seconds),
        MATCH_TEST(a_missing_input_repeats_for_input_hold_seconds),
        MATCH_TEST(a_client_resyncs_once_it_is_history_seconds_ahead),
        MATCH_TEST(position_step_and_rotation_error_set_what_an_interpolated_pose_loses),
        MATCH_TEST(interest_ends_at_its_radius_plus_its_margin),
        MATCH_TEST(authorize_refuses_a_client_or_chooses_its_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What is drawn: corrections, changes of view, the hierarchy and teleports. */
#include "support/match.h"

/* The largest step that one entity takes on one node's screen. */
typedef struct steps {
    uint32_t node;
    const char *name;
    rtk_vec3 last;
    float largest;
    uint32_t frames, views;
} steps;

static void watch_steps(node *self) {
    steps *seen = self->game->notes;
    const rtk_entity watched = self->number == seen->node ? rtk_find(self->world, seen->name) : 0;
    if (!watched) return;
    const rtk_vec3 drawn = node_drawn(self, watched);
    if (seen->frames++) seen->largest = fmaxf(seen->largest, vec3_distance(drawn, seen->last));
    seen->last = drawn;
    seen->views |= 1U << rtk_current_view(self->peer, watched);
}

static void watch(match *game, steps *seen) {
    game->notes = seen;
    game->after_frame = watch_steps;
}

static void a_correction_fades_by_time_at_any_frame_rate(void **state) {
    const float rates[] = {30, 240};
    for (int i = 0; i < 2; i++, match_teardown(state), match_setup(state)) {
        match *game = *state;
        game->fps = rates[i];
        node *client = match_begin(game), *server = &game->nodes[0];
        const rtk_entity ball = node_avatar(client, client);
        assert_ok(rtk_set_position(server->world, node_avatar(server, client), vec3(1, 0.5f, 0)));
        while (client->counts[RTK_EVENT_ROLLBACK] == 0 || node_position(client, ball).x < 1)
            match_run(game, 1 / game->fps);
        const float first = 1 - node_drawn(client, ball).x;
        assert_near(first, pow(0.5, 1 / game->fps / game->def.correction_half_life), 0.01);
        match_run(game, 0.2);
        assert_near((1 - node_drawn(client, ball).x) / first, pow(0.5, 0.2 / game->def.correction_half_life), 0.005);
    }
}

static void a_teleport_is_never_drawn_between_its_ends_even_with_loss(void **state) {
    match *game = *state;
    game->conditions.loss_pct = 30;
    node *owner = match_begin(game), *other = match_join(game), *server = &game->nodes[0];
    assert_ok(rtk_despawn(server->world, node_avatar(server, other)));
    assert_ok(rtk_teleport(server->world, node_avatar(server, owner), vec3(0, 0.5f, 0)));
    assert_ok(rtk_set_velocity(server->world, node_avatar(server, owner), vec3_zero()));
    assert_ok(rtk_set_angular_velocity(server->world, node_avatar(server, owner), vec3_zero()));
    match_run(game, 3);
    for (int jump = 1; jump <= 10; jump++) {
        assert_ok(rtk_teleport(server->world, node_avatar(server, owner), vec3((float)jump, 0.5f, 0)));
        for (int frame = 0; frame < 60; frame++, match_run(game, 1.0 / 60))
            for (const node *watcher = owner; watcher <= other; watcher++) {
                const float x = node_drawn(watcher, node_avatar(watcher, owner)).x;
                assert_near(x, roundf(x), 0.002);
            }
    }
    assert_near(node_drawn(other, node_avatar(other, owner)).x, 10, 0.002);
}

static void a_change_of_view_makes_no_jump(void **state) {
    match *game = *state;
    game->conditions.rtt_ms = 200;
    node *client = match_begin(game);
    rtk_entity_def def = crate_def("Passer", vec3(-12, 1, 1.5f));
    def.gravity_scale = def.linear_damping = 0;
    def.velocity.x = 5;
    node_spawn(&game->nodes[0], &def);
    steps seen = {.node = 1, .name = "Passer"};
    watch(game, &seen);
    match_run(game, 5);
    assert_int_equal(seen.views, 1 << RTK_VIEW_PREDICTED | 1 << RTK_VIEW_INTERPOLATED);
    assert_int_equal(rtk_current_view(client->peer, node_find(client, "Passer")), RTK_VIEW_INTERPOLATED);
    /* The two views are 1.5 m apart, and the body makes that up at little more than its own speed. */
    assert_at_most(seen.largest, 1.25 * 5 / 60);
    assert_int_equal(node_stats(client).rollbacks, 0);
}

static void queries_use_the_simulated_pose_and_drawing_the_smoothed_one(void **state) {
    match *game = *state;
    game->avatar.gravity_scale = game->avatar.angular_damping = 0;
    game->avatar.position.y = 5;
    game->avatar.angular_velocity.y = 2;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_entity_def def = crate_def("Arm", vec3(0, 2, 0));
    def.body = RTK_BODY_NONE;
    def.parent = node_avatar(server, client);
    node_spawn(server, &def);
    match_run(game, 1);
    const rtk_entity ball = node_avatar(client, client), arm = node_find(client, "Arm");
    const char *name;
    uint64_t child_bytes[2] = {0};
    for (int round = 0; round < 2; round++, match_run(game, 1))
        for (uint32_t i = 0;
             rtk_get_bytes_by_kind(client->peer, i, &name, &child_bytes[round]) && strcmp(name, "child") != 0;)
            i++;
    assert_at_least(child_bytes[0], 1);
    assert_int_equal(child_bytes[1], child_bytes[0]);

    const uint32_t rollbacks = client->counts[RTK_EVENT_ROLLBACK];
    assert_ok(rtk_set_position(server->world, def.parent, vec3(2, 5, 0)));
    while (client->counts[RTK_EVENT_ROLLBACK] == rollbacks) match_run(game, 1.0 / 60);
    assert_near(node_position(client, arm).x, 2, 0.01);
    assert_at_most(node_drawn(client, arm).x, 0.5);
    const rtk_transform parent = rtk_drawn_transform(client->peer, ball);
    assert_vec3_near(node_drawn(client, arm), transform_point(&parent, vec3(0, 2, 0)), 1e-4);

    rtk_query ray;
    rtk_query_init(&ray, sizeof ray);
    ray.translation.y = -3;
    rtk_hit hit;
    ray.origin = vec3(2, 9, 0);
    assert_ok(rtk_cast(client->world, &ray, &hit));
    assert_int_equal(hit.entity, ball);
    assert_int_equal(hit.collider, arm);
    ray.origin.x = node_drawn(client, arm).x;
    assert_ok(rtk_cast(client->world, &ray, &hit));
    assert_false(hit.hit);
}

static void attaching_and_detaching_far_from_the_origin_makes_no_jump(void **state) {
    match *game = *state;
    rtk_entity_def truck = crate_def("Truck", vec3(500, 1, 0)), crate = crate_def("Crate", vec3(503, 2.5f, 0));
    truck.body = RTK_BODY_KINEMATIC;
    truck.velocity.x = 4;
    truck.angular_velocity.y = 0.2f;
    crate.gravity_scale = 0;
    match_add(game, &truck);
    match_add(game, &crate);
    game->conditions.loss_pct = 10;
    node *server = match_serve(game, RTK_SERVER), *client = match_join(game);
    steps seen = {.node = 1, .name = "Crate"};
    watch(game, &seen);
    for (int round = 0; round < 12; round++) {
        assert_ok(
            rtk_set_parent(server->world, node_find(server, "Crate"), round % 2 ? 0 : node_find(server, "Truck")));
        match_run(game, 1);
        assert_int_equal(rtk_parent(client->world, node_find(client, "Crate")),
                         round % 2 ? 0 : node_find(client, "Truck"));
    }
    assert_at_least(seen.last.x, 530);
    assert_at_most(seen.largest, 1.5 * 4 / 60);
}

static void raise_level(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        tally value = node_tally(self, it.entity);
        const pad *input = rtk_input_of(self->world, it.entity);
        value.level += input->move.x;
        node_set_tally(self, it.entity, value);
        assert_ok(rtk_set_position(self->world, it.entity, vec3(value.level / 64, 0, 0)));
    }
}

static float drawn_level(const node *self, rtk_entity entity) {
    tally value;
    assert_ok(rtk_get_drawn(self->peer, entity, self->game->tally, &value));
    return value.level;
}

static void a_game_without_physics_predicts_and_corrects_its_components(void **state) {
    match *game = *state;
    game->no_physics = game->no_rolling = true;
    game->avatar.body = RTK_BODY_NONE;
    game->step = raise_level;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity avatar = node_avatar(client, client);
    client->input.move.x = 1;
    match_run(game, 1);
    assert_at_least(node_tally(client, avatar).level, node_tally(server, node_avatar(server, client)).level + 3);
    assert_int_equal(node_stats(client).rollbacks, 0);

    tally raised = node_tally(server, node_avatar(server, client));
    raised.level += 100;
    node_set_tally(server, node_avatar(server, client), raised);
    float last = drawn_level(client, avatar), largest = 0;
    for (int frame = 0; frame < 90; frame++) {
        match_run(game, 1.0 / 60);
        largest = fmaxf(largest, fabsf(drawn_level(client, avatar) - last));
        last = drawn_level(client, avatar);
    }
    assert_int_equal(node_stats(client).rollbacks, 1);
    assert_between(largest, 10, 20);
    assert_near(last, node_tally(client, avatar).level - 0.5, 0.51);
}

static void spin_and_glide(node *self) {
    const rtk_entity mover = node_find(self, "Mover");
    assert_ok(rtk_set_position(self->world, mover, vec3_add(node_position(self, mover), vec3(1, 0, 0))));
    assert_ok(
        rtk_set_rotation(self->world, mover, quat_turn(rtk_get_motion(self->world, mover).rotation, vec3(0, 0.5f, 0))));
}

static void a_write_from_outside_a_tick_is_drawn_at_once_and_only_that_property(void **state) {
    match *game = *state;
    rtk_entity_def def = crate_def("Mover", vec3_zero());
    def.body = RTK_BODY_NONE;
    def.networked = false;
    match_add(game, &def);
    game->def.tick_rate = 10;
    game->fps = 100;
    game->step = spin_and_glide;
    node *host = match_serve(game, RTK_HOST);
    const rtk_entity mover = node_find(host, "Mover");
    match_run(game, 0.335);
    assert_near(node_drawn(host, mover).x, 2.3, 1e-3);
    assert_ok(rtk_set_position(host->world, mover, vec3(50, 0, 0)));
    match_run(game, 0.02);
    assert_near(node_drawn(host, mover).x, 50, 0);
    assert_near(rtk_quat_to_vector(rtk_drawn_transform(host->peer, mover).rotation).y, 1.25, 1e-3);
    match_run(game, 0.1);
    assert_near(node_drawn(host, mover).x, 50.5, 1e-3);

    rtk_easing easing;
    rtk_easing_init(&easing, sizeof easing);
    easing.position = RTK_EASE_OFF;
    assert_ok(rtk_set_easing(host->peer, mover, &easing));
    easing.position = RTK_EASE_HERMITE;
    assert_ok(rtk_set_easing(host->peer, 0, &easing));
    assert_near(node_drawn(host, mover).x, 51, 0);
}

static void spawns_despawns_and_discrete_changes_wait_for_the_interpolation_clock(void **state) {
    match *game = *state;
    game->def.send_rate = 8;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_entity_def def = crate_def("Runner", vec3(0, 5, 20));
    def.gravity_scale = def.linear_damping = 0;
    def.velocity.x = 8;
    match_run_to(game, rtk_current_tick(server->world) / 8 * 8 + 15);
    const rtk_entity runner = node_spawn(server, &def);
    node_set_tally(server, runner, (tally){0});
    float first_seen = -1, changed_at = -1, last_seen = -1;
    for (int tick = 0; tick < 200; tick++, match_run(game, 1.0 / 64)) {
        if (tick == 65) node_set_tally(server, runner, (tally){.count = 1});
        if (tick == 129) assert_ok(rtk_despawn(server->world, runner));
        const rtk_entity copy = rtk_find(client->world, "Runner");
        if (!copy) continue;
        last_seen = node_drawn(client, copy).x;
        if (first_seen < 0) first_seen = last_seen;
        if (changed_at < 0 && node_tally(client, copy).count) changed_at = last_seen;
    }
    assert_between(first_seen, 0, 0.4);
    assert_between(changed_at, 8, 9.4);
    assert_between(last_seen, 15.7, 16.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_correction_fades_by_time_at_any_frame_rate),
        MATCH_TEST(a_teleport_is_never_drawn_between_its_ends_even_with_loss),
        MATCH_TEST(a_change_of_view_makes_no_jump),
        MATCH_TEST(queries_use_the_simulated_pose_and_drawing_the_smoothed_one),
        MATCH_TEST(attaching_and_detaching_far_from_the_origin_makes_no_jump),
        MATCH_TEST(a_game_without_physics_predicts_and_corrects_its_components),
        MATCH_TEST(a_write_from_outside_a_tick_is_drawn_at_once_and_only_that_property),
        MATCH_TEST(spawns_despawns_and_discrete_changes_wait_for_the_interpolation_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Drawn velocities, and the corrections of all but the pose: scale, velocities and components with a rule. */
#include "support/match.h"

static const double FRAME = 1.0 / 60;

static rtk_motion drawn_motion(const node *self, rtk_entity entity) { return rtk_drawn_motion(self->peer, entity); }

static rtk_entity_def floating(const char *name, rtk_vec3 position) {
    rtk_entity_def def = crate_def(name, position);
    def.gravity_scale = def.linear_damping = def.angular_damping = 0;
    return def;
}

static void float_the_avatar(match *game) {
    game->avatar.gravity_scale = game->avatar.linear_damping = game->avatar.angular_damping = 0;
    game->avatar.position.y = 20;
}

static void run_to_rollback(match *game, const node *client) {
    const uint32_t before = client->counts[RTK_EVENT_ROLLBACK];
    for (int frame = 0; frame < 60 && client->counts[RTK_EVENT_ROLLBACK] == before; frame++) match_run(game, FRAME);
    assert_int_equal(client->counts[RTK_EVENT_ROLLBACK], before + 1);
}

/* The share of a correction that is left after so many seconds. */
static double left_after(const match *game, double seconds) {
    return pow(0.5, seconds / game->def.correction_half_life);
}

static void velocity_is_eased_between_ticks_as_the_pose_is(void **state) {
    match *game = *state;
    rtk_entity_def def = crate_def("Stone", vec3(0, 100, 9));
    def.linear_damping = 0;
    match_add(game, &def);
    game->def.tick_rate = 10;
    game->fps = 100;
    const node *host = match_serve(game, RTK_HOST);
    const rtk_entity stone = node_find(host, "Stone");
    match_run(game, 0.335);
    for (int frame = 0; frame < 50; frame++) {
        const float before = drawn_motion(host, stone).velocity.y;
        match_run(game, 0.01);
        assert_near(drawn_motion(host, stone).velocity.y - before, -0.0981, 1e-3);
        assert_vec3_near(drawn_motion(host, stone).position, node_drawn(host, stone), 0);
    }
    const rtk_vec3 latest = rtk_get_motion(host->world, stone).velocity;
    assert_at_least(drawn_motion(host, stone).velocity.y, latest.y + 0.5);
    rtk_easing easing;
    rtk_easing_init(&easing, sizeof easing);
    easing.position = RTK_EASE_OFF;
    assert_ok(rtk_set_easing(host->peer, stone, &easing));
    assert_vec3_near(drawn_motion(host, stone).velocity, latest, 0);
    assert_true(motion_equal(&(rtk_motion){.rotation = quat_identity()}, (rtk_motion[]){drawn_motion(host, 0)}));
}

static void each_view_and_a_child_have_their_drawn_velocities(void **state) {
    match *game = *state;
    game->def.send_rate = 8;
    node *client = match_begin(game), *server = &game->nodes[0];
    for (rtk_view view = RTK_VIEW_PREDICTED; view <= RTK_VIEW_SNAP; view++) {
        rtk_entity_def body = floating("Body", vec3(0, 10, 20)), arm = crate_def("Arm", vec3(0, 0, 2));
        body.view = view;
        body.velocity.x = 3;
        body.angular_velocity.y = 1;
        arm.body = RTK_BODY_NONE;
        arm.parent = node_spawn(server, &body);
        node_spawn(server, &arm);
        match_run(game, 2);
        const rtk_entity copy = node_find(client, "Body");
        assert_int_equal(rtk_current_view(client->peer, copy), view);
        const float sent = view == RTK_VIEW_SNAP ? 0 : 1;
        assert_vec3_near(drawn_motion(client, copy).velocity, vec3(3 * sent, 0, 0), 0.2);
        assert_vec3_near(drawn_motion(client, copy).angular_velocity, vec3(0, sent, 0), 0.2);

        /* The centre of mass is half way to the arm, which therefore circles it at 1 m/s. */
        const rtk_motion child = drawn_motion(client, node_find(client, "Arm"));
        const rtk_vec3 swing = quat_rotate(child.rotation, vec3(1, 0, 0));
        assert_vec3_near(child.velocity, vec3_scale(vec3_add(vec3(3, 0, 0), swing), sent), 0.3);
        assert_ok(rtk_despawn(server->world, arm.parent));
        match_run(game, 1);
    }
}

static void corrected_velocities_fade_and_a_teleport_drops_the_rest(void **state) {
    match *game = *state;
    float_the_avatar(game);
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity ball = node_avatar(client, client), real = node_avatar(server, client);
    assert_ok(rtk_set_velocity(server->world, real, vec3(4, 0, 0)));
    assert_ok(rtk_set_angular_velocity(server->world, real, vec3(0, 2, 0)));
    run_to_rollback(game, client);
    assert_near(rtk_get_motion(client->world, ball).velocity.x, 4, 1e-3);
    for (int frame = 1; frame < 30; frame++, match_run(game, FRAME)) {
        const double made_up = 1 - left_after(game, frame * FRAME);
        assert_near(drawn_motion(client, ball).velocity.x, 4 * made_up, 0.01);
        assert_near(drawn_motion(client, ball).angular_velocity.y, 2 * made_up, 0.01);
    }
    assert_ok(rtk_teleport(server->world, real, vec3(0, 20, 1)));
    assert_ok(rtk_set_velocity(server->world, real, vec3(-4, 0, 0)));
    run_to_rollback(game, client);
    assert_near(drawn_motion(client, ball).velocity.x, -4, 1e-3);
}

static void a_corrected_scale_fades_and_carries_the_children(void **state) {
    match *game = *state;
    float_the_avatar(game);
    game->avatar.sync_scale = true;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = "Hat";
    def.networked = true;
    def.position.y = 1;
    def.parent = node_avatar(server, client);
    node_spawn(server, &def);
    match_run(game, 2);
    const rtk_entity ball = node_avatar(client, client);
    assert_ok(rtk_set_scale(server->world, def.parent, vec3(3, 3, 3)));
    run_to_rollback(game, client);
    assert_near(rtk_get_transform(client->world, ball).scale.y, 3, 0);
    for (int frame = 1; frame < 30; frame++, match_run(game, FRAME)) {
        const double scale = 3 - 2 * left_after(game, frame * FRAME);
        assert_near(rtk_drawn_transform(client->peer, ball).scale.y, scale, 0.01);
        const rtk_transform hat = rtk_drawn_transform(client->peer, node_find(client, "Hat"));
        assert_near(hat.scale.y, scale, 0.01);
        assert_near(hat.position.y, 20 + scale, 0.01);
    }
    match_run(game, 2);
    assert_near(rtk_drawn_transform(client->peer, ball).scale.y, 3, 0);
}

static void grow_and_speed_up(node *self) {
    const rtk_entity balloon = rtk_find(self->world, "Balloon");
    if (!rtk_is_simulated(self->world, balloon)) return;
    const rtk_vec3 scale = rtk_get_transform(self->world, balloon).scale;
    assert_ok(rtk_set_scale(self->world, balloon, vec3_add_scaled(scale, vec3_one(), 1.0f / 64)));
    const rtk_vec3 velocity = rtk_get_motion(self->world, balloon).velocity;
    assert_ok(rtk_set_velocity(self->world, balloon, vec3_add(velocity, vec3(1.0f / 64, 0, 0))));
}

static void add_balloon(match *game) {
    rtk_entity_def def = floating("Balloon", vec3(0, 50, 50));
    def.sync_scale = true;
    def.view = RTK_VIEW_INTERPOLATED;
    match_add(game, &def);
    game->step = grow_and_speed_up;
}

/* The most that the balloon's drawn scale, in x, and its drawn speed, in y, change in a frame. */
static rtk_vec2 largest_steps(match *game, const node *client, int frames) {
    const rtk_entity balloon = node_find(client, "Balloon");
    rtk_vec2 largest = {0, 0};
    for (int frame = 0; frame < frames; frame++) {
        const float scale = rtk_drawn_transform(client->peer, balloon).scale.x;
        const float speed = drawn_motion(client, balloon).velocity.x;
        match_run(game, FRAME);
        largest.x = fmaxf(largest.x, fabsf(rtk_drawn_transform(client->peer, balloon).scale.x - scale));
        largest.y = fmaxf(largest.y, fabsf(drawn_motion(client, balloon).velocity.x - speed));
    }
    return largest;
}

static void a_change_of_view_blends_scale_and_velocity(void **state) {
    match *game = *state;
    add_balloon(game);
    game->conditions.rtt_ms = 400;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_view views[] = {RTK_VIEW_PREDICTED, RTK_VIEW_INTERPOLATED};
    for (int i = 0; i < 2; i++) {
        assert_ok(rtk_set_view(server->world, node_find(server, "Balloon"), views[i]));
        const rtk_vec2 largest = largest_steps(game, client, 150);
        assert_int_equal(rtk_current_view(client->peer, node_find(client, "Balloon")), views[i]);
        /* Both rise by 1 a second, and the two views are about half a second apart. */
        assert_at_most(largest.x, 0.06);
        /* The speed changes by the pace at which the time is made up, and no more. */
        assert_at_most(largest.y, 0.31 * drawn_motion(client, node_find(client, "Balloon")).velocity.x);
    }
}

static void scale_catches_up_smoothly_after_an_outage(void **state) {
    match *game = *state;
    add_balloon(game);
    const node *client = match_begin(game);
    rtk_conditions cut = game->conditions;
    cut.down_blocked = true;
    match_set_conditions(game, client, &cut);
    match_run(game, 0.7);
    match_set_conditions(game, client, &game->conditions);
    assert_at_most(largest_steps(game, client, 120).x, 0.2);
    assert_at_least(node_stats(client).starved_frames, 20);
}

/* Draws twice the level, which no blend of the field alone would give. */
static void blend_doubled(void *user, const void *from, const void *to, float fraction, void *out) {
    (void)user;
    const tally *start = from, *end = to;
    ((tally *)out)->level = 2 * (start->level + (end->level - start->level) * fraction);
}

static void a_component_with_a_rule_is_corrected_as_the_rule_draws_it(void **state) {
    match *game = *state;
    assert_ok(rtk_schema_set_blend(game->schema, game->tally, blend_doubled, NULL, NULL));
    node *client = match_begin(game), *server = &game->nodes[0];
    node_set_tally(server, node_avatar(server, client), (tally){.count = 5, .level = 100});
    run_to_rollback(game, client);
    for (int frame = 1; frame < 30; frame++, match_run(game, FRAME)) {
        tally drawn;
        assert_ok(rtk_get_drawn(client->peer, node_avatar(client, client), game->tally, &drawn));
        assert_near(drawn.level, 200 * (1 - left_after(game, frame * FRAME)), 0.1);
        assert_int_equal(drawn.count, 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(velocity_is_eased_between_ticks_as_the_pose_is),
        MATCH_TEST(each_view_and_a_child_have_their_drawn_velocities),
        MATCH_TEST(corrected_velocities_fade_and_a_teleport_drops_the_rest),
        MATCH_TEST(a_corrected_scale_fades_and_carries_the_children),
        MATCH_TEST(a_change_of_view_blends_scale_and_velocity),
        MATCH_TEST(scale_catches_up_smoothly_after_an_outage),
        MATCH_TEST(a_component_with_a_rule_is_corrected_as_the_rule_draws_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

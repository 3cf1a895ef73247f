/* Predicted sets that can't be made smaller, and that no snapshot has room for. */
#include "support/match.h"

static rtk_entity_def marked_crate(uint32_t number) {
    const uint32_t row = number / 16;
    rtk_entity_def def = crate_def("Crate", vec3(5 + 1.37f * (float)(number % 16), 0.3f, 1.21f * (float)row));
    def.view = RTK_VIEW_PREDICTED;
    def.angular_velocity.y = 1 + (float)number / 64;
    return def;
}

static void shake_crates(node *self) {
    for (rtk_iter it = rtk_entities(self->world); rtk_next(&it);)
        if (rtk_network_id(self->world, it.entity) && !rtk_owner(self->world, it.entity) &&
            rtk_random(self->world, it.entity) % 8 == 0)
            (void)rtk_set_velocity(self->world, it.entity,
                                   vec3((float)(rtk_random(self->world, it.entity) % 200) / 100 - 1, 1, 0));
}

/* Only a predicted set can put a client's own avatar right. */
static void assert_is_corrected(match *game, const node *client, double seconds) {
    node *server = &game->nodes[0];
    tally changed = node_tally(server, node_avatar(server, client));
    changed.count++;
    node_set_tally(server, node_avatar(server, client), changed);
    match_run(game, seconds);
    assert_int_equal(node_tally(client, node_avatar(client, client)).count, changed.count);
}

static void a_client_joins_with_one_and_is_then_sent_changes(void **state) {
    match *game = *state;
    game->def.max_kbps = 64;
    for (uint32_t i = 0; i < 200; i++) {
        rtk_entity_def def = marked_crate(i);
        def.body = RTK_BODY_KINEMATIC;
        match_add(game, &def);
    }
    match_serve(game, RTK_SERVER);
    match_run(game, 2);
    const node *client = match_add_client(game);
    match_run(game, 8);
    assert_true(rtk_is_connected(client->peer));
    assert_int_equal(node_stats(client).predicted, 201);
    assert_is_corrected(game, client, 0.5);
    assert_converges(game);
}

static void a_client_is_corrected_while_none_fits(void **state) {
    match *game = *state;
    game->def.max_kbps = 64;
    game->def.tick_rate = game->def.send_rate = 30;
    const node *client = match_begin(game);
    game->step = shake_crates;
    for (uint32_t i = 0; i < 160; i++) {
        const rtk_entity_def def = marked_crate(i);
        node_spawn(&game->nodes[0], &def);
    }
    match_run(game, 3);
    for (int round = 0; round < 2; round++) assert_is_corrected(game, client, 3);
    assert_at_most(node_stats(client).down_kbps, 64);
}

int main(void) {
    const struct CMUnitTest tests[] = {MATCH_TEST(a_client_joins_with_one_and_is_then_sent_changes),
                                       MATCH_TEST(a_client_is_corrected_while_none_fits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

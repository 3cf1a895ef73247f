/* Handing bodies over, and bodies that their owner simulates. */
#include "peer/client/client.h"
#include "session/wire.h"
#include "support/match.h"

typedef struct court {
    uint32_t pusher;  /* The node that alone pushes the ball along x, or 0. */
    uint32_t delayed; /* The node whose packets to the server take half a second longer, or 0. */
    float speed_limit;
    uint32_t refusals;
} court;

static rtk_entity ball_of(const node *self) { return node_find(self, "Ball"); }
static rtk_motion ball_motion(const node *self) { return rtk_get_motion(self->world, ball_of(self)); }

static void push(node *self) {
    const court *notes = self->game->notes;
    if (self->number && self->number == notes->pusher)
        (void)rtk_body_add_force(self->world, ball_of(self), vec3(4, 0, 0));
}

static double delay(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)to, (void)data, (void)size;
    return from && from == ((const court *)user)->delayed ? 0.5 : 0;
}

static bool keeps_speed_limit(rtk_world *world, rtk_client_id owner, rtk_entity entity, const rtk_motion *sent,
                              void *user) {
    court *notes = ((node *)user)->game->notes;
    assert_int_equal(rtk_owner(world, entity), owner);
    const bool keeps = vec3_length(sent->velocity) <= notes->speed_limit;
    notes->refusals += !keeps;
    return keeps;
}

static uint64_t dropped(const node *self) {
    rtk_peer_stats stats;
    rtk_get_peer_stats(self->peer, &stats, sizeof stats);
    return stats.dropped_payloads;
}

static void give_ball(match *game, const node *owner) {
    assert_ok(rtk_set_owner(game->nodes[0].world, ball_of(game->nodes), rtk_local_client(owner->peer, 0)));
}

/* A weightless, spinning ball, which the first of two clients owns. */
static void begin(match *game, court *notes, rtk_view view, bool owner_simulates) {
    rtk_entity_def ball = crate_def("Ball", vec3(0, 30, 0));
    ball.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.25f};
    ball.gravity_scale = ball.linear_damping = ball.angular_damping = 0;
    ball.velocity = vec3(0, 0, 2);
    ball.angular_velocity = vec3(1, 2, 3);
    ball.view = view;
    ball.owner_simulates = owner_simulates;
    match_add(game, &ball);
    game->notes = notes;
    game->step = push;
    game->avatar.collides_with = 1;
    game->avatar.layer = 1;
    match_begin(game);
    match_join(game);
    rtk_network_set_filter(rtk_sim_network(game->sim), delay, notes);
    give_ball(game, &game->nodes[1]);
    match_run(game, 1);
}

static void push_for(match *game, uint32_t pusher, double seconds) {
    court *notes = game->notes;
    notes->pusher = pusher;
    match_run(game, seconds);
    notes->pusher = 0;
}

static void the_owner_decides_the_motion_without_rollbacks(void **state) {
    match *game = *state;
    court notes = {0};
    game->conditions.loss_pct = 5;
    game->conditions.jitter_ms = 10;
    game->def.check_rollback = true;
    begin(game, &notes, RTK_VIEW_FORECAST, true);
    const uint32_t rollbacks = game->nodes[1].counts[RTK_EVENT_ROLLBACK];
    push_for(game, 1, 1);
    match_run(game, 1);
    for (int i = 0; i < 3; i++) assert_near(ball_motion(&game->nodes[i]).velocity.x, 4, 0.2);
    assert_int_equal(rtk_current_view(game->nodes[2].peer, ball_of(&game->nodes[2])), RTK_VIEW_FORECAST);
    assert_int_equal(game->nodes[1].counts[RTK_EVENT_ROLLBACK], rollbacks);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_VIOLATION], 0);
    assert_int_equal(dropped(game->nodes), 0);
    assert_converges(game);
}

static void states_that_come_late_are_carried_forward(void **state) {
    match *game = *state;
    court notes = {0};
    game->def.input_delay_ticks = 5;
    begin(game, &notes, RTK_VIEW_AUTO, true);
    const rtk_tick tick = rtk_current_tick(game->nodes[0].world);
    const float start = ball_motion(game->nodes).position.z;
    push_for(game, 1, 1);
    match_run_to(game, tick + 128);
    assert_near(ball_motion(game->nodes).velocity.x, 4, 0.1);
    assert_near(ball_motion(game->nodes).position.z - start, 4, 0.01);
}

static void a_client_cannot_move_what_the_server_simulates(void **state) {
    match *game = *state;
    court notes = {0};
    begin(game, &notes, RTK_VIEW_AUTO, false);
    push_for(game, 1, 1);
    match_run(game, 1);
    give_ball(game, &game->nodes[2]);
    match_run(game, 1);
    for (int i = 0; i < 3; i += 2) {
        assert_vec3_near(ball_motion(&game->nodes[i]).velocity, vec3(0, 0, 2), 1e-3);
        assert_vec3_near(ball_motion(&game->nodes[i]).angular_velocity, vec3(1, 2, 3), 1e-3);
    }
}

static void momentum_carries_over_and_the_old_owner_is_ignored(void **state) {
    match *game = *state;
    court notes = {0};
    begin(game, &notes, RTK_VIEW_FORECAST, true);
    notes.pusher = 1;
    match_run(game, 1);
    notes.delayed = 1;
    match_run(game, 0.2);
    const rtk_motion handed = ball_motion(game->nodes);
    assert_at_least(handed.velocity.x, 3);
    give_ball(game, &game->nodes[2]);
    for (int i = 0; i < 100; i++) {
        match_run(game, 0.02);
        assert_vec3_near(ball_motion(game->nodes).velocity, handed.velocity, 1e-3);
    }
    assert_at_least(dropped(game->nodes), 10);
    assert_true(rtk_is_simulated(game->nodes[2].world, ball_of(&game->nodes[2])));
    assert_false(rtk_is_simulated(game->nodes[1].world, ball_of(&game->nodes[1])));
    assert_vec3_near(ball_motion(&game->nodes[2]).velocity, handed.velocity, 1e-3);
    assert_vec3_near(ball_motion(&game->nodes[2]).angular_velocity, vec3(1, 2, 3), 1e-3);
    push_for(game, 2, 0.5);
    match_run(game, 0.5);
    assert_near(ball_motion(game->nodes).velocity.x, handed.velocity.x + 2, 0.1);
}

static void packets_from_an_earlier_term_of_the_same_owner_are_ignored(void **state) {
    match *game = *state;
    court notes = {0};
    begin(game, &notes, RTK_VIEW_AUTO, true);
    notes.delayed = 1;
    push_for(game, 1, 0.1);
    match_run(game, 0.3);
    give_ball(game, &game->nodes[2]);
    give_ball(game, &game->nodes[1]);
    match_run(game, 1);
    assert_at_least(dropped(game->nodes), 10);
    assert_near(ball_motion(game->nodes).velocity.x, 0, 1e-3);
}

static void a_refused_state_corrects_its_owner(void **state) {
    match *game = *state;
    court notes = {.speed_limit = 3};
    game->def.validate_state = keeps_speed_limit;
    begin(game, &notes, RTK_VIEW_AUTO, true);
    notes.pusher = 1;
    for (int i = 0; i < 100; i++) {
        match_run(game, 0.02);
        assert_at_most(vec3_length(ball_motion(game->nodes).velocity), 3);
    }
    notes.pusher = 0;
    match_run(game, 1);
    assert_at_least(notes.refusals, 1);
    assert_at_least(ball_motion(game->nodes).velocity.x, 2);
    assert_vec3_near(ball_motion(&game->nodes[1]).velocity, ball_motion(game->nodes).velocity, 1e-3);
}

static void the_servers_teleport_wins(void **state) {
    match *game = *state;
    court notes = {0};
    begin(game, &notes, RTK_VIEW_AUTO, true);
    assert_ok(rtk_teleport(game->nodes[0].world, ball_of(game->nodes), vec3(50, 30, 0)));
    for (int i = 0; i < 50; i++) {
        match_run(game, 0.02);
        assert_near(ball_motion(game->nodes).position.x, 50, 1e-3);
    }
    assert_near(ball_motion(&game->nodes[1]).position.x, 50, 1e-3);
    assert_int_equal(rtk_set_owner_simulates(game->nodes[1].world, ball_of(&game->nodes[1]), false), RTK_NOT_SIMULATED);
}

/* Sends a state at rest for the ball, in its present term, of which only the first `words` of the motion are there. */
static void send_state(const node *sender, int32_t x_steps, int words) {
    const entity *ball = world_entity(sender->world, ball_of(sender));
    byte_writer *out = message_begin(&sender->peer->message, MESSAGE_STATES);
    write_varint(out, rtk_current_tick(sender->world) + 1);
    write_varint(out, ball->ref);
    write_varint(out, record_term(ball->state) << 1);
    write_signed(out, 0);
    write_u8(out, 0);
    for (int i = 0; i < words; i++) write_signed(out, i == 0 ? x_steps : 0);
    assert_ok(peer_send_message(sender->peer, sender->peer->client->link, LINK_UNRELIABLE));
}

static void foreign_and_malformed_states_are_dropped_and_counted(void **state) {
    match *game = *state;
    court notes = {0};
    begin(game, &notes, RTK_VIEW_AUTO, true);
    send_state(&game->nodes[2], 4096, 13);
    send_state(&game->nodes[1], INT32_MAX, 13);
    send_state(&game->nodes[1], 4096, 12);
    for (int i = 0; i < 50; i++) {
        match_run(game, 0.01);
        assert_near(ball_motion(game->nodes).position.x, 0, 0);
    }
    assert_int_equal(dropped(game->nodes), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(the_owner_decides_the_motion_without_rollbacks),
        MATCH_TEST(states_that_come_late_are_carried_forward),
        MATCH_TEST(a_client_cannot_move_what_the_server_simulates),
        MATCH_TEST(momentum_carries_over_and_the_old_owner_is_ignored),
        MATCH_TEST(packets_from_an_earlier_term_of_the_same_owner_are_ignored),
        MATCH_TEST(a_refused_state_corrects_its_owner),
        MATCH_TEST(foreign_and_malformed_states_are_dropped_and_counted),
        MATCH_TEST(the_servers_teleport_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

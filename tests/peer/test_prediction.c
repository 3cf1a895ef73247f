/* Predicting bodies: how often it is wrong, and what happens then. */
#include "support/counting_allocator.h"
#include "support/match.h"

static void add_row(match *game, int count) {
    for (int i = 0; i < count; i++) {
        const rtk_entity_def crate = crate_def("Crate", vec3(1.5f + 0.7f * (float)i, 0.25f, 0.1f * (float)(i % 3 - 1)));
        match_add(game, &crate);
    }
}

static double rollback_share(const node *client) {
    const rtk_client_stats stats = node_stats(client);
    print_message("%u rollbacks and %u replays in %u snapshots\n", (unsigned)stats.rollbacks, (unsigned)stats.replays,
                  (unsigned)stats.snapshots);
    return (double)stats.rollbacks / (double)stats.snapshots;
}

typedef struct pushing {
    uint32_t ticks, touching_ticks;
} pushing;

/* Heads for each crate in turn, for three seconds each. */
static void chase_crates(node *self) {
    const rtk_entity ball = node_avatar(self, self);
    uint64_t skip = rtk_current_tick(self->world) / 192 % 5;
    for (rtk_iter it = rtk_entities(self->world); ball && rtk_next(&it);) {
        if (strcmp(rtk_name(self->world, it.entity), "Crate") != 0 || skip--) continue;
        const rtk_vec3 way =
            vec3_normalize_or(vec3_sub(node_position(self, it.entity), node_position(self, ball)), vec3_zero());
        self->input.move = (rtk_vec2){float_clamp(way.x, -1, 1), float_clamp(way.z, -1, 1)};
    }
}

static void count_touches(node *self) {
    pushing *seen = self->game->notes;
    if (self->number != 0) return;
    bool touching = false;
    for (rtk_iter it = rtk_entities(self->world); rtk_next(&it);)
        touching |= strcmp(rtk_name(self->world, it.entity), "Crate") == 0 &&
                    rtk_touching(self->world, rtk_avatar(self->world, 1), it.entity);
    seen->ticks++;
    seen->touching_ticks += touching;
}

static void pushing_five_crates_rolls_back_on_at_most_2_percent_of_snapshots(void **state) {
    match *game = *state;
    pushing seen = {0};
    add_row(game, 5);
    const node *client = match_begin(game);
    game->notes = &seen;
    game->before_tick = chase_crates;
    game->after_physics = count_touches;
    match_run(game, 60);
    assert_at_least(seen.touching_ticks, seen.ticks / 5.0);
    assert_at_most(rollback_share(client), 0.02);
}

static void grab_and_throw(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const rtk_entity crate = node_find(self, "Crate");
        const rtk_vec3 hand = vec3_add(node_position(self, it.entity), vec3(0, 1, 0));
        rtk_joint_def joint;
        if (rtk_pressed(self->world, it.entity, "grab") && vec3_distance(hand, node_position(self, crate)) < 2) {
            rtk_joint_def_init(&joint, sizeof joint);
            joint.b = crate;
            (void)rtk_set_position(self->world, crate, hand);
            assert_ok(rtk_set_joint(self->world, it.entity, &joint));
        } else if (rtk_released(self->world, it.entity, "grab") &&
                   rtk_get_joint(self->world, it.entity, &joint, sizeof joint) == RTK_OK) {
            assert_ok(rtk_set_joint(self->world, it.entity, NULL));
            (void)rtk_body_add_impulse(self->world, crate, vec3(3, 3, 0));
            if (self->number == 0) ++*(uint32_t *)self->game->notes;
        }
    }
}

static void fetch_crate(node *self) {
    const rtk_entity ball = node_avatar(self, self);
    const rtk_tick tick = rtk_current_tick(self->world);
    rtk_joint_def joint;
    if (rtk_get_joint(self->world, ball, &joint, sizeof joint) == RTK_OK) {
        self->input = (pad){.move = {0, tick / 256 % 2 ? 1.0f : -1.0f}, .grab = tick % 128 != 0};
        return;
    }
    const rtk_vec3 way = vec3_sub(node_position(self, node_find(self, "Crate")), node_position(self, ball));
    self->input = (pad){.move = {float_clamp(way.x, -1, 1), float_clamp(way.z, -1, 1)},
                        .grab = !self->input.grab && way.y < 0 && vec3_length(way) < 1.2f};
}

static void grabbing_carrying_and_throwing_rolls_back_on_at_most_2_percent(void **state) {
    match *game = *state;
    uint32_t throws = 0;
    add_row(game, 1);
    game->avatar.locks = RTK_LOCK_TURNING;
    game->avatar.friction = 0.05f;
    const node *client = match_begin(game);
    game->notes = &throws;
    game->step = grab_and_throw;
    game->before_tick = fetch_crate;
    match_run(game, 60);
    assert_at_least(throws, 8);
    assert_at_most(rollback_share(client), 0.02);
}

static void many_crates_sleep_on_the_client_within_a_second_and_stay_asleep(void **state) {
    match *game = *state;
    for (int i = 0; i < 500; i++) {
        const int row = i / 25;
        const rtk_entity_def crate = crate_def("Crate", vec3(3 + (float)(i % 25), 5 + (float)(i % 7), (float)row));
        match_add(game, &crate);
    }
    const node *server = match_serve(game, RTK_SERVER), *client = match_join(game);
    rtk_peer_stats stats;
    do {
        match_run(game, 1.0 / 64);
        rtk_get_peer_stats(server->peer, &stats, sizeof stats);
    } while (stats.awake > 0);
    match_run(game, 1);
    for (int frame = 0; frame < 120; frame++, match_run(game, 1.0 / 60)) {
        uint32_t asleep = 0;
        for (rtk_iter it = rtk_entities(client->world); rtk_next(&it);)
            asleep += rtk_is_asleep(client->world, it.entity) && rtk_is_simulated(client->world, it.entity);
        assert_int_equal(asleep, 502);
    }
}

typedef struct towing {
    uint64_t state_at[1024]; /* The server's, by tick. */
    bool checks;
    uint32_t replays_checked;
    rtk_tick last_tick;
} towing;

static uint64_t trailer_hash(const node *self) {
    uint64_t hash = 0;
    for (rtk_iter it = rtk_entities(self->world); rtk_next(&it);) {
        const rtk_vec3 at = node_position(self, it.entity);
        if (rtk_network_id(self->world, it.entity))
            hash = hash * 31 + (uint64_t)(int64_t)(4096 * (at.x + 3 * at.y + 7 * at.z));
    }
    return hash;
}

/* A replay must begin with every link of the train exactly as the server had it at one and the same tick. */
static void check_train(node *self) {
    towing *seen = self->game->notes;
    const rtk_tick tick = rtk_current_tick(self->world);
    if (self->number == 0) {
        seen->state_at[tick % 1024] = trailer_hash(self);
        return;
    }
    if (seen->checks && tick <= seen->last_tick) {
        assert_int_equal(trailer_hash(self), seen->state_at[tick % 1024]);
        seen->replays_checked++;
    }
    seen->last_tick = tick;
}

static void swerve(node *self) {
    self->input.move = (rtk_vec2){-1, (float)rtk_sin((double)rtk_current_tick(self->world) * 0.05)};
}

static double count_datagrams(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)to, (void)data, (void)size;
    *(uint32_t *)user += from == 0;
    return 0;
}

static void jointed_bodies_in_different_packets_are_replayed_from_one_tick(void **state) {
    match *game = *state;
    static towing seen;
    game->def.max_kbps = 0;
    game->def.max_replay_work = 100000;
    game->conditions.loss_pct = 10;
    game->forces_rollbacks = true;
    node *client = match_begin(game), *server = &game->nodes[0];
    rtk_entity ahead = node_avatar(server, client);
    for (int i = 1; i <= 120; i++) {
        rtk_entity_def def = crate_def("Trailer", vec3(0.7f * (float)i + 0.3f, 2, 0));
        rtk_joint_def joint;
        rtk_joint_def_init(&joint, sizeof joint);
        joint.kind = RTK_JOINT_DISTANCE;
        joint.b = ahead;
        def.joint = &joint;
        def.mass = 0.1f;
        def.gravity_scale = 0;
        def.angular_velocity = vec3((float)(i % 5), (float)(i % 7), 3);
        def.velocity = vec3(0, (float)(i % 3), (float)(i % 4) - 1.5f);
        ahead = node_spawn(server, &def);
    }
    game->before_tick = swerve;
    game->notes = &seen;
    match_run(game, 1.5);
    uint32_t datagrams = 0;
    rtk_network_set_filter(rtk_sim_network(game->sim), count_datagrams, &datagrams);
    game->step = check_train;
    match_run(game, 0.5);
    seen.checks = true;
    match_run(game, 1.5);
    assert_int_equal(node_stats(client).predicted, 121);
    /* Of the 64 snapshots, every other one has the set, which must take more than one datagram. */
    assert_at_least(datagrams, 64 + 32);
    assert_between(seen.replays_checked, 20, 47);
}

static void kick_crate(node *self) {
    const uint32_t *kicker = self->game->notes;
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);)
        if (rtk_pressed(self->world, it.entity, "fire") && self->number == *kicker)
            assert_ok(rtk_body_add_impulse(self->world, node_find(self, "Crate"), vec3(3, 3, 0)));
}

static void a_hit_that_only_one_side_makes_ends_as_the_server_has_it(void **state) {
    match *game = *state;
    uint32_t kicker = 1;
    add_row(game, 1);
    game->notes = &kicker;
    game->step = kick_crate;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity crate = node_find(client, "Crate");
    const rtk_vec3 home = node_position(client, crate);
    client->input.fire = true;
    match_run(game, 0.1);
    assert_at_least(node_position(client, crate).y, 0.4);
    match_run(game, 0.4);
    assert_vec3_near(node_position(client, crate), home, 0);
    assert_true(rtk_is_asleep(client->world, crate));
    assert_int_equal(node_stats(client).rollbacks, 1);
    match_run(game, 1);
    assert_vec3_near(node_drawn(client, crate), home, 1e-3);

    kicker = 0;
    client->input.fire = false;
    match_run(game, 0.1);
    client->input.fire = true;
    match_run(game, 4);
    assert_at_least(node_position(client, crate).x, 3);
    assert_vec3_near(node_position(client, crate), node_position(server, node_find(server, "Crate")), 0);
}

enum { HASHED_TICKS = 1000 };

typedef struct hashes {
    rtk_tick from;
    uint64_t of[3][HASHED_TICKS];
} hashes;

static void hash_tick(node *self) {
    hashes *seen = self->game->notes;
    const rtk_tick at = rtk_current_tick(self->world) - seen->from;
    if (at < HASHED_TICKS) seen->of[self->number][at] = rtk_state_hash(self->world);
    /* A stir that all peers make alike keeps the heap moving. */
    for (rtk_iter it = rtk_entities(self->world); at < HASHED_TICKS && at % 100 == 0 && rtk_next(&it);)
        if (strcmp(rtk_name(self->world, it.entity), "Crate") == 0)
            assert_ok(rtk_body_add_impulse(self->world, it.entity,
                                           vec3_add(vec3(0, 2, 0), vec3_scale(node_position(self, it.entity), -1))));
}

static void the_order_of_spawns_and_local_entities_leave_the_hashes_the_same(void **state) {
    match *game = *state;
    static hashes seen;
    game->def.player = NULL;
    node *server = match_serve(game, RTK_SERVER), *clients[] = {match_join(game), match_join(game)};
    rtk_entity crates[12];
    for (uint32_t i = 0; i < 12; i++) {
        rtk_entity_def def = crate_def("Crate", vec3((float)(i % 4) - 1.5f, 0.25f, (float)(i % 3) - 1));
        def.view = RTK_VIEW_PREDICTED;
        def.room = 10 + i;
        crates[i] = node_spawn(server, &def);
    }
    /* Rooms show the crates to each client in an order of its own. */
    for (uint32_t i = 0; i < 12; i++) {
        assert_ok(rtk_set_room(server->world, crates[i * 5 % 12], 1));
        assert_ok(rtk_set_client_room(server->peer, 1, 1));
        rtk_entity_def local = crate_def("Debris", vec3(20 + (float)i, 3, 0));
        local.networked = false;
        node_spawn(clients[i % 3 == 0], &local);
        match_run(game, 0.1);
    }
    for (uint32_t i = 12; i-- > 0; match_run(game, 0.1)) assert_ok(rtk_set_room(server->world, crates[i], 0));
    match_run(game, 2);
    seen.from = rtk_current_tick(server->world) + 64;
    game->notes = &seen;
    game->step = hash_tick;
    match_run_to(game, seen.from + HASHED_TICKS);
    assert_int_not_equal(seen.of[0][HASHED_TICKS - 90], seen.of[0][HASHED_TICKS - 91]);
    assert_memory_equal(seen.of[0], seen.of[1], sizeof seen.of[0]);
    assert_memory_equal(seen.of[0], seen.of[2], sizeof seen.of[0]);
}

typedef struct drop {
    rtk_entity ball[2];
    uint32_t ticks[2], landed[2], landings[2];
    rtk_vec3 path[2][256];
} drop;

static void watch_drop(node *self) {
    drop *seen = self->game->notes;
    const uint32_t side = self->number;
    if (!seen->ball[side] || rtk_is_replaying(self->world) || seen->ticks[side] == 256) return;
    seen->path[side][seen->ticks[side]++] = node_position(self, seen->ball[side]);
    const rtk_contact *contacts;
    for (uint32_t i = 0, count = rtk_contacts(self->world, &contacts); i < count; i++)
        if (contacts[i].phase == RTK_CONTACT_BEGIN &&
            (contacts[i].a == seen->ball[side] || contacts[i].b == seen->ball[side]) && seen->landings[side]++ == 0)
            seen->landed[side] = seen->ticks[side];
}

static void a_local_ball_falls_as_it_would_without_rollbacks(void **state) {
    match *game = *state;
    static drop seen;
    game->forces_rollbacks = true;
    game->notes = &seen;
    game->after_physics = watch_drop;
    const node *client = match_begin(game);
    rtk_entity_def def = crate_def("Local", vec3(5, 4, 0));
    def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.25f};
    def.velocity.x = 1;
    def.restitution = 0.4f;
    def.networked = false;
    for (int side = 0; side < 2; side++) seen.ball[side] = node_spawn(&game->nodes[side], &def);
    match_run(game, 5);
    assert_at_least(node_stats(client).rollbacks, 150);
    assert_between(seen.landed[0], 50, 60);
    assert_int_equal(seen.landed[1], seen.landed[0]);
    assert_int_equal(seen.landings[1], seen.landings[0]);
    assert_memory_equal(seen.path[0], seen.path[1], sizeof seen.path[0]);
}

static void a_replay_past_its_cap_shrinks_the_set_and_says_so(void **state) {
    match *game = *state;
    for (int i = 0; i < 24; i++) {
        const int row = i / 6;
        rtk_entity_def crate = crate_def("Spinner", vec3(0.6f * (float)(i % 6) - 1.5f, 1.6f, 0.6f * (float)row - 1));
        crate.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.2f};
        crate.gravity_scale = crate.angular_damping = 0;
        crate.angular_velocity.y = 3;
        match_add(game, &crate);
    }
    game->def.max_replay_work = 80;
    const node *client = match_begin(game);
    game->forces_rollbacks = true;
    match_run(game, 3);
    assert_mentions(node_last(client, RTK_EVENT_SET_SHRUNK)->text, "max_replay_work is 80");
    assert_between(node_stats(client).predicted, 2, 12);
}

static void steady_frames_with_rollbacks_allocate_nothing(void **state) {
    match *game = *state;
    static allocation_counts counts;
    const rtk_allocator allocator = counting_allocator(&counts);
    add_row(game, 5);
    game->def.allocator = &allocator;
    game->conditions = (rtk_conditions){.size = sizeof game->conditions, .rtt_ms = 150, .jitter_ms = 20, .loss_pct = 5};
    game->forces_rollbacks = true;
    game->before_tick = chase_crates;
    const node *client = match_begin(game);
    match_run(game, 20);
    const size_t before = counts.requests;
    const uint64_t rollbacks = node_stats(client).rollbacks;
    match_run(game, 20);
    assert_at_least(before, 10);
    assert_at_least(node_stats(client).rollbacks - rollbacks, 500);
    assert_int_equal(counts.requests, before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(pushing_five_crates_rolls_back_on_at_most_2_percent_of_snapshots),
        MATCH_TEST(grabbing_carrying_and_throwing_rolls_back_on_at_most_2_percent),
        MATCH_TEST(many_crates_sleep_on_the_client_within_a_second_and_stay_asleep),
        MATCH_TEST(jointed_bodies_in_different_packets_are_replayed_from_one_tick),
        MATCH_TEST(a_hit_that_only_one_side_makes_ends_as_the_server_has_it),
        MATCH_TEST(the_order_of_spawns_and_local_entities_leave_the_hashes_the_same),
        MATCH_TEST(a_local_ball_falls_as_it_would_without_rollbacks),
        MATCH_TEST(a_replay_past_its_cap_shrinks_the_set_and_says_so),
        MATCH_TEST(steady_frames_with_rollbacks_allocate_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Fields that are lists: declaring, writing, predicting, hiding and drawing them, and what a change costs. */
#include "support/match.h"
#include "world/schema.h"

enum { SLOTS = 500, FEW = 4, TAG_BYTES = 6 };

typedef struct bag {
    int32_t slots[SLOTS], coins[FEW], seeds[FEW];
    float heats[FEW], waits[FEW];
    rtk_quat turns[FEW];
    char tags[FEW][TAG_BYTES];
    rtk_entity held[FEW];
    uint32_t slot_count, coin_count, seed_count, heat_count, wait_count, turn_count, tag_count, held_count;
} bag;

static rtk_field_def list_def(const char *name, rtk_field_type type, size_t offset, uint32_t count, size_t length) {
    rtk_field_def def;
    rtk_field_def_init(&def, sizeof def, name, type, offset);
    def.count = count;
    def.length_offset = (uint32_t)length;
    return def;
}

#define LIST(items, type, count, length)                                                                               \
    list_def(#items, RTK_FIELD_##type, offsetof(bag, items), count, offsetof(bag, length))

static rtk_component bag_id;

static void declare_bag(rtk_schema *schema, uint32_t slots) {
    rtk_field_def defs[] = {LIST(slots, INT, slots, slot_count), LIST(coins, INT, FEW, coin_count),
                            LIST(seeds, INT, FEW, seed_count),   LIST(heats, FLOAT, FEW, heat_count),
                            LIST(tags, STRING, FEW, tag_count),  LIST(waits, TIMER, FEW, wait_count),
                            LIST(turns, QUAT, FEW, turn_count),  LIST(held, ENTITY, FEW, held_count)};
    defs[1].send = RTK_SEND_OWNER;
    defs[2].send = RTK_SEND_ONCE;
    defs[3].precision = 0.25f;
    defs[3].tolerance = 1;
    defs[3].min = 10;
    defs[3].max = 100;
    defs[4].capacity = TAG_BYTES;
    assert_ok(rtk_schema_add_component(schema, "Bag", sizeof(bag), &bag_id, NULL));
    for (size_t i = 0; i < sizeof defs / sizeof *defs; i++)
        assert_ok(rtk_schema_add_field(schema, bag_id, &defs[i], NULL));
}

static int setup(void **state) {
    const int result = match_setup(state);
    declare_bag(((match *)*state)->schema, SLOTS);
    return result;
}

#define LIST_TEST(test) cmocka_unit_test_setup_teardown(test, setup, match_teardown)

static bag bag_of(const node *reader, rtk_entity entity) {
    bag read = {0};
    assert_ok(rtk_get(reader->world, entity, bag_id, &read));
    return read;
}

static rtk_entity spawn_chest(node *server, const char *name, const bag *contents) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = name;
    def.networked = def.placeless = true;
    const rtk_entity chest = node_spawn(server, &def);
    if (contents) assert_ok(rtk_set(server->world, chest, bag_id, contents));
    return chest;
}

static bag full_bag(void) {
    bag full = {.slot_count = SLOTS};
    for (uint32_t i = 0; i < SLOTS; i++) full.slots[i] = (int32_t)(i * 2654435761U >> 1);
    return full;
}

static void assert_refused(rtk_schema *schema, rtk_component to, rtk_field_def def, const char *cause) {
    rtk_error error;
    assert_int_not_equal(rtk_schema_add_field(schema, to, &def, &error), RTK_OK);
    assert_mentions(error.message, cause);
}

static void a_list_that_is_declared_wrongly_is_refused_by_name(void **state) {
    rtk_schema *schema = ((match *)*state)->schema;
    rtk_component box;
    assert_ok(rtk_schema_add_component(schema, "Box", 4000, &box, NULL));
    rtk_field_def def;
    rtk_field_def_init(&def, sizeof def, "a", RTK_FIELD_INT, 4);
    def.count = 4;
    assert_refused(schema, box, def, "Box.a is a list, and needs a length_offset");
    def.length_offset = 16;
    assert_refused(schema, box, def, "Box.a is a list, and needs a length_offset");
    def.length_offset = 0;
    assert_ok(rtk_schema_add_field(schema, box, &def, NULL));
    assert_refused(schema, box, list_def("b", RTK_FIELD_INT, 24, 4, 0), "Box.b overlaps Box.a");
    assert_refused(schema, box, list_def("b", RTK_FIELD_INT, 24, 4, 16), "Box.b overlaps Box.a");
    assert_refused(schema, box, list_def("b", RTK_FIELD_INT, 0, 0, 0), "Box.b overlaps Box.a");
    assert_refused(schema, box, list_def("b", RTK_FIELD_INT, 3990, 4, 20), "Box.b lies outside");
    assert_refused(schema, box, list_def("b", RTK_FIELD_INT, 24, 300, 20), "3072 bytes in all; it takes 1204");
    assert_refused(schema, box, list_def("b", RTK_FIELD_INT, 24, UINT32_MAX, 20), "Box.b needs a count of at most 767");
    assert_refused(schema, RTK_INPUT, list_def("b", RTK_FIELD_BUTTON, 0, 2, 4), "can't be a list");
    assert_int_equal(rtk_schema_field(schema, box, 0)->count, 4);
    assert_null(rtk_schema_field(schema, box, 1));
}

static void a_refused_list_changes_nothing(void **state) {
    node *server = match_serve(*state, RTK_SERVER);
    const rtk_entity chest = spawn_chest(server, "Chest", &(bag){.heats = {20.1f, NAN}, .heat_count = 1});
    const uint64_t hash = rtk_state_hash(server->world);
    assert_int_equal(rtk_set(server->world, chest, bag_id, &(bag){.coin_count = 1, .wait_count = 5}), RTK_INVALID);
    assert_mentions(rtk_last_error(server->world)->message, "Bag.waits has 5 items; use at most 4");
    assert_int_equal(rtk_set(server->world, chest, bag_id, &(bag){.heats = {50, 9}, .heat_count = 2}), RTK_INVALID);
    assert_mentions(rtk_last_error(server->world)->message, "Bag.heats[2] is 9; use 10 to 100");
    assert_int_equal(rtk_state_hash(server->world), hash);
    assert_near(bag_of(server, chest).heats[0], 20, 0);
    assert_near(bag_of(server, chest).heats[1], 0, 0);
}

static void the_state_hash_goes_by_order_and_length(void **state) {
    node *server = match_serve(*state, RTK_SERVER);
    const rtk_entity chest = spawn_chest(server, "Chest", &(bag){.coins = {1, 2}, .coin_count = 2});
    const uint64_t hash = rtk_state_hash(server->world);
    assert_ok(rtk_set(server->world, chest, bag_id, &(bag){.coins = {2, 1}, .coin_count = 2}));
    assert_int_not_equal(rtk_state_hash(server->world), hash);
    assert_ok(rtk_set(server->world, chest, bag_id, &(bag){.coins = {1, 2}, .coin_count = 3}));
    assert_int_not_equal(rtk_state_hash(server->world), hash);
    assert_ok(rtk_set(server->world, chest, bag_id, &(bag){.coins = {1, 2, 3}, .coin_count = 2}));
    assert_int_equal(rtk_state_hash(server->world), hash);
}

static void a_late_joiner_gets_each_list_by_its_send_rule(void **state) {
    match *game = *state;
    node *owner = match_begin(game), *server = &game->nodes[0];
    bag given = full_bag();
    given.coin_count = given.seed_count = given.tag_count = given.wait_count = given.turn_count = 2;
    given.coins[1] = given.seeds[1] = 7;
    given.waits[1] = 60;
    given.turns[0].w = given.turns[1].y = 1;
    memcpy(given.tags[1], "sword", TAG_BYTES);
    const rtk_entity chest = spawn_chest(server, "Chest", &given);
    assert_ok(rtk_set_owner(server->world, chest, 1));
    match_run(game, 1);
    given.seed_count = 3;
    assert_ok(rtk_set(server->world, chest, bag_id, &given));
    game->conditions.loss_pct = 10;
    const node *late = match_join(game);
    match_run(game, 3);
    const bag own = bag_of(owner, node_find(owner, "Chest")), seen = bag_of(late, node_find(late, "Chest"));
    assert_memory_equal(seen.slots, given.slots, sizeof given.slots);
    assert_string_equal(seen.tags[1], "sword");
    assert_near(seen.turns[1].y, 1, 0);
    assert_between(seen.waits[1], 54, 57.5);
    assert_true(own.coin_count == 2 && own.coins[1] == 7 && seen.coin_count == 0 && seen.coins[1] == 0);
    assert_true(own.seed_count == 2 && own.seeds[1] == 7 && seen.seed_count == 3);
}

static void peers_whose_counts_differ_are_told_which(void **state) {
    match *game = *state;
    match_serve(game, RTK_SERVER);
    void *other_state;
    assert_int_equal(match_setup(&other_state), 0);
    match *other = other_state;
    declare_bag(other->schema, 20);
    rtk_error error;
    assert_int_equal(schema_compare(game->schema, other->schema, &error), RTK_MISMATCH);
    assert_mentions(error.message, "Bag.slots has count 500 on the server, and count 20 on the client");
    match_teardown(&other_state);
}

static uint64_t snapshot_bytes(const node *client) {
    rtk_peer_stats stats;
    rtk_get_peer_stats(client->peer, &stats, sizeof stats);
    return stats.snapshot_bytes;
}

static uint64_t bag_bytes(const node *client) {
    const char *name;
    uint64_t bytes = 0;
    for (uint32_t i = 0; rtk_get_bytes_by_kind(client->peer, i, &name, &bytes); i++)
        if (strcmp(name, "Bag") == 0) return bytes;
    return 0;
}

/* A change is in each snapshot until one is acknowledged, so a short round trip shows the cost of one copy. */
static void measure_changes(match *game, bool is_predicted) {
    enum { CHANGES = 20 };
    game->conditions.rtt_ms = 1;
    game->def.send_rate = 8;
    node *client = match_begin(game), *server = &game->nodes[0];
    bag contents = full_bag();
    const rtk_entity holder = is_predicted ? node_avatar(server, client) : spawn_chest(server, "Chest", NULL);
    assert_ok(rtk_set(server->world, holder, bag_id, &contents));
    match_run(game, 3);
    const uint64_t before = bag_bytes(client), all_before = snapshot_bytes(client);
    for (size_t i = 0; i < CHANGES; i++) {
        contents.slots[25 * i + 24] += 3;
        assert_ok(rtk_set(server->world, holder, bag_id, &contents));
        match_run(game, 0.5);
    }
    const double each = (double)(bag_bytes(client) - before) / CHANGES;
    print_message("one item of %d: %.1f bytes; all snapshots meanwhile: %.1f\n", SLOTS, each,
                  (double)(snapshot_bytes(client) - all_before) / CHANGES);
    assert_between(each, 1, is_predicted ? 16 : 8);
    const bag seen = bag_of(client, is_predicted ? node_avatar(client, client) : node_find(client, "Chest"));
    assert_memory_equal(seen.slots, contents.slots, sizeof contents.slots);
}

static void changing_one_item_of_a_long_list_costs_a_few_bytes(void **state) { measure_changes(*state, false); }
static void and_so_it_does_in_the_predicted_set(void **state) { measure_changes(*state, true); }

/* Each press spawns a shot, which takes the place of the oldest in the player's lists. */
static void keep_shots(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        if (!rtk_pressed(self->world, it.entity, "fire")) continue;
        bag kept = {0};
        if (rtk_has(self->world, it.entity, bag_id)) kept = bag_of(self, it.entity);
        if (kept.held_count == FEW) {
            assert_ok(rtk_despawn(self->world, kept.held[0]));
            memmove(kept.held, kept.held + 1, --kept.held_count * sizeof *kept.held);
        }
        rtk_entity_def def = crate_def("Shot", vec3(20 + 2 * (float)kept.slot_count, 0.25f, 0));
        def.owner = rtk_owner(self->world, it.entity);
        kept.waits[kept.held_count] = 0.3f;
        kept.held[kept.held_count++] = node_spawn(self, &def);
        kept.wait_count = kept.coin_count = kept.held_count;
        kept.slots[kept.slot_count++] = ++kept.coins[0];
        assert_ok(rtk_set(self->world, it.entity, bag_id, &kept));
    }
}

static void press_in_turns(node *player, int times) {
    for (int i = 0; i < 2 * times; i++) {
        player->input.fire = i % 2 == 0;
        match_run(player->game, 0.1);
    }
    match_run(player->game, 1);
}

static void a_lone_player_predicts_lists_of_its_own_spawns_without_a_rollback(void **state) {
    match *game = *state;
    game->step = keep_shots;
    game->conditions.rtt_ms = 150;
    node *client = match_begin(game), *server = &game->nodes[0];
    press_in_turns(client, 10);
    const bag ours = bag_of(client, node_avatar(client, client)), theirs = bag_of(server, node_avatar(server, client));
    assert_true(ours.slot_count == 10 && ours.slots[9] == 10 && ours.held_count == FEW);
    for (int i = 0; i < FEW; i++) {
        assert_int_not_equal(rtk_network_id(client->world, ours.held[i]), 0);
        assert_int_equal(rtk_network_id(client->world, ours.held[i]), rtk_network_id(server->world, theirs.held[i]));
    }
    assert_int_equal(node_stats(client).rollbacks, 0);
}

static void lists_replay_bit_for_bit(void **state) {
    match *game = *state;
    game->step = keep_shots;
    game->def.check_rollback = true;
    node *host = match_serve(game, RTK_HOST);
    press_in_turns(host, 8);
    assert_int_equal(bag_of(host, node_avatar(host, host)).slot_count, 8);
    assert_int_equal(host->counts[RTK_EVENT_VIOLATION], 0);
}

static void assert_explained(node *client, const bag *truth, const char *field, const char *ours, const char *theirs) {
    node *server = &client->game->nodes[0];
    assert_ok(rtk_set(server->world, node_avatar(server, client), bag_id, truth));
    match_run(client->game, 1);
    const rtk_rollback *told = &node_last(client, RTK_EVENT_ROLLBACK)->rollback;
    assert_string_equal(told->field, field);
    assert_string_equal(told->predicted, ours);
    assert_string_equal(told->server, theirs);
}

static void a_rollback_names_the_item_that_is_past_its_tolerance(void **state) {
    node *client = match_begin(*state);
    assert_explained(client, &(bag){.heats = {20, 30}, .heat_count = 2}, "Bag", "absent", "present");
    assert_explained(client, &(bag){.heats = {20, 30, 40}, .heat_count = 3}, "Bag.heats", "a list of 2", "a list of 3");
    assert_explained(client, &(bag){.heats = {20.5f, 30, 45}, .heat_count = 3}, "Bag.heats[3]", "40", "45");
}

static bool hides_spies(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user) {
    (void)client;
    (void)user;
    return strcmp(rtk_name(world, entity), "Spy") != 0;
}

static void an_item_is_pending_while_hidden_and_null_once_gone(void **state) {
    match *game = *state;
    game->def.can_see = hides_spies;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity gem = spawn_chest(server, "Gem", NULL), spy = spawn_chest(server, "Spy", NULL);
    const rtk_entity chest = spawn_chest(server, "Chest", &(bag){.held = {gem, spy}, .held_count = 2});
    match_run(game, 1);
    bag seen = bag_of(client, node_find(client, "Chest"));
    assert_true(seen.held[0] == node_find(client, "Gem") && seen.held[1] == RTK_PENDING);

    /* A pending item that moves up must not become the entity that had its new place. */
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    const rtk_entity copy = node_spawn(client, &def);
    assert_ok(rtk_set(client->world, copy, bag_id, &(bag){.held = {seen.held[0]}, .held_count = 1}));
    assert_ok(rtk_set(client->world, copy, bag_id, &(bag){.held = {RTK_PENDING}, .held_count = 1}));
    assert_int_equal(bag_of(client, copy).held[0], 0);

    assert_ok(rtk_despawn(server->world, gem));
    assert_ok(rtk_despawn(server->world, spy));
    match_run(game, 8);
    seen = bag_of(client, node_find(client, "Chest"));
    assert_true(seen.held_count == 2 && seen.held[0] == 0 && seen.held[1] == 0);
    assert_true(bag_of(server, chest).held_count == 2 && bag_of(server, chest).held[0] == 0);
}

static void drop_first_held(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        if (!rtk_pressed(self->world, it.entity, "fire")) continue;
        bag kept = bag_of(self, it.entity);
        memmove(kept.held, kept.held + 1, --kept.held_count * sizeof *kept.held);
        assert_ok(rtk_set(self->world, it.entity, bag_id, &kept));
    }
}

static void a_pending_item_can_be_moved_within_its_list(void **state) {
    match *game = *state;
    game->def.can_see = hides_spies;
    game->step = drop_first_held;
    node *client = match_begin(game), *server = &game->nodes[0];
    const bag given = {.held = {spawn_chest(server, "Gem", NULL), spawn_chest(server, "Spy", NULL)}, .held_count = 2};
    assert_ok(rtk_set(server->world, node_avatar(server, client), bag_id, &given));
    match_run(game, 1);
    const uint64_t rollbacks = node_stats(client).rollbacks;
    press_in_turns(client, 1);
    const bag kept = bag_of(client, node_avatar(client, client));
    assert_true(kept.held_count == 1 && kept.held[0] == RTK_PENDING);
    assert_int_equal(node_stats(client).rollbacks, rollbacks);
}

/* Returns in how many frames the last item was drawn strictly between `low` and `high`. */
static int frames_between(node *client, rtk_entity seen, float low, float high) {
    int between = 0;
    for (int frame = 0; frame < 60; frame++, match_run(client->game, 1.0 / 60)) {
        bag drawn;
        assert_ok(rtk_get_drawn(client->peer, seen, bag_id, &drawn));
        const float last = drawn.heats[drawn.heat_count - 1];
        assert_between(last, low, high);
        between += last > low && last < high;
    }
    return between;
}

static void items_blend_but_a_new_one_is_drawn_as_it_is(void **state) {
    match *game = *state;
    game->def.send_rate = 8;
    node *client = match_begin(game), *server = &game->nodes[0];
    const bag first = {.heats = {20}, .heat_count = 1};
    const rtk_entity holders[] = {spawn_chest(server, "Chest", &first), node_avatar(server, client)};
    assert_ok(rtk_set(server->world, holders[1], bag_id, &first));
    match_run(game, 1);
    const rtk_entity seen[] = {node_find(client, "Chest"), node_avatar(client, client)};
    for (int i = 0; i < 2; i++) {
        assert_ok(rtk_set(server->world, holders[i], bag_id, &(bag){.heats = {40}, .heat_count = 1}));
        assert_at_least(frames_between(client, seen[i], 20, 40), 3);
        match_run(game, 3);
        assert_ok(rtk_set(server->world, holders[i], bag_id, &(bag){.heats = {40, 90}, .heat_count = 2}));
        assert_int_equal(frames_between(client, seen[i], 40, 90), 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        LIST_TEST(a_list_that_is_declared_wrongly_is_refused_by_name),
        LIST_TEST(a_refused_list_changes_nothing),
        LIST_TEST(the_state_hash_goes_by_order_and_length),
        LIST_TEST(a_late_joiner_gets_each_list_by_its_send_rule),
        LIST_TEST(peers_whose_counts_differ_are_told_which),
        LIST_TEST(changing_one_item_of_a_long_list_costs_a_few_bytes),
        LIST_TEST(and_so_it_does_in_the_predicted_set),
        LIST_TEST(a_lone_player_predicts_lists_of_its_own_spawns_without_a_rollback),
        LIST_TEST(lists_replay_bit_for_bit),
        LIST_TEST(a_rollback_names_the_item_that_is_past_its_tolerance),
        LIST_TEST(an_item_is_pending_while_hidden_and_null_once_gone),
        LIST_TEST(a_pending_item_can_be_moved_within_its_list),
        LIST_TEST(items_blend_but_a_new_one_is_drawn_as_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

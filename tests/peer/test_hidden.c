/* What a room or the game's rule hides never reaches the client, by any path. */
#include "peer/client/client.h"
#include "support/match.h"
#include "world/state.h"

/* Hides from every client what has a negative `count`. */
static bool hides_the_negative(rtk_world *world, rtk_client_id client, rtk_entity subject, void *user) {
    (void)client;
    tally value = {0};
    (void)rtk_get(world, subject, ((node *)user)->game->tally, &value);
    return value.count >= 0;
}

static node *begin(match *game) {
    game->def.can_see = hides_the_negative;
    return match_begin(game);
}

static void set_hidden(node *server, rtk_entity subject, bool hidden) {
    node_set_tally(server, subject, (tally){.count = -hidden});
    assert_ok(rtk_refresh_interest(server->peer, 0, subject));
}

static rtk_entity spawn_post(node *server, const char *name, rtk_entity parent, rtk_vec3 position) {
    rtk_entity_def def = crate_def(name, position);
    def.body = RTK_BODY_STATIC;
    def.parent = parent;
    return node_spawn(server, &def);
}

/* Also for a moment, and also before it is shown. */
static bool has_heard_of(const node *client, const char *name) {
    FOR_EACH_ENTITY (each, client->world->entities)
        if (strcmp(each->blueprint.name, name) == 0) return true;
    return false;
}

static void a_child_is_judged_by_its_own_room_and_rule_and_hides_its_children(void **state) {
    match *game = *state;
    node *client = begin(game), *server = game->nodes;
    const rtk_entity avatar = node_avatar(server, client), post = spawn_post(server, "Post", 0, vec3(9, 1, 0));
    const rtk_entity by_rule = spawn_post(server, "ByRule", post, vec3(0, 1, 0));
    const rtk_entity by_room = spawn_post(server, "ByRoom", avatar, vec3_zero());
    spawn_post(server, "Grandchild", by_rule, vec3(0, 1, 0));
    spawn_post(server, "Open", post, vec3(1, 0, 0));
    set_hidden(server, by_rule, true);
    assert_ok(rtk_set_room(server->world, by_room, 5));
    match_run(game, 1);
    assert_true(rtk_find(client->world, "Open"));
    assert_false(has_heard_of(client, "ByRule") || has_heard_of(client, "ByRoom") ||
                 has_heard_of(client, "Grandchild"));

    set_hidden(server, by_rule, false);
    match_run(game, 1);
    assert_true(rtk_find(client->world, "ByRule") && rtk_find(client->world, "Grandchild"));
    assert_ok(rtk_set_parent(server->world, by_rule, by_room));
    match_run(game, 1);
    assert_false(rtk_find(client->world, "ByRule") || rtk_find(client->world, "Grandchild"));
}

static void owning_a_child_shows_its_ancestors_but_not_their_other_children(void **state) {
    match *game = *state;
    node *client = begin(game), *server = game->nodes;
    const rtk_entity vault = spawn_post(server, "Vault", 0, vec3(9, 1, 0));
    set_hidden(server, vault, true);
    spawn_post(server, "Theirs", vault, vec3(0, 1, 0));
    assert_ok(rtk_set_owner(server->world, spawn_post(server, "Mine", vault, vec3(1, 0, 0)), 1));
    match_run(game, 1);
    assert_near(node_position(client, node_find(client, "Mine")).x, 10, 0.01);
    assert_false(has_heard_of(client, "Theirs"));
}

static entity_ref ref_in_tally(const node *self, rtk_entity holder) {
    const component *kind = schema_component(self->world->schema, self->game->tally);
    const int32_t *words = record_words(world_entity(self->world, holder)->state, self->world->schema, kind->slot);
    return (entity_ref)words[component_field(kind, "other")->first_word];
}

/* One holder goes in shared chunks and never changes, and the other in the predicted set. */
static void a_field_or_joint_names_an_entity_only_while_it_is_seen(void **state) {
    match *game = *state;
    game->conditions.loss_pct = 10;
    node *client = begin(game), *server = game->nodes;
    const rtk_entity spy = spawn_post(server, "Spy", 0, vec3(0, 9, 0));
    const rtk_entity holders[] = {spawn_post(server, "Turret", 0, vec3(9, 1, 0)), node_avatar(server, client)};
    rtk_joint_def joint;
    rtk_joint_def_init(&joint, sizeof joint);
    joint.b = spy;
    for (int i = 0; i < 2; i++) {
        node_set_tally(server, holders[i], (tally){.other = spy});
        assert_ok(rtk_set_joint(server->world, holders[i], &joint));
    }
    for (int turn = 0; turn < 4; turn++) {
        const bool hidden = turn % 2 == 0;
        set_hidden(server, spy, hidden);
        match_run(game, 2);
        const rtk_entity copies[] = {node_find(client, "Turret"), node_avatar(client, client)};
        for (int i = 0; i < 2; i++) {
            assert_int_equal(node_tally(client, copies[i]).other, hidden ? RTK_PENDING : node_find(client, "Spy"));
            assert_int_equal(ref_in_tally(client, copies[i]) == REF_HIDDEN, hidden);
            assert_int_equal(rtk_get_joint(client->world, copies[i], &joint, sizeof joint) == RTK_OK, !hidden);
        }
    }
    assert_converges(game);
}

/* Clients that hold most of the world, and the same of what has lately changed, share their chunks. */
static void two_clients_get_one_record_each_in_their_own_way(void **state) {
    match *game = *state;
    node *server = match_serve(game, RTK_SERVER), *inside = match_join(game), *outside = match_join(game);
    const rtk_entity turret = spawn_post(server, "Turret", 0, vec3(9, 1, 0));
    const rtk_entity spy = spawn_post(server, "Spy", 0, vec3(0, 9, 0));
    for (int i = 0; i < 40; i++) spawn_post(server, "Post", 0, vec3(20, 1, (float)i));
    assert_ok(rtk_set_room(server->world, spy, 5));
    assert_ok(rtk_set_client_room(server->peer, 1, 5));
    match_run(game, 8);
    for (int turn = 0; turn < 6; turn++) {
        const bool names = turn % 2;
        node_set_tally(server, turret, (tally){.other = names ? spy : 0});
        match_run(game, 0.7);
        assert_int_equal(node_tally(inside, node_find(inside, "Turret")).other, names ? node_find(inside, "Spy") : 0);
        assert_int_equal(ref_in_tally(outside, node_find(outside, "Turret")), names ? REF_HIDDEN : 0);
    }
}

static void spawn_once(node *self) {
    if (self->number == 0 && !rtk_find(self->world, "Shot")) node_spawn(self, self->game->notes);
}

static void a_spawn_does_not_name_its_hidden_spawner(void **state) {
    match *game = *state;
    node *client = begin(game), *server = game->nodes;
    rtk_entity_def shot = crate_def("Shot", vec3(9, 1, 0));
    shot.spawner = spawn_post(server, "Spy", 0, vec3(0, 9, 0));
    set_hidden(server, shot.spawner, true);
    game->notes = &shot;
    game->step = spawn_once;
    match_run(game, 1);
    assert_int_equal(world_entity(client->world, node_find(client, "Shot"))->key.spawner, REF_HIDDEN);
}

/* Each source is despawned in the tick of its effect. "Brief" ones never reach a snapshot. */
static void pop_all(node *self) {
    rtk_world *world = self->world;
    if (self->number != 0 || !rtk_find(world, "Open")) return;
    for (int32_t count = -1; count <= 0; count++)
        node_set_tally(self, spawn_post(self, count ? "BriefHidden" : "BriefOpen", 0, vec3(9, 1, 0)),
                       (tally){.count = count});
    const char *const names[] = {"Open", "Hidden", "HiddenChild", "BriefOpen", "BriefHidden", "Elsewhere"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_ok(rtk_effect(world, names[i], node_find(self, names[i]), vec3_zero(), 1));
        assert_ok(rtk_despawn(world, node_find(self, names[i])));
    }
}

static void the_last_effect_of_a_hidden_source_is_not_heard(void **state) {
    match *game = *state;
    rtk_entity_def scenery = crate_def("Elsewhere", vec3(0, 1, 30));
    scenery.networked = false;
    scenery.room = 5;
    match_add(game, &scenery);
    node *client = begin(game), *server = game->nodes;
    spawn_post(server, "Open", 0, vec3(9, 1, 0));
    set_hidden(server, spawn_post(server, "Hidden", 0, vec3(9, 1, 0)), true);
    set_hidden(server, spawn_post(server, "HiddenChild", node_avatar(server, client), vec3_zero()), true);
    match_run(game, 1);
    game->step = pop_all;
    match_run(game, 1);
    assert_int_equal(client->counts[RTK_EVENT_EFFECT_START], 2);
    for (uint32_t i = 0; i < client->event_count; i++)
        if (client->events[i].event.type == RTK_EVENT_EFFECT_START) assert_mentions(client->events[i].text, "Open");
}

static void what_a_hidden_player_owns_does_not_carry_their_input(void **state) {
    match *game = *state;
    game->no_rolling = true;
    node *watcher = begin(game), *server = game->nodes, *spy = match_join(game);
    rtk_entity_def drone = crate_def("Drone", vec3(9, 1, 0));
    drone.view = RTK_VIEW_PREDICTED;
    drone.owner = 2;
    node_spawn(server, &drone);
    spy->input.move.x = 1;
    for (int hidden = 0; hidden < 2; hidden++) {
        set_hidden(server, node_avatar(server, spy), hidden);
        match_run(game, 1.5);
        const pad *input = rtk_input_of(watcher->world, node_find(watcher, "Drone"));
        assert_near(input->move.x, hidden ? 0 : 1, 0);
    }
}

typedef struct shots {
    rtk_entity hit_on[2]; /* By node. */
} shots;

static void shoot_along_z(node *self) {
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.origin = vec3(0, 1, 2);
    query.translation = vec3(0, 0, 30);
    rtk_hit hit;
    if (rtk_cast_as_seen(self->world, rtk_avatar(self->world, 1), &query, &hit) == RTK_OK)
        ((shots *)self->game->notes)->hit_on[self->number] = hit.collider;
}

static void assert_both_hit(const match *game, const char *name) {
    for (int i = 0; i < 2; i++)
        assert_string_equal(rtk_name(game->nodes[i].world, ((shots *)game->notes)->hit_on[i]), name);
}

static void a_shot_passes_through_what_its_player_did_not_see(void **state) {
    match *game = *state;
    shots taken = {{0}};
    game->notes = &taken;
    game->step = shoot_along_z;
    begin(game);
    node *server = game->nodes;
    const rtk_entity target = spawn_post(server, "Target", 0, vec3(0, 1, 20));
    const rtk_entity ducker = spawn_post(server, "Ducker", 0, vec3(0, 1, 15));
    set_hidden(server, spawn_post(server, "Spy", 0, vec3(0, 1, 5)), true);
    set_hidden(server, spawn_post(server, "Shield", target, vec3(0, 0, -10)), true);
    assert_ok(rtk_set_room(server->world, spawn_post(server, "Elsewhere", 0, vec3(0, 1, 7)), 5));
    match_run(game, 4);
    assert_both_hit(game, "Ducker");
    /* The player still draws it for a round trip and more. */
    set_hidden(server, ducker, true);
    match_run(game, 0.08);
    assert_string_equal(rtk_name(server->world, taken.hit_on[0]), "Ducker");
    match_run(game, 1);
    assert_both_hit(game, "Target");
}

/* The client would resolve the name, since it still holds the entity. */
static void an_rpc_does_not_name_a_hidden_entity(void **state) {
    match *game = *state;
    node *client = begin(game), *server = game->nodes;
    const rtk_entity spy = spawn_post(server, "Spy", 0, vec3(9, 1, 0));
    for (int hidden = 0; hidden < 2; hidden++) {
        set_hidden(server, spy, hidden);
        assert_ok(node_rpc(server, "look", spy));
        match_run(game, 1);
        assert_int_equal(client->counts[RTK_EVENT_RPC], hidden + 1);
        assert_int_equal(node_last(client, RTK_EVENT_RPC)->first_named == 0, hidden);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_child_is_judged_by_its_own_room_and_rule_and_hides_its_children),
        MATCH_TEST(owning_a_child_shows_its_ancestors_but_not_their_other_children),
        MATCH_TEST(a_field_or_joint_names_an_entity_only_while_it_is_seen),
        MATCH_TEST(two_clients_get_one_record_each_in_their_own_way),
        MATCH_TEST(a_spawn_does_not_name_its_hidden_spawner),
        MATCH_TEST(the_last_effect_of_a_hidden_source_is_not_heard),
        MATCH_TEST(what_a_hidden_player_owns_does_not_carry_their_input),
        MATCH_TEST(a_shot_passes_through_what_its_player_did_not_see),
        MATCH_TEST(an_rpc_does_not_name_a_hidden_entity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

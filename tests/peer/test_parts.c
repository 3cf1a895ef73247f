/* Prefabs of several entities. The "Chain" is a head with four links behind it along +X, and a lamp on the last. */
#include "support/match.h"

#include <stdio.h>

enum { LINKS = 4, PARTS = LINKS + 1 };
static const float PITCH_METRES = 0.6f;
static const char *const NAMES[PARTS] = {"Link1", "Link2", "Link3", "Link4", "Lamp"};

static void add_links(match *game, const char *prefab, float pitch) {
    rtk_joint_def joint;
    rtk_joint_def_init(&joint, sizeof joint);
    joint.kind = RTK_JOINT_BALL;
    joint.anchor_a.x = -pitch / 2;
    for (uint32_t i = 0; i < LINKS; i++) {
        rtk_entity_def link = crate_def(NAMES[i], vec3(pitch * (float)(i + 1), 0, 0));
        joint.b = rtk_scene_part(i);
        link.joint = &joint;
        assert_ok(rtk_scene_add_part(match_scene(game), prefab, &link, NULL));
    }
    rtk_entity_def lamp = crate_def("Lamp", vec3(0, 0.3f, 0));
    lamp.body = RTK_BODY_NONE;
    lamp.shape.size = vec3(0.1f, 0.1f, 0.1f);
    lamp.parent = rtk_scene_part(LINKS);
    assert_ok(rtk_scene_add_part(match_scene(game), prefab, &lamp, NULL));
}

static void add_chain(match *game, float pitch) {
    rtk_entity_def head = crate_def(NULL, vec3(0, 0.25f, 5));
    head.components = &(rtk_component_value){game->tally, &(tally){.other = rtk_scene_part(PARTS)}};
    head.component_count = 1;
    assert_ok(rtk_scene_add_prefab(match_scene(game), "Chain", &head, NULL));
    add_links(game, "Chain", pitch);
}

static rtk_entity_def chain_def(const node *self) {
    rtk_entity_def def;
    assert_ok(rtk_prefab_def(self->world, "Chain", &def, sizeof def));
    return def;
}

static rtk_entity spawn_chain(node *self, rtk_vec3 position) {
    rtk_entity_def def = chain_def(self);
    def.position = position;
    return node_spawn(self, &def);
}

static uint32_t count_members(const node *self) {
    uint32_t count = rtk_find(self->world, "Chain") != 0;
    for (int i = 0; i < PARTS; i++) count += rtk_find(self->world, NAMES[i]) != 0;
    return count;
}

static void assert_linked(const node *self, rtk_entity whole) {
    rtk_entity before = whole;
    uint32_t count = 0;
    for (rtk_iter it = rtk_parts(self->world, whole); rtk_next(&it); before = it.entity, count++) {
        assert_int_equal(rtk_part(self->world, before, NAMES[count]), it.entity);
        assert_int_equal(rtk_whole(self->world, it.entity), whole);
        rtk_joint_def joint = {.b = rtk_parent(self->world, it.entity)};
        if (count < LINKS) assert_ok(rtk_get_joint(self->world, it.entity, &joint, sizeof joint));
        assert_int_equal(joint.b, before);
    }
    assert_int_equal(count, PARTS);
    assert_int_equal(rtk_whole(self->world, whole), whole);
    assert_int_equal(rtk_part(self->world, whole, "Link9"), 0);
}

static void parts_take_the_pose_and_velocity_of_their_spawn(void **state) {
    match *game = *state;
    add_chain(game, PITCH_METRES);
    node *server = match_serve(game, RTK_SERVER);
    rtk_entity_def def = chain_def(server);
    def.position = vec3(10, 20, 30);
    def.rotation = rtk_quat_from_vector(vec3(0, (float)PI / 2, 0));
    def.velocity = vec3(1, 2, 3);
    def.angular_velocity = vec3(0, 2, 0);
    const rtk_entity first = node_spawn(server, &def), second = spawn_chain(server, vec3(0, 5, 0));
    assert_linked(server, first);
    assert_linked(server, second);
    assert_int_equal(node_tally(server, second).other, rtk_part(server->world, second, "Lamp"));
    const rtk_motion last = rtk_get_motion(server->world, rtk_part(server->world, first, "Link4"));
    assert_vec3_near(last.position, vec3(10, 20, 30 - 2.4f), 1e-4);
    assert_vec3_near(last.velocity, vec3(1 - 2 * 2.4f, 2, 3), 1e-4);
    assert_vec3_near(last.angular_velocity, vec3(0, 2, 0), 1e-6);
    assert_at_most(quat_angle_between(last.rotation, def.rotation), 1e-3);
    assert_vec3_near(node_position(server, rtk_part(server->world, first, "Lamp")), vec3(10, 20.3f, 27.6f), 1e-4);

    assert_ok(rtk_teleport(server->world, first, vec3(0, 20, 0)));
    assert_vec3_near(node_position(server, rtk_part(server->world, first, "Lamp")), vec3(0, 20.3f, -2.4f), 1e-4);
    assert_ok(rtk_despawn(server->world, rtk_part(server->world, first, "Link2")));
    assert_true(rtk_part(server->world, first, "Link3") && !rtk_part(server->world, first, "Link2"));
    assert_ok(rtk_despawn(server->world, first));
    assert_linked(server, second);
    assert_ok(rtk_despawn(server->world, second));
    assert_int_equal(count_members(server), 0);
}

typedef struct throws {
    rtk_tick thrown_at, life_ticks;
    bool server_refuses;
} throws;

static void throw_chains(node *self) {
    throws *notes = self->game->notes;
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        if (!rtk_pressed(self->world, it.entity, "fire") || (notes->server_refuses && self->number == 0)) continue;
        rtk_entity_def def = chain_def(self);
        def.position = vec3(2, 0.6f, 2);
        def.velocity = vec3(3, -1, 2);
        def.angular_velocity = vec3(1, 2, 1);
        node_spawn(self, &def);
        notes->thrown_at = rtk_current_tick(self->world);
    }
    if (notes->life_ticks && rtk_current_tick(self->world) == notes->thrown_at + notes->life_ticks)
        (void)rtk_despawn(self->world, rtk_find(self->world, "Chain"));
}

static void assert_all_or_none(node *self) {
    const uint32_t count = count_members(self);
    if (count) assert_int_equal(count, PARTS + 1);
}

static node *begin_throwing(match *game, throws *notes) {
    add_chain(game, PITCH_METRES);
    game->notes = notes;
    game->step = throw_chains;
    game->after_frame = assert_all_or_none;
    game->conditions.rtt_ms = 150;
    game->def.check_rollback = true;
    return match_begin(game);
}

static void tap(match *game, node *client) {
    client->input.fire = true;
    match_run(game, 0.05);
    client->input.fire = false;
}

static void a_predicted_spawn_matches_part_for_part_without_a_rollback(void **state) {
    match *game = *state;
    node *client = begin_throwing(game, &(throws){0}), *server = &game->nodes[0];
    tap(game, client);
    const rtk_entity whole = node_find(client, "Chain");
    assert_linked(client, whole);
    rtk_entity predicted[PARTS];
    for (int i = 0; i < PARTS; i++) predicted[i] = rtk_part(client->world, whole, NAMES[i]);
    assert_int_equal(rtk_network_id(client->world, predicted[0]), 0);
    match_run(game, 4);
    assert_linked(client, whole);
    for (int i = 0; i < PARTS; i++)
        assert_int_equal(rtk_network_id(client->world, predicted[i]),
                         rtk_network_id(server->world, node_find(server, NAMES[i])));
    assert_int_equal(node_stats(client).rollbacks, 0);

    const node *late = match_join(game);
    match_run(game, 1);
    assert_linked(late, node_find(late, "Chain"));
    assert_converges(game);
}

static void a_predicted_despawn_takes_every_part_without_a_rollback(void **state) {
    match *game = *state;
    throws notes = {0};
    node *client = begin_throwing(game, &notes);
    for (notes.life_ticks = 1; notes.life_ticks < 40; notes.life_ticks += 6) {
        tap(game, client);
        match_run(game, 1);
        assert_int_equal(count_members(client), 0);
    }
    assert_int_equal(node_stats(client).rollbacks, 0);
}

static void parts_keep_their_handles_through_rollbacks(void **state) {
    match *game = *state;
    game->forces_rollbacks = true;
    node *client = begin_throwing(game, &(throws){0});
    tap(game, client);
    const rtk_entity whole = node_find(client, "Chain"), lamp = node_find(client, "Lamp");
    match_run(game, 1);
    assert_at_least(node_stats(client).rollbacks, 20);
    assert_linked(client, whole);
    assert_int_equal(node_tally(client, whole).other, lamp);
}

static void a_spawn_that_the_server_refuses_leaves_no_part(void **state) {
    match *game = *state;
    node *client = begin_throwing(game, &(throws){.server_refuses = true});
    tap(game, client);
    assert_int_equal(count_members(client), PARTS + 1);
    match_run(game, 1);
    assert_int_equal(count_members(client), 0);
}

static void a_scene_places_a_prefab_with_its_parts_also_for_a_client_that_adopts(void **state) {
    match *game = *state;
    add_chain(game, PITCH_METRES);
    for (int i = 0; i < 2; i++) {
        rtk_entity_def def = crate_def(i ? "Second" : "First", vec3(0, 0.25f, 3 + 2 * (float)i));
        def.prefab = "Chain";
        match_add(game, &def);
    }
    match_begin(game);
    game->def.adopts = true;
    game->def.schema = NULL;
    match_join(game);
    match_run(game, 1);
    for (int i = 0; i < 3; i++) {
        const node *self = &game->nodes[i];
        assert_linked(self, node_find(self, "First"));
        assert_linked(self, node_find(self, "Second"));
        assert_vec3_near(node_position(self, rtk_part(self->world, node_find(self, "Second"), "Link4")),
                         vec3(2.4f, 0.25f, 5), 0.03);
    }
}

static void a_player_tows_its_parts_without_a_rollback_and_leaves_with_them(void **state) {
    match *game = *state;
    game->conditions.rtt_ms = 150;
    rtk_entity_def head = game->avatar;
    assert_ok(rtk_scene_add_prefab(match_scene(game), "Player", &head, NULL));
    game->has_prefab = true;
    add_links(game, "Player", 1);
    node *client = match_begin(game), *server = &game->nodes[0];
    assert_linked(client, node_avatar(client, client));
    assert_int_equal(rtk_owner(server->world, node_find(server, "Link3")), 1);
    const uint64_t rollbacks = node_stats(client).rollbacks;
    client->input.move.x = -1;
    match_run(game, 3);
    assert_at_most(node_position(server, node_find(server, "Link4")).x, 2);
    assert_int_equal(node_stats(client).rollbacks, rollbacks);
    assert_ok(rtk_kick(server->peer, 1, NULL));
    match_run(game, 1);
    assert_int_equal(count_members(server), 0);
}

static void assert_sees(match *game, const node *client, bool sees) {
    match_run(game, 0.7);
    assert_int_equal(count_members(client), sees ? PARTS + 1 : 0);
    if (sees) assert_linked(client, node_find(client, "Chain"));
}

static void a_client_sees_the_whole_while_any_part_is_near(void **state) {
    match *game = *state;
    add_chain(game, 10);
    game->def.interest_radius = 8;
    game->after_frame = assert_all_or_none;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity whole = spawn_chain(server, vec3(-60, 0.25f, 2));
    assert_sees(game, client, false);
    assert_ok(rtk_teleport(server->world, whole, vec3(-45, 0.25f, 2)));
    assert_sees(game, client, true);
    assert_ok(rtk_teleport(server->world, whole, vec3(20, 0.25f, 2)));
    assert_sees(game, client, false);
}

static bool hides_chains(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user) {
    (void)client;
    assert_int_equal(rtk_whole(world, entity), entity);
    return !*(const bool *)((const node *)user)->game->notes || strcmp(rtk_name(world, entity), "Chain") != 0;
}

static void rooms_the_rule_and_ownership_show_all_parts_or_none(void **state) {
    match *game = *state;
    bool hides = false;
    add_chain(game, PITCH_METRES);
    game->notes = &hides;
    game->def.can_see = hides_chains;
    game->after_frame = assert_all_or_none;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity whole = spawn_chain(server, vec3(0, 0.25f, 9)), link = rtk_part(server->world, whole, "Link2");
    assert_sees(game, client, true);
    assert_ok(rtk_set_room(server->world, link, 7));
    assert_sees(game, client, false);
    assert_ok(rtk_set_owner(server->world, link, 1));
    assert_sees(game, client, true);
    assert_ok(rtk_set_owner(server->world, link, 0));
    assert_sees(game, client, false);
    assert_ok(rtk_set_room(server->world, whole, 0));
    assert_sees(game, client, true);
    hides = true;
    assert_ok(rtk_refresh_interest(server->peer, 1, link));
    assert_sees(game, client, false);
    assert_ok(rtk_set_parent(server->world, whole, link));
    assert_sees(game, client, false);
    assert_ok(rtk_set_owner(server->world, whole, 1));
    assert_int_equal(rtk_owner(server->world, link), 1);
    assert_sees(game, client, true);
}

static void a_part_that_another_entity_holds_is_seen_with_that_one(void **state) {
    match *game = *state;
    bool hides = true;
    add_chain(game, PITCH_METRES);
    game->notes = &hides;
    game->def.can_see = hides_chains;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity link = rtk_part(server->world, spawn_chain(server, vec3(0, 0.25f, 9)), "Link2");
    assert_ok(rtk_set_owner(server->world, link, 1));
    assert_sees(game, client, true);
    assert_ok(rtk_set_parent(server->world, link, node_avatar(server, client)));
    match_run(game, 0.7);
    assert_int_equal(count_members(client), 1);
    assert_int_equal(rtk_whole(client->world, node_find(client, "Link2")), 0);
    assert_ok(rtk_despawn(server->world, link));
    assert_sees(game, client, false);
}

static void bad_parts_are_refused_by_name(void **state) {
    match *game = *state;
    add_chain(game, PITCH_METRES);
    rtk_scene *scene = match_scene(game);
    rtk_error error;
    rtk_entity_def part = crate_def("Link2", vec3_zero()), placed = crate_def("Placed", vec3_zero());
    assert_int_equal(rtk_scene_add_part(scene, "Chain", &part, &error), RTK_INVALID);
    assert_mentions(error.message, "prefab Chain: the name Link2 is taken");
    assert_int_equal(rtk_scene_add_part(scene, "Rope", &part, &error), RTK_NOT_FOUND);
    placed.prefab = "Chain";
    assert_int_equal(rtk_scene_add_part(scene, "Chain", &placed, &error), RTK_INVALID);
    assert_mentions(error.message, "part Placed is made from Chain");
    placed.scale.x = 2;
    assert_int_equal(rtk_scene_add(scene, &placed, &error), RTK_INVALID);
    assert_mentions(error.message, "scale would not reach its part Link1");
    placed.scale.x = 1;

    part.name = "Knot";
    part.parent = rtk_scene_part(PARTS + 2);
    assert_ok(rtk_scene_add_part(scene, "Chain", &part, NULL));
    assert_int_equal(rtk_scene_add(scene, &placed, &error), RTK_NOT_FOUND);
    assert_mentions(error.message, "part Knot names part number 7, but the prefab has 6 parts");
    char name[16];
    part.name = name;
    part.parent = rtk_scene_part(PARTS + 1);
    for (int number = PARTS + 2; number <= RTK_MAX_PARTS + 1; number++) {
        (void)snprintf(name, sizeof name, "Extra%d", number);
        assert_int_equal(rtk_scene_add_part(scene, "Chain", &part, &error),
                         number <= RTK_MAX_PARTS ? RTK_OK : RTK_LIMIT);
    }
    assert_mentions(error.message, "part Extra64 is one too many");
    assert_int_equal(rtk_scene_add(scene, &placed, &error), RTK_INVALID);
    assert_mentions(error.message, "part Knot: its parents form a loop");
}

static void a_spawn_that_does_not_fit_makes_nothing(void **state) {
    match *game = *state;
    add_chain(game, PITCH_METRES);
    game->def.max_entities = PARTS + 1;
    node *server = match_serve(game, RTK_SERVER);
    const rtk_entity_def def = chain_def(server);
    assert_int_equal(rtk_spawn(server->world, &def, NULL), RTK_LIMIT);
    assert_int_equal(count_members(server), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(parts_take_the_pose_and_velocity_of_their_spawn),
        MATCH_TEST(a_predicted_spawn_matches_part_for_part_without_a_rollback),
        MATCH_TEST(a_predicted_despawn_takes_every_part_without_a_rollback),
        MATCH_TEST(parts_keep_their_handles_through_rollbacks),
        MATCH_TEST(a_spawn_that_the_server_refuses_leaves_no_part),
        MATCH_TEST(a_scene_places_a_prefab_with_its_parts_also_for_a_client_that_adopts),
        MATCH_TEST(a_player_tows_its_parts_without_a_rollback_and_leaves_with_them),
        MATCH_TEST(a_client_sees_the_whole_while_any_part_is_near),
        MATCH_TEST(rooms_the_rule_and_ownership_show_all_parts_or_none),
        MATCH_TEST(a_part_that_another_entity_holds_is_seen_with_that_one),
        MATCH_TEST(bad_parts_are_refused_by_name),
        MATCH_TEST(a_spawn_that_does_not_fit_makes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

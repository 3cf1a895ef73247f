/* Bodies of different rooms don't meet: in contacts, triggers, controllers and casts, on the server and in prediction.
 */
#include "support/match.h"

enum { OWN = 2, OTHER = 5 };

static rtk_entity_def wall_def(const char *name, float z, uint32_t room) {
    rtk_entity_def def = crate_def(name, vec3(0, 2, z));
    def.body = RTK_BODY_STATIC;
    def.shape.size = vec3(20, 4, 0.5f);
    def.room = room;
    return def;
}

/* The player rolls toward a wall of another room at z = 3, and then one of their own at z = 8. */
static void assert_stopped_by_own_wall_alone(match *game, uint32_t client_room, uint32_t avatar_room) {
    node *server = match_serve(game, RTK_SERVER), *client = match_join(game);
    assert_ok(rtk_set_client_room(server->peer, 1, client_room));
    assert_ok(rtk_set_room(server->world, node_avatar(server, client), avatar_room));
    match_run(game, 2);
    const uint64_t rollbacks = node_stats(client).rollbacks;
    client->input.move.y = 1;
    match_run(game, 4);
    assert_near(node_position(server, node_avatar(server, client)).z, 7.25, 0.1);
    assert_int_equal(node_stats(client).rollbacks, rollbacks);
}

static void add_walls(match *game, uint32_t own_room, bool networked) {
    rtk_entity_def walls[] = {wall_def("Other", 3, OTHER), wall_def("Own", 8, own_room)};
    for (int i = 0; i < 2; i++) {
        walls[i].networked = networked;
        match_add(game, &walls[i]);
    }
}

static void an_avatar_in_a_room_meets_only_its_walls(void **state) {
    add_walls(*state, OWN, true);
    assert_stopped_by_own_wall_alone(*state, OWN, OWN);
}

static void an_avatar_in_room_0_meets_the_walls_of_its_players_room(void **state) {
    add_walls(*state, OWN, false);
    assert_stopped_by_own_wall_alone(*state, OWN, 0);
}

static void a_player_in_no_room_meets_only_shared_walls(void **state) {
    add_walls(*state, 0, true);
    assert_stopped_by_own_wall_alone(*state, 0, 0);
}

static void add_level_with_walls_as_children(match *game) {
    rtk_entity_def parts[] = {wall_def("Level", -50, 0), wall_def("Other", 53, OTHER), wall_def("Own", 58, OWN)};
    for (int i = 0; i < 3; i++) {
        if (i > 0) parts[i].parent = rtk_scene_entity(1), parts[i].position.y = 0;
        parts[i].networked = false;
        match_add(game, &parts[i]);
    }
}

static void the_colliders_of_one_body_may_be_in_several_rooms(void **state) {
    add_level_with_walls_as_children(*state);
    assert_stopped_by_own_wall_alone(*state, OWN, OWN);
}

static rtk_entity spawn_in(node *server, rtk_entity_def def, uint32_t room) {
    def.room = room;
    return node_spawn(server, &def);
}

static rtk_entity_def deck_def(void) {
    rtk_entity_def def = crate_def("Deck", vec3(0, 5, 0));
    def.body = RTK_BODY_STATIC;
    def.shape.size = vec3(40, 0.5f, 40);
    return def;
}

static void bodies_characters_and_wheels_stand_only_on_their_own_room(void **state) {
    match *game = *state;
    node *server = match_serve(game, RTK_SERVER);
    spawn_in(server, deck_def(), OWN);
    rtk_character_def character;
    rtk_vehicle_def vehicle;
    rtk_character_def_init(&character, sizeof character);
    rtk_vehicle_def_init(&vehicle, sizeof vehicle);
    rtk_entity_def defs[3] = {crate_def("Crate", vec3(-8, 7, 0)), crate_def("Walker", vec3(0, 7, 0)),
                              crate_def("Car", vec3(8, 7, 0))};
    defs[1].shape = defs[2].shape = (rtk_shape){0};
    defs[1].character = &character;
    defs[2].vehicle = &vehicle;
    defs[2].mass = 1000;
    rtk_entity own[3], other[3];
    for (int i = 0; i < 3; i++) own[i] = spawn_in(server, defs[i], OWN), other[i] = spawn_in(server, defs[i], OTHER);
    match_run(game, 4);
    for (int i = 0; i < 3; i++) {
        assert_between(node_position(server, own[i]).y, 5.25, 7);
        assert_between(node_position(server, other[i]).y, 0, 2);
        assert_near(node_position(server, own[i]).x, (double)defs[i].position.x, 0.1);
    }
}

static void a_sleeper_falls_when_its_floor_leaves_the_room(void **state) {
    match *game = *state;
    node *server = match_serve(game, RTK_SERVER);
    const rtk_entity deck = spawn_in(server, deck_def(), OWN);
    const rtk_entity crate = spawn_in(server, crate_def("Crate", vec3(0, 5.5f, 0)), OWN);
    const rtk_entity shared = spawn_in(server, crate_def("Shared", vec3(3, 5.5f, 0)), 0);
    match_run(game, 3);
    assert_true(rtk_is_asleep(server->world, crate));
    assert_ok(rtk_set_room(server->world, deck, OTHER));
    match_run(game, 3);
    assert_near(node_position(server, crate).y, 0.25, 0.05);
    assert_near(node_position(server, shared).y, 5.5, 0.05);
}

static void count_triggers(node *self) {
    const rtk_contact *contacts;
    for (uint32_t i = 0, count = rtk_contacts(self->world, &contacts); i < count; i++)
        *(uint32_t *)self->game->notes += contacts[i].sensor && contacts[i].phase == RTK_CONTACT_BEGIN;
}

static void a_trigger_notices_only_its_own_room_however_fast(void **state) {
    match *game = *state;
    uint32_t triggers = 0;
    game->notes = &triggers;
    game->after_physics = count_triggers;
    node *server = match_serve(game, RTK_SERVER);
    rtk_entity_def trigger = deck_def(), shot = crate_def("Shot", vec3(9, 9, 0));
    trigger.sensor = true;
    shot.velocity.y = -150;
    spawn_in(server, trigger, OWN);
    spawn_in(server, crate_def("Crate", vec3(0, 7, 0)), OTHER);
    spawn_in(server, shot, OTHER);
    match_run(game, 2);
    assert_int_equal(triggers, 0);
    spawn_in(server, crate_def("Crate", vec3(0, 7, 0)), OWN);
    match_run(game, 2);
    assert_int_equal(triggers, 1);
}

static const char *hit_by(const node *self, const rtk_query *query) {
    rtk_hit hit;
    assert_ok(rtk_cast(self->world, query, &hit));
    return rtk_name(self->world, hit.collider);
}

static void a_query_finds_what_its_caster_could_touch(void **state) {
    match *game = *state;
    add_level_with_walls_as_children(game);
    node *server = match_serve(game, RTK_SERVER);
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.origin = vec3(0, 2, 0);
    query.translation = vec3(0, 0, 20);
    assert_string_equal(hit_by(server, &query), "Other");
    query.ignore = spawn_in(server, crate_def("Caster", query.origin), OWN);
    assert_string_equal(hit_by(server, &query), "Own");
    query.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
    assert_string_equal(hit_by(server, &query), "Own");
    query.room = RTK_EVERY_ROOM;
    assert_string_equal(hit_by(server, &query), "Other");

    const rtk_entity *found;
    uint32_t count;
    query.origin.z = 3;
    for (query.room = OWN; query.room <= OTHER; query.room++) {
        assert_ok(rtk_overlap(server->world, &query, &found, &count));
        assert_int_equal(count, query.room == OTHER);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(an_avatar_in_a_room_meets_only_its_walls),
        MATCH_TEST(an_avatar_in_room_0_meets_the_walls_of_its_players_room),
        MATCH_TEST(a_player_in_no_room_meets_only_shared_walls),
        MATCH_TEST(the_colliders_of_one_body_may_be_in_several_rooms),
        MATCH_TEST(bodies_characters_and_wheels_stand_only_on_their_own_room),
        MATCH_TEST(a_sleeper_falls_when_its_floor_leaves_the_room),
        MATCH_TEST(a_trigger_notices_only_its_own_room_however_fast),
        MATCH_TEST(a_query_finds_what_its_caster_could_touch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

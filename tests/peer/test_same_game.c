/* A client whose scene or shared files differ from the server's is refused, and told where. */
#include "retick/character.h"
#include "retick/vehicle.h"
#include "support/match.h"
#include "world/scene.h"

#include <stdio.h>

static const char *refusal_of(match *game, const node *client) {
    match_run(game, 1);
    return rtk_is_connected(client->peer) ? "" : node_last(client, RTK_EVENT_DISCONNECTED)->text;
}

static const char *join_with(match *game, const char *name, const char *text) {
    const node *client = match_add_client(game);
    /* With an empty text both files differ, and the one that the server declared first is named. */
    assert_ok(rtk_share_file(client->peer, "later.txt", "x", text && !text[0] && name[0] == 'r'));
    assert_ok(rtk_share_file(client->peer, name, text, text ? strlen(text) : 0));
    return refusal_of(game, client);
}

static void a_file_that_both_declare_must_be_the_same(void **state) {
    match *game = *state;
    rtk_peer *server = match_serve(game, RTK_SERVER)->peer;
    assert_ok(rtk_share_file(server, "rules.txt", "a\nb", 3));
    assert_ok(rtk_share_file(server, "later.txt", "", 0));
    assert_ok(rtk_share_file(server, "mod.txt", NULL, 0));
    assert_string_equal(join_with(game, "rules.txt",
                                  "\xef\xbb\xbf"
                                  "a\r\nb"),
                        "");
    assert_string_equal(join_with(game, "own.txt", "a"), "");
    assert_mentions(join_with(game, "rules.txt", "a\n\nb"), "rules.txt differs");
    assert_mentions(join_with(game, "rules.txt", ""), "rules.txt differs");
    assert_mentions(join_with(game, "rules.txt", NULL), "rules.txt is on the server, and not on the client");
    assert_mentions(join_with(game, "mod.txt", ""), "mod.txt is on the client, and not on the server");
    assert_string_equal(refusal_of(game, match_add_client(game)), "");
    game->def.adopts = true;
    assert_string_equal(join_with(game, "rules.txt", "other"), "");
}

static void the_most_files_fit_in_a_hello(void **state) {
    match *game = *state;
    game->def.max_message_bytes = 1;
    game->def.max_backlog_bytes = 65536;
    rtk_peer *server = match_serve(game, RTK_SERVER)->peer;
    const node *client = match_add_client(game);
    for (int i = 0; i < RTK_MAX_SHARED_FILES; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%d.lua", i);
        assert_ok(rtk_share_file(server, name, "a", 1));
        assert_ok(rtk_share_file(client->peer, name, i == 2000 ? "b" : "a", 1));
    }
    assert_int_equal(rtk_share_file(server, "more.lua", "a", 1), RTK_LIMIT);
    assert_int_equal(rtk_share_file(server, "", "a", 1), RTK_INVALID);
    match_run(game, 3);
    assert_mentions(refusal_of(game, client), "2000.lua differs");
}

/* An entity with all that it points to. */
typedef struct subject {
    rtk_entity_def def;
    rtk_joint_def joint;
    rtk_character_def character;
    rtk_vehicle_def vehicle;
    tally values;
} subject;

typedef struct flip {
    const char *field;
    size_t offset; /* In a subject, of the byte whose lowest bit is flipped. */
} flip;

#define FLIP(member)                                                                                                   \
    { #member, offsetof(subject, def.member) }

static const flip FLIPS[] = {
    FLIP(mass),
    FLIP(friction),
    FLIP(restitution),
    FLIP(linear_damping),
    FLIP(angular_damping),
    FLIP(gravity_scale),
    FLIP(position),
    FLIP(velocity),
    FLIP(angular_velocity),
    FLIP(scale),
    FLIP(locks),
    FLIP(sensor),
    FLIP(layer),
    FLIP(collides_with),
    FLIP(color),
    FLIP(room),
    FLIP(enabled),
    FLIP(networked),
    FLIP(view),
    FLIP(sync_scale),
    FLIP(sync_rotation),
    FLIP(owner),
    FLIP(pose_mode),
    {"rotation", offsetof(subject, def.rotation) + 2},
    {"shape", offsetof(subject, def.shape.size.y)},
    {"joint.anchor_a", offsetof(subject, joint.anchor_a)},
    {"joint.limits", offsetof(subject, joint.high)},
    {"character.run_speed", offsetof(subject, character.run_speed)},
    {"vehicle.grip", offsetof(subject, vehicle.grip)},
    {"vehicle.gears", offsetof(subject, vehicle.gears)},
    {"Tally.count", offsetof(subject, values.count)},
};

/* `count` crates; the one at `place`, or else the prefab, is the subject. */
static rtk_scene *scene_with(match *game, const flip *kind, bool flipped, uint32_t count, uint32_t place) {
    subject made = {.def = crate_def("Odd", vec3(1, 2, 3))};
    const rtk_component_value value = {game->tally, &made.values};
    rtk_joint_def_init(&made.joint, sizeof made.joint);
    rtk_character_def_init(&made.character, sizeof made.character);
    rtk_vehicle_def_init(&made.vehicle, sizeof made.vehicle);
    made.joint.kind = RTK_JOINT_HINGE;
    made.joint.low = -1;
    made.joint.high = 1;
    made.def.velocity = made.def.angular_velocity = vec3(1, 1, 1);
    made.def.rotation = (rtk_quat){0.6f, 0, 0, 0.8f};
    made.def.components = &value;
    made.def.component_count = 1;
    if (strstr(kind->field, "joint.")) made.def.joint = &made.joint;
    if (strstr(kind->field, "character.")) made.def.character = &made.character;
    if (strstr(kind->field, "vehicle.")) made.def.vehicle = &made.vehicle;
    ((uint8_t *)&made)[kind->offset] ^= flipped;

    rtk_scene *scene = NULL;
    rtk_error error;
    assert_ok(rtk_scene_create(game->schema, &scene, NULL));
    for (uint32_t i = 0; i < count; i++) {
        const rtk_entity_def crate = crate_def("Crate", vec3((float)i, 0, 0));
        if (rtk_scene_add(scene, i == place ? &made.def : &crate, &error) != RTK_OK) fail_msg("%s", error.message);
    }
    if (place >= count) assert_ok(rtk_scene_add_prefab(scene, "Odd", &made.def, NULL));
    return scene;
}

/* Destroys both. */
static const char *difference(rtk_scene *server, rtk_scene *client) {
    static rtk_error error;
    uint8_t bytes[8192];
    byte_writer out = writer_on(bytes, sizeof bytes);
    scene_write_digest(client, &out);
    byte_reader in = reader_on(bytes, out.size);
    assert_int_equal(scene_compare_digest(server, &in, true, &error), RTK_MISMATCH);
    rtk_scene_destroy(server);
    rtk_scene_destroy(client);
    return error.message;
}

static void a_scene_that_differs_by_one_bit_names_the_entity_and_the_field(void **state) {
    static const struct {
        uint32_t count, place;
        const char *name;
    } places[] = {{3, 1, "Odd, entity number 2"}, {3000, 1234, "Odd, entity number 1235"}, {3, 3, "prefab Odd"}};
    for (const flip *kind = FLIPS; kind < FLIPS + COUNT_OF(FLIPS); kind++) {
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            char expected[128];
            (void)snprintf(expected, sizeof expected, "the scene differs at %s, in %s", places[i].name, kind->field);
            assert_string_equal(difference(scene_with(*state, kind, false, places[i].count, places[i].place),
                                           scene_with(*state, kind, true, places[i].count, places[i].place)),
                                expected);
        }
    }
}

static void several_differences_name_the_first_entity_and_every_field(void **state) {
    rtk_scene *scenes[2];
    for (int side = 0; side < 2; side++) {
        scenes[side] = scene_with(*state, &FLIPS[0], side, 3, 1);
        const rtk_entity_def last = crate_def("Last", vec3((float)side, 0, 0));
        assert_ok(rtk_scene_add(scenes[side], &last, NULL));
    }
    assert_string_equal(difference(scenes[0], scenes[1]),
                        "the scene differs at Odd, entity number 2, and elsewhere, in mass, position");
    assert_string_equal(difference(scene_with(*state, FLIPS, false, 3, 1), scene_with(*state, FLIPS, true, 4, 1)),
                        "the scene differs at Odd, entity number 2; the server has 3 entities, and the client 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_file_that_both_declare_must_be_the_same),
        MATCH_TEST(the_most_files_fit_in_a_hello),
        MATCH_TEST(a_scene_that_differs_by_one_bit_names_the_entity_and_the_field),
        MATCH_TEST(several_differences_name_the_first_entity_and_every_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* "Did you mean" offers a name only when it is near. */
#include "lua/game.h"
#include "retick/keys.h"

static void slips_and_shared_words_are_near_and_other_names_are_not(void **state) {
    (void)state;
    static const char *const near[][2] = {
        {"mas", "mass"},
        {"entities", "entity"},
        {"mni", "min"},
        {"sphear", "sphere"},
        {"HEALTH", "Health"},
        {"pos", "position"},
        {"Shift", "LeftShift"},
        {"--json", "--log-json"},
        {"address", "server_addr"},
        {"vector2", "vec2"},
        {"integer", "int"},
        {"e", "E"},
        {"angular_dampning", "angular_damping"},
    };
    static const char *const far[][2] = {
        {"cube", "hull"},
        {"x", "y"},
        {"hp", "on"},
        {"", "a"},
        {"--fly", "--fps"},
        {"--rate", "--rtt"},
        {"weight", "height_m"},
        {"set_mass", "set_sync"},
        {"set_health", "set"},
        {"speed", "sleep"},
        {"net_kick", "net_rpc"},
        {"colour", "collide"},
    };
    for (size_t i = 0; i < sizeof near / sizeof near[0]; i++)
        if (!rtk_name_is_near(near[i][0], near[i][1])) fail_msg("%s isn't near %s", near[i][0], near[i][1]);
    for (size_t i = 0; i < sizeof far / sizeof far[0]; i++)
        if (rtk_name_is_near(far[i][0], far[i][1])) fail_msg("%s is near %s", far[i][0], far[i][1]);
    assert_string_equal(rtk_nearest_name("zzzz", (const char *[]){"mass"}, 1), "mass");
}

static void a_script_is_offered_no_name_that_is_far(void **state) {
    game *match = *state;
    game_play(
        match,
        LUA_HELPERS
        "local e = find 'Crate'\n"
        "fails('no method \"explode\"; docs/reference/lua.md lists them', function() e:explode() end)\n"
        "fails('unknown component \"Mana\"; use \"Health\" or \"Kit\"', e.get, e, 'Mana')\n"
        "fails('unknown component \"Mana\" in components; use \"Health\" or', spawn, {components = {Mana = {}}})\n"
        "fails('field \"shield\"; use \"armour\" or \"points\"', function() return e:get 'Health'.shield end)\n"
        "fails('; use \"armour\" or \"points\"', e.set, e, 'Health', {shield = 1})\n"
        "fails('field \"fire\"; use \"jump\" or \"move\"', e.pressed, e, 'fire')\n"
        "fails('unknown key \"bouncy\"; the manual lists the keys', spawn, {bouncy = true})\n"
        "fails('unknown action \"quit\"; use \"net_connect\", ', action, 'quit')\n"
        "fails('in net_send; use \"name\", ', action, 'net_send', {payload = 1})\n"
        "fails('no key is named \"Trigger9\"; docs/reference/window.md lists them', is_key_down, 'Trigger9')\n",
        0, 0);
    game_start(match, "fire()", 0);
    assert_contains(match->nodes[0].log, "(global 'fire')\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slips_and_shared_words_are_near_and_other_names_are_not),
        game_test(a_script_is_offered_no_name_that_is_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The arena and soccer examples, and the controllers from scene files and Lua. */
#include "fixture.h"

#define BAD_LINK "--rtt 150 --jitter 20 --loss 5"

/* Returns what the server printed. */
static const char *play(const char *example, unsigned clients, unsigned seconds) {
    scratch_link(example, "game");
    const program *run =
        retick_run(0, "sim game --clients %u --seconds %u " BAD_LINK " --report out.json", clients, seconds);
    json_t *report = read_report("out.json");
    member(report, "converged", JSON_TRUE);
    assert_int_equal(client_count(report), clients);
    for (size_t i = 0; i < clients; i++) assert_int_equal(number_in(client_at(report, i), "resyncs"), 0);
    json_decref(report);
    retick_run(0, "sim game --clients 3 --seconds %d --check-rollback " BAD_LINK, SANITIZED ? 3 : 6);
    return run->out;
}

static void arena_bots_play_round_after_round_on_a_bad_link(void **state) {
    (void)state;
    const char *printed = play("examples/arena", SANITIZED ? 3 : 6, SANITIZED ? 8 : 70);
    if (!SANITIZED) assert_at_least(count_occurrences(printed, "wins the round"), 2);
}

static void soccer_bots_score_on_a_bad_link(void **state) {
    (void)state;
    const char *printed = play("examples/soccer", 3, SANITIZED ? 8 : 75);
    if (!SANITIZED) assert_contains(printed, "scores");
}

static const char SCENE[] = "[[entity]]\nbody = 'static'\nshape = { box = [200, 1, 200] }\nposition = [0, -0.5, 0]\n"
                            "[prefab.Hero]\ncharacter = { walk_speed = 3 }\nposition = [0, 1, 0]\nnetworked = true\n"
                            "[prefab.Trike]\nposition = [9, 1, 0]\nnetworked = true\n"
                            "vehicle = { top_speed = 6, gears = [1], engine_curve = [1, 1, 1, 1, 1], wheels = [\n"
                            "  { position = [0, -0.1, -1.5], steer = 1 }, { position = [-1, -0.1, 1], drive = 1 },\n"
                            "  { position = [1, -0.1, 1], drive = 1 }] }\n";

static const char SCRIPT[] =
    "local hero, trike, saved, first\n"
    "function on_ready()\n"
    "  if not net_is_server() then return end\n"
    "  hero, trike = spawn({ prefab = 'Hero', character = { run_speed = 9 } }), spawn({ prefab = 'Trike' })\n"
    "end\n"
    "local function places() return hero:position().x .. ' ' .. trike:position().z .. ' ' .. trike:rotation().y end\n"
    "function on_fixed_update()\n"
    "  if not net_is_server() then return end\n"
    "  if tick() == 128 then\n"
    "    print(('walks %.1f, %s'):format(hero:velocity().x, hero:on_ground()))\n"
    "    print(('drives %.0f on %d'):format(-trike:velocity().z, #trike:wheels()))\n"
    "    print(select(2, pcall(trike.move, trike, { 1, 0, 0 })))\n"
    "    print(select(2, pcall(hero.move, hero, { 1, 0, 0 }, false, { rnu = true })))\n"
    "  elseif tick() == 250 then\n"
    "    print(('runs %.1f'):format(hero:velocity().x))\n"
    "  elseif tick() == 280 then\n"
    "    saved = { hero:get_sync_state(), trike:get_sync_state() }\n"
    "  elseif tick() == 320 then\n"
    "    first = places()\n"
    "    assert(hero:apply_sync_state(saved[1]) and trike:apply_sync_state(saved[2]))\n"
    "  elseif tick() == 360 then\n"
    "    print('replays ' .. tostring(first == places()))\n"
    "  end\n"
    "  hero:move({ x = 5 }, tick() > 270, { run = tick() > 128, forward = { z = 1 } })\n"
    "  trike:drive(1, tick() > 128 and 0.3 or 0)\n"
    "end\n";

static void a_script_drives_both_with_options_from_a_prefab(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    scratch_write("game/scene.toml", SCENE);
    scratch_write("game/main.lua", SCRIPT);
    const char *printed = retick_run(0, "sim game --clients 1 --seconds 6")->out;
    assert_contains(printed, "walks 3.0, true");
    assert_contains(printed, "drives 6 on 3");
    assert_contains(printed, "it is no character");
    assert_contains(printed, "did you mean \"run\"");
    assert_contains(printed, "runs 9.0");
    assert_contains(printed, "replays true");
}

static void bad_options_in_a_scene_are_refused_by_name(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"[[entity]]\ncharacter = { run_sped = 1 }", "did you mean \"run_speed\""},
        {"[[entity]]\ncharacter = { radius = -1 }", "character.radius is -1; use 0.01 to 100"},
        {"[[entity]]\ncharacter = true", "character is true; use a table"},
        {"[prefab.Car]\nvehicle = { gears = [9, 8, 7, 6, 5, 4, 3, 2, 1] }",
         "vehicle.gears is a list of 9; use a list of 1 to 8"},
        {"[prefab.Car]\nvehicle = { wheels = [{ steer = 1 }] }", "vehicle.wheels[1] needs a position"},
    };
    scratch_write("game/project.toml", "");
    for (size_t i = 0; i < sizeof CASES / sizeof CASES[0]; i++) {
        scratch_write("game/scene.toml", CASES[i][0]);
        assert_contains(retick_run(2, "sim game --seconds 1")->err, CASES[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(arena_bots_play_round_after_round_on_a_bad_link),
        scratch_test(soccer_bots_score_on_a_bad_link),
        scratch_test(a_script_drives_both_with_options_from_a_prefab),
        scratch_test(bad_options_in_a_scene_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

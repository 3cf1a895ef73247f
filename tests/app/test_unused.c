/* What a project asks for in vain is named in the log, and the project still runs. */
#include <stdio.h>

#include "support/program.h"

static const char *run_with(const char *project, const char *scene, const char *script) {
    scratch_write("game/project.toml", project);
    scratch_write("game/scene.toml", scene);
    scratch_write("game/main.lua", script);
    return retick_run(0, "sim game --clients 0 --seconds 0.2")->err;
}

static void a_key_without_effect_is_named_once_in_a_scene_a_prefab_and_a_spawn(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"joint = {kind = 'fixed', limits = [-1, 1]}", "a fixed joint has no limits"},
        {"joint = {kind = 'hinge', limits = [-45, 45]}", "its joint's limits go too far round"},
        {"joint = {kind = 'ball', axis = [1, 0, 0]}", "only a hinge, slider or cone, or a ball joint with limits, has"},
        {"character = {}\nscale = [0.5, 1, 1]", "a capsule or character stays round"},
        {"body = 'static'\nvelocity = [1, 0, 0]", "a child, a static body or a placeless entity has no velocity"},
        {"placeless = true\nposition = [1, 0, 0]", "it is placeless, so it has no position"},
        {"character = {}\nshape = {sphere = 1}", "a character is a capsule"},
        {"character = {}\nfriction = 0.9", "a character has no friction"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const char *keys = CASES[i][0];
        char scene[512], table[128], script[256], warning[160];
        (void)snprintf(scene, sizeof scene, "[[entity]]\nname = 'Placed'\n%s\n[prefab.Pattern]\n%s\n", keys, keys);
        (void)snprintf(table, sizeof table, "%s", keys);
        for (char *at = table; *at; at++) *at = (char)(*at == '[' ? '{' : *at == ']' ? '}' : *at == '\n' ? ',' : *at);
        (void)snprintf(script, sizeof script, "function on_fixed_update() spawn {name = 'Made', %s} end", table);
        const char *log = run_with("", scene, script);
        static const char *const NAMES[] = {"Placed", "Pattern", "Made"};
        for (size_t name = 0; name < sizeof NAMES / sizeof *NAMES; name++) {
            (void)snprintf(warning, sizeof warning, "warning: %s: %s", NAMES[name], CASES[i][1]);
            assert_int_equal(count_occurrences(log, warning), 1);
        }
    }
}

static void a_child_that_cannot_have_its_own_surface_is_named(void **state) {
    (void)state;
    const char *log =
        run_with("", "[[entity]]\nname = 'Floor'\nbody = 'static'\nshape = {box = [9, 1, 9]}\nfriction = 0.8\n",
                 "function on_ready() local floor, ball = find 'Floor', {sphere = 1}\n"
                 "  spawn {name = 'Ice', parent = floor, shape = ball, friction = 0}\n"
                 "  spawn {name = 'Trap', parent = floor, shape = ball, sensor = true}\n"
                 "  spawn {name = 'Plain', parent = floor, shape = ball}\n"
                 "  spawn {name = 'Glow', parent = floor, shape = ball, sensor = true, collides_with = {}} end");
    assert_contains(log, "warning: Ice: a child has its root's friction");
    assert_contains(log, "warning: Trap: a body is all sensor or all solid");
    assert_int_equal(count_occurrences(log, "warning"), 2);
}

static void keys_that_take_effect_bring_no_warning(void **state) {
    (void)state;
    assert_lacks(run_with("[component.Health]\npoints = {type = 'int', min = 0, smooth = true}\n",
                          "[prefab.Hero]\ncharacter = {}\nscale = [1, 2, 1]\n"
                          "[prefab.Lamp]\nbody = 'dynamic'\nshape = {sphere = 1}\nscale = 2\n"
                          "joint = {kind = 'ball', axis = [1, 0, 0], limits = [-3.1416, 3.1416]}\n",
                          "function on_ready() spawn {prefab = 'Lamp'}\n"
                          "  spawn {prefab = 'Hero', character = {radius = 0.4}} end"),
                 "warning");
}

static void a_field_option_without_effect_is_named_with_its_line(void **state) {
    (void)state;
    const char *log = run_with("[component.Health]\npoints = {type = 'int', precision = 5}\n"
                               "wait = {type = 'timer', max = 3}\nlit = {type = 'bool', smooth = true}\n",
                               "", "");
    assert_contains(log, "warning: project.toml:2: [component.Health] points: precision is for floats");
    assert_contains(log, "warning: project.toml:3: [component.Health] wait: max is for ints");
    assert_contains(log, "warning: project.toml:4: [component.Health] lit: smooth is for ints");
}

static void a_script_that_sets_such_a_value_gets_an_error(void **state) {
    (void)state;
    run_with("", "",
             "function on_ready() local hero = spawn {character = {}}\n"
             "  assert(select(2, pcall(hero.set_scale, hero, {0.5, 1, 1})):find 'equal on x and z')\n"
             "  assert(select(2, pcall(hero.set_joint, hero, {kind = 'fixed', limits = {0, 1}})):find 'no limits')\n"
             "  assert(hero:set_joint {kind = 'ball'} and hero:joint().limits == nil) end");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_key_without_effect_is_named_once_in_a_scene_a_prefab_and_a_spawn),
        scratch_test(a_child_that_cannot_have_its_own_surface_is_named),
        scratch_test(keys_that_take_effect_bring_no_warning),
        scratch_test(a_field_option_without_effect_is_named_with_its_line),
        scratch_test(a_script_that_sets_such_a_value_gets_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

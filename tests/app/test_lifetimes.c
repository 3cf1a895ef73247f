/* Entities that despawn by themselves, and the arena's flashes. */
#include "fixture.h"

#include <stdlib.h>

static void an_entity_goes_when_its_time_is_up(void **state) {
    (void)state;
    write_ball_game("local age, flash, shared, brief = 0\n"
                    "function on_update(dt)\n"
                    "  if not (net_is_server() or local_player()) then return end\n"
                    "  age = age + dt\n"
                    "  if not flash then\n"
                    "    age, flash, brief = 0, spawn({}), spawn({})\n"
                    "    assert(flash:despawn_after(0.1) and flash:despawn_after(0.5) and brief:despawn_after(0))\n"
                    "    local early = spawn({})\n"
                    "    assert(early:despawn_after(0.2) and early:despawn() and not early:despawn_after(1))\n"
                    "    if net_is_server() then spawn({ name = 'Shared', networked = true }):despawn_after(1.5) end\n"
                    "    if local_player() then assert(not local_player():despawn_after(0)) end\n"
                    "    for _, bad in ipairs({ -1, 0 / 0, math.huge, 'soon' }) do\n"
                    "      assert(not pcall(flash.despawn_after, flash, bad))\n"
                    "    end\n"
                    "  end\n"
                    "  assert(age > 0.49 or flash:exists())\n"
                    "  assert(age < 0.56 or not (flash:exists() or brief:exists()))\n"
                    "  if shared and not find('Shared') then print('shared one is gone') end\n"
                    "  shared = find('Shared')\n"
                    "end\n"
                    "function on_fixed_update()\n"
                    "  if tick() == 9 and net_is_server() then print(pcall(flash.despawn_after, flash, 1)) end\n"
                    "end\n");
    const program *run = retick_run(0, "sim game --clients 1 --seconds 2");
    assert_contains(run->out, "[server] shared one is gone");
    assert_contains(run->out, "[client 1] shared one is gone");
    assert_contains(run->out, "despawn_after can't be called inside a tick");
}

/* Runs after the arena's own main.lua. Its bots show effects as a person's client does. */
static const char FLASH_COUNTER[] =
    "local update, hear, shots, most = on_update, on_effect, 0, 0\n"
    "function on_effect(phase, effect)\n"
    "  local real = is_bot\n"
    "  is_bot = function() return false end\n"
    "  hear(phase, effect)\n"
    "  is_bot = real\n"
    "  if phase == 'start' and effect.name == 'shot' then shots = shots + 1 end\n"
    "end\n"
    "function on_update(dt)\n"
    "  update(dt)\n"
    "  local flashes = 0\n"
    "  for _, e in ipairs(entities()) do flashes = flashes + (e:name() == '' and 1 or 0) end\n"
    "  most = math.max(most, flashes)\n"
    "  if shots >= 12 then print('most flashes ' .. most) shots = -math.huge end\n"
    "end\n";

static void the_arena_keeps_no_entity_for_a_shot(void **state) {
    (void)state;
    static const char *const FILES[] = {"bot.lua",   "fight.lua",    "screen.lua", "level.obj",
                                        "level.mtl", "project.toml", "scene.toml", "main.lua"};
    scratch_link("examples/arena", "arena");
    for (size_t i = 0; i < sizeof FILES / sizeof *FILES; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "arena/%s", FILES[i]);
        char *text = scratch_read(name);
        (void)snprintf(name, sizeof name, "game/%s", FILES[i]);
        scratch_write(name, text);
        free(text);
    }
    FILE *script = fopen("game/main.lua", "a");
    assert_non_null(script);
    assert_true(fputs(FLASH_COUNTER, script) >= 0);
    assert_int_equal(fclose(script), 0);

    const program *run = retick_run(0, "sim game --clients 3 --seconds 6");
    assert_int_equal(number_after(run->out, "[server] most flashes "), 0);
    assert_in_range(number_after(run->out, "[client 1] most flashes "), 1, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(an_entity_goes_when_its_time_is_up),
        scratch_test(the_arena_keeps_no_entity_for_a_shot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

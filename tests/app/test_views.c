/* examples/views, and forecast, ownership and lag compensation from project files and Lua. */
#include "app/fixture.h"

static void copy_example_file(const char *name, const char *to) {
    char path[512];
    (void)snprintf(path, sizeof path, "%s/examples/views/%s", RETICK_SOURCE_DIR, name);
    char *text = scratch_read(path);
    scratch_write(to, text);
    free(text);
}

/* Half a second into the second throw, notes each ball's view and how far along it is drawn. */
static const char WATCHER[] =
    "require('views')\n"
    "local update, done = on_update, false\n"
    "function on_update(dt)\n"
    "  update(dt)\n"
    "  if done or net_is_server() or tick() < 320 + 48 + 48 then return end\n"
    "  done = true\n"
    "  for _, name in ipairs({'predicted', 'forecast', 'auto', 'interpolated', 'snap'}) do\n"
    "    print(('%s is %s at %f'):format(name, find(name):view(), find(name):drawn_position().x))\n"
    "  end\n"
    "end\n";

static void the_example_shows_one_throw_at_three_times(void **state) {
    (void)state;
    copy_example_file("project.toml", "game/project.toml");
    copy_example_file("scene.toml", "game/scene.toml");
    copy_example_file("main.lua", "game/views.lua");
    scratch_write("game/main.lua", WATCHER);
    const char *log = retick_run(0, "sim game --seconds 8 --rtt 150 --check-rollback")->out;
    const double present = number_after(log, "predicted is predicted at ");
    const double newest = number_after(log, "snap is snap at ");
    const double past = number_after(log, "interpolated is interpolated at ");
    assert_near(number_after(log, "forecast is forecast at "), present, 0.05);
    assert_near(number_after(log, "auto is interpolated at "), past, 0.01);
    assert_at_least(present - newest, 0.5);
    assert_at_least(newest - past, 0.1);
    assert_at_least(past, -6);
}

static const char SCENE[] =
    BALL_SCENE "[prefab.Drone]\nbody = \"dynamic\"\nshape = { sphere = 0.25 }\ngravity_scale = 0\n"
               "linear_damping = 0\nnetworked = true\nforecast = { spring = 50 }\n"
               "[[entity]]\nname = \"Kite\"\nprefab = \"Drone\"\nposition = [0, 20, 9]\n"
               "view = \"forecast\"\nforecast = { correction = \"pose\" }\nowner_simulates = true\n"
               "[[entity]]\nname = \"Duck\"\nprefab = \"Drone\"\nposition = [0, 30, 0]\n"
               "velocity = [5, 0, 0]\n";

static void write_game(const char *forecast_section, const char *script) {
    char project[512];
    (void)snprintf(project, sizeof project, "%s[forecast]\n%s\n", BALL_PROJECT, forecast_section);
    scratch_write("game/project.toml", project);
    scratch_write("game/scene.toml", SCENE);
    scratch_write("game/main.lua", script);
}

static void knobs_come_from_the_project_the_prefab_the_entity_and_the_script(void **state) {
    (void)state;
    write_game("gain = 7\ngravity = \"none\"",
               "function on_player_joined() find('Kite'):set_forecast({ stuck_time = 2 }) end\n"
               "function on_post_physics()\n"
               "  if net_is_server() or tick() ~= 128 then return end\n"
               "  local k = find('Kite'):forecast()\n"
               "  print(('%s %s %g %g %g'):format(k.correction, k.gravity, k.gain, k.spring, k.stuck_time))\n"
               "end\n");
    assert_contains(retick_run(0, "sim game --seconds 3")->out, "pose none 7 50 2");
    write_game("gain = -1", "");
    assert_contains(retick_run(2, "sim game")->err, "[forecast] gain is -1");
}

static void a_script_judges_what_an_owner_sends(void **state) {
    (void)state;
    write_game("", "local fastest = 0\n"
                   "function on_player_joined(id) find('Kite'):set_owner(id) end\n"
                   "function on_validate_state(_, _, sent) return sent.velocity.x <= 3 end\n"
                   "function on_fixed_update()\n"
                   "  if not net_is_server() then return find('Kite'):add_force({ x = 4, y = 0, z = 0 }) end\n"
                   "  fastest = math.max(fastest, find('Kite'):velocity().x)\n"
                   "  if tick() == 240 then print('fastest ' .. fastest) end\n"
                   "end\n");
    assert_between(number_after(retick_run(0, "sim game --seconds 4 --rtt 100")->out, "fastest "), 2.8, 3);
}

static void a_script_hits_what_its_player_drew(void **state) {
    (void)state;
    scratch_write("game/project.toml", BALL_PROJECT "aim = \"float\"\n");
    scratch_write("game/scene.toml", SCENE);
    scratch_write("game/main.lua",
                  "local seen, plain = 0, 0\n"
                  "function on_input() return { jump = tick() % 16 == 0, aim = find('Duck'):drawn_position().x } end\n"
                  "function on_fixed_update()\n"
                  "  for _, e in ipairs(players()) do\n"
                  "    if e:pressed('jump') then\n"
                  "      local query = { origin = { e:input().aim, 32, 0 }, translation = { 0, -4, 0 } }\n"
                  "      plain = plain + (cast(query) and 1 or 0)\n"
                  "      query.seen_by = e\n"
                  "      local hit, clamped = cast(query)\n"
                  "      seen = seen + (hit and hit.normal.y > 0.99 and clamped == false and 1 or 0)\n"
                  "    end\n"
                  "  end\n"
                  "  if tick() == 320 and net_is_server() then print('seen ' .. seen .. ' plain ' .. plain) end\n"
                  "end\n");
    const char *log = retick_run(0, "sim game --seconds 6 --rtt 200")->out;
    assert_at_least(number_after(log, "seen "), 14);
    assert_near(number_after(log, "plain "), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_example_shows_one_throw_at_three_times),
        scratch_test(knobs_come_from_the_project_the_prefab_the_entity_and_the_script),
        scratch_test(a_script_judges_what_an_owner_sends),
        scratch_test(a_script_hits_what_its_player_drew),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* project.toml and scene.toml, as people write them well and badly. */
#include "app/fixture.h"

#include "retick/options.h"

#include <sys/stat.h>
#include <unistd.h>

static void assert_refused(const char *file, const char *const (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        scratch_write(file, cases[i][0]);
        assert_contains(retick_run(2, "sim game --seconds 1")->err, cases[i][1]);
    }
}

static void a_bad_project_names_the_file_line_key_and_way_out(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"\n[network]\nport = 99999", "project.toml:3: [network] port is 99999; use 1 to 65535"},
        {"[network]\nport = \"7636\"", "port is \"7636\"; use a whole number from 1 to 65535, without quotes"},
        {"[network]\ntick_rate = 64.5", "project.toml:2: [network] tick_rate is 64.5; use a whole number"},
        {"[network]\ntickrate = 64", "project.toml:2: [network] unknown key \"tickrate\"; did you mean \"tick_rate\"?"},
        {"[network]\naddr = 'a'", "did you mean \"server_addr\"?"},
        {"[network]\naddress = 'a'", "did you mean \"server_addr\"?"},
        {"[network]\nwhatever = 1", "unknown key \"whatever\"; docs/reference/project-files.md lists the keys"},
        {"[component.A]\nb = { type = \"int\", default = 1 }", "unknown key \"default\" in b; use \"type\", "},
        {"[netwrok]", "project.toml:1: unknown key \"netwrok\"; did you mean \"network\"?"},
        {"port = 1", "project.toml:1: port is in the wrong section; move it under [network]"},
        {"[network]\ngravity = [0, 0, 0]", "move it under [physics]"},
        {"[[network]]", "network is a list of 1; use a table"},
        {"[[entity]]", "move it to scene.toml"},
        {"[network]\nsend_rate = 65", "project.toml:2: [network] send_rate is 65, above the tick rate"},
        {"[network]\nsend_rate = 500", "use 1 to 64, or 0 for half of it"},
        {"[network]\nmax_kbps = 5", "project.toml:2: [network] max_kbps is 5; use 16 to 10000000, or 0"},
        {"[network]\ntransport = [\"udp\", \"tcp\"]", "transport is \"tcp\"; use \"udp\", \"websocket\" or"},
        {"[network]\ntransport = udp", "project.toml:2: `transport = udp`"},
        {"[network]\ntransport = \xe2\x80\x9cudp\xe2\x80\x9d", "use straight quotes"},
        {"[network]\nport = 1\nport = 2", "project.toml:3: `port = 2`"},
        {"[network]\rport = 1\r", "lone carriage return"},
        {"\xff\xfe[", "save it as UTF-8"},
        {"[project]\nname = \"caf\xe9\"", "save the file as UTF-8"},
        {"[project]\nname = 2024-01-02", "project.toml:2: no key takes a date"},
        {"[project]\nname = \"a\\u0000b\"", "project.toml:2: text can't hold"},
        {"a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a = 1", "more than 32 dotted parts"},
        {"\"\\u001b[2J\" = 1", "unknown key \"\\x1b[2J\""},
        {"[physics]\ngravity = [0, -9.81]", "gravity is a list of 2; use 3 numbers"},
        {"[physics]\ngravity = [0, nan, 0]", "gravity[2] is not finite (nan)"},
        {"[prediction]\npredicts = \"yes\"", "use true or false"},
        {"[prediction]\nrelease_distance = 0.5", "project.toml:2: [prediction] release_distance is 0.5, below"},
        {"[project]\nplayer = \"ball\"", "project.toml:2: [project] player is \"ball\", which is no prefab"},
        {"[input]\nmove = \"vector2\"", "did you mean \"vec2\"?"},
        {"[component.Health]\nhit = \"button\"", "project.toml:2: [component.Health] hit is \"button\"; use \"bool\""},
        {"[component]\npoints = \"int\"", "[component.NAME]"},
        {"[component.A]\nb = { min = 1 }", "b has no type"},
        {"[component.A]\nb = { type = \"int\", mni = 1 }", "did you mean \"min\"?"},
        {"[component.A]\nb = { type = \"int\", min = 2, max = 1 }", "b: min is 2, above max 1"},
        {"[component.A]\nb = { type = \"int\", capacity = 8 }", "capacity is for a string"},
    };
    write_ball_game("");
    assert_refused("game/project.toml", CASES, sizeof CASES / sizeof *CASES);
}

static const program *run_with_setting(int status, const char *key, const char *value) {
    /* These two are also bounded by another key, which is set out of their way. */
    const char *other = strstr(key, "send_rate")          ? "network.tick_rate = 1000"
                        : strstr(key, "release_distance") ? "prediction.predict_distance = 0"
                                                          : "";
    char text[256];
    (void)snprintf(text, sizeof text, "%s = %s\n%s\n", key, value, other);
    scratch_write("game/project.toml", text);
    return retick_run(status, "sim game --clients 0 --seconds 0");
}

static void the_library_accepts_both_ends_of_every_range_that_a_message_offers(void **state) {
    (void)state;
    unsigned checked = 0;
    for (const rtk_option *row = rtk_def_table(RTK_DEF_PEER)->rows; row->name; row++) {
        if (row->type != RTK_OPTION_FLOAT && row->type != RTK_OPTION_UINT && row->type != RTK_OPTION_UINT64) continue;
        char key[64], low[32], high[32];
        (void)snprintf(key, sizeof key, "%s.%s", row->section, row->name);
        const char *offer = strstr(run_with_setting(2, key, "-1")->err, "; use ");
        assert_non_null(offer);
        assert_int_equal(sscanf(offer, "; use %31s to %31[^, \n]", low, high), 2);
        run_with_setting(0, key, low);
        run_with_setting(0, key, high);
        checked++;
    }
    assert_at_least(checked, 30);
}

static void a_bad_scene_names_the_file_line_key_and_way_out(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"[[entity]]\nname = \"Crate\"\nmas = 1", "scene.toml:3: entity \"Crate\": unknown key \"mas\""},
        {"[[entity]]\nbody = \"dynamic\"\nshape = { sphere = 1 }\nmass = -1", "scene.toml:4:"},
        {"[entity]\nname = \"A\"", "scene.toml:1: entity is a table; use double brackets"},
        {"entity = [1]", "an entity must be a table"},
        {"[[entities]]", "did you mean \"entity\"?"},
        {"[[entity]]\nprefab = 'hero'\n[prefab.Ball]\n[prefab.Hero]\n[prefab.Car]",
         "that name; did you mean \"Hero\"?"},
        {"[[entity]]\nname = 'Crate'\n[[entity]]\nname = 'B'\n[[entity]]\nparent = 'Crat'", "did you mean \"Crate\"?"},
        {"[[entity]]\nshape = { cube = 1 }", "unknown key \"cube\" in shape; use \"box\", \"sphere\", "},
        {"[[entity]]\nrotation = [0, 90, 0]", "for three angles, use angles_deg"},
        {"[prefab]\nmass = 1", "[prefab.NAME]"},
        {"[[entity]]\nparent = \"Nobody\"", "scene.toml:2:"},
        {"[[entity]]\nname = \"A\"\n[[entity]]\nname = \"A\"\n[[entity]]\nparent = \"A\"", "names several entities"},
        {"[[entity]]\nname = \"A\"\nparent = \"B\"\n[[entity]]\nname = \"B\"\nparent = \"A\"",
         "scene.toml:3: entity \"A\": its parents form a circle"},
        {"[[entity]]\nname = 'A'\njoint = { kind = 'ball', b = 'A' }",
         "scene.toml:3: entity \"A\": its joint has the same"},
        {"[[entity]]\ngrid = { count = [2, 2, 2] }", "scene.toml:2: grid needs both its keys"},
        {"[[entity]]\ngrid = { count = [2, 1.5, 2], spacing = 1 }", "three whole numbers"},
        {"[[entity]]\ngrid = { count = [1000, 1000, 1000], spacing = 1 }", "raise [limits] max_entities"},
    };
    scratch_write("game/project.toml", "");
    assert_refused("game/scene.toml", CASES, sizeof CASES / sizeof *CASES);
}

static void what_physics_would_leave_out_is_named_at_its_line(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    scratch_write("game/scene.toml", "[[entity]]\nname = 'Ghost'\nbody = 'dynamic'\n"
                                     "grid = { count = [3, 1, 1], spacing = 1 }\n"
                                     "[[entity]]\nname = 'Table'\nbody = 'dynamic'\n"
                                     "[[entity]]\nname = 'Leg'\nparent = 'Table'\nshape = { sphere = 1 }\n"
                                     "[[entity]]\nname = 'Hook'\njoint = { kind = 'ball', b = 'Table' }\n"
                                     "[prefab.Hero]\ncharacter = {}\n"
                                     "[prefab.Puff]\nbody = 'static'\n"
                                     "[prefab.Cloth]\nparent = 'Table'\nshape = { mesh = 'cloth.obj' }\n");
    scratch_write("game/cloth.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    const program *run = retick_run(0, "sim game --seconds 1");
    assert_contains(run->err, "scene.toml:3: entity \"Ghost\": it has a body but no shape");
    assert_contains(run->err, "scene.toml:14: entity \"Hook\": an end of its joint has no body");
    assert_contains(run->err, "scene.toml:18: prefab \"Puff\": it has a body but no shape");
    assert_contains(run->err, "scene.toml:21: prefab \"Cloth\": a dynamic body leaves out");
    assert_int_equal(count_occurrences(run->err, "scene.toml:"), 4);
}

static void a_file_that_is_too_large_or_no_file_is_refused(void **state) {
    (void)state;
    write_ball_game("");
    assert_int_equal(truncate("game/scene.toml", (64 << 20) + 1), 0);
    assert_contains(retick_run(2, "sim game")->err, "scene.toml: it has 67108865 bytes, over the limit of 64 MiB");
    assert_int_equal(unlink("game/scene.toml"), 0);
    assert_contains(retick_run(2, "sim game")->err, "add [prefab.Ball] to scene.toml");
    assert_int_equal(mkfifo("game/scene.toml", 0600), 0);
    assert_contains(retick_run(2, "sim game")->err, "use a plain file");
}

static void an_empty_project_runs(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    assert_contains(retick_run(0, "sim game --seconds 1")->err, "converged");
}

static void other_spellings_read_the_same(void **state) {
    (void)state;
    static const char *const PROJECTS[] = {
        "[network]\ntick_rate = 50\ntransport = \"udp\"\n[physics]\ngravity = [0, -2, 0]\n",
        "\xef\xbb\xbf[network]\r\ntick_rate = 50.0\r\ntransport = \"UDP\"\r\n[physics]\r\ngravity = [0, -2.0, 0]",
        "network = { tick_rate = 5e1, transport = ['Udp'] }\nphysics.gravity = { x = 0, y = -2, z = 0 }",
    };
    scratch_write("game/scene.toml", "[[entity]]\nname = 'A'\nbody = 'Dynamic'\nshape.sphere = 1\nlinear_damping = 0");
    scratch_write("game/main.lua",
                  "function on_post_physics() if tick() == 50 then print(find('A'):velocity().y) end end");
    for (size_t i = 0; i < sizeof PROJECTS / sizeof *PROJECTS; i++) {
        scratch_write("game/project.toml", PROJECTS[i]);
        assert_near(number_after(retick_run(0, "sim game --clients 0 --seconds 2")->out, "[server] "), -2, 0.05);
    }
}

static void every_type_of_field_reaches_a_client(void **state) {
    (void)state;
    scratch_write("game/project.toml",
                  "[component.All]\nflag = 'bool'\ncount = { type = 'int', min = 0, max = 9 }\n"
                  "level = { type = 'float', precision = 0.25, smooth = false, tolerance = 1 }\n"
                  "flat = 'vec2'\nplace = 'vec3'\nturn = 'quat'\nwait = 'timer'\nother = 'entity'\n"
                  "label = { type = 'string', capacity = 100, send = 'once' }\n"
                  "secret = { type = 'int', send = 'owner' }\n[component.Tag]\n");
    scratch_write("game/scene.toml", "[prefab.Thing]\nname = 'Thing'\nnetworked = true\n[prefab.Thing.components]\n"
                                     "Tag = {}\nAll = { flag = true, count = 7, level = 1.3, flat = [1, 2], "
                                     "place = [3, 4, 5], label = 'caf\xc3\xa9', secret = 5 }\n"
                                     "[[entity]]\nname = 'Other'\nnetworked = true\n");
    scratch_write("game/main.lua",
                  "function on_ready()\n"
                  "  if not net_is_server() then return end\n"
                  "  local thing = spawn{ prefab = 'Thing' }\n"
                  "  thing:set('All', { other = find('Other') })\n"
                  "  print('refused', not pcall(thing.set, thing, 'All', { count = 10 }))\n"
                  "end\n"
                  "local done\n"
                  "function on_update()\n"
                  "  local all = not done and find('Thing') and find('Thing'):get('All')\n"
                  "  if not all then return end\n"
                  "  done = true\n"
                  "  print(all.flag, all.count, all.level, all.flat.y, all.place.z, all.turn.w, all.label,\n"
                  "        all.other == find('Other'), all.secret)\n"
                  "end\n");
    const program *run = retick_run(0, "sim game --seconds 2");
    assert_contains(run->out, "[server] refused\ttrue\n");
    assert_contains(run->out, "[server] true\t7\t1.25\t2.0\t5.0\t1.0\tcaf\xc3\xa9\ttrue\t5\n");
    assert_contains(run->out, "[client 1] true\t7\t1.25\t2.0\t5.0\t1.0\tcaf\xc3\xa9\ttrue\t0\n");
}

static void grids_parents_joints_and_prefabs_are_placed(void **state) {
    (void)state;
    scratch_write("game/project.toml", "");
    scratch_write("game/scene.toml",
                  "[[entity]]\nname = 'Lamp'\nparent = 'Post'\nposition = [0, 2, 0]\n"
                  "[[entity]]\nprefab = 'Block'\ngrid = { count = [3, 2, 2], spacing = [2, 3, 4] }\n"
                  "[[entity]]\nname = 'Post'\nprefab = 'Block'\nposition = [20, 5, 0]\n"
                  "[[entity]]\nname = 'Bob'\nbody = 'dynamic'\nshape = { sphere = 0.2 }\nposition = [20, 2, 0]\n"
                  "joint = { kind = 'distance', b = 'Post' }\n"
                  "[[entity]]\nname = 'Probe'\nbody = 'dynamic'\nshape = { sphere = 0.5 }\nposition = [4, 5, 4]\n"
                  "[prefab.Block]\nbody = 'static'\nshape = { box = [1, 1, 1] }\n");
    scratch_write("game/main.lua", "function on_post_physics()\n"
                                   "  if tick() ~= 120 then return end\n"
                                   "  for _, name in ipairs{ 'Lamp', 'Bob', 'Probe' } do\n"
                                   "    print(name .. ' ' .. find(name):position().y)\n"
                                   "  end\n"
                                   "end\n");
    const program *run = retick_run(0, "sim game --clients 0 --seconds 2");
    assert_near(number_after(run->out, "Lamp "), 7, 0.001);
    assert_near(number_after(run->out, "Bob "), 2, 0.05);
    assert_near(number_after(run->out, "Probe "), 4, 0.05);
}

static void a_script_reads_only_inside_its_project(void **state) {
    (void)state;
    write_ball_game("print((require('parts.inside')))\nprint(pcall(require, 'linked'))\n");
    scratch_write("game/parts/inside.lua", "return 'inside'");
    scratch_write("outside.lua", "print('escaped')");
    assert_int_equal(symlink("../outside.lua", "game/linked.lua"), 0);
    const program *run = retick_run(0, "sim game --clients 0 --seconds 0");
    assert_contains(run->out, "[server] inside\n");
    assert_contains(run->out, "outside the project");
    assert_lacks(run->out, "escaped");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_bad_project_names_the_file_line_key_and_way_out),
        scratch_test(the_library_accepts_both_ends_of_every_range_that_a_message_offers),
        scratch_test(a_bad_scene_names_the_file_line_key_and_way_out),
        scratch_test(what_physics_would_leave_out_is_named_at_its_line),
        scratch_test(a_file_that_is_too_large_or_no_file_is_refused),
        scratch_test(an_empty_project_runs),
        scratch_test(other_spellings_read_the_same),
        scratch_test(every_type_of_field_reaches_a_client),
        scratch_test(grids_parents_joints_and_prefabs_are_placed),
        scratch_test(a_script_reads_only_inside_its_project),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

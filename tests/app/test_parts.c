/* Prefabs with parts, in scene files and Lua. */
#include "app/fixture.h"

#define ROPE                                                                                                           \
    "[prefab.Rope]\nnetworked = true\n"                                                                                \
    "[[prefab.Rope.part]]\nname = 'Top'\nprefab = 'Bead'\nposition = [1, 0, 0]\njoint = { kind = 'distance' }\n"       \
    "[[prefab.Rope.part]]\nname = 'End'\nprefab = 'Bead'\nposition = [2, 0, 0]\n"                                      \
    "joint = { kind = 'distance', b = 'Top' }\n"                                                                       \
    "[[prefab.Rope.part]]\nname = 'Sign'\nparent = 'Rope'\n"                                                           \
    "[prefab.Bead]\nbody = 'dynamic'\nshape = { sphere = 0.2 }\n"

static void scripts_find_the_parts_of_placed_and_spawned_prefabs(void **state) {
    (void)state;
    write_ball_game("local function check(rope)\n"
                    "    local top, tip = rope:part('Top'), rope:part('End')\n"
                    "    assert(tip:whole() == rope and tip:joint().b == top and top:part('End') == tip)\n"
                    "    assert(rope:part('Sign'):parent() == rope and rope:part('Nothing') == nil)\n"
                    "    local at, from = top:position(), rope:position()\n"
                    "    local length = math.sqrt((at.x - from.x) ^ 2 + (at.y - from.y) ^ 2 + (at.z - from.z) ^ 2)\n"
                    "    assert(math.abs(length - 1) < 0.05, length)\n"
                    "    return #rope:parts()\n"
                    "end\n"
                    "function on_fixed_update()\n"
                    "    for _, player in ipairs(players()) do\n"
                    "        if tick() == 150 then spawn { prefab = 'Rope', name = 'Made', position = { 9, 9, 9 },\n"
                    "                                      spawner = player } end\n"
                    "    end\n"
                    "    if tick() == 150 and net_is_server() then\n"
                    "        spawn { prefab = 'LongRope', position = { 50, 9, 0 } }\n"
                    "    end\n"
                    "    if tick() ~= 170 or is_replaying() then return end\n"
                    "    print('made', check(find('Made')))\n"
                    "    if not net_is_server() then return end\n"
                    "    assert(find('Weight'):joint().b == find('Last'):part('End'))\n"
                    "    print('placed', check(find('Hung')), check(find('LongRope')))\n"
                    "end\n");
    scratch_write("game/scene.toml", BALL_SCENE ROPE
                  "[prefab.LongRope]\nprefab = 'Rope'\n"
                  "part = [{ name = 'Tail', prefab = 'Bead', position = [3, 0, 0], joint = { kind = 'distance', "
                  "b = 'End' } }]\n"
                  "[[entity]]\nprefab = 'Rope'\nposition = [-30, 9, 0]\ngrid = { count = [1, 1, 2], spacing = 3 }\n"
                  "[[entity]]\nname = 'Hung'\nprefab = 'Rope'\nposition = [20, 9, 0]\nangles_deg = [0, 90, 0]\n"
                  "[[entity]]\nname = 'Weight'\nprefab = 'Bead'\nposition = [34, 9, 0]\nnetworked = true\n"
                  "joint = { kind = 'distance', b = 'Last.End' }\n"
                  "[[entity]]\nname = 'Last'\nprefab = 'Rope'\nposition = [30, 9, 0]\n");
    const program *run = retick_run(0, "sim game --clients 1 --seconds 4 --rtt 150 --check-rollback --report r.json");
    assert_int_equal(count_occurrences(run->out, "made\t3"), 2);
    assert_contains(run->out, "placed\t3\t4");
    assert_lacks(run->err, "warning");
    json_t *report = read_report("r.json");
    assert_int_equal(number_in(json_array_get(member(report, "clients", JSON_ARRAY), 0), "rollbacks"), 0);
    json_decref(report);
}

static void assert_refused(const char *scene, const char *message) {
    scratch_write("game/project.toml", "");
    scratch_write("game/scene.toml", scene);
    assert_contains(retick_run(2, "sim game --clients 0 --seconds 0.1")->err, message);
}

static void bad_parts_are_refused_with_their_name_and_line(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"[prefab.A]\npart = [{}]", "scene.toml:2: prefab \"A\": each of its parts needs a name"},
        {"[prefab.A]\npart = [3]", "each of its parts needs a name"},
        {"[prefab.A.part]\nname = 'X'", "[[prefab.NAME.part]]"},
        {"[prefab.A]\npart = [{name = 'X'}, {name = 'X'}]", "the name X is taken"},
        {"[prefab.A]\npart = [{name = 'Hand', parent = 'Arn'}, {name = 'Arm'}]",
         "part \"Hand\": parent is \"Arn\", but no entity has that name; did you mean \"Arm\"?"},
        {"[prefab.A]\npart = [{name = 'X', parent = 'Y'}, {name = 'Y', parent = 'X'}]",
         "part \"X\": its parents form a circle"},
        {"[prefab.A]\npart = [{name = 'X', prefab = 'A'}]", "part \"X\" has parts of its own"},
        {"[prefab.A]\npart = [{name = 'X', joint = {kind = 'ball', b = 'X'}}]", "the same entity at both ends"},
        {"[prefab.A]\npart = [{name = 'X', room = 2}]", "room is the whole's"},
        {"[[entity]]\npart = [{name = 'X'}]", "only a prefab has parts"},
        {ROPE "[[entity]]\nname = 'Hook'\n[[entity]]\nprefab = 'Rope'\nparent = 'Hook'", "its part Top has none"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) assert_refused(CASES[i][0], CASES[i][1]);
    char scene[4096] = "";
    for (int i = 1; i <= 64; i++)
        (void)snprintf(scene + strlen(scene), sizeof scene - strlen(scene), "[[prefab.A.part]]\nname = 'P%d'\n", i);
    assert_refused(scene, "scene.toml:127: prefab A: part P64 is one too many; a prefab has at most 63 parts");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(scripts_find_the_parts_of_placed_and_spawned_prefabs),
        scratch_test(bad_parts_are_refused_with_their_name_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

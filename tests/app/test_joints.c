/* Loaded joints that enter and leave a client's prediction, and joints that can't work as they are written. */
#include "app/fixture.h"

#define CRANE                                                                                                          \
    "[[entity]]\nname = 'Crane'\nprefab = 'Crane'\nposition = [-8, 2.5, 5]\n"                                          \
    "[prefab.Crane]\nnetworked = true\nbody = 'static'\nshape = { cylinder = [0.4, 2.5] }\n"                           \
    "[[prefab.Crane.part]]\nname = 'Jib'\nbody = 'dynamic'\nmass = 200\nshape = { box = [8, 0.3, 0.3] }\n"             \
    "position = [3, 2.7, 0]\njoint = { kind = 'hinge', b = 'Crane', anchor_a = [-3, 0, 0] }\n"                         \
    "[[prefab.Crane.part]]\nname = 'Trolley'\nbody = 'dynamic'\nmass = 50\nshape = { box = [0.5, 0.3, 0.5] }\n"        \
    "position = [4, 2.4, 0]\njoint = { kind = 'slider', b = 'Jib', axis = [-1, 0, 0], limits = [-3, 2.5] }\n"
#define CARGO                                                                                                          \
    "[[prefab.Crane.part]]\nname = 'Cargo'\nbody = 'dynamic'\nmass = 40\nshape = { box = [1, 1, 1] }\n"                \
    "position = [4, 0, 0]\njoint = { kind = 'distance', b = 'Trolley', anchor_a = [0, 0.5, 0], limits = [0, 1.9], "    \
    "spring = { frequency = 3, damping = 0.5 } }\n"
#define DRIVE                                                                                                          \
    "function on_fixed_update()\n"                                                                                     \
    "    local on = tick() > 140 and tick() < 270\n"                                                                   \
    "    find('Jib'):set_motor { speed = on and 0.5 or 0, max_force = 20000 }\n"                                       \
    "    find('Trolley'):set_motor { speed = on and 1 or 0, max_force = 5000 }\n"                                      \
    "end\n"
#define DOOR "[[entity]]\nname = 'Door'\nnetworked = true\nshape = { box = [1, 1, 1] }\nposition = [5, 2, 0]\n"

/* A lone, idle player at 150 ms. The run fails past a limit. */
static const program *watch(const char *scene, const char *script, const char *flags) {
    write_ball_game(script);
    scratch_write("game/scene.toml", scene);
    return retick_run(0, "sim game --rtt 150 --report r.json %s", flags);
}

static double rollbacks(void) {
    json_t *report = read_report("r.json");
    const double count = number_in(client_at(report, 0), "rollbacks");
    json_decref(report);
    return count;
}

static void a_crane_that_stops_costs_no_rollback(void **state) {
    (void)state;
    assert_lacks(watch(BALL_SCENE CRANE, DRIVE, "--seconds 8 --check-rollback")->err, "warning");
    assert_int_equal(rollbacks(), 0);
}

static void a_swinging_load_keeps_its_speed_when_its_view_changes(void **state) {
    (void)state;
    assert_lacks(watch(BALL_SCENE CRANE CARGO, DRIVE, "--seconds 12")->out, "worst too_");
    assert_int_equal(rollbacks(), 0);
}

/* A heavy body on a light link, which a cold solver lets sag. Both sides print it, and the client only as predicted. */
static void every_kind_of_joint_enters_prediction_with_the_servers_bits(void **state) {
    (void)state;
    static const char *const KINDS[] = {"'fixed'",
                                        "'fixed', break_force = 1e9",
                                        "'hinge', axis = [0, 0, 1], limits = [-0.1, 0.1], motor = { max_force = 50 }",
                                        "'slider', axis = [1, 1, 0], limits = [-0.1, 0.1], motor = { max_force = 50 }",
                                        "'cone', swing = 0.1, limits = [-0.1, 0.1], motor = { max_force = 50 }",
                                        "'ball'",
                                        "'ball', limits = [-0.1, 0.1]",
                                        "'distance'"};
    for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++) {
        char scene[2048];
        (void)snprintf(scene, sizeof scene,
                       BALL_SCENE "[prefab.Link]\nnetworked = true\nbody = 'dynamic'\n"
                                  "shape = { box = [1, 1, 1] }\n"
                                  "[[entity]]\nname = 'Top'\nprefab = 'Link'\nposition = [400, 9, 0]\nmass = 5\n"
                                  "joint = { kind = 'ball', anchor_a = [-2, 1, 0] }\n"
                                  "[[entity]]\nname = 'Load'\nprefab = 'Link'\nposition = [401, 8, 0.5]\nmass = 100\n"
                                  "joint = { kind = %s, b = 'Top', anchor_a = [-0.5, 0.5, 0] }\n",
                       KINDS[i]);
        const program *run =
            watch(scene,
                  "function on_post_physics()\n"
                  "    local load = find('Load')\n"
                  "    if tick() == 150 then load:set_view('predicted') end\n"
                  "    if tick() ~= 180 or not load:is_simulated() or load:is_asleep() then return end\n"
                  "    print(('at %a %a %a;'):format(load:velocity():unpack()))\n"
                  "end\n",
                  "--seconds 3.5");
        const char *first = strstr(run->out, "] at ");
        assert_non_null(first);
        char line[128];
        (void)snprintf(line, sizeof line, "%.*s", (int)strcspn(first, "\n"), first);
        if (count_occurrences(run->out, line) != 2 || rollbacks() != 0) fail_msg("%s:\n%s", KINDS[i], run->out);
    }
}

#define KICK                                                                                                           \
    "function on_fixed_update()\n"                                                                                     \
    "    if tick() == 150 and net_is_server() then find('Door'):add_impulse { y = 3 } end\n"                           \
    "    if tick() == 230 and not is_replaying() then print('holds', find('Hinge'):joint() ~= nil) end\n"              \
    "end\n"
#define HINGE "[[entity]]\nname = 'Hinge'\njoint = { kind = 'hinge', a = 'Door', break_force = 50 }\n"

static void a_joint_that_may_break_on_a_networked_body_is_networked(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {BALL_SCENE HINGE DOOR "body = 'dynamic'\nview = 'predicted'\n", KICK},
        {BALL_SCENE DOOR "body = 'dynamic'\nview = 'predicted'\n",
         "if net_is_server() then spawn { name = 'Hinge', joint = { kind = 'hinge', a = 'Door', break_force = 50 } } "
         "end\n" KICK}};
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        const program *run = watch(CASES[i][0], CASES[i][1], "--seconds 4");
        assert_int_equal(count_occurrences(run->out, "holds\tfalse"), 2);
        assert_lacks(run->err, "warning");
        assert_true(rollbacks() <= 2);
    }
}

static void a_joint_that_clients_cant_hear_of_is_named_when_it_changes(void **state) {
    (void)state;
    static const char WARNING[] = "Hinge: it isn't networked, but its joint holds a networked body";
    const program *run = watch(BALL_SCENE HINGE "networked = false\n" DOOR "body = 'dynamic'\n", KICK, "--seconds 3");
    assert_int_equal(count_occurrences(run->err, WARNING), 1);

    /* One that never changes is the same everywhere. */
    run = watch(BALL_SCENE "[[entity]]\nname = 'Hinge'\njoint = { kind = 'hinge', a = 'Door' }\n" DOOR
                           "body = 'dynamic'\n",
                "assert(not find('Hinge'):describe().networked)\n" KICK, "--seconds 4");
    assert_int_equal(count_occurrences(run->out, "holds\ttrue"), 2);
    assert_lacks(run->err, "warning");
}

static void a_motor_that_can_move_nothing_is_named_once(void **state) {
    (void)state;
    const program *run =
        watch(BALL_SCENE DOOR "body = 'kinematic'\njoint = { kind = 'hinge', motor = { speed = 1, max_force = 9 } }\n",
              "function on_fixed_update() assert(not find('Floor'):set_motor { max_force = 1 }) end\n",
              "--seconds 1 --clients 0");
    assert_int_equal(count_occurrences(run->err, "Door: its joint has a motor or spring, but neither end"), 1);
    assert_int_equal(count_occurrences(run->err, "Floor: it holds no joint to take a motor"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_crane_that_stops_costs_no_rollback),
        scratch_test(a_swinging_load_keeps_its_speed_when_its_view_changes),
        scratch_test(every_kind_of_joint_enters_prediction_with_the_servers_bits),
        scratch_test(a_joint_that_may_break_on_a_networked_body_is_networked),
        scratch_test(a_joint_that_clients_cant_hear_of_is_named_when_it_changes),
        scratch_test(a_motor_that_can_move_nothing_is_named_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

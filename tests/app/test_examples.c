/* examples/cubes, its demo, and examples/minimal. */
#include "app/fixture.h"

#define BAD_LINK "--rtt 150 --jitter 20 --loss 5"

static void eight_bots_on_a_bad_link_are_seldom_and_slightly_corrected(void **state) {
    (void)state;
    scratch_link("examples/cubes", "cubes");
    const unsigned clients = SANITIZED ? 3 : 8;
    retick_run(0, "sim cubes --clients %u --seconds %d " BAD_LINK " --report out.json", clients, SANITIZED ? 10 : 30);
    json_t *report = read_report("out.json");
    member(report, "converged", JSON_TRUE);
    assert_int_equal(client_count(report), clients);
    for (size_t i = 0; i < clients; i++) {
        const json_t *client = client_at(report, i);
        assert_at_least(number_in(client, "snapshots"), SANITIZED ? 150 : 750);
        assert_at_most(number_in(client, "rollbacks") / number_in(client, "snapshots"), 0.25);
        assert_at_most(number_in(client, "correction_max_m"), 0.75);
        /* Of a short run's snapshots, the 99th percentile is nearly the largest. */
        if (!SANITIZED) assert_at_most(number_in(client, "correction_p99_m"), 0.03);
    }
    json_decref(report);
}

static void the_same_seed_gives_the_same_run(void **state) {
    (void)state;
    scratch_link("examples/cubes", "cubes");
    json_t *reports[3];
    for (int i = 0; i < 3; i++) {
        retick_run(0, "sim cubes --clients 3 --seconds 4 " BAD_LINK " --seed %d --report out.json", i < 2 ? 5 : 6);
        reports[i] = read_report("out.json");
    }
    assert_true(json_equal(reports[0], reports[1]));
    assert_string_not_equal(text_in(reports[0], "state_hash"), text_in(reports[2], "state_hash"));
    for (int i = 0; i < 3; i++) json_decref(reports[i]);
}

/* Wraps the example's script, and watches the balls on the server. The field of cubes is 17.65 m to each side. */
static const char WATCHER[] =
    "require('cubes')\n"
    "local joined, balls, starts = on_player_joined, {}, {}\n"
    "function on_player_joined(id)\n"
    "  joined(id)\n"
    "  local at = avatar(id):position()\n"
    "  for _, other in ipairs(starts) do assert((at.x - other.x)^2 + (at.z - other.z)^2 > 4, 'too near') end\n"
    "  starts[#starts + 1], balls[id] = at, { speed = 0, among = 0, ticks = 0 }\n"
    "end\n"
    "function on_post_physics()\n"
    "  if not net_is_server() then return end\n"
    "  for id, ball in pairs(balls) do\n"
    "    local at, v = avatar(id):position(), avatar(id):velocity()\n"
    "    ball.ticks, ball.speed = ball.ticks + 1, ball.speed + math.sqrt(v.x * v.x + v.z * v.z)\n"
    "    if math.max(math.abs(at.x), math.abs(at.z)) < 17.65 and at.y > 0 then ball.among = ball.among + 1 end\n"
    "    if ball.ticks == 24 * 64 then\n"
    "      print(('speed %d: %f among %d: %f'):format(id, ball.speed / ball.ticks, id, ball.among / ball.ticks))\n"
    "    end\n"
    "  end\n"
    "end\n";

static void copy_file(const char *from, const char *to) {
    char *text = scratch_read(from);
    scratch_write(to, text);
    free(text);
}

static void bots_start_apart_and_keep_rolling_among_the_cubes(void **state) {
    (void)state;
    copy_file(RETICK_SOURCE_DIR "/examples/cubes/project.toml", "game/project.toml");
    copy_file(RETICK_SOURCE_DIR "/examples/cubes/scene.toml", "game/scene.toml");
    copy_file(RETICK_SOURCE_DIR "/examples/cubes/main.lua", "game/cubes.lua");
    scratch_write("game/main.lua", WATCHER);
    const unsigned clients = SANITIZED ? 2 : 4;
    const program *run = retick_run(0, "sim game --clients %u --seconds 26 " BAD_LINK, clients);
    for (unsigned id = 1; id <= clients; id++) {
        char label[32];
        (void)snprintf(label, sizeof label, "speed %u: ", id);
        assert_at_least(number_after(run->out, label), 4);
        (void)snprintf(label, sizeof label, "among %u: ", id);
        assert_at_least(number_after(run->out, label), 0.98);
    }
}

static void the_demo_prints_a_line_for_each_bot(void **state) {
    (void)state;
    /* Five sanitized processes of 900 cubes can't keep real time on two cores. */
    if (SANITIZED) skip();
    assert_int_equal(setenv("RETICK", RETICK_PROGRAM, 1) || unsetenv("DISPLAY") || unsetenv("WAYLAND_DISPLAY"), 0);
    const program *demo = program_finish(program_start(RETICK_SOURCE_DIR "/scripts/demo.sh", "6"), 0);
    assert_int_equal(count_occurrences(demo->out, "largest correction"), 4);
    assert_at_least(number_after(demo->out, "client 4: RTT "), 135);
}

static void the_minimal_client_rolls_its_ball_into_the_servers_crate(void **state) {
    (void)state;
    const unsigned port = free_udp_port();
    program *server = program_start(MINIMAL_PROGRAM, "server %u 4", port);
    const program *client = program_finish(program_start(MINIMAL_PROGRAM, "client %u 3", port), 0);
    assert_contains(client->out, "connected\n");
    assert_at_least(number_after(client->out, "Ball is at x = "), 1);
    assert_contains(program_finish(server, 0)->out, "player 1 joined\n");
    assert_at_least(number_after(server->out, "Crate is at x = "), 2.1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(eight_bots_on_a_bad_link_are_seldom_and_slightly_corrected),
        scratch_test(the_same_seed_gives_the_same_run),
        scratch_test(bots_start_apart_and_keep_rolling_among_the_cubes),
        scratch_test(the_demo_prints_a_line_for_each_bot),
        scratch_test(the_minimal_client_rolls_its_ball_into_the_servers_crate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What the script asks of the program around it: the window, hosting and memory. */
#include "lua/game.h"

#include <stdio.h>
#include <string.h>

#include "retick/jolt.h"

static void note(void *user, const char *line) { ((game_node *)user)->game->script_def.print(user, line); }

static void set_camera(void *user, const rtk_script_camera *camera) {
    char line[128] = "own camera";
    const rtk_world *world = rtk_peer_world(((game_node *)user)->peer);
    if (camera)
        (void)snprintf(line, sizeof line, "%s %g %g", rtk_name(world, camera->follow), camera->position.z,
                       camera->fov_deg);
    note(user, line);
}

static void draw_text(void *user, const rtk_script_text *text) {
    char line[128];
    (void)snprintf(line, sizeof line, "%s %g %g %08x %d", text->text, text->at.x, text->align, text->color,
                   text->in_world);
    note(user, line);
}

static void read_devices(void *user, rtk_script_devices *devices) {
    (void)user;
    devices->mouse_motion.x = 3;
    devices->right_stick.y = -1;
}

static rtk_result host(void *user, const rtk_script_server *server, rtk_error *error) {
    (void)error;
    char line[128];
    (void)snprintf(line, sizeof line, "host %s %u", server->address, server->port);
    note(user, line);
    return RTK_OK;
}

static void camera_text_and_devices_reach_the_program(void **state) {
    game *match = *state;
    match->script_def.set_camera = set_camera;
    match->script_def.draw_text = draw_text;
    match->script_def.read_devices = read_devices;
    game_play(match,
              LUA_HELPERS "set_camera {follow = find 'Crate', position = {0, 2, 5}}\n"
                          "set_camera()\n"
                          "draw_text('a\\27', {x = 0.5, align = 'right', color = {1, 0, 0}})\n"
                          "draw_text(7, {position = {0, 1, 0}})\n"
                          "print(mouse().dx, gamepad().right.y)\n",
              0, 0);
    assert_printed(match, 0, "Crate 5 60\nown camera\na\\x1b 0.5 1 ff0000ff 0\n7 0.02 0.5 ffffffff 1\n3.0\t-1.0\n");
}

static void print_key(void *user, const char *name, rtk_script_key *key) {
    (void)key;
    note(user, name);
}

static void the_program_is_asked_for_a_key_by_its_one_name(void **state) {
    game *match = *state;
    match->script_def.read_key = print_key;
    game_play(match, "for _, k in ipairs {'w', 'KeyW', 'right shift', 'SHIFT_RIGHT', 'esc', '/'} do is_key_down(k) end",
              0, 0);
    assert_printed(match, 0, "W\nW\nRightShift\nRightShift\nEscape\n/\n");
}

static void a_wrong_key_name_is_an_error_with_no_window_too(void **state) {
    game *match = *state;
    match->script_def.read_key = NULL;
    game_play(match,
              LUA_HELPERS "fails('no key is named \"Spcae\"; did you mean \"Space\"', is_key_down, 'Spcae')\n"
                          "for _, k in ipairs {'', ' ', 'Shifty', 'Gamepad', '\\xc3\\xa9'} do\n"
                          "    fails('no key is named', is_key_just_pressed, k)\n"
                          "end\n"
                          "print(is_key_down('Space'))\n",
              0, 0);
    assert_printed(match, 0, "false\n");
}

static void a_script_pins_a_key_for_a_program_with_no_callback(void **state) {
    game *match = *state;
    match->clients_wait = true;
    game_play(match,
              LUA_HELPERS "if net_is_server() then return end\n"
                          "fails('key too', action, 'net_connect', {token = 'abc'})\n"
                          "fails('64 hexadecimal digits', action, 'net_connect', {server_key = ('g'):rep(64)})\n"
                          "action('net_connect', {server_key = ('a1'):rep(32)})\n"
                          "function on_disconnected(reason) print(reason:match('pinned key')) end\n",
              1, 1);
    assert_printed(match, 1, "pinned key\n");
}

static void a_client_that_hosts_starts_its_script_anew(void **state) {
    game *match = *state;
    match->script_def.host = host;
    match->clients_wait = true;
    game_play(match,
              "runs = (runs or 0) + 1 function on_ready() print(runs, action('net_host_server', {port = 9})) end", 1,
              0);
    game_node *node = &match->nodes[1];
    rtk_peer_def def = match->peer_def;
    def.role = RTK_HOST;
    rtk_script_bind(node->script, &def);
    rtk_peer *peer = NULL;
    assert_int_equal(rtk_peer_create(&def, &peer, NULL), RTK_OK);
    assert_int_equal(rtk_script_attach(node->script, peer, NULL), RTK_OK);
    assert_int_equal(rtk_script_frame(node->script, 1), RTK_OK);
    rtk_peer_destroy(peer);
    assert_printed(match, 1, "host 127.0.0.1 9\n1\ttrue\n1\tfalse\n");
}

static rtk_result fail_to_step(void *self, float dt, rtk_vec3 gravity, rtk_error *error) {
    (void)self, (void)dt, (void)gravity;
    *error = (rtk_error){RTK_LIMIT, "the solver gave up"};
    return RTK_LIMIT;
}

static void a_frame_goes_on_after_a_failure_and_reports_it(void **state) {
    game *match = *state;
    game_play(match,
              LUA_HELPERS "function on_update() local crate = find 'Crate'\n"
                          "fails('position', crate.teleport, crate, {1e9, 0, 0}) print 'ran' end",
              0, 0);
    game_node *node = &match->nodes[0];
    rtk_physics *jolt = NULL;
    assert_int_equal(rtk_jolt_create(NULL, &jolt, NULL), RTK_OK);
    rtk_physics failing = *jolt;
    failing.step = fail_to_step;
    rtk_peer_def def = match->peer_def;
    def.role = RTK_SERVER;
    def.physics = &failing;
    rtk_script_bind(node->script, &def);
    rtk_peer *peer = NULL;
    assert_int_equal(rtk_peer_create(&def, &peer, NULL), RTK_OK);
    assert_int_equal(rtk_script_attach(node->script, peer, NULL), RTK_OK);
    assert_int_equal(rtk_script_frame(node->script, 0), RTK_OK);

    assert_int_equal(rtk_script_frame(node->script, 3.0 / def.tick_rate), RTK_LIMIT);
    assert_string_equal(rtk_last_error(rtk_peer_world(peer))->message, "the solver gave up");
    assert_printed(match, 0, "ran\nran\nran\n");
    rtk_peer_destroy(peer);
    rtk_physics_destroy(jolt);
}

typedef struct ration {
    int left, live;
} ration;

static void *rationed(void *user, void *block, size_t size) {
    ration *self = user;
    if (size == 0) {
        self->live--;
        free(block);
        return NULL;
    }
    if (self->left-- <= 0) return NULL;
    self->live += !block;
    return realloc(block, size);
}

static void every_allocation_may_fail(void **state) {
    game *match = *state;
    match->source = "function on_ready() rpc('a', {b = 2 ^ 0.5, c = find 'Crate':get 'Health'}) print 'done' end";
    game_node *node = &match->nodes[0];
    node->game = match;
    rtk_peer *peer = NULL;
    assert_int_equal(rtk_peer_create(&match->peer_def, &peer, NULL), RTK_OK);
    int allowed = 0;
    for (; strcmp(node->output, "done\n") != 0; allowed++) {
        assert_at_most(allowed, 5000);
        ration memory = {allowed, 0};
        const rtk_allocator allocator = {rationed, &memory};
        rtk_script_def def = match->script_def;
        def.allocator = &allocator;
        def.user = node;
        rtk_script *script = NULL;
        if (rtk_script_create(&def, &script, NULL) == RTK_OK && rtk_script_attach(script, peer, NULL) == RTK_OK)
            assert_int_equal(rtk_script_error_count(script), node->output[0] == '\0');
        rtk_script_destroy(script);
        assert_int_equal(memory.live, 0);
    }
    assert_at_least(allowed, 100);
    rtk_peer_destroy(peer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(camera_text_and_devices_reach_the_program),
        game_test(the_program_is_asked_for_a_key_by_its_one_name),
        game_test(a_wrong_key_name_is_an_error_with_no_window_too),
        game_test(a_script_pins_a_key_for_a_program_with_no_callback),
        game_test(a_client_that_hosts_starts_its_script_anew),
        game_test(a_frame_goes_on_after_a_failure_and_reports_it),
        game_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

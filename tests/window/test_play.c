/* The window as a player uses it: real key presses on a virtual screen. */
#include "app/fixture.h"
#include "window/screen.h"

#define READY                                                                                                          \
    "local said = {}\n"                                                                                                \
    "local function once(text) if not said[text] then said[text] = true print(text) end end\n"

static program *start_host(const char *script) {
    write_ball_game(script);
    program *host = retick_start("game --host --port any " SMALL_WINDOW);
    program_wait_for(host, "ready\n");
    xdotool("mousemove 160 120");
    return host;
}

static void a_clients_keys_move_its_player_on_the_server(void **state) {
    (void)state;
    write_ball_game(READY "function on_input() return { move = { x = is_key_down('d') and 1 or 0,\n"
                          "                                      y = is_key_down('W') and 1 or 0 } } end\n"
                          "function on_fixed_update() for _, ball in ipairs(players()) do\n"
                          "  local move = ball:input().move\n"
                          "  ball:set_velocity({ x = 8 * move.x, y = 0, z = -8 * move.y })\n"
                          "end end\n"
                          "function on_update()\n"
                          "  local at = avatar(1) and avatar(1):position()\n"
                          "  if not at then return end\n"
                          "  once('ready')\n"
                          "  if at.z < -2 then once('forward') end\n"
                          "  if at.x > 2 then once('right') end\n"
                          "end\n");
    program *server = retick_start("game --server --port any");
    program *client = retick_start("game --connect --port %u " SMALL_WINDOW, retick_port(server));
    program_wait_for(client, "ready\n");
    xdotool("mousemove 160 120 keydown w");
    program_wait_for(server, "forward\n");
    assert_string_equal(server->out, "ready\nforward\n");
    xdotool("keyup w keydown d");
    program_wait_for(server, "right\n");
    program_wait_for(client, "right\n");
    assert_string_equal(program_stop(client)->out, "ready\nforward\nright\n");
    program_stop(server);
}

static void a_tap_a_click_and_the_wheel_reach_the_script(void **state) {
    (void)state;
    program *host = start_host(
        READY "function on_input() return { jump = is_key_down('Space') } end\n"
              "function on_fixed_update() if players()[1] and players()[1]:pressed('jump') then print('jump') end end\n"
              "function on_update()\n"
              "  once('ready')\n"
              "  if is_key_just_pressed('MouseLeft') then print(('click %.2f %.2f'):format(mouse().x, mouse().y)) end\n"
              "  if mouse().wheel > 0 then print('wheel') end\n"
              "end\n");
    xdotool("key --delay 0 space");
    program_wait_for(host, "jump\n");
    xdotool("mousemove 80 180 click 1 click 4");
    program_wait_for(host, "wheel\n");
    assert_string_equal(program_stop(host)->out, "ready\njump\nclick 0.25 0.75\nwheel\n");
}

static void typed_chat_is_sent_as_text_and_kept_from_the_game(void **state) {
    (void)state;
    program *host = start_host(
        READY
        "function on_update()\n"
        "  once('ready')\n"
        "  for _, key in ipairs({ 'w', 'MouseLeft', 'MouseMiddle' }) do if is_key_down(key) then once(key) end end\n"
        "end\n"
        "function on_chat(text, from) print(from .. ' said ' .. text) end\n");
    /* Typing starts with the frame after the key that opens the line; a click shows when that has come. */
    xdotool("key Return click 1");
    program_wait_for(host, "MouseLeft\n");
    xdotool("key w Escape F2 click 2");
    program_wait_for(host, "MouseMiddle\n");
    xdotool("key w percent s less b greater z BackSpace Return");
    program_wait_for(host, "<b>\n");
    xdotool("key w");
    program_wait_for(host, "\nw\n");
    assert_string_equal(program_stop(host)->out, "ready\nMouseLeft\nMouseMiddle\n1 said w%s<b>\nw\n");
}

static void the_link_keys_slow_a_real_client(void **state) {
    (void)state;
    program *host = start_host(READY "function on_update()\n"
                                     "  once('ready')\n"
                                     "  if net_stats(2) and net_stats(2).rtt_ms > 450 then once('slow') end\n"
                                     "  if is_key_just_pressed('F7') then print('mine') end\n"
                                     "end\n");
    program *bot = retick_start("game --bot --port %u", retick_port(host));
    xdotool("key F8 F8 F7 F6 F6 F6 F6 F6 F6 F6 F6 F6 F5");
    program_wait_for(host, "slow\n");
    program_stop(bot);
    assert_contains(program_stop(host)->err, "1000 ms of lag and 2% loss\nsimulating 500 ms of lag and 2% loss\n");
    assert_contains(host->out, "mine\n");
}

static bool is_predicted_orange(const stbi_uc *rgb) {
    return rgb[0] > 150 && rgb[1] > 80 && rgb[1] < 170 && rgb[2] < 60;
}

/* From above, 0.05 m a pixel. The ball runs along +X, so the server's newest pose is to its left. */
static void colours_the_player_as_predicted_and_shows_the_servers_ghost(void **state) {
    (void)state;
    write_ball_game(READY "function on_fixed_update() for _, ball in ipairs(players()) do\n"
                          "  ball:set_velocity({ x = 3, y = 0, z = 0 })\n"
                          "end end\n"
                          "local seconds = 0\n"
                          "function on_update(dt)\n"
                          "  if not local_player() then return end\n"
                          "  set_camera({ follow = local_player(), position = { 3, 10.4, 0 }, target = { 3, 0, 0 } })\n"
                          "  once('ready')\n"
                          "  if is_key_down('x') then seconds = seconds + dt end\n"
                          "  if seconds > 1 then once('done') end\n"
                          "end\n");
    program *server = retick_start("game --server --port any");
    program *client =
        retick_start("game --connect --port %u --rtt 400 --screenshot shot.png " SMALL_WINDOW, retick_port(server));
    program_wait_for(client, "ready\n");
    xdotool("mousemove 160 120 key F3 keydown x");
    program_wait_for(client, "done\n");
    program_stop(client);
    program_stop(server);
    const picture shot = read_picture("shot.png");
    assert_at_least(count_pixels(&shot, 88, 108, 112, 132, is_predicted_orange), 60);
    assert_at_least(count_pixels(&shot, 0, 105, 86, 135, is_white), 10);
    assert_int_equal(count_pixels(&shot, 0, 0, 86, 100, is_white), 0);
    free(shot.pixels);
}

static void the_demo_opens_a_window_beside_its_bots(void **state) {
    (void)state;
    if (SANITIZED) skip(); /* Six instrumented worlds of 900 cubes can't keep time on a small machine. */
    assert_int_equal(setenv("RETICK", RETICK_PROGRAM, 1), 0);
    program *demo = program_start(RETICK_SOURCE_DIR "/scripts/demo.sh", "4");
    program_finish(program_start("/usr/bin/env", "xdotool search --sync --name Cubes"), 0);
    assert_int_equal(count_occurrences(program_finish(demo, 0)->out, "\nclient "), 4);
    assert_contains(demo->err, "client ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        screen_test(a_clients_keys_move_its_player_on_the_server),
        screen_test(a_tap_a_click_and_the_wheel_reach_the_script),
        screen_test(typed_chat_is_sent_as_text_and_kept_from_the_game),
        screen_test(the_link_keys_slow_a_real_client),
        screen_test(colours_the_player_as_predicted_and_shows_the_servers_ghost),
        screen_test(the_demo_opens_a_window_beside_its_bots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

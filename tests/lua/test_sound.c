/* What a script's sounds and shapes ask of the program, and what replays do to that. */
#include "lua/game.h"

#include <stdio.h>
#include <string.h>

static void note(void *user, const char *line) { ((game_node *)user)->game->script_def.print(user, line); }

static void play_sound(void *user, const rtk_script_sound *sound) {
    char line[128];
    (void)snprintf(line, sizeof line, "play %u %s", (unsigned)sound->id, sound->file);
    note(user, line);
}

static void stop_sound(void *user, uint64_t id) {
    char line[128];
    (void)snprintf(line, sizeof line, "stop %u", (unsigned)id);
    note(user, line);
}

static game *with_speakers(void **state) {
    game *match = *state;
    match->script_def.play_sound = play_sound;
    match->script_def.stop_sound = stop_sound;
    return match;
}

static void with_no_window_nothing_happens_but_wrong_arguments_are_errors(void **state) {
    game *match = *state;
    game_play(
        match,
        LUA_HELPERS
        "play_sound('a.wav', {position = {1, 2, 3}, volume = 0, pitch = 2, loop = true}):stop()\n"
        "draw_rect {width = 0, height = 1} draw_image 'a.png' quit()\n"
        "draw_line {from = {0, 0}, to = {x = 1, y = 1}} draw_line {from = find('Crate'):position(), to = {z = 1}}\n"
        "fails('string expected', play_sound)\n"
        "fails('1 to 255 bytes', play_sound, '')\n"
        "fails('control characters', draw_image, 'art\\new.png')\n"
        "fails('volume', play_sound, 'a.wav', {volume = -1})\n"
        "fails('pitch', play_sound, 'a.wav', {pitch = 0})\n"
        "fails('pitch', play_sound, 'a.wav', {pitch = 0 / 0})\n"
        "fails('did you mean \"loop\"', play_sound, 'a.wav', {lop = true})\n"
        "fails('height is missing', draw_rect, {width = 1})\n"
        "fails('width', draw_image, 'a.png', {width = -1})\n"
        "fails('to is missing', draw_line, {from = {0, 0}})\n"
        "fails('from', draw_line, {from = 'here', to = {0, 0}})\n"
        "fails('only one end', draw_line, {from = {0, 0}, to = {0, 0, 0}})\n"
        "function on_fixed_update()\n"
        "  for _, f in ipairs {draw_rect, draw_line, draw_image, quit} do fails('inside a tick', f) end\n"
        "  if tick() == 3 then print 'checked' end\n"
        "end\n",
        0, 0.2);
    assert_printed(match, 0, "checked\n");
}

static void each_sound_stops_by_itself_and_all_stop_with_the_lua_state(void **state) {
    game *match = with_speakers(state);
    game_play(match, "local a, b = play_sound 'a.wav', play_sound 'a.wav' b:stop()", 0, 0);
    assert_int_equal(rtk_script_attach(match->nodes[0].script, match->nodes[0].peer, NULL), RTK_OK);
    assert_printed(match, 0, "play 1 a.wav\nplay 2 a.wav\nstop 2\nstop 0\nplay 3 a.wav\nplay 4 a.wav\nstop 4\n");
}

/* The server alone shoves the hero, so the client keeps rolling back. */
#define SHOVE                                                                                                          \
    "  for _, e in ipairs(players()) do if net_is_server() then e:add_impulse {x = tick() % 2 - 0.4} end end\n"

static void a_replayed_tick_plays_nothing_and_can_still_stop_its_sound(void **state) {
    game *match = with_speakers(state);
    match->rtt_ms = 150;
    game_play(match,
              "local runs, sound = 0\n"
              "function on_fixed_update()\n" SHOVE
              "  if tick() == 150 then sound, runs = play_sound 'a.wav', runs + 1 end\n"
              "  if tick() == 152 or tick() == 153 then play_sound 'a.wav' end\n"
              "  if tick() == 220 and not is_replaying() then sound:stop() print(runs > 1) end\n"
              "end\n",
              1, 4);
    assert_printed(match, 1, "play 1 a.wav\nplay 2 a.wav\nplay 3 a.wav\nstop 1\ntrue\n");
}

static void a_sound_that_a_correction_moves_to_a_later_tick_plays_once(void **state) {
    game *match = with_speakers(state);
    match->rtt_ms = 150;
    game_play(match,
              "local due = 150\n"
              "function on_fixed_update()\n" SHOVE "  if tick() == 150 and is_replaying() then due = 160 end\n"
              "  if tick() == due then print('asked', due) play_sound 'a.wav' end\n"
              "  if tick() == 162 then play_sound 'a.wav' end\n"
              "end\n",
              1, 4);
    assert_printed(match, 1, "asked\t150\nplay 1 a.wav\nasked\t160\nplay 2 a.wav\n");
}

static void a_scripts_own_names_come_first(void **state) {
    game *match = *state;
    game_play(match, "function quit() print 'mine' end play_sound = 3 quit() print(play_sound)", 0, 0);
    assert_printed(match, 0, "mine\n3\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(with_no_window_nothing_happens_but_wrong_arguments_are_errors),
        game_test(each_sound_stops_by_itself_and_all_stop_with_the_lua_state),
        game_test(a_replayed_tick_plays_nothing_and_can_still_stop_its_sound),
        game_test(a_sound_that_a_correction_moves_to_a_later_tick_plays_once),
        game_test(a_scripts_own_names_come_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

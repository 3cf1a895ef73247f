/* A running game takes new scripts. */
#include "lua/game.h"

#include <stdio.h>
#include <string.h>

static void list_files(void *user, void (*found)(void *context, const char *name), void *context) {
    const game *match = ((game_node *)user)->game;
    for (size_t i = 0; i < 4 && match->files[i][0]; i++) found(context, match->files[i][0]);
}

static void set_file(game *match, size_t place, const char *name, const char *text) {
    match->files[place][0] = name;
    match->files[place][1] = text;
}

static void start(game *match, const char *source, uint32_t clients) {
    match->script_def.sends_reloads = match->script_def.takes_reloads = true;
    match->script_def.list_files = list_files;
    game_play(match, source, clients, 1);
}

static rtk_result save(game *match, const char *source) {
    match->source = source;
    const rtk_result result = rtk_script_reload(match->nodes[0].script, NULL);
    game_run(match, 0.5);
    return result;
}

/* Has the first client say a line, and checks what one peer's on_chat prints. */
static void expect_answer(game *match, uint32_t node, const char *answer) {
    match->nodes[node].output[0] = '\0';
    assert_int_equal(rtk_script_chat(match->nodes[1].script, "?", NULL), RTK_OK);
    game_run(match, 0.3);
    char wanted[256];
    (void)snprintf(wanted, sizeof wanted, "%s\n<1> ?\n", answer);
    assert_printed(match, node, wanted);
}

static rtk_entity find(const game *match, const char *name) {
    return rtk_find(rtk_peer_world(match->nodes[0].peer), name);
}

#define SAYS(what) " function on_chat() print(" what ") end"
#define RULE(points)                                                                                                   \
    "function on_fixed_update() for _, e in ipairs(players()) do e:set('Health', { points = " points " }) end end "    \
    "function on_disconnected() error('left') end function on_player_left() error('left') end" SAYS(                   \
        points ", avatar(1):get('Health').points")

static void both_sides_take_a_new_rule_and_outlive_a_broken_one(void **state) {
    game *match = *state;
    match->script_def.max_instructions = 100000;
    start(match, RULE("10"), 1);
    assert_int_equal(save(match, RULE("20")), RTK_OK);
    game_expect_no_errors(match);
    static const char *const broken[] = {RULE("30") " end", RULE("30") " error('late')", "", NULL,
                                         RULE("30") " while true do end"};
    for (size_t i = 0; i < sizeof broken / sizeof broken[0]; i++) {
        match->nodes[0].log[0] = '\0';
        assert_int_equal(save(match, broken[i]), RTK_INVALID);
        assert_contains(match->nodes[0].log, "main.lua");
        for (uint32_t node = 0; node < 2; node++) expect_answer(match, node, "20\t20");
    }
    assert_int_equal(save(match, RULE("40")), RTK_OK);
    expect_answer(match, 1, "40\t40");
    assert_string_equal(match->nodes[1].log, "");

    rtk_client_stats before, after;
    assert_true(rtk_get_client_stats(match->nodes[1].peer, 0, &before, sizeof before));
    game_run(match, 1);
    assert_true(rtk_get_client_stats(match->nodes[1].peer, 0, &after, sizeof after));
    assert_true(after.connected);
    assert_int_equal(after.rollbacks, before.rollbacks);
}

#define COUNTS(step, extra)                                                                                            \
    "local STEP, count, ready = " step ", 0 total = 0 local t = { step = " step ", list = {} } " extra                 \
    " function on_ready() ready = (ready or 0) + 1 end function on_chat() count = count + STEP total = total + t.step" \
    " table.insert(t.list, 1) print(count, total, #t.list, ready, gone) end"

static void what_the_game_has_set_stays_and_the_rest_is_new(void **state) {
    game *match = *state;
    start(match, COUNTS("1", "gone = true"), 1);
    expect_answer(match, 1, "1\t1\t1\t1\ttrue");
    assert_int_equal(save(match, COUNTS("10", "")), RTK_OK);
    expect_answer(match, 1, "11\t11\t2\t1\tnil");
    assert_int_equal(save(match, COUNTS("5", "total = 99 error('no')")), RTK_INVALID);
    assert_int_equal(save(match, COUNTS("100", "")), RTK_OK);
    expect_answer(match, 0, "111\t111\t3\t1\tnil");
    assert_string_equal(match->nodes[1].log, "");
}

#define CLASS(word)                                                                                                    \
    "local Dog = {} Dog.__index = Dog function Dog:speak() return '" word "' end "                                     \
    "function Dog.new() return setmetatable({}, Dog) end return Dog"
#define KENNEL(word)                                                                                                   \
    "local Dog, dog, state, timer = require 'dog' local n = 0 local function playing() return '" word "' end "         \
    "function on_ready() dog, state = Dog.new(), playing timer = function() n = n + 1 end end "                        \
    "function on_chat() timer() print(dog:speak(), getmetatable(Dog.new()) == getmetatable(dog), state(), n, "         \
    "require('late')()) end"
#define LATE(step) "local n = 0 return function() n = n + " step " return n end"

static void objects_callbacks_and_late_modules_get_the_new_code(void **state) {
    game *match = *state;
    set_file(match, 0, "dog.lua", CLASS("woof"));
    set_file(match, 1, "late.lua", LATE("1"));
    start(match, KENNEL("a"), 1);
    expect_answer(match, 1, "woof\ttrue\ta\t1\t1");
    set_file(match, 0, "dog.lua", CLASS("yap"));
    set_file(match, 1, "late.lua", LATE("10"));
    assert_int_equal(save(match, KENNEL("b")), RTK_OK);
    expect_answer(match, 1, "yap\ttrue\tb\t2\t11");
    set_file(match, 0, "dog.lua", CLASS("grr"));
    assert_int_equal(save(match, KENNEL("c")), RTK_OK);
    expect_answer(match, 0, "grr\ttrue\tc\t3\t21");
    game_expect_no_errors(match);
}

static void a_broken_module_that_no_hook_has_required_is_refused_too(void **state) {
    game *match = *state;
    set_file(match, 0, "late.lua", "return 1");
    start(match, SAYS("(require 'late')"), 1);
    set_file(match, 0, "late.lua", "return return");
    assert_int_equal(save(match, match->source), RTK_INVALID);
    assert_contains(match->nodes[0].log, "late.lua:1:");
    expect_answer(match, 1, "1");
    expect_answer(match, 0, "1");
}

#define LAMP                                                                                                           \
    "local lamp, coin = spawn { name = 'Lamp' }, spawn { name = 'Coin' } coin:position() "                             \
    "function on_ready() coin:despawn() end set_easing({}, { position = function(_, to) return to end }) "

static void the_top_level_spawns_only_what_is_new(void **state) {
    game *match = *state;
    start(match, LAMP, 0);
    const rtk_entity lamp = find(match, "Lamp");
    assert_int_equal(save(match, LAMP "spawn { name = 'Sign' } error('no')"), RTK_INVALID);
    assert_int_equal(find(match, "Sign"), 0);
    assert_int_equal(save(match, LAMP "spawn { name = 'Sign' } assert(lamp == find('Lamp')) restart_scene()"), RTK_OK);
    assert_int_not_equal(find(match, "Sign"), 0);
    assert_int_equal(find(match, "Coin"), 0);
    for (int i = 0; i < 70; i++) assert_int_equal(save(match, i % 2 ? LAMP : LAMP " "), RTK_OK);
    assert_int_equal(rtk_despawn(rtk_peer_world(match->nodes[0].peer), lamp), RTK_OK);
    game_run(match, 0.1);
    assert_int_equal(find(match, "Lamp"), 0);
}

static uint64_t playing; /* A bit for each id. */

static void play_sound(void *user, const rtk_script_sound *sound) {
    (void)user;
    playing |= (uint64_t)1 << sound->id;
}

static void stop_sound(void *user, uint64_t id) {
    (void)user;
    playing &= ~((uint64_t)1 << id);
}

#define MUSIC "local music = play_sound('a.ogg', { loop = true }) function on_ready() play_sound('b.ogg') end "

static void music_from_the_top_level_is_not_doubled(void **state) {
    game *match = *state;
    match->script_def.play_sound = play_sound;
    match->script_def.stop_sound = stop_sound;
    start(match, MUSIC "function on_update() return music end", 0);
    assert_int_equal(save(match, MUSIC "error('no')"), RTK_INVALID);
    assert_int_equal(playing, 1 << 1 | 1 << 2);
    assert_int_equal(save(match, MUSIC "function on_update() return music, 1 end"), RTK_OK);
    assert_int_equal(playing, 1 << 4 | 1 << 2);
    assert_int_equal(save(match, MUSIC "function on_update() music:stop() end"), RTK_OK);
    assert_int_equal(playing, 1 << 2);
}

#define FINALIZER                                                                                                      \
    "local meta = {} setmetatable(_G, meta) meta.__gc = function() print('finalized') end "                            \
    "function on_update() collectgarbage() end "

static void a_reload_lets_no_finalizer_run(void **state) {
    game *match = *state;
    start(match, FINALIZER, 0);
    assert_int_equal(save(match, FINALIZER " "), RTK_OK);
    assert_printed(match, 0, "");
}

static void a_late_client_with_an_old_copy_gets_the_running_version(void **state) {
    game *match = *state;
    match->clients_wait = true;
    match->peer_def.max_message_bytes = 16;
    start(match, "action('net_disconnect')" SAYS("'old'"), 1);
    assert_int_equal(save(match, "action('net_disconnect')" SAYS("'new'")), RTK_OK);
    assert_int_equal(save(match, "broken"), RTK_INVALID);
    assert_int_equal(rtk_connect(match->nodes[1].peer, "server", 7636), RTK_OK);
    game_run(match, 1);
    expect_answer(match, 1, "new");
}

static void (*fixture_event)(void *user, const rtk_event *event);
static size_t bytes_sent;

static void inspect_rpc(void *user, const rtk_event *event) {
    fixture_event(user, event);
    if (event->type != RTK_EVENT_RPC || strcmp(event->text, "rtk.reload") != 0) return;
    bytes_sent += event->data_size;
    for (size_t at = 0; at + 6 <= event->data_size; at++)
        assert_int_not_equal(memcmp((const char *)event->data + at, "secret", 6), 0);
}

static void inspect_rpcs(game *match) {
    fixture_event = match->script_def.event;
    match->script_def.event = inspect_rpc;
    bytes_sent = 0;
}

static void the_servers_own_code_reloads_and_is_never_sent(void **state) {
    game *match = *state;
    inspect_rpcs(match);
    set_file(match, 0, "server/admin.lua", "return (require 'vault') -- secret");
    set_file(match, 1, "vault.lua", "return 'secret 1'");
    start(match, SAYS("(select(2, pcall(require, 'server.admin')):sub(1, 8))"), 1);
    expect_answer(match, 0, "secret 1");
    const size_t at_joining = bytes_sent;
    assert_true(at_joining > 0);
    set_file(match, 1, "vault.lua", "return 'secret 2'");
    assert_int_equal(save(match, match->source), RTK_OK);
    expect_answer(match, 0, "secret 2");
    assert_int_equal(bytes_sent, at_joining);
    /* The fixture's client has the files too, but a server's code can't read them. */
    expect_answer(match, 1, "require:");
}

static void nothing_is_sent_or_taken_unless_asked_for(void **state) {
    game *match = *state;
    inspect_rpcs(match);
    game_play(match, SAYS("1"), 1, 1);
    assert_int_equal(save(match, SAYS("2")), RTK_NOT_ALLOWED);
    assert_int_equal(bytes_sent, 0);
    match->script_def.sends_reloads = true;
    game_play(match, SAYS("1"), 1, 1);
    assert_int_equal(save(match, SAYS("2")), RTK_OK);
    expect_answer(match, 1, "1");
    assert_contains(match->nodes[1].log, "takes no reloads");
}

static void no_peer_takes_code_from_a_client(void **state) {
    game *match = *state;
    start(match, SAYS("1"), 2);
    static const char piece[] = "\3\10main.lua\0";
    rtk_rpc_def rpc;
    rtk_rpc_def_init(&rpc, sizeof rpc);
    rpc.name = "rtk.reload";
    rpc.data = piece;
    rpc.data_size = sizeof piece - 1;
    assert_int_equal(rtk_send_rpc(match->nodes[1].peer, &rpc), RTK_OK);
    game_run(match, 0.5);
    assert_contains(match->nodes[0].log, "dropped the RPC");
    assert_string_equal(match->nodes[2].log, "");
    expect_answer(match, 0, "1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(both_sides_take_a_new_rule_and_outlive_a_broken_one),
        game_test(what_the_game_has_set_stays_and_the_rest_is_new),
        game_test(objects_callbacks_and_late_modules_get_the_new_code),
        game_test(a_broken_module_that_no_hook_has_required_is_refused_too),
        game_test(the_top_level_spawns_only_what_is_new),
        game_test(music_from_the_top_level_is_not_doubled),
        game_test(a_reload_lets_no_finalizer_run),
        game_test(a_late_client_with_an_old_copy_gets_the_running_version),
        game_test(the_servers_own_code_reloads_and_is_never_sent),
        game_test(nothing_is_sent_or_taken_unless_asked_for),
        game_test(no_peer_takes_code_from_a_client),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

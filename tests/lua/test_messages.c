/* RPCs, chat, requests and actions, between a server and its clients. */
#include "lua/game.h"

#include <string.h>

static void rpcs_are_ordered_relayed_with_their_sender_and_can_be_vetoed(void **state) {
    game *match = *state;
    game_play(match,
              "function on_player_joined() if net_player_count() == 2 then rpc 'go' end end\n"
              "function on_rpc(name, args, from)\n"
              "  print(name, args.n, from)\n"
              "  if name == 'go' and local_id() == 1 then\n"
              "    for n, sent in ipairs {'a', 'secret', 'b'} do rpc(sent, {n = n}) end\n"
              "    rpc('private', {n = 4}, {to = 'server'})\n"
              "    action('net_send', {name = 'quick', args = {n = 5}, reliable = false, to = 'all'})\n"
              "  end\n"
              "  if name == 'private' then rpc('reply', nil, {to = from}) end\n"
              "  return name ~= 'secret'\n"
              "end\n",
              2, 2);
    assert_contains(match->nodes[0].output, "a\t1\t1\nsecret\t2\t1\nb\t3\t1\nprivate\t4\t1\n");
    assert_printed(match, 1, "go\tnil\t0\nreply\tnil\t0\n");
    assert_contains(match->nodes[2].output, "a\t1\t1\nb\t3\t1\n");
    assert_contains(match->nodes[2].output, "quick\t5\t1\n");
    assert_int_equal(count_of_text(match->nodes[2].output, "\n"), 4);
}

static void a_hook_that_fails_stops_the_relay(void **state) {
    game *match = *state;
    game_start(match,
               "function on_connected() if local_id() == 2 then rpc('hit', 3) end end\n"
               "function on_rpc(_, args) print 'heard' return args.amount < 10 end\n",
               2);
    game_run(match, 2);
    assert_printed(match, 0, "heard\n");
    assert_printed(match, 1, "");
}

static void a_hosts_player_joins_and_can_call_its_own_server(void **state) {
    game *match = *state;
    match->peer_def.role = RTK_HOST;
    game_play(
        match,
        "function on_ready() print('ready', net_is_server(), net_is_client(), net_is_connected(), is_bot()) end\n"
        "function on_player_joined(id)\n"
        "  print('joined', id, avatar(id) == local_player(), #players())\n"
        "  if id == 1 then rpc('mine', nil, {to = 'server'}) else rpc 'all' end\n"
        "end\n"
        "function on_connected() print('connected', net_is_client(), net_player_count(), local_player():owner()) end\n"
        "function on_rpc(name, _, from) print(name, from) end\n",
        1, 2);
    assert_printed(match, 0, "ready\ttrue\tfalse\ttrue\tfalse\njoined\t1\ttrue\t1\nmine\t1\njoined\t2\tfalse\t2\n");
    assert_printed(match, 1, "ready\tfalse\tfalse\tfalse\ttrue\nconnected\ttrue\t0\t2\nall\t0\n");
}

static void arguments_arrive_exactly(void **state) {
    game *match = *state;
    match->peer_def.max_kbps = 0;
    game_play(
        match,
        LUA_HELPERS
        "local function nest(depth) local t = {} for _ = 2, depth do t = {t} end return t end\n"
        "local function sample()\n"
        "  local shared = {1}\n"
        "  return {math.mininteger, math.maxinteger, 1.0, 0.1, -1 / 0, false, '', '\\0\\255\\n', nil, 'past a hole', "
        "[0] = 1,\n"
        "    [2.5] = 2, [true] = 3, deep = nest(31), a = shared, b = shared, floor = find 'Floor', [find 'Crate'] = "
        "avatar(1),\n"
        "    big = ('x'):rep(100000)}\n"
        "end\n"
        "local function same(a, b)\n"
        "  if type(a) ~= 'table' then return a == b and (type(a) ~= 'number' or math.type(a) == math.type(b)) end\n"
        "  for key in pairs(b) do if a[key] == nil then return false end end\n"
        "  for key in pairs(a) do if not same(a[key], b[key]) then return false end end\n"
        "  return true\n"
        "end\n"
        "function on_ready() if is_bot() then fails('not connected', rpc, 'early') end end\n"
        "function on_connected()\n"
        "  local loop = {} loop[1] = {loop}\n"
        "  fails('cycle', rpc, 'x', loop)\n"
        "  fails('32 nested', rpc, 'x', nest(33))\n"
        "  fails('1 MiB', rpc, 'x', {('x'):rep(1 << 20)})\n"
        "  fails(\"can't hold a function\", rpc, 'x', {print})\n"
        "  fails('table as a key', rpc, 'x', {[{}] = 1})\n"
        "  fails(\"Retick's own\", rpc, 'rtk.chat')\n"
        "  fails('did you mean \"reliable\"', rpc, 'x', {}, {relaible = false})\n"
        "  rpc('sample', sample())\n"
        "end\n"
        "function on_rpc(name, args)\n"
        "  print(name, same(args, sample()))\n"
        "  if net_is_server() then rpc('back', args) end\n"
        "end\n",
        1, 5);
    assert_printed(match, 0, "sample\ttrue\n");
    assert_printed(match, 1, "back\ttrue\n");
}

static void send_bytes(game *match, const char *name, const void *bytes, size_t size) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = name;
    def.data = bytes;
    def.data_size = (uint32_t)size;
    assert_int_equal(rtk_send_rpc(match->nodes[1].peer, &def), RTK_OK);
}

static void malformed_arguments_are_dropped_and_not_relayed(void **state) {
    game *match = *state;
    game_play(match, "function on_rpc(name) print(name) end", 2, 1);
    uint8_t deep[3 * 33] = {0};
    for (size_t i = 0; i < 33; i++) memcpy(deep + 3 * i, (uint8_t[]){6, i < 32, 0}, 3);
    send_bytes(match, "deep", deep, sizeof deep);
    send_bytes(match, "short string", "\4\5ab", 4);
    send_bytes(match, "huge list", "\6\377\377\377\377\377\377\377\377\177\0", 11);
    send_bytes(match, "no such entity", "\5\0", 2);
    send_bytes(match, "NaN key", "\6\0\1\3\377\377\377\377\377\377\377\177\1", 13);
    send_bytes(match, "left over", "\1\1", 2);
    send_bytes(match, "rtk.chat", "\2\0\0\0forged", 10);
    send_bytes(match, "fine", deep + 3, sizeof deep - 3);
    game_run(match, 1);
    game_expect_no_errors(match);
    assert_printed(match, 0, "fine\n");
    assert_printed(match, 2, "fine\n");
    assert_int_equal(count_of_text(match->nodes[0].log, "dropped the RPC"), 1);
}

static void random_bytes_never_fail_the_script(void **state) {
    game *match = *state;
    game_play(match, "function on_rpc() print() end function on_spawn_request() end", 1, 1);
    uint32_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        uint8_t bytes[8];
        for (size_t i = 0; i < sizeof bytes; i++) {
            seed = seed * 1664525 + 1013904223;
            bytes[i] = (uint8_t)(seed >> 28 ? (seed >> 16) % 7 : seed >> 16);
        }
        send_bytes(match, round % 8 ? "noise" : "rtk.spawn", bytes, 1 + (seed >> 8) % sizeof bytes);
        if (round % 100 == 0) game_run(match, 0.2);
    }
    game_run(match, 1);
    game_expect_no_errors(match);
    assert_between(count_of_text(match->nodes[0].output, "\n"), 100, 2000);
}

static void chat_reaches_everybody_as_text_unless_the_server_drops_it(void **state) {
    game *match = *state;
    game_play(match,
              LUA_HELPERS "function on_connected()\n"
                          "  if local_id() ~= 2 then return end\n"
                          "  fails('the limit is 512', chat, ('a'):rep(513))\n"
                          "  chat 'hi\\27[2J\\n'\n"
                          "  chat 'rude'\n"
                          "  action('net_send_message', {text = 'bye'})\n"
                          "end\n"
                          "function on_chat(text) return not (net_is_server() and text == 'rude') end\n"
                          "function on_player_joined(id) if id == 2 then chat 'welcome' end end\n",
              2, 2);
    for (int node = 0; node < 3; node++) assert_printed(match, node, "<0> welcome\n<2> hi\\x1b[2J\\x0a\n<2> bye\n");
}

#define REQUESTS                                                                                                       \
    "function on_connected()\n"                                                                                        \
    "  action('net_spawn', {name = 'Gift', position = {4, 4, 4}, owner = 9, networked = false})\n"                     \
    "  request_spawn {name = 'Bomb'}\n"                                                                                \
    "  request_despawn(find 'Crate')\n"                                                                                \
    "end\n"                                                                                                            \
    "function on_request_refused(kind) print('refused', kind) end\n"                                                   \
    "function on_update()\n"                                                                                           \
    "  if tick() < 128 or done then return end\n"                                                                      \
    "  done = true\n"                                                                                                  \
    "  print(find 'Gift' and find 'Gift':owner(), find 'Bomb', find 'Crate' ~= nil)\n"                                 \
    "end\n"

static void requests_are_refused_by_default(void **state) {
    game *match = *state;
    game_play(match, REQUESTS, 1, 2.5);
    assert_printed(match, 1, "refused\tspawn\nrefused\tspawn\nrefused\tdespawn\nnil\tnil\ttrue\n");
}

static void the_servers_script_accepts_requests(void **state) {
    game *match = *state;
    game_play(match,
              REQUESTS "function on_spawn_request(keys) return keys.name == 'Gift' end\n"
                       "function on_despawn_request(e, from) return e:name() == 'Crate' and from == 1 end\n",
              1, 2.5);
    assert_printed(match, 1, "refused\tspawn\n1\tnil\tfalse\n");
}

static void a_script_connects_leaves_and_is_kicked(void **state) {
    game *match = *state;
    match->clients_wait = true;
    game_play(match,
              "local visits = 0\n"
              "function on_ready() print(action('net_connect', {address = '127.0.0.1', port = 7636})) end\n"
              "function on_connected()\n"
              "  visits = visits + 1\n"
              "  if visits == 1 then action 'net_disconnect' else rpc 'cheat' end\n"
              "end\n"
              "function on_disconnected(reason)\n"
              "  if visits == 1 then action 'net_connect' else print(reason:find 'cheating' ~= nil) end\n"
              "end\n"
              "function on_rpc(_, _, from) print(#net_clients(), kick(from, 'cheating')) end\n"
              "function on_player_left(id) print('left', avatar(id):name()) end\n",
              1, 3);
    assert_printed(match, 0, "false\nleft\tHero\n1\ttrue\nleft\tHero\n");
    assert_printed(match, 1, "true\ntrue\n");
}

static void rooms_and_the_interest_hook_hide_entities(void **state) {
    game *match = *state;
    game_play(match,
              "local hidden = true\n"
              "function on_ready()\n"
              "  if is_bot() then return end\n"
              "  spawn {name = 'Secret', networked = true, position = {1, 1, 1}}\n"
              "  spawn {name = 'Upstairs', networked = true, position = {1, 1, 1}, room = 2}\n"
              "end\n"
              "function on_can_see(_, e) return not (hidden and e:name() == 'Secret') end\n"
              "function on_update()\n"
              "  if not net_is_server() then return end\n"
              "  if tick() == 96 or tick() == 192 then rpc 'look' end\n"
              "  if tick() == 128 then hidden = false refresh_interest() set_client_room(1, 2) end\n"
              "end\n"
              "function on_rpc() print(find 'Secret' ~= nil, find 'Upstairs' ~= nil) end\n",
              1, 3.5);
    assert_printed(match, 1, "false\tfalse\ntrue\ttrue\n");
}

static void the_scene_restarts_with_everybody_connected(void **state) {
    game *match = *state;
    game_play(match,
              "function on_connected() print(restart_scene()) rpc 'again' end\n"
              "function on_rpc() find 'Crate':despawn() print(restart_scene()) end\n"
              "function on_scene_loaded() loaded = tick() end\n"
              "function on_update()\n"
              "  if loaded and tick() > loaded + 32 then loaded = nil print(find 'Crate', avatar(1), "
              "net_is_connected()) end\n"
              "end\n",
              1, 3);
    assert_printed(match, 0, "true\nentity \"Crate\"\tentity \"Hero\"\ttrue\n");
    assert_printed(match, 1, "false\nentity \"Crate\"\tentity \"Hero\"\ttrue\n");
}

static void a_hook_can_answer_a_client_that_has_just_left(void **state) {
    game *match = *state;
    game_play(match,
              "function on_connected() rpc('bye', nil, {to = 'server'}) action 'net_disconnect' end\n"
              "function on_rpc(_, _, from)\n"
              "  rpc('reply', nil, {to = from})\n"
              "  print(#net_clients(), set_client_room(from, 2), kick(from))\n"
              "end\n",
              1, 3);
    assert_printed(match, 0, "0\ttrue\ttrue\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(rpcs_are_ordered_relayed_with_their_sender_and_can_be_vetoed),
        game_test(a_hook_that_fails_stops_the_relay),
        game_test(a_hosts_player_joins_and_can_call_its_own_server),
        game_test(arguments_arrive_exactly),
        game_test(malformed_arguments_are_dropped_and_not_relayed),
        game_test(random_bytes_never_fail_the_script),
        game_test(chat_reaches_everybody_as_text_unless_the_server_drops_it),
        game_test(requests_are_refused_by_default),
        game_test(the_servers_script_accepts_requests),
        game_test(a_script_connects_leaves_and_is_kicked),
        game_test(rooms_and_the_interest_hook_hide_entities),
        game_test(the_scene_restarts_with_everybody_connected),
        game_test(a_hook_can_answer_a_client_that_has_just_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

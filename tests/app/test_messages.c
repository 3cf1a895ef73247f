/* RPCs, the join and leave hooks, and each action, among three real processes. */
#include "app/fixture.h"

typedef struct trio {
    program *server, *first, *second;
} trio;

/* The clients connect in turn, so their ids are 1 and 2. */
static trio start_trio(const char *script) {
    write_ball_game(script);
    trio all = {.server = retick_start("game --server --port any")};
    const unsigned port = retick_port(all.server);
    all.first = retick_start("game --bot --port %u --rtt 40 --jitter 15 --loss 10", port);
    program_wait_for(all.first, "in as 1\n");
    all.second = retick_start("game --bot --port %u --rtt 40 --jitter 15 --loss 10", port);
    return all;
}

static void stop_trio(const trio *all) {
    program_stop(all->first);
    program_stop(all->second);
    program_stop(all->server);
}

static void rpcs_are_relayed_in_order_with_the_true_sender_and_no_echo(void **state) {
    (void)state;
    const trio all = start_trio("function on_connected()\n"
                                "  print('in as ' .. local_id())\n"
                                "  if local_id() == 1 then return end\n"
                                "  for n = 1, 50 do rpc('count', { n = n, from = 1, padding = ('x'):rep(300) }) end\n"
                                "  rpc('secret', {})\n"
                                "  rpc('last', {})\n"
                                "end\n"
                                "function on_rpc(name, args, from)\n"
                                "  print(name .. ' ' .. (args.n or '-') .. ' from ' .. from)\n"
                                "  if name == 'last' and not net_is_server() then rpc('answer', {}) end\n"
                                "  if name == 'secret' then return false end\n"
                                "end\n");
    program_wait_for(all.second, "answer - from 1\n");
    stop_trio(&all);

    char counts[1024] = "", expected[1200];
    for (int n = 1; n <= 50; n++) (void)snprintf(counts + strlen(counts), 20, "count %d from 2\n", n);
    (void)snprintf(expected, sizeof expected, "%ssecret - from 2\nlast - from 2\nanswer - from 1\n", counts);
    assert_string_equal(all.server->out, expected);
    (void)snprintf(expected, sizeof expected, "in as 1\n%slast - from 2\n", counts);
    assert_string_equal(all.first->out, expected);
    assert_string_equal(all.second->out, "in as 2\nanswer - from 1\n");
}

static void the_send_chat_spawn_and_despawn_actions_reach_the_others(void **state) {
    (void)state;
    const trio all =
        start_trio("function on_connected()\n"
                   "  print('in as ' .. local_id())\n"
                   "  if local_id() == 1 then return end\n"
                   "  action('net_send', { name = 'wave', args = { hand = 'left' } })\n"
                   "  action('net_send_message', { text = 'hello \\27[2J' })\n"
                   "  action('net_spawn', { name = 'Bomb', position = { x = 0, y = 0, z = 0 } })\n"
                   "  action('net_spawn', { name = 'Flag', position = { x = 7, y = 0, z = 0 } })\n"
                   "end\n"
                   "function on_rpc(name, args, from) print(name .. ' ' .. args.hand .. ' from ' .. from) end\n"
                   "function on_spawn_request(keys) return keys.name == 'Flag' end\n"
                   "function on_despawn_request(_, from) return from == 1 end\n"
                   "local seen\n"
                   "function on_update()\n"
                   "  assert(not find('Bomb'))\n"
                   "  if net_is_server() or local_id() ~= 1 or seen == find('Flag') then return end\n"
                   "  seen = find('Flag')\n"
                   "  if not seen then return print('flag gone') end\n"
                   "  print(('flag at %.0f of %d'):format(seen:position().x, seen:owner()))\n"
                   "  action('net_despawn', { entity = seen })\n"
                   "end\n");
    program_wait_for(all.first, "flag gone\n");
    stop_trio(&all);
    assert_contains(all.first->out, "wave left from 2\n");
    assert_contains(all.first->out, "flag at 7 of 2\n");
    assert_contains(all.first->err, "chat from 2: hello \\x1b[2J\n");
    assert_lacks(all.first->err, "main.lua");
    assert_lacks(all.server->err, "main.lua");
    assert_lacks(all.server->err, "\x1b");
    assert_lacks(all.second->out, "wave");
}

static void scripts_host_connect_and_disconnect_and_the_host_hears_of_it(void **state) {
    (void)state;
    /* Whoever is no bot hosts. Only the script knows the port. */
    const unsigned port = free_udp_port();
    char script[1024];
    (void)snprintf(script, sizeof script,
                   "function on_ready()\n"
                   "  print('ready', net_is_server())\n"
                   "  action(is_bot() and 'net_connect' or 'net_host_server', { address = '127.0.0.1', port = %u })\n"
                   "end\n"
                   "function on_connected() if local_id() == 3 then action('net_disconnect') end end\n"
                   "function on_disconnected() print('out', net_is_connected()) end\n"
                   "function on_player_joined(id) print('joined', id, avatar(id):owner(), net_player_count()) end\n"
                   "function on_player_left(id) print('left', id, avatar(id):owner()) end\n",
                   port);
    write_ball_game(script);
    program *host = retick_start("game --headless");
    assert_int_equal(retick_port(host), port);
    program *stayer = retick_start("game --bot");
    program_wait_for(host, "joined\t2");
    program *leaver = retick_start("game --bot");
    program_wait_for(leaver, "out\tfalse\n");
    program_wait_for(host, "left\t3");
    program_stop(stayer);
    program_wait_for(host, "left\t2");
    program_stop(leaver);

    const program *rival = retick_run(0, "game --headless --seconds 0.1");
    assert_contains(rival->err, "in use");
    assert_string_equal(rival->out, "ready\tfalse\n");
    assert_string_equal(program_stop(host)->out, "ready\tfalse\nready\ttrue\njoined\t1\t1\t1\njoined\t2\t2\t2\n"
                                                 "joined\t3\t3\t3\nleft\t3\t3\nleft\t2\t2\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(rpcs_are_relayed_in_order_with_the_true_sender_and_no_echo),
        scratch_test(the_send_chat_spawn_and_despawn_actions_reach_the_others),
        scratch_test(scripts_host_connect_and_disconnect_and_the_host_hears_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

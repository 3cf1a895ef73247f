/* Floods and backlogs, as `retick sim` and its scripts see them. */
#include "app/fixture.h"

static void check_flood(const char *send) {
    char script[1024];
    (void)snprintf(script, sizeof script,
                   "local text = ('x'):rep(4000)\n"
                   "function on_update() if local_id() == 1 and net_is_client() then %s end end\n"
                   "function on_fixed_update() if net_is_server() and tick() == 320 then\n"
                   "  rpc('news', {at = tick()}) end end\n"
                   "function on_rpc(name, args, from)\n"
                   "  if name == 'news' then print('prompt', tick() - args.at < 32) end\n"
                   "  if name == 'ask' then rpc('answer', {text}) return false end\n"
                   "end\n"
                   "function on_disconnected(reason) print(reason) end\n",
                   send);
    write_ball_game(script);
    const program *run = retick_run(0, "sim game --clients 3 --seconds 23 --rtt 50");
    assert_contains(run->out, "[client 2] prompt\ttrue\n");
    assert_contains(run->out, "[client 3] prompt\ttrue\n");
    assert_contains(run->out, "[client 1] flooding: ");
    assert_int_equal(count_occurrences(run->out, "flooding"), 1);
    assert_contains(run->err, "client 1 is being slowed");
}

static void a_flood_of_rpcs_chat_or_broadcasts_from_a_hook_costs_only_its_sender(void **state) {
    (void)state;
    check_flood("for _ = 1, 3 do rpc('junk', {text}) end");
    check_flood("for _ = 1, 15 do chat(text:sub(1, 500)) end");
    check_flood("rpc('ask')");
}

static void a_large_rpc_holds_up_neither_chat_nor_another_stream_and_shows_in_net_stats(void **state) {
    (void)state;
    write_ball_game(
        "function on_update() if not net_is_server() then return end\n"
        "  if tick() == 64 then rpc('map', {('x'):rep(200000)}) rpc('after') end\n"
        "  if tick() == 65 then action('net_send', {name = 'aside', stream = 1}) end\n"
        "  if tick() == 80 then chat('hello') end\n"
        "  if tick() == 192 then local stats = net_stats(1)\n"
        "    print(stats.backlog_bytes > 50000, math.floor(stats.backlog_ms / 1000 + 0.5), stats.held_bytes)\n"
        "    print(pcall(rpc, 'lost', nil, {stream = 16}))\n"
        "  end\n"
        "end\n"
        "function on_rpc(name) print(name) end\n"
        "function on_chat(text) print(text) end\n");
    const program *run = retick_run(0, "sim game --seconds 6");
    assert_contains(run->out, "[client 1] aside\n[client 1] hello\n");
    assert_contains(run->out, "[server] true\t2\t0\n[server] false\t");
    assert_contains(run->out, "15\n[client 1] map\n[client 1] after\n");
    assert_contains(run->err, "messages to client 1 are 1.0 s behind");
}

static void the_sim_fails_when_a_client_is_dropped_that_the_game_did_not_kick(void **state) {
    (void)state;
    write_ball_game("function on_update() if net_is_server() and tick() == 64 then\n"
                    "  kick(1)\n"
                    "  for _ = 1, 9 do pcall(rpc, 'map', {('x'):rep(1000000)}, {to = 2}) end\n"
                    "end end\n");
    const program *run = retick_run(1, "sim game --clients 3 --seconds 2");
    assert_contains(run->err, "client 2 was dropped at 1.0");
    assert_contains(run->err, "the game didn't kick it: the backlog");
}

/* Each RPC that the server's game hears moves a ball, so the poses show when it was heard. */
static void a_server_s_recording_replays_with_the_same_rpcs_held_back(void **state) {
    (void)state;
    write_ball_game("local heard = 0\n"
                    "function on_connected() if local_id() == 2 then\n"
                    "  for _ = 1, 30 do rpc('junk', {('x'):rep(4000)}) end\n"
                    "end end\n"
                    "function on_rpc(_, _, from) if net_is_server() then\n"
                    "  heard = heard + 1\n"
                    "  avatar(from):teleport({heard, 5, 9})\n"
                    "  if heard == 30 then print('all heard') end\n"
                    "end end\n");
    program *server = retick_start("game --server --port any --record out.rec");
    const unsigned port = retick_port(server);
    program_wait_for(retick_start("game --headless --connect --port %u", port), "connected as client 1");
    retick_start("game --headless --connect --port %u", port);
    program_wait_for(server, "all heard");
    assert_contains(program_stop(server)->err, "client 2 is being slowed");
    retick_run(0, "replay out.rec --headless --check --project game");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_flood_of_rpcs_chat_or_broadcasts_from_a_hook_costs_only_its_sender),
        scratch_test(a_large_rpc_holds_up_neither_chat_nor_another_stream_and_shows_in_net_stats),
        scratch_test(a_server_s_recording_replays_with_the_same_rpcs_held_back),
        scratch_test(the_sim_fails_when_a_client_is_dropped_that_the_game_did_not_kick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

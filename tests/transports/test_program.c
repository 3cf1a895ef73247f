/* The program's settings for the browser's transports, in real processes. */
#include <stdio.h>

#include "harbour.h"

static void write_project(const char *network) {
    char text[1024];
    (void)snprintf(text, sizeof text, "[network]\n%s\n", network);
    scratch_write("game/project.toml", text);
    scratch_write("game/main.lua", "function on_connected() print('I am in') end");
}

static void native_clients_join_one_server_by_udp_and_by_websocket_with_tls(void **state) {
    write_certificate("server");
    write_project("transport = ['udp', 'websocket', 'webtransport']\nserver_addr = 'localhost'\n"
                  "certificate = '../server.crt'\nprivate_key = '../server.key'");
    program *server = retick_start("game --server --port any");
    const unsigned udp_port = retick_port(server);
    const unsigned long tcp_port = strtoul(program_wait_for(server, "WebSocket is on TCP port "), NULL, 10);
    program *first = retick_start("game --bot --port %u", udp_port);
    program *second = retick_start("game --bot --transport websocket --port %lu", tcp_port);
    program_wait_for(first, "I am in");
    program_wait_for(second, "I am in");
    program_wait_for(server, "over WebSocket");
    program_stop(server);
    program_finish(first, 0);
    program_finish(second, 0);
}

static void a_bad_setting_is_named(void **state) {
    static const char *const CASES[][2] = {
        {"allowed_origins = 'https://a.test'", "project.toml:3: [network] allowed_origins"},
        {"allowed_origins = ['a.test']", "the allowed origin \"a.test\" is malformed"},
        {"webtransport_port = 70000", "webtransport_port is 70000"},
        {"certificate = 'lost.crt'", "certificate and private_key go together"},
        {"certificate = 'lost.crt'\nprivate_key = 'lost.key'", "can't read the certificate"},
        {"page_folder = 'lost'", "can't read the page folder"},
    };
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        char network[256];
        (void)snprintf(network, sizeof network, "transport = 'websocket'\n%s", CASES[i][0]);
        write_project(network);
        assert_contains(retick_run(2, "game --server --port any --seconds 0")->err, CASES[i][1]);
    }
    write_project("");
    assert_contains(retick_run(2, "game --bot --transport webtransport")->err, "only a browser");
}

static void a_transport_that_was_not_built_names_its_build_option(void **state) {
    write_project("");
    program *plain = program_start(UDP_ONLY_PROGRAM, "game --server --port any --transport udp,websocket");
    assert_contains(program_finish(plain, 2)->err, "-DRETICK_WITH_WEBSOCKET=ON");
    plain = program_start(UDP_ONLY_PROGRAM, "game --server --port any --transport webtransport");
    assert_contains(program_finish(plain, 2)->err, "-DRETICK_WITH_WEBTRANSPORT=ON");
    program_finish(program_start(UDP_ONLY_PROGRAM, "game --server --port any --seconds 0"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(native_clients_join_one_server_by_udp_and_by_websocket_with_tls),
        scratch_test(a_bad_setting_is_named),
        scratch_test(a_transport_that_was_not_built_names_its_build_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

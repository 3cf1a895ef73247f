/* A client is refused when its project differs from the server's, and is told where. */
#include "app/fixture.h"

#include <stdio.h>

static void write_both(const char *name, const char *text) {
    char path[128];
    for (int side = 0; side < 2; side++) {
        (void)snprintf(path, sizeof path, "%s/%s", side ? "client" : "server", name);
        scratch_write(path, text);
    }
}

static const char *join(unsigned port, int status) {
    return retick_run(status, "client --bot --port %u --seconds %s", port, status ? "30" : "1.5")->err;
}

static void another_script_is_refused_by_its_file(void **state) {
    (void)state;
    write_both("project.toml", "");
    write_both("main.lua", "function on_chat(text)\n  require('levels.' .. text)\nend\n");
    write_both("levels/deep/one.lua", "return 1");
    scratch_write("server/server/secret.lua", "return 'key'");
    scratch_write("client/server/secret.lua", "");
    scratch_write("server/retick.d.lua", "-- older");
    scratch_write("client/retick.d.lua", "-- newer");
    scratch_write("client/notes.lua", "");
    program *server = retick_start("server --server --addr 127.0.0.1 --port any");
    const unsigned port = retick_port(server);

    scratch_write("client/main.lua", "\xef\xbb\xbf"
                                     "function on_chat(text)\r\n  require('levels.' .. text)\r\nend\r\n");
    assert_contains(join(port, 0), "connected");
    scratch_write("client/levels/deep/one.lua", "return 2");
    assert_contains(join(port, 1), "levels/deep/one.lua differs between the server and the client");
    scratch_write("client/main.lua", "");
    assert_contains(join(port, 1), "main.lua differs");
    assert_contains(program_stop(server)->err, "main.lua differs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(another_script_is_refused_by_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Which of a script's files must be the same on a client as on its server. */
#include "lua/game.h"

#include <stdio.h>
#include <string.h>

#define LATE(code) "function on_disconnected(why) print(why) end function on_chat() " code " end"

static void list_files(void *user, void (*found)(void *context, const char *name), void *context) {
    const game *match = ((game_node *)user)->game;
    for (size_t i = 0; i < 4 && match->files[i][0]; i++) found(context, match->files[i][0]);
}

/* The server has "return 1" in the file, and the client `text`, or no such file. Gives the reason, or "". */
static const char *refusal(game *match, const char *source, const char *file, const char *text) {
    const char *files[4][2] = {{"first.lua", "return require 'ai.bots'"}, {file, "return 1\n"}};
    memcpy((void *)match->files, (const void *)files, sizeof files);
    match->script_def.list_files = list_files;
    game_start(match, source, 1);
    match->files[1][1] = text;
    if (!text) match->files[1][0] = NULL;
    assert_int_equal(rtk_script_attach(match->nodes[1].script, match->nodes[1].peer, NULL), RTK_OK);
    game_run(match, 1);
    assert_int_equal(rtk_is_connected(match->nodes[1].peer), match->nodes[1].output[0] == '\0');
    return match->nodes[1].output;
}

static void a_module_counts_however_and_whenever_it_is_required(void **state) {
    static const char *const sources[] = {
        LATE("require 'ai.bots'"),
        LATE("require ( --[[ the same ]] \"ai/bots\" )"),
        LATE("require [==[ai.bots]==]"),
        LATE("pcall(require, 'ai.bots')"),
        LATE("require 'first'"),
        LATE("local _ = '\\'', [[ ' ]] --[=[ ]] ' ]=] require 'ai.bots'"),
        "#!/it's/lua\n" LATE("require 'ai.bots'"),
        LATE("require('ai.' .. 'bots')"),
        LATE("local use = require use 'ai.bots'"),
        LATE("require 'ai\\46bots'"),
        LATE("load 'require [[ai.bots]]' ()"),
    };
    for (size_t i = 0; i < sizeof sources / sizeof sources[0]; i++) {
        assert_contains(refusal(*state, sources[i], "ai/bots.lua", "return 2\n"), "ai/bots.lua differs");
        assert_string_equal(refusal(*state, sources[i], "ai/bots.lua", "\xef\xbb\xbfreturn 1\r\n"), "");
    }
    assert_contains(refusal(*state, LATE("require 'ai'"), "ai/init.lua", ""), "ai/init.lua differs");
    assert_contains(refusal(*state, LATE("require 'ai'"), "ai.lua", NULL), "ai.lua is on the server, and not on the");
}

static void a_file_that_no_client_can_need_does_not_count(void **state) {
    static const char *const cases[][2] = {
        {LATE("require 'first'"), "unused.lua"},
        {LATE("--[[ require 'old' ]] print 'require \"old\"' print(_G.save.load) -- require 'old'\n"), "old.lua"},
        {LATE("require 'server.admin'"), "server/admin.lua"},
        {LATE("require 'server'"), "server/init.lua"},
        {LATE("require(tick())"), "server/admin.lua"},
        {LATE("require(tick())"), "retick.d.lua"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_string_equal(refusal(*state, cases[i][0], cases[i][1], "return 2\n"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(a_module_counts_however_and_whenever_it_is_required),
        game_test(a_file_that_no_client_can_need_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

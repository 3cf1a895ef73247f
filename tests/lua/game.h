/* A scripted match on virtual time, with Jolt: a floor, a networked "Crate" with Health, and a "Hero" ball a player. */
#ifndef LUA_GAME_H
#define LUA_GAME_H

#include "retick/lua.h"
#include "retick/retick.h"
#include "support/test.h"

enum { GAME_NODES = 4, GAME_TEXT_BYTES = 1 << 17 };

typedef struct game_node {
    struct game *game;
    rtk_script *script;
    rtk_peer *peer;
    rtk_physics *physics;
    rtk_logger logger;
    char output[GAME_TEXT_BYTES]; /* What it printed, and its chat as "<id> text". */
    char log[GAME_TEXT_BYTES];    /* The script's, not the peer's. */
    char violation[512];
    rtk_script_key space; /* Also the key E. */
} game_node;

typedef struct game {
    /* A test may change these before game_start. */
    rtk_script_def script_def;
    rtk_peer_def peer_def;   /* Its role is node 0's. */
    const char *files[4][2]; /* Names and texts, beside main.lua. */
    float fps, rtt_ms;
    bool clients_wait; /* For their script to connect. */

    const char *source;
    rtk_schema *schema;
    rtk_scene *scene;
    rtk_sim *sim;
    rtk_result attached; /* Node 0's result. */
    game_node nodes[GAME_NODES];
} game;

int game_setup(void **state);
int game_teardown(void **state);
#define game_test(name) cmocka_unit_test_setup_teardown(name, game_setup, game_teardown)

/* Starts a match, in place of any that is running. Client N gets the id N, or N + 1 beside a host. */
void game_start(game *self, const char *source, uint32_t clients);
void game_run(game *self, double seconds);
/* Starts and runs it, and fails on any script error. */
void game_play(game *self, const char *source, uint32_t clients, double seconds);
void game_expect_no_errors(const game *self);

int count_of_text(const char *text, const char *part);
void check_includes(const char *text, const char *part, const char *file, int line);
#define assert_contains(text, part) check_includes(text, part, __FILE__, __LINE__)
#define assert_printed(match, node, text) assert_string_equal((match)->nodes[node].output, text)

/* Lua that defines `fails(part, f, ...)`, which asserts an error that holds `part`, and `near(a, b, error)`.
 * It takes no line of its own. */
#define LUA_HELPERS                                                                                                    \
    "local function fails(part, f, ...) local ok, why = pcall(f, ...) "                                                \
    "if ok or not why:find(part, 1, true) then error('wanted <' .. part .. '>, got ' .. tostring(why), 2) end end "    \
    "local function near(a, b, most) if not (math.abs(a - b) <= most) then error(a .. ' is not ' .. b, 2) end end "

#endif

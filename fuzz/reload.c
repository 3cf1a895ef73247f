/* Fuzzes a client that takes scripts from its server: the pieces, the list of files in them, and the merge of whatever
 * they load into a running script. The input is a piece; a byte of 255 ends one and starts the next. */
#include <retick/lua.h>
#include <retick/retick.h>
#include <retick/sim.h>
#include <stdlib.h>
#include <string.h>

static const char SCRIPT[] = "local Class, list, n = {}, { 1, { 2 } }, 0 Class.__index = Class\n"
                             "function Class.next() n = n + 1 return n end\n"
                             "function on_update() list[Class] = setmetatable({ Class.next() }, Class) end\n";

static void require(bool condition) {
    if (!condition) abort();
}

static rtk_result read_file(void *user, const char *name, const char **bytes, size_t *size, rtk_error *error) {
    (void)user, (void)error;
    /* Only the client's own script may be read from its disk, whatever the server's requires. */
    require(strcmp(name, "main.lua") == 0);
    *bytes = SCRIPT;
    *size = sizeof SCRIPT - 1;
    return RTK_OK;
}

static void run_frame(void *user, uint32_t node, rtk_peer *peer, double now) {
    (void)(node == 0 ? rtk_update(peer, now) : rtk_script_frame(user, now));
}

static void send_pieces(rtk_peer *server, const uint8_t *data, size_t size) {
    for (size_t at = 0; at < size;) {
        const uint8_t *end = memchr(data + at, 255, size - at);
        rtk_rpc_def piece;
        rtk_rpc_def_init(&piece, sizeof piece);
        piece.name = "rtk.reload";
        piece.data = data + at;
        piece.data_size = (uint32_t)(end ? (size_t)(end - data) - at : size - at);
        (void)rtk_send_rpc(server, &piece);
        at += piece.data_size + 1;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rtk_script_def settings;
    rtk_script_def_init(&settings, sizeof settings);
    settings.read_file = read_file;
    settings.takes_reloads = true;
    settings.max_instructions = 100000;
    settings.max_bytes = 16 << 20;
    rtk_script *script;
    require(rtk_script_create(&settings, &script, NULL) == RTK_OK);
    rtk_sim_def match;
    rtk_sim_def_init(&match, sizeof match);
    match.user = script;
    match.frame = run_frame;
    rtk_sim *sim;
    rtk_schema *schema;
    require(rtk_sim_create(&match, &sim, NULL) == RTK_OK && rtk_schema_create(NULL, &schema, NULL) == RTK_OK);

    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.schema = schema;
    def.role = RTK_SERVER;
    rtk_peer *server, *client;
    require(rtk_sim_add(sim, 0, &def, 0, &server, NULL) == RTK_OK);
    def.role = RTK_CLIENT;
    rtk_script_bind(script, &def);
    require(rtk_sim_add(sim, 1, &def, 60, &client, NULL) == RTK_OK);
    require(rtk_script_attach(script, client, NULL) == RTK_OK && rtk_connect(client, "server", 7636) == RTK_OK);
    rtk_sim_run(sim, 0.3);
    require(rtk_is_connected(client));
    send_pieces(server, data, size);
    rtk_sim_run(sim, 0.2);
    rtk_sim_destroy(sim);
    rtk_script_destroy(script);
    rtk_schema_destroy(schema);
    return 0;
}

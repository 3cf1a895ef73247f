/* Fuzzes what a script's peer reads: RPC arguments, chat, and spawn requests with their entity keys. Strings that
 * arrive also go through Lua's patterns, formats and compiler, and tables through `pairs`. The first byte picks the
 * message; the rest is its data, and also a module that is searched for `require`. */
#include <retick/lua.h>
#include <retick/retick.h>
#include <stdlib.h>
#include <string.h>

static const char SCRIPT[] =
    "function on_spawn_request() return true end\n"
    "local function never() require 'data' end\n"
    "function on_despawn_request() return true end\n"
    "function on_rpc(...)\n"
    "  for _, args in ipairs{...} do\n"
    "    if type(args) == 'table' then\n"
    "      pcall(rpc, 'echo', args)\n"
    "      pcall(load, args[1])\n"
    "      local copy = {}\n"
    "      for key, value in pairs(args) do copy[value == value and value] = next(copy) or key end\n"
    "      for _, use in ipairs{string.find, string.match, string.gsub, string.format} do\n"
    "        pcall(use, args[1], args[2], args[3])\n"
    "      end\n"
    "    end\n"
    "  end\n"
    "end\n";

static void require(bool condition) {
    if (!condition) abort();
}

typedef struct text {
    const char *bytes;
    size_t size;
} text;

static rtk_result read_file(void *user, const char *name, const char **bytes, size_t *size, rtk_error *error) {
    (void)error;
    const text file = strcmp(name, "main.lua") == 0 ? (text){SCRIPT, sizeof SCRIPT - 1} : *(const text *)user;
    *bytes = file.bytes;
    *size = file.size;
    return strcmp(name, "main.lua") == 0 || strcmp(name, "data.lua") == 0 ? RTK_OK : RTK_NOT_FOUND;
}

static rtk_schema *every_kind_of_field(void) {
    static const char *const NAMES[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
    rtk_schema *schema;
    rtk_component kit;
    require(rtk_schema_create(NULL, &schema, NULL) == RTK_OK);
    require(rtk_schema_add_component(schema, "Kit", 1024, &kit, NULL) == RTK_OK);
    for (size_t type = RTK_FIELD_BOOL; type <= RTK_FIELD_TIMER; type++) {
        rtk_field_def field;
        rtk_field_def_init(&field, sizeof field, NAMES[type], (rtk_field_type)type, 64 * type);
        require(rtk_schema_add_field(schema, kit, &field, NULL) == RTK_OK);
    }
    return schema;
}

static void deliver(rtk_peer *peer, const uint8_t *data, size_t size) {
    static const char *const NAMES[] = {"rpc", "rtk.spawn", "rtk.say", "rtk.chat", "rtk.despawn", "rtk.refused"};
    rtk_entity_def thing;
    rtk_entity_def_init(&thing, sizeof thing);
    thing.networked = true;
    rtk_entity named[2] = {0};
    require(rtk_spawn(rtk_peer_world(peer), &thing, &named[0]) == RTK_OK);
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = NAMES[(data[0] & 7U) % 6];
    def.to = data[0] & 8 ? rtk_local_client(peer, 0) : RTK_TO_SERVER;
    def.entities = named;
    def.entity_count = (data[0] >> 4U) % 3U;
    def.data = data + 1;
    def.data_size = (uint32_t)size - 1;
    (void)rtk_send_rpc(peer, &def);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    rtk_script_def settings;
    rtk_script_def_init(&settings, sizeof settings);
    text module = {(const char *)data + 1, size - 1};
    settings.user = &module;
    settings.read_file = read_file;
    settings.max_instructions = 100000;
    settings.max_bytes = 16 << 20;
    rtk_script *script;
    require(rtk_script_create(&settings, &script, NULL) == RTK_OK);
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_HOST;
    def.schema = every_kind_of_field();
    rtk_script_bind(script, &def);
    rtk_peer *peer;
    require(rtk_peer_create(&def, &peer, NULL) == RTK_OK && rtk_script_attach(script, peer, NULL) == RTK_OK);
    require(rtk_script_frame(script, 0) == RTK_OK);
    deliver(peer, data, size);
    require(rtk_script_frame(script, 0.02) == RTK_OK);
    rtk_peer_destroy(peer);
    rtk_script_destroy(script);
    rtk_schema_destroy(def.schema);
    return 0;
}

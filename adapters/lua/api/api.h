/* The functions that scripts call. Each file has one topic, and lists of its globals and methods for api_open. A new
 * name also goes in retick.d.lua and docs/reference/lua.md. */
#ifndef LUA_API_H
#define LUA_API_H

#include "retick/retick.h"
#include "script.h"

enum { API_DEEPEST_ARGUMENTS = 128, API_LABEL_BYTES = 96 };

/* open.c */
void api_open(lua_State *lua);
extern const luaL_Reg API_WORLD_GLOBALS[], API_TIME_SCALE_GLOBALS[], API_COMPONENT_GLOBALS[], API_QUERY_GLOBALS[],
    API_DRAWN_GLOBALS[], API_REQUEST_GLOBALS[], API_NETWORK_GLOBALS[], API_WINDOW_GLOBALS[], API_MESSAGE_GLOBALS[],
    API_DRAWING_GLOBALS[], API_SOUND_GLOBALS[];
extern const luaL_Reg API_ENTITY_METHODS[], API_BODY_METHODS[], API_JOINT_METHODS[], API_CONTROLLER_METHODS[],
    API_COMPONENT_METHODS[], API_QUERY_METHODS[], API_DRAWN_METHODS[], API_VIEW_METHODS[], API_CHANGE_METHODS[],
    API_LAYER_METHODS[];

/* rules.c */
static inline rtk_world *api_world(lua_State *lua) { return script_of(lua)->world; }
/* The world, for a call that changes it or sends something: some hooks may only look. */
rtk_world *api_writable_world(lua_State *lua);
/* Raises an error inside a tick. `advice` says what to use there. */
void api_refuse_in_tick(lua_State *lua, const char *function, const char *advice);
/* Logs the text after the script's file and line, once for each line. */
void api_warn_once(lua_State *lua, const char *text);
/* Raises the core's error, unless the result is RTK_OK. */
void api_check(lua_State *lua, rtk_result result);
/* Returns true to the script; or false, when the entity is gone or this peer doesn't simulate it. */
int api_written(lua_State *lua, rtk_result result);
/* The same, for a write that only a server can make. */
int api_written_by_server(lua_State *lua, rtk_result result);

/* convert.c and vector_types.c. An entity is a light userdata that holds its handle, so equal entities are equal
 * values. */
rtk_entity api_to_entity(lua_State *lua, int index);
rtk_entity api_check_entity(lua_State *lua, int index);
/* The entity whose method is being called. The second raises an error when it no longer exists. */
rtk_entity api_self(lua_State *lua);
rtk_entity api_living_self(lua_State *lua);
/* Such as `entity "Crate"`. Returns `label`. */
const char *api_label(lua_State *lua, rtk_entity entity, char label[API_LABEL_BYTES]);
/* A string with no zero byte. */
const char *api_check_text(lua_State *lua, int index);
rtk_client_id api_check_client(lua_State *lua, int index);

/* Each pushes one value and returns 1, so a function that a script calls can end with it. */
int api_push_bool(lua_State *lua, bool value);
int api_push_integer(lua_State *lua, lua_Integer value);
int api_push_entity(lua_State *lua, rtk_entity entity); /* Nil for null. */
int api_push_entities(lua_State *lua, rtk_iter entities);
int api_push_vec2(lua_State *lua, rtk_vec2 value);
int api_push_vec3(lua_State *lua, rtk_vec3 value);
int api_push_quat(lua_State *lua, rtk_quat rotation);
int api_push_transform(lua_State *lua, rtk_transform transform);
/* Each sets a field of the table on top of the stack. */
void api_set_bool(lua_State *lua, const char *name, bool value);
void api_set_integer(lua_State *lua, const char *name, lua_Integer value);
void api_set_number(lua_State *lua, const char *name, float value);
void api_set_string(lua_State *lua, const char *name, const char *value);
void api_set_entity(lua_State *lua, const char *name, rtk_entity value);
void api_set_vec3(lua_State *lua, const char *name, rtk_vec3 value);
/* Sets the field that has the row's name, in a form that api_read takes back. */
void api_set_option(lua_State *lua, const rtk_option *row, const void *def);
/* Pushes a table of every row that has a key. */
int api_push_options(lua_State *lua, const rtk_option *rows, const void *def);

static inline const rtk_option *api_entity_option(const char *name) {
    return rtk_option_find(rtk_def_table(RTK_DEF_ENTITY)->rows, name);
}

/* values.c. Arguments are read by rtk_read_option, so a script and a scene file get the same checks. */
typedef struct api_argument {
    int index;
    const char *name;  /* Starts the path in an error, such as "velocity". */
    rtk_entity entity; /* Named in an error. May be null. */
} api_argument;

/* The argument as a tree, valid until the next call and while the argument is on the stack. */
const rtk_value *api_value(lua_State *lua, api_argument argument);
/* Each raises an error for a bad value. */
void api_read(lua_State *lua, api_argument argument, const rtk_option *row, void *def);
/* For a value that has no range. */
void api_read_plain(lua_State *lua, api_argument argument, rtk_option_type type, void *value);
/* Nil counts as an empty table. Returns the tree. */
const rtk_value *api_read_keys(lua_State *lua, api_argument argument, const rtk_option *rows, void *def);
/* Reads a key of that tree that its rows left to the caller. False when it isn't there. */
bool api_read_special(lua_State *lua, const rtk_value *keys, const rtk_option *row, void *def);
void api_read_fields(lua_State *lua, api_argument argument, rtk_component component, void *data);
rtk_vec3 api_read_vec3(lua_State *lua, api_argument argument);
rtk_quat api_read_quat(lua_State *lua, api_argument argument);

/* entity.c */
/* Reads argument 2 of a method as that key of an entity. The rest of the def is zero. */
rtk_entity_def api_read_key(lua_State *lua, const char *key);

/* lifetimes.c */
int api_despawn_after(lua_State *lua);
/* Once before each `on_update`. Despawns the entities whose time is up. */
void api_age_lifetimes(rtk_script *script, double seconds);

/* controllers.c */
/* Like api_written, but an entity that lacks the controller is a mistake. */
int api_driven(lua_State *lua, rtk_entity entity, rtk_result result);

/* components.c */
script_task api_sample_input, api_give_input;
/* Overwrites the fields that the table at `index` names, adding the component if need be. */
rtk_result api_set_component(lua_State *lua, rtk_entity entity, rtk_component component, int index);
void api_open_components(lua_State *lua);

/* queries.c */
script_task api_report_broken_joints, api_report_contacts;

/* world.c */
/* Spawns the keys at `index`. Unless they say otherwise, it is networked and `owner`'s when `networked` is set. */
rtk_entity api_spawn(lua_State *lua, int index, bool networked, rtk_client_id owner);

/* arguments.c */
/* Writes the value into the script's packet, or raises an error. */
void api_encode(lua_State *lua, int index);
/* Pushes an RPC's arguments. False, with nothing pushed, when the bytes are malformed. */
bool api_decode(lua_State *lua, const rtk_event *event);

/* messages.c. Each `api_action_*` takes its table of keys as argument 1. */
/* Whether an RPC of this name is Retick's own, and so for api_receive_request. */
bool api_is_request(const char *name);
void api_receive_rpc(rtk_script *script, const rtk_event *event);
/* Sends an RPC. `function` is named in errors. */
void api_send(lua_State *lua, const char *function, const rtk_rpc_def *rpc);
void api_send_value(lua_State *lua, const char *function, rtk_rpc_def *rpc, int index);
void api_note_malformed(rtk_script *script, const rtk_event *event);
int api_action_send(lua_State *lua);

/* requests.c */
void api_receive_request(rtk_script *script, const rtk_event *event);
int api_action_chat(lua_State *lua);
int api_action_spawn(lua_State *lua);
int api_action_despawn(lua_State *lua);

/* drawn.c */
/* The peer, with its drawn poses made. Raises an error inside a tick. */
rtk_peer *api_drawn_peer(lua_State *lua, const char *function, const char *advice);

/* drawing.c */
/* Argument 1, as the name of a sound or image. */
const char *api_check_file_name(lua_State *lua, const char *function);
/* Warns if a place or size in the window is so large that it must be in pixels. */
void api_warn_of_pixels(lua_State *lua, float x, float y);
/* Tells the host of a model that the script has named. Null is none. */
void api_note_model(lua_State *lua, const char *file);

/* sound.c */
/* At the start of every tick, replayed or not. */
void api_sounds_begin_tick(rtk_script *script);
/* For when the script can no longer stop its sounds itself. */
void api_stop_sounds(rtk_script *script);

/* key_names.c */
/* The key's own name, however the script spelled it. Raises an error when there is no such key. */
const char *api_check_key_name(lua_State *lua, int index);

/* store.c */
void api_open_store(lua_State *lua);

/* views.c */
bool api_validate_state(rtk_world *world, rtk_client_id owner, rtk_entity entity, const rtk_motion *sent, void *user);

/* rotations.c */
void api_open_rotations(lua_State *lua);

#endif

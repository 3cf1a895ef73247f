/* Runs a game that is written in Lua on a peer. Link retick::lua; docs/reference/lua.md has the script's side.
 *
 *     rtk_script_create(&script_def, &script, &error);
 *     rtk_script_bind(script, &peer_def);
 *     rtk_peer_create(&peer_def, &peer, &error);
 *     rtk_script_attach(script, peer, &error);
 *     while (running) rtk_script_frame(script, seconds_now()); */
#ifndef RETICK_LUA_H
#define RETICK_LUA_H

#include "retick/event.h"

typedef struct rtk_script rtk_script;

typedef struct rtk_script_key {
    bool down;                        ///< Report a tap that began and ended since the last frame as down.
    bool just_pressed, just_released; ///< Since the last frame.
    uint32_t reserved[3];
} rtk_script_key;

typedef struct rtk_script_devices {
    rtk_vec2 mouse;                   ///< From (0, 0) at the window's top left to (1, 1).
    rtk_vec2 mouse_motion;            ///< In pixels, since the last frame.
    float wheel;                      ///< In notches, since the last frame.
    rtk_vec2 left_stick, right_stick; ///< -1 to 1; +y is up.
    float left_trigger, right_trigger;
    bool has_gamepad;
    uint32_t reserved[8];
} rtk_script_devices;

/// The camera looks from `position` at `target`. With `follow`, both are offsets, along the world's axes, from that
/// entity's drawn position.
typedef struct rtk_script_camera {
    rtk_entity follow;
    rtk_vec3 position, target;
    float fov_deg;      ///< Vertical.
    bool capture_mouse; ///< Hide the pointer and keep it in the window.
    uint32_t reserved[8];
} rtk_script_camera;

typedef struct rtk_script_text {
    const char *text; ///< UTF-8 with no control characters but the line feed. Valid during the callback.
    rtk_vec2 at;      ///< The top of its first line, from (0, 0) at the window's top left to (1, 1).
    float align;      ///< 0 starts each line at `at`, 0.5 centres it there and 1 ends it there.
    float size;       ///< The height of a line, as a fraction of the window's.
    uint32_t color;   ///< 0xRRGGBBAA
    bool in_world;    ///< Place it over `position` instead of at `at`.
    rtk_vec3 position;
    uint32_t reserved[8];
} rtk_script_text;

/// A rectangle or an image. Places and sizes are fractions of the window's width and height, as for a text.
typedef struct rtk_script_rect {
    rtk_vec2 at; ///< A point of its top edge.
    float align; ///< 0 puts its left edge at that point, 0.5 its middle and 1 its right edge.
    /// An image's may be negative, for "keep the proportions". With both negative it has its own size in pixels.
    float width, height;
    uint32_t color; ///< 0xRRGGBBAA. It multiplies an image's colours.
    bool in_world;  ///< Stand its bottom edge on `position`, instead of placing it by `at`.
    rtk_vec3 position;
    uint32_t reserved[8];
} rtk_script_rect;

typedef struct rtk_script_line {
    rtk_vec3 from, to; ///< Points of the world; or `x` and `y` are fractions of the window.
    bool in_world;
    float thickness; ///< A fraction of the window's height. Draw at least a pixel.
    uint32_t color;  ///< 0xRRGGBBAA
    uint32_t reserved[8];
} rtk_script_line;

typedef struct rtk_script_sound {
    uint64_t id;      ///< For `stop_sound`. Never 0, and never used twice by one script.
    const char *file; ///< As the script wrote it, so refuse one outside the project. Valid during the callback.
    float volume;     ///< Multiplies the samples.
    float pitch;      ///< Multiplies the speed.
    bool loop;
    bool in_world; ///< The camera hears it from `position`.
    rtk_vec3 position;
    uint32_t reserved[8];
} rtk_script_sound;

/// Where the script wants to connect or listen. Valid during the callback.
typedef struct rtk_script_server {
    uint32_t size; ///< Of this struct in the library that calls you.
    const char *address;
    uint16_t port;
    const rtk_key *server_key; ///< To pin; see rtk_set_credentials. Null when the script gave none.
    const char *token;         ///< Likewise.
} rtk_script_server;

/// Every callback is optional. What the pointers refer to must outlive the script.
typedef struct rtk_script_def {
    uint32_t size;
    void *user; ///< Passed to every callback.
    const rtk_allocator *allocator;
    const rtk_logger *logger;  ///< Gets script errors, each once, a line at a time.
    bool is_bot;               ///< What `is_bot()` returns.
    uint64_t seed;             ///< Of `math.random` outside ticks. Give each peer its own.
    uint64_t max_instructions; ///< In one hook. Default 100 million.
    size_t max_bytes;          ///< Of the whole Lua state. Default 256 MiB.
    uint32_t max_depth;        ///< Of nested tables in an RPC's arguments. Default 32; at most 128.
    const char *address;       ///< What `net_connect` and `net_host_server` default to. Default "127.0.0.1".
    uint16_t port;             ///< Default 7636.

    /// Gives the bytes of "main.lua" or a module, valid until the next call. `name` is relative and has no "..";
    /// refuse a link that leads out of the project. RTK_NOT_FOUND for "main.lua" is a game with no script.
    rtk_result (*read_file)(void *user, const char *name, const char **bytes, size_t *size, rtk_error *error);
    /// Gives the mesh in a project's model file, valid until the next call.
    rtk_result (*load_mesh)(void *user, const char *name, const rtk_mesh **mesh, rtk_error *error);
    /// Gives the scene in a project's file, which must outlive the peer. Without it a script can only restart.
    rtk_result (*load_scene)(void *user, const char *name, const rtk_scene **scene, rtk_error *error);
    /// One `print`, with no final line feed. Control characters but the tab and line feed are escaped.
    void (*print)(void *user, const char *text);
    /// A line of chat that the script has accepted, this peer's own too. Control characters are escaped.
    void (*chat)(void *user, rtk_client_id from, const char *text);
    /// Sees every event before the script does. Chat and requests are RPCs whose names start with "rtk.".
    void (*event)(void *user, const rtk_event *event);

    /// Fills in a key, mouse button or gamepad button, which starts as up. `name` is one of rtk_script_key_name's.
    void (*read_key)(void *user, const char *name, rtk_script_key *key);
    void (*read_devices)(void *user, rtk_script_devices *devices);
    /// It lasts until the next call. Null asks for the program's own camera again.
    void (*set_camera)(void *user, const rtk_script_camera *camera);
    /// Shows a text in this frame only.
    void (*draw_text)(void *user, const rtk_script_text *text);

    /// The actions `net_connect` and `net_disconnect`. Without them, rtk_connect is called, after
    /// rtk_set_credentials if the script gave any, and rtk_disconnect. Like `host`, they run when the script asks, so
    /// they must leave replacing the peer until the frame is over.
    rtk_result (*connect)(void *user, const rtk_script_server *server, rtk_error *error);
    void (*disconnect)(void *user);
    /// The action `net_host_server`, on a client: replace the peer by a host that listens there.
    rtk_result (*host)(void *user, const rtk_script_server *server, rtk_error *error);

    /// Calls `found` with the name of each of the project's Lua files, as `read_file` takes it. With it, a module whose
    /// name a script works out is compared with the server's too. `found` calls `read_file`.
    void (*list_files)(void *user, void (*found)(void *context, const char *name), void *context);

    /// Gives the pixels of a project's image as heights from 0 to 1, valid until the next call.
    rtk_result (*load_heights)(void *user, const char *name, const rtk_height_field **field, rtk_error *error);

    /// Like `draw_text`, each shows something in this frame only, over what any of the four showed before it.
    void (*draw_rect)(void *user, const rtk_script_rect *rect);
    void (*draw_line)(void *user, const rtk_script_line *line);
    /// `file` is as the script wrote it, so refuse one outside the project. Log once a file that can't be used.
    void (*draw_image)(void *user, const char *file, const rtk_script_rect *rect);
    /// Never called in a replay. Log once a file that can't be used.
    void (*play_sound)(void *user, const rtk_script_sound *sound);
    /// The sound may have ended, or never started. An id of 0 stops all, when the Lua state is replaced.
    void (*stop_sound)(void *user, uint64_t id);
    /// The script's `quit`: end the program when the frame is over.
    void (*quit)(void *user);

    /// `store.get`: gives the key's bytes, valid until the next call, or RTK_NOT_FOUND.
    rtk_result (*read_stored)(void *user, const char *key, const void **bytes, size_t *size, rtk_error *error);
    /// `store.set`: keeps the bytes for good before it returns. Null `bytes` removes the key.
    rtk_result (*write_stored)(void *user, const char *key, const void *bytes, size_t size, rtk_error *error);

    /// A server or host may call rtk_script_reload. It sends its scripts, but none in `server/`, to every client that
    /// joins, and doesn't compare the client's own.
    bool sends_reloads;
    bool takes_reloads; ///< A client runs the scripts that such a server sends, in place of its own.
    uint8_t reserved[6];
    /// With `takes_reloads`: asked when a server's scripts arrive, and differ. Without it, every server is trusted.
    bool (*trusts_server)(void *user);

    /// The script has given an entity this model, perhaps in a replay. For a host that checks files and draws nothing.
    void (*note_model)(void *user, const char *file);

    /// With `sends_reloads`: whether clients may have this file, which `read_file` has just given. Refuse a link to a
    /// file in `server/`, or another spelling of its name. The server still runs it. Without this, names alone decide.
    bool (*may_send_file)(void *user, const char *name);
} rtk_script_def;

/// Fills in the defaults.
RTK_API void rtk_script_def_init(rtk_script_def *def, size_t size);
/// Runs nothing yet; see rtk_script_attach.
RTK_API rtk_result rtk_script_create(const rtk_script_def *def, rtk_script **script, rtk_error *error);
/// Call it after destroying the peer. Null is ignored.
RTK_API void rtk_script_destroy(rtk_script *script);

/// Sets `user`, `step`, `after_physics`, `sample_input` and `can_see` in the def of the peer that will run the script.
RTK_API void rtk_script_bind(rtk_script *script, rtk_peer_def *def);
/// Runs main.lua and `on_ready` in a new Lua state. Call it again for a peer that replaces this one.
/// It gives main.lua and its modules, but none in `server/`, to rtk_share_file.
/// RTK_INVALID when main.lua doesn't load or run, which is also logged and counted; frames then run with no hooks.
RTK_API rtk_result rtk_script_attach(rtk_script *script, rtk_peer *peer, rtk_error *error);
/// One frame, in place of rtk_update: receives, delivers the events, runs the ticks that are due, draws, calls
/// `on_update` and sends. A failure is the peer's, as from rtk_update; script errors are only counted.
RTK_API rtk_result rtk_script_frame(rtk_script *script, double now);

/// Between frames, with `sends_reloads`: reads the scripts again, and if they have changed, runs them and sends them to
/// the clients. The world, and the variables that the game has set, stay; docs/reference/reloading.md has the rules.
/// RTK_INVALID when they don't load, which is also logged and counted; the old ones then go on.
RTK_API rtk_result rtk_script_reload(rtk_script *script, rtk_error *error);

/// Between frames: compiles a file that `read_file` gives, and runs none of it. RTK_NOT_FOUND when there is no such
/// file. RTK_INVALID when it doesn't compile, which is also logged and counted.
RTK_API rtk_result rtk_script_check_file(rtk_script *script, const char *name, rtk_error *error);

/// Says a line of at most 512 bytes, as the script's `chat` does. For a chat box of the program's own, between frames.
RTK_API rtk_result rtk_script_chat(rtk_script *script, const char *text, rtk_error *error);

/// How many times a hook, or main.lua itself, has failed.
RTK_API uint64_t rtk_script_error_count(const rtk_script *script);
/// With the peer's `check_rollback`: a sentence for each global, upvalue or field of one that a step has changed.
/// Null past the last. They explain an RTK_EVENT_VIOLATION, and are logged as warnings when first seen.
RTK_API const char *rtk_script_unregistered_state(const rtk_script *script, uint32_t index);

/// The names that `read_key` may be asked for, such as "W", "LeftShift" and "MouseLeft". Null past the last.
RTK_API const char *rtk_script_key_name(uint32_t index);
/// The definitions file for the Lua language server.
RTK_API const char *rtk_script_definitions(void);

#endif

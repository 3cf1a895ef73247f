/* A server, host or client, and its frame. A peer is used from one thread at a time. */
#ifndef RETICK_PEER_H
#define RETICK_PEER_H

#include "retick/transport.h"
#include "retick/workers.h"
#include "retick/world.h"

typedef struct rtk_peer rtk_peer;

typedef enum rtk_role {
    RTK_CLIENT,
    RTK_SERVER,
    RTK_HOST ///< A server with a local player. With no transport, it is a single-player game.
} rtk_role;

/// Runs every tick: on the server, in a client's prediction, and again in its replays.
typedef void (*rtk_step_function)(rtk_world *world, float dt, void *user);

/// For an engine that keeps entities of its own. All are optional and run at once, also in a replay; none may
/// spawn or despawn.
typedef struct rtk_entity_hooks {
    uint32_t size; ///< sizeof(rtk_entity_hooks)
    /// The entity has begun to exist, or exists again after a rollback, with its user data.
    void (*created)(rtk_world *world, rtk_entity entity, void *user);
    /// The entity is about to stop existing.
    void (*destroyed)(rtk_world *world, rtk_entity entity, void *user);
    /// Ends every tick: rtk_set whatever the engine holds that carries over.
    void (*save)(rtk_world *world, void *user);
    /// Retick has overwritten the entity's state, from the server or the history: rtk_get it.
    void (*restore)(rtk_world *world, rtk_entity entity, void *user);
} rtk_entity_hooks;

/// A secret or public key; retick/token.h makes them.
typedef struct rtk_key {
    uint8_t bytes[32];
} rtk_key;

/// The most bytes in a connect token.
enum { RTK_MAX_TOKEN = 4096 };

/// A client that asks to join. It runs the right game, and there is room for it.
typedef struct rtk_admission {
    uint32_t size; ///< Of this struct in the library that calls you.
    const rtk_peer *peer;
    const char *token;    ///< As the client sent it, so not to be trusted; "" when it has none.
    const char *address;  ///< As text.
    rtk_client_id client; ///< 0. Set it to choose the id. A player that has it gets this one refused, unless away.
} rtk_admission;

/// Records what a peer receives, after decryption and without keys or tokens; or plays that back to a peer
/// of the same release. With the same settings, times and inputs, it then does all that the first did. Set one
/// function.
typedef struct rtk_tape {
    uint32_t size; ///< sizeof(rtk_tape)
    void *user;
    /// At most once in each rtk_receive. Null means that memory ran out, and the tape is of no use from here on.
    void (*write)(void *user, const uint8_t *data, uint32_t size);
    /// Once in each rtk_receive: what `write` got in that frame, or null. The peer's transport is then never used.
    const uint8_t *(*read)(void *user, uint32_t *size);
} rtk_tape;

/// The peer holds its schema, scene, physics and transport, so you may destroy the five in any order. A table of
/// physics or transport that you filled yourself must outlive the peer, unless it has a `destroy`.
typedef struct rtk_peer_def {
    uint32_t size;
    rtk_role role;            ///< Default RTK_CLIENT.
    const char *game_id;      ///< Peers with different ids refuse each other. Default "retick".
    rtk_schema *schema;       ///< Null: the scene's; without one, no components and no input.
    const rtk_scene *scene;   ///< May be null.
    const char *player;       ///< The prefab that the server spawns, networked, as each client's avatar. May be null.
    rtk_physics *physics;     ///< Null: no collisions, forces or gravity.
    rtk_transport *transport; ///< May be null on a server or host, which then takes no clients.
    const rtk_allocator *allocator;
    const rtk_logger *logger;

    void *user;                      ///< Passed to every callback.
    rtk_step_function step;          ///< Before physics.
    rtk_step_function after_physics; ///< After it, when contacts are known.
    /// Optional: runs before each new tick of a client or host, to call rtk_set_input.
    void (*sample_input)(rtk_peer *peer, void *user);
    const rtk_entity_hooks *hooks; ///< May be null.

    /* The simulation. A client is refused when these differ from the server's. */
    uint32_t tick_rate;  ///< Default 64; 1 to 1,000.
    rtk_vec3 gravity;    ///< Default (0, -9.81, 0).
    float sleep_speed;   ///< Bodies that stay slower than this, in m/s, sleep. Default 0.03.
    float sleep_seconds; ///< After how long. Default 0.5.

    /* The server. */
    uint64_t seed;            ///< Of rtk_random, which clients adopt. Never used for keys.
    uint32_t send_rate;       ///< Snapshots a second. 0, the default, is half the tick rate.
    uint32_t max_clients;     ///< Default 32; at most 1,024. A host's player counts.
    uint32_t max_kbps;        ///< To each client, headers included. Default 512; 0 for no cap.
    float position_step;      ///< Of interpolated positions. Default 1/512 m.
    float rotation_error_deg; ///< The most that an interpolated rotation may be off. Default 0.55.
    uint32_t max_predicted;   ///< The most awake bodies in a client's predicted set. Default 256.
    float predict_distance;   ///< Bodies due to come this near an owned one are predicted by then. Default 1 m.
    float release_distance;   ///< And are let go beyond this. Default 1.5 m.
    float input_hold_seconds; ///< A missing input repeats this long, then goes neutral. Default 0.25.
    float interest_radius;    ///< Clients see what is this near their avatar. 0, the default, is everything.
    float interest_margin;    ///< And keep seeing it this much further, as a fraction. Default 0.1.
    /// Optional: the game's own rule, on top of rooms and distance. It is asked when an entity comes into question
    /// for a client, and again after rtk_refresh_interest. A client always sees what it owns.
    /// It is asked about children too, and about what an RPC names or an effect came from. It must only read.
    bool (*can_see)(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user);
    float max_rewind_seconds;         ///< How far back rtk_cast_as_seen may go. Default 0.5; at most 2.
    const rtk_forecast_def *forecast; ///< The project's knobs for the forecast view. May be null; it is copied.
    /// Optional: judges each state that an owner sends, after the physics of its tick, when rtk_get_motion gives the
    /// server's own result. It may only read the world. False refuses the state, and corrects the owner.
    bool (*validate_state)(rtk_world *world, rtk_client_id owner, rtk_entity entity, const rtk_motion *sent,
                           void *user);

    /* A server's admission. retick/token.h makes keys and checks tokens. */
    const rtk_key *secret_key; ///< Read once, by rtk_peer_create. Null makes a fresh one, which nobody can have pinned.
    /// Optional: false refuses the client, which is told the message of `refusal`. It may only read the peer.
    bool (*authorize)(rtk_admission *admission, rtk_error *refusal, void *user);
    void *authorize_user; ///< In place of `user`.

    /* The client. */
    bool predicts; ///< Default true. When false it interpolates everything, its avatar too.
    /// Takes the server's schema, scene and simulation settings in place of its own, as a viewer for any game does.
    /// Read the schema with rtk_world_schema once connected.
    bool adopts;
    uint32_t input_delay_ticks; ///< Input takes effect this much later, and the client predicts that much less.
    float position_tolerance;   ///< A prediction that is further off rolls back. Default 0.01 m, and m/s.
    float rotation_tolerance;   ///< Default 0.01 rad, and rad/s.
    float correction_half_life; ///< Of the visible error after a rollback. Default 0.06 s.
    float snap_distance;        ///< A larger correction isn't smoothed. Default 4 m.
    float view_blend_seconds;   ///< The least time that a change of view takes on screen. Default 0.5.
    float history_seconds;      ///< How far back it can roll; past that it resyncs. Default 2.
    uint32_t max_replay_work;   ///< Awake bodies times ticks in one replay; past it the set shrinks. Default 2,048.

    /* Limits. */
    uint32_t max_ticks_per_frame;     ///< New ticks in one frame. Default 16.
    float timeout_seconds;            ///< Of a silent link, or an unanswered connect. Default 10.
    uint32_t max_entities;            ///< Default 65,536.
    uint32_t max_message_bytes;       ///< An RPC's data. Default 1 MiB.
    uint32_t max_backlog_bytes;       ///< Unsent reliable data for one client, before it is dropped. Default 8 MiB.
    uint32_t max_messages_per_second; ///< From one client, before it is dropped. Default 1,000.
    uint32_t max_events;              ///< Unpolled; past it RPCs end the link, and others are lost. Default 65,536.

    /* Testing and debugging. */
    bool check_rollback;  ///< Steps every tick twice and compares; see RTK_EVENT_VIOLATION.
    bool log_rollbacks;   ///< A client explains each rollback in the log.
    rtk_tick first_tick;  ///< Where a server's ticks and packet counters start. Default 0.
    const rtk_tape *tape; ///< May be null. Read once, by rtk_peer_create.

    float max_catch_up_seconds; ///< A server that is later than this skips the time, in place of running its ticks.
    /// After `timeout_seconds` of silence, a server keeps the player's place this much longer, and the client comes
    /// back by itself. Default 30; at most 600. The server's value holds, but 0 on either side turns rejoining off.
    float rejoin_seconds;
    /// The threads that share physics, bookkeeping and snapshots. Null is this thread alone. It is copied, and what it
    /// points to must outlast the peer. The allocator may then be called from any of them, one at a time.
    const rtk_workers *workers;
} rtk_peer_def;

/// Fills in the defaults.
RTK_API void rtk_peer_def_init(rtk_peer_def *def, size_t size);
/// A server listens from now on. A client waits for rtk_connect.
RTK_API rtk_result rtk_peer_create(const rtk_peer_def *def, rtk_peer **peer, rtk_error *error);
/// Tells the other side first. Null is ignored. From a callback in a frame it takes effect as the outermost call
/// returns, with RTK_OK, and no step, hook, rule or logger is called meanwhile. From any other callback it is refused.
RTK_API void rtk_peer_destroy(rtk_peer *peer);
/// Call it where you caught an exception or longjmp that left one of the peer's callbacks. It finishes the tick that
/// was cut short, as the next frame also would if called from there. RTK_NOT_ALLOWED if the peer is beyond that.
RTK_API rtk_result rtk_peer_recover(rtk_peer *peer);
/// The peer's simulated state, which lasts as long as the peer.
RTK_API rtk_world *rtk_peer_world(rtk_peer *peer);
/// The settings in force, with defaults worked out.
RTK_API const rtk_peer_def *rtk_peer_settings(const rtk_peer *peer);

/// The most files that a peer can give to rtk_share_file.
enum { RTK_MAX_SHARED_FILES = 2048 };
/// Declares a text file, such as a script, that must be the same on both sides; null `text` says that this side lacks
/// it. From then on a client is refused, and told the name, if it and its server declare one name differently. A byte
/// order mark and CRLF line ends are no difference. Only a hash is kept. It catches mistakes, not cheats.
RTK_API rtk_result rtk_share_file(rtk_peer *peer, const char *name, const char *text, size_t size);

/// From now on a client connects only to a server that proves `server_key`, and then shows it `token`. Both are
/// copied, and may be null; but a token needs a key, or whoever answered could take it.
RTK_API rtk_result rtk_set_credentials(rtk_peer *peer, const rtk_key *server_key, const char *token);
/// Starts to connect a client, first leaving any server that it has. RTK_EVENT_CONNECTED or
/// RTK_EVENT_DISCONNECTED follows.
RTK_API rtk_result rtk_connect(rtk_peer *peer, const char *host, uint16_t port);
/// Leaves the server, and tells it so. The client may connect again. From a callback it takes effect before the next
/// part of a frame.
RTK_API void rtk_disconnect(rtk_peer *peer);
/// Drops a client, and tells it why. Like every call that names a client, it succeeds and does nothing for one that has
/// left, until the game has polled its RTK_EVENT_PLAYER_LEFT.
RTK_API rtk_result rtk_kick(rtk_peer *peer, rtk_client_id client, const char *reason);
/// Always true on a server or host. A client stays connected while it tries to rejoin.
RTK_API bool rtk_is_connected(const rtk_peer *peer);
/// The id of the local player in `slot`, which must be 0. It is 0 on a dedicated server, and until connected.
RTK_API rtk_client_id rtk_local_client(const rtk_peer *peer, uint32_t slot);
/// On a server or host, stores up to `capacity` ids of the players, ascending, and returns how many there are.
RTK_API uint32_t rtk_clients(const rtk_peer *peer, rtk_client_id *ids, uint32_t capacity);
/// On a server or host: whether that player is between RTK_EVENT_PLAYER_AWAY and its return. It is in rtk_clients too.
RTK_API bool rtk_client_is_away(const rtk_peer *peer, rtk_client_id client);

/// Puts a client in a room. It sees that room's entities, and those of room 0.
RTK_API rtk_result rtk_set_client_room(rtk_peer *peer, rtk_client_id client, uint32_t room);
/// Measures the client's interest from this entity instead of its avatar; null goes back to the avatar.
RTK_API rtk_result rtk_set_client_focus(rtk_peer *peer, rtk_client_id client, rtk_entity focus);
/// Asks `can_see` again, for one client or 0 for all, and one entity or null for all.
RTK_API rtk_result rtk_refresh_interest(rtk_peer *peer, rtk_client_id client, rtk_entity entity);

/// Sets the local player's input, until the next call. `slot` must be 0.
RTK_API rtk_result rtk_set_input(rtk_peer *peer, uint32_t slot, const void *input);

/// Where a game or a language binding joins in a frame. Any function may be null.
typedef struct rtk_frame_hooks {
    uint32_t size; ///< sizeof(rtk_frame_hooks)
    /// The network has been read, and its events can be polled.
    void (*after_receive)(rtk_peer *peer, void *user);
    /// After each new tick, outside it.
    void (*after_tick)(rtk_peer *peer, void *user);
    /// In place of rtk_draw, which it calls if it wants the drawn poses. RPCs that it sends leave in this frame.
    void (*draw)(rtk_peer *peer, void *user);
    void *user;
} rtk_frame_hooks;

/// One frame: rtk_receive, rtk_simulate, rtk_draw and rtk_flush. `now` is in seconds on any steady clock. A time that
/// is not finite is refused; one that steps back counts as no time passing. If a part fails, the rest still runs, and
/// the last failure is returned.
RTK_API rtk_result rtk_update(rtk_peer *peer, double now);
/// The same, with hooks between its parts. `hooks` may be null.
RTK_API rtk_result rtk_update_with(rtk_peer *peer, double now, const rtk_frame_hooks *hooks);
/// Reads the network; a client compares, and rolls back if it must.
RTK_API rtk_result rtk_receive(rtk_peer *peer, double now);
/// Runs the ticks that are due, if any.
RTK_API rtk_result rtk_simulate(rtk_peer *peer);
/// Sends what is due: snapshots, input and RPCs.
RTK_API void rtk_flush(rtk_peer *peer);
/// Makes the drawn poses.
RTK_API void rtk_draw(rtk_peer *peer);

/// For a loop of your own in place of rtk_simulate: `while (rtk_tick_is_due(peer)) rtk_step(peer);`
RTK_API bool rtk_tick_is_due(const rtk_peer *peer);
/// Runs one tick, due or not.
RTK_API rtk_result rtk_step(rtk_peer *peer);
/// From the last rtk_receive until a tick is due: how long a dedicated server may sleep.
RTK_API double rtk_seconds_to_next_tick(const rtk_peer *peer);

/// Server only: replaces all entities by those of `scene`, which may be the same one, and gives every player a new
/// avatar. Nobody is disconnected; clients get the scene from the server. Takes effect before the next tick.
/// With the same scene, its entities keep their handles; they are still destroyed and created, so their user data is
/// the scene's again.
RTK_API rtk_result rtk_load_scene(rtk_peer *peer, const rtk_scene *scene);

#endif

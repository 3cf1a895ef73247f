/* What a peer tells the game, and the RPCs that the game sends. */
#ifndef RETICK_EVENT_H
#define RETICK_EVENT_H

#include "retick/peer.h"

/// Pass over types that you don't know: later releases may add some.
typedef enum rtk_event_type {
    RTK_EVENT_CONNECTED,     ///< On a client: its first snapshot is in. Comes before any RPC.
    RTK_EVENT_DISCONNECTED,  ///< On a client, also when connecting failed. `text` says why.
    RTK_EVENT_PLAYER_JOINED, ///< On a server or host: `client`, and its avatar in `entity`.
    RTK_EVENT_PLAYER_LEFT,   ///< The same, with why in `text`. The avatar lasts until the next rtk_receive.
    RTK_EVENT_RPC,           ///< `text` is its name, and `client` its true sender.
    RTK_EVENT_SCENE_LOADED,  ///< rtk_load_scene has taken effect on this peer.
    /// `text`, `entity`, `position` and `strength` are rtk_effect's. Exactly one of the next two follows, with the
    /// same `effect`.
    RTK_EVENT_EFFECT_START,
    RTK_EVENT_EFFECT_CONFIRM, ///< The server raised it too.
    RTK_EVENT_EFFECT_CANCEL,  ///< The server didn't.
    /// `rollback` explains it, and `text` says the same in a sentence. A server hears of its clients' too, at most a
    /// few a second each.
    RTK_EVENT_ROLLBACK,
    RTK_EVENT_RESYNC,     ///< The client or its server stalled, so it restarted from a snapshot. `text` says why.
    RTK_EVENT_SET_SHRUNK, ///< A replay passed `max_replay_work`, so the client predicts fewer bodies.
    RTK_EVENT_VIOLATION,  ///< `check_rollback` found a tick that doesn't replay; `text` names the entity and field.
    /// On a server or host: `client` has been silent for 2 s, and its place is kept for `rejoin_seconds`. Its avatar is
    /// in `entity`. The next event or RTK_EVENT_PLAYER_LEFT follows.
    RTK_EVENT_PLAYER_AWAY,
    RTK_EVENT_PLAYER_REJOINED, ///< It is back, with all that it had. Comes before the RPCs that it sent meanwhile.
    /// On a client: the server has been silent for 2 s, and the client is trying to rejoin. The next event or
    /// RTK_EVENT_DISCONNECTED follows.
    RTK_EVENT_INTERRUPTED,
    RTK_EVENT_REJOINED ///< It is back, with the same id and handles.
} rtk_event_type;

typedef enum rtk_cause {
    RTK_CAUSE_LATE_INPUT,          ///< This client's input missed its tick on the server.
    RTK_CAUSE_REMOTE_INPUT,        ///< Another player's input changed.
    RTK_CAUSE_UNPREDICTED_CONTACT, ///< Something that the client wasn't simulating touched a predicted body.
    RTK_CAUSE_SERVER_CHANGE,       ///< The server's game changed what the client's step didn't.
    RTK_CAUSE_SOLVER_DRIFT,        ///< Small differences in the contact solver added up.
    RTK_CAUSE_UNKNOWN
} rtk_cause;

/// Every cause is below this, those of later releases too.
enum { RTK_MAX_CAUSES = 16 };

/// "late_input", "remote_input" and so on; null past the last cause.
RTK_API const char *rtk_cause_name(rtk_cause cause);

typedef struct rtk_rollback {
    rtk_cause cause;
    uint32_t replayed_ticks;
    rtk_tick tick; ///< The first that is known to differ.
    rtk_entity entity;
    float correction;               ///< How far it moved the client's own avatar, in metres.
    char field[128];                ///< Such as "velocity" or "Health.points".
    char predicted[96], server[96]; ///< The two values, as text.
    uint32_t reserved[5];
} rtk_rollback;

/// Its pointers are valid until the next rtk_poll_event.
typedef struct rtk_event {
    rtk_event_type type;
    rtk_client_id client;
    rtk_tick tick;
    rtk_entity entity;
    const char *text; ///< Never null.
    const void *data; ///< An RPC's, as are the next five.
    uint32_t data_size;
    uint32_t entity_count;
    const rtk_entity *entities; ///< Null where one is gone, or hidden from this client.
    bool unreliable;
    bool for_all; ///< Its sender meant it for the other clients too; see rtk_relay_rpc.
    const rtk_rollback *rollback;
    uint64_t effect;
    rtk_vec3 position;
    float strength;
    uint32_t stream; ///< An RPC's.
    uint32_t reserved[7];
} rtk_event;

/// Takes the oldest event; false when there is none. Poll them all in every frame.
/// On a server, what the game sends, spawns or raises between polling a client's RPC and its next poll, tick or flush
/// is charged to that client. One that causes more than the others' links carry has its RPCs held back, in order, and
/// is dropped if they keep piling up.
RTK_API bool rtk_poll_event(rtk_peer *peer, rtk_event *event);

/// As an RPC's `to`: everybody but the sender.
static const rtk_client_id RTK_TO_ALL = UINT32_MAX;
enum { RTK_TO_SERVER = 0, RTK_MAX_RPC_ENTITIES = 4096, RTK_RPC_STREAMS = 16 };

typedef struct rtk_rpc_def {
    uint32_t size;
    const char *name; ///< At most 255 bytes.
    const void *data;
    uint32_t data_size;
    /// Networked or scene entities, which arrive as the receiver's own handles. The RPC waits for them to get there.
    const rtk_entity *entities;
    uint32_t entity_count;
    /// RTK_TO_ALL, the default; RTK_TO_SERVER; or, from a server, one client. A host can address both its server and
    /// its own player, and then hears the RPC itself.
    rtk_client_id to;
    bool unreliable; ///< It may be lost, or overtake others.
    uint32_t reserved;
    /// Below RTK_RPC_STREAMS; default 0. One sender's reliable RPCs on one stream arrive in order, and don't wait for
    /// those of another stream or sender. So give large ones a stream of their own.
    uint32_t stream;
} rtk_rpc_def;

/// A reliable RPC to everybody else. Then set `name` and `data`.
RTK_API void rtk_rpc_def_init(rtk_rpc_def *def, size_t size);
/// Copies the RPC, for the next rtk_flush. Refused inside a client's tick, which may run again: raise an effect there
/// instead.
RTK_API rtk_result rtk_send_rpc(rtk_peer *peer, const rtk_rpc_def *def);
/// On a server: passes a client's RPC on to the other clients, under its true sender and on its stream. Nothing
/// is relayed otherwise.
RTK_API rtk_result rtk_relay_rpc(rtk_peer *peer, const rtk_event *event);

#endif

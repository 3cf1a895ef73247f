/* A peer: the parts that every role has, and the side that is its own. */
#ifndef PEER_PEER_H
#define PEER_PEER_H

#include "draw/screen.h"
#include "input/frame.h"
#include "message/effects.h"
#include "peer/holdings.h"
#include "replicate/def.h"
#include "rpc/rpc_sender.h"
#include "session/settings.h"
#include "session/shared_files.h"
#include "session/wire.h"
#include "tick/ticker.h"

/* A time that is a whole tick but for rounding counts as that tick. */
#define TICK_EPSILON 1e-6

struct predicted_set;

/* How the simulator's checks look inside a frame. */
typedef struct peer_tap {
    link_tap link; /* Its `user` is for these too. */
    /* A server's world is as its snapshot has it. */
    void (*captured)(void *user, const rtk_peer *peer);
    /* A client has decoded what CHANGES_WIRE lists, and `set` unless that is null. */
    void (*decoded)(void *user, const rtk_peer *peer, const struct predicted_set *set);
} peer_tap;

/* What the simulator puts in place of the real thing. */
typedef struct peer_overrides {
    void (*random_bytes)(void *user, uint8_t *bytes, size_t size);
    /* Optional: an id that no player has had, for the one at this address; null is a host's own. */
    rtk_client_id (*choose_id)(void *user, const rtk_address *address);
    /* Optional: a server has dropped this client on purpose. */
    void (*kicked)(void *user, rtk_client_id client);
    /* Optional: a client that was let in has lost its connection, and its game didn't ask for that. */
    void (*dropped)(void *user, const rtk_peer *peer, rtk_client_id client, const char *reason);
    void *user;
    const peer_tap *tap; /* May be null. */
} peer_overrides;

/* One participant in a match. It owns a world and the layers that work on it, and exactly one of `server` and `client`;
 * a host is a server with a player of its own. frame.c calls them in order. */
struct rtk_peer {
    rtk_peer_def def; /* Its pointers are to the copies below. */
    rtk_allocator allocator;
    rtk_logger logger, given_logger; /* The first guards the second; see guards.h. */
    rtk_entity_hooks hooks;
    peer_overrides overrides; /* All null outside the simulator. */
    char game_id[MAX_GAME_ID_BYTES + 1], player[RTK_MAX_NAME + 1];
    rtk_schema *own_schema; /* The empty one of a peer that was given none. */
    holdings held;
    shared_files files;

    rtk_world *world;
    bodies *bodies;
    ticker ticker;
    display display;
    screen_tracker screen;
    effects effects;
    event_queue events;
    rpc_mail mail;
    rpc_context rpcs;
    input_sampler sampler;
    endpoint *endpoint;  /* Null without a transport. */
    byte_writer message; /* The one being written. */
    byte_queue check_scratch;
    struct server *server;
    struct client *client;

    /* See calls.c. */
    bool is_doomed, wants_to_leave; /* A callback has called rtk_peer_destroy, or rtk_disconnect. */
    bool is_being_freed, is_mending, told_of_refusal;
    bool owes_end_of_tick; /* A new tick has begun, and its side hasn't yet had its turn after it. */

    bool has_time;
    double last_given; /* The time that the game passed to rtk_receive, in seconds. */
    double now;        /* The same, but it never steps back. */
    double drawn_at;
    /* The present is `position` ticks after `epoch`. A tick is due while that is a whole tick ahead of the world. */
    rtk_tick epoch;
    double position;
    uint32_t frame_ticks;      /* New ticks since the last rtk_receive. */
    uint32_t frame_tick_limit; /* max_ticks_per_frame, or less on an overloaded server. */
    uint64_t dropped_payloads, snapshot_bytes, events_lost;
    replicate_bytes earlier_bytes; /* Of the scenes before this one. */
    uint64_t last_violation;       /* A hash of its entity and field, so that one that lasts is told once. */
};

/* How a public call that is given only a world finds its peer. */
typedef struct peer_world {
    physics_world base;
    rtk_peer *peer;
} peer_world;

static inline rtk_peer *world_peer(const rtk_world *world) { return ((const peer_world *)world)->peer; }

rtk_result peer_create(const rtk_peer_def *given, const peer_overrides *overrides, rtk_peer **created,
                       rtk_error *error);

void peer_free(rtk_peer *peer);

static inline double peer_position_of(const rtk_peer *self, rtk_tick tick) {
    return (double)(int64_t)(tick - self->epoch);
}
/* The inverse: a position as a tick and a fraction. */
moment peer_moment(const rtk_peer *self, double position);
/* Sends `self->message`. */
static inline rtk_result peer_send_message(rtk_peer *self, peer_link *link, link_channel channel) {
    return message_send(&self->message, link, channel, &self->world->error);
}
/* Queues an event for the game. A full queue counts it as lost. */
void peer_announce(rtk_peer *self, const rtk_event *event);
/* Tells the game of a rollback, this peer's own or a client's. */
void peer_explain(rtk_peer *self, rtk_client_id id, const rtk_rollback *rollback);
/* Replays the tick just stepped, and tells the game of anything that comes out differently. */
void peer_check_tick(rtk_peer *self);
/* Stops the game's callbacks and physics for good; ticks and snapshots go on. */
void peer_halt(rtk_peer *self);

#endif

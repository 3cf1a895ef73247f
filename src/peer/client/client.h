/* A client's side of a peer. */
#ifndef PEER_CLIENT_CLIENT_H
#define PEER_CLIENT_CLIENT_H

#include "input/buffer.h"
#include "peer/peer.h"
#include "predict/clock.h"
#include "predict/reconcile.h"
#include "predict/set_limit.h"
#include "replicate/client.h"
#include "rpc/rpc_parts.h"
#include "session/greeting.h"
#include "session/meter.h"
#include "session/snapshot_log.h"
#include "session/time_plan.h"

typedef enum client_phase {
    CLIENT_IDLE,
    CLIENT_DIALLING, /* Until the server's welcome. */
    CLIENT_JOINING,  /* Until the game is told that it is connected. */
    CLIENT_PLAYING
} client_phase;

/* What holds for one connection, and is zeroed for the next. */
typedef struct client_session {
    welcome terms;
    snapshot_receiver *snapshot_receiver; /* Null until the server has named its scene. */
    uint8_t scene_epoch;
    bool synced;          /* Its world has started from a snapshot of this scene. */
    bool scene_announced; /* The game has been told of this scene. */
    double synced_at;
    rtk_tick first_synced;  /* The tick of that snapshot. */
    uint64_t restarted_run; /* The world's `run` when it last started from a snapshot. */
    clocks clocks;
    time_plan time;
    double started_at;   /* The peer's time that its stamps count from. */
    double clocked_at;   /* The peer's time at which the clocks were last moved. */
    rtk_tick clock_tick; /* Of the newest snapshot whose report of the server's clock has been taken. */
    rtk_tick stall_tick; /* Of the snapshot that told of a stall, until the client has restarted; otherwise 0. */
    uint8_t stalls;      /* See clock_report. */

    snapshot_log snapshots;
    rtk_tick compared;            /* Of the last predicted set that the world was held to. */
    const predicted_set *pending; /* A set for a tick that this frame has yet to step. */

    rtk_tick acknowledged, sent_tick; /* Of its input: the newest that the server has, and that has been sent. */
    uint32_t holding_packets;         /* The latest in a row that said that the input holds. */
    rtk_tick last_late;               /* Of the last input that reached the server too late, */
    uint16_t late_count;              /* and how many have. */
    rtk_tick reported_tick;           /* See owner_states_send. */
    bool stand_in_differed;           /* At the last set's tick, the server used another input than this client's. */
    seen_clocks clocks_seen;
    double input_sent_at, figures_sent_at, explained_at;
    set_limit set_limit;
    uint8_t ticket[LINK_TICKET_BYTES];
    double patience_seconds; /* That came with the ticket; 0 without one. */
} client_session;

typedef struct client {
    rtk_peer *peer;
    client_phase phase;
    peer_link *link;
    char token[RTK_MAX_TOKEN + 1];
    client_session session;
    rtk_scene *sent_scene; /* One that a server sent, which this peer destroys. */
    byte_writer scene_bytes;
    rpc_sender rpcs;
    rpc_parts rpc_parts;
    input_buffer inputs;
    follow follower;
    reconciler reconciler;
    bool has_figures;
    meter meter;
    snapshot_meter snapshot_meter;
} client;

/* client.c: the connection. */
rtk_result client_create(rtk_peer *peer, client **created, rtk_error *error);
void client_destroy(client *self);
rtk_result client_dial(client *self, const char *host, uint16_t port);
/* At the game's own wish. */
void client_leave(client *self, const char *reason);
/* Ends the connection at once, for a fault, and tells the game and the server why. */
void client_hang_up(client *self, const char *reason);
/* The same, when the link has already ended. */
void client_end_connection(client *self, const char *reason);
void client_close_receiver(client *self);
/* The present and the interpolation clock, in ticks after the peer's epoch, and the time scale at each; 0 in a pause.
 */
double client_lead_position(const client *self);
double client_trail_position(const client *self);
double client_lead_rate(const client *self);
double client_trail_rate(const client *self);
void client_update_clocks(client *self, double elapsed, bool restart);
/* Whether entities' records have been missing every other snapshot, or more. */
bool client_is_rationed(const client *self);
moment client_interpolation_moment(const client *self);

/* receive.c */
link_handlers client_handlers(client *self);

/* rejoin.c */
rtk_result client_take_ticket(client *self, byte_reader *in, rtk_error *error);
rtk_result client_take_tick(client *self, byte_reader *in, rtk_error *error);
/* Once the game is told that it is connected. An attempt that falls silent before then only times out. */
void client_use_ticket(client *self);
/* Tells the game of a change. */
void client_set_away(client *self, bool is_away);

/* snapshots.c */
/* Decodes one snapshot packet. False when it is of no use, and must not be acknowledged. */
bool client_take_payload(client *self, const uint8_t *data, uint32_t size, double arrival_time);
/* Compares with, or starts over from, the set that has arrived, if the world is ready for it. */
void client_take_set(client *self);

/* Ends a comparison whose replay an exception has left. */
void client_abandon_comparison(client *self);

/* send_input.c */
void client_send_input(client *self);

/* frame.c */
void client_attach_ticker(client *self);
void client_receive(client *self, double elapsed);
void client_send(client *self);

#endif

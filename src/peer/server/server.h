/* A server's or host's side of a peer. */
#ifndef PEER_SERVER_SERVER_H
#define PEER_SERVER_SERVER_H

#include "input/buffer.h"
#include "ownership/owner_states.h"
#include "peer/peer.h"
#include "peer/server/clock.h"
#include "peer/server/turn_state.h"
#include "rpc/fair_share.h"
#include "rpc/rpc_parts.h"
#include "select/set_budget.h"
#include "session/greeting.h"
#include "session/meter.h"
#include "session/time_plan.h"

/* One player. A host's own has no link and no snapshot sender. */
typedef struct player {
    rtk_client_id id;
    peer_link *link;
    snapshot_sender *snapshot_sender;
    bool leaving;              /* Its link is closing; nothing more is sent or taken. */
    bool is_parked;            /* Its link has timed out but is kept, so it is sent no snapshots; */
    uint64_t awaited_messages; /* nor after that, until this many reliable messages are acknowledged. */
    hello abilities;           /* What it said that it can do. */
    bool is_playing;           /* It has sent its figures, as it does once it has joined. */
    rtk_tick welcome_tick;
    double steady_offset; /* The position less the steady time at the welcome. Its own clocks count both from there. */
    uint64_t scene_hash;  /* Of the scene that it has. */
    uint32_t room;

    input_buffer inputs;
    bool has_delay;
    uint16_t delay; /* The worst since the last snapshot; see snapshot_header. */
    set_budget budget;
    double message_allowance, silent_seconds; /* The second is since its last packet of input. */
    selection selection;
    double full_logged_at, full_told_at; /* When the log, and the client, last heard that its set was full. */
    uint64_t full_sets_told;
    turn_leftovers leftovers;
    state_reports reports;
    meter meter;
    double skipped_seconds, skipped_at; /* What the server has skipped since the welcome, and when it last did. */
    uint8_t stalls, stalls_heard;       /* While they differ, its input is for ticks that it has to take back. */
    rpc_sender rpcs;
    link_load surveyed_load; /* At the end of the last period of back-pressure. */
    rpc_parts rpc_parts;
    event_use events;
} player;

/* See successors.c. */
typedef struct successor {
    peer_link *link;
    hello abilities;
} successor;

/* See time_scale.c. */
typedef struct server_time_scale {
    float scale; /* This and the next are what the game has asked for. */
    bool paused;
    double steady; /* In ticks; see session/time_plan.h. */
    double repeated_at;
    time_plan plan;
} server_time_scale;

typedef struct server {
    rtk_peer *peer;
    const rtk_scene *first_scene, *next_scene;
    bool loads_scene;
    uint8_t scene_epoch;
    replicator *replicator; /* Null without a transport. */
    selector selector;
    turns turns;
    ARRAY(player *) players; /* By id. */
    player *local;
    rtk_client_id last_id;
    ARRAY(rtk_client_stats) departed; /* The figures of those who have left, by id. */
    ARRAY(rtk_client_id) leavers;     /* Players who left, and whose entities are still to be dealt with. */
    ARRAY(successor) successors;
    uint32_t send_credit; /* Gains send_rate each tick; a snapshot costs tick_rate. */
    bool snapshot_due;
    double metered_at;
    server_clock clock;
    server_time_scale time;
    fair_share shares;
    owner_states owner_states;
} server;

/* frame.c */
rtk_result server_create(rtk_peer *peer, server **created, rtk_error *error);
void server_destroy(server *self);
void server_advance_clock(server *self, double elapsed);
void server_receive(server *self, double elapsed);
void server_before_tick(server *self);
void server_after_tick(server *self);
void server_flush(server *self);

/* players.c: joining and leaving. */
player *server_find_player(const server *self, rtk_client_id id);
/* A leaver's id is taken until its entities have been dealt with. */
bool server_id_is_free(const server *self, rtk_client_id id);
/* Whether it is a player, or left so lately that the game may not know. A call that names the latter does nothing. */
bool server_game_may_name(const server *self, rtk_client_id id);
/* `link` is null for a host's own player. Null when the player can't be admitted; the link is then closed. */
player *server_admit(server *self, peer_link *link, const hello *abilities);
/* Forgets a player whose link has closed, and tells the game. */
void server_dismiss(server *self, player *gone, const char *reason);
/* Begins to close its link; it is dismissed once that is done. */
void server_drop(player *unwanted, const char *reason);
void server_spawn_avatar(server *self, const player *owner);
void server_free_player(server *self, player *gone);
/* Tells a player which scene the snapshots are of, sending it if need be, and starts its snapshots afresh. */
bool server_show_scene(server *self, player *to);

/* absence.c */
/* After the welcome, if both sides want rejoining. False when it can't be sent. */
bool server_give_ticket(server *self, player *to);
/* Tells the game of a change. */
void server_set_away(server *self, player *one, bool is_away);
/* Each frame, after the links have received. */
void server_watch_absences(server *self);
bool server_may_send_snapshot(const player *to);

/* successors.c */
void server_admit_successor(server *self, peer_link *link, const hello *abilities);
bool server_is_successor(const server *self, const peer_link *link);
void server_forget_successor(server *self, const peer_link *link);
/* Right after the leavers have been dealt with. */
void server_seat_successors(server *self);

/* scene.c */
rtk_result server_start_replicating(server *self, rtk_error *error);
void server_stop_replicating(server *self);
/* Holds the scenes that it still needs, and lets the others go. */
void server_hold_scenes(server *self);
void server_load_next_scene(server *self);

/* time_scale.c */
/* In place of server_clock_advance. */
void server_advance_scaled_clock(server *self, double elapsed);
/* After the welcome. False when it can't be sent. */
bool server_tell_time_plan(server *self, const player *to);
void server_repeat_time_changes(server *self);

/* receive.c */
link_handlers server_handlers(server *self);

/* rpcs.c */
/* Each frame, after the links have received. */
void server_begin_rpcs(server *self, double elapsed);
/* To one player who has a link, or with null to all but the RPC's sender. */
rtk_result server_send_rpc(server *self, const rtk_event *rpc, player *only);
void server_drop_flooders(server *self);
/* Before the links are closed. */
void server_finish_rpcs(server *self);

/* fetching.c */
enum { TURN_FETCH_STAGES = 3 };
/* An endpoint's `fetch_user`. */
void server_fetch_for_packet(const void *link_user, unsigned stage);
/* For the first of a frame's passes over the players, which is at this index. */
void server_fetch_for_frame(const server *self, uint32_t index);
void server_fetch_for_turn(const player *to, unsigned stage);

/* turns.c */
/* With the replicator. False when memory runs out. */
bool server_start_turns(server *self);
void server_stop_turns(server *self);
void server_send(server *self);
/* Waits for any workers that are taking turns, as they still are after an exception has left the transport. */
void server_end_sharing(server *self);
/* Adds what this scene's snapshots have carried. */
void server_add_bytes_sent(const server *self, replicate_bytes *sum);

/* send.c: the three parts of one client's turn at a snapshot. The first asks the game's rule, if there is one. The
 * second never calls the game. The third does what the second had to leave, and is needed only when a worker has
 * `left_work`. */
void server_begin_turn(server *self, player *to, turn_worker *worker);
void server_take_turn(server *self, player *to, turn_worker *worker);
void server_finish_turn(server *self, player *to, turn_worker *worker);
/* Before turns are shared, since only the peer's thread may call the backend. False when memory runs out. */
bool server_read_warm_starts(server *self);

/* leaver.c: what becomes of a player's entities when they leave. */
/* The avatar goes, with the children that were spawned on it and never left it. The rest drop, in the room that they
 * were in, and whatever else the player owned returns to the server. Nothing that the scene made is lost. */
void leaver_clear_up(rtk_world *world, rtk_client_id leaver);

#endif

/* The options of a peer, and of a simulated link. */
#include "options/tables.h"

#include "retick/network.h"
#include "retick/peer.h"

/* A member has the same name in that section of project.toml. */
#define PEER(in, member, kind) RTK_OPTION(rtk_peer_def, member, kind), .section = #in

/* The greeting carries the rows that have MUST_MATCH or FROM_SERVER, in this order. */
const rtk_option PEER_OPTIONS[] = {
    {PEER(project, role, CHOICE), CHOICES("client", "server", "host"), .flags = RTK_OPTION_NO_KEY,
     .help = "A host is a server with a local player."},
    {PEER(project, player, TEXT), .high = RTK_MAX_NAME,
     .help = "The prefab that is spawned for each client that joins, networked and owned by it."},
    {PEER(project, game_id, TEXT), .initial_text = "retick", .high = MAX_GAME_ID_BYTES,
     .help = "Peers with different ids refuse each other."},
    {PEER(project, seed, UINT64), .flags = RTK_OPTION_FROM_SERVER,
     .help = "Of random numbers inside ticks. For 0 the program takes a new one each run, and `sim` uses `--seed`."},

    {PEER(network, tick_rate, UINT), .initial = {64}, .low = 1, .high = 1000, .unit = "/s",
     .flags = RTK_OPTION_MUST_MATCH, .help = "Ticks a second."},
    {PEER(network, send_rate, UINT), .high = 1000, .unit = "/s", .flags = RTK_OPTION_FROM_SERVER,
     .help = "Snapshots a second, up to the tick rate. 0 is half the tick rate."},
    {PEER(network, max_clients, UINT), .initial = {32}, .low = 1, .high = 1024, .help = "A host's player counts."},
    {PEER(network, max_kbps, UINT), .initial = {512}, .low = 16, .high = 1e7, .unit = "kbit/s",
     .flags = RTK_OPTION_OR_ZERO, .help = "To each client, with headers. It may also be 0, for no cap."},
    {PEER(network, position_step, FLOAT), .initial = {0x1p-9}, .low = 0x1p-16, .high = 16, .unit = "m",
     .flags = RTK_OPTION_FROM_SERVER, .help = "Interpolated positions are sent in steps of this."},
    {PEER(network, rotation_error_deg, FLOAT), .initial = {0.55}, .low = 0x1p-7, .high = 45, .unit = "deg",
     .flags = RTK_OPTION_FROM_SERVER, .help = "The most that an interpolated rotation may be off."},
    {PEER(network, interest_radius, FLOAT), .high = 1e6, .unit = "m",
     .help = "A client sees what has its bounds this near its avatar. 0 is everything."},
    {PEER(network, interest_margin, FLOAT), .initial = {0.1}, .high = 10,
     .help = "A client keeps seeing a thing this fraction beyond `interest_radius`."},
    {PEER(network, input_hold_seconds, FLOAT), .initial = {0.25}, .high = 60, .unit = "s",
     .flags = RTK_OPTION_FROM_SERVER, .help = "A missing input repeats this long, then goes neutral."},
    {PEER(network, max_rewind_seconds, FLOAT), .initial = {0.5}, .high = 2, .unit = "s",
     .flags = RTK_OPTION_FROM_SERVER, .help = "How far back lag compensation may go."},
    {PEER(network, timeout_seconds, FLOAT), .initial = {10}, .low = 0.0625, .high = 1e6, .unit = "s",
     .help = "Of a silent link, or an unanswered connect."},
    {PEER(network, rejoin_seconds, FLOAT), .initial = {30}, .high = 600, .unit = "s",
     .help = "A player's place is kept this long after the time-out, and they come back by themselves. 0 is off."},
    {PEER(network, first_tick, UINT64), .high = 0x1p62,
     .help = "Where the server's ticks start, for testing a long uptime."},

    {PEER(physics, gravity, VEC3), .initial = {0, -9.81, 0}, .low = -1e4, .high = 1e4, .unit = "m/s^2",
     .flags = RTK_OPTION_MUST_MATCH, .help = "The acceleration of a falling body."},
    {PEER(physics, sleep_speed, FLOAT), .initial = {0.03}, .high = 100, .unit = "m/s", .flags = RTK_OPTION_MUST_MATCH,
     .help = "A body sleeps when it has been slower than this for `sleep_seconds`."},
    {PEER(physics, sleep_seconds, FLOAT), .initial = {0.5}, .high = 60, .unit = "s", .flags = RTK_OPTION_MUST_MATCH,
     .help = "It is rounded to whole ticks, of which a body rests at least 2."},

    {PEER(prediction, predicts, BOOL), .initial = {true},
     .help = "When false, a client interpolates everything, its avatar too."},
    {PEER(prediction, adopts, BOOL), .flags = RTK_OPTION_NO_KEY,
     .help = "A client takes the server's schema, scene and simulation settings in place of its own."},
    {PEER(prediction, max_predicted, UINT), .initial = {256}, .low = 1, .high = 1024,
     .help = "The most awake bodies in a client's predicted set, which also fits itself to the link."},
    {PEER(prediction, predict_distance, FLOAT), .initial = {1}, .high = 1e6, .unit = "m",
     .help = "Bodies due to come this near an owned one are drawn in the present by then."},
    {PEER(prediction, release_distance, FLOAT), .initial = {1.5}, .high = 1e6, .unit = "m",
     .help = "They go back beyond this. Left out of a file, it grows to 1.5 times a greater `predict_distance`."},
    {PEER(prediction, input_delay_ticks, UINT), .high = 60,
     .help = "Input takes effect this much later, and the client predicts that much less."},
    {PEER(prediction, position_tolerance, FLOAT), .initial = {0.01}, .high = 1000, .unit = "m",
     .help = "A prediction that is further off rolls back. A velocity gets as much a second."},
    {PEER(prediction, rotation_tolerance, FLOAT), .initial = {0.01}, .high = 1000, .unit = "rad",
     .help = "The same for a rotation and a spin."},
    {PEER(prediction, correction_half_life, FLOAT), .initial = {0.06}, .high = 10, .unit = "s",
     .help = "Of the visible error after a rollback."},
    {PEER(prediction, snap_distance, FLOAT), .initial = {4}, .high = 1e6, .unit = "m",
     .help = "A larger correction isn't smoothed."},
    {PEER(prediction, view_blend_seconds, FLOAT), .initial = {0.5}, .high = 10, .unit = "s",
     .help = "The least time that a change of view or owner takes on screen."},
    {PEER(prediction, history_seconds, FLOAT), .initial = {2}, .low = 0.25, .high = 10, .unit = "s",
     .help = "How far a client can roll back. Past that it resyncs."},
    {PEER(prediction, max_replay_work, UINT), .initial = {2048}, .low = 1, .high = UINT32_MAX,
     .help = "Awake bodies times ticks in one replay. Past it the set shrinks."},
    {PEER(prediction, log_rollbacks, BOOL), .help = "A client explains each rollback in the log."},
    {PEER(prediction, check_rollback, BOOL), .help = "Steps every tick twice, and reports any difference."},

    {PEER(limits, max_entities, UINT), .initial = {65536}, .low = 1, .high = MAX_ENTITIES,
     .help = "On one peer, local ones included."},
    {PEER(limits, max_ticks_per_frame, UINT), .initial = {16}, .low = 1, .high = 1e4,
     .help = "New ticks in one frame. The rest wait."},
    {PEER(limits, max_catch_up_seconds, FLOAT), .initial = {1}, .low = 0.1, .high = 5, .unit = "s",
     .help = "A server that is later than this, or than half of `history_seconds`, skips the time."},
    {PEER(limits, max_message_bytes, UINT), .initial = {1 << 20}, .low = 1, .high = 1 << 27, .unit = "bytes",
     .help = "Of an RPC's data."},
    {PEER(limits, max_backlog_bytes, UINT), .initial = {8 << 20}, .low = 65536, .high = 1 << 28, .unit = "bytes",
     .help = "Unsent and unacknowledged reliable data on one link, before it ends."},
    {PEER(limits, max_messages_per_second, UINT), .initial = {1000}, .low = 16, .high = UINT32_MAX,
     .help = "From one client, before it is dropped."},
    {PEER(limits, max_events, UINT), .initial = {65536}, .low = 16, .high = 1 << 24,
     .help = "Events that the game hasn't polled."},
    {0},
};

#define MILLISECONDS(member) RTK_OPTION(rtk_conditions, member, FLOAT), .high = 60000, .unit = "ms"
#define PERCENT(member) RTK_OPTION(rtk_conditions, member, FLOAT), .high = 100, .unit = "%"
#define KBPS(member) RTK_OPTION(rtk_conditions, member, FLOAT), .high = 1e8, .unit = "kbit/s"

const rtk_option CONDITIONS_OPTIONS[] = {
    {MILLISECONDS(rtt_ms), .help = "The round trip, half each way."},
    {MILLISECONDS(jitter_ms), .help = "Each datagram's delay varies by plus or minus this."},
    {PERCENT(loss_pct), .help = "The share of datagrams that are lost."},
    {PERCENT(burst_loss_pct), .help = "The share of time spent in outages, which lose every datagram."},
    {MILLISECONDS(burst_ms), .initial = {100}, .help = "An outage's mean length."},
    {PERCENT(duplicate_pct), .help = "The share of datagrams that arrive twice."},
    {PERCENT(corrupt_pct), .help = "The share of datagrams that have one bit flipped."},
    {KBPS(up_kbps), .help = "A narrow link toward the server. 0 is none."},
    {KBPS(down_kbps), .help = "A narrow link from the server. 0 is none."},
    {MILLISECONDS(queue_ms), .initial = {250}, .help = "What would wait longer for a narrow link is dropped."},
    {RTK_OPTION(rtk_conditions, up_blocked, BOOL), .help = "Nothing reaches the server."},
    {RTK_OPTION(rtk_conditions, down_blocked, BOOL), .help = "Nothing reaches the client."},
    {0},
};

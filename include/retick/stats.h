/* Figures on links and prediction, and checks of determinism. */
#ifndef RETICK_STATS_H
#define RETICK_STATS_H

#include "retick/event.h"

/// One client's figures. Counts and means start 2 s after it last connected; a server gets the figures on
/// prediction from its client, about once a second. "Down" is from the server; rates include 28 bytes of header a
/// datagram.
typedef struct rtk_client_stats {
    uint32_t size;
    rtk_client_id id;
    bool connected;
    double seconds;                                        ///< How long the counts and means cover.
    float rtt_ms, jitter_ms, loss_pct, down_kbps, up_kbps; ///< Means. Loss is the downlink's.
    float recent_rtt_ms, recent_jitter_ms, recent_loss_pct, recent_down_kbps,
        recent_up_kbps;     ///< The last second or so.
    float lead_ms;          ///< How far the client is ahead of its newest snapshot when that arrives; a mean.
    float interpolation_ms; ///< How far the interpolation clock trails the newest snapshot now.
    float join_progress;    ///< 0 to 1: how much of what the client can see has reached it.
    uint32_t predicted;     ///< Entities in its predicted set now.
    uint64_t snapshots;
    uint64_t late_inputs;                     ///< Ticks that the server stepped without this client's input.
    uint64_t rollbacks;                       ///< Snapshots that contradicted a prediction.
    uint64_t rollback_causes[RTK_MAX_CAUSES]; ///< The same, by rtk_cause.
    uint64_t replays; ///< Rollbacks, and replays that only brought a body joining the set up to the present.
    uint64_t resyncs;
    uint64_t starved_frames;                  ///< Frames in which interpolation ran past the newest snapshot.
    float correction_p99_m, correction_max_m; ///< Of its own avatar, over all snapshots.
    uint64_t full_sets;                       ///< Snapshots whose predicted set had no room for a body that it needed.
    /// Of this peer's messages to the other side, now: the bytes that are unsent or unacknowledged.
    uint64_t backlog_bytes;
    uint64_t held_bytes;  ///< On a server: the client's RPCs that are held back because it is being slowed.
    float backlog_ms;     ///< How long the oldest of `backlog_bytes` has waited to be sent.
    float recent_lead_ms; ///< `lead_ms` over the last second or so.
    uint64_t rejoins;     ///< How often it has come back after being away.
    /// Since this peer last heard the other side. From RTK_SILENT_MS on, `recent_rtt_ms` is at least this.
    float silent_ms;
    float rejoin_seconds_left; ///< How much longer that silence may last; 0 without rejoining.
    bool away;                 ///< Its link is silent, and its place is kept. It still counts as connected.
} rtk_client_stats;

/// Each side speaks four times a second, so a `silent_ms` of this much is worth showing to the player.
enum { RTK_SILENT_MS = 750 };

/// A client has one entry once it has connected. A server has one a client, in the order that they joined, and
/// keeps the last 1,024 that left. False past the last entry.
RTK_API bool rtk_get_client_stats(const rtk_peer *peer, uint32_t index, rtk_client_stats *stats, size_t size);

typedef struct rtk_peer_stats {
    uint32_t size;
    uint32_t entities, networked, awake, clients;
    uint64_t ticks, replayed_ticks;
    uint64_t dropped_datagrams; ///< Malformed, forged or replayed.
    uint64_t dropped_payloads;  ///< Authentic, but malformed or about an entity that the sender doesn't own.
    uint64_t snapshot_bytes;    ///< Sent or received, without the link's headers and tags.
} rtk_peer_stats;

/// The peer's counts: of what it has now, and of what it has done since it was made.
RTK_API void rtk_get_peer_stats(const rtk_peer *peer, rtk_peer_stats *stats, size_t size);

/// Where the snapshot bytes went: "motion", "framing", or a component's name. False past the last entry.
/// The counts run on through scene loads. A client's start again when it connects.
RTK_API bool rtk_get_bytes_by_kind(const rtk_peer *peer, uint32_t index, const char **name, uint64_t *bytes);

/// A hash of the simulated state of the networked entities.
RTK_API uint64_t rtk_state_hash(const rtk_world *world);

/// Tests a game and its physics backend for rollback. It runs `def` as a single-player host for `ticks`, and after
/// each tick restores an earlier one and replays. RTK_MISMATCH names the first tick, entity and field that differ.
RTK_API rtk_result rtk_check_rollback(const rtk_peer_def *def, uint32_t ticks, rtk_error *error);

#endif

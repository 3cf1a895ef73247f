/* A whole match in one process, on virtual time: the same peers that ship, on a virtual network. */
#ifndef RETICK_SIM_H
#define RETICK_SIM_H

#include "retick/network.h"
#include "retick/picture.h"
#include "retick/stats.h"

typedef struct rtk_sim rtk_sim;

/// Bits. Each fault comes and goes on each node, at times and strengths that the seed picks, on top of the
/// conditions that the caller has set.
typedef enum rtk_fault {
    RTK_FAULT_LOSS = 1 << 0,    ///< Random loss, and outages.
    RTK_FAULT_REORDER = 1 << 1, ///< Delay and jitter, so that datagrams overtake each other.
    RTK_FAULT_DUPLICATE = 1 << 2,
    RTK_FAULT_CORRUPT = 1 << 3,
    RTK_FAULT_PARTITION = 1 << 4, ///< One direction, or both, carries nothing for up to 3 s.
    RTK_FAULT_NARROW = 1 << 5,    ///< A link of 24 to 500 kbit/s, with a queue.
    RTK_FAULT_DRIFT = 1 << 6,     ///< The `now` of a node's frames runs up to 2% fast or slow.
    RTK_FAULT_STALL = 1 << 7,     ///< A node, the server too, runs no frame for up to 3 s.
    RTK_FAULT_RECONNECT = 1 << 8, ///< A client leaves, with or without a word, and joins again.
    RTK_FAULT_REBIND = 1 << 9,    ///< A client's address changes.
    RTK_FAULT_WRAP = 1 << 10,     ///< A server added from now on starts its ticks and counters just short of a wrap.
    /// A client that can rejoin is cut off, or sleeps, until up to 5 s past its time-out; its address may change.
    RTK_FAULT_OUTAGE = 1 << 11,
    RTK_ALL_FAULTS = (1 << 12) - 1
} rtk_fault;

/// "loss", "reorder" and so on; null for anything but one fault.
RTK_API const char *rtk_fault_name(uint32_t fault);

typedef struct rtk_sim_def {
    uint32_t size;
    uint64_t seed; ///< Drives the network, the keys, and rtk_random where the server's own seed is 0.
    const rtk_allocator *allocator;
    void *user;
    /// Runs one frame of a node in place of rtk_update, and may poll its events. Optional; without it, events are
    /// left for the caller.
    void (*frame)(void *user, uint32_t node, rtk_peer *peer, double now);
    /// Players get their ids in the order that their nodes were added, not the order in which the network lets them
    /// in. One that connects again gets a new id. Default false.
    bool ids_in_order;
    /// Optional. With it every frame is checked: no reliable message is lost, repeated, reordered or altered; no nonce
    /// is used twice; what a client decodes is what the server had; nothing simulated or drawn is non-finite; memory
    /// and work are bounded. It hears the first breach of each kind, and must not call the sim or a peer.
    void (*violation)(void *user, uint32_t node, const char *text);
    uint64_t max_peer_bytes; ///< With `violation`: what one peer may hold, without its physics. Default 1 GiB.
    bool measure_picture;    ///< Judges what each client draws, for rtk_sim_picture. Default false.
} rtk_sim_def;

/// Fills in the defaults.
RTK_API void rtk_sim_def_init(rtk_sim_def *def, size_t size);
/// A match with no nodes, at time 0.
RTK_API rtk_result rtk_sim_create(const rtk_sim_def *def, rtk_sim **sim, rtk_error *error);
/// Also destroys its peers.
RTK_API void rtk_sim_destroy(rtk_sim *sim);

/// Makes a node's peer from `def`, on the sim's own transport, in place of any that it had. Node 0 is the server or
/// host; a client connects when the caller says rtk_connect, to any address. The node runs `fps` frames a second,
/// or one a tick when that is 0.
RTK_API rtk_result rtk_sim_add(rtk_sim *sim, uint32_t node, const rtk_peer_def *def, float fps, rtk_peer **peer,
                               rtk_error *error);
/// Destroys a node's peer.
RTK_API void rtk_sim_remove(rtk_sim *sim, uint32_t node);
/// For setting conditions and filters.
RTK_API rtk_network *rtk_sim_network(rtk_sim *sim);
/// The node runs no frame for that long from now; from inside its frame, that is what the frame cost.
RTK_API void rtk_sim_stall(rtk_sim *sim, uint32_t node, double seconds);

/// Sets the rtk_fault bits that strike from now on. Any other ends at once; a client that it sent away joins again.
RTK_API void rtk_sim_set_faults(rtk_sim *sim, uint32_t faults);

/// Runs every frame that is due in that much virtual time.
RTK_API void rtk_sim_run(rtk_sim *sim, double seconds);
/// The virtual time, in seconds.
RTK_API double rtk_sim_now(const rtk_sim *sim);

/// With `measure_picture`: how well the client with that id has drawn the match so far, also once it has left. A frame
/// counts when the server has gone 1/8 s past it. RTK_NOT_FOUND for an id that no client has had, such as a host's own.
RTK_API rtk_result rtk_sim_picture(const rtk_sim *sim, rtk_client_id id, rtk_picture *picture, size_t size,
                                   rtk_error *error);
/// That client's worst visible moments: for each group and flaw, those of up to three entities, the worst first. False
/// past the last.
RTK_API bool rtk_sim_worst_moment(const rtk_sim *sim, rtk_client_id id, uint32_t index, rtk_flaw_moment *worst,
                                  size_t size);

/// Ends the match: mends the network, drops its filter, halts the server's world, and runs up to 2 s or three snapshots
/// (20 s after faults) with none of the game's callbacks. RTK_OK once every connected client holds the server's state,
/// to one quantisation step, for all that it can see; else RTK_MISMATCH, naming a client, entity and field. It is
/// RTK_MISMATCH too when there are clients, and none has ever connected. Otherwise it is RTK_NOT_CONNECTED if a
/// client was dropped, unless that was by rtk_kick, for flooding the others, or because the server was removed.
RTK_API rtk_result rtk_sim_converge(rtk_sim *sim, rtk_error *error);
/// For a test that gets a client dropped on purpose: rtk_sim_converge overlooks the drops so far.
RTK_API void rtk_sim_excuse_drops(rtk_sim *sim);

#endif

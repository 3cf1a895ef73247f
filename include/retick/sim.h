/* A whole match in one process, on virtual time: the same peers that ship, on a virtual network. */
#ifndef RETICK_SIM_H
#define RETICK_SIM_H

#include "retick/network.h"
#include "retick/stats.h"

typedef struct rtk_sim rtk_sim;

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
} rtk_sim_def;

RTK_API void rtk_sim_def_init(rtk_sim_def *def, size_t size);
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

RTK_API void rtk_sim_run(rtk_sim *sim, double seconds);
RTK_API double rtk_sim_now(const rtk_sim *sim);

/// Ends the match: mends the network, halts the server's world, and runs up to 2 s with none of the game's
/// callbacks. RTK_OK once every connected client holds the server's state, to one quantisation step, for all that
/// it can see; else RTK_MISMATCH, naming a client, entity and field.
RTK_API rtk_result rtk_sim_converge(rtk_sim *sim, rtk_error *error);

#endif

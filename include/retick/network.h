/* Bad networks on demand: a virtual one for tests, and a conditioner that makes a real transport worse. */
#ifndef RETICK_NETWORK_H
#define RETICK_NETWORK_H

#include "retick/transport.h"

/// What happens to the datagrams of one link. Each direction gets half the round trip, and its own jitter and loss.
typedef struct rtk_conditions {
    uint32_t size;
    float rtt_ms;
    float jitter_ms; ///< Uniform, plus or minus this much. Datagrams may overtake each other.
    float loss_pct;
    float burst_loss_pct; ///< The share of time spent in outages, which lose every datagram.
    float burst_ms;       ///< An outage's mean length; 100 by default.
    float duplicate_pct;  ///< A copy gets its own jitter.
    float corrupt_pct;    ///< One bit is flipped.
    float up_kbps;        ///< A narrow link toward the server, counting 28 bytes of headers a datagram; 0 for none.
    float down_kbps;      ///< The same from the server. For a conditioner, up is what it sends.
    float queue_ms;       ///< What would wait longer than this for a narrow link is dropped; 250 by default.
    bool up_blocked;      ///< A one-way partition: nothing reaches the server.
    bool down_blocked;
    uint8_t reserved[2];
} rtk_conditions;

/// A perfect link.
RTK_API void rtk_conditions_init(rtk_conditions *conditions, size_t size);

/// Wraps and holds `inner`, which is still yours to destroy. `seed` drives only the faults. Delayed datagrams move on
/// only when the conditioner is called, so its precision is one frame.
RTK_API rtk_result rtk_conditioner_create(rtk_transport *inner, const rtk_conditions *conditions, uint64_t seed,
                                          const rtk_allocator *allocator, rtk_transport **conditioner,
                                          rtk_error *error);
/// Changes the conditions, for datagrams from now on.
RTK_API rtk_result rtk_conditioner_set(rtk_transport *conditioner, const rtk_conditions *conditions, rtk_error *error);

/// A network inside the process. It has no clock: time is what its transports are given.
typedef struct rtk_network rtk_network;

/// Sees each datagram as it is sent, with the nodes' numbers. Returns seconds of extra delay, or a negative
/// number to drop it.
typedef double (*rtk_network_filter)(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size);

/// A network with no nodes. `seed` drives its faults.
RTK_API rtk_result rtk_network_create(uint64_t seed, const rtk_allocator *allocator, rtk_network **network,
                                      rtk_error *error);
/// Also destroys the network's transports, once nothing uses them.
RTK_API void rtk_network_destroy(rtk_network *network);

/// Gives a node's transport, which the network owns, making the node if it is new. Node 0 is the server: every
/// host name resolves to it.
RTK_API rtk_result rtk_network_node(rtk_network *network, uint32_t node, rtk_transport **transport, rtk_error *error);

/// Sets the conditions between `node` and node 0, for datagrams sent from now on.
RTK_API rtk_result rtk_network_set_conditions(rtk_network *network, uint32_t node, const rtk_conditions *conditions,
                                              rtk_error *error);
/// Null takes the filter away.
RTK_API void rtk_network_set_filter(rtk_network *network, rtk_network_filter filter, void *user);

/// Gives the node a new address, as a NAT or a change of Wi-Fi does. Datagrams to the old one are lost.
RTK_API void rtk_network_rebind(rtk_network *network, uint32_t node);

#endif

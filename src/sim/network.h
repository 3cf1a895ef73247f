/* What the simulator needs of the virtual network, beside retick/network.h. */
#ifndef SIM_NETWORK_H
#define SIM_NETWORK_H

#include "retick/network.h"

uint32_t network_node_at(const rtk_address *address);
/* Adds to the conditions that the caller has set for the node. All zero is no trouble. */
void network_set_trouble(rtk_network *self, uint32_t node, const rtk_conditions *trouble);
/* From now on the network reads the time there, whatever its transports are told. */
void network_set_clock(rtk_network *self, const double *now);

#endif

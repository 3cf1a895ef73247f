/* What the simulator needs of the virtual network, beside retick/network.h. */
#ifndef SIM_NETWORK_H
#define SIM_NETWORK_H

#include "retick/network.h"

uint32_t network_node_at(const rtk_address *address);

#endif

/* Why a client would be drawing an entity wrongly, if it is. */
#ifndef SIM_FLAW_CAUSE_H
#define SIM_FLAW_CAUSE_H

#include "peer/peer.h"
#include "retick/picture.h"

rtk_flaw_cause flaw_cause_of(const rtk_peer *client, const entity *subject);
/* For a flaw in how two entities are drawn together, from the cause of each. */
rtk_flaw_cause flaw_cause_of_pair(rtk_flaw_cause a, rtk_flaw_cause b, bool set_is_full);

#endif

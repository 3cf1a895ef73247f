/* An RPC's entities, for one receiver. */
#include "peer/server/rpc_secrecy.h"

#include "replicate/server/secrecy.h"
#include "session/wire.h"

typedef struct addressee {
    const rtk_world *world;
    const snapshot_sender *snapshot_sender;
} addressee;

/* One that is merely far is named, since it may be near by the next snapshot. */
static entity_ref name_unless_concealed(void *context, entity_ref ref) {
    const addressee *to = context;
    return to->snapshot_sender &&
                   !secrecy_conceals(sender_visibility(to->snapshot_sender), world_by_ref(to->world, ref))
               ? ref
               : 0;
}

void rpc_write_for(rtk_peer *peer, const player *to, const rtk_event *rpc) {
    const ref_filter filter = {name_unless_concealed, &(addressee){peer->world, to->snapshot_sender}};
    rpc_write(peer->world, rpc, &filter, peer_begin_message(peer, MESSAGE_RPC));
}

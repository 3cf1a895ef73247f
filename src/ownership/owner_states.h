/* Bodies that their owner simulates. The owner reports each one's state for a tick that the server has yet to step,
 * as it does its input, and the server takes it in place of its own result. */
#ifndef OWNERSHIP_OWNER_STATES_H
#define OWNERSHIP_OWNER_STATES_H

#include "link/link.h"
#include "select/entity.h"
#include "world/grid.h"

typedef enum report_verdict { REPORT_UNJUDGED, REPORT_ACCEPTED, REPORT_REFUSED, REPORT_PASSED_OVER } report_verdict;

typedef struct state_report {
    rtk_tick tick; /* That the state is of. */
    rtk_tick due;  /* That it is applied in, which is later when it came late. */
    entity_ref ref;
    uint32_t term;
    int32_t teleports;
    grid_motion motion;
    bool asleep;
    uint16_t rest_ticks;
    uint8_t verdict; /* report_verdict. It is kept, so that a replay of the tick does the same. */
} state_report;

/* A server's entity, with all its parts. */
typedef struct owned_entity {
    selected_entity base;
    rtk_tick reported_tick; /* Of the newest state that was taken from any owner. */
} owned_entity;

/* One client's, on the server. */
typedef ARRAY(state_report) state_reports;

/* What a server needs to take any client's reports. */
typedef struct owner_states {
    rtk_world *world;
    const rtk_peer_def *def; /* For `validate_state`. */
    bool (*validate)(rtk_world *world, rtk_client_id owner, rtk_entity entity, const rtk_motion *sent, void *user);
    uint64_t void_count; /* Of reports that were well-formed, but late or from a former owner, as honest ones may be. */
} owner_states;

/* On a client: reports the bodies that it simulates, if that is due. `sent_tick` is the tick last reported. */
void owner_states_send(rtk_world *world, byte_writer *message, peer_link *link, rtk_tick *sent_tick);
/* False when the message is malformed. */
bool owner_states_receive(owner_states *self, state_reports *waiting, rtk_client_id sender, byte_reader *in);
/* After the physics of each tick. */
void owner_states_apply(owner_states *self, state_reports *waiting, rtk_client_id sender);

#endif

/* Why a prediction went wrong, judged from what the client knows. */
#ifndef PREDICT_CAUSE_H
#define PREDICT_CAUSE_H

#include "predict/entity.h"
#include "retick/event.h"
#include "world/compare.h"

/* An entity, and the server's record of it at the snapshot's tick. */
typedef struct server_member {
    entity *subject;
    const record *state;
    bool joins; /* It was not being simulated. */
} server_member;

/* What the client knows as it compares one snapshot. */
typedef struct evidence {
    const rtk_world *world;
    const server_member *members;
    uint32_t member_count;
    uint64_t member_stamp;
    rtk_tick tick;
    uint32_t unseen_ticks; /* Since the last snapshot that was compared. */
    uint32_t grace_ticks;
    bool own_input_suspect;
} evidence;

/* Either record may be null. */
rtk_cause cause_find(const evidence *self, const entity *subject, difference found, const record *predicted,
                     const record *server);
/* The nearest body that such a cause points to; its `subject` is null when there is none. */
server_member cause_neighbour(const evidence *self, const entity *subject, const record *server, rtk_cause cause);

#endif

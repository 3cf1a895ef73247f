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

/* blame.c: which of a snapshot's differences moved the player. Many things can differ at once, and most move nothing.
 * Each is noted as a suspect before the replay, which then shows how far the avatar went and what it met on the way. */
enum { MOST_SUSPECTS = 12, MOST_BODIES_MET = 24 };

/* The likeliest first. */
typedef enum suspect_kind {
    SUSPECT_OWN_SETTING, /* The avatar was teleported, disabled, attached and so on. */
    SUSPECT_OWN_MOTION,  /* It was already off its course, or what had put it off. */
    SUSPECT_BODY_MET,    /* A SUSPECT_BODY that it touches in the replay, or would have. */
    SUSPECT_OWN_FIELD,
    SUSPECT_FIELD,
    SUSPECT_BODY
} suspect_kind;

typedef struct suspect {
    suspect_kind kind;
    float reach;    /* The largest correction that it could account for. */
    float distance; /* From the avatar. */
    rtk_rollback explanation;
} suspect;

/* All zero is a start. */
typedef struct blame {
    suspect suspects[MOST_SUSPECTS];
    rtk_entity met[MOST_BODIES_MET];
    uint32_t suspect_count, met_count;
} blame;

/* For each entity that differs, with the first difference that was found. Either record may be null. */
void blame_note(blame *self, const evidence *known, const entity *subject, difference found, const record *predicted,
                const record *server);
/* Before the server's records are installed. */
void blame_before_replay(blame *self, const evidence *known);
/* Rewrites an explanation whose `correction` can be seen. */
void blame_after_replay(blame *self, const evidence *known, rtk_rollback *explanation);

#endif

/* On a server: how large one client's predicted set may be, and how its snapshots are spaced to make room for it. */
#ifndef SELECT_SET_BUDGET_H
#define SELECT_SET_BUDGET_H

#include "link/link.h"
#include "select/selection.h"

/* Both limits count awake bodies. A new one has `fitting_limit` at max_predicted, and the rest zero. */
typedef struct set_budget {
    uint32_t wanted_limit;      /* What the client says it can replay; 0 for no wish. */
    uint32_t fitting_limit;     /* What its link carries. */
    uint32_t set_bytes;         /* Of the last set. */
    bool skips_set;             /* The next snapshot goes without one. */
    uint32_t snapshots_skipped; /* In a row, for want of bytes. */
} set_budget;

/* The link to that client, as it stands. */
typedef struct downlink {
    double path_kbps; /* What congestion holds it to; 0 while it doesn't. */
    bool is_rationed; /* Snapshots have had to leave out what was due. */
} downlink;

uint32_t set_budget_most_awake(const set_budget *self);
/* How many of the bytes that the link offers the next snapshot may take. */
uint32_t set_budget_snapshot_bytes(const set_budget *self, const rtk_peer_def *def, const downlink *to,
                                   uint32_t offered);
/* Whether to send none this time. On a link that can't carry every snapshot, a few whole ones serve better than many
 * that hold only headers. */
bool set_budget_saves_up(set_budget *self, const rtk_peer_def *def, const downlink *to, uint32_t budget_bytes);
/* Sizes the next set by `set_bytes` of the one just sent, and decides whether the next snapshot leaves it out. */
void set_budget_fit(set_budget *self, const rtk_peer_def *def, const downlink *to, selection_result chosen);

#endif

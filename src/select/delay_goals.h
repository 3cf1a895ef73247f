/* On a server: where between a client's clocks each body should be drawn, and how fast it may get there.
 *
 * What the client owns is drawn in the present. Any other body needs to be there only when it meets such a body, so it
 * is attracted just early enough to arrive at a pace that doesn't show, and drifts back afterwards. A player or a
 * machine that is on its way is a leader too, and attracts what it will meet. */
#ifndef SELECT_DELAY_GOALS_H
#define SELECT_DELAY_GOALS_H

#include "select/selection_state.h"

/* Finds or makes an entity's candidate. Null for what the client can't be sent. */
candidate *candidate_add(choice *run, entity *subject);
/* Decides its delay for this snapshot, unless that is done. */
void candidate_place(const choice *run, candidate *body);
/* Gives goals to the bodies around the set's first members: `owned_count` that the client owns, and then those that
 * the game has marked as predicted, up to `pinned_count`. */
void delay_goals_find(choice *run, uint32_t owned_count, uint32_t pinned_count);

#endif

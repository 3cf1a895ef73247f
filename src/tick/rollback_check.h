/* The rollback check: replay what was just stepped, and see that nothing comes out differently. */
#ifndef TICK_ROLLBACK_CHECK_H
#define TICK_ROLLBACK_CHECK_H

#include "base/queue.h"
#include "retick/event.h"
#include "tick/ticker.h"

/* Replays the last `ticks`. False when something differs: `found` then has it, with the first run as `predicted`.
 * `scratch` is only for room. */
bool check_replay(ticker *runner, uint32_t ticks, byte_queue *scratch, rtk_rollback *found, rtk_error *error);

#endif

/* The rollback check: replay what was just stepped, and see that nothing comes out differently. */
#ifndef PREDICT_CHECK_H
#define PREDICT_CHECK_H

#include "base/queue.h"
#include "predict/ticker.h"
#include "retick/event.h"

/* Replays the last `ticks`. False when something differs: `found` then has it, with the first run as `predicted`.
 * `scratch` is only for room. */
bool check_replay(ticker *runner, uint32_t ticks, byte_queue *scratch, rtk_rollback *found, rtk_error *error);

#endif

/* Codes poses against up to three earlier ones of the same body. The encoder picks a predictor for each position and
 * rotation; the odds of each predictor, and the size of its errors, are learned afresh in every call. */
#ifndef CODEC_MOTION_H
#define CODEC_MOTION_H

#include "codec/codec.h"

void codec_init(codec *self, double position_step, double rotation_error_radians, rtk_vec3 gravity, uint32_t tick_rate);

/* `ages` are the ticks from each baseline to now. They ascend from at least 1; those that no job uses may be 0. */
void motion_put(const codec *self, range_encoder *coder, const uint32_t ages[MAX_BASELINES], const pose_job *jobs,
                uint32_t count);
/* Fills each job's pose. On bytes that no encoder wrote it may fail the coder; the poses are valid even so. */
void motion_take(const codec *self, range_decoder *coder, const uint32_t ages[MAX_BASELINES], const pose_job *jobs,
                 uint32_t count);

#endif

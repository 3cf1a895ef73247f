/* Quantising many poses at once. */
#ifndef CODEC_POSE_BATCH_H
#define CODEC_POSE_BATCH_H

#include "codec/codec.h"
#include "retick/entity.h"

/* Gives the bits that pose_quantize gives for each motion's position and rotation. */
void poses_quantize(const codec *shared, const rtk_motion *const *motions, uint32_t count, coded_pose *poses);

#endif

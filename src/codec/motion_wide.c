/* The coder of poses, compiled for AVX2. */
#define CODEC_IS_WIDE CAN_BE_WIDE
#include "codec/motion_model.h"

#if CAN_BE_WIDE
WIDE void motion_put_wide(const codec *shared, range_encoder *coder, const uint32_t ages[MAX_BASELINES],
                          const pose_job *jobs, uint32_t count) {
    put_poses(shared, coder, ages, jobs, count);
}

WIDE void motion_take_wide(const codec *shared, range_decoder *coder, const uint32_t ages[MAX_BASELINES],
                           const pose_job *jobs, uint32_t count) {
    take_poses(shared, coder, ages, jobs, count);
}
#endif

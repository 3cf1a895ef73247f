/* The coder of poses for any processor, and the choice between it and the wide one. */
#include "codec/motion.h"

#include <math.h>

#include "codec/motion_model.h"

void codec_init(codec *self, double position_step, double rotation_error_radians, rtk_vec3 gravity,
                uint32_t tick_rate) {
    self->grid = pose_grid_make(position_step, rotation_error_radians);
    const float axes[3] = {gravity.x, gravity.y, gravity.z};
    for (unsigned i = 0; i < 3; i++) {
        const double steps = (double)axes[i] * 65536 / position_step / tick_rate / tick_rate;
        self->gravity[i] = fabs(steps) < 0x1p36 ? (int64_t)steps : 0;
    }
    self->wide = has_wide_vectors();
    residual_tables_init(&self->tables);
}

void motion_put(const codec *self, range_encoder *coder, const uint32_t ages[MAX_BASELINES], const pose_job *jobs,
                uint32_t count) {
#if CAN_BE_WIDE
    if (self->wide) {
        motion_put_wide(self, coder, ages, jobs, count);
        return;
    }
#endif
    put_poses(self, coder, ages, jobs, count);
}

void motion_take(const codec *self, range_decoder *coder, const uint32_t ages[MAX_BASELINES], const pose_job *jobs,
                 uint32_t count) {
#if CAN_BE_WIDE
    if (self->wide) {
        motion_take_wide(self, coder, ages, jobs, count);
        return;
    }
#endif
    take_poses(self, coder, ages, jobs, count);
}

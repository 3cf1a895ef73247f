/* Interpolation of many transforms by one fraction. Every path does the same operations in the same order, so they
 * give the same bits.
 *
 * Slerp weighs its ends by sin(t a) / sin(a), which is a power series in cos(a) - 1 whose terms depend on t alone
 * (Eberly). It converges slowly on a wide arc, so the arc is halved first: the blend runs from the nearer end to the
 * midpoint, which costs one square root. Each term is then under a sixth of the last. */
#ifndef EASE_BATCH_H
#define EASE_BATCH_H

#include "retick/base.h"

enum { SLERP_TERMS = 7 };

typedef struct blend {
    float fraction;
    float start_share, end_share; /* 1 for the nearer end, and 0 for the other. */
    float near_terms[SLERP_TERMS], middle_terms[SLERP_TERMS];
} blend;

/* `fraction` is from 0 to 1. */
blend blend_at(float fraction);
rtk_quat blend_rotation(const blend *self, rtk_quat start, rtk_quat end);

void blend_portable(const blend *self, const rtk_transform *start, const rtk_transform *end, rtk_transform *out,
                    size_t count);
/* Blends as many from the front as this CPU's vector instructions can, and returns that number. */
size_t blend_vector(const blend *self, const rtk_transform *start, const rtk_transform *end, rtk_transform *out,
                    size_t count);

#endif

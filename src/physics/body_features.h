/* What a body asks of a backend that one may lack. A backend that was built before a feature would ignore it. */
#ifndef PHYSICS_BODY_FEATURES_H
#define PHYSICS_BODY_FEATURES_H

#include "retick/physics.h"

/* RTK_UNSUPPORTED, naming the first feature that the body needs and the backend doesn't declare. */
rtk_result body_check_features(const rtk_physics *backend, const rtk_body_def *def, rtk_error *error);

#endif

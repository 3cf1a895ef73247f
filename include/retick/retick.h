/* The whole core. Adapters have headers of their own, such as retick/jolt.h, retick/udp.h and retick/lua.h. */
#ifndef RETICK_RETICK_H
#define RETICK_RETICK_H

#include "retick/body.h"
#include "retick/change.h"
#include "retick/character.h"
#include "retick/draw.h"
#include "retick/event.h"
#include "retick/fields.h"
#include "retick/joint.h"
#include "retick/keys.h"
#include "retick/math.h"
#include "retick/options.h"
#include "retick/pace.h"
#include "retick/parts.h"
#include "retick/peer.h"
#include "retick/screen.h"
#include "retick/sim.h"
#include "retick/stats.h"
#include "retick/vehicle.h"
#include "retick/water.h"
#include "retick/workers.h"

#endif

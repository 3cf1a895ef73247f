/* A world in which everything that replicates keeps happening. */
#include "retick/body.h"
#include "rig.h"

static rtk_entity spawn_member(crowd *self) {
    static const rtk_view views[] = {RTK_VIEW_AUTO, RTK_VIEW_AUTO, RTK_VIEW_INTERPOLATED, RTK_VIEW_FORECAST};
    uint64_t *seed = &self->rig->seed;
    const rtk_vec3 position = draw_vec3(seed, (double)self->spread);
    return rig_spawn(self->rig, position, views[random_next(seed) % 4]);
}

void crowd_fill(crowd *self, rig *owner, uint32_t count, float spread, double churn) {
    *self = (crowd){.rig = owner, .count = count, .spread = spread, .churn = churn};
    for (uint32_t i = 0; i < count; i++) self->members[i] = spawn_member(self);
}

static void drift(crowd *self, entity *subject) {
    uint64_t *seed = &self->rig->seed;
    rtk_motion motion = subject->state->motion;
    bool asleep = subject->state->asleep;
    const double luck = random_unit(seed);
    if (luck < 0.02) {
        motion.velocity = draw_vec3(seed, luck < 0.005 ? 0.03 : 8);
        motion.angular_velocity = draw_vec3(seed, luck < 0.005 ? 0.05 : 12);
        asleep = false;
    } else if (luck < 0.06) {
        motion.velocity = motion.angular_velocity = vec3_zero();
        asleep = luck < 0.05;
    } else if (asleep) {
        return;
    }
    motion.position = vec3_add_scaled(motion.position, motion.velocity, 1.0f / 32);
    motion.rotation = quat_turn(motion.rotation, vec3_scale(motion.angular_velocity, 1.0f / 32));
    world_set_motion(self->rig->world, subject, &motion, asleep, 0);
}

static void meddle(crowd *self, rtk_entity member) {
    rig *owner = self->rig;
    const uint64_t luck = random_next(&owner->seed);
    const stats changed = {(int32_t)(luck >> 8 & 0xff), (int32_t)(luck >> 32), (float)random_unit(&owner->seed)};
    switch (luck % 8) {
    case 0: (void)rtk_remove(owner->world, member, owner->stats); break;
    case 1: (void)rtk_set_owner(owner->world, member, (rtk_client_id)(luck >> 8) % 32 % 5 * (luck >> 20 & 1)); break;
    case 2: (void)rtk_set_color(owner->world, member, (uint32_t)(luck >> 16)); break;
    case 3: (void)rtk_teleport(owner->world, member, draw_vec3(&owner->seed, (double)self->spread)); break;
    default: (void)rtk_set(owner->world, member, owner->stats, &changed);
    }
}

void crowd_stir(crowd *self) {
    for (rtk_entity *member = self->members; member < self->members + self->count; member++) {
        entity *subject = world_entity(self->rig->world, *member);
        const double luck = random_unit(&self->rig->seed);
        if (!subject || luck < self->churn) {
            if (subject) (void)rtk_despawn(self->rig->world, *member);
            *member = spawn_member(self);
        } else if (!subject->parent) {
            drift(self, subject);
            if (luck > 0.99) meddle(self, *member);
        }
    }
}

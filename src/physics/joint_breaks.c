/* Breaks the joints that carried more than their `break_force`. */
#include "physics/joints.h"

/* Where this peer only shows the holder, the break comes from the server. */
static bool decides(const rtk_world *world, const entity *holder) {
    return entity_is_simulated(holder) && (!world->replaying || world_rolls_back(world, holder));
}

/* The roster's order differs between peers, so the list is kept in the order of the holders. */
static void list_broken(bodies *self, const entity *holder, rtk_broken_joint broken) {
    if (!array_push(&self->world->allocator, &self->broken, broken)) {
        world_fail_no_memory(self->world);
        return;
    }
    rtk_broken_joint *items = self->broken.items;
    uint32_t at = self->broken.count - 1;
    for (; at && entity_order(world_entity(self->world, items[at - 1].holder)) > entity_order(holder); at--)
        items[at] = items[at - 1];
    items[at] = broken;
}

void joints_break(bodies *self) {
    rtk_world *world = self->world;
    self->broken.count = 0;
    FOR_EACH_ENTITY (holder, world->rosters[ROSTER_JOINTS]) {
        joint_drive_state drive;
        joint_state joint;
        entity *a, *b;
        const uint32_t id = entity_body(holder)->joint_id;
        if (!id || !record_read(holder->state, world->schema, SLOT_JOINT_DRIVE, &drive) || drive.break_force == 0 ||
            !decides(world, holder) || !joint_ends(world, holder, &joint, &a, &b))
            continue;
        if (!self->backend.read_joint_force) {
            joints_refuse(self, holder, "break_force", "read_joint_force");
            continue;
        }
        const float force = self->backend.read_joint_force(self->backend.self, id);
        if (!(force > drive.break_force)) continue;
        list_broken(
            self, holder,
            (rtk_broken_joint){.holder = holder->handle, .a = a->handle, .b = b ? b->handle : 0, .force = force});
        joint_wake_ends(world, holder);
        /* The record doesn't grow, so these can't fail. */
        (void)world_write_slot(world, holder, SLOT_JOINT, NULL);
        (void)world_write_slot(world, holder, SLOT_JOINT_DRIVE, NULL);
    }
}

uint32_t rtk_broken_joints(const rtk_world *world, const rtk_broken_joint **joints) {
    const bodies *self = world_bodies(world);
    *joints = self->broken.items;
    return self->broken.count;
}

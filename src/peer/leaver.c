/* Taking a leaver's avatar out of the world, and no more. */
#include "peer/leaver.h"

#include "retick/body.h"
#include "world/state.h"

static bool belongs_to_parent(const entity *child, rtk_client_id leaver) {
    const rtk_client_id owner = record_owner(child->state);
    return !child->from_scene && child->first_parent == child->parent->ref && (!owner || owner == leaver);
}

static void drop_what_is_held(rtk_world *world, const entity *avatar, rtk_client_id leaver) {
    for (entity *part = avatar->first_child, *next; part; part = next) {
        const bool stays = belongs_to_parent(part, leaver);
        next = stays ? entity_next_in_tree(avatar, part) : entity_after_branch(avatar, part);
        if (!stays) (void)rtk_set_parent(world, part->handle, 0);
    }
}

void leaver_clear_up(rtk_world *world, rtk_client_id leaver) {
    const entity *avatar = world_avatar(world, leaver);
    if (avatar && !avatar->from_scene) {
        drop_what_is_held(world, avatar, leaver);
        (void)rtk_despawn(world, avatar->handle);
    }
    entity *const *owned;
    for (uint32_t left = world_owned_by(world, leaver, &owned); left > 0 && world_owned_by(world, leaver, &owned);
         left--)
        (void)rtk_set_owner(world, owned[0]->handle, 0);
}

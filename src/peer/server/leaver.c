/* Taking a leaver's avatar out of the world, and no more. */
#include "peer/server/server.h"

#include "retick/body.h"
#include "world/parts.h"
#include "world/rooms.h"
#include "world/state.h"

static bool belongs_to_parent(const entity *child, rtk_client_id leaver) {
    const rtk_client_id owner = record_owner(child->state);
    return !child->from_scene && child->is_built_in && (!owner || owner == leaver);
}

/* An item that had its room from its holder would otherwise land in room 0, for every room to see. */
static void drop(rtk_world *world, const entity *item) {
    if (entity_room(item)) (void)rtk_set_room(world, item->handle, entity_room(item));
    (void)rtk_set_parent(world, item->handle, 0);
}

static void drop_what_is_held(rtk_world *world, const entity *avatar, rtk_client_id leaver) {
    for (entity *part = avatar->first_child, *next; part; part = next) {
        const bool stays = belongs_to_parent(part, leaver);
        next = stays ? entity_next_in_tree(avatar, part) : entity_after_branch(avatar, part);
        if (!stays) drop(world, part);
    }
}

void leaver_clear_up(rtk_world *world, rtk_client_id leaver) {
    const entity *avatar = world_avatar(world, leaver);
    if (avatar && !avatar->from_scene) {
        drop_what_is_held(world, avatar, leaver);
        FOR_EACH_PART (part, avatar) drop_what_is_held(world, part, leaver);
        (void)rtk_despawn(world, avatar->handle);
    }
    entity *const *owned;
    for (uint32_t left = world_owned_by(world, leaver, &owned); left > 0 && world_owned_by(world, leaver, &owned);
         left--)
        (void)rtk_set_owner(world, owned[0]->handle, 0);
}

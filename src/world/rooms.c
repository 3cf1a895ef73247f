/* Which room an entity is in, and which rooms it can touch. */
#include "world/rooms.h"

#include "world/parts.h"
#include "world/state.h"

presence world_presence(const rtk_world *world, const entity *subject) {
    const uint32_t room = entity_room(subject);
    if (room) return (presence){room, room};
    while (subject->parent) subject = subject->parent;
    const rtk_client_id owner = record_owner(subject->state);
    if (!owner) return (presence){0, RTK_EVERY_ROOM};
    /* A client isn't told the others' rooms, which may be secret, and takes them to be its own. */
    return (presence){0, world->room_of_client ? world->room_of_client(world, owner) : world->local_room};
}

void world_client_changed_room(rtk_world *world, rtk_client_id client) {
    entity *const *owned;
    for (uint32_t i = 0, count = world_owned_by(world, client, &owned); i < count; i++) world_disturb(world, owned[i]);
}

rtk_result rtk_set_room(rtk_world *world, rtk_entity handle, uint32_t room) {
    entity *subject;
    rtk_result result = world_governable(world, handle, "change its room", &subject);
    if (result != RTK_OK) return result;
    for (entity *member = entity_whole(world, subject); member && result == RTK_OK; member = member->next_part) {
        if (record_room(member->state) == room) continue;
        world_disturb(world, member);
        result = world_set_core(world, member, CORE_ROOM, ~0, (int32_t)room);
    }
    return result;
}

/* Rooms: separate places in one world. Room 0 is shared by all of them. */
#ifndef WORLD_ROOMS_H
#define WORLD_ROOMS_H

#include "world/world.h"

/* Where a body or a cast is, and which room beside room 0 it can touch. */
typedef struct presence {
    uint32_t room;
    uint32_t reach; /* Or RTK_EVERY_ROOM. */
} presence;

/* A child in room 0 is in its parent's room. */
static inline uint32_t entity_room(const entity *subject) {
    while (subject->parent && !record_room(subject->state)) subject = subject->parent;
    return record_room(subject->state);
}

/* What is in room 0 reaches every room, unless a player owns it: then only that player's room, so that nothing which
 * the player can't see stands in their way. */
presence world_presence(const rtk_world *world, const entity *subject);

static inline bool presences_meet(presence a, presence b) {
    return (!b.room || a.reach == b.room || a.reach == RTK_EVERY_ROOM) &&
           (!a.room || b.reach == a.room || b.reach == RTK_EVERY_ROOM);
}

/* Wakes what the client owns, and what rests on that, since other things now hold it up. */
void world_client_changed_room(rtk_world *world, rtk_client_id client);

#endif

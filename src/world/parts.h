/* The links between a whole and its parts: the entities that one spawn of a prefab made.
 *
 * A part names its whole by ref for life. While both exist, it is also in a list that starts at the whole. */
#ifndef WORLD_PARTS_H
#define WORLD_PARTS_H

#include "retick/parts.h"
#include "world/world.h"

/* The entity's whole. Itself when it is no part, or its whole doesn't exist here. */
static inline entity *entity_whole(const rtk_world *world, const entity *subject) {
    return subject->is_with_whole ? world_by_ref(world, subject->whole) : (entity *)subject;
}
/* Whether it is a part with its whole, or a whole with any part. */
static inline bool entity_is_grouped(const entity *subject) { return subject->is_with_whole || subject->next_part; }
/* Null for a part, whose `next_part` is a sibling. */
static inline entity *entity_first_part(const entity *subject) { return subject->whole ? NULL : subject->next_part; }

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared.
#define FOR_EACH_PART(name, whole) for (entity *name = entity_first_part(whole); name; name = name->next_part)

/* For state.c. Links a part that exists; false while it must wait for its whole. */
bool parts_link(const rtk_world *world, entity *subject);
/* Takes a part out of its list, or leaves a whole's parts as orphans. */
void parts_unlink(rtk_world *world, entity *subject);

#endif

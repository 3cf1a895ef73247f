/* The links between a whole and its parts, and the public calls that follow them. */
#include "world/parts.h"

bool parts_link(const rtk_world *world, entity *subject) {
    if (!subject->whole || subject->is_with_whole) return true;
    entity *before = world_by_ref(world, subject->whole);
    /* A server's word is not trusted to name a whole. */
    if (!before || !entity_exists(before) || before->whole) return false;
    while (before->next_part && before->next_part->part_number < subject->part_number) before = before->next_part;
    subject->next_part = before->next_part;
    subject->is_with_whole = true;
    before->next_part = subject;
    return true;
}

void parts_unlink(rtk_world *world, entity *subject) {
    if (subject->is_with_whole) {
        entity *before = entity_whole(world, subject);
        while (before->next_part != subject) before = before->next_part;
        before->next_part = subject->next_part;
        subject->next_part = NULL;
        subject->is_with_whole = false;
    }
    while (subject->next_part) {
        entity *part = subject->next_part;
        subject->next_part = part->next_part;
        part->next_part = NULL;
        part->is_with_whole = false;
        world_enlist(world, ROSTER_ORPHANS, part);
    }
}

rtk_entity rtk_whole(const rtk_world *world, rtk_entity handle) {
    const entity *subject = world_entity(world, handle);
    return subject && (!subject->whole || subject->is_with_whole) ? entity_whole(world, subject)->handle : 0;
}

rtk_entity rtk_part(const rtk_world *world, rtk_entity handle, const char *name) {
    const entity *subject = world_entity(world, handle);
    if (!subject || !name) return 0;
    FOR_EACH_PART (part, entity_whole(world, subject))
        if (strcmp(part->blueprint.name, name) == 0) return part->handle;
    return 0;
}

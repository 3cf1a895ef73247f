/* Disjoint sets of entities. */
#include "physics/state.h"

void groups_reset(bodies *self, group_kind kind) { self->group_stamps[kind]++; }

static group *entry(const bodies *self, group_kind kind, entity *member) {
    group *own = &entity_body(member)->groups[kind];
    if (own->stamp != self->group_stamps[kind] || !own->leader)
        *own = (group){self->group_stamps[kind], member, member, false};
    return own;
}

group *group_of(bodies *self, group_kind kind, entity *member) {
    group *at = entry(self, kind, member);
    while (at->leader != member) {
        member = at->leader = entry(self, kind, at->leader)->leader;
        at = entry(self, kind, member);
    }
    return at;
}

void groups_join(bodies *self, group_kind kind, entity *a, entity *b) {
    group *first = group_of(self, kind, a), *second = group_of(self, kind, b);
    if (first == second) return;
    entity *after_first = first->next;
    first->next = second->next;
    second->next = after_first;
    second->leader = first->leader;
}

/* It writes nothing, so workers may call it side by side. */
entity *group_next(const bodies *self, group_kind kind, entity *member) {
    const group *own = &entity_body(member)->groups[kind];
    return own->stamp == self->group_stamps[kind] && own->leader ? own->next : member;
}

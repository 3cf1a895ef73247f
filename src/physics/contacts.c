/* Which bodies touch, and what began and ended in the last step. */
#include "physics/state.h"

/* Slower than this, a contact that is new to a client is taken to be one that the server had all along. */
static const float RESTING_SPEED = 0.25f;

void contacts_free(contact_graph *self, const rtk_allocator *allocator) {
    array_free(allocator, &self->pairs);
    array_free(allocator, &self->spare);
    array_free(allocator, &self->held);
    array_free(allocator, &self->reported);
}

static uint64_t key_of(rtk_body_id a, rtk_body_id b) { return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a; }

static rtk_body_contact ordered(rtk_body_contact contact) {
    if (contact.a < contact.b) return contact;
    return (rtk_body_contact){contact.b,          contact.a,     contact.collider_b,
                              contact.collider_a, contact.point, vec3_scale(contact.normal, -1),
                              contact.speed};
}

/* Of a pair's several contacts, the one to report: a choice that doesn't depend on the backend's order. */
static bool is_preferred(const rtk_body_contact *one, const rtk_body_contact *other) {
    const float ours[] = {one->speed,   (float)one->collider_a, (float)one->collider_b, one->point.x, one->point.y,
                          one->point.z, one->normal.x,          one->normal.y,          one->normal.z};
    const float theirs[] = {other->speed,    (float)other->collider_a, (float)other->collider_b,
                            other->point.x,  other->point.y,           other->point.z,
                            other->normal.x, other->normal.y,          other->normal.z};
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        if (ours[i] != theirs[i]) return ours[i] > theirs[i];
    /* They differ at most in the signs of zeros. */
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        if (float_bits(ours[i]) != float_bits(theirs[i])) return float_bits(ours[i]) < float_bits(theirs[i]);
    return false;
}

/* A client knows nothing of what a body touched before it began to simulate it. */
static bool is_newly_simulated(const rtk_world *world, const entity *subject) {
    if (!subject || subject->control == CONTROL_OWN || entity_body(subject)->type != RTK_BODY_DYNAMIC ||
        subject->born == world->tick)
        return false;
    const version *before = timeline_version_at(&subject->history, world->tick - 1);
    return !before || version_record(before)->asleep || (!before->older && subject->born < before->tick);
}

static rtk_entity collider_of(const bodies *self, const entity *body, uint32_t index) {
    return !body ? 0 : body->first_child ? backend_collider(self, body, index)->handle : body->handle;
}

static void describe(const bodies *self, const rtk_body_contact *touch, bool known, rtk_contact *contact) {
    const rtk_world *world = self->world;
    const entity *a = world_by_body(world, touch->a), *b = world_by_body(world, touch->b);
    const bool sensor = (a && entity_body(a)->is_sensor) || (b && entity_body(b)->is_sensor);
    if (!known && !sensor && touch->speed < RESTING_SPEED)
        known = is_newly_simulated(world, a) || is_newly_simulated(world, b);
    const rtk_entity collider_a = collider_of(self, a, touch->collider_a),
                     collider_b = collider_of(self, b, touch->collider_b);
    *contact = (rtk_contact){.phase = known ? RTK_CONTACT_STAY : RTK_CONTACT_BEGIN,
                             .sensor = sensor,
                             .a = a ? a->handle : 0,
                             .b = b ? b->handle : 0,
                             .collider_a = collider_a,
                             .collider_b = collider_b,
                             .point = touch->point,
                             .normal = touch->normal,
                             .speed = touch->speed};
}

static bool sleeps_as(const rtk_world *world, rtk_entity handle, rtk_body_id id) {
    const entity *subject = world_entity(world, handle);
    return id == RTK_NO_BODY || (subject && entity_body(subject)->id == id && subject->state->asleep &&
                                 entity_body(subject)->role != RTK_ROLE_GHOST);
}

/* A pair that the backend didn't report either sleeps or has ended. */
static void pass_over(bodies *self, const contact_pair *pair) {
    contact_graph *graph = &self->contacts;
    if (sleeps_as(self->world, pair->a, pair_first(pair)) && sleeps_as(self->world, pair->b, pair_second(pair))) {
        graph->spare.items[graph->spare.count++] = *pair;
        return;
    }
    /* A body that this client has merely stopped simulating hasn't left. */
    const entity *a = world_entity(self->world, pair->a), *b = world_entity(self->world, pair->b);
    if ((a && entity_body(a)->role == RTK_ROLE_GHOST) || (b && entity_body(b)->role == RTK_ROLE_GHOST)) return;
    graph->reported.items[graph->reported.count++] = (rtk_contact){.phase = RTK_CONTACT_END,
                                                                   .sensor = pair->sensor,
                                                                   .a = pair->a,
                                                                   .b = pair->b,
                                                                   .collider_a = pair->a,
                                                                   .collider_b = pair->b};
}

static void swap_pairs(contact_graph *graph) {
    const contact_pairs old = graph->pairs;
    graph->pairs = graph->spare;
    graph->spare = old;
}

/* Merges the backend's contacts with the last step's pairs, both in key order, to tell what began, stayed and ended. */
void contacts_update(bodies *self) {
    contact_graph *graph = &self->contacts;
    const rtk_allocator *allocator = &self->world->allocator;
    const rtk_body_contact *touches = NULL;
    const uint32_t count = self->backend.read_contacts ? self->backend.read_contacts(self->backend.self, &touches) : 0;
    const size_t most = (size_t)count + graph->pairs.count;
    graph->reported.count = graph->spare.count = 0;
    if (!array_reserve(allocator, &self->order, 2 * (size_t)count) || !array_reserve(allocator, &graph->spare, most) ||
        !array_reserve(allocator, &graph->pairs, most) || !array_reserve(allocator, &graph->reported, most)) {
        world_fail_no_memory(self->world);
        return;
    }
    for (uint32_t i = 0; i < count; i++) self->order.items[i] = (keyed){key_of(touches[i].a, touches[i].b), i};
    const keyed *order = sort_long_list(self->order.items, count);

    uint32_t old = 0;
    for (uint32_t i = 0; i < count;) {
        const uint64_t key = order[i].key;
        rtk_body_contact best = ordered(touches[order[i].index]);
        for (i++; i < count && order[i].key == key; i++) {
            const rtk_body_contact other = ordered(touches[order[i].index]);
            if (is_preferred(&other, &best)) best = other;
        }
        for (; old < graph->pairs.count && graph->pairs.items[old].key < key; old++)
            pass_over(self, &graph->pairs.items[old]);
        const bool known = old < graph->pairs.count && graph->pairs.items[old].key == key;
        old += known;
        rtk_contact *contact = &graph->reported.items[graph->reported.count++];
        describe(self, &best, known, contact);
        graph->spare.items[graph->spare.count++] = (contact_pair){key, contact->a, contact->b, contact->sensor};
    }
    for (; old < graph->pairs.count; old++) pass_over(self, &graph->pairs.items[old]);
    swap_pairs(graph);
}

static bool is_held(const rtk_world *world, const contact_pair *pair) {
    const entity *a = world_entity(world, pair->a), *b = world_entity(world, pair->b);
    return (a && a->rosters >> ROSTER_LOCAL & 1) || (b && b->rosters >> ROSTER_LOCAL & 1);
}

void contacts_hold(bodies *self) {
    contact_graph *graph = &self->contacts;
    graph->held.count = 0;
    for (uint32_t i = 0; self->world->rosters[ROSTER_LOCAL].count && i < graph->pairs.count; i++)
        if (is_held(self->world, &graph->pairs.items[i]) &&
            !array_push(&self->world->allocator, &graph->held, graph->pairs.items[i]))
            world_fail_no_memory(self->world);
}

void contacts_release(bodies *self) {
    contact_graph *graph = &self->contacts;
    if (graph->held.count == 0 ||
        !array_reserve(&self->world->allocator, &graph->spare, (size_t)graph->pairs.count + graph->held.count))
        return;
    graph->spare.count = 0;
    uint32_t held = 0;
    for (uint32_t i = 0; i < graph->pairs.count; i++) {
        const contact_pair *pair = &graph->pairs.items[i];
        for (; held < graph->held.count && graph->held.items[held].key <= pair->key; held++)
            if (graph->held.items[held].key < pair->key)
                graph->spare.items[graph->spare.count++] = graph->held.items[held];
        graph->spare.items[graph->spare.count++] = *pair;
    }
    for (; held < graph->held.count; held++) graph->spare.items[graph->spare.count++] = graph->held.items[held];
    swap_pairs(graph);
}

uint32_t rtk_contacts(const rtk_world *world, const rtk_contact **contacts) {
    *contacts = world_bodies(world)->contacts.reported.items;
    return world_bodies(world)->contacts.reported.count;
}

bool rtk_touching(const rtk_world *world, rtk_entity a, rtk_entity b) {
    entity *first = world_entity(world, a), *second = world_entity(world, b);
    if (!first || !second) return false;
    const rtk_body_id one = entity_body(entity_root(first))->id, other = entity_body(entity_root(second))->id;
    const contact_pairs *pairs = &world_bodies(world)->contacts.pairs;
    uint32_t at;
    LOWER_BOUND(at, pairs->count, pairs->items[at].key < key_of(one, other));
    return one && other && at < pairs->count && pairs->items[at].key == key_of(one, other);
}

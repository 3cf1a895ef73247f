/* Finds each body's carrier. A body keeps it through a bounce or a jump, until it stands on something else or has left
 * it behind. */
#include "select/entity.h"

#include "base/vector.h"
#include "physics/ground.h"

/* The cosine of the steepest contact that bears a body. */
static const float BEARING_COSINE = 0.5f;
/* A loose body carries what weighs at most this share of it. */
static const float LOAD_SHARE = 0.5f;
/* A loose body below this speed carries nothing new, or every heap would be sent its changing supports. */
static const float CARRYING_SPEED = 0.2f;
/* Past its own size: how far below a controller its ground may be, and how far a rider may stray from its carrier. */
static const float GROUND_METRES = 0.6f, STRAY_METRES = 2;

/* The stamps of one pass: a body is carried, or stands on something that carries nothing. */
typedef struct pass {
    rtk_world *world;
    uint64_t carried, grounded;
} pass;

static bool can_ride(const entity *subject) {
    return subject && subject->networked && record_is_moving_body(subject->state) &&
           record_body_type(subject->state) == RTK_BODY_DYNAMIC && !subject->state->asleep;
}

/* What a server spawns for itself has no name on a client. */
static bool is_known_to_clients(const entity *subject) { return subject->networked || subject->from_scene; }

static bool can_carry(const entity *support, const entity *rider) {
    const record *state = support->state;
    if (!record_is_moving_body(state) || !is_known_to_clients(support)) return false;
    if (record_body_type(state) == RTK_BODY_KINEMATIC) return true;
    /* A ball turns under its load, and a client's own copy of a local dynamic body goes its own way. */
    if (!support->networked || (support->blueprint.def.shape.kind == RTK_SHAPE_SPHERE && !support->first_child))
        return false;
    if (blueprint_has_controller(&support->blueprint) && !blueprint_has_controller(&rider->blueprint)) return true;
    return entity_body(rider)->mass <= LOAD_SHARE * entity_body(support)->mass &&
           (rider->state->carrier == support->ref || blueprint_has_controller(&support->blueprint) ||
            vec3_length(state->motion.velocity) + vec3_length(state->motion.angular_velocity) > CARRYING_SPEED);
}

static bool leads_back(const rtk_world *world, const entity *carrier, const entity *rider) {
    for (int depth = 0; carrier; depth++, carrier = world_by_ref(world, carrier->state->carrier))
        if (carrier == rider || depth == MAX_CARRIER_DEPTH) return true;
    return false;
}

static void set_carrier(rtk_world *world, entity *rider, entity_ref carrier) {
    if (rider->state->carrier == carrier) return;
    rider->state->carrier = carrier;
    world_mark_in(world, CHANGES_WIRE, rider, CHANGED_WORDS);
}

/* Proposes `support`, or what carries that, as the rider's carrier. `bears` is whether it holds the rider up.
 * In a stack the carrier passes up from box to box. Of several supports, the present carrier is kept. */
static void offer(const pass *run, entity *rider, entity *support, bool bears) {
    if (!can_ride(rider) || !support) return;
    uint64_t *stamp = &rider->stamp;
    const entity *carrier = can_carry(support, rider) ? support : world_by_ref(run->world, support->state->carrier);
    if (!carrier || !entity_exists(carrier) || leads_back(run->world, carrier, rider)) {
        if (bears && *stamp != run->carried) *stamp = run->grounded;
    } else if (*stamp != run->carried || carrier->ref == rider->state->carrier) {
        *stamp = run->carried;
        entity_select(rider)->next_carrier = carrier->ref;
    }
}

static void offer_contacts(const pass *run, rtk_vec3 up) {
    const contact_graph *graph = &world_bodies(run->world)->contacts;
    for (uint32_t i = 0; i < graph->reported.count; i++) {
        const rtk_contact *contact = &graph->reported.items[i];
        if (contact->sensor || contact->phase == RTK_CONTACT_END) continue;
        entity *a = world_entity(run->world, contact->a), *b = world_entity(run->world, contact->b);
        const float rise = vec3_dot(contact->normal, up);
        if (rise > BEARING_COSINE || vec3_is_zero(up)) offer(run, b, a, true);
        if (rise < -BEARING_COSINE || vec3_is_zero(up)) offer(run, a, b, true);
    }
}

/* A controller floats above its ground, so no contact tells of it. */
static void offer_ground(const pass *run, entity *rider, rtk_vec3 up) {
    if (!entity_exists(rider) || !can_ride(rider) || !entity_body(rider)->id) return;
    const rtk_motion *motion = &rider->state->motion;
    const ground_probe probe = {.origin = motion->position,
                                .direction = vec3_is_zero(up) ? quat_rotate(motion->rotation, vec3(0, -1, 0))
                                                              : vec3_scale(up, -1),
                                .length = blueprint_radius(&rider->blueprint) + GROUND_METRES,
                                .radius = rider->blueprint.def.character ? rider->blueprint.def.shape.radius / 2 : 0};
    ground under;
    if (ground_find(world_bodies(run->world), rider, &probe, &under)) offer(run, rider, under.body, true);
}

/* A character turns on the spot, far faster than what hangs from it does, so that rides only on what carries the
 * character. And one that stands is carried by its ground, whatever it holds. */
static void offer_joint_end(const pass *run, entity *rider, entity *support, bool is_rigid) {
    if (rider->blueprint.def.character && (rider->stamp == run->grounded || rider->stamp == run->carried)) return;
    if (support->blueprint.def.character && !is_rigid) support = world_by_ref(run->world, support->state->carrier);
    offer(run, rider, support, false);
}

static void offer_joint(const pass *run, entity *holder) {
    joint_state joint;
    entity *a, *b;
    if (!entity_exists(holder) || !joint_ends(run->world, holder, &joint, &a, &b) || !a || !b) return;
    const bool is_rigid = joint.kind == RTK_JOINT_FIXED || joint.kind == RTK_JOINT_SLIDER;
    offer_joint_end(run, entity_root(a), entity_root(b), is_rigid);
    offer_joint_end(run, entity_root(b), entity_root(a), is_rigid);
}

static bool has_strayed(const rtk_world *world, const entity *rider) {
    const entity *carrier = world_by_ref(world, rider->state->carrier);
    return !carrier || !entity_exists(carrier) || !record_is_moving_body(carrier->state) ||
           vec3_distance(carrier->state->motion.position, rider->state->motion.position) >
               world_tree_radius(world, carrier) + blueprint_radius(&rider->blueprint) + STRAY_METRES;
}

void carriers_update(rtk_world *world) {
    if (!world_bodies(world)->backend.step) return;
    const pass run = {world, fresh_stamp(world), fresh_stamp(world)};
    const rtk_vec3 up = bodies_up(world_bodies(world));
    offer_contacts(&run, up);
    FOR_EACH_ENTITY (rider, world->rosters[ROSTER_CONTROLLERS]) offer_ground(&run, rider, up);
    FOR_EACH_ENTITY (holder, world->rosters[ROSTER_JOINTS]) offer_joint(&run, holder);

    const entity_list *awake = &world->rosters[ROSTER_AWAKE];
    for (uint32_t i = 0; i < awake->count; i++) {
        entity *rider = awake->items[i];
        entities_fetch_ahead(awake->items, i, awake->count);
        if (i + FETCH_AHEAD < awake->count) __builtin_prefetch(&awake->items[i + FETCH_AHEAD]->stamp);
        const select_slot *slot = entity_select(rider);
        if (!entity_exists(rider)) continue;
        if (rider->stamp == run.carried && !leads_back(world, world_by_ref(world, slot->next_carrier), rider))
            set_carrier(world, rider, slot->next_carrier);
        else if (rider->state->carrier &&
                 (rider->stamp == run.grounded || record_body_type(rider->state) != RTK_BODY_DYNAMIC ||
                  has_strayed(world, rider)))
            set_carrier(world, rider, 0);
    }
}

/* A prefab's parts: what must hold among them, and where a spawn puts them. */
#include "world/prefab.h"

#include "base/vector.h"
#include "world/grid.h"

#include <stdio.h>

enum { LABEL_BYTES = 2 * RTK_MAX_NAME + 32 };

uint32_t prefab_part_count(const scene_entry *prefab) {
    uint32_t count = 0;
    for (const scene_entry *part = prefab ? prefab->next_part : NULL; part; part = part->next_part) count++;
    return count;
}

rtk_result prefab_check_part(const scene_entry *prefab, const recipe *part, rtk_error *error) {
    const char *name = part->blueprint.name;
    if (!name[0]) return error_set(error, RTK_INVALID, "prefab %s: each of its parts needs a name", prefab->prefab);
    if (prefab_part_count(prefab) == RTK_MAX_PARTS)
        return error_set(error, RTK_LIMIT, "prefab %s: part %s is one too many; a prefab has at most %d parts",
                         prefab->prefab, name, RTK_MAX_PARTS);
    for (const scene_entry *other = prefab; other; other = other->next_part)
        if (strcmp(other->recipe.blueprint.name, name) == 0)
            return error_set(error, RTK_INVALID, "prefab %s: the name %s is taken; give each part its own",
                             prefab->prefab, name);
    if (record_owner(part->state) || record_room(part->state))
        return error_set(error, RTK_INVALID, "prefab %s: part %s has the owner and room of the whole; set them there",
                         prefab->prefab, name);
    return RTK_OK;
}

static const scene_entry *member_of(const scene_entry *prefab, uint32_t word) {
    const scene_entry *member = prefab;
    for (uint32_t left = word - PREFAB_WHOLE; member && left > 0; left--) member = member->next_part;
    return member;
}

/* Calls `visit` for each word of the record that names an entity. */
static void visit_names(const rtk_schema *schema, record *state, void (*visit)(void *context, int32_t *word),
                        void *context) {
    int32_t *words = state->words;
    for (slot_set slots = record_slots(state); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        for (const field *each = kind->fields.items; each < kind->fields.items + kind->fields.count; each++)
            for (uint32_t i = 0; each->def.type == RTK_FIELD_ENTITY && i < each->word_count; i++)
                visit(context, words + each->first_word + i);
        words += kind->word_count;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): other visitors write.
static void note_highest(void *context, int32_t *word) {
    uint32_t *highest = context;
    if (prefab_names_member((uint32_t)*word) && (uint32_t)*word > *highest) *highest = (uint32_t)*word;
}

static rtk_result check_member(const rtk_scene *scene, const scene_entry *prefab, const scene_entry *member,
                               rtk_error *error) {
    char label[LABEL_BYTES];
    const recipe *made = &member->recipe;
    (void)snprintf(label, sizeof label, "prefab %s%s%s", prefab->prefab, member == prefab ? "" : ": part ",
                   member == prefab ? "" : made->blueprint.name);
    const uint32_t own = PREFAB_WHOLE + (uint32_t)made->part_number;
    int32_t ends[] = {(int32_t)(made->joint.a ? scene_word_of(made->joint.a) : own),
                      (int32_t)scene_word_of(made->joint.b)};
    uint32_t highest = PREFAB_WHOLE;
    visit_names(scene->schema, made->state, note_highest, &highest);
    for (int i = 0; i < 2; i++) note_highest(&highest, &ends[i]);
    if (!member_of(prefab, highest))
        return error_set(error, RTK_NOT_FOUND, "%s names part number %u, but the prefab has %u parts", label,
                         highest - PREFAB_WHOLE, prefab_part_count(prefab));
    if (prefab->next_part && made->joint.kind != RTK_JOINT_NONE && ends[0] == ends[1])
        return error_set(error, RTK_INVALID, "%s: its joint has the same entity at both ends", label);

    uint32_t parent = record_parent(made->state, scene->schema);
    for (int depth = 0; prefab_names_member(parent) && member_of(prefab, parent); depth++) {
        if (depth == MAX_HIERARCHY_DEPTH)
            return error_set(error, RTK_INVALID, "%s: its parents form a loop, or go more than %d deep", label,
                             MAX_HIERARCHY_DEPTH);
        parent = record_parent(member_of(prefab, parent)->recipe.state, scene->schema);
    }
    return RTK_OK;
}

rtk_result prefab_check(const rtk_scene *scene, const scene_entry *prefab, rtk_error *error) {
    rtk_result result = RTK_OK;
    for (const scene_entry *member = prefab; member && result == RTK_OK; member = member->next_part)
        result = check_member(scene, prefab, member, error);
    return result;
}

rtk_result prefab_check_whole(const scene_entry *prefab, const recipe *whole, const rtk_schema *schema,
                              rtk_error *error) {
    const char *name = subject_name(whole->blueprint.name);
    const bool is_scaled = !vec3_equal(record_scale(whole->state, schema), record_scale(prefab->recipe.state, schema));
    for (const scene_entry *part = prefab->next_part; part; part = part->next_part) {
        if (record_has(part->recipe.state, SLOT_PARENT)) continue;
        if (record_has(whole->state, SLOT_PARENT))
            return error_set(error, RTK_INVALID,
                             "%s: it can't start with a parent, since its part %s has none; use a joint", name,
                             part->recipe.blueprint.name);
        if (is_scaled)
            return error_set(error, RTK_INVALID, "%s: scale would not reach its part %s; leave it as prefab %s has it",
                             name, part->recipe.blueprint.name, prefab->prefab);
    }
    return RTK_OK;
}

static void inherit_settings(record *part, const record *whole) {
    part->words[CORE_OWNER] = whole->words[CORE_OWNER];
    part->words[CORE_ROOM] = whole->words[CORE_ROOM];
    if (!part->words[CORE_COLOR]) part->words[CORE_COLOR] = whole->words[CORE_COLOR];
    if (record_view(part) == RTK_VIEW_AUTO) part->words[CORE_BITS] |= record_core_bits(whole) & CORE_VIEW_MASK;
    part->words[CORE_BITS] |= record_core_bits(whole) & CORE_OWNER_SIMULATES;
}

/* The part moves as a point of the whole would, and by its own velocities on top of that. */
static void move_with(record *part, const rtk_motion *whole) {
    const rtk_motion own = part->motion;
    const rtk_vec3 arm = quat_rotate(whole->rotation, own.position);
    part->motion = (rtk_motion){.position = vec3_add(whole->position, arm),
                                .rotation = quat_normalize(quat_mul(whole->rotation, own.rotation))};
    if (record_body_type(part) == RTK_BODY_STATIC) return;
    const rtk_vec3 carried = vec3_add(whole->velocity, vec3_cross(whole->angular_velocity, arm));
    part->motion.velocity = vec3_add(carried, quat_rotate(whole->rotation, own.velocity));
    part->motion.angular_velocity =
        vec3_add(whole->angular_velocity, quat_rotate(whole->rotation, own.angular_velocity));
    part->asleep = record_body_type(part) != RTK_BODY_DYNAMIC && motion_is_still(&part->motion);
}

rtk_joint_def prefab_part_joint(const recipe *part, const recipe *whole) {
    const rtk_motion *base = &whole->state->motion;
    rtk_joint_def joint = part->joint;
    if (!joint.b && (joint.explicit_anchor_b || joint.kind == RTK_JOINT_DISTANCE))
        joint.anchor_b = vec3_add(base->position, quat_rotate(base->rotation, joint.anchor_b));
    return joint;
}

rtk_result prefab_place_part(recipe *placed, const recipe *part, const recipe *whole, const rtk_schema *schema,
                             rtk_error *error) {
    record *state = placed->state;
    *placed = *part;
    placed->state = state;
    placed->networked = whole->networked;
    record_copy(state, part->state);
    inherit_settings(state, whole->state);
    placed->joint = prefab_part_joint(part, whole);
    if (record_has(state, SLOT_PARENT) || part->blueprint.def.placeless) return RTK_OK;

    move_with(state, &whole->state->motion);
    const rtk_motion *motion = &state->motion;
    if (!grid_holds_position(motion->position) || !grid_holds_velocity(motion->velocity) ||
        !grid_holds_velocity(motion->angular_velocity))
        return error_set(error, RTK_INVALID, "%s: the position or velocity of its part %s would be out of range",
                         subject_name(whole->blueprint.name), part->blueprint.name);
    placed->blueprint.def.rotation = motion->rotation;
    if (record_has(state, SLOT_TRANSFORM))
        record_write(state, schema, SLOT_TRANSFORM, &(pose_state){motion->position, motion->rotation});
    return RTK_OK;
}

static void bind_word(void *context, int32_t *word) {
    if (!prefab_names_member((uint32_t)*word)) return;
    const entity *named = prefab_member(*(const prefab_members *)context, (uint32_t)*word);
    *word = named ? (int32_t)named->ref : 0;
}

void prefab_bind_record(const rtk_schema *schema, prefab_members members, record *state) {
    visit_names(schema, state, bind_word, &members);
}

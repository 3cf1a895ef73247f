/* An entity def in checked, owned form. */
#include "world/recipe.h"

#include "base/error.h"
#include "base/vector.h"
#include "options/option.h"
#include "world/entity.h"
#include "world/joint_drive.h"
#include "world/knobs.h"
#include "world/water_def.h"

void rtk_joint_def_init(rtk_joint_def *def, size_t size) { def_init(RTK_DEF_JOINT, def, size); }

rtk_result entity_def_read(rtk_entity_def *def, const rtk_entity_def *given, rtk_error *error) {
    rtk_entity_def_init(def, sizeof *def);
    if (sized_read(def, given)) return RTK_OK;
    return error_set(error, RTK_INVALID, "the entity def was not filled by rtk_entity_def_init");
}

rtk_result joint_def_read(rtk_joint_def *def, const rtk_joint_def *given, const char *subject, rtk_error *error) {
    rtk_joint_def_init(def, sizeof *def);
    if (!sized_read(def, given) || (unsigned)def->kind > RTK_JOINT_CONE)
        return error_set(error, RTK_INVALID, "%s: the joint needs rtk_joint_def_init, and a known kind", subject);
    if (options_check(JOINT_OPTIONS, def, subject, "joint.", error)) return RTK_INVALID;
    const bool limited = def->low <= def->high;
    if (def->kind != RTK_JOINT_BALL && joint_has_axis(def) && vec3_length(def->axis) < 1e-6f)
        return error_set(error, RTK_INVALID, "%s: joint.axis is zero; give the %s a direction", subject,
                         rtk_option_text(rtk_option_find(JOINT_OPTIONS, "kind"), def));
    if (def->kind == RTK_JOINT_HINGE && limited && (def->low > 0 || def->high < 0))
        return error_set(error, RTK_INVALID,
                         "%s: a hinge starts at angle 0, so joint.low and joint.high must enclose 0", subject);
    if (def->kind == RTK_JOINT_DISTANCE && limited && def->low < 0)
        return error_set(error, RTK_INVALID, "%s: joint.low is %g; a length is 0 or more", subject, (double)def->low);
    return joint_drive_check(def, subject, error);
}

rtk_result check_body_type(const char *subject, const blueprint *made_of, rtk_body_type type, rtk_error *error) {
    if ((unsigned)type > RTK_BODY_DYNAMIC)
        return error_set(error, RTK_INVALID, "%s: body is of no known type", subject);
    if (type == RTK_BODY_DYNAMIC && made_of->def.shape.kind == RTK_SHAPE_MESH)
        return error_set(error, RTK_INVALID, "%s: a triangle mesh can't be dynamic; use a hull", subject);
    if (type == RTK_BODY_DYNAMIC && made_of->def.shape.kind == RTK_SHAPE_HEIGHT_FIELD)
        return error_set(error, RTK_INVALID, "%s: a height field can't be dynamic; make it static or kinematic",
                         subject);
    if (type != RTK_BODY_NONE && made_of->def.placeless)
        return error_set(error, RTK_INVALID, "%s: it is placeless, so it can't have a body", subject);
    return water_check_body(&made_of->def, type, subject, error);
}

static rtk_body_type body_of(const rtk_entity_def *def) {
    if (def->body == RTK_BODY_NONE && def->water) return RTK_BODY_STATIC;
    return def->body == RTK_BODY_NONE && (def->character || def->vehicle) ? RTK_BODY_DYNAMIC : def->body;
}

static void write_core(record *state, const rtk_entity_def *def) {
    const bool sync_scale = def->sync_scale || def->pose_mode == RTK_POSE_TRANSFORM;
    state->words[CORE_OWNER] = (int32_t)def->owner;
    state->words[CORE_BITS] = (int32_t)body_of(def) | (int32_t)def->view << CORE_VIEW_SHIFT |
                              (def->enabled ? 0 : CORE_DISABLED) | (def->visible ? 0 : CORE_INVISIBLE) |
                              (def->sync_rotation ? 0 : CORE_NO_SYNC_ROTATION) | (sync_scale ? CORE_SYNC_SCALE : 0) |
                              (def->owner_simulates ? CORE_OWNER_SIMULATES : 0);
    state->words[CORE_COLOR] = (int32_t)(def->water && !def->color ? WATER_COLOR : def->color);
    state->words[CORE_ROOM] = (int32_t)def->room;
}

static rtk_result write_place(record *state, const rtk_entity_def *def, const rtk_schema *schema,
                              const field_context *context, rtk_error *error) {
    const parent_state local = {context->to_ref(context->source, def->parent), def->position, quat_unit(def->rotation)};
    record_set_scale(state, schema, def->scale);
    record_remove(state, schema, SLOT_PARENT);
    state->motion = (rtk_motion){.rotation = quat_identity()};
    state->asleep = true;
    if (def->parent && !local.parent)
        return error_set(error, RTK_NOT_FOUND, "%s: its parent doesn't exist", subject_name(def->name));
    if (def->parent) record_write(state, schema, SLOT_PARENT, &local);
    if (def->parent || def->placeless) return RTK_OK;

    state->motion = (rtk_motion){.position = local.position, .rotation = local.rotation};
    if (body_of(def) != RTK_BODY_STATIC) {
        state->motion.velocity = def->velocity;
        state->motion.angular_velocity = def->angular_velocity;
    }
    state->asleep = body_of(def) != RTK_BODY_DYNAMIC && motion_is_still(&state->motion);
    const pose_state pose = {local.position, local.rotation};
    if (def->pose_mode == RTK_POSE_MANUAL) record_write(state, schema, SLOT_TRANSFORM, &pose);
    return RTK_OK;
}

static void write_controller(record *state, const rtk_entity_def *def, const rtk_schema *schema) {
    record_remove(state, schema, SLOT_CHARACTER);
    record_remove(state, schema, SLOT_VEHICLE);
    if (def->character) record_add(state, schema, SLOT_CHARACTER);
    if (def->vehicle) record_write(state, schema, SLOT_VEHICLE, &(vehicle_words){.gear = 1});
}

static rtk_result write_components(record *state, const rtk_entity_def *def, const rtk_schema *schema,
                                   const field_context *context, rtk_error *error) {
    if (def->component_count && !def->components)
        return error_set(error, RTK_INVALID, "%s: component_count is %u, but components is null",
                         subject_name(def->name), def->component_count);
    for (uint32_t i = 0; i < def->component_count; i++) {
        const rtk_component id = def->components[i].component;
        const component *kind = schema_game_component(schema, id);
        if (!kind)
            return error_set(error, RTK_NOT_FOUND, "%s: there is no component number %u", subject_name(def->name), id);
        const rtk_result result = component_encode(kind, def->components[i].data, record_add(state, schema, kind->slot),
                                                   context, subject_name(def->name), error);
        if (result != RTK_OK) return result;
    }
    return RTK_OK;
}

rtk_result recipe_from_def(recipe *self, const rtk_entity_def *def, const rtk_schema *schema, assets *store,
                           const field_context *context, rtk_error *error) {
    *self = (recipe){
        .state = self->state, .networked = def->networked, .priority = def->priority, .user_data = def->user_data};
    rtk_result result = blueprint_from_def(&self->blueprint, def, store, error);
    if (result == RTK_OK) result = check_body_type(subject_name(def->name), &self->blueprint, body_of(def), error);
    if (result == RTK_OK && def->joint)
        result = joint_def_read(&self->joint, def->joint, subject_name(def->name), error);
    if (result != RTK_OK) return result;
    self->unused = unused_in_entity(def, &self->blueprint.def.shape) | unused_in_joint(&self->joint);
    write_core(self->state, def);
    record_set_layers(self->state, schema, layers_from_def(def));
    write_controller(self->state, def, schema);
    result = write_place(self->state, def, schema, context, error);
    if (result == RTK_OK)
        result = knobs_override_record(self->state, schema, def->forecast, subject_name(def->name), error);
    return result != RTK_OK ? result : write_components(self->state, def, schema, context, error);
}

void recipe_to_def(const recipe *self, const rtk_schema *schema, const field_context *context, rtk_entity_def *def) {
    const record *state = self->state;
    const rtk_transform local = record_local(state, schema);
    const int32_t bits = record_core_bits(state);
    rtk_entity_def_init(def, sizeof *def);
    blueprint_to_def(&self->blueprint, def);
    def->parent = context->to_handle(context->source, record_parent(state, schema));
    def->position = local.position;
    def->rotation = local.rotation;
    def->scale = local.scale;
    def->velocity = state->motion.velocity;
    def->angular_velocity = state->motion.angular_velocity;
    def->body = record_body_type(state);
    layers_to_def(record_layers(state, schema), def);
    def->enabled = !(bits & CORE_DISABLED);
    def->visible = !(bits & CORE_INVISIBLE);
    def->networked = self->networked;
    def->view = record_view(state);
    def->owner = record_owner(state);
    def->sync_rotation = !(bits & CORE_NO_SYNC_ROTATION);
    def->sync_scale = bits & CORE_SYNC_SCALE;
    def->owner_simulates = bits & CORE_OWNER_SIMULATES;
    def->priority = self->priority;
    def->room = record_room(state);
    def->color = (uint32_t)state->words[CORE_COLOR];
    def->user_data = self->user_data;
}

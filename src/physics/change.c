/* The public calls that change what an entity was made with. */
#include "retick/change.h"

#include "physics/controller.h"
#include "world/overrides.h"
#include "world/recipe.h"
#include "world/water_def.h"

/* One call: a copy of the entity's record, to write the change into. */
typedef struct change {
    rtk_world *world;
    entity *subject;
    const char *name;
    const rtk_entity_def *first;
    record *state;
} change;

static bool begin(change *self, record_buffer *room, rtk_world *world, rtk_entity handle) {
    self->world = world;
    self->state = &room->record;
    if (world_readable(world, handle, &self->subject) != RTK_OK) return false;
    self->name = entity_label(self->subject);
    self->first = &entity_first_blueprint(self->subject)->def;
    record_copy(self->state, self->subject->state);
    return true;
}

static rtk_result commit(change *self, bool *is_new) {
    rtk_result result = world_writable(self->world, self->subject->handle, &self->subject);
    *is_new = result == RTK_OK && !record_words_equal(self->state, self->subject->state);
    if (*is_new) result = world_write(self->world, self->subject, self->state);
    *is_new = *is_new && result == RTK_OK;
    return result;
}

static rtk_result set_number(rtk_world *world, rtk_entity handle, unsigned word, const char *option, float value) {
    change self;
    record_buffer room;
    if (!begin(&self, &room, world, handle)) return RTK_NOT_FOUND;
    if (check_entity_option(self.name, option, (double)value, &world->error)) return RTK_INVALID;
    if (word == BODY_FRICTION && self.first->character)
        return error_set(&world->error, RTK_INVALID,
                         "%s: a character has no friction; change its accelerate_seconds, or the ground's friction",
                         self.name);
    const float firsts[] = {self.first->mass, self.first->friction, self.first->restitution};
    overrides_put_number(self.state, world->schema, word, value, firsts[word]);
    bool is_new;
    const rtk_result result = commit(&self, &is_new);
    if (!is_new) return result;
    world_disturb(world, self.subject);
    if (word == BODY_FRICTION) bodies_wake_vehicles_on(world_bodies(world), entity_root(self.subject));
    return RTK_OK;
}

rtk_result rtk_set_mass(rtk_world *world, rtk_entity handle, float mass) {
    return set_number(world, handle, BODY_MASS, "mass", mass);
}

rtk_result rtk_set_friction(rtk_world *world, rtk_entity handle, float friction) {
    return set_number(world, handle, BODY_FRICTION, "friction", friction);
}

rtk_result rtk_set_restitution(rtk_world *world, rtk_entity handle, float restitution) {
    return set_number(world, handle, BODY_RESTITUTION, "restitution", restitution);
}

/* Checks the shape as a spawn would, and gives it in the form that a blueprint holds. */
static rtk_result adopt_shape(const change *self, const rtk_shape *given, rtk_shape *shape) {
    rtk_world *world = self->world;
    const record *state = self->subject->state;
    if (self->first->character)
        return error_set(&world->error, RTK_INVALID,
                         "%s: a character is a capsule; change its radius and half_height with set_character",
                         self->name);
    if (self->first->vehicle && given->kind == RTK_SHAPE_NONE)
        return error_set(&world->error, RTK_INVALID, "%s: a vehicle needs a shape for its chassis", self->name);
    if (water_check_shape(self->first, given->kind, self->name, &world->error)) return RTK_INVALID;
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = self->subject->blueprint.name;
    def.shape = *given;
    blueprint made;
    rtk_result result = blueprint_from_def(&made, &def, &world->assets, &world->error);
    if (result == RTK_OK) result = check_body_type(self->name, &made, record_body_type(state), &world->error);
    if (result != RTK_OK) return result;
    *shape = made.def.shape;
    return unused_refuse(unused_in_scale(shape->kind, record_scale(state, world->schema)), self->name, &world->error);
}

rtk_result rtk_set_shape(rtk_world *world, rtk_entity handle, const rtk_shape *given) {
    change self;
    record_buffer room;
    if (!begin(&self, &room, world, handle)) return RTK_NOT_FOUND;
    rtk_shape shape;
    rtk_result result = adopt_shape(&self, given ? given : &self.first->shape, &shape);
    if (result != RTK_OK) return result;
    overrides_put_shape(self.state, world->schema, &shape, &self.first->shape);
    bool is_new;
    result = commit(&self, &is_new);
    if (!is_new) return result;
    world_disturb(world, self.subject);
    bodies_wake_vehicles_on(world_bodies(world), entity_root(self.subject));
    if (record_body_type(entity_root(self.subject)->state) != RTK_BODY_DYNAMIC) {
        bodies_sync(world_bodies(world));
        bodies_wake_inside(world_bodies(world), entity_root(self.subject));
    }
    return RTK_OK;
}

rtk_result rtk_set_character(rtk_world *world, rtk_entity handle, const rtk_character_def *given) {
    change self;
    record_buffer room;
    if (!begin(&self, &room, world, handle) || controller_find(world, handle, SLOT_CHARACTER, &self.subject) != RTK_OK)
        return RTK_NOT_FOUND;
    rtk_character_def options;
    rtk_character_def wanted;
    if (given && given->size == sizeof wanted) {
        wanted = *given;
        controller_keep_default_step(&wanted, self.subject->blueprint.def.character);
        given = &wanted;
    }
    if (controller_take_character(&options, given ? given : self.first->character, self.name, &world->error))
        return RTK_INVALID;
    overrides_put_options(self.state, world->schema, SLOT_CHARACTER_OPTIONS, &options, self.first->character);
    const rtk_shape capsule = self.subject->blueprint.def.shape;
    const float height = stance_height(self.subject);
    bool is_new;
    const rtk_result result = commit(&self, &is_new);
    if (!is_new) return result;
    stance_keep_feet(world, self.subject, height);
    if (!shapes_equal(&capsule, &self.subject->blueprint.def.shape)) world_disturb(world, self.subject);
    world_wake(world, self.subject);
    return RTK_OK;
}

rtk_result rtk_set_vehicle(rtk_world *world, rtk_entity handle, const rtk_vehicle_def *given) {
    change self;
    record_buffer room;
    if (!begin(&self, &room, world, handle) || controller_find(world, handle, SLOT_VEHICLE, &self.subject) != RTK_OK)
        return RTK_NOT_FOUND;
    rtk_vehicle_def options;
    if (controller_take_vehicle(&options, given ? given : self.first->vehicle, &self.subject->blueprint.def.shape,
                                self.name, &world->error))
        return RTK_INVALID;
    overrides_put_options(self.state, world->schema, SLOT_VEHICLE_OPTIONS, &options, self.first->vehicle);
    bool is_new;
    const rtk_result result = commit(&self, &is_new);
    if (is_new) world_wake(world, self.subject);
    return result;
}

rtk_result rtk_set_model(rtk_world *world, rtk_entity handle, const char *model) {
    change self;
    record_buffer room;
    if (!begin(&self, &room, world, handle)) return RTK_NOT_FOUND;
    if (!model) model = self.first->model;
    if (strlen(model) > MAX_MODEL_BYTES)
        return error_set(&world->error, RTK_INVALID, "%s: model is longer than %d bytes", self.name, MAX_MODEL_BYTES);
    if (!assets_add_model(&world->assets, model))
        return assets_refusal(world->assets.models.count, "model names", &world->error);
    overrides_put_model(self.state, world->schema, model, self.first->model);
    bool is_new;
    return commit(&self, &is_new);
}

rtk_result rtk_set_visible(rtk_world *world, rtk_entity handle, bool visible) {
    entity *subject;
    const rtk_result result = world_writable(world, handle, &subject);
    if (result != RTK_OK) return result;
    return world_set_core(world, subject, CORE_BITS, CORE_INVISIBLE, visible ? 0 : CORE_INVISIBLE);
}

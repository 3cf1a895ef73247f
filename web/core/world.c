/* A browser's view of the world: the schema, entities, and their simulated and drawn poses. */
#include <stdlib.h>

#include "host.h"

enum { TRANSFORM_FLOATS = 10 };
_Static_assert(sizeof(rtk_transform) == TRANSFORM_FLOATS * sizeof(float), "src/client.ts reads transforms as floats");

WEB_EXPORT(bool, web_note_field, const rtk_schema *schema, rtk_component component, uint32_t index) {
    static const char *const TYPES[] = {
        [RTK_FIELD_BOOL] = "bool",     [RTK_FIELD_INT] = "int",       [RTK_FIELD_FLOAT] = "float",
        [RTK_FIELD_VEC2] = "vec2",     [RTK_FIELD_VEC3] = "vec3",     [RTK_FIELD_QUAT] = "quat",
        [RTK_FIELD_STRING] = "string", [RTK_FIELD_ENTITY] = "entity", [RTK_FIELD_TIMER] = "timer",
        [RTK_FIELD_BUTTON] = "button"};
    const rtk_field_def *field = rtk_schema_field(schema, component, index);
    if (!field) return false;
    note_text("name", field->name);
    note_text("type", TYPES[field->type]);
    note_number("offset", field->offset);
    note_number("capacity", field->capacity);
    note_number("count", field->count);
    note_number("lengthOffset", field->length_offset);
    note_number("valueSize", (double)rtk_field_value_size(field));
    note_number("min", field->min);
    note_number("max", field->max);
    return true;
}

static void note_description(const rtk_entity_def *def) {
    static const char *const BODIES[] = {[RTK_BODY_NONE] = "none",
                                         [RTK_BODY_STATIC] = "static",
                                         [RTK_BODY_KINEMATIC] = "kinematic",
                                         [RTK_BODY_DYNAMIC] = "dynamic"};
    static const char *const SHAPES[] = {[RTK_SHAPE_NONE] = "none",         [RTK_SHAPE_BOX] = "box",
                                         [RTK_SHAPE_SPHERE] = "sphere",     [RTK_SHAPE_CAPSULE] = "capsule",
                                         [RTK_SHAPE_HULL] = "hull",         [RTK_SHAPE_MESH] = "mesh",
                                         [RTK_SHAPE_CYLINDER] = "cylinder", [RTK_SHAPE_HEIGHT_FIELD] = "height_field"};
    note_text("name", def->name ? def->name : "");
    note_text("model", def->model ? def->model : "");
    note_text("body", BODIES[def->body]);
    note_bool("sensor", def->sensor);
    note_bool("visible", def->visible);
    note_bool("networked", def->networked);
    note_number("owner", def->owner);
    note_number("color", def->color);
    note_text("shape", SHAPES[def->shape.kind]);
    note_vec3("size", def->shape.size);
    note_float("radius", def->shape.radius);
    note_float("halfHeight", def->shape.half_height);
    note_number("meshId", (double)(uintptr_t)def->shape.mesh);
}

static bool note_mesh(const rtk_mesh *mesh) {
    if (!mesh || mesh->vertex_count == 0) return false;
    note_floats("vertices", (const float *)mesh->vertices, 3 * mesh->vertex_count);
    note_words("indices", mesh->indices, mesh->index_count);
    return true;
}

WEB_EXPORT(bool, web_note_entity, rtk_world *world, rtk_entity entity) {
    rtk_entity_def def;
    if (rtk_describe(world, entity, &def, sizeof def) != RTK_OK) return false;
    note_description(&def);
    return true;
}

WEB_EXPORT(bool, web_note_drawn_entity, rtk_peer *peer, rtk_entity entity) {
    rtk_entity_def def;
    if (rtk_describe_drawn(peer, entity, &def, sizeof def) != RTK_OK) return false;
    note_description(&def);
    return true;
}

WEB_EXPORT(bool, web_note_mesh, rtk_world *world, rtk_entity entity) {
    rtk_entity_def def;
    return rtk_describe(world, entity, &def, sizeof def) == RTK_OK && note_mesh(def.shape.mesh);
}

WEB_EXPORT(bool, web_note_drawn_mesh, rtk_peer *peer, rtk_entity entity) {
    rtk_entity_def def;
    return rtk_describe_drawn(peer, entity, &def, sizeof def) == RTK_OK && note_mesh(def.shape.mesh);
}

static bool note_height_field(const rtk_height_field *field) {
    if (!field) return false;
    note_number("columns", field->columns);
    note_number("rows", field->rows);
    note_floats("heights", field->heights, field->columns * field->rows);
    return true;
}

WEB_EXPORT(bool, web_note_height_field, rtk_world *world, rtk_entity entity) {
    rtk_entity_def def;
    return rtk_describe(world, entity, &def, sizeof def) == RTK_OK && note_height_field(def.shape.height_field);
}

WEB_EXPORT(bool, web_note_drawn_height_field, rtk_peer *peer, rtk_entity entity) {
    rtk_entity_def def;
    return rtk_describe_drawn(peer, entity, &def, sizeof def) == RTK_OK && note_height_field(def.shape.height_field);
}

static void note_transform(rtk_transform transform) {
    note_vec3("position", transform.position);
    note_quat("rotation", transform.rotation);
    note_vec3("scale", transform.scale);
}

WEB_EXPORT(void, web_note_drawn_transform, rtk_peer *peer, rtk_entity entity) {
    note_transform(rtk_drawn_transform(peer, entity));
}

/* False when memory runs out. */
WEB_EXPORT(bool, web_note_drawn, rtk_peer *peer) {
    static rtk_entity *entities;
    static rtk_transform *transforms;
    static uint32_t capacity;
    uint32_t count;
    while ((count = rtk_drawn_transforms(peer, entities, transforms, capacity)) > capacity) {
        free(entities);
        free(transforms);
        entities = calloc(2 * (size_t)count, sizeof *entities);
        transforms = calloc(2 * (size_t)count, sizeof *transforms);
        capacity = entities && transforms ? 2 * count : 0;
        if (capacity == 0) return false;
    }
    note_entities("entities", entities, count);
    note_floats("transforms", (const float *)transforms, count * TRANSFORM_FLOATS);
    return true;
}

/* One walk at a time: JavaScript finishes each before it runs any of the game's code. */
static rtk_iter walk;

WEB_EXPORT(void, web_walk_entities, rtk_world *world) { walk = rtk_entities(world); }
WEB_EXPORT(void, web_walk_players, rtk_world *world) { walk = rtk_simulated_players(world); }
WEB_EXPORT(void, web_walk_with, rtk_world *world, rtk_component component) {
    walk = rtk_simulated_with(world, component);
}
WEB_EXPORT(rtk_entity, web_walk_on, void) { return rtk_next(&walk) ? walk.entity : 0; }

static void note_motion(rtk_motion motion) {
    note_vec3("position", motion.position);
    note_quat("rotation", motion.rotation);
    note_vec3("velocity", motion.velocity);
    note_vec3("angularVelocity", motion.angular_velocity);
}

WEB_EXPORT(void, web_note_motion, rtk_world *world, rtk_entity entity) { note_motion(rtk_get_motion(world, entity)); }

WEB_EXPORT(void, web_note_drawn_motion, rtk_peer *peer, rtk_entity entity) {
    note_motion(rtk_drawn_motion(peer, entity));
}

WEB_EXPORT(rtk_result, web_set_position, rtk_world *world, rtk_entity entity, float x, float y, float z) {
    return rtk_set_position(world, entity, (rtk_vec3){x, y, z});
}

WEB_EXPORT(rtk_result, web_teleport, rtk_world *world, rtk_entity entity, float x, float y, float z) {
    return rtk_teleport(world, entity, (rtk_vec3){x, y, z});
}

WEB_EXPORT(rtk_result, web_set_velocity, rtk_world *world, rtk_entity entity, float x, float y, float z) {
    return rtk_set_velocity(world, entity, (rtk_vec3){x, y, z});
}

WEB_EXPORT(rtk_result, web_set_rotation, rtk_world *world, rtk_entity entity, float x, float y, float z, float w) {
    return rtk_set_rotation(world, entity, (rtk_quat){x, y, z, w});
}

WEB_EXPORT(bool, web_is_not_simulated, rtk_result result) { return result == RTK_NOT_SIMULATED; }

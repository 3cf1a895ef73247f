/* Describes entities to the page: a page of those that match a search, or all of one. */
#include "monitor/api.h"

#include "monitor/search.h"
#include "report.h"

#include <retick/body.h>
#include <retick/draw.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ENTITIES_A_PAGE = 50 };

/* The name of that value of an entity's key. */
static json_t *choice(const char *key, size_t value) {
    return json_string(rtk_option_find(rtk_def_table(RTK_DEF_ENTITY)->rows, key)->choices[value]);
}

json_t *api_handle(rtk_entity entity) { return json_sprintf("%" PRIu64, entity); }

uint64_t api_whole(const char *text) { return text[strspn(text, "0123456789")] ? 0 : strtoull(text, NULL, 10); }

static json_t *numbers(const float *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) report_append(&list, report_number((double)values[i]));
    return list;
}

static json_t *vector(rtk_vec3 value) { return numbers((const float[]){value.x, value.y, value.z}, 3); }

static json_t *entity_row(const session *match, rtk_entity entity, const rtk_entity_def *def) {
    rtk_peer *peer = match->peer;
    rtk_world *world = rtk_peer_world(peer);
    const bool is_replica = def->networked && !rtk_is_authority(world);
    json_t *row = json_object();
    report_put(&row, "id", api_handle(entity));
    report_put(&row, "name", report_text(project_entity_name(match->game, world, entity)));
    report_put(&row, "networked", json_boolean(def->networked));
    report_put(&row, "network_id", report_count(rtk_network_id(world, entity)));
    report_put(&row, "owner", report_count(def->owner));
    report_put(&row, "view", choice("view", def->view));
    report_put(&row, "shown", is_replica ? choice("view", rtk_current_view(peer, entity)) : json_null());
    report_put(&row, "body", choice("body", def->body));
    report_put(&row, "asleep", json_boolean(rtk_is_asleep(world, entity)));
    report_put(&row, "position", vector(rtk_get_motion(world, entity).position));
    return row;
}

json_t *api_entities(const session *match, const http_request *request) {
    rtk_world *world = rtk_peer_world(match->peer);
    search wanted;
    search_read(&wanted, rtk_world_schema(world), http_argument(request, "search"));
    const uint64_t offset = api_whole(http_argument(request, "offset"));
    json_t *rows = json_array();
    uint64_t total = 0;
    for (rtk_iter it = rtk_entities(world); rtk_next(&it);) {
        if (!search_matches(&wanted, world, it.entity, project_entity_name(match->game, world, it.entity))) continue;
        rtk_entity_def def;
        if (total >= offset && total - offset < ENTITIES_A_PAGE &&
            rtk_describe(world, it.entity, &def, sizeof def) == RTK_OK)
            report_append(&rows, entity_row(match, it.entity, &def));
        total++;
    }
    return json_pack("{so so si so}", "total", report_count(total), "offset", report_count(offset), "size",
                     ENTITIES_A_PAGE, "rows", rows);
}

static json_t *reference(const rtk_world *world, rtk_entity entity) {
    if (entity == RTK_PENDING) return json_string("(not here yet)");
    if (!rtk_exists(world, entity)) return json_null();
    return json_pack("{so so}", "id", api_handle(entity), "name", report_text(rtk_name(world, entity)));
}

static json_t *field_value(const rtk_world *world, rtk_field_type type, const void *value) {
    switch (type) {
    case RTK_FIELD_BOOL:
    case RTK_FIELD_BUTTON: return json_boolean(*(const bool *)value);
    case RTK_FIELD_INT: return json_integer(*(const int32_t *)value);
    case RTK_FIELD_FLOAT:
    case RTK_FIELD_TIMER: return report_number((double)*(const float *)value);
    case RTK_FIELD_VEC2: return numbers(value, 2);
    case RTK_FIELD_VEC3: return numbers(value, 3);
    case RTK_FIELD_QUAT: return numbers(value, 4);
    case RTK_FIELD_STRING: return report_text(value);
    case RTK_FIELD_ENTITY: return reference(world, *(const rtk_entity *)value);
    }
    return json_null();
}

static void add_field(json_t **fields, const char *name, json_t *value) {
    report_append(fields, json_pack("{so so}", "name", report_text(name), "value", value));
}

static json_t *group(const char *name, json_t *fields) {
    return json_pack("{so so}", "name", report_text(name), "fields", fields);
}

/* A row for its length, and one for each item. */
static void add_list(json_t **fields, const rtk_world *world, const rtk_field_def *field, const char *data) {
    uint32_t length;
    memcpy(&length, data + field->length_offset, sizeof length);
    add_field(fields, field->name, json_sprintf("%u of %u", length, field->count));
    for (uint32_t i = 0; i < length; i++) {
        char name[RTK_MAX_NAME + 16];
        (void)snprintf(name, sizeof name, "%s[%u]", field->name, i + 1);
        add_field(fields, name,
                  field_value(world, field->type, data + field->offset + i * rtk_field_value_size(field)));
    }
}

static json_t *component_group(rtk_world *world, rtk_entity entity, rtk_component component) {
    const rtk_schema *schema = rtk_world_schema(world);
    char *data = calloc(1, rtk_schema_size(schema, component) + 1);
    if (!data) return NULL;
    json_t *fields = json_array();
    const bool is_read = rtk_get(world, entity, component, data) == RTK_OK;
    const rtk_field_def *field;
    for (uint32_t i = 0; is_read && (field = rtk_schema_field(schema, component, i)); i++) {
        if (field->count)
            add_list(&fields, world, field, data);
        else
            add_field(&fields, field->name, field_value(world, field->type, data + field->offset));
    }
    free(data);
    return group(rtk_schema_name(schema, component), fields);
}

static json_t *transform_group(rtk_peer *peer, rtk_entity entity, const rtk_entity_def *def) {
    rtk_world *world = rtk_peer_world(peer);
    const rtk_motion motion = rtk_get_motion(world, entity);
    const rtk_quat turn = motion.rotation;
    json_t *fields = json_array();
    add_field(&fields, "position", vector(motion.position));
    rtk_transform sent;
    if (!rtk_is_authority(world) && rtk_server_transform(peer, entity, &sent))
        add_field(&fields, "server's position", vector(sent.position));
    add_field(&fields, "rotation", numbers((const float[]){turn.x, turn.y, turn.z, turn.w}, 4));
    add_field(&fields, "scale", vector(def->scale));
    add_field(&fields, "velocity", vector(motion.velocity));
    add_field(&fields, "angular_velocity", vector(motion.angular_velocity));
    add_field(&fields, "pose_mode", choice("pose_mode", def->pose_mode));
    add_field(&fields, "parent", reference(world, rtk_parent(world, entity)));
    return group("Transform", fields);
}

static json_t *layer_list(uint32_t bits) {
    char text[4 * RTK_LAYERS] = "";
    for (unsigned layer = 0; layer < RTK_LAYERS; layer++)
        if (bits >> layer & 1) text_append(text, sizeof text, "%s%u", text[0] ? ", " : "", layer);
    return json_string(text[0] ? text : "none");
}

static json_t *body_group(const rtk_entity_def *def) {
    static const char *const SHAPES[] = {"none", "box",  "sphere",   "capsule",
                                         "hull", "mesh", "cylinder", "height_field"};
    json_t *fields = json_array();
    add_field(&fields, "body", choice("body", def->body));
    add_field(&fields, "shape", json_string(SHAPES[def->shape.kind]));
    if (def->body == RTK_BODY_DYNAMIC) add_field(&fields, "mass", report_number((double)def->mass));
    if (def->explicit_center_of_mass) add_field(&fields, "center_of_mass", vector(def->center_of_mass));
    if (def->explicit_layers)
        add_field(&fields, "layers", layer_list(def->layers));
    else
        add_field(&fields, "layer", report_count(def->layer));
    if (def->collides_with != RTK_ALL_LAYERS) add_field(&fields, "collides_with", layer_list(def->collides_with));
    add_field(&fields, "enabled", json_boolean(def->enabled));
    return group("Body", fields);
}

static json_t *groups(rtk_peer *peer, rtk_entity entity, const rtk_entity_def *def) {
    rtk_world *world = rtk_peer_world(peer);
    json_t *list = json_array();
    for (rtk_component component = 1; component <= rtk_schema_count(rtk_world_schema(world)); component++)
        if (rtk_has(world, entity, component)) report_append(&list, component_group(world, entity, component));
    if (!def->placeless) report_append(&list, transform_group(peer, entity, def));
    if (def->body != RTK_BODY_NONE) report_append(&list, body_group(def));
    return list;
}

/* The knobs in force for it. */
static json_t *forecast_knobs(rtk_world *world, rtk_entity entity) {
    rtk_forecast_def def;
    if (rtk_get_forecast(world, entity, &def, sizeof def) != RTK_OK) return json_null();
    json_t *knobs = json_object();
    for (const rtk_option *row = rtk_def_table(RTK_DEF_FORECAST)->rows; row->name; row++)
        report_put(&knobs, row->name,
                   row->choices ? json_string(rtk_option_text(row, &def))
                                : report_number(rtk_option_get(row, &def, 0)));
    return knobs;
}

json_t *api_entity(const session *match, const http_request *request) {
    const rtk_entity entity = api_whole(http_argument(request, "id"));
    rtk_entity_def def;
    if (rtk_describe(rtk_peer_world(match->peer), entity, &def, sizeof def) != RTK_OK) return json_null();
    json_t *details = entity_row(match, entity, &def);
    report_put(&details, "priority", report_number((double)def.priority));
    report_put(&details, "room", report_count(def.room));
    report_put(&details, "sync_rotation", json_boolean(def.sync_rotation));
    report_put(&details, "sync_scale", json_boolean(def.sync_scale));
    const bool is_forecast = def.networked && def.view == RTK_VIEW_FORECAST;
    report_put(&details, "forecast", is_forecast ? forecast_knobs(rtk_peer_world(match->peer), entity) : json_null());
    report_put(&details, "groups", groups(match->peer, entity, &def));
    return details;
}

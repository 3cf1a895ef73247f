/* The keys of an entity. A new key is a line in ENTITY_KEYS; what its def points to lives in the reader. */
#include "keys/read.h"
#include "retick/math.h"

#include <float.h>
#include <string.h>

const char *const KEY_VIEWS[] = {"auto", "predicted", "forecast", "interpolated", "snap", NULL};
const char *const KEY_POSE_MODES[] = {"position", "sync_to_transform", "transform", "manual", NULL};

struct rtk_entity_reader {
    rtk_entity_reader_def source;
    rtk_entity_def def;
    rtk_joint_def joint;
    rtk_character_def character;
    rtk_vehicle_def vehicle;
    rtk_forecast_def forecast;
    rtk_component_value components[RTK_MAX_COMPONENTS];
    void *data[RTK_MAX_COMPONENTS + 1]; /* Room for each component, by its number. */
};

/* Roll about Z, then pitch about X, then yaw about Y. */
static bool read_angles(const key_place *place, const key_spec *spec, void *target) {
    const float radians = 0.017453292519943295F;
    rtk_vec3 angles;
    if (!key_vec3(place, spec, &angles)) return false;
    const rtk_quat pitch = rtk_quat_from_vector((rtk_vec3){angles.x * radians, 0, 0});
    const rtk_quat yaw = rtk_quat_from_vector((rtk_vec3){0, angles.y * radians, 0});
    const rtk_quat roll = rtk_quat_from_vector((rtk_vec3){0, 0, angles.z * radians});
    *(rtk_quat *)target = rtk_quat_multiply(yaw, rtk_quat_multiply(pitch, roll));
    return true;
}

static bool read_locks(const key_place *place, const key_spec *spec, void *target) {
    if (!key_expect_list(place)) return false;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, &place->value->items[i]);
        uint32_t bit = 0;
        if (!key_choice(&item, spec, &bit)) return false;
        *(uint32_t *)target |= 1U << bit;
    }
    return true;
}

static bool read_plane(const key_place *place, const key_spec *spec, void *target) {
    static const uint32_t locks[] = {RTK_PLANE_XY, RTK_PLANE_XZ, RTK_PLANE_YZ};
    uint32_t plane = 0;
    if (!key_choice(place, spec, &plane)) return false;
    *(uint32_t *)target |= locks[plane];
    return true;
}

static bool read_interpolate(const key_place *place, const key_spec *spec, void *target) {
    bool interpolate = true;
    if (!key_bool(place, spec, &interpolate)) return false;
    const rtk_value *view = key_find(place->outer->value, "view");
    if (!interpolate && view) return key_refuse(place, "= false is short for view = \"snap\"; give one of the two");
    if (!interpolate) *(rtk_view *)target = RTK_VIEW_SNAP;
    return true;
}

static bool read_rotation(const key_place *place, const key_spec *spec, void *target) {
    if (place->value->type != RTK_VALUE_LIST || place->value->count != 3) return key_quat(place, spec, target);
    return key_refuse(place, "must be 4 numbers: x, y, z, w; for three angles, use angles_deg");
}

static bool read_joint(const key_place *place, const key_spec *spec, void *target) {
    rtk_entity_reader *reader = target;
    rtk_joint_def_init(&reader->joint, sizeof reader->joint);
    if (!key_joint(place, spec, &reader->joint)) return false;
    reader->def.joint = reader->joint.kind == RTK_JOINT_NONE ? NULL : &reader->joint;
    return true;
}

/* An entity's knobs go over those of its prefab, which were read before. */
static bool read_forecast(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    rtk_entity_reader *reader = target;
    if (reader->def.forecast != &reader->forecast) rtk_forecast_def_init(&reader->forecast, sizeof reader->forecast);
    reader->def.forecast = &reader->forecast;
    return key_read_table(place, FORECAST_KEYS, &reader->forecast);
}

/* Both start from a prefab's options, where it has them. */
static bool read_character(const key_place *place, const key_spec *spec, void *target) {
    rtk_entity_reader *reader = target;
    const rtk_character_def *inherited = reader->def.character;
    if (inherited != &reader->character) {
        rtk_character_def_init(&reader->character, sizeof reader->character);
        if (inherited) script_copy_sized(&reader->character, sizeof reader->character, inherited, inherited->size);
    }
    reader->def.character = &reader->character;
    return key_character(place, spec, &reader->character);
}

static bool read_vehicle(const key_place *place, const key_spec *spec, void *target) {
    rtk_entity_reader *reader = target;
    const rtk_vehicle_def *inherited = reader->def.vehicle;
    if (inherited != &reader->vehicle) {
        rtk_vehicle_def_init(&reader->vehicle, sizeof reader->vehicle);
        if (inherited) script_copy_sized(&reader->vehicle, sizeof reader->vehicle, inherited, inherited->size);
    }
    reader->def.vehicle = &reader->vehicle;
    return key_vehicle(place, spec, &reader->vehicle);
}

/* Keeps the list in the order of the schema, whatever the order of the keys. */
static void *add_component(rtk_entity_reader *reader, rtk_component component) {
    rtk_component_value *list = reader->components;
    const uint32_t count = reader->def.component_count;
    uint32_t at = 0;
    while (at < count && list[at].component < component) at++;
    if (at == count || list[at].component != component) {
        memmove(list + at + 1, list + at, (count - at) * sizeof *list);
        list[at] = (rtk_component_value){component, reader->data[component]};
        reader->def.component_count++;
        key_clear_fields(reader->source.schema, component, reader->data[component]);
    }
    return reader->data[component];
}

static bool read_components(const key_place *place, const key_spec *spec, void *target) {
    (void)spec;
    rtk_entity_reader *reader = target;
    const rtk_schema *schema = reader->source.schema;
    if (!key_expect_table(place)) return false;
    if (reader->def.components != reader->components) reader->def.component_count = 0;
    reader->def.components = reader->components;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, &place->value->items[i]);
        const rtk_component component = schema ? rtk_schema_find(schema, item.value->key) : 0;
        if (!component) return key_refuse_unknown(&item, "component", key_nearest_component(schema, item.value->key));
        if (!key_read_fields(&item, component, add_component(reader, component))) return false;
    }
    return true;
}

static const char *const LOCKS[] = {"x", "y", "z", "turn_x", "turn_y", "turn_z", NULL};
static const char *const PLANES[] = {"xy", "xz", "yz", NULL};

#define DEF(field) .offset = offsetof(rtk_entity_reader, def.field)
#define NOT_NEGATIVE .max = (double)FLT_MAX

static const key_spec ENTITY_KEYS[] = {
    {"name", key_string, DEF(name), .max = RTK_MAX_NAME},
    {"prefab", .read = NULL},
    {"parent", key_entity, DEF(parent)},
    {"position", key_vec3, DEF(position)},
    {"rotation", read_rotation, DEF(rotation)},
    {"angles_deg", read_angles, DEF(rotation)},
    {"scale", key_scale, DEF(scale)},
    {"velocity", key_vec3, DEF(velocity)},
    {"angular_velocity", key_vec3, DEF(angular_velocity)},
    {"placeless", key_bool, DEF(placeless)},
    {"pose_mode", key_choice, DEF(pose_mode), .choices = KEY_POSE_MODES},
    {"body", key_choice, DEF(body), .choices = KEY_BODY_TYPES},
    {"shape", key_shape, DEF(shape)},
    {"mass", key_positive, DEF(mass)},
    {"friction", key_float, DEF(friction), NOT_NEGATIVE},
    {"restitution", key_float, DEF(restitution), .max = 1},
    {"linear_damping", key_float, DEF(linear_damping), NOT_NEGATIVE},
    {"angular_damping", key_float, DEF(angular_damping), NOT_NEGATIVE},
    {"gravity_scale", key_float, DEF(gravity_scale)},
    {"locks", read_locks, DEF(locks), .choices = LOCKS},
    {"plane", read_plane, DEF(locks), .choices = PLANES},
    {"layer", key_count, DEF(layer), .max = RTK_LAYERS - 1},
    {"collides_with", key_layers, DEF(collides_with)},
    {"sensor", key_bool, DEF(sensor)},
    {"continuous", key_bool, DEF(continuous)},
    {"enabled", key_bool, DEF(enabled)},
    {"joint", .read = read_joint},
    {"character", .read = read_character},
    {"vehicle", .read = read_vehicle},
    {"networked", key_bool, DEF(networked)},
    {"view", key_choice, DEF(view), .choices = KEY_VIEWS},
    {"interpolate", read_interpolate, DEF(view)},
    {"forecast", .read = read_forecast},
    {"owner", key_count, DEF(owner)},
    {"owner_simulates", key_bool, DEF(owner_simulates)},
    {"sync_rotation", key_bool, DEF(sync_rotation)},
    {"sync_scale", key_bool, DEF(sync_scale)},
    {"priority", key_positive, DEF(priority)},
    {"room", key_count, DEF(room)},
    {"spawner", key_entity, DEF(spawner)},
    {"color", key_color, DEF(color)},
    {"model", key_string, DEF(model), .max = 255},
    {"components", .read = read_components},
    {0},
};

static bool read_own_keys(rtk_entity_reader *reader, const key_place *place) {
    if (!key_read_table(place, ENTITY_KEYS, reader)) return false;
    if (key_find(place->value, "rotation") && key_find(place->value, "angles_deg"))
        return key_refuse(place, "has both rotation and angles_deg; give one");
    if (key_find(place->value, "placeless")) return true;

    /* A networked entity that holds components, and that no key gives a place, is a scoreboard or the like. */
    static const char *const placing[] = {"position", "parent",    "body",      "shape",
                                          "model",    "pose_mode", "character", "vehicle"};
    for (size_t i = 0; i < COUNT_OF(placing); i++) {
        if (!key_find(place->value, placing[i])) continue;
        reader->def.placeless = false;
        return true;
    }
    if (reader->def.networked && reader->def.component_count > 0 && !key_find(place->value, "prefab"))
        reader->def.placeless = true;
    return true;
}

static bool read_prefab(rtk_entity_reader *reader, const key_place *place) {
    const key_spec unbounded = {0};
    const char *name = NULL;
    if (!key_string(place, &unbounded, (void *)&name)) return false;
    /* A def from rtk_prefab_def already holds it. */
    if (reader->def.prefab && strcmp(reader->def.prefab, name) == 0) return true;
    const rtk_entity_reader_def *source = &reader->source;
    const rtk_value *keys = source->find_prefab ? source->find_prefab(source->user, name) : NULL;
    if (!keys) return key_refuse(place, "is \"%.64s\", but no prefab has that name", name);
    if (key_find(keys, "prefab")) return key_refuse(place, "is \"%.64s\", which is itself made from a prefab", name);
    return read_own_keys(reader, &(key_place){place->context, NULL, keys});
}

rtk_result rtk_read_entity(rtk_entity_reader *reader, const rtk_value *keys, const char *what, rtk_entity_def *def,
                           rtk_error *error) {
    const key_context context = {&reader->source, what, error};
    rtk_value unnamed = *keys;
    unnamed.key = NULL;
    const key_place place = {&context, NULL, &unnamed};
    rtk_entity_def_init(&reader->def, sizeof reader->def);
    script_copy_sized(&reader->def, sizeof reader->def, def, def->size);

    const key_place prefab = key_item(&place, key_find(keys, "prefab"));
    if (prefab.value && !read_prefab(reader, &prefab)) return RTK_INVALID;
    if (!read_own_keys(reader, &place)) return RTK_INVALID;
    script_copy_sized(def, def->size, &reader->def, sizeof reader->def);
    return RTK_OK;
}

void rtk_entity_reader_def_init(rtk_entity_reader_def *def, size_t size) {
    memset(def, 0, size);
    def->size = (uint32_t)size;
}

rtk_result rtk_entity_reader_create(const rtk_entity_reader_def *def, rtk_entity_reader **reader, rtk_error *error) {
    rtk_entity_reader_def full = {0};
    script_copy_sized(&full, sizeof full, def, def->size);
    rtk_entity_reader *self = script_resize(full.allocator, NULL, sizeof *self);
    *reader = NULL;
    if (!self) return error_set(error, RTK_NO_MEMORY, "out of memory for the entity reader");
    memset(self, 0, sizeof *self);
    self->source = full;
    for (rtk_component i = 1; full.schema && i <= rtk_schema_count(full.schema); i++) {
        self->data[i] = script_resize(full.allocator, NULL, rtk_schema_size(full.schema, i) + 1);
        if (self->data[i]) continue;
        rtk_entity_reader_destroy(self);
        return error_set(error, RTK_NO_MEMORY, "out of memory for the entity reader");
    }
    *reader = self;
    return RTK_OK;
}

void rtk_entity_reader_destroy(rtk_entity_reader *reader) {
    if (!reader) return;
    for (size_t i = 0; i < COUNT_OF(reader->data); i++) script_resize(reader->source.allocator, reader->data[i], 0);
    script_resize(reader->source.allocator, reader, 0);
}

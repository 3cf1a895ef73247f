/* Reads an entity's keys. Most need only their row in ENTITY_OPTIONS; this file has the prefab, the nested defs, the
 * components, and the keys that stand for another. */
#include "keys/values.h"

#include "base/assert.h"
#include "options/option.h"
#include "retick/math.h"
#include "world/schema.h"

#include <stdio.h>

enum { MAX_NESTED_DEFS = 8 };

/* It holds all that the def points to, so that reading an entity allocates nothing. */
struct rtk_entity_reader {
    rtk_entity_reader_def source;
    rtk_allocator allocator;
    rtk_entity_def def;
    void *nested[MAX_NESTED_DEFS]; /* Room for each row of type RTK_OPTION_DEF, in their order. */
    rtk_component_value components[RTK_MAX_COMPONENTS];
    void *data[RTK_MAX_COMPONENTS + 1]; /* Room for each component, by its number. */
};

static bool is_named(const rtk_option *row, const char *name) { return strcmp(row->name, name) == 0; }

/* Roll about Z, then pitch about X, then yaw about Y. */
static bool read_angles(const key_place *place, rtk_quat *rotation) {
    const float radians = 0.017453292519943295F;
    rtk_vec3 angles;
    if (!key_read_value(place, &(rtk_option){.type = RTK_OPTION_VEC3}, &angles)) return false;
    const rtk_quat pitch = rtk_quat_from_vector((rtk_vec3){angles.x * radians, 0, 0});
    const rtk_quat yaw = rtk_quat_from_vector((rtk_vec3){0, angles.y * radians, 0});
    const rtk_quat roll = rtk_quat_from_vector((rtk_vec3){0, 0, angles.z * radians});
    *rotation = rtk_quat_multiply(yaw, rtk_quat_multiply(pitch, roll));
    return true;
}

static bool read_plane(const key_place *place, const rtk_option *row, uint32_t *locks) {
    static const uint32_t LOCKS[] = {RTK_PLANE_XY, RTK_PLANE_XZ, RTK_PLANE_YZ};
    uint32_t plane = 0;
    if (!key_read_value(place, &(rtk_option){.type = RTK_OPTION_CHOICE, .choices = row->choices}, &plane)) return false;
    *locks |= LOCKS[plane];
    return true;
}

static bool read_interpolate(const key_place *place, rtk_view *view) {
    bool interpolate = true;
    if (!key_read_value(place, &(rtk_option){.type = RTK_OPTION_BOOL}, &interpolate)) return false;
    if (interpolate) return true;
    *view = RTK_VIEW_SNAP;
    return !rtk_value_find(place->outer->value, "view") ||
           key_refuse(place, "= false is short for view = \"snap\"; give one of the two");
}

/* The keys go over those of a prefab, where it has that def. Only a joint starts anew. */
static bool read_nested(rtk_entity_reader *self, const key_place *place, const rtk_option *row) {
    size_t index = 0;
    for (const rtk_option *earlier = ENTITY_OPTIONS; earlier < row; earlier++) index += earlier->type == RTK_OPTION_DEF;
    void *room = self->nested[index];
    const void **member = (const void **)(void *)((char *)&self->def + row->offset);
    const bool is_joint = row->rows == JOINT_OPTIONS;
    if (is_joint || *member != room) {
        memset(room, 0, row->size);
        memcpy(room, &row->size, sizeof row->size);
        rtk_options_init(row->rows, room);
        if (!is_joint) sized_read(room, *member);
    }
    *member = room;
    if (!key_read_table(place, row->rows, room)) return false;
    if (is_joint && ((const rtk_joint_def *)room)->kind == RTK_JOINT_NONE) *member = NULL;
    return true;
}

/* Keeps the list in the order of the schema, whatever the order of the keys. */
static void *add_component(rtk_entity_reader *self, rtk_component id) {
    rtk_component_value *list = self->components;
    const uint32_t count = self->def.component_count;
    uint32_t at = 0;
    while (at < count && list[at].component < id) at++;
    if (at == count || list[at].component != id) {
        memmove(list + at + 1, list + at, (count - at) * sizeof *list);
        list[at] = (rtk_component_value){id, self->data[id]};
        self->def.component_count++;
        rtk_fields_init(self->source.schema, id, self->data[id]);
    }
    return self->data[id];
}

static bool refuse_component(const key_place *item, const rtk_schema *schema) {
    name_search search = {.wanted = item->value->key};
    for (rtk_component i = 1; schema && i <= rtk_schema_count(schema); i++)
        name_search_offer(&search, rtk_schema_name(schema, i));
    return key_refuse_unknown(item, "component", &search, name_search_undeclared(&search));
}

static bool read_components(rtk_entity_reader *self, const key_place *place) {
    const rtk_schema *schema = self->source.schema;
    if (!key_expect_table(place)) return false;
    if (self->def.components != self->components) self->def.component_count = 0;
    self->def.components = self->components;
    for (uint32_t i = 0; i < place->value->count; i++) {
        const key_place item = key_item(place, i);
        const rtk_component id = schema ? rtk_schema_find(schema, item.value->key) : 0;
        if (!id) return refuse_component(&item, schema);
        if (!key_read_fields(&item, id, add_component(self, id))) return false;
    }
    return true;
}

static bool read_key(rtk_entity_reader *self, const key_place *item, const rtk_option *row, bool is_character) {
    rtk_entity_def *def = &self->def;
    if (row->type == RTK_OPTION_DEF) return read_nested(self, item, row);
    if (row->type == RTK_OPTION_SPECIAL) {
        if (is_named(row, "components")) return read_components(self, item);
        if (is_named(row, "angles_deg")) return read_angles(item, &def->rotation);
        if (is_named(row, "plane")) return read_plane(item, row, &def->locks);
        ASSERT(is_named(row, "interpolate"));
        return read_interpolate(item, &def->view);
    }
    if (row->offset == offsetof(rtk_entity_def, prefab)) return true;
    if (row->type == RTK_OPTION_QUAT && item->value->type == RTK_VALUE_LIST && item->value->count == 3)
        return key_refuse(item, "must be 4 numbers: x, y, z, w; for three angles, use angles_deg");
    /* It replaces a prefab's `layers`. */
    if (is_named(row, "layer")) {
        if (rtk_value_find(item->outer->value, "layers"))
            return key_refuse(item->outer, "has both layer and layers; give one");
        def->layers = 0;
        def->explicit_layers = false;
    }
    /* A character ignores these, with a warning, so their ranges don't apply. */
    if (is_character && (is_named(row, "shape") || is_named(row, "friction") || is_named(row, "linear_damping")))
        return key_read(item, &(rtk_option){.type = row->type, .offset = row->offset}, def);
    return key_read(item, row, def);
}

/* A networked entity that holds components, and that no key gives a place, is a scoreboard or the like. */
static void guess_placeless(rtk_entity_def *def, const rtk_value *keys) {
    static const char *const PLACING[] = {"position",  "parent",    "body",    "shape", "model",
                                          "pose_mode", "character", "vehicle", "water"};
    for (size_t i = 0; i < COUNT_OF(PLACING); i++) {
        if (!rtk_value_find(keys, PLACING[i])) continue;
        def->placeless = false;
        return;
    }
    if (def->networked && def->component_count > 0 && !rtk_value_find(keys, "prefab")) def->placeless = true;
}

static bool read_own_keys(rtk_entity_reader *self, const key_place *place) {
    const rtk_value *keys = place->value;
    if (!key_expect_table(place)) return false;
    const bool is_character = self->def.character || rtk_value_find(keys, "character");
    for (uint32_t i = 0; i < keys->count; i++) {
        const key_place item = key_item(place, i);
        const rtk_option *row = key_find_row(&item, ENTITY_OPTIONS);
        if (!row || !read_key(self, &item, row, is_character)) return false;
    }
    if (rtk_value_find(keys, "rotation") && rtk_value_find(keys, "angles_deg"))
        return key_refuse(place, "has both rotation and angles_deg; give one");
    if (!rtk_value_find(keys, "placeless")) guess_placeless(&self->def, keys);
    return true;
}

static bool read_prefab(rtk_entity_reader *self, const key_place *place) {
    const char *name = NULL;
    if (!key_read_value(place, &(rtk_option){.type = RTK_OPTION_TEXT}, (void *)&name)) return false;
    /* A def from rtk_prefab_def already holds it. */
    if (self->def.prefab && strcmp(self->def.prefab, name) == 0) return true;
    const rtk_entity_reader_def *source = &self->source;
    const rtk_value *keys = source->find_prefab ? source->find_prefab(source->user, name) : NULL;
    if (!keys) return key_refuse(place, "is \"%.64s\", but no prefab has that name", name);
    if (rtk_value_find(keys, "prefab"))
        return key_refuse(place, "is \"%.64s\", which is itself made from a prefab", name);
    return read_own_keys(self, &(key_place){place->context, NULL, keys});
}

rtk_result rtk_read_entity(rtk_entity_reader *reader, const rtk_value *keys, const char *what, rtk_entity_def *def,
                           rtk_error *error) {
    char prefix[256] = "";
    if (what) (void)snprintf(prefix, sizeof prefix, "%s: ", what);
    const key_context context = {&reader->source, prefix, error};
    rtk_value unnamed = *keys;
    unnamed.key = NULL;
    const key_place place = {&context, NULL, &unnamed};
    if (def->size < sizeof reader->def) rtk_entity_def_init(&reader->def, sizeof reader->def);
    reader->def.size = sizeof reader->def;
    if (!sized_read(&reader->def, def))
        return error_set(error, RTK_INVALID, "the entity def was not filled by rtk_entity_def_init");

    const key_place prefab = {&context, &place, rtk_value_find(keys, "prefab")};
    if ((prefab.value && !read_prefab(reader, &prefab)) || !read_own_keys(reader, &place)) return RTK_INVALID;
    sized_read(def, &reader->def);
    return RTK_OK;
}

void rtk_entity_reader_def_init(rtk_entity_reader_def *def, size_t size) {
    sized_write(def, size, &(rtk_entity_reader_def){0}, sizeof *def);
}

rtk_result rtk_entity_reader_create(const rtk_entity_reader_def *def, rtk_entity_reader **reader, rtk_error *error) {
    rtk_entity_reader_def full = {.size = sizeof full};
    *reader = NULL;
    if (!sized_read(&full, def))
        return error_set(error, RTK_INVALID, "the reader's def was not filled by rtk_entity_reader_def_init");
    const rtk_allocator allocator = memory_allocator(full.allocator);
    rtk_entity_reader *self = memory_new(&allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the entity reader");
    self->source = full;
    (void)schema_hold(full.schema);
    self->allocator = allocator;

    bool has_room = true;
    void **nested = self->nested;
    for (const rtk_option *row = ENTITY_OPTIONS; has_room && row->name; row++) {
        if (row->type != RTK_OPTION_DEF) continue;
        ASSERT(nested < self->nested + MAX_NESTED_DEFS);
        *nested = memory_new(&allocator, 1, row->size);
        has_room = *nested++ != NULL;
    }
    for (rtk_component i = 1; has_room && full.schema && i <= rtk_schema_count(full.schema); i++) {
        self->data[i] = memory_new(&allocator, 1, rtk_schema_size(full.schema, i) + 1);
        has_room = self->data[i] != NULL;
    }
    if (has_room) *reader = self;
    if (has_room) return RTK_OK;
    rtk_entity_reader_destroy(self);
    return error_no_memory(error, "the entity reader");
}

void rtk_entity_reader_destroy(rtk_entity_reader *reader) {
    if (!reader) return;
    const rtk_allocator allocator = reader->allocator;
    for (size_t i = 0; i < COUNT_OF(reader->nested); i++) memory_free(&allocator, reader->nested[i]);
    for (size_t i = 0; i < COUNT_OF(reader->data); i++) memory_free(&allocator, reader->data[i]);
    schema_release(reader->source.schema);
    memory_free(&allocator, reader);
}

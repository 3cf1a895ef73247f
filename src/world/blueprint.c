/* What an entity is made with. */
#include "world/blueprint.h"

#include "base/assert.h"
#include "base/error.h"
#include "base/vector.h"
#include "options/option.h"
#include "world/controller_def.h"
#include "world/water_def.h"

void rtk_entity_def_init(rtk_entity_def *def, size_t size) { def_init(RTK_DEF_ENTITY, def, size); }

static rtk_result check_options(const rtk_entity_def *def, const char *subject, rtk_error *error) {
    if (def->locks >= (RTK_LOCK_X | RTK_LOCK_Y | RTK_LOCK_Z | RTK_LOCK_TURNING))
        return error_set(error, RTK_INVALID, "%s: locks leave it no way to move; make it static", subject);
    return options_check(ENTITY_OPTIONS, def, subject, "", error) ? RTK_INVALID : RTK_OK;
}

rtk_result blueprint_from_def(blueprint *self, const rtk_entity_def *given, assets *store, rtk_error *error) {
    rtk_entity_def adopted = *given;
    const rtk_entity_def *def = &adopted;
    const char *subject = subject_name(def->name);
    rtk_result result = water_def_adopt(&adopted, store, error);
    if (result == RTK_OK) result = controller_def_adopt(&adopted, store, error);
    if (result == RTK_OK) result = check_options(def, subject, error);
    if (result != RTK_OK) return result;
    *self = (blueprint){.def = {.model = assets_add_model(store, def->model),
                                .character = def->character,
                                .vehicle = def->vehicle,
                                .water = def->water}};
    options_copy(ENTITY_OPTIONS, RTK_OPTION_AT_SPAWN, &self->def, def);
    self->def.rotation = quat_unit(def->rotation);
    self->def.explicit_center_of_mass |= !vec3_is_zero(def->center_of_mass);
    const bool has_prefab = def->prefab && def->prefab[0];
    if (has_prefab) self->def.prefab = assets_add_model(store, def->prefab);
    if (!self->def.model || (has_prefab && !self->def.prefab))
        return assets_refusal(store->models.count, "model names", error);
    if (def->name) memcpy(self->name, def->name, strlen(def->name) + 1);
    return shape_adopt(&self->def.shape, &def->shape, store, subject, error);
}

void blueprint_to_def(const blueprint *self, rtk_entity_def *def) {
    def->name = self->name;
    def->prefab = self->def.prefab;
    def->model = self->def.model;
    def->shape = self->def.shape;
    def->character = self->def.character;
    def->vehicle = self->def.vehicle;
    def->water = self->def.water;
    options_copy(ENTITY_OPTIONS, RTK_OPTION_AT_SPAWN, def, &self->def);
}

rtk_result blueprint_copy(blueprint *to, const blueprint *from, assets *store, rtk_error *error) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    blueprint_to_def(from, &def);
    const mesh *held = from->def.shape.mesh ? assets_find_mesh(store, blueprint_mesh(from)->hash) : NULL;
    if (held) shape_attach(&def.shape, held);
    return blueprint_from_def(to, &def, store, error);
}

/* On the wire, the options that are whole numbers are packed into one varint, around these. The floats follow, but only
 * those that aren't at their default, after a mask that says which. */
enum { SHAPE_KIND_BITS = 3, CONTROLLER_BIT = 14, SHAPE_FLOATS = 5, MAX_WIRE_FLOATS = 63 };

typedef struct wire_layout {
    uint32_t float_count, whole_count, bit_count;
    struct {
        uint32_t offset;
        float initial;
    } floats[MAX_WIRE_FLOATS];
    struct {
        const rtk_option *row;
        uint32_t shift, bits;
    } wholes[64];
} wire_layout;

static void add_floats(wire_layout *self, size_t offset, uint32_t count, const double *initial) {
    ASSERT(self->float_count + count <= MAX_WIRE_FLOATS);
    for (uint32_t i = 0; i < count; i++) {
        self->floats[self->float_count].offset = (uint32_t)(offset + i * sizeof(float));
        self->floats[self->float_count++].initial = initial ? (float)initial[i] : 0;
    }
}

static void add_whole(wire_layout *self, const rtk_option *row) {
    double low, high;
    rtk_option_range(row, &low, &high);
    const uint32_t bits = 32 - (uint32_t)__builtin_clz((uint32_t)high);
    ASSERT(low >= 0 && high <= UINT32_MAX && self->bit_count + bits < 63);
    self->wholes[self->whole_count].row = row;
    self->wholes[self->whole_count].shift = self->bit_count;
    self->wholes[self->whole_count++].bits = bits;
    self->bit_count += bits;
    if (self->bit_count == CONTROLLER_BIT) self->bit_count++;
}

static void lay_out(wire_layout *self) {
    self->float_count = self->whole_count = 0;
    self->bit_count = SHAPE_KIND_BITS;
    add_floats(self, offsetof(rtk_entity_def, shape.size), SHAPE_FLOATS, NULL);
    for (const rtk_option *row = ENTITY_OPTIONS; row->name; row++) {
        if (!(row->flags & RTK_OPTION_AT_SPAWN)) continue;
        if (option_is_whole(row))
            add_whole(self, row);
        else
            add_floats(self, row->offset, (uint32_t)(option_size(row) / sizeof(float)), row->initial);
    }
}

static float float_at(const rtk_entity_def *def, uint32_t offset) {
    return *(const float *)(const void *)((const char *)def + offset);
}

/* The name's length also says whether there is a prefab, and whether that has the same name, as it mostly does. */
enum { NAME_IS_PREFAB = RTK_MAX_NAME + 1, PREFAB_FOLLOWS = 2 * NAME_IS_PREFAB };

static void write_names(const blueprint *self, byte_writer *out) {
    const char *prefab = self->def.prefab;
    const size_t length = strlen(self->name);
    const uint32_t form = !prefab ? 0 : strcmp(prefab, self->name) == 0 ? NAME_IS_PREFAB : PREFAB_FOLLOWS;
    write_varint(out, length + form);
    write_bytes(out, self->name, length);
    if (form == PREFAB_FOLLOWS) write_text(out, prefab);
}

/* Both start as zeros. */
static void read_names(byte_reader *in, char name[RTK_MAX_NAME + 1], char prefab[RTK_MAX_NAME + 1]) {
    const uint32_t head = read_count(in, PREFAB_FOLLOWS + RTK_MAX_NAME), length = head % NAME_IS_PREFAB;
    const uint8_t *bytes = read_bytes(in, length);
    if (bytes && length) memcpy(name, bytes, length);
    in->failed |= strlen(name) != length;
    if (head & NAME_IS_PREFAB) memcpy(prefab, name, length);
    if (head & PREFAB_FOLLOWS) read_text(in, prefab, RTK_MAX_NAME + 1);
}

void blueprint_write(const blueprint *self, byte_writer *out) {
    const rtk_entity_def *def = &self->def;
    wire_layout layout;
    lay_out(&layout);
    const bool has_options = blueprint_has_controller(self) || def->water;
    uint64_t packed = (uint64_t)def->shape.kind | (uint64_t)has_options << CONTROLLER_BIT;
    for (uint32_t i = 0; i < layout.whole_count; i++)
        packed |= (uint64_t)rtk_option_get(layout.wholes[i].row, def, 0) << layout.wholes[i].shift;
    uint64_t unusual = 0;
    for (uint32_t i = 0; i < layout.float_count; i++)
        unusual |= (uint64_t)(float_at(def, layout.floats[i].offset) != layout.floats[i].initial) << i;

    write_names(self, out);
    write_text(out, def->model);
    write_varint(out, packed);
    write_varint(out, unusual);
    for (uint32_t i = 0; i < layout.float_count; i++)
        if (unusual >> i & 1) write_f32(out, float_at(def, layout.floats[i].offset));
    if (def->shape.mesh) write_u64(out, blueprint_mesh(self)->hash);
    if (has_options) controller_def_write(def, out);
}

rtk_result blueprint_read(blueprint *self, byte_reader *in, assets *store, rtk_error *error) {
    char name[RTK_MAX_NAME + 1] = "", prefab[RTK_MAX_NAME + 1] = "", model[MAX_MODEL_BYTES + 1];
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    read_names(in, name, prefab);
    read_text(in, model, sizeof model);
    def.name = name;
    def.prefab = prefab;
    def.model = model;

    wire_layout layout;
    lay_out(&layout);
    const uint64_t packed = read_varint(in), unusual = read_varint(in);
    in->failed |= packed >> layout.bit_count || unusual >> layout.float_count;
    def.shape.kind = (rtk_shape_kind)(packed & ((1 << SHAPE_KIND_BITS) - 1));
    for (uint32_t i = 0; i < layout.whole_count; i++) {
        const uint64_t mask = ((uint64_t)1 << layout.wholes[i].bits) - 1;
        option_store(layout.wholes[i].row, &def, 0, (double)(packed >> layout.wholes[i].shift & mask));
    }
    for (uint32_t i = 0; i < layout.float_count; i++)
        if (unusual >> i & 1) *(float *)(void *)((char *)&def + layout.floats[i].offset) = read_f32(in);
    if (shape_has_asset(def.shape.kind)) shape_attach(&def.shape, assets_find_mesh(store, read_u64(in)));
    controller_def options;
    if (packed >> CONTROLLER_BIT & 1) controller_def_read(&def, &options, in);
    if (in->failed) return error_set(error, RTK_INVALID, "an entity from the server is malformed");
    return blueprint_from_def(self, &def, store, error);
}

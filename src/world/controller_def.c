/* What a character's or vehicle's options imply for its entity, and their form on the wire. */
#include "world/controller_def.h"

#include "base/error.h"
#include "base/vector.h"
#include "options/option.h"
#include "world/ranges.h"

void rtk_character_def_init(rtk_character_def *def, size_t size) { def_init(RTK_DEF_CHARACTER, def, size); }

void rtk_vehicle_def_init(rtk_vehicle_def *def, size_t size) { def_init(RTK_DEF_VEHICLE, def, size); }

/* The capsule meets a higher step before the probe does. */
static float highest_step_of(const rtk_character_def *options) {
    return options->float_height + 0.5f * options->radius;
}

static float default_step(void) { return (float)rtk_option_find(CHARACTER_OPTIONS, "step_height")->initial[0]; }

void controller_keep_default_step(rtk_character_def *next, const rtk_character_def *present) {
    if (next->step_height == present->step_height &&
        present->step_height == float_min(default_step(), highest_step_of(present)))
        next->step_height = default_step();
}

rtk_result controller_check_character(const rtk_character_def *options, const char *subject, rtk_error *error) {
    if (options_check(CHARACTER_OPTIONS, options, subject, "character.", error)) return RTK_INVALID;
    const float highest_step = highest_step_of(options);
    /* The margin is for rounding. */
    if (options->step_height <= highest_step * 1.0001f) return RTK_OK;
    return error_set(error, RTK_INVALID,
                     "%s: character.step_height is %g; use at most %g, which is float_height plus half of radius",
                     subject, (double)options->step_height, (double)highest_step);
}

rtk_result controller_take_character(rtk_character_def *own, const rtk_character_def *given, const char *subject,
                                     rtk_error *error) {
    rtk_character_def_init(own, sizeof *own);
    if (!sized_read(own, given))
        return error_set(error, RTK_INVALID, "%s: character was not filled by rtk_character_def_init", subject);
    if (own->step_height == default_step() && own->step_height > highest_step_of(own) * 1.0001f)
        own->step_height = float_max(highest_step_of(own), 0.01f);
    return controller_check_character(own, subject, error);
}

rtk_shape character_capsule(const rtk_character_def *options, bool crouched) {
    const float head = options->float_height + 2 * (options->radius + options->half_height);
    const float lost = crouched ? 0.5f * head * (1 - options->crouch_height) : 0;
    return (rtk_shape){
        .kind = RTK_SHAPE_CAPSULE, .radius = options->radius, .half_height = float_max(options->half_height - lost, 0)};
}

static rtk_result adopt_character(rtk_entity_def *def, assets *store, rtk_error *error) {
    const char *subject = subject_name(def->name);
    rtk_character_def own;
    if (controller_take_character(&own, def->character, subject, error)) return RTK_INVALID;
    if (def->body == RTK_BODY_STATIC || def->body == RTK_BODY_KINEMATIC)
        return error_set(error, RTK_INVALID, "%s: body is %s, which a character can't move; make it dynamic", subject,
                         def->body == RTK_BODY_STATIC ? "static" : "kinematic");
    def->shape = character_capsule(&own, false);
    def->locks |= RTK_LOCK_TURNING;
    def->friction = def->linear_damping = 0;
    def->character = assets_add_options(store, &own, sizeof own);
    return def->character ? RTK_OK : assets_refusal(store->options.count, "controller options", error);
}

/* The corners of the box that holds the shape. */
static void find_bounds(const rtk_shape *shape, rtk_vec3 *low, rtk_vec3 *high) {
    const float cap = shape->kind == RTK_SHAPE_CYLINDER ? 0 : shape->radius;
    *high = shape->kind == RTK_SHAPE_BOX ? vec3_scale(shape->size, 0.5f)
                                         : vec3(shape->radius, cap + shape->half_height, shape->radius);
    *low = vec3_scale(*high, -1);
    if ((shape->kind != RTK_SHAPE_HULL && shape->kind != RTK_SHAPE_MESH) || !shape->mesh || !shape->mesh->vertices)
        return;
    for (uint32_t i = 0; i < shape->mesh->vertex_count; i++) {
        const rtk_vec3 at = shape->mesh->vertices[i];
        *low = i ? vec3_least(*low, at) : at;
        *high = i ? vec3_most(*high, at) : at;
    }
}

static void place_four_wheels(rtk_vehicle_def *own, const rtk_shape *chassis) {
    rtk_vec3 low, high;
    find_bounds(chassis, &low, &high);
    const float overhang = (high.z - low.z) * 0.18f, height = low.y + own->wheel_radius * 0.6f;
    own->wheel_count = 4;
    for (int i = 0; i < 4; i++) {
        const bool front = i < 2;
        const rtk_vec3 position = {i % 2 ? high.x : low.x, height, front ? low.z + overhang : high.z - overhang};
        own->wheels[i] = (rtk_wheel_def){position, front ? 1 : 0, 1, front ? 0 : 1};
    }
}

rtk_result controller_check_vehicle(const rtk_vehicle_def *options, const char *subject, rtk_error *error) {
    if (options_check(VEHICLE_OPTIONS, options, subject, "vehicle.", error)) return RTK_INVALID;
    for (uint32_t i = 1; i < options->gear_count; i++)
        if (options->gears[i] >= options->gears[i - 1])
            return error_set(error, RTK_INVALID, "%s: vehicle.gears must fall from each ratio to the next", subject);
    return RTK_OK;
}

rtk_result controller_take_vehicle(rtk_vehicle_def *own, const rtk_vehicle_def *given, const rtk_shape *chassis,
                                   const char *subject, rtk_error *error) {
    rtk_vehicle_def_init(own, sizeof *own);
    if (!sized_read(own, given))
        return error_set(error, RTK_INVALID, "%s: vehicle was not filled by rtk_vehicle_def_init", subject);
    if (own->wheel_count == 0) place_four_wheels(own, chassis);
    if (controller_check_vehicle(own, subject, error)) return RTK_INVALID;
    for (uint32_t i = own->wheel_count; i < RTK_MAX_WHEELS; i++) own->wheels[i] = (rtk_wheel_def){0};
    for (uint32_t i = own->gear_count; i < RTK_MAX_GEARS; i++) own->gears[i] = 0;
    return RTK_OK;
}

static rtk_result adopt_vehicle(rtk_entity_def *def, assets *store, rtk_error *error) {
    const char *subject = subject_name(def->name);
    rtk_vehicle_def own;
    if (def->shape.kind == RTK_SHAPE_NONE) def->shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1.8f, 0.6f, 4}};
    if (check_shape(subject, &def->shape, error) ||
        controller_take_vehicle(&own, def->vehicle, &def->shape, subject, error))
        return RTK_INVALID;
    def->vehicle = assets_add_options(store, &own, sizeof own);
    return def->vehicle ? RTK_OK : assets_refusal(store->options.count, "controller options", error);
}

rtk_result controller_def_adopt(rtk_entity_def *def, assets *store, rtk_error *error) {
    if (def->character && def->vehicle)
        return error_set(error, RTK_INVALID, "%s: it has both character and vehicle; give one",
                         subject_name(def->name));
    if (def->character) return adopt_character(def, store, error);
    return def->vehicle ? adopt_vehicle(def, store, error) : RTK_OK;
}

/* On the wire, options are a kind, then each 32-bit word that differs as its index and value, then index 0. */
enum { KIND_NONE, KIND_CHARACTER, KIND_VEHICLE, KIND_WATER, WORD_BYTES = 4 };

/* Returns how many words that kind has. */
static uint32_t init_kind(controller_def *room, uint32_t kind) {
    const rtk_def_kind table = kind == KIND_CHARACTER ? RTK_DEF_CHARACTER
                               : kind == KIND_WATER   ? RTK_DEF_WATER
                                                      : RTK_DEF_VEHICLE;
    const uint32_t size = rtk_def_table(table)->size;
    def_init(table, room, size);
    return size / WORD_BYTES;
}

void controller_def_write(const rtk_entity_def *def, byte_writer *out) {
    const uint32_t kind = def->character ? KIND_CHARACTER : def->vehicle ? KIND_VEHICLE : KIND_WATER;
    const char *given = def->character ? (const char *)def->character
                        : def->vehicle ? (const char *)def->vehicle
                                       : (const char *)def->water;
    controller_def usual;
    write_varint(out, kind);
    for (size_t i = 1, count = init_kind(&usual, kind); i < count; i++) {
        if (memcmp(given + i * WORD_BYTES, (const char *)&usual + i * WORD_BYTES, WORD_BYTES) == 0) continue;
        uint32_t word;
        memcpy(&word, given + i * WORD_BYTES, sizeof word);
        write_varint(out, i);
        write_u32(out, word);
    }
    write_varint(out, 0);
}

void controller_def_read(rtk_entity_def *def, controller_def *room, byte_reader *in) {
    const uint32_t kind = read_count(in, KIND_WATER), count = init_kind(room, kind);
    if (kind == KIND_CHARACTER) def->character = &room->character;
    if (kind == KIND_VEHICLE) def->vehicle = &room->vehicle;
    if (kind == KIND_WATER) def->water = &room->water;
    for (size_t index = read_count(in, count - 1); index && !in->failed; index = read_count(in, count - 1)) {
        const uint32_t word = read_u32(in);
        memcpy((char *)room + index * WORD_BYTES, &word, sizeof word);
    }
}

/* The options of characters and vehicles. */
#include "world/controller_def.h"

#include "base/error.h"
#include "base/vector.h"
#include "world/ranges.h"

typedef struct option {
    const char *name;
    size_t offset;
    float usual, low, high;
} option;

#define CHARACTER(name) "character." #name, offsetof(rtk_character_def, name)
#define VEHICLE(name) "vehicle." #name, offsetof(rtk_vehicle_def, name)

static const option CHARACTER_OPTIONS[] = {
    {CHARACTER(radius), 0.3f, 0.01f, 100},
    {CHARACTER(half_height), 0.3f, 0, 100},
    {CHARACTER(float_height), 0.2f, 0.01f, 100},
    {CHARACTER(step_height), 0.3f, 0.01f, 100},
    {CHARACTER(probe_width), 0.9f, 0, 0.95f},
    {CHARACTER(spring_hz), 8, 1, 100},
    {CHARACTER(walk_speed), 2, 0, 200},
    {CHARACTER(run_speed), 5, 0, 200},
    {CHARACTER(accelerate_seconds), 0.35f, 0.001f, 60},
    {CHARACTER(air_control), 0.1f, 0, 1},
    {CHARACTER(turn_speed_deg), 720, 0, 100000},
    {CHARACTER(jump_speed), 5, 0, 200},
    {CHARACTER(jump_seconds), 0.1f, 0, 10},
    {CHARACTER(fall_gravity), 3, 0, 100},
    {CHARACTER(max_fall_speed), 20, 0.1f, 400},
    {CHARACTER(max_slope_deg), 50, 1, 85},
    {CHARACTER(upright_seconds), 0.4f, 0.001f, 60},
    {CHARACTER(grip), 1.5f, 0, 1000},
};

static const option VEHICLE_OPTIONS[] = {
    {VEHICLE(wheel_radius), 0.35f, 0.01f, 100},
    {VEHICLE(suspension_length), 0.3f, 0.01f, 100},
    {VEHICLE(suspension_hz), 1.8f, 0.1f, 30},
    {VEHICLE(suspension_damping), 0.6f, 0, 10},
    {VEHICLE(grip), 1.3f, 0, 100},
    {VEHICLE(slip_angle_deg), 6, 0, 45},
    {VEHICLE(body_roll), 0.3f, 0, 1},
    {VEHICLE(acceleration), 9, 0, 1000},
    {VEHICLE(top_speed), 40, 0.1f, 400},
    {VEHICLE(shift_seconds), 0.15f, 0, 10},
    {VEHICLE(braking), 12, 0, 1000},
    {VEHICLE(rolling_drag), 0.6f, 0, 1000},
    {VEHICLE(max_steer_deg), 32, 0, 80},
    {VEHICLE(steer_seconds), 0.15f, 0.001f, 10},
};

const char *controller_option(bool of_vehicle, size_t index, size_t *offset) {
    if (index >= (of_vehicle ? COUNT_OF(VEHICLE_OPTIONS) : COUNT_OF(CHARACTER_OPTIONS))) return NULL;
    const option *found = &(of_vehicle ? VEHICLE_OPTIONS : CHARACTER_OPTIONS)[index];
    *offset = found->offset;
    return found->name;
}

static void set_defaults(void *def, const option *options, size_t count) {
    for (size_t i = 0; i < count; i++) memcpy((char *)def + options[i].offset, &options[i].usual, sizeof(float));
}

void rtk_character_def_init(rtk_character_def *def, size_t size) {
    rtk_character_def defaults = {0};
    set_defaults(&defaults, CHARACTER_OPTIONS, COUNT_OF(CHARACTER_OPTIONS));
    sized_write(def, size, &defaults, sizeof defaults);
}

void rtk_vehicle_def_init(rtk_vehicle_def *def, size_t size) {
    rtk_vehicle_def defaults = {
        .engine_curve = {0.7f, 0.9f, 1, 1, 0.8f}, .gear_count = 5, .gears = {3.2f, 2.2f, 1.6f, 1.25f, 1}};
    set_defaults(&defaults, VEHICLE_OPTIONS, COUNT_OF(VEHICLE_OPTIONS));
    sized_write(def, size, &defaults, sizeof defaults);
}

static rtk_result check_listed(const char *subject, const void *def, const option *options, size_t count,
                               rtk_error *error) {
    for (const option *each = options; each < options + count; each++) {
        float value;
        memcpy(&value, (const char *)def + each->offset, sizeof value);
        if (check_number(subject, each->name, value, each->low, each->high, error)) return RTK_INVALID;
    }
    return RTK_OK;
}

static rtk_result adopt_character(rtk_entity_def *def, assets *store, rtk_error *error) {
    const char *subject = subject_name(def->name);
    rtk_character_def own;
    rtk_character_def_init(&own, sizeof own);
    if (!sized_read(&own, def->character))
        return error_set(error, RTK_INVALID, "%s: character was not filled by rtk_character_def_init", subject);
    if (check_listed(subject, &own, CHARACTER_OPTIONS, COUNT_OF(CHARACTER_OPTIONS), error)) return RTK_INVALID;
    if (def->body == RTK_BODY_STATIC || def->body == RTK_BODY_KINEMATIC)
        return error_set(error, RTK_INVALID, "%s: body is %s, which a character can't move; make it dynamic", subject,
                         def->body == RTK_BODY_STATIC ? "static" : "kinematic");
    /* The capsule meets a higher step before the probe does. The margin is for rounding. */
    const float highest_step = own.float_height + 0.5f * own.radius;
    if (own.step_height > highest_step * 1.0001f)
        return error_set(error, RTK_INVALID,
                         "%s: character.step_height is %g; use at most %g, which is float_height plus half of radius",
                         subject, (double)own.step_height, (double)highest_step);
    def->shape = (rtk_shape){.kind = RTK_SHAPE_CAPSULE, .radius = own.radius, .half_height = own.half_height};
    def->locks |= RTK_LOCK_TURNING;
    def->friction = def->linear_damping = 0;
    def->character = assets_add_options(store, &own, sizeof own);
    return def->character ? RTK_OK : assets_refusal(store->options.count, "controller options", error);
}

/* The corners of the box that holds the shape. */
static void find_bounds(const rtk_shape *shape, rtk_vec3 *low, rtk_vec3 *high) {
    *high = shape->kind == RTK_SHAPE_BOX ? vec3_scale(shape->size, 0.5f)
                                         : vec3(shape->radius, shape->radius + shape->half_height, shape->radius);
    *low = vec3_scale(*high, -1);
    if (shape->kind < RTK_SHAPE_HULL || !shape->mesh || !shape->mesh->vertices) return;
    for (uint32_t i = 0; i < shape->mesh->vertex_count; i++) {
        const rtk_vec3 at = shape->mesh->vertices[i];
        *low = i ? vec3(float_min(low->x, at.x), float_min(low->y, at.y), float_min(low->z, at.z)) : at;
        *high = i ? vec3(float_max(high->x, at.x), float_max(high->y, at.y), float_max(high->z, at.z)) : at;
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

static rtk_result check_wheels(const char *subject, rtk_vehicle_def *own, rtk_error *error) {
    if (check_number(subject, "the count of vehicle.wheels", (float)own->wheel_count, 1, RTK_MAX_WHEELS, error))
        return RTK_INVALID;
    for (uint32_t i = 0; i < RTK_MAX_WHEELS; i++) {
        rtk_wheel_def *wheel = &own->wheels[i];
        if (i >= own->wheel_count) *wheel = (rtk_wheel_def){0};
        if (check_vector(subject, "vehicle.wheels.position", wheel->position, -1000, 1000, error) ||
            check_number(subject, "vehicle.wheels.steer", wheel->steer, -1, 1, error) ||
            check_number(subject, "vehicle.wheels.drive", wheel->drive, 0, 1, error) ||
            check_number(subject, "vehicle.wheels.handbrake", wheel->handbrake, 0, 1, error))
            return RTK_INVALID;
    }
    return RTK_OK;
}

static rtk_result check_engine(const char *subject, rtk_vehicle_def *own, rtk_error *error) {
    for (int i = 0; i < RTK_ENGINE_CURVE_POINTS; i++)
        if (check_number(subject, "vehicle.engine_curve", own->engine_curve[i], 0, 10, error)) return RTK_INVALID;
    if (check_number(subject, "the count of vehicle.gears", (float)own->gear_count, 1, RTK_MAX_GEARS, error))
        return RTK_INVALID;
    for (uint32_t i = own->gear_count; i < RTK_MAX_GEARS; i++) own->gears[i] = 0;
    for (uint32_t i = 0; i < own->gear_count; i++) {
        if (check_number(subject, "vehicle.gears", own->gears[i], 0.01f, 100, error)) return RTK_INVALID;
        if (i && own->gears[i] >= own->gears[i - 1])
            return error_set(error, RTK_INVALID, "%s: vehicle.gears must fall from each ratio to the next", subject);
    }
    return RTK_OK;
}

static rtk_result adopt_vehicle(rtk_entity_def *def, assets *store, rtk_error *error) {
    const char *subject = subject_name(def->name);
    rtk_vehicle_def own;
    rtk_vehicle_def_init(&own, sizeof own);
    if (!sized_read(&own, def->vehicle))
        return error_set(error, RTK_INVALID, "%s: vehicle was not filled by rtk_vehicle_def_init", subject);
    if (def->shape.kind == RTK_SHAPE_NONE) def->shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1.8f, 0.6f, 4}};
    if (check_shape(subject, &def->shape, error) ||
        check_listed(subject, &own, VEHICLE_OPTIONS, COUNT_OF(VEHICLE_OPTIONS), error))
        return RTK_INVALID;
    if (own.wheel_count == 0) place_four_wheels(&own, &def->shape);
    if (check_wheels(subject, &own, error) || check_engine(subject, &own, error)) return RTK_INVALID;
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
enum { KIND_NONE, KIND_CHARACTER, KIND_VEHICLE, WORD_BYTES = 4 };

/* Returns how many words that kind has. */
static uint32_t init_kind(controller_def *room, uint32_t kind) {
    if (kind == KIND_CHARACTER)
        rtk_character_def_init(&room->character, sizeof room->character);
    else
        rtk_vehicle_def_init(&room->vehicle, sizeof room->vehicle);
    return (uint32_t)(kind == KIND_CHARACTER ? sizeof room->character : sizeof room->vehicle) / WORD_BYTES;
}

void controller_def_write(const rtk_character_def *character, const rtk_vehicle_def *vehicle, byte_writer *out) {
    const uint32_t kind = character ? KIND_CHARACTER : KIND_VEHICLE;
    const char *given = character ? (const char *)character : (const char *)vehicle;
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
    const uint32_t kind = read_count(in, KIND_VEHICLE), count = init_kind(room, kind);
    if (kind == KIND_CHARACTER) def->character = &room->character;
    if (kind == KIND_VEHICLE) def->vehicle = &room->vehicle;
    for (size_t index = read_count(in, count - 1); index && !in->failed; index = read_count(in, count - 1)) {
        const uint32_t word = read_u32(in);
        memcpy((char *)room + index * WORD_BYTES, &word, sizeof word);
    }
}

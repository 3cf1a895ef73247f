/* A client's hello and the server's welcome. */
#include "session/greeting.h"

#include "base/error.h"
#include "world/knobs.h"
#include "world/scene.h"

/* Other flags, and bytes after the last field, are left to later releases. */
enum {
    HELLO_PREDICTS = 1,
    HELLO_ADOPTS = 2,
    HELLO_HAS_PHYSICS = 4,
    HELLO_HAS_TOKEN = 8,
    HELLO_HAS_FIELD_SUMS = 16,
    HELLO_HAS_FILES = 32
};
enum { WELCOME_HAS_PHYSICS = 1 };

static void write_simulation(const rtk_peer_def *def, byte_writer *out) {
    write_varint(out, def->tick_rate);
    write_vec3(out, def->gravity);
    write_f32(out, def->sleep_speed);
    write_f32(out, def->sleep_seconds);
}

static void read_simulation(rtk_peer_def *def, byte_reader *in) {
    def->tick_rate = read_count(in, UINT32_MAX);
    def->gravity = read_vec3(in);
    def->sleep_speed = read_f32(in);
    def->sleep_seconds = read_f32(in);
}

static rtk_result compare_simulation(const rtk_peer_def *ours, const rtk_peer_def *theirs, rtk_error *error) {
    const struct {
        const char *name;
        float ours, theirs;
    } settings[] = {{"tick rate (tick_rate)", (float)ours->tick_rate, (float)theirs->tick_rate},
                    {"gravity along x", ours->gravity.x, theirs->gravity.x},
                    {"gravity along y", ours->gravity.y, theirs->gravity.y},
                    {"gravity along z", ours->gravity.z, theirs->gravity.z},
                    {"sleep_speed", ours->sleep_speed, theirs->sleep_speed},
                    {"sleep_seconds", ours->sleep_seconds, theirs->sleep_seconds}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].ours != settings[i].theirs)
            return error_set(error, RTK_MISMATCH, "the %s differs: it is %g on the server, and %g on the client",
                             settings[i].name, (double)settings[i].ours, (double)settings[i].theirs);
    return RTK_OK;
}

void hello_write(const rtk_peer_def *def, const shared_files *files, const char *token, byte_writer *out) {
    write_u8(out, (def->predicts ? HELLO_PREDICTS : 0U) |
                      (def->adopts ? HELLO_ADOPTS : HELLO_HAS_FIELD_SUMS | HELLO_HAS_FILES) |
                      (def->physics ? HELLO_HAS_PHYSICS : 0U) | (token[0] ? HELLO_HAS_TOKEN : 0U));
    if (token[0]) write_text(out, token);
    if (def->adopts) return;
    write_simulation(def, out);
    schema_write(def->schema, out);
    scene_write_digest(def->scene, out);
    shared_files_write(files, out);
}

rtk_result hello_read(const rtk_peer_def *def, const shared_files *files, const rtk_scene *first_scene, byte_reader *in,
                      hello *said, rtk_error *error) {
    const uint8_t flags = read_u8(in);
    *said = (hello){
        .predicts = flags & HELLO_PREDICTS, .adopts = flags & HELLO_ADOPTS, .has_physics = flags & HELLO_HAS_PHYSICS};
    if (flags & HELLO_HAS_TOKEN) {
        said->token_size = read_count(in, RTK_MAX_TOKEN);
        said->token = read_bytes(in, said->token_size);
        in->failed |= said->token && memchr(said->token, 0, said->token_size);
    }
    rtk_peer_def theirs = *def;
    if (!said->adopts) read_simulation(&theirs, in);
    if (in->failed) return error_set(error, RTK_INVALID, "the client's greeting is malformed");
    if (said->adopts) return RTK_OK;

    rtk_schema *schema = NULL;
    rtk_result result = compare_simulation(def, &theirs, error);
    if (result == RTK_OK) result = schema_read(def->allocator, in, &schema, error);
    if (result == RTK_OK) result = schema_compare(def->schema, schema, error);
    rtk_schema_destroy(schema);
    if (result == RTK_OK) result = scene_compare_digest(first_scene, in, flags & HELLO_HAS_FIELD_SUMS, error);
    if (result == RTK_OK && flags & HELLO_HAS_FILES) result = shared_files_compare(files, in, error);
    return result;
}

void welcome_write(const rtk_peer_def *def, const welcome *terms, bool with_schema, byte_writer *out) {
    write_varint(out, terms->id);
    write_varint(out, terms->tick);
    write_u8(out, terms->has_physics ? WELCOME_HAS_PHYSICS : 0U);
    write_u64(out, def->seed);
    write_varint(out, def->send_rate);
    write_f32(out, def->position_step);
    write_f32(out, def->rotation_error_deg);
    write_f32(out, def->input_hold_seconds);
    write_f32(out, def->max_rewind_seconds);
    knobs_write(def->forecast, out);
    if (!with_schema) return;
    write_simulation(def, out);
    schema_write(def->schema, out);
}

rtk_result welcome_read(rtk_peer_def *def, byte_reader *in, welcome *terms, rtk_schema **schema, rtk_error *error) {
    rtk_peer_def given = *def, checked;
    terms->id = read_count(in, UINT32_MAX - 1);
    given.first_tick = terms->tick = read_varint(in);
    terms->has_physics = read_u8(in) & WELCOME_HAS_PHYSICS;
    given.seed = read_u64(in);
    given.send_rate = read_count(in, UINT32_MAX);
    given.position_step = read_f32(in);
    given.rotation_error_deg = read_f32(in);
    given.input_hold_seconds = read_f32(in);
    given.max_rewind_seconds = read_f32(in);
    terms->forecast = knobs_read(in);
    if (def->adopts) read_simulation(&given, in);
    if (in->failed || terms->id == 0) return error_set(error, RTK_INVALID, "the server's welcome is malformed");
    rtk_result result = peer_def_read(&checked, &given, error);
    if (result == RTK_OK && def->adopts) result = schema_read(def->allocator, in, schema, error);
    if (result != RTK_OK) return result;
    checked.first_tick = def->first_tick;
    *def = checked;
    return RTK_OK;
}

/* A client's hello and the server's welcome. */
#include "session/greeting.h"

#include "base/error.h"
#include "options/option.h"
#include "world/scene.h"

/* Other flags, and bytes after the last field, are left to later releases. */
enum {
    HELLO_PREDICTS = 1,
    HELLO_ADOPTS = 2,
    HELLO_HAS_PHYSICS = 4,
    HELLO_HAS_TOKEN = 8,
    HELLO_HAS_FIELD_SUMS = 16,
    HELLO_HAS_FILES = 32,
    HELLO_REJOINS = 64
};
enum { WELCOME_HAS_PHYSICS = 1 };

static rtk_result compare_simulation(const rtk_peer_def *ours, const rtk_peer_def *theirs, rtk_error *error) {
    for (const rtk_option *row = PEER_OPTIONS; row->name; row++) {
        const uint32_t count = row->flags & RTK_OPTION_MUST_MATCH ? rtk_option_count(row, ours) : 0;
        for (uint32_t i = 0; i < count; i++) {
            const double on_server = rtk_option_get(row, ours, i), on_client = rtk_option_get(row, theirs, i);
            if (on_server == on_client) continue;
            const char *name = row->offset == offsetof(rtk_peer_def, tick_rate) ? "tick rate (tick_rate)" : row->name;
            return error_set(error, RTK_MISMATCH, "the %s%s%.*s differs: it is %g on the server, and %g on the client",
                             name, count > 1 ? " along " : "", count > 1, &"xyzw"[i], on_server, on_client);
        }
    }
    return RTK_OK;
}

void hello_write(const rtk_peer_def *def, const shared_files *files, const char *token, byte_writer *out) {
    write_u8(out, (def->predicts ? HELLO_PREDICTS : 0U) |
                      (def->adopts ? HELLO_ADOPTS : HELLO_HAS_FIELD_SUMS | HELLO_HAS_FILES) |
                      (def->physics ? HELLO_HAS_PHYSICS : 0U) | (token[0] ? HELLO_HAS_TOKEN : 0U) |
                      (def->rejoin_seconds > 0 ? HELLO_REJOINS : 0U));
    if (token[0]) write_text(out, token);
    if (def->adopts) return;
    options_write(PEER_OPTIONS, RTK_OPTION_MUST_MATCH, def, out);
    schema_write(def->schema, out);
    scene_write_digest(def->scene, out);
    shared_files_write(files, out);
}

rtk_result hello_read(const rtk_peer_def *def, const shared_files *files, const rtk_scene *first_scene, byte_reader *in,
                      hello *said, rtk_error *error) {
    const uint8_t flags = read_u8(in);
    *said = (hello){.predicts = flags & HELLO_PREDICTS,
                    .adopts = flags & HELLO_ADOPTS,
                    .has_physics = flags & HELLO_HAS_PHYSICS,
                    .rejoins = flags & HELLO_REJOINS};
    if (flags & HELLO_HAS_TOKEN) {
        said->token_size = read_count(in, RTK_MAX_TOKEN);
        said->token = read_bytes(in, said->token_size);
        in->failed |= said->token && memchr(said->token, 0, said->token_size);
    }
    rtk_peer_def theirs = *def;
    if (!said->adopts) options_read(PEER_OPTIONS, RTK_OPTION_MUST_MATCH, &theirs, in);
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
    options_write(PEER_OPTIONS, RTK_OPTION_FROM_SERVER, def, out);
    options_write(FORECAST_OPTIONS, 0, def->forecast, out);
    if (!with_schema) return;
    options_write(PEER_OPTIONS, RTK_OPTION_MUST_MATCH, def, out);
    schema_write(def->schema, out);
}

rtk_result welcome_read(rtk_peer_def *def, byte_reader *in, welcome *terms, rtk_schema **schema, rtk_error *error) {
    rtk_peer_def given = *def, checked;
    terms->id = read_count(in, UINT32_MAX - 1);
    given.first_tick = terms->tick = read_varint(in);
    terms->has_physics = read_u8(in) & WELCOME_HAS_PHYSICS;
    options_read(PEER_OPTIONS, RTK_OPTION_FROM_SERVER, &given, in);
    terms->forecast = (rtk_forecast_def){.size = sizeof terms->forecast};
    options_read(FORECAST_OPTIONS, 0, &terms->forecast, in);
    if (def->adopts) options_read(PEER_OPTIONS, RTK_OPTION_MUST_MATCH, &given, in);
    if (in->failed || terms->id == 0) return error_set(error, RTK_INVALID, "the server's welcome is malformed");
    rtk_result result = peer_def_read(&checked, &given, error);
    if (result == RTK_OK && def->adopts) result = schema_read(def->allocator, in, schema, error);
    if (result != RTK_OK) return result;
    checked.first_tick = def->first_tick;
    *def = checked;
    return RTK_OK;
}

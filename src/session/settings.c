/* A peer's options: their defaults and limits. */
#include "session/settings.h"

#include "base/error.h"
#include "world/scene.h"

void rtk_peer_def_init(rtk_peer_def *def, size_t size) {
    const rtk_peer_def defaults = {.game_id = "retick",
                                   .tick_rate = 64,
                                   .gravity = {0, -9.81f, 0},
                                   .sleep_speed = 0.03f,
                                   .sleep_seconds = 0.5f,
                                   .max_clients = 32,
                                   .max_kbps = 512,
                                   .position_step = 1.0f / 512,
                                   .rotation_error_deg = 0.55f,
                                   .max_predicted = 256,
                                   .predict_distance = 1,
                                   .release_distance = 1.5f,
                                   .input_hold_seconds = 0.25f,
                                   .interest_margin = 0.1f,
                                   .predicts = true,
                                   .position_tolerance = 0.01f,
                                   .rotation_tolerance = 0.01f,
                                   .correction_half_life = 0.06f,
                                   .snap_distance = 4,
                                   .view_blend_seconds = 0.5f,
                                   .history_seconds = 2,
                                   .max_replay_work = 2048,
                                   .max_ticks_per_frame = 16,
                                   .timeout_seconds = 10,
                                   .max_entities = 65536,
                                   .max_message_bytes = 1 << 20,
                                   .max_backlog_bytes = 8 << 20,
                                   .max_messages_per_second = 1000,
                                   .max_rewind_seconds = 0.5f,
                                   .max_events = 65536};
    sized_write(def, size, &defaults, sizeof defaults);
}

typedef struct limit {
    const char *name;
    double value, low, high;
} limit;

#define LIMIT(option, low, high)                                                                                       \
    { #option, (double)def->option, low, high }

static rtk_result check_limits(const rtk_peer_def *def, rtk_error *error) {
    const limit limits[] = {LIMIT(role, RTK_CLIENT, RTK_HOST),
                            LIMIT(tick_rate, 1, 1000),
                            LIMIT(send_rate, 1, def->tick_rate),
                            LIMIT(gravity.x, -1e4, 1e4),
                            LIMIT(gravity.y, -1e4, 1e4),
                            LIMIT(gravity.z, -1e4, 1e4),
                            LIMIT(sleep_speed, 0, 100),
                            LIMIT(sleep_seconds, 0, 60),
                            LIMIT(max_clients, 1, 1024),
                            LIMIT(max_kbps, def->max_kbps ? 16 : 0, 1e7),
                            LIMIT(position_step, 0x1p-16, 16),
                            LIMIT(rotation_error_deg, 0x1p-7, 45),
                            LIMIT(max_predicted, 1, 1024),
                            LIMIT(predict_distance, 0, 1e6),
                            LIMIT(release_distance, (double)def->predict_distance, 1e6),
                            LIMIT(input_hold_seconds, 0, 60),
                            LIMIT(interest_radius, 0, 1e6),
                            LIMIT(interest_margin, 0, 10),
                            LIMIT(input_delay_ticks, 0, 60),
                            LIMIT(position_tolerance, 0, 1e3),
                            LIMIT(rotation_tolerance, 0, 1e3),
                            LIMIT(correction_half_life, 0, 10),
                            LIMIT(snap_distance, 0, 1e6),
                            LIMIT(view_blend_seconds, 0, 10),
                            LIMIT(history_seconds, 0.25, 10),
                            LIMIT(max_replay_work, 1, UINT32_MAX),
                            LIMIT(max_ticks_per_frame, 1, 1e4),
                            LIMIT(timeout_seconds, 0.0625, 1e6),
                            LIMIT(max_entities, 1, REF_MAX_ORDINALS),
                            LIMIT(max_message_bytes, 1, 1 << 27),
                            LIMIT(max_backlog_bytes, 65536, 1 << 28),
                            LIMIT(max_messages_per_second, 16, UINT32_MAX),
                            LIMIT(max_events, 16, 1 << 24),
                            LIMIT(max_rewind_seconds, 0, 2),
                            LIMIT(first_tick, 0, 0x1p62)};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        const limit *each = &limits[i];
        if (!(each->value >= each->low && each->value <= each->high))
            return error_set(error, RTK_INVALID, "%s is %.10g; use %.10g to %.10g", each->name, each->value, each->low,
                             each->high);
    }
    return RTK_OK;
}

rtk_result peer_def_read(rtk_peer_def *def, const rtk_peer_def *given, rtk_error *error) {
    rtk_peer_def_init(def, sizeof *def);
    if (!sized_read(def, given))
        return error_set(error, RTK_INVALID, "the peer def was not filled by rtk_peer_def_init");
    if (def->send_rate == 0) def->send_rate = def->tick_rate > 1 ? def->tick_rate / 2 : 1;
    const rtk_result result = check_limits(def, error);
    if (result != RTK_OK) return result;
    if (!def->game_id || strlen(def->game_id) >= GAME_ID_BYTES)
        return error_set(error, RTK_INVALID, "game_id must be text of at most %d bytes", GAME_ID_BYTES - 1);
    if (def->role == RTK_CLIENT && !def->transport) return error_set(error, RTK_INVALID, "a client needs a transport");
    if (def->scene && !def->schema) def->schema = (rtk_schema *)def->scene->schema;
    if (def->scene && def->scene->schema != def->schema)
        return error_set(error, RTK_INVALID, "the scene was made with another schema than the peer's");
    if (def->player && strlen(def->player) > RTK_MAX_NAME)
        return error_set(error, RTK_INVALID, "player is too long to be a prefab's name");
    if (def->role != RTK_CLIENT && def->player && !scene_prefab(def->scene, def->player))
        return error_set(error, RTK_NOT_FOUND, "player is %s, but the scene has no such prefab", def->player);
    return RTK_OK;
}

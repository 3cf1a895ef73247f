/* Takes a caller's peer def, and checks the rules between its options. Its table is in options/peer_tables.c. */
#include "session/settings.h"

#include "base/error.h"
#include "options/option.h"
#include "world/scene.h"

_Static_assert((int)MAX_ENTITIES == (int)REF_MAX_ORDINALS, "each entity needs an ordinal");

void rtk_peer_def_init(rtk_peer_def *def, size_t size) { def_init(RTK_DEF_PEER, def, size); }

/* Each option's own range, and then the ranges that depend on a value. */
static rtk_result check_limits(const rtk_peer_def *def, rtk_error *error) {
    if (options_check(PEER_OPTIONS, def, NULL, "", error)) return RTK_INVALID;
    if (def->send_rate > def->tick_rate)
        return error_set(error, RTK_INVALID, "send_rate is %u; use 1 to %u, or 0 for half the tick rate",
                         def->send_rate, def->tick_rate);
    if (def->release_distance < def->predict_distance)
        return error_set(error, RTK_INVALID, "release_distance is %g, below predict_distance; use %g or more",
                         (double)def->release_distance, (double)def->predict_distance);
    return RTK_OK;
}

static rtk_result check_workers(const rtk_workers *given, rtk_error *error) {
    rtk_workers workers = {.size = sizeof workers};
    if (!sized_read(&workers, given))
        return error_set(error, RTK_INVALID, "the workers' size is not set; use sizeof(rtk_workers)");
    if (!workers.enqueue_task || !workers.finish_task)
        return error_set(error, RTK_INVALID, "the workers' %s is null; give both functions",
                         workers.enqueue_task ? "finish_task" : "enqueue_task");
    if (workers.count < 1 || workers.count > RTK_MAX_WORKERS)
        return error_set(error, RTK_INVALID, "the count of workers is %u; use 1 to %d", workers.count, RTK_MAX_WORKERS);
    return RTK_OK;
}

rtk_result peer_def_read(rtk_peer_def *def, const rtk_peer_def *given, rtk_error *error) {
    rtk_peer_def_init(def, sizeof *def);
    if (!sized_read(def, given))
        return error_set(error, RTK_INVALID, "the peer def was not filled by rtk_peer_def_init");
    if (def->send_rate == 0) def->send_rate = def->tick_rate > 1 ? def->tick_rate / 2 : 1;
    const rtk_result result = check_limits(def, error);
    if (result != RTK_OK) return result;
    if (def->workers && check_workers(def->workers, error)) return RTK_INVALID;
    if (!def->game_id)
        return error_set(error, RTK_INVALID, "game_id must be text of at most %d bytes", MAX_GAME_ID_BYTES);
    if (def->role == RTK_CLIENT && !def->transport) return error_set(error, RTK_INVALID, "a client needs a transport");
    if (def->scene && !def->schema) def->schema = (rtk_schema *)def->scene->schema;
    if (def->scene && def->scene->schema != def->schema)
        return error_set(error, RTK_INVALID, "the scene was made with another schema than the peer's");
    if (def->role != RTK_CLIENT && def->player && !scene_prefab(def->scene, def->player))
        return error_set(error, RTK_NOT_FOUND, "player is %s, but the scene has no such prefab", def->player);
    return RTK_OK;
}

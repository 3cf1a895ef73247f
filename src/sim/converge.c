/* Whether a client holds its server's state. */
#include "sim/check_world.h"

#include "base/vector.h"
#include "peer/client/client.h"
#include "peer/server/server.h"
#include "replicate/server/secrecy.h"

tolerances wire_precision(const rtk_peer *host, const record *truth, rtk_client_id id) {
    const int32_t bits = record_core_bits(truth);
    const rtk_vec3 at = truth->motion.position;
    /* Far from the origin a float's own spacing is the coarser step. */
    const float spacing = float_max(fabsf(at.x), float_max(fabsf(at.y), fabsf(at.z))) * 0x1p-22f;
    tolerances within = {.position = host->def.position_step + spacing,
                         .rotation = host->def.rotation_error_deg * (float)(PI / 180) * 1.05f,
                         .velocity = HUGE_VALF,
                         .angular_velocity = HUGE_VALF,
                         .owner_fields = record_owner(truth) == id,
                         .exact_fields = true,
                         .ignored_slots = host->world->schema->predictor_slots};
    if (!(bits & CORE_SYNC_SCALE)) within.ignored_slots.builtin |= 1 << SLOT_SCALE;
    if (bits & CORE_NO_SYNC_ROTATION) {
        within.rotation = HUGE_VALF;
        within.ignored_slots.builtin |= 1 << SLOT_PARENT;
    }
    return within;
}

static rtk_result compare(const rtk_peer *host, const rtk_peer *guest, const entity *truth, const entity *copy,
                          rtk_error *error) {
    const rtk_client_id id = guest->world->local_client;
    record_buffer told;
    if (truth) {
        const ref_filter filter =
            secrecy_filter(sender_visibility(server_find_player(host->server, id)->snapshot_sender));
        record_copy(&told.record, truth->state);
        record_redact(&told.record, host->world->schema, &filter);
    }
    const record *expected = truth ? &told.record : NULL, *held = copy ? copy->state : NULL;
    const tolerances within = truth ? wire_precision(host, expected, id) : (tolerances){0};
    const difference found = records_compare(guest->world, held, expected, &within);
    if (found.kind == DIFFERS_NOT) return RTK_OK;
    rtk_rollback words;
    difference_describe(guest->world, found, held, expected, &words);
    return error_set(error, RTK_MISMATCH, "client %u didn't converge: %s.%s is %s, but on the server %s", id,
                     truth  ? entity_label(truth)
                     : copy ? entity_label(copy)
                            : "",
                     words.field, words.predicted, words.server);
}

static const entity *if_it_exists(const entity *subject) { return subject && entity_exists(subject) ? subject : NULL; }

rtk_result converge_check(const rtk_peer *host, const rtk_peer *guest, rtk_error *error) {
    if (guest->client->phase == CLIENT_IDLE) return RTK_OK;
    const player *known = server_find_player(host->server, guest->world->local_client);
    if (guest->client->phase != CLIENT_PLAYING || !guest->client->session.scene_announced || !known ||
        !known->snapshot_sender)
        return error_set(error, RTK_MISMATCH,
                         "a client didn't converge: it is still connecting, or the server has dropped it");

    rtk_result result = RTK_OK;
    FOR_EACH_ENTITY (truth, host->world->entities)
        if (result == RTK_OK && entity_exists(truth) && truth->networked &&
            sender_can_see(known->snapshot_sender, truth))
            result = compare(host, guest, truth, if_it_exists(world_by_ref(guest->world, truth->ref)), error);
    FOR_EACH_ENTITY (copy, guest->world->entities) {
        const entity *truth =
            entity_exists(copy) && copy->networked ? if_it_exists(world_by_ref(host->world, copy->ref)) : NULL;
        if (result == RTK_OK && entity_exists(copy) && copy->networked &&
            !(truth && sender_can_see(known->snapshot_sender, truth)))
            result = compare(host, guest, NULL, copy, error);
    }
    return result;
}

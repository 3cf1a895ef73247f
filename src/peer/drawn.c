/* The public calls on what is drawn, and on what a player saw. */
#include "base/vector.h"
#include "draw/path.h"
#include "ease/ease.h"
#include "peer/client/client.h"
#include "peer/server/server.h"
#include "physics/queries.h"
#include "retick/draw.h"
#include "rewind/lag_compensation.h"
#include "world/overrides.h"

static bool is_drawn(const entity *subject, const void *shown) { return display_shows(shown, subject); }

rtk_iter rtk_drawn(rtk_peer *peer) { return world_iterate(peer->world, is_drawn, &peer->display); }

rtk_result rtk_describe_drawn(rtk_peer *peer, rtk_entity handle, rtk_entity_def *def, size_t size) {
    rtk_world *world = peer->world;
    entity *subject;
    if (world_readable(world, handle, &subject) != RTK_OK) return RTK_NOT_FOUND;
    rtk_entity_def drawn;
    (void)rtk_describe(world, handle, &drawn, sizeof drawn);
    const record *state = span_in_force(path_drawn(&peer->display, subject));
    drawn.visible = !(record_core_bits(state) & CORE_INVISIBLE);
    if (subject->overrides || record_has_overrides(state)) {
        drawn.shape = overrides_shape_in(subject, state, world->schema, &world->assets);
        drawn.model = overrides_model_in(subject, state, world->schema, &world->assets);
    }
    sized_write(def, size, &drawn, sizeof drawn);
    return RTK_OK;
}

rtk_transform rtk_drawn_transform(rtk_peer *peer, rtk_entity handle) {
    const entity *subject = world_entity(peer->world, handle);
    return subject ? display_transform(&peer->display, subject) : transform_identity();
}

rtk_motion rtk_drawn_motion(rtk_peer *peer, rtk_entity handle) {
    const entity *subject = world_entity(peer->world, handle);
    if (!subject) return (rtk_motion){.rotation = quat_identity()};
    const rtk_ease_sample drawn = display_sample(&peer->display, subject);
    return (rtk_motion){drawn.transform.position, drawn.transform.rotation, drawn.velocity, drawn.angular_velocity};
}

uint32_t rtk_drawn_transforms(rtk_peer *peer, rtk_entity *entities, rtk_transform *transforms, uint32_t capacity) {
    uint32_t count = 0;
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it); count++) {
        if (count < capacity && entities) entities[count] = it.entity;
        if (count < capacity && transforms) transforms[count] = rtk_drawn_transform(peer, it.entity);
    }
    return count;
}

static void note_user_data(rtk_world *world, const entity *subject) {
    screen_note_user_data(&world_peer(world)->screen, subject);
}

rtk_result rtk_poll_screen(rtk_peer *peer, const rtk_screen_event **events, uint32_t *count) {
    rtk_world *world = peer->world;
    if (!events || !count) return error_set(&world->error, RTK_INVALID, "rtk_poll_screen: events or count is null");
    *events = NULL;
    *count = 0;
    if (world_allows(world, MAY_CONNECT, "rtk_poll_screen") != RTK_OK) return RTK_NOT_ALLOWED;
    world->user_data_changed = note_user_data;
    if (!screen_poll(&peer->screen, &peer->display) && peer->screen.events.count == 0)
        return error_no_memory(&world->error, "the screen's events");
    *events = peer->screen.events.items;
    *count = peer->screen.events.count;
    return RTK_OK;
}

rtk_result rtk_get_drawn(rtk_peer *peer, rtk_entity handle, rtk_component id, void *data) {
    if (world_allows(peer->world, MAY_QUERY, "rtk_get_drawn") != RTK_OK) return RTK_NOT_ALLOWED;
    entity *subject;
    const component *kind;
    if (world_find_component(peer->world, handle, id, &subject, &kind) != RTK_OK) return RTK_NOT_FOUND;
    display_component(&peer->display, subject, kind, data);
    return RTK_OK;
}

rtk_result rtk_set_easing(rtk_peer *peer, rtk_entity handle, const rtk_easing *easing) {
    entity *subject = NULL;
    if (handle && world_readable(peer->world, handle, &subject) != RTK_OK) return RTK_NOT_FOUND;
    return ease_read(subject ? &entity_display(subject)->easing : &peer->display.easing, easing, &peer->world->error);
}

rtk_view rtk_current_view(rtk_peer *peer, rtk_entity handle) {
    const entity *subject = world_entity(peer->world, handle);
    if (!subject || subject->control == CONTROL_OWN) return RTK_VIEW_PREDICTED;
    /* A carrier may be simulated for its riders' sake, and still be drawn in its own view. */
    if (subject->control == CONTROL_PREDICTED &&
        (entity_display(subject)->delay < 1 || record_view(subject->state) <= RTK_VIEW_PREDICTED))
        return RTK_VIEW_PREDICTED;
    if (subject->control == CONTROL_FORECAST) return RTK_VIEW_FORECAST;
    return record_view(subject->state) == RTK_VIEW_SNAP ? RTK_VIEW_SNAP : RTK_VIEW_INTERPOLATED;
}

bool rtk_server_transform(rtk_peer *peer, rtk_entity handle, rtk_transform *transform) {
    const entity *subject = world_entity(peer->world, handle);
    if (!subject || !subject->received.newest) return false;
    const rtk_schema *schema = peer->world->schema;
    *transform = record_local(version_record(subject->received.newest), schema);
    for (subject = subject->parent; subject; subject = subject->parent) {
        const rtk_transform local =
            record_local(subject->received.newest ? version_record(subject->received.newest) : subject->state, schema);
        *transform = transform_compose(&local, transform);
    }
    return true;
}

rtk_result rtk_cast_as_seen(rtk_world *world, rtk_entity shooter, const rtk_query *query, rtk_hit *hit) {
    const rtk_peer *peer = world_peer(world);
    *hit = (rtk_hit){.fraction = 1};
    entity *subject;
    if (world_readable(world, shooter, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const rtk_client_id owner = record_owner(subject->state);
    const player *firing = peer->server ? server_find_player(peer->server, owner) : NULL;
    const bool is_local = peer->client && owner && owner == world->local_client;
    const input_buffer *inputs = firing ? &firing->inputs : is_local ? &peer->client->inputs : NULL;
    const input_frame *frame = inputs ? input_buffer_at(inputs, world->tick) : NULL;
    if (!frame) return rewind_cast(world, query, &(shot){.shooter = subject}, hit);
    if (!firing || !firing->link)
        return lag_compensated_cast(world, &peer->def, subject, &frame->clocks_seen, NULL, query, hit);
    const remote_viewer remote = {&firing->selection, firing->snapshot_sender,
                                  firing->abilities.predicts && firing->abilities.has_physics};
    return lag_compensated_cast(world, &peer->def, subject, &frame->clocks_seen, &remote, query, hit);
}

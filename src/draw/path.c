/* An entity's path through time. */
#include "draw/path.h"

#include "base/vector.h"
#include "draw/coast.h"
#include "ease/ease.h"

static span in_received(const entity *subject, moment when) {
    const version *from = subject->received.newest, *to = from;
    float along = 0;
    if (record_view(version_record(from)) == RTK_VIEW_SNAP)
        when = (moment){from->tick, 0};
    else
        along = timeline_span(&subject->received, when.tick, when.fraction, &from, &to);
    if (!from) from = to = subject->received.oldest;
    const rtk_tick from_tick = from == to ? 0 : version_span_start(from);
    return (span){version_record(from), version_record(to), along, false, from_tick, to->tick, when};
}

static span in_history(const entity *subject, moment when) {
    const rtk_tick tick = when.tick + 1;
    const version *after = timeline_version_at(&subject->history, tick);
    /* Before its spawn an entity waits at its first pose. */
    if (!after && subject->born > tick) after = subject->history.oldest;
    if (!after) return (span){subject->state, subject->state, .when = when};
    const record *to = version_record(after);
    const record *from = after->tick == tick && after->older ? version_record(after->older) : to;
    if (record_teleports(from) != record_teleports(to)) from = to;
    return (span){from, to, when.fraction, true, when.tick, tick, when};
}

span path_drawn(const display *shown, const entity *subject) {
    const moment when = display_moment(shown, subject);
    const bool from_received = entity_display(subject)->from_received && subject->received.newest;
    return from_received ? in_received(subject, when) : in_history(subject, when);
}

bool path_is_in_history(const entity *subject, moment when) {
    if (!subject->received.newest || subject->control == CONTROL_OWN) return true;
    if (subject->control == CONTROL_FORECAST) return when.tick >= subject->received.newest->tick;
    return subject->control == CONTROL_PREDICTED && when.tick + 1 > entity_display(subject)->history_from;
}

span path_span_at(const display *shown, const entity *subject, moment when) {
    const span drawn = path_drawn(shown, subject);
    if (drawn.when.tick == when.tick && drawn.when.fraction == when.fraction) return drawn;
    return path_is_in_history(subject, when) ? in_history(subject, when) : in_received(subject, when);
}

static rtk_ease_sample sample_of(const record *state, const rtk_schema *schema) {
    return (rtk_ease_sample){record_local(state, schema), state->motion.velocity, state->motion.angular_velocity};
}

rtk_transform transform_blend(const rtk_transform *from, const rtk_transform *to, float along) {
    return (rtk_transform){
        vec3_lerp(from->position, to->position, along),
        quat_equal(from->rotation, to->rotation) ? to->rotation : rtk_quat_slerp(from->rotation, to->rotation, along),
        vec3_lerp(from->scale, to->scale, along)};
}

static bool coasts(const display *shown, const entity *subject, span place, rtk_motion *motion) {
    return !place.eased && place.to != subject->state && !record_has(place.to, SLOT_PARENT) &&
           coast_motion(shown->world, subject, place.when, motion);
}

rtk_transform path_transform(const display *shown, const entity *subject, span place) {
    const rtk_schema *schema = shown->world->schema;
    const rtk_ease_sample before = sample_of(place.from, schema), after = sample_of(place.to, schema);
    if (!place.eased) {
        const rtk_transform between = transform_blend(&before.transform, &after.transform, place.along);
        rtk_motion late;
        return coasts(shown, subject, place, &late) ? (rtk_transform){late.position, late.rotation, between.scale}
                                                    : between;
    }
    if (place.from == place.to && place.to->asleep) return after.transform;

    rtk_easing easing = ease_resolve(&shown->easing, &entity_display(subject)->easing);
    const uint8_t uneased = subject->uneased_tick == place.to_tick ? subject->uneased : 0;
    if (uneased & UNEASED_POSITION) easing.position = RTK_EASE_OFF;
    if (uneased & UNEASED_ROTATION) easing.rotation = RTK_EASE_OFF;
    if (uneased & UNEASED_SCALE) easing.scale = RTK_EASE_OFF;
    /* With no earlier state, as after a spawn or teleport, Hermite would swing about the one pose that there is. */
    if (place.from == place.to && easing.position != RTK_EASE_EXTRAPOLATE) easing.position = RTK_EASE_OFF;
    if (place.from == place.to && easing.rotation != RTK_EASE_EXTRAPOLATE) easing.rotation = RTK_EASE_OFF;
    return rtk_ease(&easing, &before, &after, shown->world->dt, place.along);
}

static rtk_motion velocities(const display *shown, const entity *subject, span place) {
    rtk_motion result = place.to->motion;
    if (coasts(shown, subject, place, &result) || place.from == place.to) return result;
    if (!place.eased) {
        (void)timeline_sample(&subject->received, place.when.tick, place.when.fraction, shown->world->dt, &result);
        /* Two poses tell how the origin moved. */
        if (place.from->detail == DETAIL_POSE || place.to->detail == DETAIL_POSE)
            result.velocity =
                vec3_add(result.velocity, vec3_cross(result.angular_velocity, centre_offset(subject, result.rotation)));
        return result;
    }
    const rtk_easing easing = ease_resolve(&shown->easing, &entity_display(subject)->easing);
    const rtk_motion *before = &place.from->motion;
    if (easing.position == RTK_EASE_INTERPOLATE || easing.position == RTK_EASE_HERMITE)
        result.velocity = vec3_lerp(before->velocity, result.velocity, place.along);
    if (easing.rotation == RTK_EASE_INTERPOLATE || easing.rotation == RTK_EASE_HERMITE)
        result.angular_velocity = vec3_lerp(before->angular_velocity, result.angular_velocity, place.along);
    return result;
}

rtk_ease_sample path_sample(const display *shown, const entity *subject, span place) {
    const rtk_motion moving = velocities(shown, subject, place);
    return (rtk_ease_sample){path_transform(shown, subject, place), moving.velocity, moving.angular_velocity};
}

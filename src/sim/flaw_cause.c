/* The cause of a flaw in the picture. Of all that judges the picture, only this looks behind the public getters. */
#include "sim/flaw_cause.h"

#include "base/vector.h"

static const float NOTICEABLE = 0.01f; /* Metres, or radians. */

static bool is_noticeable(const pose_offset *offset, float weight) {
    return (vec3_length(offset->shift) + vec3_length(offset->turn)) * weight > NOTICEABLE;
}

rtk_flaw_cause flaw_cause_of(const rtk_peer *client, const entity *subject) {
    const display *shown = &client->display;
    const display_state *state = entity_display(subject);
    const version *newest = subject->received.newest;
    const bool corrected = is_noticeable(&state->correction, 1);
    if (subject->control == CONTROL_FORECAST) return RTK_FLAW_CAUSE_FORECAST;
    if (is_noticeable(&state->view_change, display_view_weight(state))) return RTK_FLAW_CAUSE_VIEW_CHANGE;
    if (state->haste != 0 && !corrected) return RTK_FLAW_CAUSE_VIEW_CHANGE;
    if (!state->from_received) return corrected ? RTK_FLAW_CAUSE_CORRECTION : RTK_FLAW_CAUSE_MISPREDICTION;
    const bool ran_out = newest && newest->tick <= display_moment(shown, subject).tick;
    return corrected || ran_out ? RTK_FLAW_CAUSE_LATE_SNAPSHOTS : RTK_FLAW_CAUSE_INTERPOLATION;
}

static bool is_in_the_past(rtk_flaw_cause cause) {
    return cause == RTK_FLAW_CAUSE_INTERPOLATION || cause == RTK_FLAW_CAUSE_LATE_SNAPSHOTS;
}

rtk_flaw_cause flaw_cause_of_pair(rtk_flaw_cause a, rtk_flaw_cause b, bool set_is_full) {
    static const rtk_flaw_cause LIKELIEST_FIRST[] = {RTK_FLAW_CAUSE_VIEW_CHANGE, RTK_FLAW_CAUSE_FORECAST,
                                                     RTK_FLAW_CAUSE_CORRECTION, RTK_FLAW_CAUSE_LATE_SNAPSHOTS};
    const bool changes_view = a == RTK_FLAW_CAUSE_VIEW_CHANGE || b == RTK_FLAW_CAUSE_VIEW_CHANGE;
    if (is_in_the_past(a) != is_in_the_past(b) && !changes_view)
        return set_is_full ? RTK_FLAW_CAUSE_FULL_SET : RTK_FLAW_CAUSE_DIFFERENT_TIMES;
    for (size_t i = 0; i < COUNT_OF(LIKELIEST_FIRST); i++)
        if (a == LIKELIEST_FIRST[i] || b == LIKELIEST_FIRST[i]) return LIKELIEST_FIRST[i];
    return a;
}

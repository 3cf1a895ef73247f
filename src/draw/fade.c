/* Fades out the visible error that a rollback, a change of view or a late snapshot leaves behind. */
#include "base/vector.h"
#include "draw/coast.h"
#include "draw/display.h"

static const float INVISIBLE = 1e-5f;
/* A large change of view takes longer than `view_blend_seconds`, so as to add no more than this share to a body's
 * speed; but no more than so many times as long. */
static const float BLEND_SPEED_SHARE = 0.3f, LONGEST_BLEND = 4;

static void free_numbers(rtk_world *world, number_block *block) {
    pool_give(&world->blocks, block->numbers, block->count * sizeof(float));
    *block = (number_block){0};
}

/* Leaves the block empty when memory runs out, which only loses some smoothing. */
static void reserve_numbers(rtk_world *world, number_block *block, uint64_t components) {
    if (block->components == components) return;
    free_numbers(world, block);
    const uint32_t count = schema_word_count(world->schema, (slot_set){.game = components});
    float *numbers = count ? pool_take(&world->blocks, count * sizeof(float)) : NULL;
    if (numbers) *block = (number_block){memset(numbers, 0, count * sizeof(float)), count, components};
}

void display_snap(display *self, entity *subject) {
    display_state *state = entity_display(subject);
    state->correction = state->view_change = (pose_offset){0};
    free_numbers(self->world, &state->field_offsets);
}

static void start_fading(display *self, entity *subject) {
    display_state *state = entity_display(subject);
    const int32_t teleports = display_teleports(self, subject);
    if (state->teleports != teleports) display_snap(self, subject);
    state->teleports = teleports;
    world_enlist(self->world, ROSTER_FADING, subject);
}

void display_hold(display *self, entity *subject) {
    display_state *state = entity_display(subject);
    if (state->held || !entity_exists(subject) || entity_is_unconfirmed(subject)) return;
    start_fading(self, subject);
    state->held = true;
    state->held_pose = display_sample(self, subject);
    state->held_teleports = state->teleports;
    reserve_numbers(self->world, &state->held_fields, subject->state->game_mask & self->world->schema->smooth_slots);
    if (state->held_fields.numbers) (void)display_numbers(self, subject, state->held_fields.numbers);
}

/* `q` and `-q` are one rotation, but not the same four numbers. */
static void align_rotations(const rtk_schema *schema, number_block *held, const float *numbers) {
    uint32_t first = 0;
    for (slot_set slots = {.game = held->components}; slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const uint32_t at = first + kind->fields.items[i].first_word;
            if (kind->fields.items[i].def.type != RTK_FIELD_QUAT) continue;
            float agreement = 0;
            for (uint32_t part = at; part < at + 4; part++) agreement += held->numbers[part] * numbers[part];
            for (uint32_t part = at; agreement < 0 && part < at + 4; part++) held->numbers[part] = -held->numbers[part];
        }
        first += kind->word_count;
    }
}

static void offset_fields(display *self, entity *subject) {
    display_state *state = entity_display(subject);
    float numbers[RECORD_MAX_WORDS];
    if (!state->held_fields.numbers || display_numbers(self, subject, numbers) != state->held_fields.components) return;
    align_rotations(self->world->schema, &state->held_fields, numbers);
    reserve_numbers(self->world, &state->field_offsets, state->held_fields.components);
    for (uint32_t i = 0; i < state->field_offsets.count; i++) {
        const float offset = state->field_offsets.numbers[i] + state->held_fields.numbers[i] - numbers[i];
        state->field_offsets.numbers[i] = isfinite(offset) ? offset : 0;
    }
}

static void add_offset(pose_offset *offset, const rtk_transform *wanted, const rtk_transform *drawn) {
    offset->shift = vec3_add(offset->shift, vec3_sub(wanted->position, drawn->position));
    const rtk_vec3 factor = vec3_mul(vec3_add(vec3_one(), offset->stretch), vec3_div(wanted->scale, drawn->scale));
    if (vec3_is_finite(factor)) offset->stretch = vec3_sub(factor, vec3_one());
    if (quat_equal(wanted->rotation, drawn->rotation)) return;
    const rtk_quat further = quat_mul(wanted->rotation, quat_inverse(drawn->rotation));
    offset->turn = rtk_quat_to_vector(quat_normalize(quat_mul(further, rtk_quat_from_vector(offset->turn))));
}

static void correct(display *self, entity *subject, const rtk_ease_sample *wanted) {
    pose_offset *offset = &entity_display(subject)->correction;
    /* The pose comes first, since a child's velocity depends on where it is drawn. */
    const rtk_transform placed = display_transform(self, subject);
    add_offset(offset, &wanted->transform, &placed);
    const rtk_ease_sample drawn = display_sample(self, subject);
    offset->velocity = vec3_add(offset->velocity, vec3_sub(wanted->velocity, drawn.velocity));
    offset->angular_velocity =
        vec3_add(offset->angular_velocity, vec3_sub(wanted->angular_velocity, drawn.angular_velocity));
}

/* All that is left of the old offsets starts over as one. */
static void change_view(display *self, entity *subject, const rtk_ease_sample *wanted) {
    display_state *state = entity_display(subject);
    state->correction = state->view_change = (pose_offset){0};
    const rtk_transform placed = display_transform(self, subject);
    add_offset(&state->view_change, &wanted->transform, &placed);
    /* The blend is quickest halfway, at one and a half times its mean speed. */
    const float spare_speed = BLEND_SPEED_SHARE * float_max(vec3_length(wanted->velocity), 1);
    state->view_change_left = state->view_change_seconds =
        float_clamp(1.5f * vec3_length(state->view_change.shift) / spare_speed, self->view_blend_seconds,
                    LONGEST_BLEND * self->view_blend_seconds);
}

void display_release_one(display *self, entity *subject, bool is_correction) {
    display_state *state = entity_display(subject);
    if (!state->held) return;
    state->held = false;
    start_fading(self, subject);
    if (entity_exists(subject) && state->held_teleports == state->teleports) {
        (is_correction ? correct : change_view)(self, subject, &state->held_pose);
        offset_fields(self, subject);
        if (vec3_length(state->correction.shift) > self->snap_distance) display_snap(self, subject);
    }
    free_numbers(self->world, &state->held_fields);
}

/* An entity is drawn under the offsets of its parents and anchors, so those must be in place first. A server can name
 * anchors that form a circle, and then the order doesn't matter. */
static bool must_wait(const display *self, const entity *subject) {
    bool waits = false;
    for (int depth = 0; depth <= 2 * MAX_HIERARCHY_DEPTH; depth++) {
        subject = subject->parent ? subject->parent : world_by_ref(self->world, entity_display(subject)->anchor);
        if (!subject) return waits;
        waits |= entity_display(subject)->held;
    }
    return false;
}

void display_release(display *self) {
    for (bool waiting = true; waiting;) {
        waiting = false;
        FOR_EACH_ENTITY (subject, self->world->rosters[ROSTER_FADING]) {
            /* A game that never draws never ends a fade. */
            if (subject->life == LIFE_RELEASED) display_snap(self, subject);
            if (!entity_display(subject)->held) continue;
            if (must_wait(self, subject))
                waiting = true;
            else
                display_release_one(self, subject, true);
        }
    }
}

void display_catch_up(display *self, entity *subject, bool is_new) {
    display_state *state = entity_display(subject);
    const moment when = display_moment(self, subject);
    const bool on_show = !is_new && state->from_received;
    const rtk_tick heard = coast_heard(subject);
    coast_take_in(self->world, subject, on_show ? &when : NULL,
                  (coast_smoothing){self->half_life_seconds, self->snap_distance});

    /* That has seen to the pose. Scale isn't extrapolated, so it has waited at the last record's. */
    const record *stale = on_show && heard <= when.tick ? timeline_at(&subject->received, heard) : NULL;
    if (!stale || record_has(stale, SLOT_PARENT) || record_view(stale) == RTK_VIEW_SNAP) return;
    const version *from, *to;
    const float along = timeline_span(&subject->received, when.tick, when.fraction, &from, &to);
    const record *current = version_record(from);
    if (record_teleports(current) != record_teleports(stale) || record_has(current, SLOT_PARENT)) return;
    const rtk_schema *schema = self->world->schema;
    rtk_transform was = transform_identity(), now = was;
    was.scale = record_scale(stale, schema);
    now.scale = vec3_lerp(record_scale(current, schema), record_scale(version_record(to), schema), along);
    if (vec3_equal(now.scale, was.scale)) return;
    start_fading(self, subject);
    add_offset(&state->correction, &was, &now);
}

static pose_offset shrunk(const pose_offset *offset, float keep) {
    return (pose_offset){vec3_scale(offset->shift, keep), vec3_scale(offset->turn, keep),
                         vec3_scale(offset->stretch, keep), vec3_scale(offset->velocity, keep),
                         vec3_scale(offset->angular_velocity, keep)};
}

static float size_of(const pose_offset *offset) {
    return vec3_length(offset->shift) + vec3_length(offset->turn) + vec3_length(offset->stretch) +
           vec3_length(offset->velocity) + vec3_length(offset->angular_velocity);
}

bool display_has_offsets(const entity *subject) {
    const display_state *state = entity_display(subject);
    float left = size_of(&state->correction) + size_of(&state->view_change) * display_view_weight(state);
    for (uint32_t i = 0; i < state->field_offsets.count; i++) left += fabsf(state->field_offsets.numbers[i]);
    return left > INVISIBLE;
}

/* Offsets shrink by time, so a fade looks the same at any frame rate. */
float display_fade_factor(const display *self, float elapsed) {
    return self->half_life_seconds > 0 ? (float)rtk_pow(0.5, (double)(elapsed / self->half_life_seconds)) : 0;
}

void display_fade(display *self, entity *subject, float elapsed, float keep) {
    display_state *state = entity_display(subject);
    state->correction = shrunk(&state->correction, keep);
    state->view_change_left = float_max(state->view_change_left - elapsed, 0);
    for (uint32_t i = 0; i < state->field_offsets.count; i++) state->field_offsets.numbers[i] *= keep;
    if (!entity_exists(subject) || !display_has_offsets(subject)) display_snap(self, subject);
}

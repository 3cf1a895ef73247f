/* What a character stands on in this tick: the ground under its feet, or else the sides of a crevice. */
#include "physics/footing.h"

static const float LAUNCH_SPEED = 1.5f;        /* A sudden lift of this much takes it off the ground. */
static const float EDGE_METRES = 0.03f;        /* How far past an edge the surface is looked for. */
static const double GOLDEN_RADIANS = 2.399963; /* Its multiples spread evenly round a circle. */

static bool is_walkable(const character_tick *self, rtk_vec3 normal) {
    return vec3_dot(normal, self->up) >= self->least_upness;
}

/* The sphere's normal on the edge of a stair is slanted, so a short ray asks for that of the surface beyond it. */
static void look_past_edge(const character_tick *self, ground *hit) {
    const float reach = EDGE_METRES * self->scale;
    const rtk_vec3 inward = vec3_normalize_or(level(vec3_scale(hit->normal, -1), self->up), vec3_zero());
    const rtk_vec3 above = vec3_add_scaled(vec3_add_scaled(hit->point, inward, reach), self->up, 2 * reach);
    const ground_probe probe = {above, vec3_scale(self->up, -1), 4 * reach, 0, 0};
    ground beyond;
    if (ground_find(self->physics, self->subject, &probe, &beyond) && beyond.distance > 0) hit->normal = beyond.normal;
}

/* `gap` was measured `ahead` of where it is. */
static void stand_on(character_tick *self, const ground *found, float gap, rtk_vec3 ahead) {
    self->has_footing = true;
    self->footing = *found;
    self->gap = gap + climb_for(self, ahead);
}

/* Straight above another, no side is downhill, so each takes a bearing of its own that every peer agrees on. */
static rtk_vec3 away_from(const character_tick *self, const entity *other) {
    const rtk_motion *motion = &self->state.motion;
    const rtk_vec3 apart = level(vec3_sub(motion->position, other->state->motion.position), self->up);
    if (vec3_length(apart) > RESTING_METRES) return vec3_normalize_or(apart, vec3_zero());
    const double angle = GOLDEN_RADIANS * (double)(entity_order(self->subject) % 1024);
    const rtk_vec3 bearing = quat_rotate(motion->rotation, vec3((float)rtk_cos(angle), 0, (float)rtk_sin(angle)));
    return vec3_normalize_or(level(bearing, self->up), vec3_zero());
}

static void find_footing(character_tick *self) {
    const rtk_character_def *def = self->def;
    const rtk_motion *motion = &self->state.motion;
    const float height =
        (self->subject->blueprint.def.shape.half_height + def->radius + def->float_height) * self->scale;
    const float step = def->step_height * self->scale + RESTING_METRES;
    const float radius = def->probe_width * self->radius;
    const float reach = height + step + float_max(0, -vec3_dot(motion->velocity, self->up)) * self->dt;
    /* It looks where this tick will take it, so that a long tick doesn't run it into a stair. */
    const rtk_vec3 own = level(vec3_sub(motion->velocity, self->state.ground_velocity), self->up);
    const bool strides = self->state.on_ground && vec3_length(own) > STOP_SPEED;
    const rtk_vec3 ahead = strides ? vec3_limit(vec3_scale(own, self->dt), 0.7f * radius) : vec3_zero();
    const rtk_vec3 origin = vec3_add(motion->position, ahead), down = vec3_scale(self->up, -1);
    ground wide, below;
    if (!ground_find(self->physics, self->subject, &(ground_probe){origin, down, reach - radius, radius, 0}, &wide))
        return;

    if (radius > 0 && vec3_dot(wide.normal, self->up) < 0.9999f) look_past_edge(self, &wide);
    const bool walkable = !ground_is_character(&wide) && is_walkable(self, wide.normal);
    const float depth = vec3_dot(vec3_sub(motion->position, wide.point), self->up);
    if (walkable) {
        stand_on(self, &wide, wide.distance + radius - height, ahead);
        if (radius == 0 || height - depth <= step) return;
    }
    /* At the foot of a cliff or a high step, it stands on what is straight below. */
    const bool has_floor =
        radius > 0 && ground_find(self->physics, self->subject, &(ground_probe){origin, down, reach, 0, 0}, &below) &&
        !ground_is_character(&below) && is_walkable(self, below.normal);
    if (walkable && (!has_floor || below.distance - depth <= step + climb_for(self, vec3_sub(wide.point, below.point))))
        return;
    if (has_floor) stand_on(self, &below, below.distance - height, ahead);
    if (ground_is_character(&wide) && !has_floor) self->slip_away = away_from(self, wide.body);
    /* What is loose may give way, so it keeps walking into that. */
    if (ground_is_dynamic(&wide)) {
        if (!ground_is_character(&wide)) self->obstacle = wide;
        return;
    }
    const rtk_vec3 away = walkable ? vec3_sub(motion->position, wide.point) : wide.normal;
    self->steep_away = vec3_normalize_or(level(away, self->up), vec3_zero());
    self->faces_slope = !walkable;
}

/* Whether it is on the footing that was found, rather than above it, rising from it or jumping. */
static bool stands(const character_tick *self) {
    const rtk_character_state *state = &self->state;
    if (!self->has_footing || state->jump_active) return false;
    if (state->on_ground) {
        const rtk_vec3 carried = ground_is_dynamic(&self->footing) ? ground_velocity(self) : state->ground_velocity;
        const float rising = vec3_dot(vec3_sub(state->motion.velocity, carried), self->up);
        const bool launched = rising > LAUNCH_SPEED + float_max(state->lift, 0) && self->gap > -3 * RESTING_METRES;
        return !launched && self->gap <= self->def->step_height * self->scale + RESTING_METRES;
    }
    const rtk_vec3 own = vec3_sub(state->motion.velocity, ground_velocity(self));
    const float rising = vec3_dot(own, self->up) - climb_for(self, own);
    return rising <= LAUNCH_SPEED && self->gap + float_min(rising, 0) * self->dt <= RESTING_METRES;
}

/* A dynamic body may rock, and following that at the height of the capsule would tip it further. */
static void find_ground_travel(character_tick *self) {
    const rtk_vec3 position = self->state.motion.position;
    const float depth = vec3_dot(vec3_sub(position, self->footing.point), self->up);
    self->carried_point = ground_is_dynamic(&self->footing) ? vec3_add_scaled(position, self->up, -depth) : position;
    self->ground_moves =
        ground_travel(self->physics, &self->footing, self->carried_point, &self->ground_travel, &self->ground_turn);
}

/* With nothing under its feet, its capsule may still rest on something. */
static bool find_crevice(character_tick *self) {
    const crevice_query query = {
        .subject = self->subject,
        .radius = self->radius,
        .half_height = float_max(0, (self->subject->blueprint.def.shape.half_height + self->def->radius) * self->scale -
                                        self->radius),
        .up = self->up,
        .least_upness = self->least_upness,
        .stood = self->state.on_ground,
        .heading = self->input.direction,
        .slip_away = self->slip_away};
    crevice found;
    if (self->state.jump_active || !crevice_find(self->physics, &query, &found)) return false;
    stand_on(self, &found.footing, found.gap, vec3_zero());
    self->confined = found.confined;
    self->way = found.way;
    find_ground_travel(self);
    return true;
}

bool footing_find(character_tick *self) {
    find_footing(self);
    if (self->has_footing) find_ground_travel(self);
    const bool standing = stands(self);
    /* Steep sides may also hold it a little above a floor. */
    if (standing && (self->gap <= RESTING_METRES || vec3_is_zero(self->steep_away))) return true;
    return find_crevice(self) ? stands(self) : standing;
}

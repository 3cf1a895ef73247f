/* Footing for a capsule that rests on its sides: between steep rocks, in a trench, or on the rim of a hole.
 *
 * No one surface there can be stood on, but together they bear the weight. Two leave a crease, which is ground if it
 * is no steeper than a walkable slope, and three may leave no way down at all. The surfaces are found by casts, since
 * a backend's contacts are one to a pair of bodies, and a whole pit may be one mesh. */
#include "physics/ground.h"

#include "base/vector.h"

enum { BEARINGS = 6 };
static const float TOUCH_METRES = 0.01f;
/* The sides are felt with a capsule that is thinner by this part of its radius, so that it starts clear of them. */
static const float SKIN = 0.15f;
/* Sides that would have to press with more than this many times the weight are upright walls, and hold nothing. */
static const float HARDEST_SQUEEZE = 200;
static const float PARALLEL = 1e-3f;

typedef struct side {
    ground at;
    float gap; /* 0 when it touches. */
} side;

typedef struct sides {
    const crevice_query *query;
    float reach; /* A surface further off than this is left out. */
    side touched[BEARINGS];
    int count;
} sides;

/* Characters are no ground for each other, so a head counts as a slope that is too steep. */
static rtk_vec3 normal_off_head(const crevice_query *query, rtk_vec3 normal) {
    const float most = 0.8f * query->least_upness;
    if (vec3_dot(normal, query->up) <= most) return normal;
    const rtk_vec3 aside = vec3_normalize_or(level(normal, query->up), query->slip_away);
    return vec3_add(vec3_scale(aside, sqrtf(1 - most * most)), vec3_scale(query->up, most));
}

static void feel_sides(const bodies *physics, sides *self) {
    /* Evenly round the capsule, and 20 degrees down: each meets both a gentle slope and a slight overhang. */
    static const rtk_vec3 DIRECTIONS[BEARINGS] = {{0.9397f, -0.342f, 0},         {0.4698f, -0.342f, 0.8138f},
                                                  {-0.4698f, -0.342f, 0.8138f},  {-0.9397f, -0.342f, 0},
                                                  {-0.4698f, -0.342f, -0.8138f}, {0.4698f, -0.342f, -0.8138f}};
    const crevice_query *query = self->query;
    const rtk_motion *motion = &query->subject->state->motion;
    const float skin = SKIN * query->radius;
    for (int i = 0; i < BEARINGS; i++) {
        const ground_probe probe = {motion->position, quat_rotate(motion->rotation, DIRECTIONS[i]),
                                    3 * (skin + self->reach), query->radius - skin, query->half_height};
        ground hit;
        if (!ground_find(physics, query->subject, &probe, &hit)) continue;
        const float gap = -hit.distance * vec3_dot(probe.direction, hit.normal) - skin;
        if (gap > self->reach) continue;
        if (ground_is_character(&hit)) hit.normal = normal_off_head(query, hit.normal);
        self->touched[self->count++] = (side){hit, float_max(0, gap - TOUCH_METRES)};
    }
}

static float upness(const sides *self, const side *each) { return vec3_dot(each->at.normal, self->query->up); }

/* What it stands on, and is carried by, is never another character. Null when both are. */
static const side *flatter(const sides *self, const side *a, const side *b) {
    if (!a || ground_is_character(&a->at)) return ground_is_character(&b->at) ? NULL : b;
    return !ground_is_character(&b->at) && upness(self, b) > upness(self, a) ? b : a;
}

/* Each number is the force of one side, over the weight. */
static bool bear_weight(rtk_vec3 forces) {
    return forces.x >= 0 && forces.y >= 0 && forces.z >= 0 && forces.x + forces.y + forces.z < HARDEST_SQUEEZE;
}

static bool is_open(const sides *self, rtk_vec3 direction) {
    /* The margin is for curved sides, whose normal differs a little from cast to cast. */
    for (const side *each = self->touched; each < self->touched + self->count; each++)
        if (each->gap == 0 && vec3_dot(direction, each->at.normal) < -0.1f) return false;
    return true;
}

/* Several sets of sides may hold it. It rests on the nearest, and walks where it best follows its heading. */
static void take_hold(const sides *self, crevice *found, crevice hold) {
    const float gap = found->confined ? float_min(found->gap, hold.gap) : hold.gap;
    const rtk_vec3 heading = self->query->heading;
    if (!found->confined || vec3_dot(hold.way, heading) > vec3_dot(found->way, heading)) *found = hold;
    found->gap = gap;
}

static void try_crease(const sides *self, const side *a, const side *b, crevice *found) {
    const crevice_query *query = self->query;
    const rtk_vec3 across = vec3_cross(a->at.normal, b->at.normal);
    const float sine = vec3_length(across), cosine = vec3_dot(a->at.normal, b->at.normal);
    const side *footing = flatter(self, a, b);
    if (sine < PARALLEL || !footing) return;
    const float up_a = upness(self, a), up_b = upness(self, b);
    const rtk_vec3 forces = vec3_scale(vec3(up_a - cosine * up_b, up_b - cosine * up_a, 0), 1 / (sine * sine));
    const rtk_vec3 along = vec3_scale(across, (vec3_dot(across, query->heading) < 0 ? -1.0f : 1.0f) / sine);
    crevice hold = {footing->at, vec3_dot(forces, vec3(a->gap, b->gap, 0)), .confined = true};
    hold.footing.normal = vec3_normalize_or(level(query->up, along), vec3_zero());
    if (!bear_weight(forces) || vec3_dot(hold.footing.normal, query->up) < query->least_upness) return;
    if (is_open(self, along)) hold.way = vec3_normalize_or(level(along, query->up), vec3_zero());
    take_hold(self, found, hold);
}

static void try_corner(const sides *self, const side *a, const side *b, const side *c, crevice *found) {
    const rtk_vec3 up = self->query->up, across = vec3_cross(b->at.normal, c->at.normal);
    const float volume = vec3_dot(a->at.normal, across);
    const side *footing = flatter(self, flatter(self, a, b), c);
    if (fabsf(volume) < PARALLEL || !footing) return;
    const rtk_vec3 forces = vec3_scale(vec3(vec3_dot(up, across), vec3_dot(up, vec3_cross(c->at.normal, a->at.normal)),
                                            vec3_dot(up, vec3_cross(a->at.normal, b->at.normal))),
                                       1 / volume);
    crevice hold = {footing->at, vec3_dot(forces, vec3(a->gap, b->gap, c->gap)), .confined = true};
    hold.footing.normal = up;
    if (bear_weight(forces)) take_hold(self, found, hold);
}

bool crevice_find(const bodies *physics, const crevice_query *query, crevice *found) {
    sides self = {.query = query, .reach = TOUCH_METRES + (query->stood ? SKIN * query->radius : 0)};
    /* In open air, this one cast is all that it costs. */
    const rtk_vec3 centre = query->subject->state->motion.position;
    const ground_probe below = {centre, vec3_scale(query->up, -1), query->half_height + TOUCH_METRES,
                                query->radius + self.reach, 0};
    ground first;
    if (!ground_find(physics, query->subject, &below, &first)) return false;

    feel_sides(physics, &self);
    const side *const end = self.touched + self.count;
    for (const side *a = self.touched; a < end; a++) {
        if (a->gap > 0 || upness(&self, a) < query->least_upness) continue;
        *found = (crevice){.footing = a->at};
        return true;
    }
    *found = (crevice){0};
    for (const side *a = self.touched; a < end; a++)
        for (const side *b = a + 1; b < end; b++) {
            try_crease(&self, a, b, found);
            for (const side *c = b + 1; c < end; c++) try_corner(&self, a, b, c, found);
        }
    return found->confined;
}

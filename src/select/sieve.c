/* A quick test of whether two balls can meet in time, with no root and no division. */
#include "select/sieve.h"

/* The balls count as this much nearer, which is far more than either way of working it out loses to rounding. */
static const float NEARER = 0.995f;

typedef float lanes __attribute__((vector_size(SIEVE_LANES * sizeof(float))));
typedef int32_t lane_flags __attribute__((vector_size(SIEVE_LANES * sizeof(int32_t))));

bool sieve_fill(sieve *self, const movers *moving, uint32_t most) {
    if (!array_reserve(&moving->world->allocator, self, most / SIEVE_LANES + 1)) return false;
    for (uint32_t i = 0; i < moving->by_x.count; i++) {
        const mover *each = &moving->by_x.items[i];
        sieve_block *block = &self->items[i / SIEVE_LANES];
        const uint32_t lane = i % SIEVE_LANES;
        block->position[0][lane] = each->position.x;
        block->position[1][lane] = each->position.y;
        block->position[2][lane] = each->position.z;
        block->velocity[0][lane] = each->velocity.x;
        block->velocity[1][lane] = each->velocity.y;
        block->velocity[2][lane] = each->velocity.z;
        block->radius[lane] = each->radius;
        block->is_player[lane] = each->is_player;
    }
    return true;
}

static lanes load(const float *numbers) {
    lanes loaded;
    memcpy(&loaded, numbers, sizeof loaded);
    return loaded;
}

/* They meet when excess - 2 approach t + curve t^2 falls to 0. Within the time, that is least at one end, or at its
 * lowest point if that lies between them. */
static lane_flags may_meet(const sieve_block *block, const mover *body, const sieve_terms *terms) {
    const lanes x = load(block->position[0]) - body->position.x, vx = load(block->velocity[0]) - body->velocity.x;
    const lanes y = load(block->position[1]) - body->position.y, vy = load(block->velocity[1]) - body->velocity.y;
    const lanes z = load(block->position[2]) - body->position.z, vz = load(block->velocity[2]) - body->velocity.z;
    const lanes is_player = load(block->is_player);
    const lanes wander = terms->wanders[0] + is_player * (terms->wanders[1] - terms->wanders[0]);
    const lanes reach =
        load(block->radius) + (body->radius + terms->gaps[0]) + is_player * (terms->gaps[1] - terms->gaps[0]);
    const lanes excess = (x * x + y * y + z * z) * NEARER - reach * reach;
    const lanes approach = reach * wander - (x * vx + y * vy + z * vz);
    const lanes curve = vx * vx + vy * vy + vz * vz - wander * wander, bend = curve * terms->seconds;
    return (excess <= 0) | (excess + (bend - 2 * approach) * terms->seconds <= 0) |
           ((approach > 0) & (approach < bend) & (approach * approach >= curve * excess));
}

uint32_t sieve_find(const sieve *self, uint32_t first, uint32_t end, const mover *body, const sieve_terms *terms,
                    uint32_t found[SIEVE_BATCH]) {
    ASSERT(first < end && end - first <= SIEVE_BATCH);
    const mover own = *body;
    const sieve_terms own_terms = *terms;
    int32_t passed[SIEVE_BATCH + 2 * SIEVE_LANES];
    const uint32_t base = first - first % SIEVE_LANES;
    for (uint32_t at = base; at < end; at += SIEVE_LANES) {
        const lane_flags flags = may_meet(&self->items[at / SIEVE_LANES], &own, &own_terms);
        memcpy(&passed[at - base], &flags, sizeof flags);
    }
    uint32_t count = 0;
    for (uint32_t at = first; at < end; at++) {
        found[count] = at;
        count += passed[at - base] != 0;
    }
    return count;
}

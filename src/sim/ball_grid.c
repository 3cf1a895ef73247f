/* A hashed grid of balls, with a level for each order of size. */
#include "sim/ball_grid.h"

#include "base/vector.h"

enum { BUCKETS = 4096 };

/* Cells are 2 m, 8 m, 32 m and so on. They hold balls up to their own width. */
static float cell_width(uint32_t level) { return (float)(2U << 2 * level); }

static int32_t cell_of(float coordinate, uint32_t level) {
    return (int32_t)floorf(float_clamp(coordinate / cell_width(level), -1e9f, 1e9f));
}

static uint32_t *bucket_of(const ball_grid *self, const int32_t cell[3], uint32_t level) {
    const uint32_t mixed =
        (uint32_t)cell[0] * 0x9e3779b1U + (uint32_t)cell[1] * 0x85ebca77U + (uint32_t)cell[2] * 0xc2b2ae3dU;
    return &self->buckets[((mixed >> 20) + level) % BUCKETS];
}

static bool is_in_cell(const filed_ball *ball, const int32_t cell[3], uint32_t level) {
    return ball->cell[0] == cell[0] && ball->cell[1] == cell[1] && ball->cell[2] == cell[2] && ball->level == level;
}

void ball_grid_free(ball_grid *self, const rtk_allocator *allocator) {
    for (uint32_t level = 0; level < BALL_GRID_LEVELS; level++) array_free(allocator, &self->levels[level]);
    array_free(allocator, &self->balls);
    array_free(allocator, &self->found);
    memory_free(allocator, self->buckets);
    *self = (ball_grid){0};
}

void ball_grid_remove(ball_grid *self, uint32_t id) {
    if (id >= self->balls.count || !self->balls.items[id].rank) return;
    filed_ball *ball = &self->balls.items[id];
    uint32_t *link = bucket_of(self, ball->cell, ball->level);
    while (*link != id) link = &self->balls.items[*link].next;
    *link = ball->next;
    ball_ids *peers = &self->levels[ball->level];
    self->balls.items[peers->items[peers->count - 1]].rank = ball->rank;
    array_remove_swap(peers, ball->rank - 1);
    ball->rank = 0;
}

bool ball_grid_put(ball_grid *self, const rtk_allocator *allocator, uint32_t id, rtk_vec3 centre, float radius) {
    if (!self->buckets) self->buckets = memory_new(allocator, BUCKETS, sizeof *self->buckets);
    if (!self->buckets || !array_reserve(allocator, &self->found, (size_t)id + 1) ||
        !array_extend(allocator, &self->balls, (size_t)id + 1))
        return false;
    uint8_t level = 0;
    while (level + 1 < BALL_GRID_LEVELS && 2 * radius > cell_width(level)) level++;
    const int32_t cell[3] = {cell_of(centre.x, level), cell_of(centre.y, level), cell_of(centre.z, level)};
    filed_ball *ball = &self->balls.items[id];
    if (!ball->rank || !is_in_cell(ball, cell, level)) {
        ball_grid_remove(self, id);
        if (!array_push(allocator, &self->levels[level], id)) return false;
        uint32_t *bucket = bucket_of(self, cell, level);
        *ball = (filed_ball){
            .cell = {cell[0], cell[1], cell[2]}, .next = *bucket, .rank = self->levels[level].count, .level = level};
        *bucket = id;
    }
    ball->centre = centre;
    ball->radius = radius;
    self->largest_radius[level] = float_max(self->largest_radius[level], radius);
    return true;
}

typedef struct probe {
    rtk_vec3 centre;
    float radius;
} probe;

static void keep_if_near(ball_grid *self, const probe *sought, uint32_t id) {
    const filed_ball *ball = &self->balls.items[id];
    const rtk_vec3 apart = vec3_sub(sought->centre, ball->centre);
    const float reach = sought->radius + ball->radius;
    if (vec3_dot(apart, apart) < reach * reach) self->found.items[self->found.count++] = id;
}

static void search_cell(ball_grid *self, const probe *sought, const int32_t cell[3], uint32_t level) {
    for (uint32_t each = *bucket_of(self, cell, level); each; each = self->balls.items[each].next)
        if (is_in_cell(&self->balls.items[each], cell, level)) keep_if_near(self, sought, each);
}

static void search_level(ball_grid *self, const probe *sought, uint32_t level) {
    const ball_ids *all = &self->levels[level];
    const float reach = sought->radius + self->largest_radius[level], across = 1 + 2 * reach / cell_width(level);
    if (across * across * across > (float)all->count) {
        for (uint32_t i = 0; i < all->count; i++) keep_if_near(self, sought, all->items[i]);
        return;
    }
    const float centre[3] = {sought->centre.x, sought->centre.y, sought->centre.z};
    int32_t low[3], high[3], cell[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = cell_of(centre[axis] - reach, level);
        high[axis] = cell_of(centre[axis] + reach, level);
    }
    for (cell[0] = low[0]; cell[0] <= high[0]; cell[0]++)
        for (cell[1] = low[1]; cell[1] <= high[1]; cell[1]++)
            for (cell[2] = low[2]; cell[2] <= high[2]; cell[2]++) search_cell(self, sought, cell, level);
}

const ball_ids *ball_grid_search(ball_grid *self, rtk_vec3 centre, float radius) {
    self->found.count = 0;
    for (uint32_t level = BALL_GRID_LEVELS; level-- > 0;)
        if (self->levels[level].count) search_level(self, &(probe){centre, radius}, level);
    return &self->found;
}

const ball_ids *ball_grid_overlaps(ball_grid *self, uint32_t id, float least) {
    self->found.count = 0;
    if (id >= self->balls.count || !self->balls.items[id].rank) return &self->found;
    return ball_grid_search(self, self->balls.items[id].centre, self->balls.items[id].radius - least);
}

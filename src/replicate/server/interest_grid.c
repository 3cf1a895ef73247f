/* The grid's buckets. */
#include "replicate/server/interest_grid.h"

enum { BUCKET_BITS = 12, BUCKETS = 1 << BUCKET_BITS };
/* What a cell has beyond the reach is room for the size of its entities. */
static const float FINEST_CELL_REACHES = 1.125f;

bool interest_grid_init(interest_grid *self, const rtk_allocator *allocator, float reach) {
    *self = (interest_grid){.allocator = allocator};
    float width = reach * FINEST_CELL_REACHES;
    for (unsigned level = 0; level + 1 < INTEREST_GRID_LEVELS; level++) {
        self->cells_a_metre[level] = 1 / width;
        self->largest_radius[level] = width - reach;
        width *= 4;
    }
    self->largest_radius[INTEREST_GRID_LEVELS - 1] = HUGE_VALF;
    self->buckets = memory_new(allocator, BUCKETS, sizeof *self->buckets);
    return self->buckets && array_reserve(allocator, &self->mover_buckets, BUCKETS);
}

void interest_grid_free(interest_grid *self) {
    if (!self->allocator) return;
    memory_free(self->allocator, self->buckets);
    array_free(self->allocator, &self->places);
    array_free(self->allocator, &self->mover_buckets);
    array_free(self->allocator, &self->moved);
}

bool interest_grid_begin(interest_grid *self, uint32_t words) {
    while (self->mover_buckets.count)
        self->buckets[self->mover_buckets.items[--self->mover_buckets.count]].first_mover = 0;
    for (uint32_t i = 0; i < self->moved.count; i++) self->moved.items[i] = 0;
    return array_reserve(self->allocator, &self->places, (size_t)words * 64) &&
           bitset_grow(self->allocator, &self->moved, words);
}

static uint32_t cell_of(float cells_a_metre, float metres) {
    const float cells = float_clamp(metres * cells_a_metre, -1e9f, 1e9f);
    const int32_t toward_zero = (int32_t)cells;
    return (uint32_t)(toward_zero - (cells < (float)toward_zero));
}

static uint32_t bucket_of(unsigned level, uint32_t x, uint32_t y, uint32_t z) {
    return (x * 0x9e3779b1U + y * 0x85ebca77U + z * 0xc2b2ae3dU + level * 0x27d4eb2fU) >> (32 - BUCKET_BITS);
}

void interest_grid_remove(interest_grid *self, uint32_t ordinal) {
    place *places = self->places.items, *removed = &places[ordinal];
    if (!removed->bucket) return;
    if (removed->next) places[removed->next - 1].previous = removed->previous;
    *(removed->previous ? &places[removed->previous - 1].next : &self->buckets[removed->bucket - 1].first) =
        removed->next;
    removed->bucket = 0;
}

void interest_grid_put(interest_grid *self, uint32_t ordinal, rtk_vec3 position, float radius) {
    unsigned level = 0;
    while (radius > self->largest_radius[level]) level++;
    self->levels |= 1U << level;
    const float scale = self->cells_a_metre[level];
    const uint32_t index =
        bucket_of(level, cell_of(scale, position.x), cell_of(scale, position.y), cell_of(scale, position.z));
    place *placed = &self->places.items[ordinal];
    bucket *home = &self->buckets[index];
    if (placed->bucket != index + 1) {
        interest_grid_remove(self, ordinal);
        *placed = (place){.next = home->first, .bucket = index + 1};
        if (home->first) self->places.items[home->first - 1].previous = ordinal + 1;
        home->first = ordinal + 1;
    }
    placed->position = position;
    placed->radius = radius;
    if (!home->first_mover) self->mover_buckets.items[self->mover_buckets.count++] = index;
    placed->next_mover = home->first_mover;
    home->first_mover = ordinal + 1;
    bitset_put(&self->moved, ordinal, true);
}

/* The squares of the distances, in cells, to the cell before, the centre's own, and the one after. */
static void gaps_along(float cells_a_metre, float metres, float squares[3]) {
    const float inside = float_clamp(metres * cells_a_metre - (float)(int32_t)cell_of(cells_a_metre, metres), 0, 1);
    squares[0] = inside * inside;
    squares[1] = 0;
    squares[2] = (1 - inside) * (1 - inside);
}

uint32_t interest_grid_around(const interest_grid *self, unsigned level, rtk_vec3 centre, bool movers,
                              uint32_t links[INTEREST_GRID_NEIGHBOURS]) {
    const float scale = self->cells_a_metre[level];
    const uint32_t x = cell_of(scale, centre.x) - 1, y = cell_of(scale, centre.y) - 1, z = cell_of(scale, centre.z) - 1;
    float gaps[3][3];
    gaps_along(scale, centre.x, gaps[0]);
    gaps_along(scale, centre.y, gaps[1]);
    gaps_along(scale, centre.z, gaps[2]);
    uint32_t count = 0;
    for (uint32_t i = 0; i < INTEREST_GRID_NEIGHBOURS; i++) {
        const bucket *each = &self->buckets[bucket_of(level, x + i % 3, y + i / 3 % 3, z + i / 9)];
        links[count] = movers ? each->first_mover : each->first;
        count += (links[count] != 0) & (gaps[0][i % 3] + gaps[1][i / 3 % 3] + gaps[2][i / 9] <= 1.01f);
    }
    return count;
}

/* Writes, checks and applies the joints' warm starts; docs/wire/session.md has the layout. */
#include "physics/warm_starts.h"

/* Far above what the heaviest body at the highest speed can give. */
static const float LARGEST_IMPULSE = 1e18f;

typedef struct warm_start {
    entity_ref holder;
    uint32_t count;
    float impulses[RTK_MAX_JOINT_IMPULSES];
} warm_start;

static bool is_sound(float impulse) { return fabsf(impulse) <= LARGEST_IMPULSE; }

void warm_starts_write(const bodies *self, const entity *holder, byte_writer *out) {
    if (!self->backend.read_joint_impulses) return;
    float impulses[RTK_MAX_JOINT_IMPULSES];
    const uint32_t count =
        self->backend.read_joint_impulses(self->backend.self, entity_body(holder)->joint_id, impulses);
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) listed |= (uint32_t)(float_bits(impulses[i]) && is_sound(impulses[i])) << i;
    if (!listed) return;

    uint8_t bytes[sizeof(warm_start) + 16];
    byte_writer one = writer_on(bytes, sizeof bytes);
    write_varint(&one, holder->ref);
    write_u8(&one, count);
    write_varint(&one, listed);
    for (uint32_t i = 0; i < count; i++)
        if (listed >> i & 1) write_f32(&one, impulses[i]);
    if (out->size + one.size <= WARM_STARTS_BYTES) write_bytes(out, bytes, one.size);
}

static bool read_one(byte_reader *in, warm_start *start) {
    start->holder = read_count(in, UINT32_MAX);
    start->count = read_u8(in);
    if (start->count > RTK_MAX_JOINT_IMPULSES) return false;
    const uint32_t listed = read_count(in, (1U << start->count) - 1);
    for (uint32_t i = 0; i < start->count; i++) {
        start->impulses[i] = listed >> i & 1 ? read_f32(in) : 0;
        if (!is_sound(start->impulses[i])) return false;
    }
    return !in->failed;
}

bool warm_starts_read(bodies *self, byte_reader *in) {
    const rtk_tick tick = read_varint(in);
    const uint32_t size = reader_left(in);
    if (in->failed || size > WARM_STARTS_BYTES) return false;
    const uint8_t *bytes = in->data + in->at;
    for (warm_start start; reader_left(in) > 0;)
        if (!read_one(in, &start)) return false;
    self->sent_starts.tick = tick;
    self->sent_starts.size = size;
    memcpy(self->sent_starts.bytes, bytes, size);
    return true;
}

void warm_starts_apply(bodies *self) {
    warm_starts *sent = &self->sent_starts;
    if (sent->size == 0 || sent->tick != self->world->tick || !self->backend.write_joint_impulses) return;
    byte_reader in = reader_on(sent->bytes, sent->size);
    for (warm_start start; reader_left(&in) > 0 && read_one(&in, &start);) {
        const entity *holder = world_by_ref(self->world, start.holder);
        if (holder && entity_body(holder)->joint_id)
            self->backend.write_joint_impulses(self->backend.self, entity_body(holder)->joint_id, start.impulses,
                                               start.count);
    }
    sent->size = 0;
    /* Another replay may start from this tick. */
    solver_history_save(self);
}

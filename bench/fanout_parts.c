/* Paths and the floor, for the fanout case. */
#include "fanout_parts.h"

#include "base/hash.h"
#include "base/vector.h"
#include "bench.h"
#include "link/cipher.h"
#include "link/wire.h"
#include "retick/udp.h"
#include <sys/resource.h>

static float draw(uint64_t *seed, float low, float high) { return low + (high - low) * (float)random_unit(seed); }

static rtk_vec3 draw_three(uint64_t *seed, float low, float high) {
    const float x = draw(seed, low, high), y = draw(seed, low, high);
    return vec3(x, y, draw(seed, low, high));
}

/* Speeds come to about 2.5 m/s, and spins to about 2 rad/s. */
path path_draw(uint64_t *seed, float side_metres) {
    path self;
    self.home = vec3_mul(draw_three(seed, -0.5f, 0.5f), vec3(side_metres, 0, side_metres));
    self.sway = draw_three(seed, 1, 3);
    self.sway_rate = draw_three(seed, 0.5f, 1.5f);
    self.phase = draw_three(seed, 0, (float)(2 * PI));
    self.spin = draw_three(seed, -2, 2);
    self.drift = draw_three(seed, -0.5f, 0.5f);
    self.facing = rtk_quat_from_vector(draw_three(seed, -3, 3));
    return self;
}

void path_join_crowd(path *self, uint32_t member, uint32_t size, float side_metres) {
    uint64_t crowd_seed = member / size;
    const uint32_t width = (uint32_t)ceil(sqrt(size)), column = member % size % width, row = member % size / width;
    self->home = vec3_add(path_draw(&crowd_seed, side_metres).home, vec3((float)column, 0, (float)row));
    self->sway = vec3_scale(self->sway, 1.0f / 3);
    self->sway_rate = vec3_scale(self->sway_rate, 3);
}

rtk_motion path_at(const path *self, float seconds) {
    const rtk_vec3 angle = vec3_add_scaled(self->phase, self->sway_rate, seconds);
    const rtk_vec3 sine = vec3(sinf(angle.x), sinf(angle.y), sinf(angle.z));
    const rtk_vec3 cosine = vec3(cosf(angle.x), cosf(angle.y), cosf(angle.z));
    const rtk_quat drifted = rtk_quat_from_vector(vec3_scale(self->drift, seconds));
    return (rtk_motion){vec3_add(self->home, vec3_mul(self->sway, sine)),
                        quat_mul(drifted, quat_turn(self->facing, vec3_scale(self->spin, seconds))),
                        vec3_mul(vec3_mul(self->sway, self->sway_rate), cosine),
                        vec3_add(self->drift, quat_rotate(drifted, self->spin))};
}

static uint32_t tap_receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    const tap *self = user;
    const uint32_t count = self->udp->receive(self->udp->self, now, datagrams, capacity);
    for (uint32_t i = 0; i < count; i++) datagrams[i].age_seconds = 0;
    return count;
}

static void tap_send(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    tap *self = user;
    for (uint32_t i = 0; i < count && self->sent.count < self->sent.capacity; i++)
        self->sent.items[self->sent.count++] = datagrams[i];
    for (uint32_t i = 0; i < count; i++) self->sent_bytes += datagrams[i].size;
    self->udp->send(self->udp->self, now, datagrams, count);
}

static rtk_result tap_resolve(void *user, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                              rtk_error *error) {
    const tap *self = user;
    return self->udp->resolve(self->udp->self, host, port, addresses, count, error);
}

void taps_allow_many(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
    files.rlim_cur = files.rlim_max;
    (void)setrlimit(RLIMIT_NOFILE, &files);
}

rtk_result tap_open(tap *self, bool listens, rtk_error *error) {
    *self = (tap){.transport = {sizeof self->transport, self, tap_receive, tap_send, tap_resolve, NULL, NULL},
                  .allocator = memory_allocator(NULL)};
    if (listens && !array_reserve(&self->allocator, &self->sent, 1 << 18)) return RTK_NO_MEMORY;
    rtk_udp_def def;
    rtk_udp_def_init(&def, sizeof def);
    def.listens = listens;
    def.port = 0;
    return rtk_udp_create(&def, &self->udp, error);
}

void tap_close(tap *self) {
    if (!self->transport.self) return;
    rtk_transport_destroy(self->udp);
    array_free(&self->allocator, &self->sent);
    array_free(&self->allocator, &self->repeated);
    array_free(&self->allocator, &self->bytes);
}

void tap_drain(tap *self) {
    rtk_datagram dropped[32];
    while (self->udp->receive(self->udp->self, 0, dropped, COUNT_OF(dropped)) > 0) continue;
}

static void plan_datagrams(tap *self, const rtk_address *address, uint32_t body_bytes) {
    do {
        const uint32_t body = body_bytes < PACKET_BODY_BYTES ? body_bytes : PACKET_BODY_BYTES;
        self->repeated.items[self->repeated.count++] = (rtk_datagram){*address, NULL, body + PACKET_OVERHEAD, 0};
        body_bytes -= body;
    } while (body_bytes > 0);
}

double tap_repeat(tap *self) {
    if (!array_reserve(&self->allocator, &self->repeated, self->sent.count) ||
        !array_reserve(&self->allocator, &self->bytes, (size_t)self->sent.count * RTK_MAX_DATAGRAM))
        return 0;
    self->repeated.count = 0;
    rtk_datagram *const end = self->sent.items + self->sent.count;
    for (rtk_datagram *first = self->sent.items; first < end; first++) {
        if (first->size < PACKET_OVERHEAD) continue;
        uint32_t body_bytes = 0;
        for (rtk_datagram *each = first; each < end; each++) {
            if (each->size < PACKET_OVERHEAD || memcmp(&each->address, &first->address, sizeof each->address) != 0)
                continue;
            body_bytes += each->size - PACKET_OVERHEAD;
            each->size = 0;
        }
        plan_datagrams(self, &first->address, body_bytes);
    }

    const uint8_t key[CIPHER_KEY_BYTES] = {1};
    const double start = bench_wall_seconds();
    uint8_t *at = self->bytes.items;
    for (uint32_t i = 0; i < self->repeated.count; i++) {
        rtk_datagram *each = &self->repeated.items[i];
        cipher_seal(key, i, at, PACKET_HEADER_BYTES, at + PACKET_HEADER_BYTES,
                    each->size - PACKET_HEADER_BYTES - CIPHER_TAG_BYTES);
        each->data = at;
        at += each->size;
    }
    self->udp->send(self->udp->self, 0, self->repeated.items, self->repeated.count);
    return bench_wall_seconds() - start;
}

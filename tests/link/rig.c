/* A listener and some diallers on a virtual network. */
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"

static rig_end *end_of(const peer_link *link) { return link_user(link); }

static uint8_t pattern(uint32_t number, uint32_t size, uint32_t at) {
    return (uint8_t)(at < 4 ? number >> 8 * at : (number + size + at * 2654435761U) >> 13);
}

static void on_opened(void *user, peer_link *link) {
    rig_node *node = user;
    if (node->number == 0) {
        char name[64];
        link_describe(link, name, sizeof name);
        rig_end *end = &node->rig->down[strtoul(name + strlen("node "), NULL, 10)];
        if (end->link) link_set_user(end->link, NULL);
        *end = (rig_end){.link = link, .opened = end->opened, .closed = end->closed};
        link_set_user(link, end);
        if (!node->rig->withholds_admission) link_admit(link);
    }
    end_of(link)->opened++;
}

static void on_closed(void *user, peer_link *link, const char *reason) {
    (void)user;
    rig_end *end = end_of(link);
    if (!end) return;
    assert_ptr_equal(end->link, link);
    end->link = NULL;
    end->closed++;
    (void)snprintf(end->reason, sizeof end->reason, "%s", reason);
}

static void on_message(void *user, peer_link *link, link_channel channel, const uint8_t *data, uint32_t size) {
    (void)user;
    rig_end *end = end_of(link);
    assert_ptr_equal(end->link, link);
    byte_reader reader = reader_on(data, size);
    const uint32_t number =
        channel == LINK_RELIABLE ? end->received[channel] : (uint32_t)read_fixed(&reader, size < 4 ? size : 4);
    for (uint32_t at = 0; at < size; at++)
        if (data[at] != pattern(number, size, at)) fail_msg("message %u of %u bytes differs at %u", number, size, at);
    end->received[channel]++;
    end->received_bytes += size;
}

static bool on_payload(void *user, peer_link *link, const uint8_t *data, uint32_t size, double arrival_time) {
    assert_at_most(arrival_time, ((rig_node *)user)->rig->now);
    for (uint32_t at = 0; at < size; at++)
        if (data[at] != (uint8_t)size) fail_msg("a payload of %u bytes differs at %u", size, at);
    rig_end *end = end_of(link);
    end->payloads++;
    end->payload_bytes += size;
    return !end->refuses_payloads;
}

static void on_acked(void *user, peer_link *link, uint64_t sequence) {
    (void)user, (void)sequence;
    end_of(link)->acks++;
}

static void on_log(void *user, rtk_log_level level, const char *line) {
    rig_node *node = user;
    node->warnings += level == RTK_LOG_WARNING;
    (void)snprintf(node->warning, sizeof node->warning, "%s", line);
}

static void seeded_bytes(void *user, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_next(user);
}

void rig_init(rig *self, uint64_t seed) {
    *self = (rig){.now = 1000,
                  .random = seed,
                  .def = {.handlers = {NULL, on_opened, on_closed, on_message, on_payload, on_acked},
                          .game_id = "rig",
                          .random_bytes = seeded_bytes,
                          .random_user = &self->random,
                          .max_links = RIG_CLIENTS,
                          .max_message_bytes = MEBIBYTE,
                          .max_backlog_bytes = 8 * MEBIBYTE,
                          .timeout_seconds = 5}};
    assert_int_equal(rtk_network_create(seed, NULL, &self->network, NULL), RTK_OK);
}

void rig_free(rig *self) {
    rtk_network_set_filter(self->network, NULL, NULL);
    for (uint32_t node = 0; node <= RIG_CLIENTS; node++) endpoint_destroy(self->nodes[node].endpoint, "done");
    rtk_network_destroy(self->network);
}

int rig_set_up(void **state) {
    static rig shared;
    rig_init(&shared, 1);
    *state = &shared;
    return 0;
}

int rig_tear_down(void **state) {
    rig_free(*state);
    return 0;
}

rtk_result rig_try_start(rig *self, uint32_t node) {
    rig_node *started = &self->nodes[node];
    endpoint_destroy(started->endpoint, "restarting");
    *started = (rig_node){.rig = self, .number = node};
    for (uint32_t i = 0; i <= RIG_CLIENTS && node == 0; i++) self->down[i].link = NULL;
    self->up[node].link = NULL;
    const rtk_logger logger = {on_log, started};
    endpoint_def def = self->def;
    def.listens = node == 0;
    def.logger = &logger;
    def.handlers.user = started;
    assert_int_equal(rtk_network_node(self->network, node, &def.transport, NULL), RTK_OK);
    return endpoint_create(&def, &started->endpoint, NULL);
}

void rig_start(rig *self, uint32_t node) { assert_int_equal(rig_try_start(self, node), RTK_OK); }

void rig_dial(rig *self, uint32_t node) {
    if (!self->nodes[node].endpoint) rig_start(self, node);
    rig_end *end = &self->up[node];
    *end = (rig_end){0};
    assert_int_equal(endpoint_dial(self->nodes[node].endpoint, "example.test", 7777, &end->link, NULL), RTK_OK);
    link_set_user(end->link, end);
}

void rig_connect(rig *self, uint32_t node) {
    if (!self->nodes[0].endpoint) rig_start(self, 0);
    const uint32_t opened = self->down[node].opened;
    rig_dial(self, node);
    while (self->down[node].opened == opened) {
        assert_string_equal(self->up[node].reason, "");
        rig_run(self, RIG_FRAME_SECONDS);
    }
}

void rig_run(rig *self, double seconds) {
    for (const double end = self->now + seconds; self->now < end; self->frame++) {
        self->now += RIG_FRAME_SECONDS;
        for (const rig_node *node = self->nodes; node <= self->nodes + RIG_CLIENTS; node++)
            if (node->endpoint && !node->stalled) endpoint_receive(node->endpoint, self->now);
        if (self->each_frame) self->each_frame(self);
        for (const rig_node *node = self->nodes; node <= self->nodes + RIG_CLIENTS; node++)
            if (node->endpoint && !node->stalled) endpoint_flush(node->endpoint, self->now);
    }
}

rtk_conditions rig_conditions(float rtt_ms, float jitter_ms, float loss_pct) {
    rtk_conditions conditions;
    rtk_conditions_init(&conditions, sizeof conditions);
    conditions.rtt_ms = rtt_ms;
    conditions.jitter_ms = jitter_ms;
    conditions.loss_pct = loss_pct;
    return conditions;
}

void rig_set(rig *self, uint32_t node, rtk_conditions conditions) {
    assert_int_equal(rtk_network_set_conditions(self->network, node, &conditions, NULL), RTK_OK);
}

rtk_result rig_send(rig_end *from, link_channel channel, uint32_t size) {
    static uint8_t data[MEBIBYTE + 1];
    assert_non_null(from->link);
    for (uint32_t at = 0; at < size; at++) data[at] = pattern(from->sent[channel], size, at);
    const rtk_result result = link_send(from->link, channel, data, size, NULL);
    from->sent[channel] += result == RTK_OK;
    return result;
}

uint64_t rig_send_payload(rig_end *from, uint32_t size) {
    assert_non_null(from->link);
    byte_writer writer = link_begin_packet(from->link);
    uint8_t *space = write_space(&writer, size);
    assert_non_null(space);
    memset(space, (uint8_t)size, size);
    return link_end_packet(from->link, &writer);
}

void rig_fill_budget(rig_end *from, uint32_t most_bytes) {
    assert_non_null(from->link);
    const uint32_t budget = link_payload_budget(from->link);
    for (uint32_t left = budget < most_bytes ? budget : most_bytes; left > 0;) {
        const uint32_t size = left < LINK_MAX_PAYLOAD ? left : LINK_MAX_PAYLOAD;
        assert_true(rig_send_payload(from, size) != LINK_NOT_SENT);
        left -= size;
    }
}

double rig_await(rig *self, const rig_end *to, uint32_t count, double limit_seconds) {
    const double start = self->now;
    while (to->received[LINK_RELIABLE] < count) {
        if (self->now - start > limit_seconds)
            fail_msg("%u of %u messages came in %g s. %s", to->received[LINK_RELIABLE], count, limit_seconds,
                     to->reason);
        rig_run(self, RIG_FRAME_SECONDS);
    }
    return self->now - start;
}

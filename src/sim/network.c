/* A network inside the process: numbered nodes, each with its own link to node 0. */
#include "sim/network.h"

#include <stdio.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "sim/impairment.h"

/* An address is the node's number, then its binding in the part that tells ports apart. */
enum { MAX_NODES = 65536, BINDING_AT = 20, RECEIVED_BINDING_AT = 24 };

typedef struct network_node {
    rtk_transport transport;
    rtk_network *network;
    uint32_t number, binding;
    rtk_conditions conditions, trouble;
    impairment up, down;
    delay_queue inbox;
} network_node;

struct rtk_network {
    bool is_destroyed; /* It lasts only until its transports are let go. */
    rtk_allocator allocator;
    uint64_t seed;
    ARRAY(network_node *) nodes; /* By number; null where there is none. */
    rtk_network_filter filter;
    void *filter_user;
    const double *clock;
};

static uint32_t address_field(const rtk_address *address, size_t at) {
    byte_reader reader = reader_on(address->bytes + at, 4);
    return read_u32(&reader);
}

uint32_t network_node_at(const rtk_address *address) { return address_field(address, 0); }

static void set_address_field(rtk_address *address, size_t at, uint32_t value) {
    byte_writer writer = writer_on(address->bytes + at, 4);
    write_u32(&writer, value);
}

static network_node *find_node(const rtk_network *self, uint32_t number) {
    return number < self->nodes.count ? self->nodes.items[number] : NULL;
}

static float narrower(float a_kbps, float b_kbps) {
    return a_kbps > 0 && (a_kbps < b_kbps || b_kbps <= 0) ? a_kbps : b_kbps;
}

static rtk_conditions conditions_now(const network_node *client) {
    rtk_conditions sum = client->conditions;
    const rtk_conditions *trouble = &client->trouble;
    sum.rtt_ms += trouble->rtt_ms;
    sum.jitter_ms += trouble->jitter_ms;
    sum.loss_pct += trouble->loss_pct;
    sum.duplicate_pct += trouble->duplicate_pct;
    sum.corrupt_pct += trouble->corrupt_pct;
    if (trouble->burst_loss_pct > sum.burst_loss_pct) {
        sum.burst_loss_pct = trouble->burst_loss_pct;
        sum.burst_ms = trouble->burst_ms;
    }
    sum.up_kbps = narrower(sum.up_kbps, trouble->up_kbps);
    sum.down_kbps = narrower(sum.down_kbps, trouble->down_kbps);
    sum.queue_ms += trouble->queue_ms;
    sum.up_blocked |= trouble->up_blocked;
    sum.down_blocked |= trouble->down_blocked;
    return sum;
}

/* In flight, a datagram's source address also holds the binding that it was sent to. */
static void send_one(network_node *from, double now, const rtk_datagram *datagram) {
    rtk_network *network = from->network;
    const uint32_t number = address_field(&datagram->address, 0);
    const double extra_seconds =
        network->filter ? network->filter(network->filter_user, from->number, number, datagram->data, datagram->size)
                        : 0;
    network_node *to = find_node(network, number);
    if (!to || !(extra_seconds >= 0)) return;
    rtk_datagram sent = {.data = datagram->data, .size = datagram->size};
    set_address_field(&sent.address, 0, from->number);
    set_address_field(&sent.address, BINDING_AT, from->binding);
    set_address_field(&sent.address, RECEIVED_BINDING_AT, address_field(&datagram->address, BINDING_AT));
    network_node *client = from->number == 0 ? to : from;
    const rtk_conditions conditions = conditions_now(client);
    if (network->clock) now = *network->clock;
    impairment_pass(from->number == 0 ? &client->down : &client->up, &conditions, &sent, now, extra_seconds, &to->inbox,
                    &network->allocator);
}

static void node_send(void *self, double now, const rtk_datagram *datagrams, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) send_one(self, now, &datagrams[i]);
}

static uint32_t node_receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    network_node *self = user;
    if (self->network->clock) now = *self->network->clock;
    uint32_t kept = 0;
    for (uint32_t count = 1; kept == 0 && count > 0;) {
        count = delay_queue_take(&self->inbox, now, datagrams, capacity);
        for (uint32_t i = 0; i < count; i++) {
            if (address_field(&datagrams[i].address, RECEIVED_BINDING_AT) != self->binding) continue;
            set_address_field(&datagrams[i].address, RECEIVED_BINDING_AT, 0);
            datagrams[kept++] = datagrams[i];
        }
    }
    return kept;
}

static rtk_result node_resolve(void *user, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                               rtk_error *error) {
    (void)host, (void)port, (void)error;
    if (*count == 0) return RTK_OK;
    const network_node *server = find_node(((network_node *)user)->network, 0);
    addresses[0] = (rtk_address){0};
    set_address_field(&addresses[0], BINDING_AT, server ? server->binding : 0);
    *count = 1;
    return RTK_OK;
}

static void node_describe(void *self, const rtk_address *address, char *text, size_t capacity) {
    (void)self;
    (void)snprintf(text, capacity, "node %u:%u", address_field(address, 0), address_field(address, BINDING_AT));
}

rtk_result rtk_network_create(uint64_t seed, const rtk_allocator *allocator, rtk_network **network, rtk_error *error) {
    if (!network) return error_set(error, RTK_INVALID, "the place for the new network is null");
    const rtk_allocator memory = memory_allocator(allocator);
    *network = memory_new(&memory, 1, sizeof **network);
    if (!*network) return error_no_memory(error, "the virtual network");
    **network = (rtk_network){.allocator = memory, .seed = seed};
    return RTK_OK;
}

static void free_if_unused(rtk_network *network) {
    for (uint32_t i = 0; i < network->nodes.count; i++)
        if (network->nodes.items[i] && network->nodes.items[i]->transport.holds) return;
    const rtk_allocator allocator = network->allocator;
    for (uint32_t i = 0; i < network->nodes.count; i++) {
        if (network->nodes.items[i]) delay_queue_free(&network->nodes.items[i]->inbox, &allocator);
        memory_free(&allocator, network->nodes.items[i]);
    }
    array_free(&allocator, &network->nodes);
    memory_free(&allocator, network);
}

/* The network owns its nodes, so one goes only with that. */
static void node_destroy(void *user) {
    rtk_network *network = ((network_node *)user)->network;
    if (network->is_destroyed) free_if_unused(network);
}

void rtk_network_destroy(rtk_network *network) {
    if (!network) return;
    for (uint32_t i = 0; i < network->nodes.count; i++)
        if (network->nodes.items[i]) rtk_transport_destroy(&network->nodes.items[i]->transport);
    network->filter = NULL;
    network->is_destroyed = true;
    free_if_unused(network);
}

/* Each direction of each link has its own random numbers, so one client's traffic never changes another's luck. */
static rtk_result make_node(rtk_network *self, uint32_t number, network_node **made, rtk_error *error) {
    if (!self) return error_set(error, RTK_INVALID, "the network is null");
    if (number >= MAX_NODES)
        return error_set(error, RTK_LIMIT, "node %u is too high; use 0 to %d", number, MAX_NODES - 1);
    *made = find_node(self, number);
    if (*made) return RTK_OK;
    const bool has_room = array_extend(&self->allocator, &self->nodes, (size_t)number + 1);
    network_node *node = has_room ? memory_new(&self->allocator, 1, sizeof *node) : NULL;
    if (!node) return error_no_memory(error, "a node of the virtual network");
    *node = (network_node){.transport = {sizeof(rtk_transport), node, node_receive, node_send, node_resolve,
                                         node_describe, node_destroy, 0},
                           .network = self,
                           .number = number,
                           .up = {.is_up = true, .random = hash_mix(self->seed, 2 * (uint64_t)number)},
                           .down = {.random = hash_mix(self->seed, 2 * (uint64_t)number + 1)}};
    rtk_conditions_init(&node->conditions, sizeof node->conditions);
    *made = self->nodes.items[number] = node;
    return RTK_OK;
}

rtk_result rtk_network_node(rtk_network *network, uint32_t node, rtk_transport **transport, rtk_error *error) {
    if (!transport) return error_set(error, RTK_INVALID, "the place for the node's transport is null");
    network_node *made = NULL;
    const rtk_result result = make_node(network, node, &made, error);
    *transport = result == RTK_OK ? &made->transport : NULL;
    return result;
}

rtk_result rtk_network_set_conditions(rtk_network *network, uint32_t node, const rtk_conditions *conditions,
                                      rtk_error *error) {
    network_node *made = NULL;
    const rtk_result result = make_node(network, node, &made, error);
    return result == RTK_OK ? conditions_read(&made->conditions, conditions, error) : result;
}

void rtk_network_set_filter(rtk_network *network, rtk_network_filter filter, void *user) {
    network->filter = filter;
    network->filter_user = user;
}

void rtk_network_rebind(rtk_network *network, uint32_t node) {
    network_node *found = find_node(network, node);
    if (found) found->binding++;
}

void network_set_trouble(rtk_network *self, uint32_t node, const rtk_conditions *trouble) {
    network_node *found = find_node(self, node);
    if (found) found->trouble = *trouble;
}

void network_set_clock(rtk_network *self, const double *now) { self->clock = now; }

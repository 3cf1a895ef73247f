/* The pipe, and the checks on what comes out of it. */
#include "rig.h"

#include "physics/bodies.h"
#include "world/history.h"
#include "world/replica.h"

enum { TICK_RATE = 64, TICKS_A_STEP = 2 };

/* One ordinal at one snapshot, on the server. */
typedef struct fact {
    entity_ref ref;
    uint8_t detail;
    uint16_t seen_by;
    rtk_motion motion;
    uint64_t shared_hash, predictor_hash, owner_hash;
} fact;

static rtk_allocator libc(void) { return memory_allocator(NULL); }

static void add_field(rig *self, rtk_component to, const char *name, rtk_field_type type, size_t offset,
                      rtk_send send) {
    rtk_field_def def;
    rtk_field_def_init(&def, sizeof def, name, type, offset);
    def.send = send;
    if (type == RTK_FIELD_STRING) def.capacity = 256;
    assert_int_equal(rtk_schema_add_field(self->schema, to, &def, NULL), RTK_OK);
}

static void declare(rig *self, uint32_t spare_components) {
    assert_int_equal(rtk_schema_create(NULL, &self->schema, NULL), RTK_OK);
    for (uint32_t i = 0; i < spare_components; i++)
        assert_int_equal(rtk_schema_add_component(self->schema, (char[]){'A', (char)('0' + i), 0}, 0, NULL, NULL),
                         RTK_OK);
    assert_int_equal(rtk_schema_add_component(self->schema, "Stats", sizeof(stats), &self->stats, NULL), RTK_OK);
    add_field(self, self->stats, "points", RTK_FIELD_INT, offsetof(stats, points), RTK_SEND_ALWAYS);
    add_field(self, self->stats, "secret", RTK_FIELD_INT, offsetof(stats, secret), RTK_SEND_OWNER);
    add_field(self, self->stats, "charge", RTK_FIELD_FLOAT, offsetof(stats, charge), RTK_SEND_ALWAYS);
    assert_int_equal(rtk_schema_add_component(self->schema, "Tome", sizeof(tome), &self->tome, NULL), RTK_OK);
    for (size_t page = 0; page < 6; page++)
        add_field(self, self->tome, (char[]){(char)('a' + page), 0}, RTK_FIELD_STRING, 256 * page, RTK_SEND_ALWAYS);
    schema_freeze(self->schema);
}

static rtk_world *make_world(const rig *self, bool authority, const rtk_allocator *allocator) {
    const world_def def = {.allocator = allocator,
                           .schema = self->schema,
                           .authority = authority,
                           .tick_rate = TICK_RATE,
                           .max_entities = 65536,
                           .history_ticks = 8,
                           .world_bytes = sizeof(physics_world),
                           .entity_bytes = sizeof(physics_entity),
                           .first_tick = self->first_tick};
    rtk_world *world = NULL;
    return world_create(&def, &world, NULL) == RTK_OK ? world : NULL;
}

rig *rig_create(rig_def def) {
    rig *self = calloc(1, sizeof *self);
    assert_non_null(self);
    self->seed = def.seed;
    self->first_tick = def.first_tick;
    self->log = calloc((size_t)RIG_LOG * RIG_ORDINALS, sizeof(fact));
    self->def =
        (replicate_def){1.0f / 512, 0.55f, {0, -9.81f, 0}, 32, def.interest_radius, 0.1f, def.can_see, def.user};
    declare(self, def.spare_components);
    self->world = make_world(self, true, def.allocator);
    if (self->world && replicator_create(self->world, &self->def, &self->replicator, NULL) == RTK_OK)
        for (size_t i = 0; i < COUNT_OF(self->workers); i++) self->workers[i] = send_worker_create(self->replicator);
    if (self->workers[0] && self->workers[1]) return self;
    rig_destroy(self);
    return NULL;
}

void rig_destroy(rig *self) {
    for (rig_client *client = self->clients; client < self->clients + self->client_count; client++) {
        for (uint32_t i = 0; i < client->flights.count; i++) free(client->flights.items[i].data);
        free(client->flights.items);
        receiver_destroy(client->snapshot_receiver);
        world_destroy(client->world);
    }
    for (size_t i = 0; i < COUNT_OF(self->workers); i++) send_worker_destroy(self->workers[i]);
    replicator_destroy(self->replicator);
    world_destroy(self->world);
    rtk_schema_destroy(self->schema);
    free(self->log);
    free(self);
}

rig_client *rig_join(rig *self, uint32_t delay) {
    rig_client *client = &self->clients[self->client_count++];
    *client =
        (rig_client){.rig = self, .id = self->client_count, .delay = delay, .world = make_world(self, false, NULL)};
    client->snapshot_sender = sender_create(self->replicator, client->id);
    assert_true(client->world && (client->snapshot_sender || self->may_fail));
    assert_int_equal(receiver_create(client->world, &self->def, self->world->tick, &client->snapshot_receiver, NULL),
                     RTK_OK);
    return client;
}

static uint64_t words_hash(const record *state) {
    return hash_bytes((state->game_mask * 65537 + state->builtin_mask) * 2 + state->asleep, state->words,
                      state->word_count * sizeof(int32_t));
}

static fact *fact_at(const rig *self, rtk_tick tick, uint32_t ordinal) {
    const uint64_t step = (tick - self->first_tick) / TICKS_A_STEP;
    assert_true(step <= self->step && ordinal < RIG_ORDINALS);
    return step + RIG_LOG > self->step ? &self->log[step % RIG_LOG * RIG_ORDINALS + ordinal] : NULL;
}

static void log_facts(rig *self) {
    for (uint32_t ordinal = 0; ordinal < self->world->refs[RANGE_NETWORK].count; ordinal++) {
        const entity *subject = world_networked(self->world, ordinal);
        fact *known = fact_at(self, self->world->tick, ordinal);
        *known = (fact){0};
        if (!subject || !entity_exists(subject)) continue;
        record_buffer state;
        replica_record(self->world, subject, AUDIENCE_SHARED, &state.record);
        *known = (fact){subject->ref, state.record.detail, 0, state.record.motion, words_hash(&state.record), 0, 0};
        for (uint32_t i = 0; i < self->client_count; i++)
            if (self->clients[i].snapshot_sender)
                known->seen_by |= sender_can_see(self->clients[i].snapshot_sender, subject) << i;
        replica_record(self->world, subject, AUDIENCE_PREDICTOR, &state.record);
        known->predictor_hash = words_hash(&state.record);
        replica_record(self->world, subject, AUDIENCE_OWNER, &state.record);
        known->owner_hash = words_hash(&state.record);
    }
}

static void check_axes(rtk_vec3 got, rtk_vec3 truth, double error) {
    assert_near(got.x, truth.x, error);
    assert_near(got.y, truth.y, error);
    assert_near(got.z, truth.z, error);
}

static void check_motion(const record *got, const rtk_motion *truth) {
    const bool exact = got->detail == DETAIL_EXACT;
    check_axes(got->motion.position, truth->position, exact ? 0 : 0.001 + 1e-4);
    assert_at_most(true_angle_between(got->motion.rotation, truth->rotation), exact ? 1e-6 : 0.55 * PI / 180);
    if (got->detail == DETAIL_POSE) return;
    check_axes(got->motion.velocity, truth->velocity, exact ? 0 : 0.002);
    check_axes(got->motion.angular_velocity, truth->angular_velocity, exact ? 0 : 0.002);
}

static void check_shared(const rig_client *client, const entity *replica, const record *got, rtk_tick tick) {
    const fact *known = fact_at(client->rig, tick, ref_ordinal(replica->ref));
    if (!known) return;
    assert_int_equal(replica->ref, known->ref);
    assert_true(known->seen_by >> (client->id - 1) & 1);
    assert_int_equal(got->detail, known->detail);
    assert_int_equal(words_hash(got), known->shared_hash);
    check_motion(got, &known->motion);
}

static void check_set(rig_client *client, const predicted_set *set) {
    client->sets++;
    client->last_set_count = set->count;
    for (const set_member *member = set->members; member && member < set->members + set->count; member++) {
        const fact *known = fact_at(client->rig, set->tick, ref_ordinal(member->ref));
        assert_non_null(known);
        assert_int_equal(member->ref, known->ref);
        const bool owned = record_owner(member->state) == client->id;
        assert_int_equal(words_hash(member->state), owned ? known->owner_hash : known->predictor_hash);
        check_motion(member->state, &known->motion);
    }
}

static void check_received(rig_client *client) {
    const entity_list *changed = &client->world->changed[CHANGES_WIRE];
    const predicted_set *set = receiver_take_set(client->snapshot_receiver);
    if (set && !client->rig->unchecked) check_set(client, set);
    for (uint32_t i = 0; i < changed->count; i++) {
        entity *replica = changed->items[i];
        client->records++;
        for (const version *each = replica->received.oldest; each && !client->rig->unchecked; each = each->newer)
            if (replica->ref) check_shared(client, replica, version_record(each), each->tick);
        if (replica->received.newest)
            timeline_drop_before(&replica->received, &client->world->blocks, replica->received.newest->tick);
    }
    world_clear_changes(client->world, CHANGES_WIRE);
}

static void launch(rig_client *client, flight_kind kind, uint64_t sequence, const uint8_t *data, uint32_t size) {
    rig *self = client->rig;
    flight item = {kind, self->step + client->delay + random_next(&self->seed) % (client->jitter + 1), sequence, size,
                   NULL};
    const bool lost = random_unit(&self->seed) < (kind == FLIGHT_ACK ? client->ack_loss : client->loss);
    if (kind == FLIGHT_MESSAGE) {
        item.due += lost ? 2 * client->delay + 2 : 0;
        client->last_message_due = item.due = item.due > client->last_message_due ? item.due : client->last_message_due;
    } else if (lost && kind != FLIGHT_RECEIPT) {
        return;
    }
    if (data) {
        item.data = malloc(size + 1);
        assert_non_null(item.data);
        memcpy(item.data, data, size);
        if (self->tamper) self->tamper(self, client, &item);
    }
    const rtk_allocator allocator = libc();
    assert_true(array_push(&allocator, &client->flights, item));
}

static void land(rig_client *client, const flight *item) {
    byte_reader in = reader_on(item->data, item->size);
    rtk_tick tick;
    if (item->kind == FLIGHT_PACKET && receiver_packet(client->snapshot_receiver, &in, &tick)) {
        launch(client, FLIGHT_ACK, item->sequence, NULL, 0);
    } else if (item->kind == FLIGHT_PACKET) {
        client->refused++;
    } else if (item->kind == FLIGHT_MESSAGE) {
        const bool taken = receiver_message(client->snapshot_receiver, item->data, item->size);
        assert_true(taken || client->rig->unchecked);
        client->refused += !taken;
        launch(client, FLIGHT_RECEIPT, item->sequence, NULL, item->size);
    } else if (item->kind == FLIGHT_ACK) {
        sender_acked(client->snapshot_sender, item->sequence);
    } else {
        client->backlog -= item->size < client->backlog ? item->size : client->backlog;
        if (item->sequence > client->messages_delivered) client->messages_delivered = item->sequence;
    }
    check_received(client);
    free(item->data);
}

static void land_due(rig_client *client) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < client->flights.count; i++) {
        const flight item = client->flights.items[i];
        if (item.due <= client->rig->step)
            land(client, &item);
        else
            client->flights.items[kept++] = item;
    }
    client->flights.count = kept;
}

static byte_writer begin_packet(void *user) { return writer_on(((rig_client *)user)->packet, RIG_PAYLOAD); }

static uint64_t end_packet(void *user, const byte_writer *packet) {
    rig_client *client = user;
    assert_false(packet->failed);
    client->packet_bytes += packet->size + RIG_OVERHEAD;
    launch(client, FLIGHT_PACKET, ++client->sequence, packet->data, packet->size);
    return client->sequence;
}

static bool send_message(void *user, const uint8_t *data, uint32_t size) {
    rig_client *client = user;
    assert_int_equal(client->packet_bytes, 0);
    client->message_bytes += size;
    client->backlog += size;
    launch(client, FLIGHT_MESSAGE, ++client->messages_queued, data, size);
    return true;
}

/* What a snapshot leaves of its budget is saved, up to a few packets. */
static void write_snapshot(rig_client *client) {
    entity *predicted[RIG_SET];
    client->saved = client->saved < 1800 ? client->saved + client->budget : client->saved;
    snapshot_request request = {.budget_bytes = client->budget ? client->saved : 1U << 30,
                                .packet_overhead_bytes = RIG_OVERHEAD,
                                .backlog_bytes = client->backlog,
                                .messages_queued = client->messages_queued,
                                .messages_delivered = client->messages_delivered,
                                .predicted = predicted};
    for (uint32_t i = 0; i < client->predicted_count; i++) {
        entity *member = world_entity(client->rig->world, client->predicted[i]);
        if (member && sender_can_see(client->snapshot_sender, member)) predicted[request.predicted_count++] = member;
    }
    client->packet_bytes = client->message_bytes = 0;
    send_worker *worker = client->rig->workers[client->rig->swaps_workers ? (client->rig->step + client->id) % 2 : 0];
    client->set_bytes = sender_write(client->snapshot_sender, worker, &request,
                                     &(snapshot_sink){client, begin_packet, end_packet, send_message});
    assert_at_most(client->packet_bytes, request.budget_bytes);
    const uint32_t spent = client->packet_bytes + client->message_bytes;
    client->saved -= spent < client->saved ? spent : client->saved;
}

void rig_step(rig *self) {
    world_commit(self->world);
    for (int tick = 0; tick < TICKS_A_STEP; tick++) {
        world_begin_tick(self->world);
        world_end_tick(self->world);
    }
    self->step++;
    assert_true(replicator_capture(self->replicator, NULL) == RTK_OK || self->may_fail);
    for (uint32_t i = 0; i < self->client_count; i++)
        if (self->clients[i].snapshot_sender) sender_update_interest(self->clients[i].snapshot_sender);
    log_facts(self);
    for (rig_client *client = self->clients; client < self->clients + self->client_count; client++) {
        if (client->snapshot_sender) write_snapshot(client);
        land_due(client);
    }
}

void rig_run(rig *self, uint32_t steps) {
    while (steps-- > 0) rig_step(self);
}

static const version *held_by_ref(const rig_client *client, entity_ref ref) {
    const entity *replica = world_by_ref(client->world, ref);
    return replica && replica->server_died == TICK_NEVER ? replica->received.newest : NULL;
}

const version *rig_held(const rig_client *client, rtk_entity on_server) {
    const entity *subject = world_entity(client->rig->world, on_server);
    assert_non_null(subject);
    return held_by_ref(client, subject->ref);
}

static void check_converged(const rig_client *client) {
    const rtk_world *world = client->rig->world;
    for (uint32_t ordinal = 0; ordinal < world->refs[RANGE_NETWORK].count; ordinal++) {
        const entity *subject = world_networked(world, ordinal), *replica = world_networked(client->world, ordinal);
        const version *held = replica ? held_by_ref(client, replica->ref) : NULL;
        assert_int_equal(held != NULL, subject && sender_can_see(client->snapshot_sender, subject));
        if (held) check_shared(client, replica, version_record(held), world->tick);
    }
    assert_true(receiver_progress(client->snapshot_receiver) == 1 && sender_progress(client->snapshot_sender) == 1);
    assert_int_equal(client->message_bytes, 0);
    assert_int_equal(client->packet_bytes, 2 + RIG_OVERHEAD);
}

void rig_converge(rig *self) {
    uint32_t longest = 0;
    for (rig_client *client = self->clients; client < self->clients + self->client_count; client++) {
        client->loss = client->ack_loss = 0;
        client->predicted_count = 0;
        if (client->delay + client->jitter > longest) longest = client->delay + client->jitter;
    }
    rig_run(self, 64 + 6 * longest);
    for (uint32_t i = 0; i < self->client_count; i++)
        if (self->clients[i].snapshot_sender) check_converged(&self->clients[i]);
}

rtk_entity_def rig_body(rtk_vec3 position, rtk_view view) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.networked = true;
    def.position = position;
    def.view = view;
    def.body = RTK_BODY_DYNAMIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
    return def;
}

rtk_entity rig_spawn(rig *self, rtk_vec3 position, rtk_view view) {
    const rtk_entity_def def = rig_body(position, view);
    rtk_entity spawned = 0;
    assert_true(rtk_spawn(self->world, &def, &spawned) == RTK_OK || self->may_fail);
    return spawned;
}

void rig_move(rig *self, rtk_entity moved, rtk_vec3 position) {
    entity *subject = world_entity(self->world, moved);
    assert_non_null(subject);
    rtk_motion motion = subject->state->motion;
    motion.position = position;
    world_set_motion(self->world, subject, &motion, false, 0);
}

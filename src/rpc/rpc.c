/* RPCs as bytes, and a client's wait for the entities that they name. */
#include "rpc/rpc.h"

#include "world/state.h"

enum { RPC_FOR_ALL = 1, RPC_UNRELIABLE = 2, RPC_STREAM_SHIFT = 2, RPC_FLAG_BITS = 6 };
_Static_assert(RTK_RPC_STREAMS == 1 << (RPC_FLAG_BITS - RPC_STREAM_SHIFT), "a stream's number fills its bits");
/* An entity that has been spawned is shown within the interpolation delay; this bounds the wait if it isn't. */
enum { LONGEST_WAIT_SECONDS = 3 };
enum { MOST_BLOCKED_STREAMS = 64 };

void rtk_rpc_def_init(rtk_rpc_def *def, size_t size) {
    const rtk_rpc_def defaults = {.to = RTK_TO_ALL};
    sized_write(def, size, &defaults, sizeof defaults);
}

void rpc_mail_free(rpc_mail *self, const rtk_allocator *allocator) {
    writer_free(&self->waiting.bytes);
    array_free(allocator, &self->handles);
}

static bool is_shared(const entity *subject) { return ref_range_of(subject->ref) <= RANGE_SCENE; }

rtk_result rpc_from_def(rtk_world *world, const rtk_rpc_def *given, uint32_t max_bytes, rtk_event *rpc,
                        rtk_client_id *to) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    rtk_error *error = &world->error;
    if (!sized_read(&def, given) || !def.name || strlen(def.name) > RPC_MAX_NAME)
        return error_set(error, RTK_INVALID, "an RPC needs rtk_rpc_def_init, and a name of at most %d bytes",
                         RPC_MAX_NAME);
    if ((def.data_size && !def.data) || (def.entity_count && !def.entities))
        return error_set(error, RTK_INVALID, "RPC %s: its data or entities are null", def.name);
    if (def.stream >= RTK_RPC_STREAMS)
        return error_set(error, RTK_INVALID, "RPC %s: its stream is %u; use 0 to %d", def.name, def.stream,
                         RTK_RPC_STREAMS - 1);
    if (def.data_size > max_bytes)
        return error_set(error, RTK_LIMIT, "RPC %s: its data is %u bytes, but max_message_bytes is %u", def.name,
                         def.data_size, max_bytes);
    if (def.entity_count > RTK_MAX_RPC_ENTITIES)
        return error_set(error, RTK_LIMIT, "RPC %s: it names %u entities; the most is %d", def.name, def.entity_count,
                         RTK_MAX_RPC_ENTITIES);
    for (uint32_t i = 0; i < def.entity_count; i++) {
        const entity *named = world_entity(world, def.entities[i]);
        if (named && !is_shared(named))
            return error_set(error, RTK_INVALID, "RPC %s: no other peer knows %s, which is %s", def.name,
                             entity_label(named),
                             named->networked ? "a predicted spawn that isn't confirmed yet" : "not networked");
    }
    *to = def.to;
    *rpc = (rtk_event){.type = RTK_EVENT_RPC,
                       .tick = world->tick,
                       .text = def.name,
                       .data = def.data,
                       .data_size = def.data_size,
                       .entities = def.entities,
                       .entity_count = def.entity_count,
                       .unreliable = def.unreliable,
                       .stream = def.stream,
                       .for_all = def.to == RTK_TO_ALL};
    return RTK_OK;
}

void rpc_write(const rtk_world *world, const rtk_event *rpc, const ref_filter *filter, byte_writer *out) {
    write_varint(out, (uint64_t)rpc->client << RPC_FLAG_BITS | rpc->stream % RTK_RPC_STREAMS << RPC_STREAM_SHIFT |
                          (rpc->for_all ? RPC_FOR_ALL : 0U) | (rpc->unreliable ? RPC_UNRELIABLE : 0U));
    write_text(out, rpc->text);
    write_varint(out, rpc->entity_count);
    if (rpc->entity_count) write_varint(out, world->tick);
    for (uint32_t i = 0; i < rpc->entity_count; i++) {
        const entity *named = world_entity(world, rpc->entities[i]);
        const entity_ref ref = named && is_shared(named) ? named->ref : 0;
        write_varint(out, filter ? ref_redacted(ref, filter) : ref);
    }
    write_bytes(out, rpc->data, rpc->data_size);
}

typedef struct parsed_rpc {
    rtk_event event;
    char name[RPC_MAX_NAME + 1];
    bool names_unknown; /* An entity whose spawn hasn't come. */
    bool names_unshown; /* One whose spawn waits for its first record, or for the interpolation clock. */
} parsed_rpc;

static rtk_result parse(rpc_mail *self, rtk_world *world, byte_reader *in, parsed_rpc *rpc, rtk_error *error) {
    *rpc = (parsed_rpc){.event = {.type = RTK_EVENT_RPC, .tick = world->tick}};
    rtk_event *event = &rpc->event;
    const uint64_t head = read_varint(in);
    event->client = (rtk_client_id)(head >> RPC_FLAG_BITS);
    event->stream = (head >> RPC_STREAM_SHIFT) % RTK_RPC_STREAMS;
    event->for_all = head & RPC_FOR_ALL;
    event->unreliable = head & RPC_UNRELIABLE;
    read_text(in, rpc->name, sizeof rpc->name);
    event->text = rpc->name;
    event->entity_count = read_count(in, RTK_MAX_RPC_ENTITIES);
    if (event->entity_count) event->tick = read_varint(in);
    if (!array_reserve(&world->allocator, &self->handles, event->entity_count)) return error_no_memory(error, "an RPC");
    for (uint32_t i = 0; i < event->entity_count; i++) {
        const entity_ref ref = read_count(in, UINT32_MAX);
        const rtk_entity handle = ref_range_of(ref) <= RANGE_SCENE ? world_resolve(world, ref) : 0;
        const entity *holder = world_by_ref(world, ref);
        if (handle == RTK_PENDING)
            *(holder && !entity_is_unconfirmed(holder) ? &rpc->names_unshown : &rpc->names_unknown) = true;
        self->handles.items[i] = handle == RTK_PENDING ? 0 : handle;
    }
    event->entities = self->handles.items;
    event->data_size = reader_left(in);
    event->data = read_bytes(in, event->data_size);
    return in->failed ? error_set(error, RTK_INVALID, "an RPC was malformed") : RTK_OK;
}

static rtk_result refuse_event(const event_queue *events, rtk_error *error) {
    return error_set(error, RTK_LIMIT, "RPCs came faster than the game polled them: max_events is %u",
                     events->max_count);
}

rtk_result rpc_receive(rpc_mail *self, rtk_world *world, const rpc_origin *sender, byte_reader *in, uint32_t max_bytes,
                       event_queue *events, rtk_error *error) {
    parsed_rpc rpc;
    const rtk_result result = parse(self, world, in, &rpc, error);
    if (result != RTK_OK) return result;
    if (rpc.event.data_size > max_bytes)
        return error_set(error, RTK_LIMIT, "an RPC had %u bytes, but max_message_bytes is %u", rpc.event.data_size,
                         max_bytes);
    rpc.event.client = sender->client;
    rpc.event.tick = world->tick;
    return events_push_from(events, &rpc.event, sender->use, sender->player_count) ? RTK_OK
                                                                                   : refuse_event(events, error);
}

rtk_result rpc_hold(rpc_mail *self, const byte_reader *in, uint32_t max_bytes, rtk_error *error) {
    if ((uint64_t)queue_size(&self->waiting) + reader_left(in) > max_bytes)
        return error_set(error, RTK_LIMIT, "more than %u bytes of RPCs were waiting", max_bytes);
    uint8_t *copy = queue_push(&self->waiting, 1 + (size_t)reader_left(in));
    if (!copy) return error_no_memory(error, "an RPC");
    copy[0] = 0;
    memcpy(copy + 1, in->data + in->at, reader_left(in));
    return RTK_OK;
}

static bool must_wait(const parsed_rpc *rpc, const rtk_world *world, rtk_tick complete_tick) {
    const uint64_t waited = complete_tick > rpc->event.tick ? complete_tick - rpc->event.tick : 0;
    return (rpc->names_unknown && waited == 0) ||
           (rpc->names_unshown && waited < (uint64_t)LONGEST_WAIT_SECONDS * world->tick_rate);
}

/* Tells one stream of one sender from the others. */
static uint64_t order_of(byte_reader in) {
    const uint64_t head = read_varint(&in);
    return head & ~(uint64_t)RPC_FOR_ALL;
}

rtk_result rpc_deliver(rpc_mail *self, rtk_world *world, rtk_tick complete_tick, event_queue *events,
                       rtk_error *error) {
    uint64_t blocked[MOST_BLOCKED_STREAMS];
    uint32_t blocked_count = 0;
    for (byte_queue rest = self->waiting; rest.count > 0 && blocked_count < MOST_BLOCKED_STREAMS; queue_pop(&rest)) {
        byte_reader in = queue_front(&rest);
        uint8_t *is_delivered = rest.bytes.data + (in.data - rest.bytes.data);
        bool is_passed_over = read_u8(&in);
        const uint64_t order = order_of(in);
        for (uint32_t i = 0; i < blocked_count; i++) is_passed_over |= blocked[i] == order;
        if (!is_passed_over) {
            parsed_rpc rpc;
            rtk_result result = parse(self, world, &in, &rpc, error);
            const bool waits = result == RTK_OK && must_wait(&rpc, world, complete_tick);
            if (waits) blocked[blocked_count++] = order;
            if (result == RTK_OK && !waits && !events_push(events, &rpc.event)) result = refuse_event(events, error);
            if (result != RTK_OK) return result;
            *is_delivered = !waits;
        }
        if (blocked_count == 0) queue_pop(&self->waiting);
    }
    return RTK_OK;
}

void rpc_renew(const rtk_world *world, rtk_event *rpc, rtk_entity *entities) {
    rpc->tick = world->tick;
    for (uint32_t i = 0; i < rpc->entity_count; i++)
        if (!world_entity(world, entities[i])) entities[i] = 0;
}

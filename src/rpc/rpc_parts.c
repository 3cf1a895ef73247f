/* Puts together the RPCs that come in parts. */
#include "rpc/rpc_parts.h"

enum { KIND_BITS = 2, KEPT_BYTES = 16384 };

void rpc_part_write_head(uint32_t number, rpc_part_kind kind, byte_writer *out) {
    write_varint(out, (uint64_t)number << KIND_BITS | kind);
}

void rpc_parts_free(rpc_parts *self, const rtk_allocator *allocator) {
    for (uint32_t i = 0; i < self->rpcs.count; i++) writer_free(&self->rpcs.items[i].bytes);
    array_free(allocator, &self->rpcs);
    *self = (rpc_parts){0};
}

void rpc_parts_trim(rpc_parts *self) {
    for (uint32_t i = self->open; i < self->rpcs.count; i++)
        if (self->rpcs.items[i].bytes.capacity > KEPT_BYTES) writer_free(&self->rpcs.items[i].bytes);
}

static bool open_rpc(rpc_parts *self, const rtk_allocator *allocator, uint32_t number) {
    rpc_parts_trim(self);
    const partial_rpc fresh = {.bytes = writer_growing(allocator)};
    if (self->open == self->rpcs.count && !array_push(allocator, &self->rpcs, fresh)) return false;
    partial_rpc *opened = &self->rpcs.items[self->open++];
    opened->number = number;
    writer_clear(&opened->bytes);
    return true;
}

rtk_result rpc_parts_add(rpc_parts *self, const rtk_allocator *allocator, byte_reader *in, rpc_part_limits limits,
                         byte_reader *whole, rtk_error *error) {
    *whole = (byte_reader){0};
    const uint64_t head = read_varint(in);
    const uint32_t number = (uint32_t)(head >> KIND_BITS), kind = head & ((1U << KIND_BITS) - 1);
    const uint32_t size = reader_left(in);
    if (in->failed || kind > RPC_PART_ABANDONED) return error_set(error, RTK_INVALID, "a part of an RPC was malformed");
    if ((uint64_t)self->bytes + size > limits.max_bytes)
        return error_set(error, RTK_LIMIT, "unfinished RPCs passed %u bytes; see max_backlog_bytes", limits.max_bytes);

    uint32_t at = 0;
    while (at < self->open && self->rpcs.items[at].number != number) at++;
    if (at == limits.max_open) return error_set(error, RTK_LIMIT, "more than %u RPCs were unfinished", limits.max_open);
    if (at == self->open && !open_rpc(self, allocator, number)) return error_no_memory(error, "an RPC");
    partial_rpc *rpc = &self->rpcs.items[at];
    write_bytes(&rpc->bytes, read_bytes(in, size), size);
    if (rpc->bytes.failed) return error_no_memory(error, "an RPC");
    self->bytes += size;
    if (kind == RPC_PART_MORE) return RTK_OK;

    const partial_rpc ended = *rpc;
    *rpc = self->rpcs.items[--self->open];
    self->rpcs.items[self->open] = ended;
    self->bytes -= ended.bytes.size;
    if (kind == RPC_PART_LAST) *whole = reader_on(ended.bytes.data, ended.bytes.size);
    return RTK_OK;
}

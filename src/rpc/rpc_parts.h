/* Puts together the RPCs that come in parts. The parts of one are in order, but those of several are mixed. */
#ifndef RPC_RPC_PARTS_H
#define RPC_RPC_PARTS_H

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"

/* Only the last part of an RPC is smaller. */
enum { RPC_LEAST_PART_BYTES = 128 };

typedef enum rpc_part_kind { RPC_PART_MORE, RPC_PART_LAST, RPC_PART_ABANDONED } rpc_part_kind;

typedef struct partial_rpc {
    uint32_t number;
    byte_writer bytes;
} partial_rpc;

/* All zero is an empty one. */
typedef struct rpc_parts {
    ARRAY(partial_rpc) rpcs; /* The first `open` are unfinished; the rest keep their memory for later. */
    uint32_t open, bytes;
} rpc_parts;

typedef struct rpc_part_limits {
    uint32_t max_open, max_bytes; /* Of all the unfinished ones together. */
} rpc_part_limits;

void rpc_part_write_head(uint32_t number, rpc_part_kind kind, byte_writer *out);

void rpc_parts_free(rpc_parts *self, const rtk_allocator *allocator);
/* Takes one part. If that finishes a message, `whole` has it until the next call; otherwise it is empty. */
rtk_result rpc_parts_add(rpc_parts *self, const rtk_allocator *allocator, byte_reader *in, rpc_part_limits limits,
                         byte_reader *whole, rtk_error *error);
/* Gives back the memory that large RPCs took. */
void rpc_parts_trim(rpc_parts *self);

#endif

/* Puts a predicted set together from its fragments, and decodes it once it is whole. */
#ifndef REPLICATE_CLIENT_SET_RECEIVER_H
#define REPLICATE_CLIENT_SET_RECEIVER_H

#include "replicate/client.h"
#include "replicate/set_coding.h"

enum { SET_ASSEMBLIES = 4 };

typedef struct set_assembly {
    bool used;
    rtk_tick tick;
    uint32_t fragments, missing, size;
    uint64_t received[SET_MAX_FRAGMENTS / 64];
    byte_writer bytes;
} set_assembly;

typedef struct set_receiver {
    const rtk_world *world;
    const residual_tables *tables;
    replicate_bytes *bytes;
    set_assembly assemblies[SET_ASSEMBLIES];
    set_history history;
    byte_writer image, records;
    ARRAY(set_member) members;
    predicted_set newest;
    bool has_newest, untaken;
} set_receiver;

void set_receiver_init(set_receiver *self, const rtk_world *world, const residual_tables *tables,
                       replicate_bytes *bytes);
void set_receiver_free(set_receiver *self);
/* False withholds the ack, so a set whose fragments were all acknowledged has been decoded and stored. */
bool set_receiver_fragment(set_receiver *self, rtk_tick tick, byte_reader *in);
/* A set that came whole, as a message. One that a newer set has overtaken is passed over. */
bool set_receiver_message(set_receiver *self, rtk_tick tick, byte_reader *in);
void set_receiver_empty(set_receiver *self, rtk_tick tick);
const predicted_set *set_receiver_take(set_receiver *self);

#endif

/* How networked entities cross from the server's world into a client's. */
#ifndef WORLD_REPLICA_H
#define WORLD_REPLICA_H

#include "world/redact.h"
#include "world/world.h"

/* The record as an audience may know it; see record_for_audience. It also applies `sync_scale`, and for shared
 * chunks sets `detail` and applies `sync_rotation`, by a constant identity. The motion is not rounded. When `detail`
 * is DETAIL_EXACT it already lies on the grid. */
void replica_record(const rtk_world *world, const entity *subject, audience who, record *out);

/* On a client: a received record, with the fields that its audience doesn't get as this client holds them. */
void replica_complete(const rtk_world *world, const entity *subject, const record *from, audience who, record *out);

/* Keeps a set member's state among the records received, when its chunks are late. The entity then has a recent record
 * to go on from if it leaves the set. */
void replica_receive_member(rtk_world *world, entity *subject, rtk_tick tick, const record *state);
/* For an entity that this client owns but doesn't predict: takes the owner-only fields of its exact record. */
void replica_take_owner_fields(rtk_world *world, entity *subject, const record *state);

/* What a client needs before an entity's first record: its ref, birth, spawn key, blueprint and once-only fields.
 * A scene entity that is as the scene made it takes about three bytes. Any mesh must have been sent before. */
void replica_write_spawn(const rtk_world *world, const entity *subject, const ref_filter *filter, byte_writer *out);
/* Makes the replica, or takes over the scene's copy or the predicted spawn that it matches. It comes to exist only
 * after its first record. Null when the bytes are malformed or a limit is passed; the world's error says which. */
entity *replica_read_spawn(rtk_world *world, byte_reader *in);
/* The entity is gone from `tick` on: despawned, or out of this client's sight. It may be spawned again later. */
void replica_despawn(rtk_world *world, entity *subject, rtk_tick tick);

/* Takes a shared record, in any order of ticks. The record before it still held at `held_until`, which is below
 * `tick`: an entity that starts to move after a long rest is interpolated from there. 0 if that isn't known.
 * A record equal to the one before need only be given when the entity has just stopped moving.
 * False when the record isn't valid, or memory runs out. */
bool replica_receive(rtk_world *world, entity *subject, rtk_tick tick, rtk_tick held_until, const record *state);

#endif

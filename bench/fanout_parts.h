/* The bodies' paths for the fanout case, and a socket on virtual time whose traffic the floor repeats. */
#ifndef BENCH_FANOUT_PARTS_H
#define BENCH_FANOUT_PARTS_H

#include "base/memory.h"
#include "retick/transport.h"

/* A smooth, tumbling path about a home: a sine wave on each axis, and a spin whose axis itself turns. */
typedef struct path {
    rtk_vec3 home, sway, sway_rate, phase, spin, drift;
    rtk_quat facing;
} path;

/* The home is somewhere on a square of that side. */
path path_draw(uint64_t *seed, float side_metres);
/* Moves the path to its place in a crowd of `size`, whose homes are 1 m apart. It keeps its speed, and sways less far.
 * Members are numbered from 0, through all crowds. */
void path_join_crowd(path *self, uint32_t member, uint32_t size, float side_metres);
rtk_motion path_at(const path *self, float seconds);

/* Wraps a UDP transport. It notes what is sent, and hides the kernel's arrival times, since time here is virtual. */
typedef struct tap {
    rtk_transport transport, *udp;
    rtk_allocator allocator;
    ARRAY(rtk_datagram) sent; /* Without their data. */
    ARRAY(rtk_datagram) repeated;
    ARRAY(uint8_t) bytes;
    uint64_t sent_bytes; /* UDP payloads, without the floor's. */
} tap;

/* Each client has a socket, and the usual limit is 1,024 files. */
void taps_allow_many(void);
rtk_result tap_open(tap *self, bool listens, rtk_error *error);
void tap_close(tap *self);
/* Drops whatever is waiting. */
void tap_drain(tap *self);
/* The floor: encrypts as many bytes for each address as were sent since the list was emptied, and sends them in the
 * fewest datagrams, in one batch, through the same socket. Returns the CPU seconds, or 0 when memory runs out. */
double tap_repeat(tap *self);

#endif

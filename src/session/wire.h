/* What peers say to each other around snapshots and input; docs/wire/session.md has the layouts. */
#ifndef SESSION_WIRE_H
#define SESSION_WIRE_H

#include "link/link.h"
#include "retick/event.h"
#include "retick/stats.h"
#include "world/world.h"

/* The first byte of a message. */
typedef enum message_type {
    MESSAGE_HELLO = 1,   /* To the server, first. */
    MESSAGE_WELCOME,     /* To the client, first. */
    MESSAGE_SCENE_PART,  /* To the client: bytes of a scene that it lacks. */
    MESSAGE_SCENE,       /* To the client: snapshots from here on are of this scene. */
    MESSAGE_REPLICATION, /* To the client: spawns, despawns and meshes. */
    MESSAGE_RPC,
    MESSAGE_EFFECTS,    /* To the client. */
    MESSAGE_FIGURES,    /* To the server: how prediction is going. */
    MESSAGE_ROLLBACK,   /* To the server: one explanation. */
    MESSAGE_STATES,     /* To the server: bodies that the client simulates. */
    MESSAGE_UPCOMING,   /* To the client: input that other players in its set have sent ahead. */
    MESSAGE_RPC_PART,   /* Some bytes of a MESSAGE_RPC that takes turns with others. */
    MESSAGE_FULL_SETS,  /* To the client: in how many snapshots its predicted set has been full. */
    MESSAGE_TICKET,     /* To the client: the secret that lets it rejoin. */
    MESSAGE_TICK,       /* To the client: the tick at which its snapshots go on, after an absence. */
    MESSAGE_TIME,       /* To the client: pauses and changes of the time scale. */
    MESSAGE_WARM_STARTS /* To the client: the impulses of the joints that it begins to predict. */
} message_type;

/* A peer skips an unknown message of this type or above, so a later release can add some within this version. */
enum { MESSAGE_FIRST_OPTIONAL = 64 };

/* Empties `message`, begins it with its type, and returns it. */
byte_writer *message_begin(byte_writer *message, uint8_t type);
/* A link that can't take a reliable message is closed, since nothing after it could be trusted. */
rtk_result message_send(const byte_writer *message, peer_link *link, link_channel channel, rtk_error *error);

enum { SCENE_EPOCHS = 8, SCENE_PART_BYTES = 32 * 1024, STAMPS_PER_SECOND = 4000 };

enum { STALL_COUNTS = 4 };

/* Sent while a server skips time, and for a while after. */
typedef struct clock_report {
    double skipped_seconds; /* Since the welcome. */
    double slowdown;        /* The share of the time that is being skipped. */
    uint32_t frame_ticks;   /* How many ticks an overloaded server runs at once; otherwise 0. */
    uint8_t stalls;         /* Changes, below STALL_COUNTS, when the client has to restart. */
} clock_report;

/* Comes before the snapshot's bytes in each of the server's packets. All but `epoch` is in the first packet only. */
typedef struct snapshot_header {
    uint8_t epoch; /* Counts scene loads, so that a packet about the old scene is dropped. */
    bool is_first, has_acknowledged, has_delay, has_late, has_messages, has_clock;
    uint16_t acknowledged; /* The tick up to which the server needs no more input. */
    uint16_t delay;        /* The server's clock when an input packet came, less the packet's stamp. */
    uint16_t late_count, last_late;
    uint16_t messages; /* How many reliable ones were sent before; left out once all are acknowledged. */
    clock_report clock;
    double waited_seconds; /* In a pause: the steady time since the snapshot's tick. */
} snapshot_header;

/* What a budget sets aside for it. With both of its rare parts it is a little longer. */
enum { SNAPSHOT_HEADER_BYTES = 11 };

void snapshot_header_write(const snapshot_header *self, byte_writer *out);
snapshot_header snapshot_header_read(byte_reader *in);

/* Comes before the input frames in each of the client's packets. */
typedef struct input_header {
    uint16_t stamp;     /* The client's clock, in STAMPS_PER_SECOND. */
    uint32_t set_limit; /* The most awake bodies that it wants to predict; 0 for no wish. */
    uint8_t stalls;     /* From the last clock_report. */
} input_header;

void input_header_write(const input_header *self, byte_writer *out);
input_header input_header_read(byte_reader *in);
uint16_t stamp_of(double seconds);

/* The figures that only the client knows. */
void figures_write(const rtk_client_stats *stats, byte_writer *out);
bool figures_read(rtk_client_stats *stats, byte_reader *in);
void rollback_write(const rtk_world *world, const rtk_rollback *rollback, byte_writer *out);
bool rollback_read(const rtk_world *world, rtk_rollback *rollback, byte_reader *in);

#endif

/* What an endpoint and a link hold, and the calls between the files that make them up. Private to this folder. */
#ifndef LINK_STATE_H
#define LINK_STATE_H

#include "link/arrivals.h"
#include "link/congestion.h"
#include "link/pace.h"
#include "link/parcel.h"
#include "link/reliable.h"
#include "link/stand_in.h"
#include "link/unreliable.h"

#define PROBATION_SECONDS 5.0
#define NEVER 1e300

enum {
    PROBATION_BYTES = 65536,
    DIAL_ADDRESSES = 4,
    ENDED_LINKS_KEPT = 32,
    MACHINE_BYTES = 20,
    MACHINE_BUCKETS = 256,
    ADDRESS_TEXT_BYTES = 80,
    /* The wire has 16 bits of a counter, which name one packet only while fewer than 32,768 are unheard. */
    UNHEARD_PAUSE = 16384,
    UNHEARD_LIMIT = 32000
};

typedef enum link_phase {
    LINK_DIALLING,
    LINK_WELCOMED, /* A listener has answered, and waits for the first packet to prove that the dialler is live. */
    LINK_OPEN,
    LINK_CLOSING, /* Repeats its reason until the other side answers. */
    LINK_CLOSED
} link_phase;

/* `awake` times are on the endpoint's clock that leaves out its own stalls. */
struct peer_link {
    endpoint *owner;
    void *user;
    link_phase phase;
    bool admitted;
    bool owes_closed; /* The `closed` handler has yet to run. */
    bool owes_response, owes_report, has_candidate;
    bool reliable_went_last;
    uint16_t id;
    uint16_t last_size; /* Of the last datagram that it sealed. */
    uint32_t unacked_arrivals, probation_bytes;
    double ack_due_time, keep_alive_time, chore_time;
    double born_awake, heard_awake, acked_awake, busy_awake;
    double flowing_awake;   /* When reliable data was last acknowledged, or none was owed. */
    uint64_t message_bytes; /* All that the two channels have been given. */
    rtk_address address;
    noise_session session;
    link_stats stats;
    parcel parcel;
    departures sent;
    congestion path;
    stream_sender reliable_out;
    unreliable_sender unreliable_out;
    pace pace;
    arrivals received;
    stream_receiver reliable_in;
    unreliable_receiver unreliable_in;
    double last_rtt_seconds;
    uint64_t report_counter; /* One past the newest packet that brought a loss report. */
    uint32_t chores;

    /* An address that the other side may have moved to. */
    rtk_address candidate;
    uint64_t challenge, response;
    double challenge_time;

    /* See rejoin.c. */
    bool is_scout, has_asked;
    double patience_seconds; /* 0 without a ticket. */
    uint8_t ticket[LINK_TICKET_BYTES];

    uint32_t tape_number;
    uint8_t taped_stats[sizeof(link_stats)]; /* As the tape last took them. */
    stand_in stand_in;
    uint32_t farewells;
    uint8_t welcome[WELCOME_BYTES];
    char reason[REASON_BYTES];
};

typedef struct tape {
    rtk_tape def; /* Zero without a tape. */
    link_handlers inner;
    uint32_t last_number; /* Links are numbered as they are dialled, or as a listener opens them. */
    byte_writer written;  /* This frame's entries. */
    byte_reader unplayed;
    const uint8_t *message; /* The one being handled; its copy ends `written`. */
    uint32_t message_size;
    uint64_t refused_bytes; /* See endpoint_refused_bytes. */
} tape;

static inline bool tape_plays(const tape *self) { return self->def.read != NULL; }

typedef struct dial_state {
    rtk_address addresses[DIAL_ADDRESSES];
    uint32_t address_count;
    rtk_address resolved[DIAL_ADDRESSES]; /* All of the host's, for a scout. */
    uint32_t resolved_count;
    uint8_t server_key[LINK_KEY_BYTES]; /* The only one that a scout shows the ticket to. */
    double scout_awake;                 /* When the next may leave. */
    noise_keypair ephemeral;
    noise_state noise;
    uint8_t hello[HELLO_BYTES];
    double retry_time;
    bool answered, has_warned;
    char name[280];
} dial_state;

/* Why a link with a ticket ended, for a dialler that didn't hear. */
typedef struct ended_link {
    uint8_t ticket[LINK_TICKET_BYTES];
    char reason[REASON_BYTES];
} ended_link;

/* Each bucket is the time at which it will be full again. */
typedef struct listen_state {
    noise_keypair identity;
    uint8_t cookie_key[CIPHER_KEY_BYTES];
    double all_bucket, machine_buckets[MACHINE_BUCKETS];
    ended_link ended[ENDED_LINKS_KEPT];
    uint32_t ended_count;
} listen_state;

struct endpoint {
    endpoint_def def; /* Its allocator and logger point at the copies below; its keys and game id are null. */
    rtk_allocator allocator, own_allocator; /* The second is kept while the endpoint is shared. */
    bool is_shared;
    rtk_logger logger;
    bool has_time, has_pin;
    double time, awake; /* Both start at 0 and never step back, whatever the caller's clock does. */
    double watch_awake;
    uint64_t dropped;
    noise_state noise;
    uint8_t game_tag[GAME_TAG_BYTES], pinned_key[LINK_KEY_BYTES];

    peer_link **links; /* Dense, in no order. */
    peer_link **by_id;
    uint32_t link_count, link_capacity, admitted_count, next_id;
    bool has_closures;

    tape tape;
    dial_state dial;
    listen_state listen;
    uint8_t plain[RTK_MAX_DATAGRAM];
    outbox outbox;
};

/* lifecycle.c */
/* Null when memory or room runs out. */
peer_link *endpoint_add_link(endpoint *self, link_phase phase);
void endpoint_remove_link(endpoint *self, peer_link *link);
/* The endpoint's part in the end of a link. */
void endpoint_note_end(endpoint *self, const peer_link *link);
void link_destroy(peer_link *self);
void link_start_receiving(peer_link *self, uint64_t first_counter);
/* Ends the link without telling the other side. */
void link_abandon(peer_link *self, const char *reason);
void link_check_time_outs(peer_link *self);
uint8_t link_presence(const peer_link *self);
/* A listener sends nothing to an address that has been silent for the whole time-out. */
bool link_is_mute(const peer_link *self);
static inline bool link_has_ticket(const peer_link *self) { return self->patience_seconds > 0; }

/* These return false for a datagram that is dropped. */
bool listen_receive_hello(endpoint *self, const rtk_datagram *datagram);
void listen_confirm(peer_link *link);
bool dial_receive(endpoint *self, const rtk_datagram *datagram);
void dial_flush(peer_link *link);
bool packet_receive(peer_link *self, const rtk_datagram *datagram);

/* fetching.c: after link_fetch_ahead. */
void link_fetch_for_acks(const peer_link *self);

/* dial.c: starts a scout, if there is room and memory. */
void dial_scout(endpoint *self);

/* rejoin.c */
/* For a dialler, a few times a second. It also recalls a scout that is late, or no longer needed. */
bool rejoin_wants_scout(endpoint *self);
void rejoin_recall_scout(endpoint *self);
void rejoin_show_ticket(peer_link *scout, const uint8_t *server_key);
/* The scout was refused, or met another key. */
void rejoin_meet_stranger(peer_link *scout);
void rejoin_take_message(peer_link *scout, byte_reader message);

/* packet_send.c */
void packet_flush(peer_link *self);
void link_update_outlook(peer_link *self);
/* Sends one frame in a packet of its own. */
void packet_send_frame(peer_link *self, const rtk_address *address, frame_kind kind, const void *data, uint32_t size);

static inline bool same_address(const rtk_address *a, const rtk_address *b) { return memcmp(a, b, sizeof *a) == 0; }

static inline void endpoint_random(endpoint *self, void *bytes, size_t size) {
    if (self->def.random_bytes)
        self->def.random_bytes(self->def.random_user, bytes, size);
    else
        cipher_random(bytes, size);
}

/* tape.c: keeps what an endpoint hands to its handlers, after decryption, and later hands them the same. */
/* Puts the tape between the endpoint and its handlers. */
void tape_start(endpoint *owner, const rtk_tape *def);
void tape_end_frame(endpoint *owner);
void tape_play_frame(endpoint *owner);
/* A link with no connection behind it; see stand_in.h. Null when memory or room runs out. */
peer_link *tape_add_stand_in(endpoint *owner, uint32_t number);

#endif

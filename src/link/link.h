/* Encrypted connections over a transport: the handshake, acks, two channels and statistics.
 * An endpoint listens or dials; each connection that it holds is a link. */
#ifndef LINK_LINK_H
#define LINK_LINK_H

#include "base/bytes.h"
#include "retick/peer.h"

enum { LINK_FETCH_STAGES = 3 };
enum { LINK_KEY_BYTES = 32, LINK_TICKET_BYTES = 16, LINK_IP_UDP_HEADER_BYTES = 28 };

typedef struct endpoint endpoint;
typedef struct peer_link peer_link;

typedef enum link_channel { LINK_RELIABLE, LINK_UNRELIABLE } link_channel;

/* Called from inside endpoint_receive. A handler may send on, admit or close any link. */
typedef struct link_handlers {
    void *user;
    /* The handshake is done. A listener's link is on probation, with 64 KiB and 5 s, until link_admit. */
    void (*opened)(void *user, peer_link *link);
    /* Once for every link, whoever closed it; a failed dial too. The link is gone afterward. */
    void (*closed)(void *user, peer_link *link, const char *reason);
    /* A whole message. Reliable ones come once each, in order. */
    void (*message)(void *user, peer_link *link, link_channel channel, const uint8_t *data, uint32_t size);
    /* A packet's payload, after the messages that came with it. Returning false withholds the packet's ack. */
    bool (*payload)(void *user, peer_link *link, const uint8_t *data, uint32_t size, double arrival_time);
    /* The other side accepted the payload that link_end_packet numbered `sequence`. At most once each. */
    void (*acked)(void *user, peer_link *link, uint64_t sequence);
} link_handlers;

/* For the simulator's checks. A key stands for one direction of one connection, at both of its ends. */
typedef struct link_tap {
    void *user;
    void (*sealed)(void *user, const uint8_t *key, uint64_t nonce);
    /* These two see reliable messages. */
    void (*queued)(void *user, const uint8_t *key, const void *data, uint32_t size);
    void (*delivered)(void *user, const uint8_t *key, const void *data, uint32_t size);
    void (*ended)(void *user, const uint8_t *key);
} link_tap;

typedef struct endpoint_def {
    bool listens;
    const rtk_allocator *allocator;
    const rtk_logger *logger;
    rtk_transport *transport;
    link_handlers handlers;
    /* Optional, for a listener: a packet of the open link with this user is coming up. It is called for each stage
     * below LINK_FETCH_STAGES, a packet apart, and may only prefetch. */
    void (*fetch_user)(const void *link_user, unsigned stage);
    const char *game_id;
    const uint8_t *secret_key; /* A listener's static key; null makes a fresh one. */
    const uint8_t *pinned_key; /* The key that a dialler insists on, or null. */
    /* Replaces libsodium's generator. For tests and the simulator only. */
    void (*random_bytes)(void *user, uint8_t *bytes, size_t size);
    void *random_user;
    const link_tap *tap;  /* Likewise; may be null. */
    bool in_process;      /* Nobody can come between the two sides, so an unverified server is no news. */
    const rtk_tape *tape; /* May be null. It needs every handler. */
    uint32_t max_links;   /* Admitted ones. Past it a dialler is told that the server is full. */
    uint32_t max_message_bytes;
    uint32_t max_backlog_bytes; /* Unacknowledged reliable data on one link; past it the link closes. */
    uint32_t max_kbps;          /* What each link may send, headers included; 0 for no cap. */
    double timeout_seconds;
    uint64_t first_counter; /* Where packet and message counters start; tests set it just short of a wrap. */
} endpoint_def;

/* Bits, which only a link with a ticket has. */
enum {
    LINK_AWAY = 1,  /* Nothing has come for a couple of seconds. */
    LINK_PARKED = 2 /* Nothing has been acknowledged for the whole time-out, so payloads are of no use. */
};

/* How a link stands for sending messages, as of the last endpoint_receive. A tape holds its bytes, so it has no
 * padding, and no bool, of which not every value is valid. */
typedef struct link_outlook {
    double rate_bytes;          /* A second, under the cap and congestion; 0 for no limit. */
    uint64_t sent_bytes;        /* Of messages so far, without resends. */
    uint32_t unsent_bytes;      /* Of messages of both channels that have yet to leave. */
    uint32_t backlog_bytes;     /* Reliable, and not yet acknowledged. */
    uint32_t burst_bytes;       /* With this much unsent, the link has enough for its next flush. */
    uint8_t payloads_are_short; /* They have used all their budget in the last second. */
    uint8_t is_congested;       /* The path has a queue. */
    uint8_t is_quiet;           /* The other side has acknowledged no reliable data for a second, and owes some. */
    uint8_t presence;           /* LINK_AWAY and LINK_PARKED. */
} link_outlook;

typedef struct link_stats {
    double rtt_seconds, jitter_seconds; /* Smoothed, without the time that either side held a packet. */
    double loss_in, loss_out;           /* Smoothed fractions. */
    double rtt_sum_seconds, jitter_sum_seconds;
    uint64_t rtt_samples;
    uint64_t packets_in, packets_missed_in; /* A missed packet that turns up late is taken back off. */
    uint64_t packets_out, packets_lost_out;
    uint64_t bytes_in, bytes_out; /* With LINK_IP_UDP_HEADER_BYTES a datagram. */
    uint32_t backlog_bytes;
    /* Reliable messages given to link_send, and how many of them, from the first on, are wholly acknowledged. */
    uint64_t reliable_queued, reliable_delivered;
    double path_kbps; /* What congestion holds the link to; 0 while it doesn't. */
    link_outlook outlook;
} link_stats;

rtk_result endpoint_create(const endpoint_def *def, endpoint **created, rtk_error *error);
/* Tells every open link `reason` first. Calls no handler. */
void endpoint_destroy(endpoint *self, const char *reason);
/* Starts a handshake, trying each address of `host`. The outcome is `opened` or `closed`. */
rtk_result endpoint_dial(endpoint *self, const char *host, uint16_t port, peer_link **link, rtk_error *error);
/* Reads what has arrived, and runs retries and time-outs. */
void endpoint_receive(endpoint *self, double now);
/* Sends the packets made since the last flush, in one batch. Before that it makes packets for the messages, acks
 * and keep-alives that are due and that no payload carried. */
void endpoint_flush(endpoint *self, double now);
/* From the first call until the second, any thread may send on a link, with one thread for each link at a time: that is
 * link_send, link_close, the calls for payloads, and reading its figures. They allocate through `allocator`. Nothing
 * reaches the transport, the tap or the rest of the endpoint until link_post. */
void endpoint_share(endpoint *self, const rtk_allocator *allocator);
void endpoint_unshare(endpoint *self);
/* On the endpoint's own thread, once each time that it is shared, when no other thread will use the link again. */
void link_post(peer_link *self);
/* Hands the packets made or posted so far to the transport, ahead of the flush. */
void endpoint_send_posted(endpoint *self);
/* Replaces `pinned_key`, also for a handshake that is under way. */
void endpoint_pin(endpoint *self, const uint8_t *key);
/* Malformed, forged and replayed datagrams so far. */
uint64_t endpoint_dropped(const endpoint *self);
/* In a replay: the bytes of payloads that link_end_packet took, but that the recorded links didn't send. Else 0. */
uint64_t endpoint_refused_bytes(const endpoint *self);

/* False when the link is closed, or is closed now because the server has filled up since its handshake. */
bool link_admit(peer_link *self);
/* Tells the other side why. `closed` follows, from the next endpoint_receive at the latest; nothing else does. */
void link_close(peer_link *self, const char *reason);
/* From now on the link lasts through `patience_seconds` of silence, and its dialler tries to mend it. A listener makes
 * the ticket, which is a secret, and must get it to the dialler over the link itself. */
void link_issue_ticket(peer_link *self, double patience_seconds, uint8_t ticket[LINK_TICKET_BYTES]);
void link_keep_ticket(peer_link *self, double patience_seconds, const uint8_t ticket[LINK_TICKET_BYTES]);
void link_set_user(peer_link *self, void *user);
void *link_user(const peer_link *self);
const link_stats *link_statistics(const peer_link *self);
const rtk_address *link_address(const peer_link *self);
void link_describe(const peer_link *self, char *text, size_t capacity);

/* Optional: start to fetch its memory. The second follows pointers that the first has fetched. */
void link_fetch_ahead(const peer_link *self);
void link_fetch_for_sending(const peer_link *self);

/* For a `message` handler, and without effect unless there is a tape. The first blanks a part of the message on it.
 * The second keeps a decision that a replay couldn't make again, or replaces it with the one that was kept. */
void link_conceal(peer_link *link, const uint8_t *secret, uint32_t size);
void link_tape_decision(peer_link *link, void *decision, uint32_t size);

/* Queues a message, in fragments if need be. */
rtk_result link_send(peer_link *self, link_channel channel, const void *data, size_t size, rtk_error *error);

/* How many bytes of payload may be sent now, in however many packets, under the cap and the path's congestion.
 * It leaves a fair share for queued messages. */
uint32_t link_payload_budget(peer_link *self);
/* Whether an ack or a message is waiting, so that a packet will soon leave in any case. */
bool link_has_news(const peer_link *self);
/* Starts a packet; an endpoint has one open at a time, or while it is shared, a link has.
 * The writer has room for LINK_MAX_PAYLOAD bytes, or has failed; messages fill what the payload leaves. */
byte_writer link_begin_packet(peer_link *self);
/* Seals the packet for the next flush, and returns its sequence number. Not calling it abandons the packet.
 * Gives LINK_NOT_SENT, which is never acked, if the link isn't open, the writer failed or the cap would be passed. */
uint64_t link_end_packet(peer_link *self, const byte_writer *payload);

enum { LINK_MAX_PAYLOAD = 1104 };
#define LINK_NOT_SENT UINT64_MAX

#endif

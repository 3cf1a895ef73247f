/* One running copy of a project: its peer, physics, endpoint and script. The peer can be replaced by one of another
 * role between frames. Whatever else the program offers is an extension that hooks into a session.
 *
 *     session_init, session_extend ..., session_start, session_frame ..., session_destroy */
#ifndef APP_SESSION_H
#define APP_SESSION_H

#include "endpoint.h"
#include "project/project.h"
#include "rollback_log.h"

#include <retick/sim.h>

typedef struct session session;

/* Every hook is optional. They run in the order that the extensions were added; the last two, in reverse. */
typedef struct session_extension {
    const char *name;  /* For session_find. */
    void *self;        /* The hooks' state, when the caller owns it. */
    size_t size;       /* Or else its size: the session makes it, zeroed, and frees it after `destroy`. */
    bool paces_frames; /* It waits for the display, so the loop doesn't sleep. */
    bool changes_link; /* It may call session_set_conditions. */
    /* Once, to fill in callbacks such as `read_key`. Their `user` is the session. */
    void (*prepare_script)(void *self, rtk_script_def *def);
    /* Before each peer is made. */
    bool (*prepare_peer)(void *self, session *owner, rtk_peer_def *def, rtk_error *error);
    /* After it is made, and before main.lua runs or it connects. */
    void (*peer_started)(void *self, session *owner);
    void (*before_frame)(void *self, session *owner, double now);
    void (*event)(void *self, session *owner, const rtk_event *event);
    void (*chat)(void *self, rtk_client_id from, const char *text);
    void (*after_frame)(void *self, session *owner, double now);
    void (*peer_stopping)(void *self);
    void (*destroy)(void *self);
} session_extension;

/* Where a client stands with its server. */
typedef enum session_link { LINK_IDLE, LINK_CONNECTING, LINK_CONNECTED, LINK_LOST } session_link;

typedef struct server_address {
    char host[256];
    uint16_t port;
} server_address;

enum { SESSION_MAX_EXTENSIONS = 16 };

/* Others may read all of it; only session.c writes. It must not move once it is initialised. */
struct session {
    project *game;
    const options *flags;
    rtk_sim *sim; /* Null on a real network. */
    uint32_t node;
    uint64_t seed;
    char prefix[24]; /* Of its lines of output: "" or, in a sim, "[server] " or "[client 1] ". */
    rtk_logger logger;
    session_extension extensions[SESSION_MAX_EXTENSIONS];
    uint32_t extension_count;

    rtk_script *script;
    file_bytes script_file; /* The last one that the script read. */
    rtk_role role;
    rtk_peer *peer;
    rtk_physics *physics;
    endpoint network;
    rtk_conditions conditions;
    server_address server; /* Where it listens, or last tried to connect. */

    session_link link;
    uint32_t endings_due;       /* Each attempt ends with one event. Only the last tells of the present link. */
    bool has_tried, has_played; /* Whether it has ever tried to connect, and ever succeeded. */
    char reason[256];           /* Why the link was last lost or refused. */
    double now;                 /* Of the latest frame. */
    rollback_log rollbacks;     /* A client's are those of its latest connection, as its figures are. */
    rtk_error failure;          /* Why a frame last failed; RTK_OK when none has. */
    bool finished;

    struct {
        bool wanted;
        rtk_role role;
        endpoint network;
        server_address server;
    } restart;
};

/* `sim` is null for a real network. Call session_destroy afterward, whatever happens. */
void session_init(session *self, project *game, const options *flags, rtk_sim *sim, uint32_t node, uint64_t seed);
/* Before session_start. Returns the extension's state, or null on failure. */
void *session_extend(session *self, const session_extension *extension, rtk_error *error);
/* The `self` of the extension of that name, or null. */
void *session_find(const session *self, const char *name);
/* Makes the peer and runs main.lua. RTK_IO and RTK_NO_MEMORY are the machine's fault, and the rest the project's. */
rtk_result session_start(session *self, rtk_role role, rtk_error *error);
void session_frame(session *self, double now);
void session_destroy(session *self);

/* "client", "server" or "host". */
const char *session_role_name(const session *self);

/* These may be called at any time, also from a hook. A change of role takes effect when the frame is over. */

rtk_result session_connect(session *self, const char *host, uint16_t port, rtk_error *error);
/* A client leaves its server; a host stops, and becomes a client. */
void session_disconnect(session *self);
/* A client becomes a host. If the port can't be had, it stays as it is. */
rtk_result session_host(session *self, const char *address, uint16_t port, rtk_error *error);
rtk_result session_set_conditions(session *self, const rtk_conditions *conditions, rtk_error *error);
/* Ends the run cleanly after this frame. */
void session_finish(session *self);

#endif

/* A client's hello and the server's welcome: that both run the same game, and on what terms. */
#ifndef SESSION_GREETING_H
#define SESSION_GREETING_H

#include "session/settings.h"
#include "session/shared_files.h"

typedef struct hello {
    bool predicts, adopts, has_physics, rejoins;
    /* These hold only while the message does. */
    const uint8_t *token;
    uint32_t token_size;
    rtk_client_id chosen_id; /* By the game's `authorize`, or 0. */
} hello;

typedef struct welcome {
    rtk_client_id id;
    rtk_tick tick; /* Both sides' clocks count from it. */
    bool has_physics;
    rtk_forecast_def forecast; /* As read; the server writes its own. */
} welcome;

void hello_write(const rtk_peer_def *def, const shared_files *files, const char *token, byte_writer *out);
/* `first_scene` is what the server started with, which is what a client has on disk. The message says why the
 * client is refused. */
rtk_result hello_read(const rtk_peer_def *def, const shared_files *files, const rtk_scene *first_scene, byte_reader *in,
                      hello *said, rtk_error *error);

void welcome_write(const rtk_peer_def *def, const welcome *terms, bool with_schema, byte_writer *out);
/* Puts the server's settings into `def`. For a client that adopts, `*schema` is the server's, and the caller's to
 * destroy. */
rtk_result welcome_read(rtk_peer_def *def, byte_reader *in, welcome *terms, rtk_schema **schema, rtk_error *error);

#endif

/* A server transport on loopback that echoes datagrams, with its log. Sockets are real; time is the test's. */
#ifndef TESTS_TRANSPORTS_HARBOUR_H
#define TESTS_TRANSPORTS_HARBOUR_H

#include "retick/transport.h"
#include "support/program.h"

typedef struct harbour {
    rtk_transport *server;
    rtk_logger logger;
    char log[16384];
    double now;
    bool is_mute; /* It echoes nothing. */
    uint32_t received;
    rtk_address last_sender;
    unsigned turns_left;
} harbour;

/* These also make and remove a scratch folder. */
int harbour_set_up(void **state);
int harbour_tear_down(void **state);
#define harbour_test(name) cmocka_unit_test_setup_teardown(name, harbour_set_up, harbour_tear_down)

/* One frame of the server, a fraction of a millisecond long. A test that takes too many fails, showing the log. */
void harbour_turn(harbour *self);
/* Lets the server's time pass at once. */
void harbour_skip(harbour *self, double seconds);
void harbour_await_log(harbour *self, const char *text);

/* Writes NAME.crt and NAME.key, self-signed for "localhost". */
void write_certificate(const char *name);
/* A connected socket that doesn't block. */
int connect_loopback(int type, unsigned port);

#endif

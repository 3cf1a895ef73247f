/* Listens on a free loopback port, prints it, and echoes one client's messages until that client leaves. */
#include <stdio.h>
#include <time.h>

#include "link/link.h"
#include "retick/udp.h"

static void admit(void *user, peer_link *link) {
    (void)user;
    link_admit(link);
}

static void finish(void *user, peer_link *link, const char *reason) {
    (void)link;
    printf("%s\n", reason);
    *(bool *)user = true;
}

static void echo(void *user, peer_link *link, link_channel channel, const uint8_t *data, uint32_t size) {
    (void)user;
    link_send(link, channel, data, size, NULL);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(void) {
    rtk_udp_def udp;
    rtk_udp_def_init(&udp, sizeof udp);
    udp.listens = true;
    bool finished = false;
    endpoint_def def = {.listens = true,
                        .handlers = {.user = &finished, .opened = admit, .closed = finish, .message = echo},
                        .game_id = "echo",
                        .max_links = 1,
                        .max_message_bytes = 1 << 20,
                        .max_backlog_bytes = 1 << 20,
                        .timeout_seconds = 20,
                        .first_counter = UINT32_MAX - 2};
    endpoint *server = NULL;
    if (rtk_udp_create(&udp, &def.transport, NULL) != RTK_OK || endpoint_create(&def, &server, NULL) != RTK_OK)
        return 1;
    printf("%u\n", rtk_udp_port(def.transport));
    (void)fflush(stdout);
    for (const double end = seconds_now() + 30; !finished && seconds_now() < end;) {
        rtk_udp_wait(def.transport, 0.01);
        endpoint_receive(server, seconds_now());
        endpoint_flush(server, seconds_now());
    }
    endpoint_destroy(server, "done");
    rtk_transport_destroy(def.transport);
    return !finished;
}

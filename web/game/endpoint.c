/* A session's end of the network in a browser: the page's lines, each of which is one address. */
#include "endpoint.h"

#include "page.h"
#include "text.h"

#include <string.h>

static rtk_address present_address(void) {
    rtk_address address = {0};
    const uint32_t line = host_present_line();
    memcpy(address.bytes, &line, sizeof line);
    return address;
}

static uint32_t receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    (void)user, (void)now;
    static uint8_t data[RTK_MAX_DATAGRAM];
    if (capacity == 0) return 0;
    *datagrams = (rtk_datagram){.address = present_address(), .data = data};
    datagrams->size = host_receive(data, sizeof data, &datagrams->age_seconds);
    return datagrams->size > 0;
}

static void send(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    (void)user, (void)now;
    for (const rtk_datagram *it = datagrams; it < datagrams + count; it++) {
        uint32_t line;
        memcpy(&line, it->address.bytes, sizeof line);
        host_send_on(line, it->data, it->size);
    }
}

static rtk_result resolve(void *user, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                          rtk_error *error) {
    (void)user, (void)host, (void)port, (void)error;
    *addresses = present_address();
    *count = 1;
    return RTK_OK;
}

rtk_result endpoint_open(endpoint *self, const endpoint_def *def, rtk_error *error) {
    static rtk_transport transport = {.size = sizeof transport, .receive = receive, .send = send, .resolve = resolve};
    if (def->listens) return error_set(error, RTK_UNSUPPORTED, "a browser can't host; join a server with net_connect");
    *self = (endpoint){.transport = &transport};
    return RTK_OK;
}

void endpoint_close(endpoint *self) { *self = (endpoint){0}; }

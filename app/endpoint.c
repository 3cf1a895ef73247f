/* A session's end of the real network: the project's transport, and the conditioner that makes it worse. */
#include "endpoint.h"

#include <retick/udp.h>

static rtk_result open_udp(endpoint *self, const endpoint_def *def, rtk_error *error) {
    rtk_udp_def udp;
    rtk_udp_def_init(&udp, sizeof udp);
    udp.listens = def->listens;
    if (def->listens) {
        udp.address = def->address;
        udp.port = def->port;
    }
    const rtk_result result = rtk_udp_create(&udp, &self->socket, error);
    if (result == RTK_OK) self->port = rtk_udp_port(self->socket);
    return result;
}

static const struct {
    rtk_result (*open)(endpoint *self, const endpoint_def *def, rtk_error *error); /* Null when it isn't built. */
    const char *build_option;
} OPENERS[TRANSPORT_KINDS] = {
    [TRANSPORT_UDP] = {open_udp, "RETICK_WITH_UDP"},
    [TRANSPORT_WEBSOCKET] = {NULL, "RETICK_WITH_WEBSOCKET"},
    [TRANSPORT_WEBTRANSPORT] = {NULL, "RETICK_WITH_WEBTRANSPORT"},
};

rtk_result endpoint_open(endpoint *self, const endpoint_def *def, rtk_error *error) {
    *self = (endpoint){0};
    const transport_list *wanted = def->transports;
    for (uint32_t i = 0; i < (def->listens ? wanted->count : 1); i++)
        if (!OPENERS[wanted->kinds[i]].open)
            return fail_with(error, RTK_UNSUPPORTED,
                             "this program was built without the %s transport; use --transport udp, or build with %s",
                             TRANSPORT_NAMES[wanted->kinds[i]], OPENERS[wanted->kinds[i]].build_option);

    rtk_result result = OPENERS[wanted->kinds[0]].open(self, def, error);
    if (result == RTK_OK && def->conditions)
        result = rtk_conditioner_create(self->socket, def->conditions, def->seed, NULL, &self->conditioner, error);
    self->transport = self->conditioner ? self->conditioner : self->socket;
    if (result != RTK_OK) endpoint_close(self);
    return result;
}

void endpoint_close(endpoint *self) {
    rtk_transport_destroy(self->conditioner);
    rtk_transport_destroy(self->socket);
    *self = (endpoint){0};
}

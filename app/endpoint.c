/* A session's end of the real network: the project's transports, and the conditioner that makes them worse. */
#include "endpoint.h"

#include "browser.h"

#include <retick/udp.h>

static rtk_result open_udp(endpoint *self, const endpoint_def *def, uint16_t *port, rtk_error *error) {
    rtk_udp_def udp;
    rtk_udp_def_init(&udp, sizeof udp);
    udp.listens = def->listens;
    if (def->listens) {
        udp.address = def->address;
        udp.port = def->port;
    }
    const rtk_result result = rtk_udp_create(&udp, &self->parts[TRANSPORT_UDP], error);
    *port = rtk_udp_port(self->parts[TRANSPORT_UDP]);
    return result;
}

static const struct {
    /* Null when it isn't built. */
    rtk_result (*open)(endpoint *self, const endpoint_def *def, uint16_t *port, rtk_error *error);
    const char *build_option;
} OPENERS[TRANSPORT_KINDS] = {
    [TRANSPORT_UDP] = {open_udp, "RETICK_WITH_UDP"},
    [TRANSPORT_WEBSOCKET] = {OPEN_WEBSOCKET, "RETICK_WITH_WEBSOCKET"},
    [TRANSPORT_WEBTRANSPORT] = {OPEN_WEBTRANSPORT, "RETICK_WITH_WEBTRANSPORT"},
};

/* A server that sends its game to browsers lets them join too, as far as this build can. */
static transport_list choose_transports(const settings *chosen) {
    if (chosen->transports.is_given || !chosen->browser.serves_game || !OPENERS[TRANSPORT_WEBSOCKET].open)
        return chosen->transports;
    transport_list all = {0};
    for (size_t kind = 0; kind < TRANSPORT_KINDS; kind++)
        if (OPENERS[kind].open) all.kinds[all.count++] = (transport_kind)kind;
    return all;
}

static rtk_result open_parts(endpoint *self, const endpoint_def *def, rtk_error *error) {
    const transport_list list = choose_transports(&def->game->settings), *wanted = &list;
    const uint32_t count = def->listens ? wanted->count : 1;
    for (uint32_t i = 0; i < count; i++)
        if (!OPENERS[wanted->kinds[i]].open)
            return error_set(error, RTK_UNSUPPORTED,
                             "this program was built without the %s transport; use --transport udp, or build with "
                             "-D%s=ON",
                             TRANSPORT_NAMES[wanted->kinds[i]], OPENERS[wanted->kinds[i]].build_option);
    rtk_transport *parts[TRANSPORT_KINDS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint16_t port = 0;
        const rtk_result result = OPENERS[wanted->kinds[i]].open(self, def, &port, error);
        if (result != RTK_OK) return result;
        parts[i] = self->parts[wanted->kinds[i]];
        if (i == 0) self->port = port;
    }
    self->transport = parts[0];
    if (count == 1) return RTK_OK;
    const rtk_result result = rtk_transport_combine(parts, count, NULL, &self->combined, error);
    self->transport = self->combined;
    return result;
}

rtk_result endpoint_open(endpoint *self, const endpoint_def *def, rtk_error *error) {
    *self = (endpoint){0};
    rtk_result result = open_parts(self, def, error);
    if (result == RTK_OK && def->conditions)
        result = rtk_conditioner_create(self->transport, def->conditions, def->seed, NULL, &self->conditioner, error);
    if (self->conditioner) self->transport = self->conditioner;
    if (result == RTK_OK && def->listens) browser_announce(self, def);
    if (result != RTK_OK) endpoint_close(self);
    return result;
}

void endpoint_close(endpoint *self) {
    rtk_transport_destroy(self->conditioner);
    rtk_transport_destroy(self->combined);
    for (size_t i = 0; i < TRANSPORT_KINDS; i++) rtk_transport_destroy(self->parts[i]);
    browser_close(self);
    *self = (endpoint){0};
}

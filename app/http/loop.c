/* A libwebsockets context that is driven from the frame loop, and never waits. */
#include "http/loop.h"

#include "process.h"
#include "text.h"

bool http_loop_open(http_loop *self, lws_callback_function *callback, size_t connection_bytes, unsigned timeout_seconds,
                    void *owner, rtk_error *error) {
    /* Its own lines would bypass the program's log. */
    lws_set_log_level(0, NULL);
    self->protocols[0] = (struct lws_protocols){
        .name = "http", .callback = callback, .per_session_data_size = connection_bytes, .tx_packet_size = 1 << 18};
    const struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = self->protocols,
        .gid = -1,
        .uid = -1,
        .user = owner,
        .timeout_secs = timeout_seconds,
        .timeout_secs_ah_idle = timeout_seconds,
        .fd_limit_per_thread = HTTP_MAX_CONNECTIONS + 8,
        /* Browsers send the cookies of every other program on localhost. */
        .max_http_header_data = 16384,
        /* Otherwise it would obey $http_proxy, also for loopback. */
        .http_proxy_address = "",
    };
    self->context = lws_create_context(&info);
    if (!self->context) error_write(error, RTK_IO, "libwebsockets didn't start; check the limit on open files");
    return self->context != NULL;
}

void http_loop_run(http_loop *self) {
    static const double SHARE_SECONDS = 1e-3;
    self->deadline = process_seconds() + SHARE_SECONDS;
    do {
        self->busy = false;
        lws_service(self->context, -1);
    } while (self->busy && process_seconds() < self->deadline);
}

void http_loop_close(http_loop *self) {
    if (self->context) lws_context_destroy(self->context);
    self->context = NULL;
}

/* Fuzzes the monitor's requests, on a server and its client, from where libwebsockets hands them over. Each line is a
 * request: who gets it, the path, the body or else the query, Host and Origin, with tabs between. */
#include "extensions.h"
#include "http/server.h"
#include "stage.h"

#include <jansson.h>

#include <math.h>
#include <string.h>

enum { MAX_REQUESTS = 8, TO_CLIENT = 1, IS_POST = 2, FRAME_RATE = 10 };

static stage play;
static struct listener {
    http_handler handler;
    void *user;
} listeners[STAGE_NODES];

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
__typeof__(http_server_open) __wrap_http_server_open;
__typeof__(http_server_port) __wrap_http_server_port;
__typeof__(http_server_run) __wrap_http_server_run, __wrap_http_server_close;

http_server *__wrap_http_server_open(const char *flag, const char *address, uint16_t port, http_handler handler,
                                     void *user, rtk_error *error) {
    (void)flag, (void)address, (void)port, (void)error;
    listeners[play.node_count - 1] = (struct listener){handler, user};
    return (http_server *)listeners;
}

uint16_t __wrap_http_server_port(const http_server *self) { return self != NULL; }
void __wrap_http_server_run(http_server *self) { (void)self; }
void __wrap_http_server_close(http_server *self) { (void)self; }
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void take_field(char **rest, const char *separator, const char *otherwise, char *text, size_t capacity) {
    (void)snprintf(text, capacity, "%s", *rest ? strsep(rest, separator) : otherwise);
}

/* An answer that says it is JSON must be, whatever was asked or changed before. */
static void ask(char *line) {
    char how[2];
    http_request request = {.content_type = "application/json"};
    take_field(&line, "\t", "", how, sizeof how);
    take_field(&line, "\t", "", request.path, sizeof request.path);
    take_field(&line, "\t", "", request.body, sizeof request.body);
    take_field(&line, "\t", "localhost", request.host, sizeof request.host);
    take_field(&line, "\t", "", request.origin, sizeof request.origin);
    request.is_post = how[0] & IS_POST;
    request.body_size = request.is_post ? strlen(request.body) : 0;
    char *query = request.is_post ? NULL : request.body;
    for (size_t i = 0; i < COUNT_OF(request.arguments); i++)
        take_field(&query, "&", "", request.arguments[i], sizeof request.arguments[i]);

    char *bytes = NULL;
    size_t size = 0;
    http_reply reply = {200, "text/plain", open_memstream(&bytes, &size)};
    require(reply.body != NULL);
    const struct listener *asked = &listeners[how[0] & TO_CLIENT];
    asked->handler(asked->user, &request, &reply);
    require(fclose(reply.body) == 0 && reply.status < 500);
    json_t *answer = json_loadb(bytes, size, JSON_DECODE_ANY, NULL);
    require(answer || strcmp(reply.content_type, "application/json") != 0);
    json_decref(answer);
    free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const options FLAGS = {
        .command = COMMAND_SIM, .path = FUZZ_GAME, .fps = FRAME_RATE, .monitor_edit = true, .empty_seconds = HUGE_VAL};
    static project game;
    rtk_error error;
    require(game.schema || project_open(&game, &FLAGS, &error));
    stage_open(&play);
    for (uint32_t i = 0; i < STAGE_NODES; i++) {
        session *node = stage_add(&play, &game, &FLAGS);
        require(metrics_extend(node, &error) && drain_extend(node, &error) && monitor_extend(node, &error));
        require(session_start(node, i == 0 ? RTK_SERVER : RTK_CLIENT, &error) == RTK_OK);
    }
    require(session_connect(&play.nodes[1], "server", 1, &error) == RTK_OK);
    rtk_sim_run(play.sim, 7.0 / FRAME_RATE);
    require(play.nodes[1].link == LINK_CONNECTED);

    char *text = size ? strndup((const char *)data, size) : NULL, *rest = text;
    for (int i = 0; i < MAX_REQUESTS && rest; i++) {
        ask(strsep(&rest, "\n"));
        rtk_sim_run(play.sim, 1.0 / FRAME_RATE);
    }
    free(text);
    stage_close(&play);
    return 0;
}

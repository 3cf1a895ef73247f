/* What the page asks of the program. page/api.d.ts gives the shape of each answer. */
#ifndef APP_MONITOR_API_H
#define APP_MONITOR_API_H

#include "http/server.h"
#include "session.h"

#include <jansson.h>

/* Each of these gives null when memory runs out. A list comes a page at a time, so that an answer is quick in a world
 * of any size. */
json_t *api_state(const session *match, const http_request *request);
json_t *api_settings(const session *match, const http_request *request);
json_t *api_rollbacks(const session *match, const http_request *request);
json_t *api_entities(const session *match, const http_request *request);
/* JSON's null for an entity that is gone. */
json_t *api_entity(const session *match, const http_request *request);

/* Each makes the whole change or none of it. */
bool api_edit_entity(session *match, const json_t *body, rtk_error *error);
bool api_edit_forecast(session *match, const json_t *body, rtk_error *error);
bool api_reset_forecast(session *match, const json_t *body, rtk_error *error);
bool api_connect(session *match, const json_t *body, rtk_error *error);
bool api_host(session *match, const json_t *body, rtk_error *error);
bool api_disconnect(session *match, const json_t *body, rtk_error *error);
bool api_set_lag(session *match, const json_t *body, rtk_error *error);

/* A handle has more bits than a JavaScript number, so it travels as a string. */
json_t *api_handle(rtk_entity entity);
/* 0 for anything but decimal digits. */
uint64_t api_whole(const char *text);

#endif

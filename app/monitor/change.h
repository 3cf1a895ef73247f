/* Reads the parts of a change that the page has asked for. Each says what would do when it fails. */
#ifndef APP_MONITOR_CHANGE_H
#define APP_MONITOR_CHANGE_H

#include <retick/keys.h>

#include <jansson.h>

/* Reads a number, a string or a bool into that row's member of `def`. */
bool change_option(const json_t *value, const rtk_option *row, void *def, rtk_error *error);
/* The row that the body's "key" names. */
const rtk_option *change_key(const json_t *body, const rtk_option *rows, rtk_error *error);
/* The body's "id". It is never null, but may be gone. */
bool change_entity(const json_t *body, rtk_entity *entity, rtk_error *error);
/* Whether the world took a change; `error` gets its reason if not. */
bool change_accepted(const rtk_world *world, rtk_result result, rtk_error *error);

#endif

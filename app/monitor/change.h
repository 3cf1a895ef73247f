/* Reads the parts of a change that the page has asked for. Each says what `name` takes when it fails. */
#ifndef APP_MONITOR_CHANGE_H
#define APP_MONITOR_CHANGE_H

#include <retick/world.h>

#include <jansson.h>

bool change_number(const json_t *value, const char *name, double low, double high, double *number, rtk_error *error);
bool change_whole(const json_t *value, const char *name, double low, double high, uint32_t *whole, rtk_error *error);
bool change_choice(const json_t *value, const char *name, const char *const *choices, size_t count, size_t *index,
                   rtk_error *error);
/* The body's "id". It is never null, but may be gone. */
bool change_entity(const json_t *body, rtk_entity *entity, rtk_error *error);
/* Whether the world took a change; `error` gets its reason if not. */
bool change_accepted(const rtk_world *world, rtk_result result, rtk_error *error);

#endif

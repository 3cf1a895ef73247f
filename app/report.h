/* The JSON report of a run. */
#ifndef APP_REPORT_H
#define APP_REPORT_H

#include "rollback_log.h"

#include <retick/stats.h>

#include <jansson.h>

/* A JSON string of any bytes: what isn't UTF-8 becomes "?". */
json_t *report_text(const char *text);
/* Takes `value`. When it is null or can't be stored, the array is freed and becomes null. */
void report_append(json_t **array, json_t *value);
/* The same for an object. */
void report_put(json_t **object, const char *key, json_t *value);
/* JSON's null when it isn't finite. */
json_t *report_number(double value);
json_t *report_count(uint64_t value);
json_t *report_explanation(const logged_rollback *logged);
/* One entry of `clients`, with that client's explanations from `rollbacks`. Null when memory runs out. */
json_t *report_client(const rtk_client_stats *stats, const rollback_log *rollbacks);
/* Takes `report`; a null one is memory that ran out. */
bool report_write(json_t *report, const char *path, rtk_error *error);

#endif

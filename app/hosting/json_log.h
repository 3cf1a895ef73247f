/* The log as one JSON object a line, for a collector. */
#ifndef APP_HOSTING_JSON_LOG_H
#define APP_HOSTING_JSON_LOG_H

#include <retick/base.h>

/* `source` is as in log_print. */
void json_log_write(const char *source, rtk_log_level level, const char *message);

#endif

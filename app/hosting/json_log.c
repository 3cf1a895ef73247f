/* The log as one JSON object a line, for a collector. */
#include "hosting/json_log.h"

#include "report.h"

#include <string.h>
#include <time.h>

void json_log_write(const char *source, rtk_log_level level, const char *message) {
    static const char *const LEVELS[] = {"debug", "info", "warning", "error"};
    struct timespec now;
    struct tm calendar;
    char stamp[40];
    clock_gettime(CLOCK_REALTIME, &now);
    const size_t length = strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &calendar));
    (void)snprintf(stamp + length, sizeof stamp - length, ".%03ldZ", now.tv_nsec / 1000000);

    json_t *line = json_pack("{ss ss so}", "time", stamp, "level", LEVELS[level], "message", report_text(message));
    if (*source) report_put(&line, "peer", json_stringn(source + 1, strcspn(source + 1, "]")));
    /* ASCII only, so that no character in it can act on a terminal. */
    if (!line || json_dumpf(line, stderr, JSON_COMPACT | JSON_ENSURE_ASCII) != 0)
        (void)fprintf(stderr, "{\"time\":\"%s\",\"level\":\"error\",\"message\":\"out of memory\"}", stamp);
    (void)fputc('\n', stderr);
    json_decref(line);
}

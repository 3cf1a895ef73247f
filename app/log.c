/* The program's log, on standard error. */
#include "log.h"

#include "report.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>

static bool uses_json;

void log_use_json(void) { uses_json = true; }

/* One JSON object a line, for a collector. */
static void write_json(const char *source, rtk_log_level level, const char *message) {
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

static void write_line(void *source, rtk_log_level level, const char *line) {
    static const char *const LABELS[] = {"", "", "warning: ", "error: "};
    if (level == RTK_LOG_DEBUG) return;
    if (uses_json) {
        write_json(source, level, line);
        return;
    }
    char prefix[64];
    (void)snprintf(prefix, sizeof prefix, "%s%s", (const char *)source, LABELS[level]);
    text_write_lines(stderr, prefix, line, strlen(line));
}

void log_print(const char *source, rtk_log_level level, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    write_line((void *)source, level, line);
}

rtk_logger log_for_library(char *source) { return (rtk_logger){write_line, source}; }

int log_failed_run(const rtk_error *error) {
    write_line("", RTK_LOG_ERROR, error->message);
    return EXIT_FAILED_RUN;
}

int log_bad_input(const rtk_error *error) {
    write_line("", RTK_LOG_ERROR, error->message);
    return error->code == RTK_NO_MEMORY ? EXIT_FAILED_RUN : EXIT_BAD_INPUT;
}

int log_failed_start(const rtk_error *error) {
    return error->code == RTK_IO ? log_failed_run(error) : log_bad_input(error);
}

/* The program's log, on standard error. */
#include "log.h"

#include "hosting/json_log.h"

#include <stdarg.h>
#include <string.h>

static bool uses_json;

void log_use_json(void) { uses_json = true; }

static void write_line(void *source, rtk_log_level level, const char *line) {
    static const char *const LABELS[] = {"", "", "warning: ", "error: "};
    if (level == RTK_LOG_DEBUG) return;
    if (uses_json) {
        json_log_write(source, level, line);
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

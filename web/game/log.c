/* The program's log in a browser, where the page gets each line. */
#include "log.h"

#include "page.h"

#include <stdarg.h>

static void write_line(void *source, rtk_log_level level, const char *line) {
    (void)source;
    host_log(level, line);
}

void log_print(const char *source, rtk_log_level level, const char *format, ...) {
    (void)source;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    host_log(level, line);
}

rtk_logger log_for_library(char *source) { return (rtk_logger){write_line, source}; }

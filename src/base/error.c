/* Error messages and log lines. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

const char *rtk_version(void) { return RETICK_VERSION; }

void error_write(rtk_error *error, rtk_result code, const char *format, ...) {
    if (!error) return;
    error->code = code;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void log_line(const rtk_logger *logger, rtk_log_level level, const char *format, ...) {
    if (!logger || !logger->write) return;
    char raw[768];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    char line[4 * sizeof raw];
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)raw; *at; at++) {
        const bool c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        if (c1_control) at++;
        if (c1_control || *at < 0x20 || *at == 0x7f)
            length += (size_t)snprintf(line + length, sizeof line - length, "\\x%02x", *at);
        else
            line[length++] = (char)*at;
    }
    line[length] = '\0';
    logger->write(logger->user, level, line);
}

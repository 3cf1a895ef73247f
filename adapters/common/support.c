/* A browser transport's clock and log, and the check of its certificate's files. */
#include "common/support.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <unistd.h>

/* A longer step is this process's own stall, and mustn't count against a connection. */
#define MAX_STEP_SECONDS 1.0
#define LOG_LINE_SECONDS 0.1
#define LOG_BURST_SECONDS 5.0

adapter_support adapter_support_make(const rtk_allocator *allocator, const rtk_logger *logger) {
    return (adapter_support){.allocator = memory_allocator(allocator), .logger = logger ? *logger : (rtk_logger){0}};
}

void adapter_advance(adapter_support *self, double now) {
    if (!isfinite(now)) return;
    const double step = self->has_time ? now - self->caller_time : 0;
    if (step > 0) self->seconds += step < MAX_STEP_SECONDS ? step : MAX_STEP_SECONDS;
    self->caller_time = now;
    self->has_time = true;
}

void adapter_log(adapter_support *self, rtk_log_level level, const char *format, ...) {
    if (!self->logger.write) return;
    if (self->log_busy_until < self->seconds) self->log_busy_until = self->seconds;
    if (self->log_busy_until > self->seconds + LOG_BURST_SECONDS) {
        self->unlogged += level > RTK_LOG_DEBUG;
        return;
    }
    if (level > RTK_LOG_DEBUG) self->log_busy_until += LOG_LINE_SECONDS;
    if (self->unlogged > 0)
        log_line(&self->logger, RTK_LOG_WARNING, "%u more closed connections were left out of the log", self->unlogged);
    self->unlogged = 0;
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    log_line(&self->logger, level, "%s", line);
}

rtk_result adapter_check_file(const char *what, const char *path, rtk_error *error) {
    if (!path || access(path, R_OK) == 0) return RTK_OK;
    return error_set(error, RTK_NOT_FOUND, "can't read the %s %.300s: %s", what, path, strerror(errno));
}

rtk_result adapter_check_certificate(const char *certificate, const char *private_key, rtk_error *error) {
    if (!certificate != !private_key)
        return error_set(error, RTK_INVALID, "certificate and private_key go together; give both, or neither");
    const rtk_result result = adapter_check_file("certificate", certificate, error);
    return result == RTK_OK ? adapter_check_file("private key", private_key, error) : result;
}

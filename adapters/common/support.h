/* What a browser transport keeps of its caller: the allocator, the log and the time. */
#ifndef COMMON_SUPPORT_H
#define COMMON_SUPPORT_H

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

typedef struct adapter_support {
    rtk_allocator allocator;
    rtk_logger logger;
    double seconds; /* The caller's time, made to start at 0 and never to step back or leap. */
    double caller_time;
    bool has_time;
    double log_busy_until;
    uint32_t unlogged;
} adapter_support;

adapter_support adapter_support_make(const rtk_allocator *allocator, const rtk_logger *logger);
void adapter_advance(adapter_support *self, double now);

/* Strangers cause these lines, so they are escaped, and a flood of them is counted instead. */
void adapter_log(adapter_support *self, rtk_log_level level, const char *format, ...) PRINTF_LIKE(3);

/* RTK_OK when both are null, or both can be read. */
rtk_result adapter_check_certificate(const char *certificate, const char *private_key, rtk_error *error);
rtk_result adapter_check_file(const char *what, const char *path, rtk_error *error);

#endif

/* An adapter's memory, errors and log. */
#ifndef COMMON_SUPPORT_H
#define COMMON_SUPPORT_H

#include "fail.h"
#include "options.h"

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

/* Zeroed memory, or null. */
void *adapter_allocate(const adapter_support *self, size_t size);
void adapter_free(const adapter_support *self, void *block);
/* Null stays null. False when memory runs out. */
bool adapter_copy_text(const adapter_support *self, const char *text, char **copy);

/* Strangers cause these lines, so all but printable ASCII is escaped, and a flood of them is counted instead. */
void adapter_log(adapter_support *self, rtk_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* RTK_OK when both are null, or both can be read. */
rtk_result adapter_check_certificate(const char *certificate, const char *private_key, rtk_error *error);
rtk_result adapter_check_file(const char *what, const char *path, rtk_error *error);

#endif

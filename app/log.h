/* The program's log, on standard error. */
#ifndef APP_LOG_H
#define APP_LOG_H

#include "text.h"

/* `source` is "" or, where several peers share the process, a prefix such as "[client 2] ". */
void log_print(const char *source, rtk_log_level level, const char *format, ...) PRINTF_LIKE(3);

/* From now on, each line of the log is a JSON object. */
void log_use_json(void);

/* A logger for the library. `source` must outlive it. */
rtk_logger log_for_library(char *source);

enum { EXIT_FAILED_RUN = 1, EXIT_BAD_INPUT = 2 };

/* Each logs the error that ends the program, and returns the exit status. */
int log_failed_run(const rtk_error *error);
int log_bad_input(const rtk_error *error);
/* For a session that didn't start: a failed run when the machine is at fault, and otherwise bad input. */
int log_failed_start(const rtk_error *error);

#endif

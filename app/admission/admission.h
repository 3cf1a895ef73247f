/* A session's keys and tokens, from the flags and [network]. */
#ifndef APP_ADMISSION_ADMISSION_H
#define APP_ADMISSION_ADMISSION_H

#include "session.h"

/* Before session_start. */
bool admission_extend(session *owner, rtk_error *error);

#endif

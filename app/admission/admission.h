/* A session's keys and tokens, from the flags and [network]. */
#ifndef APP_ADMISSION_ADMISSION_H
#define APP_ADMISSION_ADMISSION_H

#include "session.h"

#include <retick/token.h>

/* Before session_start. */
bool admission_extend(session *owner, rtk_error *error);
/* The server's public key. Null until the session has served. */
const rtk_key *admission_public_key(const session *owner);

#endif

/* What a run may add to its session, before session_start. play.c says which, and in what order. */
#ifndef APP_EXTENSIONS_H
#define APP_EXTENSIONS_H

#include "http/server.h"
#include "session.h"

/* admission/admission.c: keys and tokens, from the flags and [network]. */
bool admission_extend(session *owner, rtk_error *error);
/* The server's public key. Null until the session has served. */
const rtk_key *admission_public_key(const session *owner);

/* hosting/agones.c: does nothing unless AGONES_SDK_HTTP_PORT is set, and the flags ask for a server or host. */
bool agones_extend(session *match, rtk_error *error);

/* hosting/drain.c: finishes the session once a signal has asked it to stop, or --stop-when-empty has run out. */
bool drain_extend(session *match, rtk_error *error);
bool drain_has_begun(const session *match);
/* Says that players are on their way, so that --stop-when-empty counts from now even if none comes. */
void drain_expect_players(session *match);

/* hosting/metrics.c: times the frames, and with --metrics serves /metrics and /healthz on a port of their own. */
bool metrics_extend(session *match, rtk_error *error);
/* For a session that has the extension. False, with the reply untouched, for any other path. */
bool metrics_answer(const session *match, const http_request *request, http_reply *reply);

/* monitor/monitor.c: the session must have the metrics extension. */
bool monitor_extend(session *match, rtk_error *error);

/* store.c: the script's `store`. In a sim or a replay it is a fresh one in memory. */
bool store_extend(session *owner, rtk_error *error);

/* watch.c: reloads the scripts when they are saved. */
bool watch_extend(session *owner, rtk_error *error);

/* workers.c: the threads of --workers. */
bool workers_extend(session *owner, rtk_error *error);

/* recording/recorder.c: add it after whatever reads keys and devices for the script. */
bool recorder_extend(session *owner, rtk_error *error);
/* Ends the file. False if any of it couldn't be written; true without a recorder. */
bool recorder_finish(const session *owner, rtk_error *error);

#endif

/* `retick replay --check`: runs the project again on what a recording received, and compares what it draws. */
#ifndef APP_RECORDING_RERUN_H
#define APP_RECORDING_RERUN_H

#include "options.h"
#include "recording/reader.h"

typedef struct rerun rerun;

/* `source` is at its first frame, and must outlive the result. Null on failure. */
rerun *rerun_start(const recording_reader *source, const options *flags, rtk_error *error);
/* Runs the frame that the source read last. RTK_MISMATCH names what differs. */
rtk_result rerun_frame(rerun *self, rtk_error *error);
/* Null is ignored. */
void rerun_destroy(rerun *self);

#endif

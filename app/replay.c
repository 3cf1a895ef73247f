/* `retick replay FILE`. */
#include "commands.h"
#include "log.h"
#include "process.h"
#include "window/window.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static int play(playback *self) {
    rtk_error error;
    if (!self->flags->headless && !window_play_recording(self, &error)) return log_failed_run(&error);
    while (self->flags->headless && !process_should_stop() && playback_advance(self)) {
    }
    if (self->status != 0) return self->status;
    if (self->flags->check && self->source.frames == 0) {
        fail(&error, "%s has no whole frame, so nothing was checked", self->flags->path);
        return log_failed_run(&error);
    }
    log_print("", RTK_LOG_INFO, "played %" PRIu64 " frames and %" PRIu64 " rollbacks, to %.3f s%s", self->source.frames,
              self->rollbacks, self->source.seconds,
              self->check ? "; simulated again, every pose and explanation is the same" : "");
    return 0;
}

int command_replay(const options *flags) {
    rtk_error error;
    FILE *file = fopen(flags->path, "rbe");
    if (!file) {
        fail(&error, "can't read the recording %s: %s", flags->path, strerror(errno));
        return log_bad_input(&error);
    }
    process_catch_signals();
    playback show = {.flags = flags};
    const int status = recording_open(&show.source, file, flags->path, &error) ? play(&show) : log_bad_input(&error);
    rerun_destroy(show.check);
    recording_close(&show.source);
    (void)fclose(file);
    return status;
}

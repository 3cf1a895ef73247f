/* A recording being played, with or without a window. */
#include "recording/playback.h"

#include "log.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

static void read_notes(playback *self, bool prints) {
    const recording_reader *source = &self->source;
    char prefix[48];
    (void)snprintf(prefix, sizeof prefix, "%.3f s: ", source->seconds);
    for (byte_reader records = source->records, body; record_find(&records, RECORD_NOTE, &body);) {
        self->rollbacks += read_u8(&body) == NOTE_ROLLBACK;
        read_cut_text(&body, self->note, sizeof self->note);
        self->note_seconds = source->seconds;
        if (prints) text_write_lines(stdout, prefix, self->note, strlen(self->note));
    }
}

static void print_poses(const recording_reader *source) {
    for (size_t i = 0; i < source->entities.count; i++) {
        const recorded_entity *each = &source->entities.items[i];
        const rtk_transform pose = pose_from_words(each->motion.words);
        const rtk_vec3 p = pose.position;
        const rtk_quat q = pose.rotation;
        char prefix[320];
        (void)snprintf(prefix, sizeof prefix, "pose %.6f %" PRIu64 " %.4f %.4f %.4f %.4f %.4f %.4f %.4f ",
                       source->seconds, each->entity, (double)p.x, (double)p.y, (double)p.z, (double)q.x, (double)q.y,
                       (double)q.z, (double)q.w);
        const char *name = each->name[0] ? each->name : "-";
        text_write_lines(stdout, prefix, name, strlen(name));
    }
}

static bool end(playback *self, int status) {
    self->has_ended = self->has_reported_all = true;
    self->frames_reported = self->source.frames;
    self->status = status;
    return false;
}

bool playback_advance(playback *self) {
    recording_reader *source = &self->source;
    const bool is_new = source->frames == self->frames_reported;
    if (is_new && (self->has_reported_all || (source->frames > 0 && source->seconds >= self->flags->seconds)))
        return end(self, self->status);
    rtk_error error;
    const read_outcome outcome = recording_next(source, &error);
    if (outcome == READ_FAILED) return end(self, log_failed_start(&error));
    if (outcome == READ_CUT)
        log_print("", RTK_LOG_WARNING, "%s is cut short at %.3f s: its program crashed, or still runs", source->name,
                  source->seconds);
    if (outcome != READ_FRAME) return end(self, 0);
    read_notes(self, is_new);
    if (!is_new) return true;
    self->frames_reported++;
    if (self->flags->poses) print_poses(source);
    if (!self->flags->check) return true;
    if (!self->check) self->check = rerun_start(source, self->flags, &error);
    if (!self->check) return end(self, log_failed_start(&error));
    return rerun_frame(self->check, &error) == RTK_OK || end(self, log_failed_run(&error));
}

bool playback_rewind(playback *self) {
    FILE *file = self->source.file;
    const char *name = self->source.name;
    if (fseek(file, 0, SEEK_SET) != 0) {
        log_print("", RTK_LOG_WARNING, "can't go back in %s: %s", name, strerror(errno));
        return false;
    }
    recording_close(&self->source);
    self->rollbacks = 0;
    self->note[0] = '\0';
    self->has_ended = false;
    rtk_error error;
    if (!recording_open(&self->source, file, name, &error)) end(self, log_bad_input(&error));
    return true;
}

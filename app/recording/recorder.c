/* Writes a recording as the session runs, a block at a time, so that a crash loses only the last one. */
#include "extensions.h"
#include "log.h"
#include "recording/frame_encoder.h"

#include <jansson.h>
#include <zlib.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char NAME[] = "recorder";
static const double BLOCK_SECONDS = 0.25;
/* Small enough that packing one doesn't hold up a frame. */
enum { BLOCK_BYTES = 32 << 10 };

typedef struct recorder {
    const char *path;
    FILE *file; /* Null before the first frame, and after the end or a failure. */
    rtk_error failure;
    rtk_tape tape;
    rtk_script_def devices; /* The script's own callbacks for keys and devices, whose answers are recorded. */
    frame_encoder frames;
    byte_writer block, body,
        packed; /* The records that wait for the file, the one being made, and the block deflated. */
    double written_at;
    bool has_started;
} recorder;

static void give_up(recorder *self, const char *why) {
    error_write(&self->failure, RTK_IO, "the recording %s stops early: %s", self->path, why);
    log_print("", RTK_LOG_WARNING, "%s; the game goes on", self->failure.message);
    if (self->file) (void)fclose(self->file);
    self->file = NULL;
}

static void write_block(recorder *self) {
    if (self->block.size > MAX_BLOCK_BYTES) {
        give_up(self, "a frame is over 256 MiB");
        return;
    }
    byte_writer *packed = &self->packed;
    uLongf size = compressBound(self->block.size);
    packed->size = 0;
    if (self->block.failed || !write_space(packed, BLOCK_HEADER_BYTES + size) ||
        compress2(packed->data + BLOCK_HEADER_BYTES, &size, self->block.data, self->block.size, Z_BEST_SPEED) != Z_OK) {
        give_up(self, "out of memory");
        return;
    }
    packed->size = 0;
    write_u32(packed, (uint32_t)size);
    write_u32(packed, self->block.size);
    write_u32(packed, (uint32_t)crc32(0, packed->data, 8));
    if (fwrite(packed->data, BLOCK_HEADER_BYTES + size, 1, self->file) != 1 || fflush(self->file) != 0)
        give_up(self, strerror(errno));
    self->block.size = 0;
}

static void add_record(recorder *self, record_kind kind) {
    if (self->failure.code == RTK_OK) record_put(&self->block, kind, &self->body);
    self->body.size = 0;
}

static void add_info(recorder *self, const session *owner) {
    const options *flags = owner->flags;
    json_t *info = json_pack("{ss ss sI sI sI sb sb sb}", "release", rtk_version(), "role", session_role_name(owner),
                             "seed", (json_int_t)owner->seed, "tick_rate", (json_int_t)flags->tick_rate, "max_clients",
                             (json_int_t)flags->max_clients, "bot", flags->bot || owner->sim, "connect",
                             flags->connect || owner->sim, "devices", self->devices.read_key != NULL);
    if (owner->sim && json_object_update_new(info, json_pack("{si sb}", "node", (int)owner->node, "rejoins",
                                                             (flags->faults & RTK_FAULT_RECONNECT) != 0)) != 0)
        self->body.failed = true;
    if (flags->watch && json_object_set_new(info, "watch", json_true()) != 0) self->body.failed = true;
    char *text = json_dumps(info, JSON_COMPACT);
    write_bytes(&self->body, text, text ? strlen(text) : 0);
    self->body.failed |= !text;
    add_record(self, RECORD_INFO);
    free(text);
    json_decref(info);
}

static void write_network(void *state, const uint8_t *data, uint32_t size) {
    recorder *self = state;
    write_bytes(&self->body, data, size);
    self->body.failed |= !data;
    add_record(self, RECORD_NETWORK);
}

static void read_key(void *user, const char *name, rtk_script_key *key) {
    recorder *self = session_find(user, NAME);
    self->devices.read_key(user, name, key);
    const unsigned bits =
        (key->down ? KEY_DOWN : 0U) | (key->just_pressed ? KEY_PRESSED : 0U) | (key->just_released ? KEY_RELEASED : 0U);
    if (bits == 0) return;
    write_u8(&self->body, bits);
    write_bytes(&self->body, name, strlen(name));
    add_record(self, RECORD_KEY);
}

static void read_devices(void *user, rtk_script_devices *devices) {
    recorder *self = session_find(user, NAME);
    self->devices.read_devices(user, devices);
    write_bytes(&self->body, devices, offsetof(rtk_script_devices, has_gamepad));
    write_u8(&self->body, devices->has_gamepad);
    add_record(self, RECORD_DEVICES);
}

static void prepare_script(void *state, rtk_script_def *def) {
    ((recorder *)state)->devices = *def;
    if (def->read_key) def->read_key = read_key;
    if (def->read_devices) def->read_devices = read_devices;
}

static bool prepare_peer(void *state, session *owner, rtk_peer_def *def, rtk_error *error) {
    (void)error;
    recorder *self = state;
    def->tape = &self->tape;
    if (self->block.capacity == 0) add_info(self, owner);
    return true;
}

/* Only now, so that a run which can't start leaves an older recording as it was. */
static void open_file(recorder *self) {
    static const uint8_t VERSION[] = {RECORDING_VERSION, 0, 0, 0};
    self->has_started = true;
    self->file = fopen(self->path, "wbe");
    if (!self->file || fputs(RECORDING_MAGIC, self->file) < 0 || fwrite(VERSION, sizeof VERSION, 1, self->file) != 1)
        give_up(self, strerror(errno));
}

static void note_event(void *state, session *owner, const rtk_event *event) {
    (void)owner;
    recorder *self = state;
    if (drawn_frame_note(&self->body, event)) add_record(self, RECORD_NOTE);
}

static void after_frame(void *state, session *owner, double now) {
    recorder *self = state;
    const bool is_first = !self->has_started;
    if (is_first) open_file(self);
    if (!self->file) return;
    frame_encoder_frame(&self->frames, owner->peer, now, &self->block);
    if (!is_first && self->block.size < BLOCK_BYTES && now - self->written_at < BLOCK_SECONDS) return;
    write_block(self);
    self->written_at = now;
}

bool recorder_finish(const session *owner, rtk_error *error) {
    recorder *self = session_find(owner, NAME);
    if (!self) return true;
    add_record(self, RECORD_END);
    if (self->file) write_block(self);
    FILE *file = self->file;
    self->file = NULL;
    if (file && fclose(file) != 0) give_up(self, strerror(errno));
    *error = self->failure;
    return error->code == RTK_OK;
}

static void destroy(void *state) {
    recorder *self = state;
    if (self->file) (void)fclose(self->file);
    frame_encoder_destroy(&self->frames);
    writer_free(&self->block);
    writer_free(&self->body);
    writer_free(&self->packed);
}

bool recorder_extend(session *owner, rtk_error *error) {
    const session_extension extension = {.name = NAME,
                                         .size = sizeof(recorder),
                                         .prepare_script = prepare_script,
                                         .prepare_peer = prepare_peer,
                                         .event = note_event,
                                         .after_frame = after_frame,
                                         .destroy = destroy};
    recorder *self = session_extend(owner, &extension, error);
    if (!self) return false;
    self->path = owner->flags->record;
    self->frames = frame_encoder_make();
    self->block = self->body = self->packed = writer_growing(&MEMORY_LIBC);
    self->tape = (rtk_tape){.size = sizeof(rtk_tape), .user = self, .write = write_network};
    return true;
}

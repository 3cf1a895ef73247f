/* Runs the project again on what a recording received, and compares what it draws. */
#include "recording/rerun.h"

#include "extensions.h"
#include "recording/drawn_frame.h"
#include "text.h"

#include <jansson.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char NAME[] = "rerun";

struct rerun {
    const recording_reader *source;
    options flags; /* As the recorded run had them. */
    bool has_devices;
    project game;
    session match;
    rtk_tape tape;
    rtk_transport silence;
    drawn_frame drawn;
    byte_writer note;
    byte_reader unmatched_notes;
    bool notes_differ, out_of_memory;
};

static const uint8_t *read_network(void *state, uint32_t *size) {
    byte_reader records = ((rerun *)state)->source->records, body;
    if (!record_find(&records, RECORD_NETWORK, &body)) return NULL;
    *size = body.size;
    return body.data;
}

static byte_reader records_of(const session *owner) { return ((rerun *)session_find(owner, NAME))->source->records; }

static void read_key(void *user, const char *name, rtk_script_key *key) {
    uint64_t bits = 0;
    for (byte_reader records = records_of(user), body; record_find(&records, RECORD_KEY, &body);) {
        const uint64_t found = read_u8(&body);
        if (!body.failed && reader_left(&body) == strlen(name) && memcmp(body.data + body.at, name, strlen(name)) == 0)
            bits = found;
    }
    *key = (rtk_script_key){
        .down = bits & KEY_DOWN, .just_pressed = bits & KEY_PRESSED, .just_released = bits & KEY_RELEASED};
}

static void read_devices(void *user, rtk_script_devices *devices) {
    const size_t size = offsetof(rtk_script_devices, has_gamepad);
    byte_reader records = records_of(user), body;
    *devices = (rtk_script_devices){0};
    if (!record_find(&records, RECORD_DEVICES, &body) || body.size != size + 1) return;
    memcpy(devices, body.data, size);
    devices->has_gamepad = body.data[size] != 0;
}

static void prepare_script(void *state, rtk_script_def *def) {
    if (!((rerun *)state)->has_devices) return;
    def->read_key = read_key;
    def->read_devices = read_devices;
}

static uint32_t receive_nothing(void *self, double now, rtk_datagram *datagrams, uint32_t capacity) {
    (void)self, (void)now, (void)datagrams, (void)capacity;
    return 0;
}

static void send_nowhere(void *self, double now, const rtk_datagram *datagrams, uint32_t count) {
    (void)self, (void)now, (void)datagrams, (void)count;
}

static bool prepare_peer(void *state, session *owner, rtk_peer_def *def, rtk_error *error) {
    (void)owner, (void)error;
    rerun *self = state;
    self->tape = (rtk_tape){.size = sizeof(rtk_tape), .user = self, .read = read_network};
    self->silence = (rtk_transport){.size = sizeof self->silence, .receive = receive_nothing, .send = send_nowhere};
    def->tape = &self->tape;
    def->transport = &self->silence;
    return true;
}

static void compare_note(void *state, session *owner, const rtk_event *event) {
    (void)owner;
    rerun *self = state;
    byte_reader stored;
    self->note.size = 0;
    if (!drawn_frame_note(&self->note, event) || self->note.failed) return;
    self->notes_differ |= !record_find(&self->unmatched_notes, RECORD_NOTE, &stored) ||
                          stored.size != self->note.size || memcmp(stored.data, self->note.data, stored.size) != 0;
}

/* The drawn poses are taken before a change of role replaces the peer, as the recorder takes them. */
static void after_frame(void *state, session *owner, double now) {
    (void)now;
    rerun *self = state;
    self->out_of_memory |= !drawn_frame_collect(&self->drawn, owner->peer);
}

static bool read_info(rerun *self, uint64_t *seed, uint32_t *node, rtk_error *error) {
    byte_reader records = self->source->records, body;
    json_t *info =
        record_find(&records, RECORD_INFO, &body) ? json_loadb((const char *)body.data, body.size, 0, NULL) : NULL;
    const char *release = "", *role = "";
    json_int_t signed_seed = 0, tick_rate = 0, max_clients = 0;
    int bot = 0, connect = 0, devices = 0, sim_node = 0, rejoins = 0;
    bool is_good = json_unpack(info, "{ss ss sI sI sI sb sb sb s?i s?b}", "release", &release, "role", &role, "seed",
                               &signed_seed, "tick_rate", &tick_rate, "max_clients", &max_clients, "bot", &bot,
                               "connect", &connect, "devices", &devices, "node", &sim_node, "rejoins", &rejoins) == 0;
    if (!is_good) fail(error, "%s doesn't say how it was run; play it without --check", self->source->name);
    if (is_good && strcmp(release, rtk_version()) != 0)
        is_good =
            fail(error, "%s was recorded by retick %s, and this is %s; --check needs that release, but playing doesn't",
                 self->source->name, release, rtk_version());
    if (is_good && rejoins)
        is_good = fail(error, "%s is of a sim whose faults made clients leave and join; play it without --check",
                       self->source->name);
    if (is_good && strcmp(role, "client") != 0 && json_is_true(json_object_get(info, "watch")))
        is_good = fail(error, "%s is of a server that ran with --watch; play it without --check", self->source->name);
    self->flags.server = strcmp(role, "server") == 0;
    self->flags.host = strcmp(role, "host") == 0;
    self->flags.tick_rate = (uint64_t)tick_rate;
    self->flags.max_clients = (uint64_t)max_clients;
    self->flags.bot = bot;
    self->flags.connect = connect;
    self->has_devices = devices;
    *seed = (uint64_t)signed_seed;
    *node = (uint32_t)sim_node;
    json_decref(info);
    return is_good;
}

static bool start(rerun *self, rtk_error *error) {
    uint64_t seed;
    uint32_t node;
    if (!read_info(self, &seed, &node, error) || !project_open(&self->game, &self->flags, error)) return false;
    session *match = &self->match;
    session_init(match, &self->game, &self->flags, NULL, node, seed);
    const session_extension extension = {.name = NAME,
                                         .self = self,
                                         .prepare_script = prepare_script,
                                         .prepare_peer = prepare_peer,
                                         .event = compare_note,
                                         .after_frame = after_frame};
    const rtk_role role = self->flags.server ? RTK_SERVER : self->flags.host ? RTK_HOST : RTK_CLIENT;
    self->unmatched_notes = self->source->records;
    if (!store_extend(match, error)) return false;
    if (!session_extend(match, &extension, error) || session_start(match, role, error) != RTK_OK) return false;
    if (self->flags.connect && !match->has_tried && !match->restart.wanted)
        (void)session_connect(match, match->game->settings.address, match->server.port, error);
    return true;
}

rerun *rerun_start(const recording_reader *source, const options *flags, rtk_error *error) {
    rerun *self = calloc(1, sizeof *self);
    if (!self) {
        fail_for_memory(error);
        return NULL;
    }
    self->source = source;
    self->note = writer_growing(&MEMORY_LIBC);
    self->flags = (options){.command = COMMAND_REPLAY, .path = flags->project, .headless = true};
    if (start(self, error)) return self;
    rerun_destroy(self);
    return NULL;
}

static void describe_difference(const rerun *self, char *text, size_t capacity) {
    const recording_reader *source = self->source;
    (void)snprintf(text, capacity, "%u entities are drawn, and %u were", self->drawn.entities.count,
                   source->entities.count);
    if (self->drawn.entities.count != source->entities.count) return;
    (void)snprintf(text, capacity, "a pose differs by less than the file's precision");
    for (size_t i = self->drawn.entities.count; i-- > 0;) {
        const drawn_entity *seen = &self->drawn.entities.items[i];
        const recorded_entity *stored = &source->entities.items[i];
        uint64_t words[POSE_WORDS];
        pose_to_words(&seen->pose, words);
        if (seen->entity == stored->entity && memcmp(words, stored->motion.words, sizeof words) == 0) continue;
        const rtk_vec3 now = seen->pose.position, then = pose_from_words(stored->motion.words).position;
        (void)snprintf(
            text, capacity, "the pose of \"%s\" differs; it is at (%.4f, %.4f, %.4f), and was at (%.4f, %.4f, %.4f)",
            stored->name, (double)now.x, (double)now.y, (double)now.z, (double)then.x, (double)then.y, (double)then.z);
    }
}

rtk_result rerun_frame(rerun *self, rtk_error *error) {
    const recording_reader *source = self->source;
    self->unmatched_notes = source->records;
    if (!self->match.peer) return error_set(error, self->match.failure.code, "%s", self->match.failure.message);
    session_frame(&self->match, source->seconds);
    if (self->out_of_memory || self->note.failed) return error_set(error, RTK_NO_MEMORY, "out of memory");
    byte_reader left_over;
    char difference[320] = "its rollbacks or connections differ";
    if (self->drawn.hash != source->pose_hash)
        describe_difference(self, difference, sizeof difference);
    else if (!self->notes_differ && !record_find(&self->unmatched_notes, RECORD_NOTE, &left_over))
        return RTK_OK;
    return error_set(error, RTK_MISMATCH,
                     "frame %" PRIu64
                     ", at %.3f s, doesn't come out as recorded: %s. Use the project and the build that made it",
                     source->frames, source->seconds, difference);
}

void rerun_destroy(rerun *self) {
    if (!self) return;
    if (self->match.game) session_destroy(&self->match);
    project_close(&self->game);
    array_free(&MEMORY_LIBC, &self->drawn.entities);
    writer_free(&self->note);
    free(self);
}

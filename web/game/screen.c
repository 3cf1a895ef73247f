/* Stands where the program has its window: passes on the script's keys, sounds and chat, and lists each picture. */
#include "page.h"
#include "text.h"
#include "window/camera.h"
#include "window/catalog.h"
#include "window/draw_list.h"
#include "window/hud_list.h"

#include <stdlib.h>
#include <string.h>

static struct {
    session *owner;
    camera lens;
    draw_list shown;
    catalog batches;
    hud_list *drawings;
    file_cache sounds;
    double pictured_at;
    void (*sample_input)(rtk_peer *peer, void *user); /* The script's. */
    bool is_sampling;
} screen;

/* The page decodes images and sounds. The caches only find that a file is there, and log once when it isn't. */
static void *mark_file(const file_bytes *file, rtk_error *error) {
    (void)file;
    void *mark = malloc(1);
    if (!mark) fail_for_memory(error);
    return mark;
}

static const char *name_of(const file_cache *cache, const void *mark) {
    for (size_t i = 0; mark && i < cache->count; i++)
        if (cache->entries[i].made == mark) return cache->entries[i].name;
    return NULL;
}

/* What the script asks of the page. */

static void read_key(void *user, const char *name, rtk_script_key *key) {
    (void)user;
    const uint32_t state = host_read_key(name, screen.is_sampling);
    key->down = state & HOST_KEY_DOWN;
    key->just_pressed = state & HOST_KEY_PRESSED;
    key->just_released = state & HOST_KEY_RELEASED;
}

static void read_devices(void *user, rtk_script_devices *devices) {
    (void)user;
    float values[HOST_DEVICE_FLOATS];
    _Static_assert(offsetof(rtk_script_devices, has_gamepad) == sizeof values, "the floats come first");
    devices->has_gamepad = host_read_devices(values, screen.is_sampling);
    memcpy(devices, values, sizeof values);
}

static void set_camera(void *user, const rtk_script_camera *wanted) {
    (void)user;
    camera_set_script(&screen.lens, wanted);
}

static void draw_text(void *user, const rtk_script_text *text) { (void)user, hud_add_text(screen.drawings, text); }
static void draw_rect(void *user, const rtk_script_rect *rect) { (void)user, hud_add_rect(screen.drawings, rect); }
static void draw_line(void *user, const rtk_script_line *line) { (void)user, hud_add_line(screen.drawings, line); }

static void draw_image(void *user, const char *file, const rtk_script_rect *rect) {
    (void)user;
    hud_add_image(screen.drawings, file, rect);
}

static void play_sound(void *user, const rtk_script_sound *sound) {
    (void)user;
    if (!file_cache_get(&screen.sounds, sound->file)) return;
    host_play_sound((double)sound->id, sound->file, sound->volume, sound->pitch, sound->loop,
                    sound->in_world ? &sound->position : NULL);
}

static void stop_sound(void *user, uint64_t id) { (void)user, host_stop_sound((double)id); }
static void print(void *user, const char *text) { (void)user, host_print(text); }
static void quit(void *user) { session_finish(user); }

static void prepare_script(void *state, rtk_script_def *def) {
    (void)state;
    def->read_key = read_key;
    def->read_devices = read_devices;
    def->set_camera = set_camera;
    def->draw_text = draw_text;
    def->draw_rect = draw_rect;
    def->draw_line = draw_line;
    def->draw_image = draw_image;
    def->play_sound = play_sound;
    def->stop_sound = stop_sound;
    def->print = print;
    def->quit = quit;
}

static void sample_input(rtk_peer *peer, void *user) {
    screen.is_sampling = true;
    screen.sample_input(peer, user);
    screen.is_sampling = false;
}

static bool prepare_peer(void *state, session *owner, rtk_peer_def *def, rtk_error *error) {
    (void)state, (void)owner, (void)error;
    screen.sample_input = def->sample_input;
    def->sample_input = sample_input;
    return true;
}

/* The session's hooks. */

static void before_frame(void *state, session *owner, double now) {
    (void)state, (void)owner, (void)now;
    hud_clear(screen.drawings);
}

static void hear_chat(void *state, rtk_client_id from, const char *text) {
    (void)state;
    host_chat(from, text, from ? player_color(from) : 0);
}

static void note_event(void *state, session *owner, const rtk_event *event) {
    (void)state, (void)owner;
    if (event->type == RTK_EVENT_SCENE_LOADED || event->type == RTK_EVENT_CONNECTED)
        catalog_forget_meshes(&screen.batches);
}

bool screen_extend(session *owner, rtk_error *error) {
    static const file_kind IMAGES = {"draw_image", mark_file, free}, SOUNDS = {"play_sound", mark_file, free};
    const session_extension extension = {.self = &screen,
                                         .prepare_script = prepare_script,
                                         .prepare_peer = prepare_peer,
                                         .before_frame = before_frame,
                                         .event = note_event,
                                         .chat = hear_chat};
    screen.owner = owner;
    screen.batches.files = screen.sounds.files = &owner->game->files;
    screen.sounds.kind = &SOUNDS;
    screen.drawings = hud_create(&owner->game->files, &IMAGES);
    return screen.drawings ? session_extend(owner, &extension, error) != NULL : fail_for_memory(error);
}

/* The picture. */

static void show_batches(void) {
    const catalog_entry *first = screen.batches.entries;
    for (uint32_t i = 0; i < screen.batches.count; i++) batch_clear(first[i].parts);
    for (uint32_t i = 0; i < screen.shown.shapes.count; i++)
        catalog_queue(&screen.batches, &screen.shown.shapes.items[i]);
    for (uint32_t i = 0; i < screen.batches.count; i++)
        for (const batch *part = first[i].parts; part; part = part->next)
            if (part->queues[PASS_SOLID].count + part->queues[PASS_TRANSLUCENT].count > 0)
                host_show_batch(part, part->queues[PASS_SOLID].items, part->queues[PASS_SOLID].count,
                                part->queues[PASS_TRANSLUCENT].items, part->queues[PASS_TRANSLUCENT].count);
}

static void show_drawing(const hud_item *item) {
    const rtk_script_text *text = &item->text;
    const rtk_script_rect *rect = &item->rect;
    const rtk_script_line *line = &item->line;
    switch (item->kind) {
    case HUD_TEXT:
        host_show_text(text->text, text->at.x, text->at.y, text->align, text->size, text->color,
                       text->in_world ? &text->position : NULL);
        break;
    case HUD_RECT:
        host_show_rect(name_of(&screen.drawings->images, item->picture), rect->at.x, rect->at.y, rect->align,
                       rect->width, rect->height, rect->color, rect->in_world ? &rect->position : NULL);
        break;
    case HUD_LINE: host_show_line(&line->from, &line->to, line->in_world, line->thickness, line->color); break;
    }
}

/* Shows the last frame's batches and drawings, and notes the camera. */
WEB_EXPORT(void, web_game_show, void) {
    rtk_peer *peer = screen.owner->peer;
    const rtk_client_id player = rtk_local_client(peer, 0);
    const rtk_entity avatar = player ? rtk_avatar(rtk_peer_world(peer), player) : 0;
    draw_list_collect(&screen.shown, peer, false);
    if (!camera_follow(&screen.lens, peer, avatar, (float)(screen.owner->now - screen.pictured_at)))
        camera_survey(&screen.lens, screen.shown.shapes.items, screen.shown.shapes.count);
    screen.pictured_at = screen.owner->now;
    show_batches();
    for (size_t i = 0; i < screen.drawings->count; i++) show_drawing(&screen.drawings->items[i]);
    note_vec3("eye", screen.lens.view.eye);
    note_vec3("target", screen.lens.view.target);
    note_float("fovDeg", screen.lens.view.fov_deg);
    note_bool("isScripted", screen.lens.scripted);
    note_bool("capturesMouse", screen.lens.script.capture_mouse);
}

WEB_EXPORT(void, web_game_orbit, float x_pixels, float y_pixels, float wheel_notches) {
    camera_orbit(&screen.lens, (rtk_vec2){x_pixels, y_pixels}, wheel_notches);
}

WEB_EXPORT(void, web_game_reset_orbit, void) { camera_reset_orbit(&screen.lens); }

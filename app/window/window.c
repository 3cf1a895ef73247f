/* The window's frame: events go to the script and the window's own keys; then the peer is drawn. */
#include "window/window.h"

#include "log.h"
#include "window/camera.h"
#include "window/chat.h"
#include "window/controls.h"
#include "window/hud.h"
#include "window/mixer.h"
#include "window/panels.h"

static const char NAME[] = "window";
static const float LAG_STEPS_MS[] = {0, 25, 50, 100, 150, 200, 300, 500, 1000};
static const float LOSS_STEPS_PCT[] = {0, 1, 2, 5, 10, 20, 30, 50};

typedef struct window {
    display *screen;
    renderer *painter;
    overlay *pen;
    controls input;
    camera lens;
    draw_list shown;
    hud_list *drawings;
    mixer *speakers;
    chat_box chat;

    bool helping, inspecting;
    bool pointer_freed; /* By the user, from a script's `capture_mouse`. */
    double now;
    float frame_seconds, mean_frame_seconds;
} window;

/* What the script asks of the window. */

static window *window_of(const session *owner) { return session_find(owner, NAME); }

static void read_key(void *user, const char *name, rtk_script_key *key) {
    controls_read_key(&window_of(user)->input, name, key);
}

static void read_devices(void *user, rtk_script_devices *devices) {
    *devices = controls_read_devices(&window_of(user)->input);
}

static void set_camera(void *user, const rtk_script_camera *wanted) {
    camera_set_script(&window_of(user)->lens, wanted);
}

static void draw_text(void *user, const rtk_script_text *text) { hud_add_text(window_of(user)->drawings, text); }
static void draw_rect(void *user, const rtk_script_rect *rect) { hud_add_rect(window_of(user)->drawings, rect); }
static void draw_line(void *user, const rtk_script_line *line) { hud_add_line(window_of(user)->drawings, line); }

static void draw_image(void *user, const char *file, const rtk_script_rect *rect) {
    hud_add_image(window_of(user)->drawings, file, rect);
}

static void play_sound(void *user, const rtk_script_sound *sound) { mixer_play(window_of(user)->speakers, sound); }
static void stop_sound(void *user, uint64_t id) { mixer_stop(window_of(user)->speakers, id); }
static void quit(void *user) { session_finish(user); }

static void hear_chat(void *state, rtk_client_id from, const char *text) {
    window *self = state;
    chat_box_add(&self->chat, from, text, self->now);
}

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
    def->quit = quit;
}

/* The user's events. */

/* The nearest step beyond `value`, upward or downward; `value` itself when there is none. */
static float step_from(float value, bool upward, const float *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float step = steps[upward ? i : count - 1 - i];
        if (upward ? step > value : step < value) return step;
    }
    return value;
}

static void change_link(session *owner, SDL_Scancode key) {
    rtk_conditions link = owner->conditions;
    if (key == SDL_SCANCODE_F5 || key == SDL_SCANCODE_F6)
        link.rtt_ms = step_from(link.rtt_ms, key == SDL_SCANCODE_F6, LAG_STEPS_MS, COUNT_OF(LAG_STEPS_MS));
    else
        link.loss_pct = step_from(link.loss_pct, key == SDL_SCANCODE_F8, LOSS_STEPS_PCT, COUNT_OF(LOSS_STEPS_PCT));
    rtk_error error;
    if (session_set_conditions(owner, &link, &error) == RTK_OK)
        log_print("", RTK_LOG_INFO, "simulating %g ms of lag and %g%% loss", (double)link.rtt_ms,
                  (double)link.loss_pct);
    else
        log_print("", RTK_LOG_WARNING, "can't change the simulated link: %s", error.message);
}

static void press_own_key(window *self, session *owner, SDL_Scancode key) {
    if (key == SDL_SCANCODE_ESCAPE) self->pointer_freed = true;
    if (self->input.buttons[key].claimed) return;
    switch (key) {
    case SDL_SCANCODE_F1: self->helping = !self->helping; break;
    case SDL_SCANCODE_F2:
    case SDL_SCANCODE_RETURN:
        controls_release_keys(&self->input);
        chat_box_open(&self->chat);
        break;
    case SDL_SCANCODE_F3: self->inspecting = !self->inspecting; break;
    case SDL_SCANCODE_F4: camera_reset_orbit(&self->lens); break;
    case SDL_SCANCODE_F5:
    case SDL_SCANCODE_F6:
    case SDL_SCANCODE_F7:
    case SDL_SCANCODE_F8: change_link(owner, key); break;
    case SDL_SCANCODE_F11: display_toggle_fullscreen(self->screen); break;
    default: break;
    }
}

static void handle(window *self, session *owner, const SDL_Event *event) {
    if (self->chat.typing && (event->type == SDL_KEYDOWN || event->type == SDL_TEXTINPUT)) {
        rtk_error error;
        if (chat_box_edit(&self->chat, event) && rtk_script_chat(owner->script, self->chat.draft, &error) != RTK_OK)
            log_print("", RTK_LOG_WARNING, "the line of chat wasn't sent: %s", error.message);
        return;
    }
    controls_handle(&self->input, event);
    if (event->type == SDL_QUIT) session_finish(owner);
    if (event->type == SDL_MOUSEBUTTONDOWN) self->pointer_freed = false;
    if (event->type == SDL_KEYDOWN && !event->key.repeat) press_own_key(self, owner, event->key.keysym.scancode);
}

static void before_frame(void *state, session *owner, double now) {
    window *self = state;
    self->frame_seconds = (float)(now - self->now);
    self->mean_frame_seconds += (self->frame_seconds - self->mean_frame_seconds) * SDL_min(2 * self->frame_seconds, 1);
    self->now = now;
    hud_clear(self->drawings);
    controls_begin_frame(&self->input);
    for (SDL_Event event; SDL_PollEvent(&event);) handle(self, owner, &event);

    const button_state *right = &self->input.buttons[MOUSE_BUTTONS_FROM + SDL_BUTTON_RIGHT];
    const bool drags = (right->held || right->released) && !right->claimed;
    camera_orbit(&self->lens, drags ? self->input.devices.mouse_motion : (rtk_vec2){0}, self->input.devices.wheel);
    const SDL_bool captures = self->lens.script.capture_mouse && !self->pointer_freed ? SDL_TRUE : SDL_FALSE;
    if (captures != SDL_GetRelativeMouseMode()) SDL_SetRelativeMouseMode(captures);
}

/* Drawing. */

static bool follow_player(window *self, rtk_peer *peer, float frame_seconds) {
    const rtk_client_id player = rtk_local_client(peer, 0);
    return camera_follow(&self->lens, peer, player ? rtk_avatar(rtk_peer_world(peer), player) : 0, frame_seconds);
}

static void draw_scene(window *self, const session *owner, const canvas *target, float frame_seconds) {
    rtk_peer *peer = owner->peer;
    draw_list_collect(&self->shown, peer, self->inspecting);
    if (!follow_player(self, peer, frame_seconds))
        camera_survey(&self->lens, self->shown.shapes.items, self->shown.shapes.count);
    renderer_draw(self->painter, target, &self->lens.view, self->shown.shapes.items, self->shown.shapes.count);
}

static void draw_overlay(window *self, const session *owner, const canvas *target) {
    const float size = panels_line_size(target);
    overlay_begin(self->pen, target);
    hud_draw(self->drawings, self->pen, target, &self->lens.view);
    chat_box_draw(&self->chat, self->pen, (rtk_vec2){0.7F * size, (float)target->height - 2.5F * size}, size,
                  (float)target->width / 2, self->now);
    panels_draw_status(self->pen, target, owner);
    if (self->inspecting)
        panels_draw_network(self->pen, target, owner, &self->shown, 1 / SDL_max(self->mean_frame_seconds, 1e-3F));
    panels_draw_help(self->pen, target, owner, self->helping);
    overlay_end(self->pen);
}

static void draw(window *self, const session *owner, display_use use) {
    const canvas scene = display_begin(self->screen, use);
    draw_scene(self, owner, &scene, use == DISPLAY_LIVE ? self->frame_seconds : 0);
    const canvas top = display_begin_overlay(self->screen);
    draw_overlay(self, owner, &top);
}

static void after_frame(void *state, session *owner, double now) {
    (void)now;
    window *self = state;
    if (display_is_visible(self->screen)) {
        draw(self, owner, DISPLAY_LIVE);
        display_show(self->screen);
    } else {
        follow_player(self, owner->peer, self->frame_seconds);
    }
    mixer_listen(self->speakers, &self->lens.view);
    display_pace(self->screen);
}

bool window_write_screenshot(const session *owner, const char *path, rtk_error *error) {
    window *self = window_of(owner);
    if (!self || !owner->peer) return fail(error, "the game isn't running in a window, so %s isn't written", path);
    draw(self, owner, DISPLAY_PICTURE);
    return display_write_picture(self->screen, path, error);
}

/* The life of the window. */

static void note_event(void *state, session *owner, const rtk_event *event) {
    (void)owner;
    if (event->type == RTK_EVENT_SCENE_LOADED || event->type == RTK_EVENT_CONNECTED)
        renderer_forget_meshes(((window *)state)->painter);
}

static void peer_stopping(void *state) {
    window *self = state;
    renderer_forget_meshes(self->painter);
    self->lens = (camera){0};
}

static void destroy(void *state) {
    window *self = state;
    array_free(&MEMORY_LIBC, &self->shown.shapes);
    mixer_destroy(self->speakers);
    hud_destroy(self->drawings);
    overlay_destroy(self->pen);
    renderer_destroy(self->painter);
    display_close(self->screen);
}

bool window_add(session *owner, rtk_error *error) {
    const session_extension extension = {.name = NAME,
                                         .size = sizeof(window),
                                         .paces_frames = true,
                                         .changes_link = true,
                                         .prepare_script = prepare_script,
                                         .before_frame = before_frame,
                                         .event = note_event,
                                         .chat = hear_chat,
                                         .after_frame = after_frame,
                                         .peer_stopping = peer_stopping,
                                         .destroy = destroy};
    window *self = session_extend(owner, &extension, error);
    if (!self) return false;
    self->screen =
        display_open(owner->game->settings.name, owner->flags->window_width, owner->flags->window_height, error);
    if (self->screen) self->painter = renderer_create(&owner->game->files, error);
    if (self->painter) self->pen = overlay_create(error);
    if (!self->pen) return false;
    self->drawings = hud_create(&owner->game->files, &HUD_SPRITES);
    self->speakers = mixer_create(&owner->game->files);
    if (!self->drawings || !self->speakers) return fail_for_memory(error);
    SDL_StopTextInput();
    if (SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER) != 0)
        log_print("", RTK_LOG_WARNING, "gamepads can't be read: %s", SDL_GetError());
    return true;
}

/* Plays a recording in the window, at the pace that it was drawn. */
#include "window/window.h"

#include "process.h"
#include "text.h"
#include "window/camera.h"
#include "window/panels.h"

#include <SDL.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const double NOTE_SECONDS = 4, SEEK_SECONDS = 5, LONGEST_FRAME_SECONDS = 0.25, SLOWEST = 1.0 / 16, FASTEST = 16;

typedef struct replay_viewer {
    playback *show;
    folder files;
    display *screen;
    renderer *painter;
    overlay *pen;
    camera lens;
    ARRAY(drawn_shape) shapes;
    double clock, speed;
    bool paused, closed;
} replay_viewer;

/* A frame holds only what changed, so the way back is from the start. */
static bool go_to_start(replay_viewer *self) {
    if (!playback_rewind(self->show)) return false;
    renderer_forget_meshes(self->painter);
    return true;
}

static void step_to(replay_viewer *self, uint64_t frame) {
    const recording_reader *source = &self->show->source;
    self->paused = true;
    if (frame < source->frames && !go_to_start(self)) return;
    while ((source->frames == 0 || source->frames < frame) && playback_advance(self->show)) {
    }
    self->clock = source->seconds;
}

static void seek(replay_viewer *self, double seconds) {
    const recording_reader *source = &self->show->source;
    if (seconds < source->seconds && !go_to_start(self)) return;
    while ((source->frames == 0 || source->seconds < seconds) && playback_advance(self->show)) {
    }
    self->clock = source->seconds;
}

static void step_to_rollback(replay_viewer *self) {
    playback *show = self->show;
    for (const uint64_t seen = show->rollbacks; show->rollbacks == seen && playback_advance(show);) {
    }
    step_to(self, show->source.frames);
}

static void press(replay_viewer *self, SDL_Scancode key) {
    const recording_reader *source = &self->show->source;
    switch (key) {
    case SDL_SCANCODE_SPACE: self->paused = !self->paused; break;
    case SDL_SCANCODE_RIGHT: step_to(self, source->frames + 1); break;
    case SDL_SCANCODE_LEFT: step_to(self, source->frames - (source->frames > 1)); break;
    case SDL_SCANCODE_PAGEDOWN: seek(self, source->seconds + SEEK_SECONDS); break;
    case SDL_SCANCODE_PAGEUP: seek(self, source->seconds - SEEK_SECONDS); break;
    case SDL_SCANCODE_HOME: seek(self, 0); break;
    case SDL_SCANCODE_END: seek(self, HUGE_VAL); break;
    case SDL_SCANCODE_N: step_to_rollback(self); break;
    case SDL_SCANCODE_UP: self->speed = fmin(self->speed * 2, FASTEST); break;
    case SDL_SCANCODE_DOWN: self->speed = fmax(self->speed / 2, SLOWEST); break;
    case SDL_SCANCODE_ESCAPE: self->closed = true; break;
    default: break;
    }
}

static void handle(replay_viewer *self, const SDL_Event *event) {
    if (event->type == SDL_QUIT) self->closed = true;
    if (event->type == SDL_KEYDOWN) press(self, event->key.keysym.scancode);
    if (event->type == SDL_MOUSEWHEEL) camera_orbit(&self->lens, (rtk_vec2){0}, (float)event->wheel.y);
    if (event->type == SDL_MOUSEMOTION && event->motion.state & SDL_BUTTON_RMASK)
        camera_orbit(&self->lens, (rtk_vec2){(float)event->motion.xrel, (float)event->motion.yrel}, 0);
}

static void draw_scene(replay_viewer *self, const canvas *target, float frame_seconds) {
    const recording_reader *source = &self->show->source;
    bool follows = false;
    self->shapes.count = 0;
    for (size_t i = 0; i < source->entities.count; i++) {
        const recorded_entity *each = &source->entities.items[i];
        const rtk_entity_def def = {.name = each->name,
                                    .prefab = each->prefab,
                                    .model = each->model,
                                    .owner = each->owner,
                                    .color = each->color,
                                    .body = each->body,
                                    .sensor = each->sensor,
                                    .shape = each->shape};
        const drawn_shape shape = draw_list_shape(&def, pose_from_words(each->motion.words));
        if (def.shape.kind != RTK_SHAPE_NONE || def.model[0]) (void)array_push(&MEMORY_LIBC, &self->shapes, shape);
        if (each->entity != source->avatar) continue;
        camera_watch(&self->lens, each->entity, shape.transform.position, 0, frame_seconds);
        follows = true;
    }
    const drawn_shape *shapes = self->shapes.items;
    const uint32_t count = self->shapes.count;
    if (!follows) camera_survey(&self->lens, shapes, count);
    renderer_draw(self->painter, target, &self->lens.view, shapes, count);
}

static void draw_overlay(replay_viewer *self, const canvas *target) {
    const playback *show = self->show;
    const float size = panels_line_size(target);
    const lettering plain = {size, 0xffffffff, 0, true}, alert = {size, 0xffd070ff, 0, true};
    char text[sizeof show->note];
    (void)snprintf(text, sizeof text,
                   "%.3f s, frame %" PRIu64 ", %" PRIu64 " rollbacks, speed %g%s\n"
                   "Space: pause    Left, Right: a frame    N: next rollback    Up, Down: speed\n"
                   "Page Up, Page Down: 5 s    Home, End    Esc: close",
                   show->source.seconds, show->source.frames, show->rollbacks, self->speed,
                   show->has_ended ? ", the end"
                   : self->paused  ? ", paused"
                                   : "");
    overlay_begin(self->pen, target);
    overlay_text(self->pen, (rtk_vec2){size, size / 2}, &plain, text);
    if (show->source.seconds - show->note_seconds < NOTE_SECONDS)
        overlay_paragraph(self->pen, (rtk_vec2){size, 4 * size}, &alert, show->note, (float)target->width - 2 * size);
    overlay_end(self->pen);
}

static void draw(replay_viewer *self, display_use use, double frame_seconds) {
    const canvas scene = display_begin(self->screen, use);
    draw_scene(self, &scene, (float)frame_seconds);
    const canvas top = display_begin_overlay(self->screen);
    draw_overlay(self, &top);
}

static void run(replay_viewer *self) {
    playback *show = self->show;
    const bool is_unattended = show->flags->screenshot || isfinite(show->flags->seconds);
    double last = process_seconds();
    while (!self->closed && !process_should_stop() && !(show->has_ended && is_unattended)) {
        const double now = process_seconds(), frame_seconds = fmin(now - last, LONGEST_FRAME_SECONDS);
        last = now;
        for (SDL_Event event; SDL_PollEvent(&event);) handle(self, &event);
        if (!self->paused) self->clock += frame_seconds * self->speed;
        while (show->source.seconds < self->clock && playback_advance(show)) {
        }
        if (display_is_visible(self->screen)) {
            draw(self, DISPLAY_LIVE, frame_seconds);
            display_show(self->screen);
        }
        display_pace(self->screen);
    }
}

bool window_play_recording(playback *show, rtk_error *error) {
    const options *flags = show->flags;
    replay_viewer self = {.show = show, .speed = 1};
    if (!flags->project || folder_open(&self.files, flags->project, error))
        self.screen = display_open("retick replay", flags->window_width, flags->window_height, error);
    if (self.screen) self.painter = renderer_create(flags->project ? &self.files : NULL, error);
    if (self.painter) self.pen = overlay_create(error);
    bool is_good = self.pen != NULL;
    if (is_good) run(&self);
    if (is_good && flags->screenshot) {
        draw(&self, DISPLAY_PICTURE, LONGEST_FRAME_SECONDS);
        is_good = display_write_picture(self.screen, flags->screenshot, error);
    }
    free(self.shapes.items);
    overlay_destroy(self.pen);
    renderer_destroy(self.painter);
    display_close(self.screen);
    folder_close(&self.files);
    return is_good;
}

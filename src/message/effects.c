/* Effects: raised in a step that may run many times, and heard once. */
#include "message/effects.h"

#include "base/vector.h"
#include "world/history.h"

enum { MAX_EFFECTS = 8192 };
/* An impact that a correction moves by this much is still the same impact. */
static const float SAME_EFFECT_SECONDS = 0.05f;

void effects_free(effects *self) {
    if (self->world) array_free(&self->world->allocator, &self->list);
}

static rtk_tick slack_ticks(const rtk_world *world) {
    return (rtk_tick)float_max(1, SAME_EFFECT_SECONDS * (float)world->tick_rate);
}

static void announce(effects *self, effect *subject, rtk_event_type type) {
    const entity *source = subject->source_handle ? NULL : world_by_ref(self->world, subject->source);
    if (source) subject->source_handle = source->handle;
    (void)events_push(self->events, &(rtk_event){.type = type,
                                                 .tick = subject->tick,
                                                 .entity = subject->source_handle,
                                                 .text = subject->name,
                                                 .effect = subject->id,
                                                 .position = subject->position,
                                                 .strength = subject->strength});
}

static void start(effects *self, effect *subject) {
    if (subject->started) return;
    subject->started = true;
    subject->id = ++self->last_id;
    announce(self, subject, RTK_EVENT_EFFECT_START);
    if (subject->confirmed) announce(self, subject, RTK_EVENT_EFFECT_CONFIRM);
}

void effects_clear(effects *self) {
    for (uint32_t i = 0; i < self->list.count; i++)
        if (self->list.items[i].started && !self->list.items[i].confirmed)
            announce(self, &self->list.items[i], RTK_EVENT_EFFECT_CANCEL);
    self->list.count = 0;
    self->is_held = false;
}

void effects_hold(effects *self) { self->is_held = true; }

/* A source that lived too briefly to be sent is unknown here, and stands for any predicted spawn. */
static bool same_source(const rtk_world *world, entity_ref a, entity_ref b) {
    const entity *first = world_by_ref(world, a), *second = world_by_ref(world, b);
    if (a == b || (first && first == second)) return true;
    return a && b &&
           ((!first && ref_range_of(b) == RANGE_CLIENT_LOCAL) || (!second && ref_range_of(a) == RANGE_CLIENT_LOCAL));
}

static effect *nearest(effects *self, const effect *wanted, bool from_server) {
    effect *best = NULL;
    rtk_tick best_gap = slack_ticks(self->world) + 1;
    for (uint32_t i = 0; i < self->list.count; i++) {
        effect *known = &self->list.items[i];
        const rtk_tick gap = known->tick > wanted->tick ? known->tick - wanted->tick : wanted->tick - known->tick;
        if (gap >= best_gap || (from_server ? known->confirmed : known->claimed) ||
            strcmp(known->name, wanted->name) != 0 || !same_source(self->world, known->source, wanted->source))
            continue;
        best = known;
        best_gap = gap;
    }
    return best;
}

static rtk_result keep(effects *self, const effect *added) {
    if (self->list.count >= MAX_EFFECTS)
        return error_set(&self->world->error, RTK_LIMIT, "effect %s: more than %d effects are under way", added->name,
                         MAX_EFFECTS);
    return array_push(&self->world->allocator, &self->list, *added) ? RTK_OK
                                                                    : error_no_memory(&self->world->error, "an effect");
}

rtk_result effects_raise(effects *self, const char *name, rtk_entity source, rtk_vec3 position, float strength) {
    rtk_world *world = self->world;
    if (!name || !name[0] || strlen(name) > RTK_MAX_NAME)
        return error_set(&world->error, RTK_INVALID, "an effect needs a name of 1 to %d bytes", RTK_MAX_NAME);
    if (check_vector(name, "position", position, -GRID_MAX_POSITION, GRID_MAX_POSITION, &world->error) ||
        check_number(name, "strength", strength, -1e30f, 1e30f, &world->error))
        return RTK_INVALID;
    if (world->authority && world->replaying) return RTK_OK;

    /* The source may have been despawned a moment ago, as a projectile is on impact. */
    const entity *from = world_by_handle(world, source);
    const bool is_private = from && !from->networked && !from->from_scene;
    effect raised = {.source = from ? from->ref : 0,
                     .source_handle = from ? source : 0,
                     .tick = world->tick,
                     .position = position,
                     .strength = strength,
                     .claimed = true};
    raised.confirmed = world->authority || is_private || !world->in_tick || !world->predicts;
    memcpy(raised.name, name, strlen(name) + 1);

    effect *known = world->authority || !world->in_tick ? NULL : nearest(self, &raised, false);
    if (known) {
        known->claimed = true;
        if (!self->is_held) start(self, known);
        return RTK_OK;
    }
    const bool is_kept = world->authority ? !is_private : world->in_tick;
    if (is_kept && keep(self, &raised) != RTK_OK) return world->error.code;
    if (is_kept && self->is_held) return RTK_OK;
    start(self, is_kept ? &self->list.items[self->list.count - 1] : &raised);
    return RTK_OK;
}

void effect_write(const effect *self, byte_writer *out) {
    write_text(out, self->name);
    write_varint(out, self->source);
    write_varint(out, self->tick);
    write_vec3(out, self->position);
    write_f32(out, self->strength);
}

bool effects_read(effects *self, byte_reader *in) {
    effect heard = {.confirmed = true};
    read_text(in, heard.name, sizeof heard.name);
    heard.source = read_count(in, UINT32_MAX);
    heard.tick = read_varint(in);
    heard.position = read_vec3(in);
    heard.strength = read_f32(in);
    if (in->failed || !vec3_is_finite(heard.position) || !isfinite(heard.strength) ||
        ref_range_of(heard.source) > RANGE_SCENE)
        return false;
    effect *known = nearest(self, &heard, true);
    if (known) {
        known->confirmed = true;
        if (known->started) announce(self, known, RTK_EVENT_EFFECT_CONFIRM);
    } else if (keep(self, &heard) != RTK_OK && !self->is_held) {
        start(self, &heard);
    }
    return true;
}

void effects_begin_replay(effects *self) {
    const rtk_tick from = self->world->tick;
    for (uint32_t i = 0; !self->world->authority && i < self->list.count; i++) {
        effect *known = &self->list.items[i];
        if (known->tick > from) known->replayed = true;
        /* One just before the replay may turn out to belong inside it. */
        if (known->tick > from || (!known->confirmed && known->tick + slack_ticks(self->world) > from))
            known->claimed = false;
        if (known->tick <= from) known->replayed = false;
    }
}

/* False once it is over. */
static bool update(effects *self, effect *subject, rtk_tick shown, rtk_tick complete_tick) {
    const rtk_world *world = self->world;
    const rtk_tick last_chance = subject->tick + slack_ticks(world);
    if (subject->confirmed) {
        const entity *source = world_by_ref(world, subject->source);
        if (subject->tick <= shown || subject->tick > world->tick + world->history_ticks ||
            (source && source->control == CONTROL_PREDICTED))
            start(self, subject);
        return !subject->started ||
               (last_chance >= world_horizon(world) && subject->tick <= world->tick + world->history_ticks);
    }
    const bool undone = subject->replayed && !subject->claimed && last_chance <= world->tick;
    if (!undone && last_chance > complete_tick) {
        start(self, subject);
        return true;
    }
    if (subject->started) announce(self, subject, RTK_EVENT_EFFECT_CANCEL);
    return false;
}

void effects_update(effects *self, rtk_tick shown, rtk_tick complete_tick) {
    uint32_t kept = 0;
    self->is_held = false;
    for (uint32_t i = 0; i < self->list.count; i++)
        if (update(self, &self->list.items[i], shown, complete_tick)) self->list.items[kept++] = self->list.items[i];
    self->list.count = kept;
}

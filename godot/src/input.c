/* The player's input: the actions of Godot's input map, and the avatar's variables that are marked as input. */
#include "input.h"

#include "roster.h"
#include "variables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const float STRENGTH_STEP = 1.0F / 128;

static const char *strength_name(const action *each) {
    char *name = temporary(NAME_BYTES);
    shorten_name(format("%s strength", each->button), name);
    return name;
}

static const char *declare_action(session *game, const char *name) {
    if (!to_bool(CALL(singleton("InputMap"), "has_action", of_name(name))))
        return format("input_actions: the input map has no action \"%s\"; add it in the project's settings", name);
    action *added = APPEND(game->actions, game->action_count);
    keep(&added->name, of_name(name));
    shorten_name(name, added->button);
    rtk_field_def button, strength;
    rtk_field_def_init(&button, sizeof button, added->button, RTK_FIELD_BUTTON, 0);
    rtk_field_def_init(&strength, sizeof strength, strength_name(added), RTK_FIELD_FLOAT, 0);
    strength.precision = STRENGTH_STEP;
    strength.min = 0;
    strength.max = 1;
    rtk_error error;
    if (rtk_schema_declare(game->schema, NULL, &button, &error) == RTK_OK &&
        rtk_schema_declare(game->schema, NULL, &strength, &error) == RTK_OK)
        return NULL;
    return format("action \"%s\": %s. List in input_actions, once each, only those that ticks read", name,
                  error.message);
}

void input_declare(session *game, variant problems) {
    variant names = game->match->stored[INPUT_ACTIONS];
    const bool takes_all = count_of(names) == 0;
    if (takes_all) names = call(singleton("InputMap"), "get_actions");
    for (int64_t i = 0; i < count_of(names); i++) {
        const char *name = to_text(item(names, i));
        if (takes_all && strncmp(name, "ui_", 3) == 0) continue;
        const char *fault = declare_action(game, name);
        if (!fault) continue;
        CALL(problems, "append", of_text(fault));
        return;
    }
}

void input_settle(session *game) {
    for (action *each = game->actions; each < game->actions + game->action_count; each++) {
        each->button_offset = rtk_schema_find_field(game->schema, NULL, each->button)->offset;
        each->strength_offset = rtk_schema_find_field(game->schema, NULL, strength_name(each))->offset;
    }
    game->input_size = (uint32_t)rtk_schema_size(game->schema, RTK_INPUT);
    game->input = allocate(game->input_size);
    if (game->input_size) rtk_fields_init(game->schema, RTK_INPUT, game->input);
}

void input_free(session *game) {
    for (size_t i = 0; i < game->action_count; i++) keep(&game->actions[i].name, NIL);
    free(game->actions);
    free(game->input);
}

static void sample_avatar(session *game) {
    node *avatar = roster_find(game, rtk_avatar(game->world, rtk_local_client(game->peer, 0)));
    if (!avatar || !avatar->fit.layout) return;
    game->sampled = avatar->entity;
    if (type_of(avatar->own_input) != TYPE(NIL)) {
        const variant saved = of_type(TYPE(NIL), &avatar->own_input);
        keep(&avatar->own_input, NIL);
        variables_restore(of_node(avatar), saved);
    }
    const char *fault = variables_pack(game, avatar->fit.layout, of_node(avatar), true, game->input);
    if (fault) complain(avatar, fault);
}

void input_load(node *self) {
    session *game = self->session;
    if (!game->input_size) return;
    /* An avatar that came in this frame has values of its own too. */
    if (game->sampled != self->entity && self->entity == rtk_avatar(game->world, rtk_local_client(game->peer, 0)))
        sample_avatar(game);
    if (game->sampled != self->entity && self->object && type_of(self->own_input) == TYPE(NIL))
        keep(&self->own_input, variables_save(self, true));
    const uint8_t *input = rtk_input_of(game->world, self->entity);
    if (input) variables_unpack(game, self->fit.layout, of_node(self), true, input);
}

void input_restore(session *game) {
    const node *avatar = roster_find(game, game->sampled);
    game->sampled = 0;
    if (avatar) variables_unpack(game, avatar->fit.layout, of_node(avatar), true, game->input);
}

void input_sample(session *game) {
    if (!rtk_local_client(game->peer, 0) || !game->input_size) return;
    const variant devices = game->match->match.use_input_map ? singleton("Input") : NIL;
    for (const action *each = game->actions; each < game->actions + game->action_count; each++) {
        float strength = each->scripted;
        if (type_of(devices) != TYPE(NIL)) {
            const float held = (float)to_float(CALL(devices, "get_action_strength", each->name));
            /* A tap may begin and end between two frames. */
            const bool was_tapped = held == 0 && to_bool(CALL(devices, "is_action_just_pressed", each->name));
            strength = fmaxf(strength, was_tapped ? 1 : fminf(held, 1));
        }
        game->input[each->button_offset] = strength > 0;
        memcpy(game->input + each->strength_offset, &strength, sizeof strength);
    }
    sample_avatar(game);
    const rtk_result result = rtk_set_input(game->peer, 0, game->input);
    if (game->match) succeeded(game->match, result);
}

static action *find_action(const node *self, variant name) {
    if (!world_for(self, "an action")) return NULL;
    const session *game = self->session;
    for (action *each = game->actions; each < game->actions + game->action_count; each++)
        if (godot.variant_hash_compare(&each->name, &name)) return each;
    complain(self, format("the match has no action \"%s\"; add it to the input map, and to input_actions if that "
                          "isn't empty or the name starts with ui_",
                          to_text(name)));
    return NULL;
}

variant input_set_action(node *self, const variant *in) {
    action *found = find_action(self, in[0]);
    if (found) found->scripted = fminf(fmaxf((float)to_float(in[1]), 0), 1);
    return NIL;
}

static float strength_of(const node *self, variant name) {
    const action *found = find_action(self, name);
    const uint8_t *input = found ? rtk_input_of(world_of(self), self->entity) : NULL;
    float strength = 0;
    if (input) memcpy(&strength, input + found->strength_offset, sizeof strength);
    return strength;
}

static variant is_pressed(node *self, const variant *in) {
    const action *found = find_action(self, in[0]);
    const uint8_t *input = found ? rtk_input_of(world_of(self), self->entity) : NULL;
    return of_bool(input && input[found->button_offset]);
}

static variant is_just_pressed(node *self, const variant *in) {
    const action *found = find_action(self, in[0]);
    return of_bool(found && rtk_pressed(world_of(self), self->entity, found->button));
}

static variant is_just_released(node *self, const variant *in) {
    const action *found = find_action(self, in[0]);
    return of_bool(found && rtk_released(world_of(self), self->entity, found->button));
}

static float axis_of(const node *self, const variant *in) {
    return strength_of(self, in[1]) - strength_of(self, in[0]);
}
static variant get_strength(node *self, const variant *in) { return of_float((double)strength_of(self, in[0])); }
static variant get_axis(node *self, const variant *in) { return of_float((double)axis_of(self, in)); }

static variant get_vector(node *self, const variant *in) {
    const float x = axis_of(self, in), y = axis_of(self, in + 2);
    const float length = fmaxf(sqrtf(x * x + y * y), 1);
    return of_type(TYPE(VECTOR2), &(rtk_vec2){x / length, y / length});
}

static variant is_missing(node *self, const variant *in) {
    (void)in;
    return of_bool(world_of(self) && rtk_input_is_missing(world_of(self), self->entity));
}

#define ACTION(name)                                                                                                   \
    { #name, "StringName" }

const method INPUT_METHODS[] = {
    {"is_action_pressed", is_pressed, "bool", .arguments = {ACTION(action)},
     .help = "Whether this body's player holds the action in this tick. In a tick, use these methods in place of "
             "[Input]'s."},
    {"is_action_just_pressed", is_just_pressed, "bool", .arguments = {ACTION(action)},
     .help = "Whether the action went down in this tick. Each press counts once, however short."},
    {"is_action_just_released", is_just_released, "bool", .arguments = {ACTION(action)},
     .help = "Whether the action came up in this tick."},
    {"get_action_strength", get_strength, "float", .arguments = {ACTION(action)},
     .help = "From 0 to 1, in steps of 1/128."},
    {"get_axis", get_axis, "float", .arguments = {ACTION(negative), ACTION(positive)},
     .help = "The second strength less the first."},
    {"get_vector", get_vector, "Vector2",
     .arguments = {ACTION(negative_x), ACTION(positive_x), ACTION(negative_y), ACTION(positive_y)},
     .help = "Two axes, cut to length 1."},
    {"is_input_missing", is_missing, "bool",
     .help = "Whether this tick's input came late, so that a stand-in is used."},
    {0},
};

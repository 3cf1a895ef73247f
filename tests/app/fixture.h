/* A small project, and reading the program's report. */
#ifndef TESTS_APP_FIXTURE_H
#define TESTS_APP_FIXTURE_H

#include "support/program.h"

#include <jansson.h>

#include <stdio.h>
#include <string.h>

#define BALL_PROJECT "[project]\nplayer = \"Ball\"\n[input]\nmove = \"vec2\"\njump = \"button\"\n"
#define BALL_SCENE                                                                                                     \
    "[[entity]]\nname = \"Floor\"\nbody = \"static\"\nshape = { box = [400, 1, 400] }\nposition = [0, -0.5, 0]\n"      \
    "[prefab.Ball]\nbody = \"dynamic\"\nshape = { sphere = 0.5 }\nposition = [0, 0.5, 0]\n"

/* Writes the project `game`: a floor, a ball for each player, and this script. */
static inline void write_ball_game(const char *script) {
    scratch_write("game/project.toml", BALL_PROJECT);
    scratch_write("game/scene.toml", BALL_SCENE);
    scratch_write("game/main.lua", script);
}

/* The caller frees it with json_decref. */
static inline json_t *read_report(const char *name) {
    json_error_t error;
    json_t *report = json_load_file(name, JSON_REJECT_DUPLICATES, &error);
    if (!report) fail_msg("%s: %s", name, error.text);
    return report;
}

static inline json_t *member(const json_t *object, const char *key, json_type type) {
    json_t *value = json_object_get(object, key);
    if (!value || json_typeof(value) != type) fail_msg("the report lacks \"%s\", or it has the wrong type", key);
    return value;
}

static inline double number_in(const json_t *object, const char *key) {
    if (!json_is_number(json_object_get(object, key))) fail_msg("the report lacks the number \"%s\"", key);
    return json_number_value(json_object_get(object, key));
}

static inline const char *text_in(const json_t *object, const char *key) {
    return json_string_value(member(object, key, JSON_STRING));
}

static inline size_t client_count(const json_t *report) {
    return json_array_size(member(report, "clients", JSON_ARRAY));
}

static inline json_t *client_at(const json_t *report, size_t index) {
    assert_true(index < client_count(report));
    return json_array_get(json_object_get(report, "clients"), index);
}

/* The number that follows `label` in a program's output. */
static inline double number_after(const char *text, const char *label) {
    assert_contains(text, label);
    const char *start = strstr(text, label);
    assert_non_null(start);
    char *end;
    const double number = strtod(start + strlen(label), &end);
    assert_true(end != start + strlen(label));
    return number;
}

#endif

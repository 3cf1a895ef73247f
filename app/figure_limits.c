/* Reads the limits of --limit, and holds a report to them. */
#include "figure_limits.h"

#include "text.h"

#include <retick/picture.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Null when there is no such number. `holder` gets the object that it is in. */
static const json_t *find_figure(const json_t *client, const char *name, const json_t **holder) {
    const json_t *picture = json_object_get(client, "picture");
    const json_t *value = json_object_getn(picture, name, strcspn(name, ".")) ? picture : client;
    for (const char *key = name; key;) {
        const size_t length = strcspn(key, ".");
        *holder = value;
        value = json_object_getn(value, key, length);
        key = key[length] ? key + length + 1 : NULL;
    }
    return json_is_number(value) ? value : NULL;
}

static bool add_limit(figure_limits *self, const figure_limit *limit, const json_t *sample) {
    const json_t *holder;
    if (!find_figure(sample, limit->name, &holder)) return false;
    self->items[self->count++] = *limit;
    return true;
}

static bool add_for_each_group(figure_limits *self, const figure_limit *limit, const json_t *sample) {
    for (rtk_picture_group group = 0; group < RTK_PICTURE_GROUPS; group++) {
        figure_limit each = {.most = limit->most, .is_implied = true};
        (void)snprintf(each.name, sizeof each.name, "%.15s.%.47s", rtk_picture_group_name(group), limit->name);
        if (!add_limit(self, &each, sample)) return false;
    }
    return true;
}

static bool refuse_name(const char *name, rtk_error *error) {
    char flaws[128] = "";
    for (rtk_flaw flaw = 0; rtk_flaw_name(flaw); flaw++)
        text_append(flaws, sizeof flaws, "%s%s", flaw ? "|" : "", rtk_flaw_name(flaw));
    return fail(error,
                "--limit has no figure \"%s\"; use [avatar.|players.|bodies.]%s, then .p99, .max or .pct; or a number "
                "of a client's in the report, such as full_sets or correction_p99_m",
                name, flaws);
}

static bool read_limit(figure_limits *self, const char *text, size_t length, const json_t *sample, rtk_error *error) {
    figure_limit limit = {0};
    const size_t name_length = strcspn(text, "=,");
    char *end = NULL;
    if (text[name_length] == '=') limit.most = strtod(text + name_length + 1, &end);
    if (end != text + length || length == name_length + 1 || !isfinite(limit.most) || limit.most < 0)
        return fail(error,
                    "--limit has \"%.*s\"; write a name and the most that it may be, as players.off_path.p99=0.2",
                    length < 64 ? (int)length : 64, text);
    (void)snprintf(limit.name, sizeof limit.name, "%.*s", name_length < 64 ? (int)name_length : 64, text);
    return add_limit(self, &limit, sample) || add_for_each_group(self, &limit, sample) ||
           refuse_name(limit.name, error);
}

bool figure_limits_read(figure_limits *self, const options *flags, const json_t *sample, rtk_error *error) {
    size_t given = 0;
    for (size_t i = 0; i < flags->limits.count; i++) {
        for (const char *text = flags->limits.items[i]; text;) {
            const size_t length = strcspn(text, ",");
            if (++given > MOST_LIMITS) return fail(error, "--limit has too many limits; give at most %d", MOST_LIMITS);
            if (!read_limit(self, text, length, sample, error)) return false;
            text = text[length] ? text + length + 1 : NULL;
        }
    }
    return true;
}

/* A figure of no frames is 0, and would pass any limit. */
static bool was_measured(const figure_limit *self, const json_t *client, const json_t *holder) {
    const json_t *frames = json_object_get(self->is_implied ? json_object_get(client, "picture") : holder, "frames");
    return json_number_value(frames ? frames : json_object_get(client, "seconds")) > 0;
}

bool figure_limit_holds(const figure_limit *self, const json_t *clients, rtk_error *error) {
    const json_t *worst_client = NULL;
    double worst = 0;
    for (size_t i = 0; i < json_array_size(clients); i++) {
        const json_t *client = json_array_get(clients, i), *holder;
        const json_t *figure = find_figure(client, self->name, &holder);
        if (!figure || !was_measured(self, client, holder)) continue;
        if (worst_client && json_number_value(figure) <= worst) continue;
        worst = json_number_value(figure);
        worst_client = client;
    }
    if (!worst_client)
        return fail(error,
                    "%s has a limit, but was never measured: figures start 2 s after connecting, and count only "
                    "what moves",
                    self->name);
    return worst <= self->most || fail(error, "%s is %.4g on client %.0f, over its limit of %g", self->name, worst,
                                       json_number_value(json_object_get(worst_client, "id")), self->most);
}

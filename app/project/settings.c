/* Reads the settings of project.toml by the rows of the program's table and of the library's defs. */
#include "project/settings.h"

#include "log.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* A key of the file: its row, and where the def that the row describes lies in `settings`. */
typedef struct setting_key {
    const char *section;
    const rtk_option *row;
    size_t def_offset;
} setting_key;

enum { MAX_KEYS = 256 };

typedef struct key_list {
    setting_key items[MAX_KEYS];
    size_t count;
} key_list;

/* The last two are the schema's. */
static const char *const SECTIONS[] = {"project", "network", "physics", "prediction", "forecast",
                                       "easing",  "limits",  "input",   "component"};

/* In the order of SECTIONS. */
static void list_keys(key_list *keys) {
    /* A table with no section here has one in each row. */
    const setting_key tables[] = {{NULL, PROGRAM_OPTIONS, 0},
                                  {NULL, rtk_def_table(RTK_DEF_PEER)->rows, offsetof(settings, peer)},
                                  {"forecast", rtk_def_table(RTK_DEF_FORECAST)->rows, offsetof(settings, forecast)},
                                  {"easing", rtk_def_table(RTK_DEF_EASING)->rows, offsetof(settings, easing)}};
    keys->count = 0;
    for (size_t i = 0; i < COUNT_OF(SECTIONS); i++)
        for (const setting_key *table = tables; table < tables + COUNT_OF(tables); table++)
            for (const rtk_option *row = table->row; row->name && keys->count < MAX_KEYS; row++)
                if (!(row->flags & RTK_OPTION_NO_KEY) &&
                    strcmp(table->section ? table->section : row->section, SECTIONS[i]) == 0)
                    keys->items[keys->count++] = (setting_key){SECTIONS[i], row, table->def_offset};
}

static bool has_transport(const transport_list *list, size_t kind) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->kinds[i] == kind) return true;
    return false;
}

static void add_transport(transport_list *list, size_t kind) {
    list->is_given = true;
    if (!has_transport(list, kind)) list->kinds[list->count++] = (transport_kind)kind;
}

static bool read_transports(const place *at, const rtk_value *value, transport_list *list) {
    const bool several = value->type == RTK_VALUE_LIST && value->count > 0;
    list->count = 0;
    for (uint32_t i = 0; i < (several ? value->count : 1); i++) {
        rtk_value item = several ? value->items[i] : *value;
        item.key = value->key;
        transport_kind kind;
        if (!place_read(at, &item, &(rtk_option){.type = RTK_OPTION_CHOICE, .choices = TRANSPORT_NAMES}, &kind))
            return false;
        add_transport(list, kind);
    }
    return true;
}

/* The key of that section, or else one of that name in another. */
static const setting_key *find_key(const key_list *keys, const char *section, const char *name) {
    const setting_key *elsewhere = NULL;
    for (const setting_key *key = keys->items; key < keys->items + keys->count; key++) {
        if (strcmp(key->row->name, name) != 0) continue;
        if (strcmp(key->section, section) == 0) return key;
        if (!elsewhere) elsewhere = key;
    }
    return elsewhere;
}

static bool refuse_misplaced(const place *at, const rtk_value *value, const setting_key *key) {
    return place_fail(at, value, "%s is in the wrong section; move it under [%s]", value->key, key->section);
}

static bool read_section(settings *self, const key_list *keys, const place *file, const rtk_value *section) {
    const char *names[MAX_KEYS];
    size_t count = 0;
    for (size_t i = 0; i < keys->count; i++)
        if (strcmp(keys->items[i].section, section->key) == 0) names[count++] = keys->items[i].row->name;
    if (count == 0) return true;
    if (!value_is_table(file, section)) return false;

    const place at = place_within(file, "[%s] ", section->key);
    for (uint32_t i = 0; i < section->count; i++) {
        const rtk_value *value = &section->items[i];
        const setting_key *key = find_key(keys, section->key, value->key);
        if (!key) return place_unknown(&at, value, names, count);
        if (strcmp(key->section, section->key) != 0) return refuse_misplaced(&at, value, key);
        if (key->row->type == RTK_OPTION_SPECIAL ? !read_transports(&at, value, &self->transports)
                                                 : !place_read(&at, value, key->row, (char *)self + key->def_offset))
            return false;
    }
    return true;
}

/* The library has these rules too, but can't name the line. */
static bool check_together(settings *self, const place *file, const rtk_value *root) {
    rtk_peer_def *peer = &self->peer;
    if (peer->send_rate > peer->tick_rate)
        return place_fail(file, rtk_value_find(rtk_value_find(root, "network"), "send_rate"),
                          "[network] send_rate is %u, above the tick rate; use 1 to %u, or 0 for half of it",
                          peer->send_rate, peer->tick_rate);
    if (peer->release_distance >= peer->predict_distance) return true;
    const rtk_value *release = rtk_value_find(rtk_value_find(root, "prediction"), "release_distance");
    if (release)
        return place_fail(file, release, "[prediction] release_distance is %g, below predict_distance; use %g or more",
                          release->number, (double)peer->predict_distance);
    const double most = rtk_option_find(rtk_def_table(RTK_DEF_PEER)->rows, "release_distance")->high;
    peer->release_distance = fminf(peer->predict_distance * 1.5f, (float)most);
    return true;
}

static void set_defaults(settings *self) {
    *self = (settings){.transports = {.kinds = {TRANSPORT_UDP}, .count = 1}};
    rtk_peer_def_init(&self->peer, sizeof self->peer);
    rtk_jolt_def_init(&self->physics, sizeof self->physics);
    rtk_script_def_init(&self->script, sizeof self->script);
    rtk_forecast_def_init(&self->forecast, sizeof self->forecast);
    rtk_easing_init(&self->easing, sizeof self->easing);
    self->easing.position = self->easing.rotation = self->easing.scale = RTK_EASE_INTERPOLATE;
    rtk_options_init(PROGRAM_OPTIONS, self);
}

/* An entity takes three body ids, and keeps them for a while after its despawn. */
static void fit_bodies_to_entities(settings *self) {
    enum { IDS_AN_ENTITY = 3, MOST_BODIES = 1 << 22 };
    const uint32_t wanted = 2 * IDS_AN_ENTITY * self->peer.max_entities;
    if (wanted > self->physics.max_bodies) self->physics.max_bodies = wanted < MOST_BODIES ? wanted : MOST_BODIES;
}

bool settings_read(settings *self, const place *file, const rtk_value *root) {
    set_defaults(self);
    key_list keys;
    list_keys(&keys);
    for (uint32_t i = 0; i < root->count; i++) {
        const rtk_value *value = &root->items[i];
        const setting_key *stray = find_key(&keys, "", value->key);
        if (stray) return refuse_misplaced(file, value, stray);
        if (strcmp(value->key, "entity") == 0 || strcmp(value->key, "prefab") == 0)
            return place_fail(file, value, "%s is in the wrong file; move it to scene.toml", value->key);
    }
    if (!value_has_only(file, root, SECTIONS, COUNT_OF(SECTIONS))) return false;
    for (uint32_t i = 0; i < root->count; i++)
        if (!read_section(self, &keys, file, &root->items[i])) return false;
    fit_bodies_to_entities(self);
    return check_together(self, file, root);
}

static bool override_transports(transport_list *list, const char *names, rtk_error *error) {
    list->count = 0;
    for (const char *name = names;; name++) {
        const size_t length = strcspn(name, ",");
        size_t kind = 0;
        while (kind < TRANSPORT_KINDS &&
               (strlen(TRANSPORT_NAMES[kind]) != length || strncasecmp(name, TRANSPORT_NAMES[kind], length) != 0))
            kind++;
        if (kind == TRANSPORT_KINDS)
            return fail(error, "--transport is \"%s\"; use udp, websocket or webtransport, with commas between", names);
        add_transport(list, kind);
        name += length;
        if (!*name) return true;
    }
}

bool settings_override(settings *self, const options *flags, rtk_error *error) {
    rtk_peer_def *peer = &self->peer;
    if (flags->address) self->address = flags->address;
    if (flags->port) self->port = flags->port == PORT_ANY ? 0 : (uint32_t)flags->port;
    if (flags->tick_rate) peer->tick_rate = (uint32_t)flags->tick_rate;
    if (flags->max_clients) peer->max_clients = (uint32_t)flags->max_clients;
    peer->check_rollback |= flags->check_rollback;
    peer->log_rollbacks |= flags->log_rollbacks;
    if (peer->send_rate > peer->tick_rate) {
        log_print("", RTK_LOG_WARNING, "send_rate %u is lowered to --tick-rate %u", peer->send_rate, peer->tick_rate);
        peer->send_rate = peer->tick_rate;
    }
    if (flags->transport && !override_transports(&self->transports, flags->transport, error)) return false;
    self->browser.public_webtransport_port = (uint16_t)flags->public_webtransport_port;
    const bool takes_all = self->browser.serves_game && !self->transports.is_given;
    if (flags->public_webtransport_port && !takes_all && !has_transport(&self->transports, TRANSPORT_WEBTRANSPORT))
        return fail(error, "--mapped-webtransport needs that transport; add --transport udp,websocket,webtransport");
    const bool dials_websocket = !flags->server && !flags->host && self->transports.kinds[0] == TRANSPORT_WEBSOCKET;
    if (dials_websocket && !flags->port && self->browser.websocket_port) self->port = self->browser.websocket_port;
    return true;
}

static void describe_value(const settings *self, const rtk_option *row, const void *def, char *text, size_t capacity) {
    const uint32_t numbers = rtk_option_count(row, def);
    if (row->type == RTK_OPTION_SPECIAL) {
        for (uint32_t i = 0; i < self->transports.count; i++)
            text_append(text, capacity, "%s%s", i ? ", " : "", TRANSPORT_NAMES[self->transports.kinds[i]]);
    } else if (row->type == RTK_OPTION_TEXT && row->max_length) {
        for (uint32_t i = 0; i < self->browser.origin_count; i++)
            text_append(text, capacity, "%s%s", i ? ", " : "", self->browser.origins[i]);
    } else if (row->type == RTK_OPTION_TEXT || row->type == RTK_OPTION_CHOICE) {
        const char *word = rtk_option_text(row, def);
        text_append(text, capacity, "%s", word ? word : "");
    } else if (row->type == RTK_OPTION_BOOL) {
        text_append(text, capacity, "%s", rtk_option_get(row, def, 0) != 0 ? "true" : "false");
    } else if (row->type == RTK_OPTION_UINT64) {
        text_append(text, capacity, "%llu",
                    (unsigned long long)*(const uint64_t *)(const void *)((const char *)def + row->offset));
    } else if (numbers == 1) {
        text_append(text, capacity, "%.*g", row->type == RTK_OPTION_FLOAT ? 6 : 10, rtk_option_get(row, def, 0));
    } else {
        for (uint32_t i = 0; i < numbers; i++)
            text_append(text, capacity, "%s%g", i ? ", " : "[", rtk_option_get(row, def, i));
        text_append(text, capacity, "]");
    }
}

bool settings_describe(const settings *self, size_t index, setting_line *line) {
    key_list keys;
    list_keys(&keys);
    if (index >= keys.count) return false;
    const setting_key *key = &keys.items[index];
    *line = (setting_line){.section = key->section, .name = key->row->name};
    describe_value(self, key->row, (const char *)self + key->def_offset, line->value, sizeof line->value);
    return true;
}

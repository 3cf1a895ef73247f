/* The settings of project.toml, as one table of keys. */
#include "project/settings.h"

#include "log.h"
#include "project/folder.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

const char *const TRANSPORT_NAMES[TRANSPORT_KINDS] = {"udp", "websocket", "webtransport"};

static const char *const EASE_MODES[] = {"off", "interpolate", "extrapolate", "hermite"};

static const char *const CORRECTIONS[] = {"velocity", "spring_damping", "pose"};
static const char *const GRAVITY_MODES[] = {"apply", "none", "auto"};

typedef enum key_kind {
    BOOL,
    UINT32,
    UINT64,
    FLOAT,
    VEC3,
    TEXT,
    EASE_MODE,
    CORRECTION,
    GRAVITY_MODE,
    TRANSPORTS,
    ORIGINS
} key_kind;

typedef struct setting_key {
    const char *section, *name;
    key_kind kind;
    size_t offset;
    double low, high;
} setting_key;

#define AT(member) offsetof(settings, member)
/* A field of rtk_peer_def has the same name in the file. */
#define PEER(section, field, kind, low, high)                                                                          \
    { section, #field, kind, AT(peer.field), low, high }
#define KNOB(field, high)                                                                                              \
    { "forecast", #field, FLOAT, AT(forecast.field), 0, high }

static const setting_key KEYS[] = {
    {"project", "name", TEXT, AT(name), 0, 0},
    PEER("project", player, TEXT, 0, 0),
    PEER("project", game_id, TEXT, 0, 0),
    PEER("project", seed, UINT64, 0, 0x1p53),

    {"network", "server_addr", TEXT, AT(address), 0, 0},
    {"network", "port", UINT32, AT(port), 1, UINT16_MAX},
    {"network", "transport", TRANSPORTS, AT(transports), 0, 0},
    {"network", "websocket_port", UINT32, AT(browser.websocket_port), 1, UINT16_MAX},
    {"network", "webtransport_port", UINT32, AT(browser.webtransport_port), 1, UINT16_MAX},
    {"network", "certificate", TEXT, AT(browser.certificate), 0, 0},
    {"network", "private_key", TEXT, AT(browser.private_key), 0, 0},
    {"network", "tls", BOOL, AT(browser.tls), 0, 0},
    {"network", "allowed_origins", ORIGINS, AT(browser), 0, 0},
    {"network", "page_folder", TEXT, AT(browser.page_folder), 0, 0},
    {"network", "key_file", TEXT, AT(key_file), 0, 0},
    {"network", "server_key", TEXT, AT(server_key), 0, 0},
    {"network", "issuer_key", TEXT, AT(issuer_key), 0, 0},
    PEER("network", tick_rate, UINT32, 1, 1000),
    PEER("network", send_rate, UINT32, 1, 1000),
    PEER("network", max_clients, UINT32, 1, 1024),
    PEER("network", max_kbps, UINT32, 0, 1e7),
    PEER("network", position_step, FLOAT, 0x1p-16, 10),
    PEER("network", rotation_error_deg, FLOAT, 0.01, 45),
    PEER("network", interest_radius, FLOAT, 0, 1e6),
    PEER("network", interest_margin, FLOAT, 0, 10),
    PEER("network", input_hold_seconds, FLOAT, 0, 60),
    PEER("network", max_rewind_seconds, FLOAT, 0, 2),
    PEER("network", timeout_seconds, FLOAT, 0.1, 3600),
    PEER("network", first_tick, UINT64, 0, 0x1p53),

    PEER("physics", gravity, VEC3, -1000, 1000),
    PEER("physics", sleep_speed, FLOAT, 0, 100),
    PEER("physics", sleep_seconds, FLOAT, 0, 60),

    PEER("prediction", predicts, BOOL, 0, 0),
    PEER("prediction", max_predicted, UINT32, 1, 1024),
    PEER("prediction", predict_distance, FLOAT, 0, 1000),
    PEER("prediction", release_distance, FLOAT, 0, 1000),
    PEER("prediction", input_delay_ticks, UINT32, 0, 60),
    PEER("prediction", position_tolerance, FLOAT, 0, 1000),
    PEER("prediction", rotation_tolerance, FLOAT, 0, 1000),
    PEER("prediction", correction_half_life, FLOAT, 0, 10),
    PEER("prediction", snap_distance, FLOAT, 0, 1e6),
    PEER("prediction", view_blend_seconds, FLOAT, 0, 10),
    PEER("prediction", history_seconds, FLOAT, 0.25, 10),
    PEER("prediction", max_replay_work, UINT32, 1, 1e9),
    PEER("prediction", log_rollbacks, BOOL, 0, 0),
    PEER("prediction", check_rollback, BOOL, 0, 0),

    {"forecast", "correction", CORRECTION, AT(forecast.correction), 0, 0},
    {"forecast", "gravity", GRAVITY_MODE, AT(forecast.gravity), 0, 0},
    KNOB(gain, 1000),
    KNOB(spring, 1e6),
    KNOB(damping, 2000),
    KNOB(pose_rate, 1000),
    KNOB(max_extrapolation_time, 5),
    KNOB(impact_speed, 1e5),
    KNOB(impact_start_correction_time, 10),
    KNOB(impact_correction_time_complete, 10),
    KNOB(ignored_distance, 100),
    KNOB(ignored_angle, 4),
    KNOB(stuck_distance, 1e6),
    KNOB(stuck_time, 3600),

    {"easing", "position", EASE_MODE, AT(easing.position), 0, 0},
    {"easing", "rotation", EASE_MODE, AT(easing.rotation), 0, 0},
    {"easing", "scale", EASE_MODE, AT(easing.scale), 0, 0},

    PEER("limits", max_entities, UINT32, 1, 1 << 20),
    PEER("limits", max_ticks_per_frame, UINT32, 1, 1e4),
    PEER("limits", max_message_bytes, UINT32, 1, 1 << 27),
    PEER("limits", max_backlog_bytes, UINT32, 65536, 1 << 28),
    PEER("limits", max_messages_per_second, UINT32, 16, 1e9),
    PEER("limits", max_events, UINT32, 16, 1 << 24),
    {"limits", "max_contacts", UINT32, AT(physics.max_contacts), 16, 1 << 21},
    {"limits", "max_file_bytes", UINT64, AT(max_file_bytes), 1, 0x1p32},
    {"limits", "max_message_depth", UINT32, AT(script.max_depth), 1, 128},
    {"limits", "max_script_instructions", UINT64, AT(script.max_instructions), 1000, 0x1p53},
    {"limits", "max_script_bytes", UINT64, AT(max_script_bytes), 1 << 20, 0x1p40},
};

/* The last two are the schema's. */
static const char *const SECTIONS[] = {"project", "network", "physics", "prediction", "forecast",
                                       "easing",  "limits",  "input",   "component"};

static bool read_origins(const place *at, const rtk_value *value, browser_settings *browser) {
    if (value->type != RTK_VALUE_LIST || value->count > MAX_ORIGINS)
        return place_refuse(at, value, "a list of at most 32, such as [\"https://example.com\"]");
    for (uint32_t i = 0; i < value->count; i++) {
        rtk_value item = value->items[i];
        item.key = value->key;
        if (!value_text(at, &item, &browser->origins[browser->origin_count++])) return false;
    }
    return true;
}

static bool has_transport(const transport_list *list, size_t kind) {
    for (uint32_t i = 0; i < list->count; i++)
        if (list->kinds[i] == kind) return true;
    return false;
}

static void add_transport(transport_list *list, size_t kind) {
    if (!has_transport(list, kind)) list->kinds[list->count++] = (transport_kind)kind;
}

static bool read_transports(const place *at, const rtk_value *value, transport_list *list) {
    const bool several = value->type == RTK_VALUE_LIST && value->count > 0;
    list->count = 0;
    for (uint32_t i = 0; i < (several ? value->count : 1); i++) {
        rtk_value item = several ? value->items[i] : *value;
        item.key = value->key;
        size_t kind;
        if (!value_choice(at, &item, TRANSPORT_NAMES, TRANSPORT_KINDS, &kind)) return false;
        add_transport(list, kind);
    }
    return true;
}

static bool read_ease_mode(const place *at, const rtk_value *value, rtk_ease_mode *mode) {
    size_t index;
    if (!value_choice(at, value, EASE_MODES, COUNT_OF(EASE_MODES), &index)) return false;
    *mode = (rtk_ease_mode)(RTK_EASE_OFF + index);
    return true;
}

/* Into an enum whose 0 is "unset". */
static bool read_mode(const place *at, const rtk_value *value, const char *const *names, size_t count, uint32_t *mode) {
    size_t index;
    if (!value_choice(at, value, names, count, &index)) return false;
    *mode = (uint32_t)index + 1;
    return true;
}

static bool read_key(settings *self, const place *at, const setting_key *key, const rtk_value *value) {
    void *field = (char *)self + key->offset;
    double number;
    switch (key->kind) {
    case BOOL: return value_bool(at, value, field);
    case TEXT: return value_text(at, value, field);
    case VEC3: return value_vec3(at, value, key->low, key->high, field);
    case EASE_MODE: return read_ease_mode(at, value, field);
    case CORRECTION: return read_mode(at, value, CORRECTIONS, COUNT_OF(CORRECTIONS), field);
    case GRAVITY_MODE: return read_mode(at, value, GRAVITY_MODES, COUNT_OF(GRAVITY_MODES), field);
    case TRANSPORTS: return read_transports(at, value, field);
    case ORIGINS: return read_origins(at, value, field);
    case FLOAT:
        if (!value_number(at, value, key->low, key->high, &number)) return false;
        *(float *)field = (float)number;
        return true;
    case UINT32:
        if (!value_whole(at, value, key->low, key->high, &number)) return false;
        *(uint32_t *)field = (uint32_t)number;
        return true;
    case UINT64:
        if (!value_whole(at, value, key->low, key->high, &number)) return false;
        *(uint64_t *)field = (uint64_t)number;
        return true;
    }
    return false;
}

/* The key of that section, or else one of that name in another. */
static const setting_key *find_key(const char *section, const char *name) {
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (strcmp(KEYS[i].name, name) == 0 && strcmp(KEYS[i].section, section) == 0) return &KEYS[i];
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (strcmp(KEYS[i].name, name) == 0) return &KEYS[i];
    return NULL;
}

static bool refuse_misplaced(const place *at, const rtk_value *value, const setting_key *key) {
    return place_fail(at, value, "%s is in the wrong section; move it under [%s]", key->name, key->section);
}

static bool read_section(settings *self, const place *file, const rtk_value *section) {
    const char *names[COUNT_OF(KEYS)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (strcmp(KEYS[i].section, section->key) == 0) names[count++] = KEYS[i].name;
    if (count == 0) return true;
    if (!value_is_table(file, section)) return false;

    const place at = place_within(file, "[%s] ", section->key);
    for (uint32_t i = 0; i < section->count; i++) {
        const rtk_value *value = &section->items[i];
        const setting_key *key = find_key(section->key, value->key);
        if (!key) return place_unknown(&at, value, names, count);
        if (strcmp(key->section, section->key) != 0) return refuse_misplaced(&at, value, key);
        if (!read_key(self, &at, key, value)) return false;
    }
    return true;
}

static bool check_together(settings *self, const place *file, const rtk_value *root) {
    rtk_peer_def *peer = &self->peer;
    if (peer->send_rate > peer->tick_rate)
        return place_fail(file, value_find(value_find(root, "network"), "send_rate"),
                          "[network] send_rate is %u, above the tick rate; use 1 to %u", peer->send_rate,
                          peer->tick_rate);
    if (peer->max_kbps > 0 && peer->max_kbps < 16)
        return place_refuse(&(place){file->file, "[network] ", file->error},
                            value_find(value_find(root, "network"), "max_kbps"), "16 or more, or 0 for no cap");
    if (peer->release_distance >= peer->predict_distance) return true;
    const rtk_value *release = value_find(value_find(root, "prediction"), "release_distance");
    if (release)
        return place_fail(file, release, "[prediction] release_distance is %g, below predict_distance; use %g or more",
                          release->number, (double)peer->predict_distance);
    peer->release_distance = peer->predict_distance * 1.5f;
    return true;
}

static void set_defaults(settings *self) {
    *self = (settings){.name = "Retick", .transports = {{TRANSPORT_UDP}, 1}, .max_file_bytes = DEFAULT_MAX_FILE_BYTES};
    rtk_peer_def_init(&self->peer, sizeof self->peer);
    rtk_jolt_def_init(&self->physics, sizeof self->physics);
    rtk_script_def_init(&self->script, sizeof self->script);
    rtk_forecast_def_init(&self->forecast, sizeof self->forecast);
    rtk_easing_init(&self->easing, sizeof self->easing);
    self->address = self->script.address;
    self->port = self->script.port;
    self->max_script_bytes = self->script.max_bytes;
}

/* An entity takes three body ids, and keeps them for a while after its despawn. */
static void fit_bodies_to_entities(settings *self) {
    enum { IDS_AN_ENTITY = 3, MOST_BODIES = 1 << 22 };
    const uint32_t wanted = 2 * IDS_AN_ENTITY * self->peer.max_entities;
    if (wanted > self->physics.max_bodies) self->physics.max_bodies = wanted < MOST_BODIES ? wanted : MOST_BODIES;
}

bool settings_read(settings *self, const place *file, const rtk_value *root) {
    set_defaults(self);
    for (uint32_t i = 0; i < root->count; i++) {
        const rtk_value *value = &root->items[i];
        const setting_key *stray = find_key("", value->key);
        if (stray) return refuse_misplaced(file, value, stray);
        if (strcmp(value->key, "entity") == 0 || strcmp(value->key, "prefab") == 0)
            return place_fail(file, value, "%s is in the wrong file; move it to scene.toml", value->key);
    }
    if (!value_has_only(file, root, SECTIONS, COUNT_OF(SECTIONS))) return false;
    for (uint32_t i = 0; i < root->count; i++)
        if (!read_section(self, file, &root->items[i])) return false;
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
    if (flags->public_webtransport_port && !has_transport(&self->transports, TRANSPORT_WEBTRANSPORT))
        return fail(error, "--mapped-webtransport needs that transport; add --transport udp,websocket,webtransport");
    const bool dials_websocket = !flags->server && !flags->host && self->transports.kinds[0] == TRANSPORT_WEBSOCKET;
    if (dials_websocket && !flags->port && self->browser.websocket_port) self->port = self->browser.websocket_port;
    return true;
}

static void describe_transports(const transport_list *list, char *text, size_t capacity) {
    for (uint32_t i = 0; i < list->count; i++)
        (void)snprintf(text + strlen(text), capacity - strlen(text), "%s%s", i ? ", " : "",
                       TRANSPORT_NAMES[list->kinds[i]]);
}

static void describe_origins(const browser_settings *browser, char *text, size_t capacity) {
    for (uint32_t i = 0; i < browser->origin_count; i++)
        (void)snprintf(text + strlen(text), capacity - strlen(text), "%s%s", i ? ", " : "", browser->origins[i]);
}

static const char *mode_name(const char *const *names, const uint32_t *mode) { return *mode ? names[*mode - 1] : NULL; }

bool settings_describe(const settings *self, size_t index, setting_line *line) {
    if (index >= COUNT_OF(KEYS)) return false;
    const setting_key *key = &KEYS[index];
    const void *field = (const char *)self + key->offset;
    const float *numbers = field;
    const char *word = NULL;
    *line = (setting_line){.section = key->section, .name = key->name};
    char *text = line->value;
    const size_t capacity = sizeof line->value;
    switch (key->kind) {
    case BOOL: word = *(const bool *)field ? "true" : "false"; break;
    case TEXT: word = *(const char *const *)field; break;
    case EASE_MODE: {
        const rtk_ease_mode mode = *(const rtk_ease_mode *)field;
        word = EASE_MODES[(mode == RTK_EASE_DEFAULT ? RTK_EASE_INTERPOLATE : mode) - RTK_EASE_OFF];
        break;
    }
    case CORRECTION: word = mode_name(CORRECTIONS, field); break;
    case GRAVITY_MODE: word = mode_name(GRAVITY_MODES, field); break;
    case ORIGINS: describe_origins(field, text, capacity); break;
    case TRANSPORTS: describe_transports(field, text, capacity); break;
    case UINT32: (void)snprintf(text, capacity, "%" PRIu32, *(const uint32_t *)field); break;
    case UINT64: (void)snprintf(text, capacity, "%" PRIu64, *(const uint64_t *)field); break;
    case FLOAT: (void)snprintf(text, capacity, "%g", (double)numbers[0]); break;
    case VEC3:
        (void)snprintf(text, capacity, "[%g, %g, %g]", (double)numbers[0], (double)numbers[1], (double)numbers[2]);
        break;
    }
    if (word) (void)snprintf(text, capacity, "%s", word);
    return true;
}

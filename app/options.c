/* The command line: one table of commands and one of flags, which drive both the parser and the help. */
#include "options.h"

#include "base/nearest.h"
#include "text.h"

#include <retick/sim.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    command command;
    const char *name, *usage, *help;
} COMMANDS[] = {
    {COMMAND_PLAY, "", "[PROJECT] [--server | --host] [options]", "with neither flag, a client"},
    {COMMAND_SIM, "sim", "sim PROJECT [options]", "a server and bots in one process, on virtual time"},
    {COMMAND_NEW, "new", "new DIR", "starts a project with a small game"},
    {COMMAND_EXPORT, "export", "export PROJECT DIR [options]", "writes a site from which browsers play the game"},
    {COMMAND_REPLAY, "replay", "replay FILE [options]", "plays what --record wrote"},
    {COMMAND_KEYGEN, "keygen", "keygen FILE [--issuer] [--show]", "writes a secret key, and prints its public key"},
    {COMMAND_TOKEN, "token", "token [options]", "prints a connect token"},
};

/* Stored as bool, const char *, option_texts, double, uint64_t and uint64_t. */
typedef enum flag_kind { FLAG_SWITCH, FLAG_TEXT, FLAG_TEXTS, FLAG_NUMBER, FLAG_WHOLE, FLAG_PORT } flag_kind;

typedef struct flag {
    const char *name, *value_name;
    unsigned commands;
    flag_kind kind;
    size_t offset;
    double low, high;
    const char *help;
} flag;

enum {
    PLAY = COMMAND_PLAY,
    SIM = COMMAND_SIM,
    BOTH = PLAY | SIM,
    KEYGEN = COMMAND_KEYGEN,
    TOKEN = COMMAND_TOKEN,
    REPLAY = COMMAND_REPLAY,
    EXPORT = COMMAND_EXPORT,
    ALL = 0xff
};
#define AT(member) offsetof(options, member)

static const flag FLAGS[] = {
    {"--server", "", PLAY, FLAG_SWITCH, AT(server), 0, 0, "run a dedicated server"},
    {"--host", "", PLAY, FLAG_SWITCH, AT(host), 0, 0, "run a server with a local player"},
    {"--connect", "", BOTH, FLAG_SWITCH, AT(connect), 0, 0, "connect at once, without waiting for the script to ask"},
    {"--headless", "", BOTH | REPLAY, FLAG_SWITCH, AT(headless), 0, 0, "open no window"},
    {"--bot", "", BOTH, FLAG_SWITCH, AT(bot), 0, 0, "make is_bot() true; implies --headless and --connect"},
    {"--watch", "", PLAY, FLAG_SWITCH, AT(watch), 0, 0, "reload scripts when they are saved, and send them to clients"},
    {"--addr", "HOST", BOTH, FLAG_TEXT, AT(address), 0, 0, "where the server listens, and clients connect"},
    {"--port", "N", BOTH, FLAG_PORT, AT(port), 1, UINT16_MAX, "the server's port; `any` lets a server pick a free one"},
    {"--transport", "NAMES", BOTH, FLAG_TEXT, AT(transport), 0, 0, "a transport, or for a server several, with commas"},
    {"--tick-rate", "N", BOTH | EXPORT, FLAG_WHOLE, AT(tick_rate), 1, 1000, "ticks a second"},
    {"--max-clients", "N", BOTH, FLAG_WHOLE, AT(max_clients), 1, 1024, "how many players the server takes"},
    {"--workers", "N", BOTH, FLAG_WHOLE, AT(workers), 1, RTK_MAX_WORKERS,
     "threads that share a tick; on a server, one for each core, up to 4"},
    {"--seconds", "N", BOTH | REPLAY, FLAG_NUMBER, AT(seconds), 0, 1e9,
     "stop cleanly after this long; in sim, 10 by default"},
    {"--rtt", "MS", BOTH, FLAG_NUMBER, AT(rtt_ms), 0, 10000, "add this round trip, half each way"},
    {"--jitter", "MS", BOTH, FLAG_NUMBER, AT(jitter_ms), 0, 10000, "vary each datagram's delay by plus or minus this"},
    {"--loss", "PCT", BOTH, FLAG_NUMBER, AT(loss_pct), 0, 100, "lose this share of the datagrams, each way"},
    {"--report", "FILE", BOTH, FLAG_TEXT, AT(report), 0, 0, "write each client's figures at the end, as JSON"},
    {"--record", "FILE", BOTH, FLAG_TEXT, AT(record), 0, 0, "keep the run for `retick replay`; in sim, client 1's"},
    {"--screenshot", "FILE", PLAY | REPLAY, FLAG_TEXT, AT(screenshot), 0, 0, "write the window's last frame, as a PNG"},
    {"--window-size", "WxH", PLAY | REPLAY, FLAG_TEXT, AT(window_size), 0, 0, "1280x720 by default"},
    {"--log-rollbacks", "", BOTH, FLAG_SWITCH, AT(log_rollbacks), 0, 0, "explain each rollback in the log"},
    {"--log-json", "", BOTH, FLAG_SWITCH, AT(log_json), 0, 0, "write the log as one JSON object a line"},
    {"--monitor", "PORT", PLAY, FLAG_PORT, AT(monitor_port), 1, UINT16_MAX,
     "serve the monitor, /metrics and /healthz on loopback"},
    {"--monitor-edit", "", PLAY, FLAG_SWITCH, AT(monitor_edit), 0, 0, "let the monitor make changes"},
    {"--metrics", "PORT", PLAY, FLAG_PORT, AT(metrics_port), 1, UINT16_MAX, "serve only /metrics and /healthz"},
    {"--metrics-addr", "IP", PLAY, FLAG_TEXT, AT(metrics_address), 0, 0,
     "where --metrics listens; loopback by default"},
    {"--mapped-webtransport", "PORT", PLAY, FLAG_WHOLE, AT(public_webtransport_port), 1, UINT16_MAX,
     "the port at which browsers reach WebTransport, behind a mapping"},
    {"--drain", "N", PLAY, FLAG_NUMBER, AT(drain_seconds), 0, 1e9, "after SIGTERM, give players N seconds to finish"},
    {"--stop-when-empty", "N", PLAY, FLAG_NUMBER, AT(empty_seconds), 0, 1e9,
     "stop N seconds after the last player has left"},
    {"--key", "FILE", PLAY | TOKEN, FLAG_TEXT, AT(key_file), 0, 0, "the server's secret key; for token, the issuer's"},
    {"--server-key", "HEX", PLAY | TOKEN, FLAG_TEXT, AT(server_key), 0, 0,
     "the server's public key, which clients pin"},
    {"--issuer-key", "HEX", PLAY, FLAG_TEXT, AT(issuer_key), 0, 0, "admit only clients with a token from this issuer"},
    {"--token", "JWT", PLAY, FLAG_TEXT, AT(token), 0, 0, "a client's connect token"},
    {"--project", "DIR", REPLAY, FLAG_TEXT, AT(project), 0, 0, "replay: the recorded project, for its models"},
    {"--check", "", REPLAY, FLAG_SWITCH, AT(check), 0, 0, "replay: simulate --project again, and compare"},
    {"--poses", "", REPLAY, FLAG_SWITCH, AT(poses), 0, 0, "replay: print every drawn pose"},
    {"--server-url", "URL", EXPORT, FLAG_TEXT, AT(server_url), 0, 0,
     "export: the game's server, if another host serves the site"},
    {"--issuer", "", KEYGEN, FLAG_SWITCH, AT(issuer), 0, 0, "keygen: a key that signs tokens, not a server's"},
    {"--show", "", KEYGEN, FLAG_SWITCH, AT(show), 0, 0, "keygen: only print the public key of an existing FILE"},
    {"--client", "N", TOKEN, FLAG_WHOLE, AT(client_id), 1, UINT32_MAX - 1, "token: the id that its bearer plays under"},
    {"--expires", "N", TOKEN, FLAG_NUMBER, AT(expires_seconds), 1, 1e9, "token: seconds that it lasts; 300 by default"},
    {"--clients", "N", SIM, FLAG_WHOLE, AT(clients), 0, 1024, "sim: how many bots; 1 by default"},
    {"--fps", "N", SIM, FLAG_NUMBER, AT(fps), 1, 10000, "sim: the bots' frame rate; 60 by default"},
    {"--seed", "N", SIM, FLAG_WHOLE, AT(seed), 0, 0x1p53 - 1, "sim: the same seed gives the same run; 1 by default"},
    {"--check-rollback", "", SIM, FLAG_SWITCH, AT(check_rollback), 0, 0, "sim: replay every tick, and compare"},
    {"--check-invariants", "", SIM, FLAG_SWITCH, AT(check_invariants), 0, 0,
     "sim: check messages, values and bounds in every frame"},
    {"--faults", "NAMES", SIM, FLAG_TEXT, AT(fault_names), 0, 0,
     "sim: `all`, or some with commas; implies --check-invariants"},
    {"--limit", "NAME=MOST", SIM, FLAG_TEXTS, AT(limits), 0, 0,
     "sim: fail if a client's figure is higher, as players.off_path.p99=0.2"},
    {"--help", "", ALL, FLAG_SWITCH, AT(help), 0, 0, "print this"},
    {"--version", "", ALL, FLAG_SWITCH, AT(version), 0, 0, "print the version"},
};

uint16_t options_port(uint64_t port) { return port == PORT_ANY ? 0 : (uint16_t)port; }

void options_write_help(FILE *stream) {
    (void)fputs("Runs a networked physics game from a PROJECT: a folder with project.toml, by default this one.\n\n",
                stream);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        (void)fprintf(stream, "%s retick %-41s %s\n", i == 0 ? "Usage:" : "      ", COMMANDS[i].usage,
                      COMMANDS[i].help);
    (void)fputs("\nOptions:\n", stream);
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        const flag *row = &FLAGS[i];
        (void)fprintf(stream, "  %s %-*s %s\n", row->name, (int)fmax(19 - (double)strlen(row->name), 0),
                      row->value_name, row->help);
    }
    (void)fputs("\nExit status: 0; 1 for a failed run; 2 for a bad command line or project file.\n", stream);
}

static const flag *find_flag(const char *argument, rtk_error *error) {
    char name[64];
    if (strcmp(argument, "-h") == 0) argument = "--help";
    (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    name_search search = {.wanted = name};
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        if (strcmp(FLAGS[i].name, name) == 0) return &FLAGS[i];
        name_search_offer(&search, FLAGS[i].name);
    }
    if (search.nearest)
        fail(error, "unknown option %s; did you mean %s? --help lists them all", name, search.nearest);
    else
        fail(error, "unknown option %s; --help lists them all", name);
    return NULL;
}

static bool parse_number(const flag *row, const char *text, double *number, rtk_error *error) {
    char *end;
    *number = strtod(text, &end);
    const bool whole = row->kind != FLAG_NUMBER;
    if (end != text && *end == '\0' && *number >= row->low && *number <= row->high &&
        (!whole || *number == floor(*number)))
        return true;
    return fail(error, "%s is \"%s\"; use a %snumber from %.0f to %.0f%s", row->name, text, whole ? "whole " : "",
                row->low, row->high, row->kind == FLAG_PORT ? ", or `any` to listen on a free port" : "");
}

static bool store(options *self, const flag *row, const char *text, rtk_error *error) {
    void *field = (char *)self + row->offset;
    if (row->kind == FLAG_SWITCH) {
        *(bool *)field = true;
        return !text || fail(error, "%s takes no value; leave out \"=%s\"", row->name, text);
    }
    if (!text || !*text) return fail(error, "%s needs a value: %s %s", row->name, row->name, row->value_name);
    double number = PORT_ANY;
    if (row->kind == FLAG_TEXT) {
        *(const char **)field = text;
        return true;
    }
    if (row->kind == FLAG_TEXTS) {
        option_texts *texts = field;
        if (texts->count == COUNT_OF(texts->items))
            return fail(error, "%s is given too often; give it at most %zu times", row->name, texts->count);
        texts->items[texts->count++] = text;
        return true;
    }
    const bool any_port = row->kind == FLAG_PORT && strcmp(text, "any") == 0;
    if (!any_port && !parse_number(row, text, &number, error)) return false;
    if (row->kind == FLAG_NUMBER)
        *(double *)field = number;
    else
        *(uint64_t *)field = (uint64_t)number;
    return true;
}

static bool refuse_for_command(const options *self, const flag *row, rtk_error *error) {
    if (row->commands == SIM) return fail(error, "%s is for `retick sim PROJECT` only", row->name);
    const unsigned named = self->command == COMMAND_PLAY ? row->commands : self->command;
    size_t index = 0;
    while (!(COMMANDS[index].command & named)) index++;
    if (self->command == COMMAND_PLAY)
        return fail(error, "%s is for `retick %s` only", row->name, COMMANDS[index].name);
    return fail(error, "`retick %s` doesn't take %s; leave it out", COMMANDS[index].name, row->name);
}

/* Reads the flag at `*at` and its value, and leaves `*at` on the last argument that it used. */
static bool parse_flag(options *self, int count, char **arguments, int *at, rtk_error *error) {
    const flag *row = find_flag(arguments[*at], error);
    if (!row) return false;
    if (!(row->commands & self->command)) return refuse_for_command(self, row, error);
    const char *equals = strchr(arguments[*at], '=');
    if (equals) return store(self, row, equals + 1, error);
    const bool has_value = row->kind != FLAG_SWITCH && *at + 1 < count && strncmp(arguments[*at + 1], "--", 2) != 0;
    return store(self, row, has_value ? arguments[++*at] : NULL, error);
}

static bool settle_window(options *self, rtk_error *error) {
    enum { SMALLEST = 64, LARGEST = 8192 };
    if (self->headless && self->screenshot)
        return fail(error, "--screenshot needs a window, and with --headless, --server or --bot there is none");
    const char *size = self->window_size ? self->window_size : "1280x720";
    char *end;
    const long width = strtol(size, &end, 10), height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < SMALLEST || width > LARGEST || height < SMALLEST || height > LARGEST)
        return fail(error, "--window-size is \"%s\"; write it as 1280x720, each from %d to %d", size, SMALLEST,
                    LARGEST);
    self->window_width = (int)width;
    self->window_height = (int)height;
    return true;
}

/* Zero when the first `length` bytes of `name` are no fault's. */
static uint32_t faults_named(const char *name, size_t length) {
    if (length == strlen("all") && strncmp(name, "all", length) == 0) return RTK_ALL_FAULTS;
    for (uint32_t fault = 1; fault & RTK_ALL_FAULTS; fault <<= 1)
        if (length == strlen(rtk_fault_name(fault)) && strncmp(name, rtk_fault_name(fault), length) == 0) return fault;
    return 0;
}

static bool settle_faults(options *self, rtk_error *error) {
    for (const char *name = self->fault_names; name;) {
        const bool leaves_out = name[0] == '-';
        name += leaves_out;
        const size_t length = strcspn(name, ",");
        if (!faults_named(name, length)) {
            char known[256] = "all";
            for (uint32_t fault = 1; fault & RTK_ALL_FAULTS; fault <<= 1)
                text_append(known, sizeof known, ", %s", rtk_fault_name(fault));
            return fail(error, "--faults has \"%.*s\"; use %s", length < 64 ? (int)length : 64, name, known);
        }
        const uint32_t named = faults_named(name, length);
        self->faults = leaves_out ? self->faults & ~named : self->faults | named;
        name = name[length] ? name + length + 1 : NULL;
    }
    self->check_invariants |= self->faults != 0;
    return true;
}

static bool settle_admission(const options *self, rtk_error *error) {
    if (self->command == COMMAND_KEYGEN && !self->path)
        return fail(error, "say where the key goes: retick keygen FILE");
    if (self->command == COMMAND_TOKEN && (self->path || !self->key_file || !self->server_key || !self->client_id))
        return fail(error, "write it as: retick token --key ISSUER_FILE --server-key HEX --client N [--expires N]");
    if (self->token && (self->server || self->host))
        return fail(error, "--token is for a client; a server checks tokens with --issuer-key");
    return true;
}

static bool settle(options *self, rtk_error *error) {
    const bool serves = self->server || self->host;
    if (self->server && self->host) return fail(error, "--server and --host are two roles; give one of them");
    if (serves && self->connect) return fail(error, "--connect is for a client; a server or host doesn't take it");
    if (self->server && self->bot) return fail(error, "a dedicated server has no player for --bot; use --host");
    /* An IPv6 address has two colons or more. */
    const char *colon = self->address ? strchr(self->address, ':') : NULL;
    if (colon && !strchr(colon + 1, ':'))
        return fail(error, "--addr is \"%s\"; give only the host, and the port with --port", self->address);
    if (self->port == PORT_ANY && !serves) return fail(error, "--port any is for a server; give the server's port");
    if (self->monitor_edit && !self->monitor_port) return fail(error, "--monitor-edit needs --monitor PORT; add it");
    if (self->metrics_address && !self->metrics_port) return fail(error, "--metrics-addr needs --metrics PORT; add it");
    if (!serves && (self->drain_seconds > 0 || isfinite(self->empty_seconds)))
        return fail(error, "--drain and --stop-when-empty are for a server; add --server or --host");
    if (self->command == COMMAND_NEW && !self->path) return fail(error, "say where the project goes: retick new DIR");
    if (self->command == COMMAND_EXPORT && (!self->destination || !self->destination[0]))
        return fail(error, "say what is exported, and where to: retick export PROJECT DIR");
    if (self->command == COMMAND_REPLAY && !self->path) return fail(error, "name the recording: retick replay FILE");
    if (self->record && self->clients == 0) return fail(error, "sim records client 1; give --clients 1 or more");
    if (self->check && !self->project) return fail(error, "--check runs the game again; add --project DIR");
    if (!settle_admission(self, error)) return false;
    if (!self->path) self->path = ".";
    if (self->command == COMMAND_SIM && isinf(self->seconds)) self->seconds = 10;
    self->headless |= self->bot || self->server;
    self->connect |= self->bot && !serves;
    return settle_faults(self, error) && settle_window(self, error);
}

static bool refuse_second_path(const options *self, const char *previous, const char *argument, rtk_error *error) {
    if (strcmp(previous, "--connect") == 0 || strcmp(previous, "--host") == 0 || strcmp(previous, "--server") == 0)
        return fail(error, "%s takes no value; for an address, write %s --addr %s", previous, previous, argument);
    if (self->command != COMMAND_PLAY || access(self->path, F_OK) == 0)
        return fail(error, "got both \"%s\" and \"%s\"; give one project, after any command (see --help)", self->path,
                    argument);
    name_search roles = {.wanted = self->path}, commands = roles;
    name_search_offer(&roles, "server");
    name_search_offer(&roles, "host");
    if (roles.nearest)
        return fail(error, "\"%s\" is no command or project; did you mean `retick %s --%s`?", self->path, argument,
                    roles.nearest);
    for (size_t i = 1; i < COUNT_OF(COMMANDS); i++) name_search_offer(&commands, COMMANDS[i].name);
    const char *meant = commands.nearest;
    if (!meant) return fail(error, "\"%s\" is no command or project; --help lists the commands", self->path);
    return fail(error, "\"%s\" is no command or project; did you mean %s? --help lists them all", self->path, meant);
}

bool options_parse(options *self, int count, char **arguments, rtk_error *error) {
    *self = (options){.command = COMMAND_PLAY, .seconds = HUGE_VAL, .clients = 1, .seed = 1, .fps = 60};
    self->empty_seconds = HUGE_VAL;
    self->expires_seconds = 300;
    for (size_t i = 1; count > 1 && i < COUNT_OF(COMMANDS); i++)
        if (strcmp(arguments[1], COMMANDS[i].name) == 0) self->command = COMMANDS[i].command;

    bool flags_ended = false;
    for (int at = self->command == COMMAND_PLAY ? 1 : 2; at < count; at++) {
        const char *argument = arguments[at];
        if (!flags_ended && strcmp(argument, "--") == 0) {
            flags_ended = true;
        } else if (!flags_ended && argument[0] == '-') {
            if (!parse_flag(self, count, arguments, &at, error)) return false;
        } else if (self->path && self->command == COMMAND_EXPORT) {
            if (self->destination)
                return fail(error, "got a third name, \"%s\"; write retick export PROJECT DIR", argument);
            self->destination = argument;
        } else if (self->path) {
            return refuse_second_path(self, arguments[at - 1], argument, error);
        } else {
            self->path = argument;
        }
    }
    return self->help || self->version || settle(self, error);
}

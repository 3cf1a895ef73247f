/* The command line. */
#ifndef APP_OPTIONS_H
#define APP_OPTIONS_H

#include <retick/base.h>

#include <stdio.h>

/* Bits, so that a flag can name all the commands that take it. */
typedef enum command {
    COMMAND_PLAY = 1,
    COMMAND_SIM = 2,
    COMMAND_NEW = 4,
    COMMAND_KEYGEN = 8,
    COMMAND_TOKEN = 16,
    COMMAND_REPLAY = 32,
    COMMAND_EXPORT = 64
} command;

/* `--port any`. */
enum { PORT_ANY = UINT16_MAX + 1 };

enum { MOST_LIMITS = 64 };

/* The values of a flag that may be given several times. */
typedef struct option_texts {
    const char *items[MOST_LIMITS];
    size_t count;
} option_texts;

/* Strings point into the arguments. What overrides the project is zero or null when it wasn't given. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, in the order of the flags. */
typedef struct options {
    command command;
    const char *path;
    bool help, version;

    bool server, host, connect, headless, bot, watch;
    const char *address, *transport;
    uint64_t port, tick_rate, max_clients, workers;

    double seconds; /* Infinite when there is no limit. */
    double rtt_ms, jitter_ms, loss_pct;
    const char *report;
    bool log_rollbacks;

    uint64_t monitor_port, metrics_port, public_webtransport_port;
    const char *metrics_address;
    bool monitor_edit, log_json;
    double drain_seconds, empty_seconds; /* The second is infinite when there is no limit. */

    const char *key_file, *server_key, *issuer_key, *token;
    bool issuer, show;
    uint64_t client_id;
    double expires_seconds;

    const char *record, *project;
    bool check, poses;

    const char *destination, *server_url;

    const char *screenshot, *window_size;
    int window_width, window_height;

    uint64_t clients, seed;
    double fps;
    bool check_rollback, check_invariants;
    const char *fault_names;
    uint32_t faults; /* rtk_fault bits. */
    option_texts limits;
} options;

bool options_parse(options *self, int count, char **arguments, rtk_error *error);
/* A port flag's value as sockets take it: `any` is 0. */
uint16_t options_port(uint64_t port);
void options_write_help(FILE *stream);

#endif

/* What the settings of project.toml are read into, and the rows of those that are the program's own. */
#ifndef APP_PROJECT_PROGRAM_TABLE_H
#define APP_PROJECT_PROGRAM_TABLE_H

#include <retick/ease.h>
#include <retick/jolt.h>
#include <retick/lua.h>
#include <retick/options.h>

typedef enum transport_kind { TRANSPORT_UDP, TRANSPORT_WEBSOCKET, TRANSPORT_WEBTRANSPORT } transport_kind;
enum { TRANSPORT_KINDS = 3 };
extern const char *const TRANSPORT_NAMES[TRANSPORT_KINDS + 1]; /* Ends with null. */

typedef struct transport_list {
    transport_kind kinds[TRANSPORT_KINDS];
    uint32_t count;
    bool is_given; /* By the file or a flag. */
} transport_list;

enum { MAX_ORIGINS = 32 };

/* Of the transports that browsers use. A port of 0 follows from the main one. */
typedef struct browser_settings {
    uint32_t websocket_port, webtransport_port;
    uint16_t public_webtransport_port; /* From its flag; 0 without it. */
    const char *certificate, *private_key, *page_folder;
    bool tls, serves_game;
    const char *origins[MAX_ORIGINS];
    uint32_t origin_count;
} browser_settings;

/* Strings point into the file's tree, or the arguments. The defs hold numbers only; a session fills in the rest. */
typedef struct settings {
    const char *name;
    const char *store; /* A path. */
    const char *address;
    uint32_t port; /* 0 lets a server pick. */
    transport_list transports;
    browser_settings browser;
    const char *key_file, *server_key, *issuer_key; /* A path, and two public keys. */
    uint64_t max_file_bytes, max_script_bytes;
    rtk_peer_def peer;
    rtk_jolt_def physics;
    rtk_script_def script;
    rtk_easing easing;
    rtk_forecast_def forecast;
} settings;

/* The keys that are no rows of the library's defs. Their offsets are in `settings`. */
extern const rtk_option PROGRAM_OPTIONS[];

#endif

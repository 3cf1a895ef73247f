/* The keys of project.toml that are the program's own. The others are the rows of the library's defs. After a change,
 * run `python3 scripts/options.py`. */
#include "project/program_table.h"

#include "project/folder.h"

#include <math.h>

#define KEY(in, key, member, kind)                                                                                     \
    .section = #in, .name = #key, .type = RTK_OPTION_##kind, .offset = offsetof(settings, member)
#define WORDS(in, key, member) KEY(in, key, member, TEXT), .low = 1, .high = HUGE_VAL
#define PORT(key, member) KEY(network, key, member, UINT), .low = 1, .high = UINT16_MAX

const char *const TRANSPORT_NAMES[TRANSPORT_KINDS + 1] = {"udp", "websocket", "webtransport", NULL};

const rtk_option PROGRAM_OPTIONS[] = {
    {WORDS(project, name, name), .initial_text = "Retick", .help = "The game's title."},
    {WORDS(project, store, store), .initial_text = "store.db",
     .help = "The file of a server's `store`: absolute, or relative to the project. It ends with `.db` or `.sqlite`."},
    {KEY(project, serve_game, browser.serves_game, BOOL),
     .help = "Whether a server gives anyone the game's scripts, scenes, models, images and sounds, so that a browser "
             "can run it. Nothing under `server/` is sent."},

    {WORDS(network, server_addr, address), .initial_text = "127.0.0.1",
     .help = "Where a server listens, and where clients connect."},
    {PORT(port, port), .initial = {7636}, .help = "The server's, for UDP."},
    {KEY(network, transport, transports, SPECIAL), .choices = TRANSPORT_NAMES, .initial_text = "udp",
     .help = "A server may have a list. A native client uses its first, which can't be `webtransport`. Left out with "
             "`serve_game`, a server takes all three."},
    {PORT(websocket_port, browser.websocket_port), .help = "TCP. It also serves the page. Left out, it is `port`."},
    {PORT(webtransport_port, browser.webtransport_port), .help = "UDP. Left out, it is `port` + 1."},
    {WORDS(network, certificate, browser.certificate),
     .help = "A PEM file, read at the start. With it, WebSocket and the page use TLS, and WebTransport uses this "
             "certificate, which an authority must have signed."},
    {WORDS(network, private_key, browser.private_key), .help = "The PEM file of the certificate's key."},
    {KEY(network, tls, browser.tls, BOOL),
     .help = "Whether a native WebSocket client uses TLS, as it also does if `certificate` is set. It trusts the "
             "system's authorities, and `certificate` if it can read that."},
    {WORDS(network, allowed_origins, browser.origins), .max_length = MAX_ORIGINS,
     .given_offset = offsetof(settings, browser.origin_count),
     .help = "Other sites whose pages may connect, such as `[\"https://example.com\"]`, or `[\"*\"]`."},
    {WORDS(network, page_folder, browser.page_folder),
     .help = "The web files to serve, in place of Retick's page: an export, or a page of your own."},
    {WORDS(network, key_file, key_file), .help = "The file of the server's secret key, relative to the project."},
    {WORDS(network, server_key, server_key), .help = "A client connects only to a server with this public key."},
    {WORDS(network, issuer_key, issuer_key), .help = "The server asks for tokens that this public key signed."},

    {KEY(limits, max_contacts, physics.max_contacts, UINT), .initial = {1 << 21}, .low = 16, .high = 1 << 21,
     .help = "Pairs of shapes that touch, or whose bounds do, in one step."},
    {KEY(limits, max_file_bytes, max_file_bytes, UINT64), .initial = {DEFAULT_MAX_FILE_BYTES}, .low = 1, .high = 0x1p32,
     .unit = "bytes", .help = "Of a scene, script or model file."},
    {KEY(limits, max_message_depth, script.max_depth, UINT), .initial = {32}, .low = 1, .high = 128,
     .help = "Nesting in an RPC's arguments."},
    {KEY(limits, max_script_instructions, script.max_instructions, UINT64), .initial = {1e8}, .low = 1000,
     .high = 0x1p53, .help = "In one hook."},
    {KEY(limits, max_script_bytes, max_script_bytes, UINT64), .initial = {256 << 20}, .low = 1 << 20, .high = 0x1p40,
     .unit = "bytes", .help = "Of the Lua state."},
    {0},
};

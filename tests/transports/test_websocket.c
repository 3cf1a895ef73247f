/* The WebSocket transport, against its own client and against bytes written by hand. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harbour.h"
#include "retick/websocket.h"
#include "support/counting_allocator.h"

typedef struct native_client {
    rtk_transport *transport;
    rtk_address server;
} native_client;

static rtk_websocket_def def_for(harbour *self, bool listens) {
    rtk_websocket_def def;
    rtk_websocket_def_init(&def, sizeof def);
    def.logger = &self->logger;
    def.listens = listens;
    return def;
}

static void start(harbour *self, rtk_websocket_def def) {
    assert_int_equal(rtk_websocket_create(&def, &self->server, NULL), RTK_OK);
}

static native_client dial(const harbour *self, rtk_websocket_def def, const char *host) {
    native_client client;
    uint32_t count = 1;
    assert_int_equal(rtk_websocket_create(&def, &client.transport, NULL), RTK_OK);
    assert_int_equal(client.transport->resolve(client.transport->self, host, rtk_websocket_port(self->server),
                                               &client.server, &count, NULL),
                     RTK_OK);
    return client;
}

/* Sends a datagram, runs a frame of both sides, and says whether one came back. */
static bool try_echo(harbour *self, const native_client *client) {
    uint8_t data[RTK_MAX_DATAGRAM];
    for (size_t i = 0; i < sizeof data; i++) data[i] = (uint8_t)(i * 7);
    rtk_datagram datagram = {client->server, data, sizeof data, 0};
    client->transport->send(client->transport->self, self->now, &datagram, 1);
    harbour_turn(self);
    bool came = false;
    for (; client->transport->receive(client->transport->self, self->now, &datagram, 1) > 0; came = true) {
        assert_memory_equal(&datagram.address, &client->server, sizeof client->server);
        assert_int_equal(datagram.size, sizeof data);
        assert_memory_equal(datagram.data, data, sizeof data);
    }
    return came;
}

static void await_echo(harbour *self, const native_client *client) {
    while (!try_echo(self, client)) continue;
}

static void write_all(int descriptor, const void *data, size_t size) {
    assert_int_equal(send(descriptor, data, size, 0), size);
}

/* Reads until `size` bytes are in, or the server has closed the connection. Returns how many there are. */
static size_t read_some(harbour *self, int descriptor, void *data, size_t size) {
    size_t used = 0;
    while (used < size) {
        const ssize_t count = recv(descriptor, (char *)data + used, size - used, 0);
        if (count == 0 || (count < 0 && errno != EAGAIN)) break;
        if (count < 0) harbour_turn(self);
        if (count > 0) used += (size_t)count;
    }
    return used;
}

/* Returns the socket, after the head of the answer, which starts with `status`. */
static int upgrade(harbour *self, const char *host, const char *origin, const char *status) {
    const int descriptor = connect_loopback(SOCK_STREAM, rtk_websocket_port(self->server));
    char text[1024] = "";
    (void)snprintf(text, sizeof text,
                   "GET / HTTP/1.1\r\nHost: %s\r\nOrigin: %s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                   "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n",
                   host, origin);
    write_all(descriptor, text, strlen(text));
    memset(text, 0, sizeof text);
    while (!strstr(text, "\r\n\r\n")) assert_int_equal(read_some(self, descriptor, text + strlen(text), 1), 1);
    assert_contains(text, status);
    return descriptor;
}

static int open_raw(harbour *self) { return upgrade(self, "127.0.0.1:1", "http://localhost:8000", " 101 "); }

/* The mask is all zeros, so the payload goes as it is. */
static void write_frame(int descriptor, uint8_t head, size_t size) {
    uint8_t frame[8 + 2000] = {head, (uint8_t)(0x80 | (size < 126 ? size : 126))};
    if (size >= 126) memcpy(frame + 2, (uint8_t[]){(uint8_t)(size >> 8), (uint8_t)size}, 2);
    write_all(descriptor, frame, (size < 126 ? 6 : 8) + size);
}

static void assert_closed_for(harbour *self, int descriptor, const char *reason) {
    char rest[1024];
    while (recv(descriptor, rest, sizeof rest, 0) != 0 && errno != ECONNRESET) {
        harbour_turn(self);
        self->now += 0.01;
    }
    errno = 0;
    close(descriptor);
    harbour_turn(self);
    assert_contains(self->log, reason);
    assert_int_equal(count_occurrences(self->log, "\n"), 1);
    self->log[0] = '\0';
}

static void a_client_echoes_and_comes_back_after_a_lost_connection(void **state) {
    harbour *self = *state;
    rtk_websocket_def def = def_for(self, true);
    start(self, def);
    const native_client client = dial(self, def_for(self, false), "localhost");
    await_echo(self, &client);
    char name[96];
    self->server->describe(self->server->self, &self->last_sender, name, sizeof name);
    assert_contains(name, "127.0.0.1:");

    rtk_transport *second;
    rtk_error error;
    def.port = rtk_websocket_port(self->server);
    assert_int_equal(rtk_websocket_create(&def, &second, &error), RTK_IO);
    assert_contains(error.message, "is in use");

    rtk_transport_destroy(self->server);
    start(self, def);
    while (self->received = 0, !try_echo(self, &client) || self->received == 0) self->now += 0.001;
    rtk_transport_destroy(client.transport);
    harbour_skip(self, 1);
    assert_string_equal(self->log, "");
}

static void tls_needs_a_trusted_certificate_for_that_host(void **state) {
    harbour *self = *state;
    write_certificate("ours");
    write_certificate("other");
    rtk_websocket_def def = def_for(self, true);
    def.certificate = "ours.crt";
    def.private_key = "other.key";
    rtk_error error;
    assert_int_equal(rtk_websocket_create(&def, &self->server, &error), RTK_INVALID);
    assert_contains(error.message, "belong together");
    def.private_key = "ours.key";
    start(self, def);

    const struct {
        bool tls;
        const char *trusted, *host;
    } refused[] = {{true, "other.crt", "localhost"},
                   {true, NULL, "localhost"},
                   {true, "ours.crt", "127.0.0.1"},
                   {false, NULL, "localhost"}};
    def = def_for(self, false);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++, self->log[0] = '\0') {
        def.tls = refused[i].tls;
        def.trusted_certificate = refused[i].trusted;
        const native_client client = dial(self, def, refused[i].host);
        while (!strstr(self->log, "can't open a WebSocket")) {
            assert_false(try_echo(self, &client));
            self->now += 0.001;
        }
        rtk_transport_destroy(client.transport);
    }
    def.tls = true;
    def.trusted_certificate = "ours.crt";
    const native_client client = dial(self, def, "localhost");
    await_echo(self, &client);
    rtk_transport_destroy(client.transport);
}

static void bad_input_closes_only_its_own_connection(void **state) {
    harbour *self = *state;
    start(self, def_for(self, true));
    const native_client good = dial(self, def_for(self, false), "127.0.0.1");
    await_echo(self, &good);
    const rtk_address address = self->last_sender;

    const struct {
        uint8_t heads[2];
        size_t size;
        const char *reason;
    } cases[] = {{{0x83}, 10, "a malformed frame"},
                 {{0xc2}, 10, "a malformed frame"},
                 {{0x80}, 10, "a malformed frame"},
                 {{0x89}, 200, "a malformed frame"},
                 {{0x81}, 10, "it sent text"},
                 {{0x82}, RTK_MAX_DATAGRAM + 1, "a message of over 1152 bytes"},
                 {{0x02, 0x80}, 600, "a message of over 1152 bytes"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const int bad = open_raw(self);
        for (size_t at = 0; at < 2 && cases[i].heads[at]; at++) write_frame(bad, cases[i].heads[at], cases[i].size);
        assert_closed_for(self, bad, cases[i].reason);
        await_echo(self, &good);
    }
    assert_closed_for(self, upgrade(self, "127.0.0.1", "https://other.example", " 403 "),
                      "the origin \"https://other.example\" isn't allowed");
    assert_closed_for(self, upgrade(self, "rebound.example", "http://rebound.example", " 403 "), "isn't allowed");

    int bad = connect_loopback(SOCK_STREAM, rtk_websocket_port(self->server));
    write_all(bad, "GET / HTTP/1.1\r\nHo", 18);
    assert_closed_for(self, bad, "its handshake stalled");
    bad = connect_loopback(SOCK_STREAM, rtk_websocket_port(self->server));
    write_all(bad, "\x16\x03\x01 nonsense \r\n\r\n", 17);
    assert_closed_for(self, bad, "handshake was malformed");

    await_echo(self, &good);
    assert_memory_equal(&self->last_sender, &address, sizeof address);
    rtk_transport_destroy(good.transport);
}

static void a_slow_reader_gets_newer_datagrams_and_costs_no_memory(void **state) {
    enum { SENT = 3000, BYTES = 1000, HEAD_BYTES = 4, READER_BUFFER_BYTES = 8192 };
    harbour *self = *state;
    static allocation_counts counts;
    const rtk_allocator allocator = counting_allocator(&counts);
    rtk_websocket_def def = def_for(self, true);
    def.allocator = &allocator;
    start(self, def);
    self->is_mute = true;
    const int reader = open_raw(self);
    setsockopt(reader, SOL_SOCKET, SO_RCVBUF, &(int){READER_BUFFER_BYTES}, sizeof(int));
    write_frame(reader, 0x82, 30);
    while (self->received == 0) harbour_turn(self);

    /* The server sends 100 a second, and the reader takes 25. */
    const size_t allocations = counts.requests;
    uint32_t newest = 0, most_behind = 0;
    for (uint32_t number = 1; number <= SENT; number++) {
        self->now += 0.01;
        uint8_t data[HEAD_BYTES + BYTES] = {0};
        memcpy(data, &number, sizeof number);
        self->server->send(self->server->self, self->now, &(rtk_datagram){self->last_sender, data, BYTES, 0}, 1);
        if (number % 4 != 0) continue;
        assert_int_equal(read_some(self, reader, data, sizeof data), sizeof data);
        const uint32_t before = newest;
        memcpy(&newest, data + HEAD_BYTES, sizeof newest);
        assert_true(newest > before);
        if (number > SENT / 2 && number - newest > most_behind) most_behind = number - newest;
    }
    /* A queue would be 2,250 behind by now. What is left is in the two sides' socket buffers. */
    assert_at_most(most_behind, 300);
    assert_int_equal(counts.requests, allocations);
    close(reader);
}

static const char *give_directions(void *user) { return user; }

static const char *fetch(harbour *self, const char *request) {
    static char text[400000];
    const int descriptor = connect_loopback(SOCK_STREAM, rtk_websocket_port(self->server));
    (void)snprintf(text, sizeof text, "%s\r\nHost: localhost\r\n\r\n", request);
    write_all(descriptor, text, strlen(text));
    text[read_some(self, descriptor, text, sizeof text - 1)] = '\0';
    close(descriptor);
    return text;
}

static void the_page_folder_is_served_and_nothing_else(void **state) {
    harbour *self = *state;
    static char large[300001];
    memset(large, 'x', sizeof large - 1);
    scratch_write("page/index.html", "<p>front");
    scratch_write("page/more/large.wasm", large);
    scratch_write("page/server.key", "secret");
    scratch_write("page/.hidden.txt", "secret");
    scratch_write("outside.txt", "secret");
    rtk_websocket_def def = def_for(self, true);
    def.page_folder = "page";
    def.directions = give_directions;
    def.user = "{\"name\":\"Test\"}";
    start(self, def);
    assert_contains(fetch(self, "GET /?transport=websocket HTTP/1.1"), "\r\n\r\n<p>front");
    assert_string_equal(strstr(fetch(self, "GET /more/large.wasm HTTP/1.1"), "\r\n\r\n") + 4, large);
    assert_contains(fetch(self, "GET /retick.json HTTP/1.1"), "\r\n\r\n{\"name\":\"Test\"}");
    assert_contains(fetch(self, "GET /retick.json HTTP/1.1\r\nOrigin: https://other.example"), " 403 ");
    assert_contains(fetch(self, "POST / HTTP/1.1\r\nContent-Length: 0"), " 405 ");
    const char *const hidden[] = {"GET /../outside.txt HTTP/1.1", "GET /more/%2e%2e/%2e%2e/outside.txt HTTP/1.1",
                                  "GET /server.key HTTP/1.1", "GET /.hidden.txt HTTP/1.1",
                                  "GET /server.key%00.txt HTTP/1.1"};
    for (size_t i = 0; i < sizeof hidden / sizeof *hidden; i++) assert_lacks(fetch(self, hidden[i]), "secret");
}

enum { LARGE_BYTES = 2 << 20 };

static bool give_large_file(void *user, const char *path, rtk_web_file *file) {
    *file = (rtk_web_file){.data = user, .size = LARGE_BYTES};
    return strcmp(path, "/large.wasm") == 0;
}

/* The reader is as fast as can be, yet a frame sends little. The whole may take longer than any time-out. */
static void a_download_is_spread_over_frames(void **state) {
    harbour *self = *state;
    static char large[LARGE_BYTES], piece[LARGE_BYTES];
    rtk_websocket_def def = def_for(self, true);
    def.find_file = give_large_file;
    def.user = large;
    start(self, def);
    const int descriptor = connect_loopback(SOCK_STREAM, rtk_websocket_port(self->server));
    static const char REQUEST[] = "GET /large.wasm HTTP/1.1\r\nHost: localhost\r\n\r\n";
    write_all(descriptor, REQUEST, sizeof REQUEST - 1);
    size_t total = 0;
    for (ssize_t size = -1; size != 0;) {
        if (total > 0) self->now += 20;
        harbour_turn(self);
        const size_t before = total;
        while ((size = recv(descriptor, piece, sizeof piece, MSG_DONTWAIT)) > 0) total += (size_t)size;
        assert_in_range(total - before, 0, 256 << 10);
    }
    assert_in_range(total, LARGE_BYTES + 1, LARGE_BYTES + 400);
    close(descriptor);
}

static void a_stalled_handshake_gives_way_when_the_server_is_full(void **state) {
    harbour *self = *state;
    rtk_websocket_def def = def_for(self, true);
    def.max_connections = 1;
    start(self, def);
    const int stalled = connect_loopback(SOCK_STREAM, rtk_websocket_port(self->server));
    const int player = open_raw(self);
    assert_closed_for(self, stalled, "the server is full");
    assert_closed_for(self, connect_loopback(SOCK_STREAM, rtk_websocket_port(self->server)), "all 1 connections");
    assert_closed_for(self, player, "no link has used it for 30 s");
}

static void every_allocation_may_fail(void **state) {
    harbour *self = *state;
    allocation_counts counts = {0};
    const rtk_allocator allocator = counting_allocator(&counts);
    rtk_websocket_def def = def_for(self, true);
    def.allocator = &allocator;
    def.origins = (const char *[]){"*"};
    def.origin_count = 1;
    def.page_folder = ".";
    for (size_t first = 1; !self->server; first++) {
        assert_int_equal(counts.live, 0);
        counts = (allocation_counts){.refuse_from = first};
        const rtk_result result = rtk_websocket_create(&def, &self->server, NULL);
        assert_int_equal(result, self->server ? RTK_OK : RTK_NO_MEMORY);
    }
    assert_closed_for(self, open_raw(self), "out of memory");
    rtk_transport_destroy(self->server);
    self->server = NULL;
    assert_int_equal(counts.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        harbour_test(a_client_echoes_and_comes_back_after_a_lost_connection),
        harbour_test(tls_needs_a_trusted_certificate_for_that_host),
        harbour_test(bad_input_closes_only_its_own_connection),
        harbour_test(a_slow_reader_gets_newer_datagrams_and_costs_no_memory),
        harbour_test(the_page_folder_is_served_and_nothing_else),
        harbour_test(a_download_is_spread_over_frames),
        harbour_test(a_stalled_handshake_gives_way_when_the_server_is_full),
        harbour_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

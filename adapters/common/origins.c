/* Which pages may connect. */
#include "common/origins.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

static const char SCHEME_END[] = "://";

static const char *authority_of(const char *origin) {
    const char *end = strstr(origin, SCHEME_END);
    return end && end != origin ? end + strlen(SCHEME_END) : "";
}

static bool is_well_formed(const char *origin) {
    if (!origin || strlen(origin) >= ORIGIN_BYTES) return false;
    return strcmp(origin, "*") == 0 || (*authority_of(origin) && !strpbrk(authority_of(origin), "/*?# "));
}

rtk_result origin_list_create(origin_list *self, const adapter_support *support, const char *const *origins,
                              uint32_t count, rtk_error *error) {
    if (count == 0) return RTK_OK;
    for (uint32_t i = 0; i < count; i++)
        if (!origins || !is_well_formed(origins[i]))
            return error_set(error, RTK_INVALID,
                             "the allowed origin \"%.200s\" is malformed; use \"*\", or a scheme and host with no "
                             "path, such as \"https://example.com\"",
                             origins && origins[i] ? origins[i] : "");
    self->items = memory_new(&support->allocator, count, sizeof *self->items);
    if (!self->items) return error_set(error, RTK_NO_MEMORY, "out of memory for the allowed origins");
    for (; self->count < count; self->count++)
        (void)snprintf(self->items[self->count], ORIGIN_BYTES, "%s", origins[self->count]);
    return RTK_OK;
}

void origin_list_destroy(origin_list *self, const adapter_support *support) {
    memory_free(&support->allocator, self->items);
}

static void host_of(const char *authority, char host[ORIGIN_BYTES]) {
    const size_t length = authority[0] == '[' ? strcspn(authority, "]") + 1 : strcspn(authority, ":");
    (void)snprintf(host, ORIGIN_BYTES, "%.*s", (int)length, authority);
}

static bool is_loopback(const char *host) {
    struct in_addr address;
    return strcasecmp(host, "localhost") == 0 || strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

bool origin_list_allows(const origin_list *self, const char *origin, const char *authority) {
    if (!*origin) return true;
    for (uint32_t i = 0; i < self->count; i++)
        if (strcmp(self->items[i], "*") == 0 || strcasecmp(self->items[i], origin) == 0) return true;
    char page_host[ORIGIN_BYTES], server_host[ORIGIN_BYTES];
    host_of(authority_of(origin), page_host);
    host_of(authority, server_host);
    if (is_loopback(page_host)) return is_loopback(server_host);
    /* Any site can point its own name at 127.0.0.1, so there a name that matches proves nothing. */
    return !self->on_loopback && *page_host && strcasecmp(page_host, server_host) == 0;
}

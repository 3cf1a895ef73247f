/* The text files, such as scripts, that a client must have as its server has them. */
#include "session/shared_files.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/sort.h"
#include "retick/peer.h"

enum { MAX_NAME_BYTES = 300 };

/* Editors and version control add and remove a byte order mark and carriage returns, so neither counts. */
static uint64_t hash_of_text(const char *text, size_t size) {
    const char *const end = text + size;
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) text += 3;
    uint64_t hash = 0;
    for (const char *feed; (feed = memchr(text, '\n', (size_t)(end - text))) != NULL; text = feed + 1)
        hash = hash_bytes(hash, text, (size_t)(feed - text) - (feed > text && feed[-1] == '\r'));
    return hash_bytes(hash, text, (size_t)(end - text)) | 1;
}

static uint32_t lower_bound(const shared_files *self, uint64_t name_hash) {
    uint32_t at;
    LOWER_BOUND(at, self->count, self->items[at].name_hash < name_hash);
    return at;
}

static shared_file *find(const shared_files *self, uint64_t name_hash) {
    const uint32_t at = lower_bound(self, name_hash);
    return at < self->count && self->items[at].name_hash == name_hash ? &self->items[at] : NULL;
}

rtk_result shared_files_add(shared_files *self, const rtk_allocator *allocator, const char *name, const char *text,
                            size_t size, rtk_error *error) {
    const size_t length = name ? strlen(name) : 0;
    if (length == 0 || length > MAX_NAME_BYTES)
        return error_set(error, RTK_INVALID, "a shared file needs a name of 1 to %d bytes", MAX_NAME_BYTES);
    shared_file added = {hash_bytes(0, name, length), text ? hash_of_text(text, size) : 0, self->count, NULL};
    shared_file *known = find(self, added.name_hash);
    if (known) {
        known->text_hash = added.text_hash;
        return RTK_OK;
    }
    if (self->count == RTK_MAX_SHARED_FILES)
        return error_set(error, RTK_LIMIT, "%s: a peer can't share more than %d files", name, RTK_MAX_SHARED_FILES);
    if (!array_reserve(allocator, self, (size_t)self->count + 1)) return error_no_memory(error, name);
    added.name = memory_copy_text(allocator, name);
    if (!added.name) return error_no_memory(error, name);
    const uint32_t at = lower_bound(self, added.name_hash);
    memmove(self->items + at + 1, self->items + at, (self->count++ - at) * sizeof added);
    self->items[at] = added;
    return RTK_OK;
}

void shared_files_free(shared_files *self, const rtk_allocator *allocator) {
    for (uint32_t i = 0; i < self->count; i++) memory_free(allocator, self->items[i].name);
    array_free(allocator, self);
}

void shared_files_write(const shared_files *self, byte_writer *out) {
    write_varint(out, self->count);
    for (uint32_t i = 0; i < self->count; i++) {
        write_u64(out, self->items[i].name_hash);
        write_u64(out, self->items[i].text_hash);
    }
}

rtk_result shared_files_compare(const shared_files *server, byte_reader *client, rtk_error *error) {
    const shared_file *first = NULL;
    bool client_has_it = false;
    for (uint32_t left = read_count(client, RTK_MAX_SHARED_FILES); left > 0 && !client->failed; left--) {
        const shared_file *ours = find(server, read_u64(client));
        const uint64_t text_hash = read_u64(client);
        if (!ours || ours->text_hash == text_hash || (first && first->place < ours->place)) continue;
        first = ours;
        client_has_it = text_hash != 0;
    }
    if (client->failed) return error_set(error, RTK_INVALID, "the client's greeting is malformed");
    if (!first) return RTK_OK;
    const char *how = !client_has_it     ? "is on the server, and not on the client"
                      : first->text_hash ? "differs between the server and the client"
                                         : "is on the client, and not on the server";
    return error_set(error, RTK_MISMATCH, "%s %s; give both the same version of the game", first->name, how);
}

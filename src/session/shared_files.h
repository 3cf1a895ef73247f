/* The text files, such as scripts, that a client must have as its server has them. */
#ifndef SESSION_SHARED_FILES_H
#define SESSION_SHARED_FILES_H

#include "base/bytes.h"
#include "base/memory.h"

typedef struct shared_file {
    uint64_t name_hash;
    uint64_t text_hash; /* 0 when this peer lacks the file. */
    uint32_t place;     /* In the order in which they were declared. */
    char *name;
} shared_file;

typedef ARRAY(shared_file) shared_files; /* By `name_hash`. */

/* `text` is null for a file that this peer lacks. */
rtk_result shared_files_add(shared_files *self, const rtk_allocator *allocator, const char *name, const char *text,
                            size_t size, rtk_error *error);
void shared_files_free(shared_files *self, const rtk_allocator *allocator);
void shared_files_write(const shared_files *self, byte_writer *out);
/* RTK_MISMATCH names the first of the server's files that the client has otherwise. */
rtk_result shared_files_compare(const shared_files *server, byte_reader *client, rtk_error *error);

#endif

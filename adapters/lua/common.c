/* Memory, errors and safe text, for the whole adapter. */
#include "common.h"

#include "retick/keys.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *script_resize(const rtk_allocator *allocator, void *block, size_t size) {
    if (!block && size == 0) return NULL;
    if (allocator && allocator->resize) return allocator->resize(allocator->user, block, size);
    if (size > 0) return realloc(block, size);
    free(block);
    return NULL;
}

void script_write_error(rtk_error *error, rtk_result code, const char *format, ...) {
    if (!error) return;
    error->code = code;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void script_append(char *text, size_t capacity, const char *format, ...) {
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}

/* The bytes of the printable character that starts the text, or 0. */
static size_t printable_size(const unsigned char *text, size_t size) {
    if (text[0] < 0x80) return text[0] >= 0x20 && text[0] != 0x7f;
    if (text[0] < 0xc2 || text[0] > 0xf4) return 0;
    const size_t length = 2U + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    if (length > size) return 0;
    uint32_t code = text[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    static const uint32_t least[] = {0xa0, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length - 2] && code <= 0x10ffff && !surrogate ? length : 0;
}

size_t script_escape(char *out, const char *text, size_t size, const char *kept) {
    size_t length = 0;
    for (size_t at = 0; at < size;) {
        const size_t run =
            text[at] && strchr(kept, text[at]) ? 1 : printable_size((const unsigned char *)text + at, size - at);
        memcpy(out + length, text + at, run);
        length += run;
        at += run;
        if (run == 0) length += (size_t)snprintf(out + length, 5, "\\x%02x", (unsigned char)text[at++]);
    }
    out[length] = '\0';
    return length;
}

void script_copy_sized(void *to, size_t to_size, const void *from, size_t from_size) {
    const uint32_t size = (uint32_t)to_size;
    memcpy(to, from, to_size < from_size ? to_size : from_size);
    memcpy(to, &size, sizeof size);
}

enum { COMPARED_BYTES = 64 };

static size_t least_of(size_t a, size_t b) { return a < b ? a : b; }

static bool same_letter(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = least_of(strlen(a), COMPARED_BYTES);
    const size_t columns = least_of(strlen(b), COMPARED_BYTES);
    uint8_t cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least_of(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = least_of(best, (size_t)cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = least_of(best, (size_t)cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void name_search_offer(name_search *search, const char *name) {
    size_t distance = edit_distance(search->wanted, name);
    /* "pos" is nearer to "position" than to "mass". */
    const size_t typed = strlen(search->wanted);
    if (typed >= 3 && strncmp(name, search->wanted, typed) == 0) distance = least_of(distance, 2);
    const bool wins_tie = search->unordered && search->nearest && strcmp(name, search->nearest) < 0;
    if (search->nearest && distance >= search->distance + wins_tie) return;
    search->nearest = name;
    search->distance = distance;
}

const char *rtk_nearest_name(const char *name, const char *const *names, size_t count) {
    name_search search = {.wanted = name};
    for (size_t i = 0; i < count; i++) name_search_offer(&search, names[i]);
    return search.nearest;
}

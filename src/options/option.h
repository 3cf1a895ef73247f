/* What is done to any def by its table: defaults, checks, copies and its form on the wire. */
#ifndef OPTIONS_OPTION_H
#define OPTIONS_OPTION_H

#include "base/bytes.h"
#include "options/tables.h"

/* Options are given as doubles, which skip whole numbers above this. */
#define LARGEST_WHOLE 0x1p53

static inline bool option_is_whole(const rtk_option *row) { return row->type <= RTK_OPTION_COLOR; }
static inline bool option_is_float(const rtk_option *row) {
    return row->type >= RTK_OPTION_FLOAT && row->type <= RTK_OPTION_QUAT;
}
/* The digits that print a number of the row as it was meant: all of a whole one, and none that a float lacks. */
static inline int option_digits(const rtk_option *row) { return option_is_whole(row) ? 20 : 7; }

/* The bytes of the member, and of one of its items if it is a list. */
size_t option_size(const rtk_option *row);
size_t option_item_size(const rtk_option *row);
/* Whether the number is in the row's range. For floats, it and the range are rounded to floats first. */
bool option_allows(const rtk_option *row, double number);
/* rtk_option_set without its checks. The number must fit the member's type. */
void option_store(const rtk_option *row, void *def, uint32_t index, double number);
/* Sets the member at `given_offset`, if the row has one. `length` is for a list. */
void option_note_given(const rtk_option *row, void *def, uint32_t length);

/* The whole of a `*_def_init`: fills the first `size` bytes of a caller's def with the defaults. */
void def_init(rtk_def_kind kind, void *def, size_t size);

/* These give RTK_OK, or RTK_INVALID with the like of "Hero: character.radius is -1; use 0.01 to 100". `subject`
 * may be null. `group` starts each name, as "character." does. A shape or a nested def is the caller's to
 * check, as is any rule between two options. */
rtk_result options_check(const rtk_option *rows, const void *def, const char *subject, const char *group,
                         rtk_error *error);
rtk_result option_check_number(const rtk_option *row, double number, const char *subject, const char *group,
                               rtk_error *error);

/* These take the rows that have `flag`, or all for 0. */
void options_copy(const rtk_option *rows, uint32_t flag, void *to, const void *from);
/* A float takes 4 bytes, a 64-bit member 8, and any other number a varint. Lists and texts have no form here. */
void options_write(const rtk_option *rows, uint32_t flag, const void *def, byte_writer *out);
/* The values are not checked against their ranges. */
void options_read(const rtk_option *rows, uint32_t flag, void *def, byte_reader *in);

#endif

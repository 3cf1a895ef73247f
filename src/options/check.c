/* Checks a def, or one number for it, against its table. */
#include "options/option.h"

#include "base/error.h"
#include "base/text.h"
#include "base/vector.h"
#include "retick/entity.h"

#include <stdio.h>

#define REFUSE(row, format, ...)                                                                                       \
    error_set(error, RTK_INVALID, "%.63s%s%s%s " format, subject ? subject : "", subject ? ": " : "", group,           \
              (row)->name, __VA_ARGS__)

rtk_result option_check_number(const rtk_option *row, double number, const char *subject, const char *group,
                               rtk_error *error) {
    if (option_allows(row, number)) return RTK_OK;
    const double unset = option_is_float(row) ? (double)RTK_FORECAST_UNSET : 0;
    if (row->flags & RTK_OPTION_INHERITS && number == unset) return RTK_OK;
    if (!isfinite(number)) return REFUSE(row, "%s", "is not finite");
    double low, high;
    rtk_option_range(row, &low, &high);
    if (row->type == RTK_OPTION_LAYERS) return REFUSE(row, "names a layer above %d", RTK_LAYERS - 1);
    const int digits = option_digits(row);
    char more[160] = "";
    for (size_t i = 0; row->type == RTK_OPTION_CHOICE && row->choices[i]; i++)
        text_append(more, sizeof more, "%s%s",
                    i == 0                ? ", for "
                    : row->choices[i + 1] ? ", "
                                          : " or ",
                    row->choices[i]);
    if (row->flags & RTK_OPTION_OR_ZERO) text_append(more, sizeof more, ", or 0");
    return REFUSE(row, "is %.*g; use %.*g to %.*g%s", digits, number, digits, low, digits, high, more);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables
static rtk_result check_row(const rtk_option *row, const void *def, const char *subject, const char *group,
                            rtk_error *error) {
    const void *member = (const char *)def + row->offset;
    uint32_t length = row->max_length ? row->max_length : 1;
    if (row->max_length && row->given_offset) memcpy(&length, (const char *)def + row->given_offset, sizeof length);
    if (row->max_length && (length < row->min_length || length > row->max_length))
        return error_set(error, RTK_INVALID, "%.63s%sthe count of %s%s is %u; use %u to %u", subject ? subject : "",
                         subject ? ": " : "", group, row->name, length, row->min_length, row->max_length);

    if (row->type == RTK_OPTION_TEXT) {
        const char *text = rtk_option_text(row, def);
        return !text || option_allows(row, (double)strlen(text)) ? RTK_OK
                                                                 : REFUSE(row, "is longer than %g bytes", row->high);
    }
    if (row->type == RTK_OPTION_QUAT)
        return quat_is_usable(*(const rtk_quat *)member)
                   ? RTK_OK
                   : REFUSE(row, "%s", "is zero or not finite, so it is no rotation");
    for (uint32_t i = 0; row->type == RTK_OPTION_TABLE && i < length; i++) {
        char inner[128];
        (void)snprintf(inner, sizeof inner, "%s%s.", group, row->name);
        if (options_check(row->rows, (const char *)member + (size_t)i * row->size, subject, inner, error))
            return RTK_INVALID;
    }
    for (uint32_t i = 0, count = rtk_option_count(row, def); i < count; i++)
        if (option_check_number(row, rtk_option_get(row, def, i), subject, group, error)) return RTK_INVALID;
    return RTK_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables
rtk_result options_check(const rtk_option *rows, const void *def, const char *subject, const char *group,
                         rtk_error *error) {
    for (const rtk_option *row = rows; row->name; row++)
        if (row->type != RTK_OPTION_BOOL && check_row(row, def, subject, group, error)) return RTK_INVALID;
    return RTK_OK;
}

rtk_result rtk_option_set(const rtk_option *option, void *def, uint32_t index, double number, rtk_error *error) {
    const uint32_t count = rtk_option_count(option, def);
    const bool adds = index == count && count < option->max_length && option->type <= RTK_OPTION_FLOAT;
    if (index >= count && !adds)
        return error_set(error, RTK_INVALID, "%s has %u numbers, so none at index %u", option->name, count, index);
    if (option_check_number(option, number, NULL, "", error) != RTK_OK) return RTK_INVALID;
    if (option_is_whole(option) && number != floor(number))
        return error_set(error, RTK_INVALID, "%s is %.15g; use a whole number", option->name, number);
    if (option_is_whole(option) && number > LARGEST_WHOLE)
        return error_set(error, RTK_INVALID, "%s is above 2^53, where a double isn't exact; write its member directly",
                         option->name);
    option_store(option, def, index, number);
    option_note_given(option, def, count + adds);
    return RTK_OK;
}

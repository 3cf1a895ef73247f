/* The files that flags name for the program to write. One replaces only an earlier file of its own kind. */
#ifndef APP_OUTPUT_FILE_H
#define APP_OUTPUT_FILE_H

#include "options.h"

/* A PNG chunk that follows the header in a screenshot, and tells it from a game's texture. */
#define SCREENSHOT_MARK "\0\0\0\x0ftEXtSoftware\0Retick\xf6\x63\x49\x8a"
enum { SCREENSHOT_MARK_AT = 33, SCREENSHOT_MARK_BYTES = sizeof SCREENSHOT_MARK - 1 };

/* Checks --report, --record and --screenshot, so that a long run doesn't end by finding that it can't be saved, or by
 * destroying something. It changes no file. */
bool output_files_check(const options *flags, rtk_error *error);
/* Fails with the reason that `cause`, an errno, gives. */
bool output_file_refuse(const char *flag, const char *path, int cause, rtk_error *error);

#endif

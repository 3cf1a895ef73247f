/* A secret key on disk: a JSON Web Key that only its owner can read. */
#ifndef APP_ADMISSION_KEY_FILE_H
#define APP_ADMISSION_KEY_FILE_H

#include <retick/token.h>

/* Fails if the file exists. */
bool key_file_write(const char *path, rtk_key_kind kind, const rtk_key *secret, rtk_error *error);
bool key_file_read(const char *path, rtk_key_kind kind, rtk_key *secret, rtk_error *error);
/* `source` names the flag or setting that gave the text. */
bool key_parse_public(const char *source, const char *text, rtk_key *key, rtk_error *error);

#endif

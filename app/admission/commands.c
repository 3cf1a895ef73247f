/* `retick keygen` and `retick token`. Each prints its result, alone, on standard output. */
#include "commands.h"

#include "admission/key_file.h"
#include "log.h"
#include "process.h"

static int print_result(const char *text) {
    if (puts(text) >= 0 && fflush(stdout) == 0) return 0;
    log_print("", RTK_LOG_ERROR, "can't write to standard output");
    return EXIT_FAILED_RUN;
}

int command_keygen(const options *flags) {
    const rtk_key_kind kind = flags->issuer ? RTK_KEY_ISSUER : RTK_KEY_SERVER;
    rtk_key secret;
    rtk_error error;
    if (!flags->show && rtk_key_generate(&secret, &error) != RTK_OK) return log_failed_run(&error);
    if (flags->show ? !key_file_read(flags->path, kind, &secret, &error)
                    : !key_file_write(flags->path, kind, &secret, &error))
        return log_bad_input(&error);
    const rtk_key public_key = rtk_key_public(kind, &secret);
    char text[RTK_KEY_TEXT_BYTES];
    rtk_key_to_text(&public_key, text);
    return print_result(text);
}

int command_token(const options *flags) {
    const double now = process_unix_seconds();
    rtk_claims claims = {
        .client = (rtk_client_id)flags->client_id, .issued_at = now, .expires_at = now + flags->expires_seconds};
    rtk_key secret;
    rtk_error error;
    char token[RTK_MAX_TOKEN + 1];
    if (!key_parse_public("--server-key", flags->server_key, &claims.server_key, &error) ||
        !key_file_read(flags->key_file, RTK_KEY_ISSUER, &secret, &error) ||
        rtk_token_issue(&secret, &claims, token, &error) != RTK_OK)
        return log_bad_input(&error);
    return print_result(token);
}

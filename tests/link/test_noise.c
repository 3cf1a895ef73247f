/* What the handshake refuses. */
#include "link/noise.h"
#include "support/test.h"

static void a_low_order_key_is_refused(void **state) {
    (void)state;
    const uint8_t zeros[CIPHER_KEY_BYTES] = {0};
    const noise_keypair pair = {.secret_key = {1}};
    const noise_state begun = noise_begin(zeros, 0);
    uint8_t reply[NOISE_REPLY_OVERHEAD];
    noise_session session;
    assert_false(noise_write_reply(&begun, zeros, &pair, &pair, zeros, 0, reply, &session));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_low_order_key_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

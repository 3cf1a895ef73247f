/* The handshake against the public test vector. */
#include <jansson.h>
#include <sodium.h>
#include <string.h>

#include "link/noise.h"
#include "support/test.h"

typedef struct field {
    uint8_t data[256];
    size_t size;
} field;

static field field_of(const json_t *object, const char *key) {
    const char *hex = json_string_value(json_object_get(object, key));
    assert_non_null(hex);
    field value = {0};
    assert_int_equal(sodium_hex2bin(value.data, sizeof value.data, hex, strlen(hex), NULL, &value.size, NULL), 0);
    return value;
}

static noise_keypair keypair_of(const json_t *vector, const char *key) {
    noise_keypair pair;
    memcpy(pair.secret_key, field_of(vector, key).data, CIPHER_KEY_BYTES);
    cipher_public_key(pair.public_key, pair.secret_key);
    return pair;
}

static void assert_transport_messages(const json_t *messages, const noise_session *initiator,
                                      const noise_session *responder) {
    assert_true(json_array_size(messages) > 2);
    for (size_t i = 2; i < json_array_size(messages); i++) {
        const field payload = field_of(json_array_get(messages, i), "payload");
        const field expected = field_of(json_array_get(messages, i), "ciphertext");
        field text = payload;
        cipher_seal((i % 2 ? responder : initiator)->send_key, i / 2 - 1, NULL, 0, text.data, text.size);
        assert_memory_equal(text.data, expected.data, expected.size);
        assert_true(cipher_open((i % 2 ? initiator : responder)->receive_key, i / 2 - 1, NULL, 0, expected.data,
                                expected.size, text.data));
        assert_memory_equal(text.data, payload.data, payload.size);
    }
}

static void the_handshake_reproduces_the_vector(void **state) {
    (void)state;
    json_t *file = json_load_file(RETICK_SHARED_DIR "/vectors/noise_nx.json", 0, NULL);
    assert_non_null(file);
    assert_true(cipher_start());
    const json_t *vector = json_array_get(json_object_get(file, "vectors"), 0);
    const json_t *messages = json_object_get(vector, "messages");
    const noise_keypair dialler = keypair_of(vector, "init_ephemeral");
    const noise_keypair ephemeral = keypair_of(vector, "resp_ephemeral");
    const noise_keypair identity = keypair_of(vector, "resp_static");
    const field prologue = field_of(vector, "init_prologue");
    const field first = field_of(json_array_get(messages, 0), "payload");
    const field second = field_of(json_array_get(messages, 1), "payload");
    field expected = field_of(json_array_get(messages, 1), "ciphertext");
    assert_memory_equal(field_of(json_array_get(messages, 0), "ciphertext").data, dialler.public_key, CIPHER_KEY_BYTES);

    const noise_state begun = noise_begin(prologue.data, prologue.size);
    const noise_state shared = noise_after_first(&begun, dialler.public_key, first.data, first.size);
    field reply;
    noise_session responder;
    assert_true(noise_write_reply(&shared, dialler.public_key, &ephemeral, &identity, second.data, second.size,
                                  reply.data, &responder));
    assert_int_equal(expected.size, second.size + NOISE_REPLY_OVERHEAD);
    assert_memory_equal(reply.data, expected.data, expected.size);

    field payload;
    uint8_t key[CIPHER_KEY_BYTES];
    noise_session initiator;
    for (size_t at = 0; at < expected.size; at++) {
        reply.data[at] ^= 1;
        assert_false(noise_read_reply(&shared, &dialler, reply.data, second.size, payload.data, key, &initiator));
        reply.data[at] ^= 1;
    }
    assert_true(noise_read_reply(&shared, &dialler, reply.data, second.size, payload.data, key, &initiator));
    assert_memory_equal(payload.data, second.data, second.size);
    assert_memory_equal(key, identity.public_key, sizeof key);
    expected = field_of(vector, "handshake_hash");
    assert_memory_equal(initiator.hash, expected.data, expected.size);
    assert_memory_equal(responder.hash, expected.data, expected.size);
    assert_transport_messages(messages, &initiator, &responder);
    json_decref(file);
}

int main(void) {
    if (!has_shared_folder()) return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_handshake_reproduces_the_vector)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

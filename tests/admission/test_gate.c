/* A server's memory of spent tokens, on a clock that the test sets. */
#include "support/counting_allocator.h"
#include "support/test.h"

#include <retick/token.h>

#include <string.h>

static const rtk_key ISSUER = {{1}}, SERVER = {{2}};
static const double START = 1000;

typedef struct ticket {
    char text[RTK_MAX_TOKEN + 1];
} ticket;

static ticket issue(double issued_at, double expires_at) {
    ticket made;
    assert_int_equal(rtk_token_issue(&ISSUER, &(rtk_claims){7, SERVER, issued_at, expires_at}, made.text, NULL),
                     RTK_OK);
    return made;
}

static int open_gate(void **state) {
    rtk_gate_def def;
    rtk_gate_def_init(&def, sizeof def);
    def.issuer_key = rtk_key_public(RTK_KEY_ISSUER, &ISSUER);
    def.server_key = SERVER;
    def.started_at = START;
    def.max_spent = 4;
    return (int)rtk_gate_create(&def, (rtk_gate **)state, NULL);
}

static int close_gate(void **state) {
    rtk_gate_destroy(*state);
    return 0;
}

/* `why` is part of the refusal, or null for an admission. */
static void expect(rtk_gate *gate, const ticket *shown, double now, const char *why) {
    rtk_admission admission = {.token = shown->text};
    rtk_error refusal = {0};
    assert_int_equal(rtk_gate_admit(gate, &admission, now, &refusal), !why);
    assert_int_equal(admission.client, why ? 0 : 7);
    if (why && !strstr(refusal.message, why)) fail_msg("refused with \"%s\"", refusal.message);
}

static void a_full_memory_never_lets_a_token_in_twice(void **state) {
    ticket tickets[10];
    for (int i = 0; i < 10; i++) {
        tickets[i] = issue(START + i, START + 500);
        expect(*state, &tickets[i], START + 20, NULL);
    }
    for (int i = 0; i < 10; i++) expect(*state, &tickets[i], START + 20, i < 6 ? "too old" : "has been used");
}

static void expired_tokens_make_room_and_stay_out_when_the_clock_steps_back(void **state) {
    const ticket patient = issue(START, START + 500), first = issue(START + 1, START + 2);
    expect(*state, &first, START + 1, NULL);
    for (int i = 2; i < 12; i++) {
        const ticket brief = issue(START + i, START + i + 1);
        expect(*state, &brief, START + i, NULL);
    }
    expect(*state, &first, START + 1, "expired");
    expect(*state, &patient, START + 20, NULL);
}

static void a_token_holds_only_between_the_start_and_its_expiry(void **state) {
    const ticket early = issue(START - 0.01, START + 500), good = issue(START + 100, START + 200);
    expect(*state, &early, START, "before the server started");
    expect(*state, &good, START, "isn't valid yet");
    expect(*state, &good, START + 200, "expired");
    expect(*state, &good, START + 199.9, NULL);
}

static void a_token_from_the_millisecond_of_the_start_holds(void **state) {
    (void)state;
    rtk_gate_def def;
    rtk_gate_def_init(&def, sizeof def);
    def.issuer_key = rtk_key_public(RTK_KEY_ISSUER, &ISSUER);
    def.server_key = SERVER;
    def.started_at = START + 0.1234;
    rtk_gate *gate = NULL;
    assert_int_equal(rtk_gate_create(&def, &gate, NULL), RTK_OK);
    const ticket early = issue(START + 0.1229, START + 500), prompt = issue(START + 0.1236, START + 500);
    expect(gate, &early, START + 1, "before the server started");
    expect(gate, &prompt, START + 1, NULL);
    rtk_gate_destroy(gate);
}

static void no_change_of_one_character_gets_in(void **state) {
    const ticket good = issue(START, START + 500);
    for (size_t i = 0; good.text[i]; i++) {
        ticket changed = good;
        changed.text[i] = (char)(good.text[i] ^ 1 << i % 8);
        expect(*state, &changed, START, "token");
    }
    expect(*state, &good, START, NULL);
}

static void a_gate_takes_all_its_memory_at_first_or_fails_cleanly(void **state) {
    (void)state;
    rtk_gate *gate = NULL;
    allocation_counts counts;
    const rtk_allocator allocator = counting_allocator(&counts);
    rtk_gate_def def;
    rtk_gate_def_init(&def, sizeof def);
    def.issuer_key = rtk_key_public(RTK_KEY_ISSUER, &ISSUER);
    def.server_key = SERVER;
    def.started_at = START;
    def.allocator = &allocator;
    for (size_t refused = 1;; refused++) {
        counts = (allocation_counts){.refuse_from = refused};
        const rtk_result result = rtk_gate_create(&def, &gate, NULL);
        if (result == RTK_OK) break;
        assert_int_equal(result, RTK_NO_MEMORY);
        assert_int_equal(counts.live, 0);
    }
    assert_at_least(counts.refuse_from, 2);
    const ticket good = issue(START, START + 500);
    expect(gate, &good, START, NULL);
    rtk_gate_destroy(gate);
    assert_int_equal(counts.live, 0);
}

#define gate_test(test) cmocka_unit_test_setup_teardown(test, open_gate, close_gate)

int main(void) {
    const struct CMUnitTest tests[] = {gate_test(a_full_memory_never_lets_a_token_in_twice),
                                       gate_test(expired_tokens_make_room_and_stay_out_when_the_clock_steps_back),
                                       gate_test(a_token_holds_only_between_the_start_and_its_expiry),
                                       cmocka_unit_test(a_token_from_the_millisecond_of_the_start_holds),
                                       gate_test(no_change_of_one_character_gets_in),
                                       cmocka_unit_test(a_gate_takes_all_its_memory_at_first_or_fails_cleanly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

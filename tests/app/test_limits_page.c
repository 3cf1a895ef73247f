/* The defaults and ranges in docs/reference/limits.md are the program's. */
#include "app/fixture.h"

#include "retick/jolt.h"
#include "retick/lua.h"
#include "retick/retick.h"

/* Reads the like of "65,536" or "8 MiB". */
static double amount(const char *text) {
    char digits[64] = "";
    for (size_t length = 0; *text && strchr("0123456789.,", *text) && length + 1 < sizeof digits; text++)
        if (*text != ',') digits[length++] = *text;
    assert_true(digits[0] != '\0');
    const char *const units[] = {" KiB", " MiB", " GiB"};
    for (int i = 0; i < 3; i++)
        if (strncmp(text, units[i], 4) == 0) return ldexp(strtod(digits, NULL), 10 * (i + 1));
    return strtod(digits, NULL);
}

static void check_row(const char *page, const char *key, double in_force) {
    char text[128], fallback[32], range[64];
    (void)snprintf(text, sizeof text, "| `%s` | ", key);
    const char *row = strstr(page, text);
    if (!row) fail_msg("docs/reference/limits.md has no row for %s", key);
    assert_non_null(row);
    assert_int_equal(sscanf(row + strlen(text), "%31[^|]| %63[^|]", fallback, range), 2);
    assert_near(amount(fallback), in_force, 0);

    const char *to = strstr(range, " to ");
    assert_non_null(to);
    (void)snprintf(text, sizeof text, "%s = -1\n", key);
    scratch_write("game/project.toml", text);
    const char *offer = strstr(retick_run(2, "sim game")->err, "; use ");
    assert_non_null(offer);
    assert_near(number_after(offer, "; use "), amount(range), 0);
    assert_near(number_after(offer, " to "), amount(to + 4), 1e-9 * amount(to + 4));
}

static void each_key_has_the_default_and_range_that_the_page_gives(void **state) {
    (void)state;
    rtk_peer_def peer;
    rtk_peer_def_init(&peer, sizeof peer);
    rtk_script_def script;
    rtk_script_def_init(&script, sizeof script);
    rtk_jolt_def jolt;
    rtk_jolt_def_init(&jolt, sizeof jolt);
    rtk_peer *server;
    peer.role = RTK_SERVER;
    assert_int_equal(rtk_peer_create(&peer, &server, NULL), RTK_OK);
    rtk_forecast_def knobs;
    assert_int_equal(rtk_get_forecast(rtk_peer_world(server), 0, &knobs, sizeof knobs), RTK_OK);
    rtk_peer_destroy(server);

    char *page = scratch_read(RETICK_SOURCE_DIR "/docs/reference/limits.md");
#define CHECK_PEER(section, name) check_row(page, section "." #name, peer.name)
    CHECK_PEER("limits", max_entities);
    CHECK_PEER("limits", max_ticks_per_frame);
    CHECK_PEER("limits", max_message_bytes);
    CHECK_PEER("limits", max_backlog_bytes);
    CHECK_PEER("limits", max_messages_per_second);
    CHECK_PEER("limits", max_events);
    CHECK_PEER("network", max_clients);
    CHECK_PEER("network", max_kbps);
    CHECK_PEER("network", timeout_seconds);
    CHECK_PEER("network", rejoin_seconds);
    CHECK_PEER("network", input_hold_seconds);
    CHECK_PEER("network", max_rewind_seconds);
    CHECK_PEER("prediction", max_predicted);
    CHECK_PEER("prediction", max_replay_work);
    CHECK_PEER("prediction", history_seconds);
    CHECK_PEER("prediction", snap_distance);
    check_row(page, "forecast.max_extrapolation_time", knobs.max_extrapolation_time);
    check_row(page, "limits.max_contacts", jolt.max_contacts);
    check_row(page, "limits.max_file_bytes", 64 << 20);
    check_row(page, "limits.max_script_instructions", (double)script.max_instructions);
    check_row(page, "limits.max_script_bytes", (double)script.max_bytes);
    check_row(page, "limits.max_message_depth", script.max_depth);
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {scratch_test(each_key_has_the_default_and_range_that_the_page_gives)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

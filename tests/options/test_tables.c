/* The tables of options, used as an engine binding would. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "options/option.h"
#include "retick/retick.h"

#include <math.h>
#include <stdlib.h>

static const rtk_option *row_of(rtk_def_kind kind, const char *name) {
    const rtk_option *row = rtk_option_find(rtk_def_table(kind)->rows, name);
    assert_non_null(row);
    return row;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tables
static void assert_rows_are_sound(const rtk_option *table) {
    bool *taken = calloc(table->size, 1);
    assert_non_null(taken);
    for (const rtk_option *row = table->rows; row->name; row++) {
        assert_ptr_equal(rtk_option_find(table->rows, row->name), row);
        assert_true(row->help && row->help[strlen(row->help) - 1] == '.');
        assert_true(row->offset + option_size(row) <= table->size);
        for (size_t at = row->offset; at < row->offset + option_size(row); at++) {
            if (taken[at]) fail_msg("%s.%s overlaps another row", table->name, row->name);
            taken[at] = true;
        }
        if (row->rows) assert_rows_are_sound(row);
    }
    free(taken);
}

static void every_row_has_its_own_name_and_bytes_and_a_help(void **state) {
    (void)state;
    unsigned count = 0;
    for (const rtk_option *table; (table = rtk_def_table((rtk_def_kind)count)) != NULL; count++)
        assert_rows_are_sound(table);
    assert_int_equal(count, RTK_DEF_WATER + 1);
}

/* A record holds the def word for word, and names its words by these rows. */
static void every_word_of_the_forecast_def_has_its_row_in_order(void **state) {
    (void)state;
    size_t offset = sizeof(uint32_t);
    for (const rtk_option *row = FORECAST_OPTIONS; row->name; row++, offset += sizeof(uint32_t))
        assert_int_equal(row->offset, offset);
    assert_int_equal(offset, sizeof(rtk_forecast_def));
}

static void every_number_takes_its_default_and_both_ends_and_nothing_beyond(void **state) {
    (void)state;
    const rtk_option *table = NULL;
    for (unsigned kind = 0; (table = rtk_def_table((rtk_def_kind)kind)) != NULL; kind++) {
        void *def = calloc(1, table->size);
        rtk_options_init(table->rows, def);
        for (const rtk_option *row = table->rows; row->name; row++) {
            double low, high;
            rtk_option_range(row, &low, &high);
            const double most = option_is_whole(row) ? fmin(high, LARGEST_WHOLE) : high;
            for (uint32_t i = 0; i < rtk_option_count(row, def); i++) {
                assert_int_equal(rtk_option_set(row, def, i, row->initial[i], NULL), RTK_OK);
                assert_int_equal(rtk_option_set(row, def, i, low, NULL), RTK_OK);
                assert_int_equal(rtk_option_set(row, def, i, most, NULL), RTK_OK);
                assert_int_equal(rtk_option_set(row, def, i, (double)NAN, NULL), RTK_INVALID);
                if (high < 1e30) assert_int_equal(rtk_option_set(row, def, i, 2 * high + 1, NULL), RTK_INVALID);
                assert_true((float)rtk_option_get(row, def, i) == (float)most);
            }
        }
        free(def);
    }
}

static void a_value_that_is_set_by_its_row_lands_in_its_member(void **state) {
    (void)state;
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    rtk_error error;
    assert_int_equal(rtk_option_set(row_of(RTK_DEF_ENTITY, "restitution"), &def, 0, 0.25, NULL), RTK_OK);
    assert_int_equal(rtk_option_set(row_of(RTK_DEF_ENTITY, "position"), &def, 2, 7, NULL), RTK_OK);
    assert_int_equal(rtk_option_set(row_of(RTK_DEF_ENTITY, "body"), &def, 0, RTK_BODY_DYNAMIC, NULL), RTK_OK);
    assert_true(def.restitution == 0.25f && def.position.z == 7 && def.body == RTK_BODY_DYNAMIC);
    assert_string_equal(rtk_option_text(row_of(RTK_DEF_ENTITY, "body"), &def), "dynamic");

    assert_int_equal(rtk_option_set(row_of(RTK_DEF_ENTITY, "restitution"), &def, 0, 2, &error), RTK_INVALID);
    assert_string_equal(error.message, "restitution is 2; use 0 to 1");
    assert_int_equal(rtk_option_set(row_of(RTK_DEF_ENTITY, "layer"), &def, 0, 1.5, &error), RTK_INVALID);
    assert_string_equal(error.message, "layer is 1.5; use a whole number");
    assert_int_equal(rtk_option_set(row_of(RTK_DEF_ENTITY, "position"), &def, 3, 0, NULL), RTK_INVALID);
    assert_int_equal(rtk_option_set(row_of(RTK_DEF_ENTITY, "name"), &def, 0, 0, NULL), RTK_INVALID);

    const rtk_value name = {.type = RTK_VALUE_STRING, .key = "name", .string = "Crate"};
    assert_int_equal(rtk_read_option(NULL, NULL, &name, row_of(RTK_DEF_ENTITY, "name"), &def, NULL), RTK_OK);
    assert_string_equal(rtk_option_text(row_of(RTK_DEF_ENTITY, "name"), &def), "Crate");
}

static void a_list_grows_at_its_end_up_to_its_room(void **state) {
    (void)state;
    rtk_vehicle_def def;
    rtk_vehicle_def_init(&def, sizeof def);
    const rtk_option *gears = row_of(RTK_DEF_VEHICLE, "gears");
    assert_int_equal(rtk_option_count(gears, &def), 5);
    assert_int_equal(rtk_option_set(gears, &def, 6, 0.5, NULL), RTK_INVALID);
    for (uint32_t i = 5; i < RTK_MAX_GEARS; i++) assert_int_equal(rtk_option_set(gears, &def, i, 0.5, NULL), RTK_OK);
    assert_int_equal(def.gear_count, RTK_MAX_GEARS);
    assert_int_equal(rtk_option_set(gears, &def, RTK_MAX_GEARS, 0.5, NULL), RTK_INVALID);
}

static void a_character_may_have_any_value_for_a_key_that_it_ignores(void **state) {
    (void)state;
    const rtk_value keys[] = {{.type = RTK_VALUE_NUMBER, .key = "friction", .number = 500},
                              {.type = RTK_VALUE_TABLE, .key = "character"}};
    rtk_entity_reader_def source;
    rtk_entity_reader_def_init(&source, sizeof source);
    rtk_entity_reader *reader = NULL;
    assert_int_equal(rtk_entity_reader_create(&source, &reader, NULL), RTK_OK);
    for (uint32_t count = 1; count <= 2; count++) {
        rtk_entity_def def;
        rtk_entity_def_init(&def, sizeof def);
        const rtk_value table = {.type = RTK_VALUE_TABLE, .items = keys, .count = count};
        assert_int_equal(rtk_read_entity(reader, &table, NULL, &def, NULL), count == 2 ? RTK_OK : RTK_INVALID);
    }
    rtk_entity_reader_destroy(reader);
}

static void only_what_never_changes_is_fixed(void **state) {
    (void)state;
    assert_int_equal(row_of(RTK_DEF_ENTITY, "rotation")->flags, RTK_OPTION_AT_SPAWN);
    assert_int_equal(row_of(RTK_DEF_ENTITY, "scale")->flags, RTK_OPTION_AT_SPAWN);
    assert_int_equal(row_of(RTK_DEF_ENTITY, "mass")->flags, RTK_OPTION_AT_SPAWN);
    assert_int_equal(row_of(RTK_DEF_ENTITY, "sensor")->flags, RTK_OPTION_AT_SPAWN | RTK_OPTION_FIXED);
}

static void a_key_that_needs_the_entity_reader_is_refused_without_it(void **state) {
    (void)state;
    static const char *const KEYS[] = {"character", "joint", "angles_deg", "plane", "components"};
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    for (size_t i = 0; i < sizeof KEYS / sizeof *KEYS; i++) {
        const rtk_value value = {.type = RTK_VALUE_STRING, .key = KEYS[i], .string = "nonsense"};
        const rtk_value table = {.type = RTK_VALUE_TABLE, .items = &value, .count = 1};
        rtk_error error;
        assert_int_equal(rtk_read_option(NULL, NULL, &value, row_of(RTK_DEF_ENTITY, KEYS[i]), &def, &error),
                         RTK_INVALID);
        assert_true(strstr(error.message, KEYS[i]) && strstr(error.message, "use rtk_read_entity"));
        assert_int_equal(rtk_read_option(NULL, NULL, &table, rtk_def_table(RTK_DEF_ENTITY), &def, NULL), RTK_INVALID);
    }
}

static void a_seed_that_is_got_and_set_is_kept_or_refused(void **state) {
    (void)state;
    const uint64_t exact = (uint64_t)1 << 53, seeds[] = {exact - 1, exact, exact + 1, exact + 3, UINT64_MAX};
    const rtk_option *row = row_of(RTK_DEF_PEER, "seed");
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    for (size_t i = 0; i < sizeof seeds / sizeof *seeds; i++) {
        def.seed = seeds[i];
        const rtk_value got = {.type = RTK_VALUE_NUMBER, .number = rtk_option_get(row, &def, 0)};
        const rtk_result expected = seeds[i] <= exact ? RTK_OK : RTK_INVALID;
        assert_int_equal(rtk_option_set(row, &def, 0, got.number, NULL), expected);
        assert_int_equal(rtk_read_option(NULL, NULL, &got, row, &def, NULL), expected);
        assert_true(def.seed == seeds[i]);
        assert_int_equal(options_check(PEER_OPTIONS, &def, NULL, "", NULL), RTK_OK);
    }
}

static void a_cap_is_zero_or_at_least_sixteen(void **state) {
    (void)state;
    const rtk_option *row = row_of(RTK_DEF_PEER, "max_kbps");
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    rtk_error error;
    assert_int_equal(rtk_option_set(row, &def, 0, 5, &error), RTK_INVALID);
    assert_string_equal(error.message, "max_kbps is 5; use 16 to 10000000, or 0");
    assert_int_equal(rtk_option_set(row, &def, 0, 16, NULL), RTK_OK);
    assert_int_equal(rtk_option_set(row, &def, 0, 0, NULL), RTK_OK);
}

static void a_refused_choice_names_the_choices(void **state) {
    (void)state;
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    rtk_error error;
    assert_int_equal(rtk_option_set(row_of(RTK_DEF_ENTITY, "view"), &def, 0, 9, &error), RTK_INVALID);
    assert_string_equal(error.message, "view is 9; use 0 to 4, for auto, predicted, forecast, interpolated or snap");
}

static void the_help_of_prefab_covers_the_c_def(void **state) {
    (void)state;
    assert_non_null(strstr(row_of(RTK_DEF_ENTITY, "prefab")->help, "rtk_prefab_def"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_has_its_own_name_and_bytes_and_a_help),
        cmocka_unit_test(every_word_of_the_forecast_def_has_its_row_in_order),
        cmocka_unit_test(every_number_takes_its_default_and_both_ends_and_nothing_beyond),
        cmocka_unit_test(a_value_that_is_set_by_its_row_lands_in_its_member),
        cmocka_unit_test(a_list_grows_at_its_end_up_to_its_room),
        cmocka_unit_test(a_character_may_have_any_value_for_a_key_that_it_ignores),
        cmocka_unit_test(only_what_never_changes_is_fixed),
        cmocka_unit_test(a_key_that_needs_the_entity_reader_is_refused_without_it),
        cmocka_unit_test(a_seed_that_is_got_and_set_is_kept_or_refused),
        cmocka_unit_test(a_cap_is_zero_or_at_least_sixteen),
        cmocka_unit_test(a_refused_choice_names_the_choices),
        cmocka_unit_test(the_help_of_prefab_covers_the_c_def),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

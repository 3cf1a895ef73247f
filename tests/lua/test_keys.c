/* The reader of entity keys, as a scene file uses it. */
#include "lua/game.h"

#include "retick/keys.h"

#define NUMBER(name, value, at)                                                                                        \
    { RTK_VALUE_NUMBER, at, name, .number = (value) }
#define TEXT(name, value, at)                                                                                          \
    { RTK_VALUE_STRING, at, name, .string = (value) }
#define TABLE(name, at, list)                                                                                          \
    { RTK_VALUE_TABLE, at, name, .items = (list), .count = sizeof(list) / sizeof(list)[0] }

static const rtk_value *find_prefab(void *user, const char *name) {
    (void)user;
    static const rtk_value health[] = {NUMBER("points", 5, 3), NUMBER("armour", 6, 3)};
    static const rtk_value components[] = {TABLE("Health", 3, health)};
    static const rtk_value keys[] = {NUMBER("mass", 8, 2), NUMBER("friction", 1, 2),
                                     TABLE("components", 3, components)};
    static const rtk_value prefab = TABLE("Heavy", 1, keys);
    return name[0] == 'H' ? &prefab : NULL;
}

static rtk_entity_reader *reader_for(const game *match) {
    rtk_entity_reader_def def;
    rtk_entity_reader_def_init(&def, sizeof def);
    def.schema = match->schema;
    def.file = "scene.toml";
    def.find_prefab = find_prefab;
    rtk_entity_reader *reader = NULL;
    assert_int_equal(rtk_entity_reader_create(&def, &reader, NULL), RTK_OK);
    return reader;
}

static void an_entitys_keys_override_its_prefabs_field_by_field(void **state) {
    game *match = *state;
    const rtk_value health[] = {NUMBER("points", 1, 9)};
    const rtk_value components[] = {TABLE("Health", 9, health)};
    const rtk_value keys[] = {NUMBER("mass", 2, 7), TEXT("prefab", "Heavy", 8), TABLE("components", 9, components)};
    rtk_entity_reader *reader = reader_for(match);
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    assert_int_equal(rtk_read_entity(reader, &(rtk_value)TABLE(NULL, 6, keys), "entity 1", &def, NULL), RTK_OK);
    assert_near(def.mass, 2, 0);
    assert_near(def.friction, 1, 0);
    assert_int_equal(def.component_count, 1);
    const int32_t *fields = def.components[0].data;
    assert_int_equal(fields[0], 1);
    assert_int_equal(fields[16], 6);
    rtk_entity_reader_destroy(reader);
}

static void an_error_names_the_file_line_key_and_way_out(void **state) {
    game *match = *state;
    static const rtk_value shape[] = {NUMBER("sphere", -1, 12)};
    static const struct {
        rtk_value key;
        const char *message;
    } cases[] = {
        {NUMBER("pos", 1, 7), "scene.toml:7: A: unknown key \"pos\"; did you mean \"position\"?"},
        {TABLE("shape", 11, shape), "scene.toml:12: A: shape.sphere is -1; use 0.001 to 500000"},
        {NUMBER("layer", 32, 0), "scene.toml:6: A: layer is 32; use 0 to 31"},
        {TEXT("networked", "true", 8), "scene.toml:8: A: networked is \"true\"; use true or false, without quotes"},
        {TEXT("parent", "\x1b", 8), "scene.toml:8: A: parent is \"\\x1b\", but no entity has that name"},
        {TEXT("prefab", "Light", 9), "scene.toml:9: A: prefab is \"Light\", but no prefab has that name"},
    };
    rtk_entity_reader *reader = reader_for(match);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const rtk_value keys = {RTK_VALUE_TABLE, 6, .items = &cases[i].key, .count = 1};
        rtk_entity_def def;
        rtk_entity_def_init(&def, sizeof def);
        rtk_error error;
        assert_int_equal(rtk_read_entity(reader, &keys, "A", &def, &error), RTK_INVALID);
        assert_string_equal(error.message, cases[i].message);
    }
    rtk_entity_reader_destroy(reader);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        game_test(an_entitys_keys_override_its_prefabs_field_by_field),
        game_test(an_error_names_the_file_line_key_and_way_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Components and input by name. */
#include "support/match.h"

#define NUMBERS(...) (&(rtk_field_value){.numbers = {__VA_ARGS__}})

static rtk_result declare(match *game, const char *component, const char *name, rtk_field_type type, uint32_t count) {
    rtk_field_def def;
    rtk_field_def_init(&def, sizeof def, name, type, 0);
    def.count = count;
    if (type == RTK_FIELD_INT) def.min = 1;
    return rtk_schema_declare(game->schema, component, &def, NULL);
}

static void declare_kit(match *game) {
    assert_ok(declare(game, "Kit", "worn", RTK_FIELD_BOOL, 0));
    assert_ok(declare(game, "Kit", "level", RTK_FIELD_INT, 0));
    assert_ok(declare(game, "Kit", "title", RTK_FIELD_STRING, 0));
    assert_ok(declare(game, "Kit", "path", RTK_FIELD_VEC3, 3));
    assert_ok(declare(game, "Kit", "friend", RTK_FIELD_ENTITY, 0));
    assert_ok(declare(game, "Kit", "aim", RTK_FIELD_QUAT, 0));
}

static rtk_field_value get(const node *self, rtk_entity entity, const char *component, const char *field) {
    rtk_field_value value;
    assert_ok(rtk_get_field(self->world, entity, component, field, &value, 1, NULL));
    return value;
}

static void fields_that_are_set_one_at_a_time_reach_a_client(void **state) {
    match *game = *state;
    declare_kit(game);
    const node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity truth = node_avatar(server, client), copy = node_avatar(client, client);
    rtk_field_value path[3] = {{.numbers = {1, 2, 3}}, {.numbers = {4, 5, 6}}};
    assert_ok(rtk_set_field(server->world, truth, "Kit", "worn", NUMBERS(1), 1));
    assert_ok(rtk_set_field(server->world, truth, "Kit", "path", path, 2));
    assert_ok(rtk_set_field(server->world, truth, "Kit", "level", NUMBERS(INT32_MAX), 1));
    assert_ok(rtk_set_field(server->world, truth, "Kit", "title", &(rtk_field_value){.text = "Sir"}, 1));
    assert_ok(rtk_set_field(server->world, truth, "Kit", "friend", &(rtk_field_value){.entity = truth}, 1));
    assert_ok(rtk_set_field(server->world, truth, "Tally", "count", NUMBERS(-4), 1));
    match_run(game, 1);
    assert_true(get(client, copy, "Kit", "worn").numbers[0] == 1);
    assert_true(get(client, copy, "Kit", "level").numbers[0] == INT32_MAX);
    assert_true(get(client, copy, "Kit", "aim").numbers[3] == 1);
    assert_int_equal(strcmp(get(client, copy, "Kit", "title").text, "Sir"), 0);
    assert_int_equal(get(client, copy, "Kit", "friend").entity, copy);
    assert_int_equal(node_tally(client, copy).count, -4);
    uint32_t count = 0;
    memset(path, 0, sizeof path);
    assert_ok(rtk_get_drawn_field(client->peer, copy, "Kit", "path", path, 3, &count));
    assert_int_equal(count, 2);
    assert_at_most(fabs(path[1].numbers[2] - 6), 0.01);
    assert_int_equal(rtk_set_field(client->world, copy, "Kit", "worn", NUMBERS(0), 1), RTK_NOT_SIMULATED);
}

static void input_is_set_and_read_by_name(void **state) {
    rtk_schema *schema = ((match *)*state)->schema;
    assert_ok(declare(*state, NULL, "gear", RTK_FIELD_INT, 0));
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_HOST;
    def.schema = schema;
    rtk_peer *peer;
    assert_ok(rtk_peer_create(&def, &peer, NULL));
    assert_ok(rtk_update(peer, 0));
    node host = {.world = rtk_peer_world(peer)};
    rtk_entity_def body = crate_def("Body", vec3_zero());
    const rtk_entity bot = node_spawn(&host, &body);
    body.owner = rtk_local_client(peer, 0);
    const rtk_entity own = node_spawn(&host, &body);
    assert_ok(rtk_set_input_field(peer, 0, "move", NUMBERS(0.5, -1), 1));
    assert_ok(rtk_set_input_field(peer, 0, "fire", NUMBERS(1), 1));
    assert_ok(rtk_set_field(host.world, bot, NULL, "gear", NUMBERS(3), 1));
    assert_ok(rtk_step(peer));
    assert_true(get(&host, own, NULL, "move").numbers[1] == -1 && rtk_pressed(host.world, own, "fire"));
    assert_true(get(&host, bot, NULL, "gear").numbers[0] == 3);
    rtk_peer_destroy(peer);
}

static void a_packed_struct_starts_an_entity(void **state) {
    match *game = *state;
    declare_kit(game);
    const rtk_component kit = rtk_schema_find(game->schema, "Kit");
    uint64_t data[64];
    assert_at_most((double)rtk_schema_size(game->schema, kit), sizeof data);
    rtk_fields_init(game->schema, kit, data);
    assert_ok(rtk_pack_field(game->schema, "Kit", "level", NUMBERS(9), 1, data, NULL));
    rtk_entity_def def = crate_def("Crate", vec3(0, 1, 0));
    def.components = &(rtk_component_value){kit, data};
    def.component_count = 1;
    match_add(game, &def);
    const node *server = match_serve(game, RTK_SERVER);
    assert_true(get(server, node_find(server, "Crate"), "Kit", "level").numbers[0] == 9);
}

static void refuses(const node *self, const char *component, const char *field, const rtk_field_value *values,
                    uint32_t count, const char *why) {
    assert_int_not_equal(rtk_set_field(self->world, node_find(self, "Floor"), component, field, values, count), RTK_OK);
    assert_mentions(rtk_last_error(self->world)->message, why);
}

static void what_is_wrong_is_named_and_changes_nothing(void **state) {
    match *game = *state;
    declare_kit(game);
    const size_t size = rtk_schema_size(game->schema, rtk_schema_find(game->schema, "Kit"));
    assert_int_equal(declare(game, "Kit", "worn", RTK_FIELD_BOOL, 0), RTK_INVALID);
    assert_int_equal(rtk_schema_size(game->schema, rtk_schema_find(game->schema, "Kit")), size);
    assert_int_equal(declare(game, "Other", "jump", RTK_FIELD_BUTTON, 0), RTK_INVALID);
    assert_int_equal(rtk_schema_find(game->schema, "Other"), 0);
    assert_null(rtk_schema_find_field(game->schema, "Other", "move"));
    assert_int_equal(rtk_schema_find_field(game->schema, NULL, "move")->type, RTK_FIELD_VEC2);
    const node *server = match_serve(game, RTK_SERVER);
    assert_int_equal(declare(game, "Kit", "late", RTK_FIELD_BOOL, 0), RTK_NOT_ALLOWED);
    rtk_field_value many[4] = {0};
    memset(many[0].text, 'a', sizeof many[0].text);
    refuses(server, "Kat", "worn", many, 1, "no component \"Kat\"");
    refuses(server, "Kit", "warn", many, 1, "Kit has no field \"warn\"");
    refuses(server, "Kit", "level", NUMBERS(1.5), 1, "Kit.level is not a whole number");
    refuses(server, "Kit", "level", NUMBERS(0), 1, "Kit.level is 0; use 1");
    refuses(server, "Kit", "path", NUMBERS(1e300), 1, "Kit.path is not finite");
    refuses(server, "Kit", "path", many, 4, "use at most 3");
    refuses(server, "Kit", "worn", many, 2, "is no list");
    refuses(server, "Kit", "worn", NULL, 1, "values is null");
    refuses(server, "Kit", "title", many, 1, "too long");
    assert_int_equal(rtk_get_field(server->world, node_find(server, "Floor"), "Kit", "worn", many, 1, NULL),
                     RTK_NOT_FOUND);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(fields_that_are_set_one_at_a_time_reach_a_client),
        MATCH_TEST(input_is_set_and_read_by_name),
        MATCH_TEST(a_packed_struct_starts_an_entity),
        MATCH_TEST(what_is_wrong_is_named_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

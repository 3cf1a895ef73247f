/* Structs that carry their size work when a program's are shorter, from older headers, or longer, from newer ones.
 * Each ends at a page that can't be touched, so that a read or write past its size ends the test. */
#include "retick/jolt.h"
#include "retick/keys.h"
#include "retick/lua.h"
#include "retick/token.h"
#include "retick/udp.h"
#include "retick/websocket.h"
#include "retick/webtransport.h"
#include "support/match.h"

#include <stdalign.h>
#include <sys/mman.h>

enum { PAGE = 1 << 16, NEWER_BYTES = 32, JUNK = 0xa5 };

static uint8_t *fence;

static void *fenced(size_t size) { return memset(fence - size, JUNK, size); }

static void assert_sized(const void *block, size_t size, size_t known) {
    assert_int_equal(*(const uint32_t *)block, size);
    for (size_t at = known; at < size; at++) assert_int_equal(((const uint8_t *)block)[at], 0);
}

/* NOLINTNEXTLINE(bugprone-sizeof-expression): the field may well be a pointer. */
#define END_OF(type, field) (offsetof(type, field) + sizeof((type *)0)->field)
/* A size of 8 is refused, since it is likely a pointer's. */
#define LEAST(type, field) (END_OF(type, field) > 8 ? END_OF(type, field) : 9)

/* Runs its body with `name` at each size that a `type` with the field `needed` could have, and at some larger. */
#define EACH_SIZE(type, name, needed)                                                                                  \
    for (size_t size = (LEAST(type, needed) + alignof(type) - 1) / alignof(type) * alignof(type);                      \
         size <= sizeof(type) + NEWER_BYTES; size += alignof(type))                                                    \
        for (__typeof__(type) *(name) = fenced(size); name; (name) = NULL)

/* The same, filled by the type's own function. */
#define EACH_DEF(type, name, needed)                                                                                   \
    EACH_SIZE(type, name, needed) if (type##_init(name, size), assert_sized(name, size, sizeof(type)), true)

static void fill_table(void *table, size_t size, const void *whole, size_t whole_size) {
    memset(table, 0, size);
    memcpy(table, whole, size < whole_size ? size : whole_size);
    *(uint32_t *)table = (uint32_t)size;
}

static rtk_peer_def host_def(void) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_HOST;
    return def;
}

static rtk_peer *played(const rtk_peer_def *def) {
    rtk_peer *peer;
    assert_ok(rtk_peer_create(def, &peer, NULL));
    for (int frame = 0; frame < 4; frame++) assert_ok(rtk_update(peer, frame / 32.0));
    return peer;
}

static void a_peer_takes_defaults_for_what_its_def_lacks(void **state) {
    (void)state;
    EACH_DEF(rtk_peer_def, def, role) {
        const bool has_rate = size >= END_OF(rtk_peer_def, tick_rate);
        def->role = RTK_HOST;
        if (has_rate) def->tick_rate = 30;
        rtk_peer *peer = played(def);
        assert_int_equal(rtk_peer_settings(peer)->tick_rate, has_rate ? 30 : 64);
        assert_int_equal(rtk_peer_settings(peer)->max_events, host_def().max_events);
        assert_ok(rtk_check_rollback(def, 2, NULL));
        rtk_peer_destroy(peer);
    }
}

static void entities_and_their_options_spawn(void **state) {
    node *server = match_serve(*state, RTK_SERVER);
    EACH_DEF(rtk_entity_def, def, name) {
        def->name = "Sized";
        rtk_entity_def whole;
        assert_ok(rtk_describe(server->world, node_spawn(server, def), &whole, sizeof whole));
        assert_string_equal(whole.name, "Sized");
        assert_true(whole.enabled && whole.mass == 1 && whole.priority == 1);
    }
    const rtk_entity_def crate = crate_def("Crate", (rtk_vec3){0, 5, 0});
    EACH_DEF(rtk_joint_def, joint, kind) {
        rtk_entity_def def = crate;
        joint->kind = RTK_JOINT_HINGE, def.joint = joint;
        const rtk_entity entity = node_spawn(server, &def);
        assert_ok(rtk_set_joint(server->world, entity, joint));
        rtk_joint_def whole;
        assert_ok(rtk_get_joint(server->world, entity, &whole, sizeof whole));
        assert_true(whole.kind == RTK_JOINT_HINGE && whole.axis.y > 0.999F);
    }
    EACH_DEF(rtk_forecast_def, knobs, correction) {
        rtk_entity_def def = crate;
        knobs->correction = RTK_CORRECTION_POSE, def.forecast = knobs;
        const rtk_entity entity = node_spawn(server, &def);
        assert_ok(rtk_set_forecast(server->world, entity, knobs));
        rtk_forecast_def whole;
        assert_ok(rtk_get_forecast(server->world, entity, &whole, sizeof whole));
        assert_true(whole.correction == RTK_CORRECTION_POSE && whole.stuck_time > 0);
    }
    EACH_DEF(rtk_character_def, character, radius) {
        rtk_entity_def def = crate;
        character->radius = 0.25F, def.character = character;
        assert_ok(rtk_describe(server->world, node_spawn(server, &def), &def, sizeof def));
        assert_true(def.character->radius == 0.25F && def.character->max_slope_deg == 50);
    }
    EACH_DEF(rtk_water_def, water, density) {
        rtk_entity_def def = crate;
        water->density = 800, def.water = water, def.body = RTK_BODY_STATIC;
        assert_ok(rtk_describe(server->world, node_spawn(server, &def), &def, sizeof def));
        assert_true(def.water->density == 800 && def.water->drag == 2);
    }
    EACH_DEF(rtk_vehicle_def, vehicle, wheel_count) {
        rtk_entity_def def = crate;
        def.vehicle = vehicle;
        rtk_wheel wheels[RTK_MAX_WHEELS];
        assert_int_equal(rtk_vehicle_wheels(server->world, node_spawn(server, &def), wheels), 4);
    }
}

static void fields_queries_rpcs_easing_and_conditions_work(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    EACH_SIZE(rtk_field_def, field, offset) {
        rtk_schema *schema;
        rtk_field_def_init(field, size, "level", RTK_FIELD_FLOAT, 0);
        assert_sized(field, size, sizeof *field);
        assert_ok(rtk_schema_create(NULL, &schema, NULL));
        assert_ok(rtk_schema_add_input(schema, sizeof(float), NULL));
        assert_ok(rtk_schema_add_field(schema, RTK_INPUT, field, NULL));
        assert_true(rtk_schema_field(schema, RTK_INPUT, 0)->tolerance == 0.01F);
        rtk_schema_destroy(schema);
    }
    EACH_DEF(rtk_query, query, translation) {
        rtk_hit hit;
        query->origin = (rtk_vec3){9, 1, 9}, query->translation = (rtk_vec3){0, -2, 0};
        assert_ok(rtk_cast(server->world, query, &hit));
        assert_true(hit.hit);
        assert_ok(rtk_cast_as_seen(server->world, node_avatar(server, client), query, &hit));
        assert_true(hit.hit);
    }
    uint32_t sent = 0;
    EACH_DEF(rtk_rpc_def, rpc, name) {
        rpc->name = "sized", sent++;
        assert_ok(rtk_send_rpc(server->peer, rpc));
    }
    EACH_DEF(rtk_easing, easing, position) {
        const rtk_ease_sample before = {.transform.rotation.w = 1}, after = {.transform = {{2, 0, 0}, {.w = 1}}};
        easing->position = RTK_EASE_OFF;
        assert_true(rtk_ease(easing, &before, &after, 1, 0.5F).position.x == 2);
        assert_ok(rtk_set_easing(client->peer, 0, easing));
    }
    EACH_DEF(rtk_conditions, conditions, rtt_ms) {
        conditions->rtt_ms = 20;
        match_set_conditions(game, client, conditions);
    }
    match_run(game, 1);
    assert_int_equal(client->counts[RTK_EVENT_RPC], sent);
}

static void results_fill_only_the_room_that_they_are_given(void **state) {
    match *game = *state;
    node *client = match_begin(game), *server = &game->nodes[0];
    const rtk_entity avatar = node_avatar(server, client);
    EACH_SIZE(rtk_client_stats, stats, id) {
        assert_true(rtk_get_client_stats(server->peer, 0, stats, size));
        assert_sized(stats, size, sizeof *stats);
        assert_int_equal(stats->id, 1);
    }
    EACH_SIZE(rtk_peer_stats, stats, entities) {
        rtk_get_peer_stats(server->peer, stats, size);
        assert_sized(stats, size, sizeof *stats);
        assert_int_equal(stats->entities, 2);
    }
    EACH_SIZE(rtk_entity_def, def, prefab) {
        assert_ok(rtk_describe(server->world, avatar, def, size));
        assert_sized(def, size, sizeof *def);
        assert_ok(rtk_prefab_def(server->world, "Player", fenced(size), size));
        assert_sized(def, size, sizeof *def);
        assert_string_equal(def->prefab, "Player");
    }
    EACH_SIZE(rtk_forecast_def, knobs, correction) {
        assert_ok(rtk_get_forecast(server->world, 0, knobs, size));
        assert_sized(knobs, size, sizeof *knobs);
        assert_int_equal(knobs->correction, RTK_CORRECTION_VELOCITY);
    }
}

static void count_entity(rtk_world *world, rtk_entity entity, void *user) { (void)world, (void)entity, ++*(int *)user; }
static void count_bytes(void *user, const uint8_t *data, uint32_t size) { (void)data, *(uint32_t *)user += size; }

static void a_backend_and_hooks_may_lack_their_optional_functions(void **state) {
    (void)state;
    const rtk_entity_def crate = crate_def("Crate", (rtk_vec3){0, 0, 0});
    rtk_entity entity;
    EACH_SIZE(rtk_physics, table, read_bodies) {
        rtk_physics *jolt;
        rtk_jolt_def small;
        rtk_jolt_def_init(&small, sizeof small);
        small.max_bodies = 64, small.max_contacts = 64;
        assert_ok(rtk_jolt_create(&small, &jolt, NULL));
        fill_table(table, size, jolt, sizeof *jolt);
        rtk_peer_def def = host_def();
        def.physics = table;
        rtk_peer *peer = played(&def);
        assert_ok(rtk_spawn(rtk_peer_world(peer), &crate, &entity));
        assert_ok(rtk_step(peer));
        assert_true(rtk_get_motion(rtk_peer_world(peer), entity).velocity.y < 0);
        rtk_peer_destroy(peer);
        rtk_physics_destroy(table);
        if (size < END_OF(rtk_physics, destroy)) rtk_physics_destroy(jolt);
    }
    EACH_SIZE(rtk_entity_hooks, hooks, created) {
        int created = 0;
        fill_table(hooks, size, &(rtk_entity_hooks){.created = count_entity}, sizeof *hooks);
        rtk_peer_def def = host_def();
        def.hooks = hooks, def.user = &created;
        rtk_peer *peer = played(&def);
        assert_ok(rtk_spawn(rtk_peer_world(peer), &crate, &entity));
        assert_int_equal(created, 1);
        rtk_peer_destroy(peer);
    }
}

static void assert_client_joins(rtk_transport *server_end, rtk_transport *client_end, const rtk_tape *tape) {
    rtk_peer_def def = host_def();
    def.transport = server_end, def.tape = tape;
    rtk_peer *host = played(&def);
    def.role = RTK_CLIENT, def.transport = client_end, def.tape = NULL;
    rtk_peer *client = played(&def);
    assert_ok(rtk_connect(client, "server", 1));
    for (int frame = 4; frame < 32; frame++) {
        assert_ok(rtk_update(host, frame / 32.0));
        assert_ok(rtk_update(client, frame / 32.0));
    }
    assert_true(rtk_is_connected(client));
    rtk_peer_destroy(client);
    rtk_peer_destroy(host);
}

static void a_transport_and_a_tape_may_lack_theirs(void **state) {
    (void)state;
    rtk_network *network;
    rtk_transport *server, *client, *wrapped;
    rtk_conditions perfect;
    rtk_conditions_init(&perfect, sizeof perfect);
    assert_ok(rtk_network_create(1, NULL, &network, NULL));
    assert_ok(rtk_network_node(network, 0, &server, NULL));
    assert_ok(rtk_network_node(network, 1, &client, NULL));
    EACH_SIZE(rtk_transport, table, resolve) {
        fill_table(table, size, server, sizeof *server);
        assert_client_joins(table, client, NULL);
        assert_ok(rtk_conditioner_create(table, &perfect, 1, NULL, &wrapped, NULL));
        assert_client_joins(wrapped, client, NULL);
        rtk_transport_destroy(wrapped);
        assert_ok(rtk_transport_combine(&table, 1, NULL, &wrapped, NULL));
        assert_client_joins(wrapped, client, NULL);
        rtk_transport_destroy(wrapped);
        assert_int_equal(rtk_udp_port(table), 0);
        rtk_transport_destroy(table);
    }
    rtk_transport unsized = *server;
    unsized.size = 0;
    rtk_peer_def def = host_def();
    def.transport = &unsized;
    rtk_peer *peer;
    rtk_error error;
    assert_int_equal(rtk_peer_create(&def, &peer, &error), RTK_INVALID);
    assert_mentions(error.message, "lacks its size");
    EACH_SIZE(rtk_tape, tape, write) {
        uint32_t bytes = 0;
        fill_table(tape, size, &(rtk_tape){.user = &bytes, .write = count_bytes}, sizeof *tape);
        assert_client_joins(server, client, tape);
        assert_true(bytes > 0);
    }
    rtk_network_destroy(network);
}

#define ASSERT_CREATES(type, create, destroy)                                                                          \
    do {                                                                                                               \
        __typeof__(type) *made = NULL;                                                                                 \
        rtk_error error = {0};                                                                                         \
        if (create(def, &made, &error) != RTK_OK) fail_msg(#create " at %zu bytes: %s", size, error.message);          \
        destroy(made);                                                                                                 \
    } while (0)

static void every_other_object_is_made(void **state) {
    (void)state;
    EACH_DEF(rtk_easer_def, def, max_entities) ASSERT_CREATES(rtk_easer, rtk_easer_create, rtk_easer_destroy);
    EACH_DEF(rtk_sim_def, def, seed) ASSERT_CREATES(rtk_sim, rtk_sim_create, rtk_sim_destroy);
    EACH_DEF(rtk_jolt_def, def, max_bodies) ASSERT_CREATES(rtk_physics, rtk_jolt_create, rtk_physics_destroy);
    EACH_DEF(rtk_script_def, def, user) ASSERT_CREATES(rtk_script, rtk_script_create, rtk_script_destroy);
    EACH_DEF(rtk_udp_def, def, allocator) ASSERT_CREATES(rtk_transport, rtk_udp_create, rtk_transport_destroy);
    EACH_DEF(rtk_entity_reader_def, def, schema) {
        ASSERT_CREATES(rtk_entity_reader, rtk_entity_reader_create, rtk_entity_reader_destroy);
    }
    EACH_DEF(rtk_gate_def, def, started_at) {
        def->issuer_key = rtk_key_public(RTK_KEY_ISSUER, &(rtk_key){{1}}), def->started_at = 1;
        ASSERT_CREATES(rtk_gate, rtk_gate_create, rtk_gate_destroy);
    }
#if HAS_WEBSOCKET
    EACH_DEF(rtk_websocket_def, def, listens) {
        def->listens = true;
        ASSERT_CREATES(rtk_transport, rtk_websocket_create, rtk_transport_destroy);
    }
#endif
#if HAS_WEBTRANSPORT
    EACH_DEF(rtk_webtransport_def, def, allocator) {
        ASSERT_CREATES(rtk_transport, rtk_webtransport_create, rtk_transport_destroy);
    }
#endif
}

int main(void) {
    uint8_t *pages = mmap(NULL, 2 * (size_t)PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + PAGE, PAGE, PROT_NONE) != 0) return 1;
    fence = pages + PAGE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peer_takes_defaults_for_what_its_def_lacks),
        MATCH_TEST(entities_and_their_options_spawn),
        MATCH_TEST(fields_queries_rpcs_easing_and_conditions_work),
        MATCH_TEST(results_fill_only_the_room_that_they_are_given),
        cmocka_unit_test(a_backend_and_hooks_may_lack_their_optional_functions),
        cmocka_unit_test(a_transport_and_a_tape_may_lack_theirs),
        cmocka_unit_test(every_other_object_is_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

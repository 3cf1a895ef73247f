/* The benchmark's baseline: the same match in plain C. It is an extension, so that both run in turns in one process. */
#include "../src/engine.h"
#include "../src/entry.h"

#include "retick/jolt.h"
#include "retick/retick.h"
#include "retick/udp.h"

#include <stdlib.h>
#include <time.h>

typedef struct side {
    rtk_peer *peer;
    uint16_t port;
    double now;
} side;

static side sides[2]; /* The server or host, then the client. */
static rtk_error error;
static GDExtensionInterfaceCallableCustomCreate2 make_callable;

static void need(rtk_result result) {
    if (result == RTK_OK) return;
    print_error(format("the baseline failed with %d: %s", (int)result, error.message));
    abort();
}

static void add_body(rtk_scene *scene, variant body) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    const variant shape = get(CALL(body, "get_child", of_int(0)), "shape");
    if (is_class(shape, "BoxShape3D"))
        def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = to_vec3(get(shape, "size"))};
    else
        def.shape = (rtk_shape){.kind = RTK_SHAPE_SPHERE, .radius = (float)to_float(get(shape, "radius"))};
    def.position = to_vec3(get(body, "position"));
    def.networked = def.visible = is_class(body, "RetickRigidBody3D");
    def.body = def.networked ? RTK_BODY_DYNAMIC : RTK_BODY_STATIC;
    if (def.networked) {
        def.velocity = to_vec3(get(body, "linear_velocity"));
        def.friction = (float)to_float(get(body, "friction"));
        def.restitution = (float)to_float(get(body, "restitution"));
        def.linear_damping = (float)to_float(get(body, "linear_damping"));
        def.angular_damping = (float)to_float(get(body, "angular_damping"));
    }
    need(rtk_scene_add(scene, &def, &error));
}

static void open_side(side *self, rtk_role role, const rtk_scene *scene) {
    rtk_udp_def udp;
    rtk_udp_def_init(&udp, sizeof udp);
    if (role != RTK_CLIENT) {
        udp.listens = true;
        udp.address = "127.0.0.1";
        udp.port = 0;
    }
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = role;
    def.scene = scene;
    need(rtk_udp_create(&udp, &def.transport, &error));
    need(rtk_jolt_create(NULL, &def.physics, &error));
    *self = (side){.port = rtk_udp_port(def.transport)};
    need(rtk_peer_create(&def, &self->peer, &error));
    rtk_transport_destroy(def.transport);
    rtk_physics_destroy(def.physics);
}

/* Takes the bodies of a match that hasn't started, and whether to run a server and a client in place of a host. */
static variant start(const variant *const *in) {
    rtk_schema *schema = NULL;
    rtk_scene *scene = NULL;
    need(rtk_schema_create(NULL, &schema, &error));
    need(rtk_scene_create(schema, &scene, &error));
    for (int64_t i = 0, count = count_of(*in[0]); i < count; i++) add_body(scene, item(*in[0], i));
    open_side(&sides[0], to_bool(*in[1]) ? RTK_SERVER : RTK_HOST, scene);
    if (to_bool(*in[1])) {
        open_side(&sides[1], RTK_CLIENT, scene);
        need(rtk_connect(sides[1].peer, "127.0.0.1", sides[0].port));
    }
    rtk_scene_destroy(scene);
    rtk_schema_destroy(schema);
    return NIL;
}

static variant stop(const variant *const *in) {
    (void)in;
    for (int i = 0; i < 2; i++) {
        rtk_peer_destroy(sides[i].peer);
        sides[i].peer = NULL;
    }
    return NIL;
}

static double cpu_now(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* Takes a side and the seconds. Gives the CPU seconds of the update, and of finding the poses that a renderer needs. */
static variant advance(const variant *const *in) {
    side *self = &sides[to_bool(*in[0])];
    self->now += to_float(*in[1]);
    const rtk_screen_event *events = NULL;
    uint32_t count = 0;
    const double began = cpu_now();
    need(rtk_update(self->peer, self->now));
    const double updated = cpu_now();
    need(rtk_poll_screen(self->peer, &events, &count));
    return of_vec3((rtk_vec3){(float)(updated - began), (float)(cpu_now() - updated), 0});
}

/* Where a side draws its bodies. */
static variant positions(const variant *const *in) {
    rtk_peer *peer = sides[to_bool(*in[0])].peer;
    const variant list = new_array();
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it);)
        CALL(list, "append", of_vec3(rtk_drawn_transform(peer, it.entity).position));
    return list;
}

static variant cpu_seconds(const variant *const *in) {
    (void)in;
    return of_float(cpu_now());
}

typedef struct function {
    const char *name;
    variant (*run)(const variant *const *in);
    GDExtensionInt argument_count;
} function;

static const function FUNCTIONS[] = {{"start", start, 2},
                                     {"stop", stop, 0},
                                     {"advance", advance, 2},
                                     {"positions", positions, 1},
                                     {"cpu_seconds", cpu_seconds, 0}};
enum { FUNCTION_COUNT = sizeof FUNCTIONS / sizeof *FUNCTIONS };

static void invoke(void *user, const GDExtensionConstVariantPtr *in, GDExtensionInt count, GDExtensionVariantPtr result,
                   GDExtensionCallError *failure) {
    const function *called = user;
    *failure = (GDExtensionCallError){.error = GDEXTENSION_CALL_OK};
    if (count != called->argument_count) {
        failure->error = GDEXTENSION_CALL_ERROR_INVALID_METHOD;
        return;
    }
    const size_t mark = temporaries_mark();
    keep(result, called->run((const variant *const *)in));
    temporaries_release(mark);
}

/* A script finds each function as a Callable in Engine's metadata. */
static void initialize(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    for (size_t i = 0; level == GDEXTENSION_INITIALIZATION_SCENE && i < FUNCTION_COUNT; i++) {
        uint64_t made[2];
        make_callable(made, &(GDExtensionCallableCustomInfo2){.callable_userdata = (void *)&FUNCTIONS[i],
                                                              .token = godot.library,
                                                              .call_func = invoke});
        CALL(singleton("Engine"), "set_meta", of_name(FUNCTIONS[i].name), of_type(TYPE(CALLABLE), made));
        godot.variant_get_ptr_destructor(TYPE(CALLABLE))(made);
        temporaries_release(0);
    }
}

static void deinitialize(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    for (size_t i = 0; level == GDEXTENSION_INITIALIZATION_SCENE && i < FUNCTION_COUNT; i++)
        CALL(singleton("Engine"), "remove_meta", of_name(FUNCTIONS[i].name));
    temporaries_release(0);
}

GDExtensionBool retick_godot_init(GDExtensionInterfaceGetProcAddress find, GDExtensionClassLibraryPtr library,
                                  GDExtensionInitialization *out) {
    make_callable = (GDExtensionInterfaceCallableCustomCreate2)(void (*)(void))find("callable_custom_create2");
    *out = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialize, deinitialize};
    return make_callable && engine_connect(find, library);
}

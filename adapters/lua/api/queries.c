/* Contacts, casts and overlaps. */
#include "api/api.h"
#include "sandbox/sandbox.h"

enum { INSTRUCTIONS_A_QUERY = 100 };

static void push_contact(lua_State *lua, const rtk_contact *contact) {
    static const char *const phases[] = {"begin", "stay", "end"};
    lua_createtable(lua, 0, 9);
    api_set_string(lua, "phase", phases[contact->phase]);
    api_set_bool(lua, "sensor", contact->sensor);
    api_set_entity(lua, "a", contact->a);
    api_set_entity(lua, "b", contact->b);
    api_set_entity(lua, "collider_a", contact->collider_a);
    api_set_entity(lua, "collider_b", contact->collider_b);
    api_set_vec3(lua, "point", contact->point);
    api_set_vec3(lua, "normal", contact->normal);
    api_set_number(lua, "speed", contact->speed);
}

static rtk_contact reversed(rtk_contact contact) {
    rtk_contact other = contact;
    other.a = contact.b;
    other.b = contact.a;
    other.collider_a = contact.collider_b;
    other.collider_b = contact.collider_a;
    other.normal = (rtk_vec3){-contact.normal.x, -contact.normal.y, -contact.normal.z};
    return other;
}

/* All of them, or one entity's with that entity as `a`. */
static int give_contacts(lua_State *lua, rtk_entity entity) {
    const rtk_contact *list = NULL;
    const uint32_t count = rtk_contacts(api_world(lua), &list);
    sandbox_charge(lua, count / 4);
    lua_newtable(lua);
    lua_Integer kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const bool first = !entity || list[i].a == entity || list[i].collider_a == entity;
        if (!first && list[i].b != entity && list[i].collider_b != entity) continue;
        const rtk_contact contact = first ? list[i] : reversed(list[i]);
        push_contact(lua, &contact);
        lua_rawseti(lua, -2, ++kept);
    }
    return 1;
}

static int all_contacts(lua_State *lua) { return give_contacts(lua, 0); }

static int own_contacts(lua_State *lua) { return give_contacts(lua, api_self(lua)); }

void api_report_contacts(lua_State *lua, void *data) {
    (void)data;
    const rtk_world *world = api_world(lua);
    const rtk_contact *list = NULL;
    const uint32_t count = rtk_contacts(world, &list);
    for (uint32_t i = 0; i < count; i++) {
        /* An earlier call may have despawned one of the pair. */
        if (list[i].phase != RTK_CONTACT_BEGIN || !rtk_exists(world, list[i].a) || !rtk_exists(world, list[i].b))
            continue;
        actor_begin_hook(script_of(lua), rtk_contact_actor(world, &list[i]));
        lua_pushvalue(lua, 1);
        api_push_entity(lua, list[i].a);
        api_push_entity(lua, list[i].b);
        push_contact(lua, &list[i]);
        lua_call(lua, 3, 0);
    }
}

static int touching(lua_State *lua) {
    const rtk_entity entity = api_self(lua);
    return api_push_bool(lua, rtk_touching(api_world(lua), entity, api_check_entity(lua, 2)));
}

static int in_water(lua_State *lua) {
    float submerged;
    api_push_entity(lua, rtk_in_water(api_world(lua), api_living_self(lua), &submerged));
    lua_pushnumber(lua, (lua_Number)submerged);
    return 2;
}

typedef struct script_query {
    rtk_query query;
    rtk_entity seen_by;
} script_query;

#define QUERY(field) .offset = offsetof(script_query, query.field)

/* An overlap takes all but the first two. */
static const rtk_option QUERY_KEYS[] = {
    {RTK_OPTION(script_query, seen_by, ENTITY)},
    {"translation", RTK_OPTION_VEC3, QUERY(translation)},
    {"origin", RTK_OPTION_VEC3, QUERY(origin)},
    {"shape", RTK_OPTION_SHAPE, QUERY(shape)},
    {"rotation", RTK_OPTION_QUAT, QUERY(rotation)},
    {"layers", RTK_OPTION_LAYERS, QUERY(layers)},
    {"ignore", RTK_OPTION_ENTITY, QUERY(ignore)},
    {"room", RTK_OPTION_UINT, QUERY(room)},
    {0},
};

static script_query read_query(lua_State *lua, const char *function, const rtk_option *rows, const char *required) {
    script_query query = {0};
    rtk_query_init(&query.query, sizeof query.query);
    if (!rtk_value_find(api_read_keys(lua, (api_argument){1, function, 0}, rows, &query), required))
        script_raise(lua, "%s needs a %s", function, required);
    sandbox_charge(lua, INSTRUCTIONS_A_QUERY);
    actor_choose(lua);
    return query;
}

static void push_hit(lua_State *lua, const rtk_hit *hit) {
    if (!hit->hit) {
        lua_pushnil(lua);
        return;
    }
    lua_createtable(lua, 0, 5);
    api_set_entity(lua, "entity", hit->entity);
    api_set_entity(lua, "collider", hit->collider);
    api_set_number(lua, "fraction", hit->fraction);
    api_set_vec3(lua, "point", hit->point);
    api_set_vec3(lua, "normal", hit->normal);
}

static int cast(lua_State *lua) {
    const script_query asked = read_query(lua, "cast", QUERY_KEYS, "translation");
    rtk_hit hit;
    rtk_world *world = api_world(lua);
    api_check(lua, asked.seen_by ? rtk_cast_as_seen(world, asked.seen_by, &asked.query, &hit)
                                 : rtk_cast(world, &asked.query, &hit));
    push_hit(lua, &hit);
    if (asked.seen_by) lua_pushboolean(lua, hit.clamped);
    return asked.seen_by ? 2 : 1;
}

static int overlap(lua_State *lua) {
    const rtk_query query = read_query(lua, "overlap", QUERY_KEYS + 2, "shape").query;
    const rtk_entity *entities = NULL;
    uint32_t count = 0;
    api_check(lua, rtk_overlap(api_world(lua), &query, &entities, &count));
    lua_createtable(lua, (int)count, 0);
    lua_Integer kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!entities[i]) continue;
        api_push_entity(lua, entities[i]);
        lua_rawseti(lua, -2, ++kept);
    }
    return 1;
}

const luaL_Reg API_QUERY_GLOBALS[] = {{"contacts", all_contacts}, {"cast", cast}, {"overlap", overlap}, {0}};

const luaL_Reg API_QUERY_METHODS[] = {{"contacts", own_contacts}, {"touching", touching}, {"in_water", in_water}, {0}};

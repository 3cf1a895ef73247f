/* The types vec2, vec3 and quat. A type is known by its number of axes. */
#ifndef LUA_VECTORS_H
#define LUA_VECTORS_H

#include "api/api.h"

enum { VEC2 = 2, VEC3, QUAT };

/* Every function of a type has these: the type, and its own name for errors. */
enum { VECTOR_SIZE_UPVALUE = 1, VECTOR_NAME_UPVALUE };

/* In doubles, so that an operator gives the bits that the same sum gives when written out in Lua. */
typedef struct vector {
    int size;
    double axes[QUAT]; /* Those past `size` are 0. */
} vector;

typedef struct vector_operator {
    const char *event, *symbol;
    lua_CFunction function;
} vector_operator;

/* vectors.c */
void api_open_vectors(lua_State *lua);

/* vector_types.c */
int vector_push(lua_State *lua, int size, const double *axes);
/* The type of the value; 0 for any other, a plain table too. */
int vector_size(lua_State *lua, int index);
/* Whether it is a vec2 straight from a getter. That counts as a keyed table, and so serves as a vec3 whose z is 0. */
bool vector_is_gotten_vec2(lua_State *lua, int index);
/* Such as "a vec2" or "nil". It may push a value. */
const char *vector_describe(lua_State *lua, int index);

/* For the functions of a type. Each reader raises an error for a bad value, and runs none of the script's code. */
int vector_own_size(lua_State *lua);
_Noreturn void vector_refuse(lua_State *lua, const char *cause);
/* A value of that type, a list, or a table in which an axis that is left out is 0. */
vector vector_read(lua_State *lua, int index, int size);
vector vector_self(lua_State *lua);
/* A constructor's. With none, every axis is 0. */
vector vector_read_arguments(lua_State *lua);
double vector_read_number(lua_State *lua, int index, const char *name);
double vector_read_tolerance(lua_State *lua, int index);
/* If the right operand is of a script's own type that has this operator, calls that and leaves its result. */
bool vector_defer(lua_State *lua, const char *event);
int vector_unpack(lua_State *lua);

/* Into the table on top of the stack. An error names one as the type, the separator and its name. */
void vector_set_functions(lua_State *lua, int size, const char *separator, const luaL_Reg *functions);
/* Takes the table of methods on top of the stack, and leaves the type's global in its place. */
void vector_open_type(lua_State *lua, int size, lua_CFunction construct, const vector_operator *operators);
/* Makes `getmetatable` give nil for these types. */
void vector_hide_metatables(lua_State *lua);

#endif

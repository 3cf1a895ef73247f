/* The rows that describe a class to Godot. Registration, argument checks and the editor's help all read them.
 * A list of rows ends with a null name. A type is written as in GDScript; an enum's as "Class.Enum". */
#ifndef GODOT_TABLES_H
#define GODOT_TABLES_H

#include "engine.h"

#include "retick/options.h"

typedef struct node node;

enum { MAX_ARGUMENTS = 5, MAX_TABLES = 5 };

typedef struct argument {
    const char *name;
    /* A node is taken as a "Variant", because Godot would pass a freed one as a dangling pointer. */
    const char *type;
    const char *initial; /* As str_to_var reads it. Null when it is required. */
} argument;

/* With no function, it is a signal or a method that scripts override. */
typedef struct method {
    const char *name;
    variant (*function)(node *self, const variant *in);
    const char *returns;
    argument arguments[MAX_ARGUMENTS];
    const char *help;
} method;

/* Godot's PropertyHint. */
typedef enum hint { HINT_NONE, HINT_RANGE, HINT_ENUM, HINT_RESOURCE = 17, HINT_TYPE = 23, HINT_NODE_PATH = 26 } hint;

typedef struct property {
    const char *name, *type;
    variant (*get)(node *self, const struct property *row);
    void (*set)(node *self, const struct property *row, variant value);
    const char *help;
    const char *group;
    const char *hint_text;
    const char *initial; /* Of a stored one, as str_to_var reads it. */
    hint hint;
    bool is_live; /* It is neither saved nor shown in the inspector. */
    /* For the accessors. */
    size_t slot, def_size;
    const struct option_group *from;
    const rtk_option *option;
} property;

/* Makes a property of each chosen row of a def's table. */
typedef struct option_group {
    const char *group;      /* Where rows with no section go; "" is at the top. */
    const char *prefix;     /* Of the names. May be null. */
    rtk_def_kind kind;      /* Unless `rows` is given. */
    bool by_section;        /* Each row goes in the group of its section. */
    const rtk_option *rows; /* A table of the add-on's own. */
    const char *within;     /* A row that holds the table which is meant. May be null. */
    size_t offset;          /* Of that def in the node. */
    const char *only, *but; /* Names, each between spaces. Either may be null. */
    /* While the node has an entity, these read the def from it, and write one row back. RTK_UNSUPPORTED is
     * for a row that is fixed. */
    bool (*read)(node *self, void *def);
    rtk_result (*write)(node *self, const void *def, const rtk_option *changed);
    /* Optional, for a def with no `read`: follows a change during a match. */
    void (*apply)(node *self);
} option_group;

typedef struct constant {
    const char *name;
    int64_t value;
    const char *help;
    const char *enumeration; /* May be null. */
} constant;

typedef struct class_def {
    const char *name, *parent;
    const char *native; /* Its nearest ancestor among Godot's own classes. */
    const char *brief, *help;
    int kind;
    bool is_abstract;
    const method *methods[MAX_TABLES];
    const method *signals, *overridable;
    const property *properties;
    const option_group *options; /* Ends with a null group. */
    const constant *constants;
    const char *hides; /* Inherited properties that mean nothing here, each between spaces. */
    void (*init)(node *self);
    void (*notify)(node *self, int32_t what);
    /* One of Godot's own properties, whose StringName this is, is about to be set. It mustn't call Godot. */
    void (*note_set)(node *self, const void *name);
    void (*release)(node *self);
    variant (*problems)(node *self, const variant *in);
} class_def;

/* A class's own properties and constants, with those that its options give. */
typedef struct members {
    property *properties;
    constant *constants;
    size_t property_count, constant_count;
} members;

#endif

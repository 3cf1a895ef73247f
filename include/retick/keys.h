/* Reads the keys of an entity or of any other def, as project files and Lua give them, from a tree of plain values. */
#ifndef RETICK_KEYS_H
#define RETICK_KEYS_H

#include "retick/options.h"
#include "retick/world.h"

typedef enum rtk_value_type {
    RTK_VALUE_BOOL,
    RTK_VALUE_NUMBER,
    RTK_VALUE_STRING,
    RTK_VALUE_ENTITY,
    RTK_VALUE_LIST,
    RTK_VALUE_TABLE
} rtk_value_type;

typedef struct rtk_value {
    rtk_value_type type;
    uint32_t line;   ///< In its file, from 1; 0 when it has none.
    const char *key; ///< Its name, as an item of a table.
    bool boolean;
    double number;
    const char *string;
    rtk_entity entity;
    const struct rtk_value *items; ///< Of a list or table.
    uint32_t count;
    /// 2, 3 or 4 for a table that the script made as a vec2, vec3 or quat, which is refused as any other; otherwise 0.
    uint32_t axes;
    uint32_t reserved[2];
} rtk_value;

/// The item of a table that has that key. Null when there is none, or `table` is null or no table.
RTK_API const rtk_value *rtk_value_find(const rtk_value *table, const char *key);

typedef struct rtk_entity_reader rtk_entity_reader;

/// Without one of the callbacks, the keys that need it are refused.
typedef struct rtk_entity_reader_def {
    uint32_t size;
    const rtk_schema *schema; ///< May be null. A reader holds it, and `file` must outlive the reader.
    const rtk_allocator *allocator;
    const char *file; ///< Starts each message, with the value's line. May be null.
    void *user;
    /// For `shape.mesh` and `shape.hull`. The mesh must last as long as the def is used.
    rtk_result (*load_mesh)(void *user, const char *name, const rtk_mesh **mesh, rtk_error *error);
    /// For `parent`, joint ends and entity fields that are given by name. Null when there is none.
    rtk_entity (*find_entity)(void *user, const char *name);
    /// For `prefab`: that prefab's own keys, which are read first. Null when there is none.
    const rtk_value *(*find_prefab)(void *user, const char *name);
    /// For `shape.height_field.image`: its pixels, from 0 for black to 1 for white. They last like a mesh.
    rtk_result (*load_heights)(void *user, const char *name, const rtk_height_field **field, rtk_error *error);
    /// For `shape.height_field.heights`: aligned room for the numbers, which lasts like a mesh. Null when there is
    /// none.
    void *(*take_room)(void *user, size_t bytes);
} rtk_entity_reader_def;

/// Fills in the defaults.
RTK_API void rtk_entity_reader_def_init(rtk_entity_reader_def *def, size_t size);
/// One reader serves any number of entities, one after another.
RTK_API rtk_result rtk_entity_reader_create(const rtk_entity_reader_def *def, rtk_entity_reader **reader,
                                            rtk_error *error);
/// Null is ignored.
RTK_API void rtk_entity_reader_destroy(rtk_entity_reader *reader);

/// Changes `def`, which holds defaults, by a table of keys. What it then points to lives in `keys` and the reader,
/// until the next call. `what` names the entity in messages, which read
/// `scene.toml:7: entity "Crate": unknown key "mas"; did you mean "mass"?`
RTK_API rtk_result rtk_read_entity(rtk_entity_reader *reader, const rtk_value *keys, const char *what,
                                   rtk_entity_def *def, rtk_error *error);

/// Checks a value, and writes it to the option's member of `def`; a text then points into the value. With a table from
/// rtk_def_table it reads a whole def. It refuses an option of type RTK_OPTION_DEF or RTK_OPTION_SPECIAL, which needs
/// rtk_read_entity; within a table of your own, it leaves such keys to you. A refused value may be half written.
/// `source` gives the file's name and the callbacks, and `prefix` comes before the value's key in a message. Both may
/// be null.
RTK_API rtk_result rtk_read_option(const rtk_entity_reader_def *source, const char *prefix, const rtk_value *value,
                                   const rtk_option *option, void *def, rtk_error *error);
/// Fills the game's struct for a component, or for RTK_INPUT, with zeros, and its rotations with the identity.
RTK_API void rtk_fields_init(const rtk_schema *schema, rtk_component component, void *data);
/// Overwrites the fields of that struct that a table of keys names, by the schema of `source`.
RTK_API rtk_result rtk_read_fields(const rtk_entity_reader_def *source, const rtk_value *keys, rtk_component component,
                                   void *data, rtk_error *error);

/// The one of `count` names that `name` is most likely a slip for. Null only when `count` is 0.
RTK_API const char *rtk_nearest_name(const char *name, const char *const *names, size_t count);
/// Whether `known` is near enough to suggest: up to 3 letters off, by its length, or with a word in common.
RTK_API bool rtk_name_is_near(const char *name, const char *known);

#endif

/* The tables that describe each def: the name, type, place, default, range, unit and help of every option.
 *
 * Defaults, checks, project files, Lua, the wire and the reference all read these rows, and so can an editor's
 * inspector. A later release may add rows, so give these calls a def of the `size` that its table states. */
#ifndef RETICK_OPTIONS_H
#define RETICK_OPTIONS_H

#include "retick/base.h"

/// Each with the C type of its member.
typedef enum rtk_option_type {
    RTK_OPTION_BOOL,     ///< bool
    RTK_OPTION_INT,      ///< int32_t
    RTK_OPTION_UINT,     ///< uint32_t
    RTK_OPTION_UINT64,   ///< uint64_t
    RTK_OPTION_CHOICE,   ///< An enum. `choices` names its values, from `low` up.
    RTK_OPTION_FLAGS,    ///< uint32_t, with a bit for each of `choices`.
    RTK_OPTION_LAYERS,   ///< uint32_t, with a bit for each collision layer.
    RTK_OPTION_COLOR,    ///< uint32_t: 0xRRGGBBAA.
    RTK_OPTION_DOUBLE,   ///< double
    RTK_OPTION_FLOAT,    ///< float
    RTK_OPTION_INTERVAL, ///< Two floats, the lower first. The other way round, they mean that there is none.
    RTK_OPTION_VEC2,     ///< rtk_vec2
    RTK_OPTION_VEC3,     ///< rtk_vec3
    RTK_OPTION_SCALE,    ///< rtk_vec3, which a key may give as one number.
    RTK_OPTION_QUAT,     ///< rtk_quat
    RTK_OPTION_TEXT,     ///< const char *, which may be null. `low` and `high` bound its bytes.
    RTK_OPTION_ENTITY,   ///< rtk_entity
    RTK_OPTION_SHAPE,    ///< rtk_shape. `low` and `high` bound its sizes.
    RTK_OPTION_TABLE,    ///< A struct of `size` bytes, which `rows` describes.
    RTK_OPTION_DEF,      ///< A pointer to such a struct, which may be null.
    RTK_OPTION_SPECIAL   ///< None: a key that the owner of the table reads itself, such as `angles_deg`.
} rtk_option_type;

typedef enum rtk_option_flag {
    RTK_OPTION_REQUIRED = 1,     ///< A table of keys must give it.
    RTK_OPTION_NO_KEY = 2,       ///< Only code sets it; files and scripts have no key for it.
    RTK_OPTION_INHERITS = 4,     ///< It starts unset, as a choice of 0 or a number of -1; `initial` is the last resort.
    RTK_OPTION_AT_SPAWN = 8,     ///< Of an entity: the value that it is made with is kept, and travels with the spawn.
    RTK_OPTION_MUST_MATCH = 16,  ///< Of a peer: a client whose value differs from its server's is refused.
    RTK_OPTION_FROM_SERVER = 32, ///< Of a peer: a client takes its server's value.
    RTK_OPTION_FIXED = 64,       ///< With RTK_OPTION_AT_SPAWN: it never changes afterwards.
    RTK_OPTION_OR_ZERO = 128     ///< It may also be 0, which is outside its range. Its help says what that means.
} rtk_option_flag;

enum { RTK_MAX_INITIAL_NUMBERS = 8 };

/// One option of a def. An array of these ends with a null `name`.
typedef struct rtk_option {
    const char *name;
    rtk_option_type type;
    uint32_t offset;     ///< Of its member in the def.
    uint32_t flags;      ///< rtk_option_flag bits.
    uint32_t size;       ///< Of the struct that `rows` describes.
    uint32_t min_length; ///< With a `max_length`, the member is an array of its type, and the key a list.
    uint32_t max_length;
    /// 0, or the offset of a member that says what was given: a list's length as a uint32_t, and else a bool.
    uint32_t given_offset;
    uint32_t reserved[3];
    double low, high; ///< Of each of its numbers. When both are 0 its type decides; see rtk_option_range.
    /// The default: one number, or those of a vector or list. A list ends before its first 0.
    double initial[RTK_MAX_INITIAL_NUMBERS];
    const char *initial_text;
    const char *const *choices; ///< In lower case, and ending with null.
    const struct rtk_option *rows;
    const char *section; ///< The group that shows it. For a peer it is the section of project.toml. May be null.
    const char *unit;    ///< Such as "m/s". May be null.
    const char *help;    ///< Whole sentences, with other keys in backticks. May be null.
} rtk_option;

/// Starts a row of a table of your own: `{RTK_OPTION(my_def, speed, FLOAT), .high = 100}`.
#define RTK_OPTION(def, member, kind) .name = #member, .type = RTK_OPTION_##kind, .offset = offsetof(def, member)

typedef enum rtk_def_kind {
    RTK_DEF_PEER,       ///< rtk_peer_def
    RTK_DEF_ENTITY,     ///< rtk_entity_def
    RTK_DEF_JOINT,      ///< rtk_joint_def
    RTK_DEF_FORECAST,   ///< rtk_forecast_def
    RTK_DEF_CHARACTER,  ///< rtk_character_def
    RTK_DEF_VEHICLE,    ///< rtk_vehicle_def
    RTK_DEF_FIELD,      ///< rtk_field_def
    RTK_DEF_EASING,     ///< rtk_easing
    RTK_DEF_CONDITIONS, ///< rtk_conditions
    RTK_DEF_WATER       ///< rtk_water_def
} rtk_def_kind;

/// A whole def, as an option of type RTK_OPTION_TABLE with its `name`, `size` and `rows`. Null past the last kind.
/// Callbacks, and pointers to what is not a def, have no rows.
RTK_API const rtk_option *rtk_def_table(rtk_def_kind kind);
/// The row of that name; null when there is none.
RTK_API const rtk_option *rtk_option_find(const rtk_option *rows, const char *name);
/// Writes each row's default into a struct that is all zero. A def of Retick's also needs its `size`, so start one
/// with its own `*_init` call.
RTK_API void rtk_options_init(const rtk_option *rows, void *def);
/// The least and the most that each number of the option may be. Rules between two options are not in it.
RTK_API void rtk_option_range(const rtk_option *option, double *low, double *high);

/// How many numbers the option holds in `def`: 1, a vector's axes, or a list's length. 0 for one such as a text or an
/// entity, which is read and written at its `offset`.
RTK_API uint32_t rtk_option_count(const rtk_option *option, const void *def);
/// The number at `index`, from 0; 0 past the last. A bool is 0 or 1. A whole number above 2^53 comes rounded, and still
/// above 2^53, so setting it back is refused; read and write such a one at its `offset`.
RTK_API double rtk_option_get(const rtk_option *option, const void *def, uint32_t index);
/// Sets that number, or refuses one that is out of range, or whole and above 2^53. An `index` just past a list's end
/// adds to it. To set an option from a value as a file would give it, use rtk_read_option.
RTK_API rtk_result rtk_option_set(const rtk_option *option, void *def, uint32_t index, double number, rtk_error *error);
/// A text option's text, or the name of a choice's value; else null.
RTK_API const char *rtk_option_text(const rtk_option *option, const void *def);

#endif

/* The types that every other header uses. Units are metres, seconds, kilograms and radians; +Y is up. */
#ifndef RETICK_BASE_H
#define RETICK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define RTK_LINKAGE extern "C"
#else
#define RTK_LINKAGE extern
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define RTK_API RTK_LINKAGE __attribute__((visibility("default")))
#else
#define RTK_API RTK_LINKAGE
#endif

typedef enum rtk_result {
    RTK_OK = 0,
    RTK_INVALID,       ///< An argument is malformed, not finite or out of range.
    RTK_NO_MEMORY,     ///< The allocator refused. Nothing was changed.
    RTK_LIMIT,         ///< A configured limit would be passed.
    RTK_NOT_FOUND,     ///< The entity, component, client or name doesn't exist.
    RTK_NOT_SIMULATED, ///< This peer doesn't simulate the entity, so it can't write to it.
    RTK_NOT_CONNECTED,
    RTK_NOT_ALLOWED, ///< The call is wrong for this role, or at this point of the frame.
    RTK_UNSUPPORTED, ///< The backend or the build lacks the feature.
    RTK_IO,          ///< An adapter's socket or file failed.
    RTK_MISMATCH     ///< A check found a difference.
} rtk_result;

/// Why a call failed. Every `rtk_error *` argument may be null.
typedef struct rtk_error {
    rtk_result code;
    char message[508];
} rtk_error;

typedef struct rtk_vec2 {
    float x, y;
} rtk_vec2;

typedef struct rtk_vec3 {
    float x, y, z;
} rtk_vec3;

typedef struct rtk_quat {
    float x, y, z, w;
} rtk_quat;

typedef struct rtk_transform {
    rtk_vec3 position;
    rtk_quat rotation;
    rtk_vec3 scale;
} rtk_transform;

/// A pose and its rates of change, all in world space.
typedef struct rtk_motion {
    rtk_vec3 position;
    rtk_quat rotation;
    rtk_vec3 velocity;
    rtk_vec3 angular_velocity;
} rtk_motion;

/// A handle with a generation: one that outlives its entity never names another. Zero is null.
/// Handles belong to one peer; send entities in components or RPCs, which translate them.
typedef uint64_t rtk_entity;

/// Ticks count from the server's start. The state "at tick T" is the one after T was stepped.
typedef uint64_t rtk_tick;

/// The server is 0. Clients, a host's own player included, count from 1.
typedef uint32_t rtk_client_id;

/// Behaves like `realloc`, and frees the block when `size` is 0. A null allocator means libc's.
typedef struct rtk_allocator {
    void *(*resize)(void *user, void *block, size_t size);
    void *user;
} rtk_allocator;

typedef enum rtk_log_level { RTK_LOG_DEBUG, RTK_LOG_INFO, RTK_LOG_WARNING, RTK_LOG_ERROR } rtk_log_level;

/// Takes one line at a time, with control characters escaped. A null logger discards everything.
typedef struct rtk_logger {
    void (*write)(void *user, rtk_log_level level, const char *line);
    void *user;
} rtk_logger;

/// The library's version, such as "0.2.0".
RTK_API const char *rtk_version(void);

#endif

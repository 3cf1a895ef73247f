/* Allocation through the caller's allocator, and growable arrays on top of it. */
#ifndef BASE_MEMORY_H
#define BASE_MEMORY_H

#include "retick/base.h"

/* realloc and free. */
extern const rtk_allocator MEMORY_LIBC;

/* A copy of `allocator`, or libc's when it or its function is null. */
rtk_allocator memory_allocator(const rtk_allocator *allocator);

/* Zeroed memory for `count` items, or null. */
void *memory_new(const rtk_allocator *allocator, size_t count, size_t item_size);
void memory_free(const rtk_allocator *allocator, void *block);
/* As realloc, and a size of 0 frees. Here `allocator` is as memory_allocator takes it. */
void *memory_resize(const rtk_allocator *allocator, void *block, size_t size);
void *memory_copy(const rtk_allocator *allocator, const void *data, size_t size);
char *memory_copy_text(const rtk_allocator *allocator, const char *text);

/* An array keeps its capacity when emptied, so a steady frame allocates nothing. All zero is an empty array. */
#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

/* Grows the block that `items_pointer` points at, zeroing the new part. On failure nothing changes. */
bool memory_grow(const rtk_allocator *allocator, void *items_pointer, uint32_t *capacity, size_t wanted,
                 size_t item_size);

/* NOLINTNEXTLINE(bugprone-sizeof-expression): the items may well be pointers. */
#define ITEM_SIZE(array) (sizeof *(array)->items)

/* These evaluate to false when memory runs out, and evaluate `array` more than once. */
#define array_reserve(allocator, array, wanted)                                                                        \
    ((wanted) <= (array)->capacity ||                                                                                  \
     memory_grow(allocator, &(array)->items, &(array)->capacity, wanted, ITEM_SIZE(array)))
/* Raises the count to `wanted`, if it is less. */
#define array_extend(allocator, array, wanted)                                                                         \
    ((wanted) <= (array)->count ||                                                                                     \
     (array_reserve(allocator, array, wanted) && ((array)->count = (uint32_t)(wanted), true)))
#define array_push(allocator, array, item)                                                                             \
    (array_reserve(allocator, array, (size_t)(array)->count + 1) ? ((array)->items[(array)->count++] = (item), true)   \
                                                                 : false)
#define array_remove_swap(array, index) ((array)->items[index] = (array)->items[--(array)->count])
#define array_free(allocator, array)                                                                                   \
    (memory_free(allocator, (array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

#define COUNT_OF(items) (sizeof(items) / sizeof((items)[0]))

/* Copies a struct that starts with its own size, for callers built against an older, shorter one. `to` holds the
 * defaults beforehand and keeps its size. False when `from` is null or its size can't be right: 8 or less, as the
 * `sizeof` of a pointer is, or above 4,096, as most that were never set are. */
bool sized_read(void *to, const void *from);
/* Fills the first `size` bytes of a caller's struct from a complete one. */
void sized_write(void *to, size_t size, const void *from, size_t from_size);

#endif

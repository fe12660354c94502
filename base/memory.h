/* Allocation that cannot fail, arenas and growable arrays. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define ROUND_UP(a, b) (CEIL_DIV(a, b) * (b))

/* The code with which the process ends when memory runs out: 3, unless it is changed. */
extern int memory_exit_code;
_Noreturn void memory_run_out(void);

/* These end the process when memory runs out. xcalloc zeroes. */
void *xmalloc(size_t bytes) __attribute__((returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *block, size_t bytes) __attribute__((returns_nonnull));
char *xstrdup(const char *string) __attribute__((returns_nonnull));

/* Owns many blocks that are freed together. Starts as {0}. Not thread-safe. */
typedef struct {
    struct arena_block *blocks;
} arena;

void *arena_alloc(arena *pool, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_copy(arena *pool, const char *string, size_t length) __attribute__((returns_nonnull));
char *arena_string(arena *pool, const char *string) __attribute__((returns_nonnull));
char *arena_format(arena *pool, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
void arena_free(arena *pool);

/* A growable array. Starts as {0}; free `items` when done. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends one item. Pointers into the array do not survive this. */
#define ARRAY_PUSH(array, ...)                                                                     \
    ((array)->items = array_reserve((array)->items, (array)->count, &(array)->capacity,            \
                                    sizeof(__typeof__(*(array)->items))),                          \
     (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

void *array_reserve(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* The same for an array that lives in `pool`, and whose `items` are not to be freed. */
#define ARENA_PUSH(pool, array, ...)                                                               \
    ((array)->items = arena_reserve(pool, (array)->items, (array)->count, &(array)->capacity,      \
                                    sizeof(__typeof__(*(array)->items))),                          \
     (array)->items[(array)->count] = (__VA_ARGS__), (void)(array)->count++)

void *arena_reserve(arena *pool, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* Loops with `item` as a copy of each of the array's items. `array` is evaluated many times. */
#define FOR_EACH(item, array)                                                                      \
    for (__typeof__(*(array).items) item, *item##_place = (array).items;                           \
         item##_place && item##_place < (array).items + (array).count &&                           \
         (item = *item##_place, 1);                                                                \
         item##_place++)

#include "base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct arena_block {
    struct arena_block *next;
    max_align_t data[];
};

int memory_exit_code = 3;

void memory_run_out(void) {
    fputs("tlbench: out of memory\n", stderr);
    _exit(memory_exit_code);
}

static void *checked(void *block) {
    if (!block)
        memory_run_out();
    return block;
}

void *xmalloc(size_t bytes) {
    return checked(malloc(MAX(bytes, 1)));
}

void *xcalloc(size_t count, size_t size) {
    return checked(calloc(MAX(count, 1), MAX(size, 1)));
}

void *xrealloc(void *block, size_t bytes) {
    return checked(realloc(block, MAX(bytes, 1)));
}

char *xstrdup(const char *string) {
    return checked(strdup(string));
}

void *arena_alloc(arena *pool, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        checked(NULL);
    struct arena_block *block = xcalloc(1, sizeof(*block) + bytes);
    block->next = pool->blocks;
    pool->blocks = block;
    return block->data;
}

char *arena_copy(arena *pool, const char *string, size_t length) {
    return memcpy(arena_alloc(pool, length + 1, 1), string, length);
}

char *arena_string(arena *pool, const char *string) {
    return arena_copy(pool, string, strlen(string));
}

char *arena_format(arena *pool, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    size_t bytes = (size_t)MAX(length, 0) + 1;
    char *string = arena_alloc(pool, bytes, 1);
    va_start(args, format);
    vsnprintf(string, bytes, format, args);
    va_end(args);
    return string;
}

void arena_free(arena *pool) {
    while (pool->blocks) {
        struct arena_block *next = pool->blocks->next;
        free(pool->blocks);
        pool->blocks = next;
    }
}

void *array_reserve(void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count < *capacity)
        return items;
    *capacity = MAX(8, count * 2);
    return xrealloc(items, *capacity * size);
}

void *arena_reserve(arena *pool, void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count < *capacity)
        return items;
    *capacity = MAX(4, count * 2);
    void *larger = arena_alloc(pool, *capacity, size);
    return items ? memcpy(larger, items, count * size) : larger;
}

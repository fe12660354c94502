#include "harness/worker/pool.h"

#include <string.h>

enum { SMALLEST = 256 << 10, MOST_IDLE_ON_CPU = 64 << 20 };

static pooled_buffer remove_idle(buffer_pool *pool, size_t index) {
    pooled_buffer *items = pool->idle.items, removed = items[index];
    memmove(items + index, items + index + 1, (--pool->idle.count - index) * sizeof(*items));
    pool->idle_bytes -= removed.bytes;
    return removed;
}

void pool_discard(buffer_pool *pool, pooled_buffer *buffer) {
    pool->held_bytes -= buffer->buffer ? buffer->bytes : 0;
    pool->dev->api->release(pool->dev, buffer->buffer);
    *buffer = (pooled_buffer){0};
}

void pool_trim(buffer_pool *pool, size_t most_idle) {
    while (pool->idle.count && pool->idle_bytes > most_idle) {
        pooled_buffer oldest = remove_idle(pool, 0);
        pool_discard(pool, &oldest);
    }
}

/* Up to the next of four steps an octave, so that cases of similar size share buffers. */
static size_t size_class(const buffer_pool *pool, size_t bytes) {
    size_t step = SMALLEST;
    while (step * 8 <= bytes)
        step *= 2;
    return MAX(bytes, MIN(ROUND_UP(bytes, step), (size_t)pool->dev->info.max_buffer / 4 * 4));
}

bool pool_take(buffer_pool *pool, size_t bytes, pooled_buffer *out, tl_error *err) {
    size_t wanted = pool->exact ? bytes : size_class(pool, bytes), best = pool->idle.count;
    pool->figures.requests++;
    for (size_t i = 0; i < pool->idle.count; i++) {
        size_t size = pool->idle.items[i].bytes;
        if (size >= bytes && size <= 2 * wanted &&
            (best == pool->idle.count || size < pool->idle.items[best].bytes))
            best = i;
    }
    if (best < pool->idle.count) {
        *out = remove_idle(pool, best);
        return true;
    }
    *out = (pooled_buffer){pool->dev->api->allocate(pool->dev, wanted, err), wanted};
    if (!out->buffer && error_is_skip(err)) {
        pool_trim(pool, 0);
        *out = (pooled_buffer){pool->dev->api->allocate(pool->dev, bytes, err), bytes};
    }
    if (!out->buffer)
        return false;
    pool->held_bytes += out->bytes;
    pool->figures.allocations++;
    pool->figures.peak_bytes = MAX(pool->figures.peak_bytes, pool->held_bytes);
    return true;
}

void pool_give_back(buffer_pool *pool, pooled_buffer *buffer) {
    if (!buffer->buffer)
        return;
    const device_info *info = &pool->dev->info;
    ARRAY_PUSH(&pool->idle, *buffer);
    pool->idle_bytes += buffer->bytes;
    *buffer = (pooled_buffer){0};
    /* Workers for other APIs share the card, so none may sit on much of it. */
    pool_trim(pool, pool->exact ? 0 : info->on_cpu ? MOST_IDLE_ON_CPU : (size_t)info->memory / 16);
}

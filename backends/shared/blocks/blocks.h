/* Finishing an arg_block, for backends whose kernels take addresses. */
#pragma once

#include "backends/backend.h"

/* How a backend makes what it patches in. */
typedef struct {
    /* What a kernel gets for a range. NULL, with the error, if that cannot be made. */
    void *(*pointer_of)(buffer_range range, tl_error *err);
    /* Writes TENSOR_MAP_BYTES to `descriptor`. NULL where the device has no tensor maps. */
    bool (*encode_map)(const tensor_map *map, void *address, void *descriptor, tl_error *err);
} patch_makers;

/* Holds the finished blocks of one launch, each aligned for any member. Set `used` to 0 first. */
typedef struct {
    _Alignas(TENSOR_MAP_ALIGN) char bytes[MAX_BLOCK_BYTES + MAX_ARGS * TENSOR_MAP_ALIGN];
    size_t used;
} block_room;

/* The block's bytes with all patches made, in `room`; or NULL, with the error. */
void *block_finish(const arg_block *block, const patch_makers *makers, block_room *room,
                   tl_error *err);

/* What the simulator keeps in the 128 bytes of a tensor map. Kernels may not look inside. The
 * numbers are those that tensormap.replace takes. */
#pragma once

#include "base/tensor_map.h"

typedef struct {
    uint64_t address, strides[TENSOR_MAP_MAX_RANK - 1];
    uint32_t dims[TENSOR_MAP_MAX_RANK], box[TENSOR_MAP_MAX_RANK], steps[TENSOR_MAP_MAX_RANK];
    uint32_t last_dimension, element, interleave, swizzle, fills_nan;
    uint32_t unused[2];
} tensor_descriptor;

_Static_assert(sizeof(tensor_descriptor) == TENSOR_MAP_BYTES, "it fills a tensor map");

tensor_descriptor descriptor_of(const tensor_map *map, uint64_t address);

/* Where a byte of shared memory goes if rows of `width` bytes are swizzled; 0 or 16 for not. */
static inline uint32_t swizzled(uint32_t address, uint32_t width, uint32_t first_row) {
    return width > 16 ? address ^ (((address >> 7) - first_row) & (width / 16 - 1)) << 4 : address;
}

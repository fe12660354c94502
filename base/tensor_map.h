/* What a tensor map says: how the copy engine of NVIDIA's GPUs, from Hopper on, finds a tensor in
 * global memory and lays a box of it into shared memory. Plain data. */
#pragma once

#include "base/dtype.h"

/* The size and alignment of the descriptor that a kernel gets. */
enum { TENSOR_MAP_BYTES = 128, TENSOR_MAP_ALIGN = 64, TENSOR_MAP_MAX_RANK = 5 };

/* Dimensions come innermost first, as cuTensorMapEncodeTiled takes them. */
typedef struct {
    dtype element;
    int rank;
    uint64_t dims[TENSOR_MAP_MAX_RANK];
    uint64_t strides[TENSOR_MAP_MAX_RANK - 1]; /* in bytes, of dimensions 1 and up */
    uint32_t box[TENSOR_MAP_MAX_RANK];
    uint32_t element_strides[TENSOR_MAP_MAX_RANK];
    uint32_t swizzle_bytes;    /* 0, 32, 64 or 128 */
    uint32_t interleave_bytes; /* 0, 16 or 32 */
    uint32_t l2_bytes;         /* fetched into the cache at once: 0, 64, 128 or 256 */
    bool fills_nan;            /* what lies outside the tensor reads as NaN; else as 0 */
} tensor_map;

/* Having the driver encode a tensor map. */
#include "backends/cuda/cuda.h"

/* The engine only needs an element's size, unless it adds or fills with NaN. */
static int data_type_of(dtype element) {
    switch (element) {
    case DTYPE_F16: return CUDA_MAP_F16;
    case DTYPE_BF16: return CUDA_MAP_BF16;
    case DTYPE_F32: return CUDA_MAP_F32;
    case DTYPE_F64: return CUDA_MAP_F64;
    case DTYPE_I32: return CUDA_MAP_I32;
    case DTYPE_I64: return CUDA_MAP_I64;
    default: break;
    }
    switch (DTYPES[element].bits) {
    case 4: return CUDA_MAP_U4;
    case 8: return CUDA_MAP_U8;
    case 16: return CUDA_MAP_U16;
    case 32: return CUDA_MAP_U32;
    default: return CUDA_MAP_U64;
    }
}

/* The driver numbers such sizes from 1, each twice the one before, and 0 is none. */
static int code_of(uint32_t bytes, uint32_t least) {
    return bytes ? 1 + __builtin_ctz(bytes / least) : 0;
}

bool cuda_encode_tensor_map(const tensor_map *map, void *address, void *descriptor, tl_error *err) {
    if (!cuda.encode_tiled)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "tensor maps need a driver of CUDA 12 or later");
    int status = cuda.encode_tiled(
        descriptor, data_type_of(map->element), (uint32_t)map->rank, address, map->dims,
        map->strides, map->box, map->element_strides, code_of(map->interleave_bytes, 16),
        code_of(map->swizzle_bytes, 32), code_of(map->l2_bytes, 64), map->fills_nan);
    return !status || error_set_kind(err, ERROR_BUILD,
                                     "the driver refuses the tensor map: CUDA error %d", status);
}

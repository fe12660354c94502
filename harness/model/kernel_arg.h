/* One of a header's `args`, as it was written. See docs/header.md. */
#pragma once

#include "base/tensor_map.h"
#include "harness/model/expr.h"

typedef enum {
    HEADER_ARG_BUFFER,
    HEADER_ARG_NULL,
    HEADER_ARG_SHARED,
    HEADER_ARG_SCALAR,
    HEADER_ARG_STRUCT, /* or a vector */
    HEADER_ARG_TENSOR_MAP,
    HEADER_ARG_ZEROS, /* a struct's bytes that the kernel has no use for */
} header_arg_kind;

/* The lists of tensor_map(...), and then its single values. */
typedef enum {
    MAP_BOX,
    MAP_DIMS,
    MAP_STRIDES,
    MAP_ELEMENT_STRIDES,
    MAP_SWIZZLE,
    MAP_INTERLEAVE,
    MAP_L2,
    MAP_FILL,
    MAP_KEY_COUNT
} map_key;

typedef struct {
    int counts[MAP_KEY_COUNT]; /* 0 for a key that is left out */
    const expr *values[MAP_KEY_COUNT][TENSOR_MAP_MAX_RANK];
} map_spec;

typedef struct kernel_arg {
    header_arg_kind kind;
    const char *source; /* as written */
    const char *where;
    int buffer;        /* an index into kernel.buffers */
    const expr *value; /* for a buffer or a tensor map, the elements to skip, or NULL */
    bool has_type;
    dtype type;      /* of a scalar, or of a tensor map's elements */
    size_t align;    /* as a member; 0 for what C gives it */
    bool by_pointer; /* the kernel gets the address of a copy in the device's memory */
    size_t member_count;
    struct kernel_arg *members;
    const map_spec *map;
} kernel_arg;

static inline bool kernel_arg_has_buffer(const kernel_arg *arg) {
    return arg->kind == HEADER_ARG_BUFFER || arg->kind == HEADER_ARG_TENSOR_MAP;
}

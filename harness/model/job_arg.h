/* A stage's arguments, worked out for one case. Plain data, like the job that holds it. */
#pragma once

#include "harness/model/kernel_arg.h"

enum {
    MAX_KERNEL_ARGS = 96,
    MAX_MEMBERS = 192, /* in all structs of one launch, as are the next two */
    MAX_TENSOR_MAPS = 16,
    MAX_STRUCT_BYTES = 4096,
};

/* An argument, or a member of one. A struct's members are laid out flat, however they nest, and
 * every tensor map and run of zeros is in a struct, perhaps alone. */
typedef struct {
    header_arg_kind kind;
    dtype type;
    int buffer;
    number value;
    bool has_offset;
    int64_t displacement; /* of a pointer or a tensor map: bytes from the buffer's start */

    uint16_t first_member, member_count, size; /* of a struct */
    bool by_pointer;

    uint16_t offset, map; /* of a member; `map` is an index into the stage's */
    bool is_too_large;    /* for an int. It has no cast, so it is only right as an unsigned one */
} job_arg;

/* How a scalar of under 32 bits reaches a kernel. */
typedef enum {
    SCALARS_BY_LOW_BYTES, /* an integer in 32 bits, of which the driver takes what it needs */
    SCALARS_EXACT,        /* in just its own bytes */
    SCALARS_WIDENED,      /* as a number, which the backend converts */
} scalar_passing;

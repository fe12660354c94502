/* A job: a kernel's header worked out for one case on one device. Plain data, so that it can
 * cross to a worker. */
#pragma once

#include "harness/model/job_arg.h"
#include "harness/model/kernel.h"
#include "harness/model/strides.h"

typedef enum {
    BUFFER_INPUT, /* the only kind that a kernel may not write to */
    BUFFER_OUTPUT,
    BUFFER_INPLACE, /* starts with values and is written: overwritten, updated or added to */
    BUFFER_SCRATCH,
    BUFFER_UNUSED
} buffer_role;

/* Indexed like kernel.buffers. An in-place output is BUFFER_UNUSED: its input stands for it. So is
 * an output that is left out. */
typedef struct {
    char name[48];
    buffer_role role;
    dtype dtype;
    int rank;
    int64_t dims[OP_MAX_RANK];
    int64_t strides[OP_MAX_RANK]; /* in elements */
    /* Its elements do not lie packed. Then the places of `layout` that strided_index_at gives -1
     * for are gaps: they hold poison, and a kernel may neither use nor change them. */
    bool is_strided;
    strided layout;
    bool partly_used;                   /* a launch may touch far less than its bytes */
    size_t bytes, row_bytes;            /* on the device, gaps included */
    size_t packed_bytes;                /* in the case's inputs and outputs */
    size_t input_offset, output_offset; /* in the case's inputs and outputs */
    size_t skew;                        /* bytes by which it starts off a 256-byte boundary */
    bool is_overaligned; /* the device cannot give it as little alignment as the case asks for */
    size_t spare_bytes;  /* behind it, which the kernel may read */
    bool measured;       /* the kernel may ask for its length, so nothing may be bound behind it */
    bool filled;         /* set to `fill` before each run */
    double fill;
} job_buffer;

/* Whether launches start from a second copy of it, which the device keeps as well. */
static inline bool job_buffer_is_restored(const job_buffer *b) {
    return b->role == BUFFER_INPLACE || (b->role == BUFFER_OUTPUT && b->is_strided);
}

typedef struct {
    int function; /* the worker's name for what it built */
    bool on_host; /* it is a host function */
    bool counts_threads;
    int64_t grid[3];
    int64_t threads[3]; /* what `global` says, before it is rounded up to groups; else zeros */
    int64_t local[3];   /* zeros where nobody has said */
    int64_t shared;
    scalar_passing passing;
    size_t arg_count, member_count, map_count;
    job_arg args[MAX_KERNEL_ARGS], members[MAX_MEMBERS];
    tensor_map maps[MAX_TENSOR_MAPS];
} job_stage;

typedef struct {
    size_t buffer_count, stage_count;
    job_buffer buffers[MAX_BUFFERS];
    job_stage stages[MAX_STAGES]; /* last, so that the unused ones need not be sent */
} job;

typedef struct {
    uint32_t id;
    double value;
} bound_constant;

/* What one stage needs compiled, beside the kernel's source. */
typedef struct {
    const char *entry;
    size_t macro_count, constant_count;
    const char **macro_names, **macro_values;
    bound_constant *constants;
    uint32_t local[3];      /* only for languages that compile it in */
    uint32_t subgroup_size; /* 0 for the device's usual one */
    uint64_t pointer_args;  /* as in kernel_source */
    digest key;             /* equal for equal builds */
} build_spec;

typedef struct {
    job job;
    build_spec builds[MAX_STAGES];
} bound_kernel;

bool kernel_runs_on(const kernel *k, const device_info *device);
/* ERROR_UNSUPPORTED, with the reason, for a case that the kernel is not for. Any other error is
 * a fault of the header. `device` may be NULL, and then clauses about it are taken to hold. */
bool kernel_admits(const kernel *k, const test_case *c, const device_info *device, tl_error *err);
/* Evaluates the header for a case that it admits, with the same two kinds of error. */
bool kernel_bind(arena *pool, const kernel *k, const test_case *c, const device_info *device,
                 bound_kernel *out, tl_error *err);
/* The PARAM_BITs whose values can change what must be compiled. */
unsigned kernel_build_params(const kernel *k, const device_info *device);
bool kernel_builds_per_stride(const kernel *k, const device_info *device);
/* Equal for two jobs where running the second costs no further compile. */
digest bound_build_digest(const bound_kernel *bound, const device_info *device);

/* What a header changes about a case's data: the inputs that it pins with `fill`, and the outputs
 * that it adds to or leaves out. */
typedef struct {
    unsigned pinned, added_to, left_out; /* TENSOR_BITs */
    double values[MAX_TENSORS];
} input_pins;

/* Outputs' starting values lie behind the case's inputs, laid out like its outputs. */
static inline size_t starting_values_offset(const test_case *c) {
    return c->input_bytes;
}

bool kernel_pins(const kernel *k, const test_case *c, input_pins *pins, tl_error *err);

/* What the files of this folder share. */
#pragma once

#include "backends/shared/futhark/adapter/adapter.h"
#include "backends/shared/futhark/futhark.h"

/* What the compiler makes of a program. */
typedef struct {
    const char *manifest, *header, *code;
} futhark_output;

/* A parameter or a result, as the manifest has it. */
typedef struct {
    const char *name; /* of a parameter */
    const char *type; /* "[][]f32" */
    dtype element;
    int rank;
    bool is_consumed;
    const char *c_type, *new_raw, *values_raw, *shape, *free; /* of an array */
} futhark_port;

typedef struct {
    const char *name, *function;
    const char *where; /* FILE:LINE */
    ARRAY(futhark_port) params, results;
} futhark_entry;

/* A result that is yet to be copied. */
typedef struct {
    adapter_value value;
    void *from, *to;
    size_t bytes;
    void *spare; /* device memory for a copy of it, if it is an input */
} futhark_result;

/* The last call that was made for one set of outputs. */
typedef struct {
    void **copies; /* device memory for each parameter, if it is consumed */
    futhark_result *results;
    bool has_results;
} futhark_slot;

struct futhark_kernel {
    arena pool;
    const char *path; /* as the user names it */
    futhark_entry entry;
    const futhark_adapter *adapter;
    ARRAY(futhark_slot) slots;
    size_t busy_slots;
    digest shapes; /* of the last call */
};

/* compiler.c: from the cache, or else from the compiler. */
bool futhark_compile(arena *pool, const futhark_compiler *compiler, const char *target,
                     const kernel_source *source, futhark_output *out, text *log, tl_error *err);
/* Whether an option of the header is for Futhark and not for the C compiler. */
static inline bool futhark_takes_option(const char *option) {
    return string_starts_with(option, "--");
}

/* manifest.c: chooses the entry point, and refuses one that cannot be called. */
bool futhark_read_entry(arena *pool, const char *manifest, const kernel_source *source,
                        futhark_entry *out, tl_error *err);

/* unit.c: the whole C source. */
char *futhark_write_unit(arena *pool, const char *target, const futhark_output *program,
                         const futhark_entry *entry, const kernel_source *source,
                         const string_list *include_options);

/* signature.c. All fail with ERROR_MISMATCH. */

typedef struct {
    adapter_value values[MAX_ARGS];           /* of the scalars */
    int64_t dims[MAX_ARGS][TLBENCH_MAX_RANK]; /* with which the arrays are passed */
} futhark_args;

bool futhark_fit_call(const futhark_entry *entry, const tlbench_call *call, futhark_args *out,
                      tl_error *err);
bool futhark_fit_result(const futhark_entry *entry, size_t index, const int64_t *dims,
                        const tlbench_shape *output, tl_error *err);
/* For arguments whose sizes the entry point has refused. */
bool futhark_blame_sizes(const futhark_entry *entry, const tlbench_call *call, tl_error *err);

/* messages.c */

/* Puts the paths that the user knows in place of those that the compiler was given. */
void futhark_restore_paths(const char *path, text *message);
/* Both set one line that starts with the user's FILE:LINE, and return false. */
bool futhark_compile_error(const char *log, tl_error *err);
bool futhark_run_error(const futhark_entry *entry, const char *message, tl_error *err);

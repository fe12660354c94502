/* From files to kernels: where the header and the source are. */
#pragma once

#include "harness/load/document.h"
#include "harness/model/kernel.h"

typedef struct {
    arena *pool;
    const string_list *overrides; /* NAME=VALUE, or NULL */
    const string_list *backends;  /* the names that `backend` may use; NULL: do not check */
    const op_spec *own_op;        /* stands in for any op's file that a header names; may be NULL */
    const tree_copy *tree;        /* stands in for the work tree that a header names; may be NULL */
} kernel_loader;

/* Appends the kernels of a source file with a header, of a .yaml file, of a source with a .yaml
 * beside it, of "file.yaml#name", or the built-in of that name. */
bool kernels_load(const kernel_loader *loader, const char *path, kernel_list *out, tl_error *err);
/* Appends the built-in kernels of `op`, or of all ops for NULL. */
bool kernels_load_builtin(const kernel_loader *loader, const op_spec *op, kernel_list *out,
                          tl_error *err);
/* `k` with further NAME=VALUE overrides. It refers to `k` and to the words. */
kernel *kernel_variant(arena *pool, const kernel *k, const string_list *settings, tl_error *err);
/* Appends the baselines of `op`, or of all ops for NULL. */
bool kernels_load_baselines(const kernel_loader *loader, const op_spec *op, kernel_list *out,
                            tl_error *err);

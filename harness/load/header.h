/* From a header's YAML to a kernel. */
#pragma once

#include "harness/load/header_layouts.h"
#include "harness/load/header_names.h"
#include "harness/load/kernel_load.h"

/* Rejects keys that no header has. `source` and `kernels` are for .yaml files. */
bool header_check_keys(const node *header, bool in_yaml_file, tl_error *err);
/* Fills in `k`, whose name and source are set. */
bool header_read(const kernel_loader *loader, const node *header, kernel *k, tl_error *err);

/* The parts of header_read. */
bool header_read_op(const kernel_loader *loader, const node *header, kernel *k, tl_error *err);
/* The op's tensors and their roles, which come before any expression. */
bool header_read_tensors(arena *pool, const node *header, kernel *k, tl_error *err);
bool header_read_buffers(header_scope *scope, const node *header, tl_error *err);
bool header_read_stages(header_scope *scope, const node *header, tl_error *err);
int kernel_buffer_index(const kernel *k, const char *name); /* or -1 */
/* Notes that the header uses a buffer, and returns the one that stands for it. */
int header_use_buffer(kernel *k, int buffer);
/* Checks that the kernel is given the outputs that it must write. */
bool header_check_outputs(const header_scope *scope, tl_error *err);

/* header_host.c. The first reads `host`, which may change the language, and `compiler`. */
bool header_read_host(const node *header, kernel *k, tl_error *err);
/* Where a host function has no `entry`, takes the only one that its source defines. */
bool header_find_host_entry(header_scope *scope, kernel_stage *stage, tl_error *err);
/* Appends the parameters of a Python function, which stand for `args` where there is none. */
bool header_python_args(header_scope *scope, const kernel_stage *stage, string_list *words,
                        tl_error *err);
/* Whether two kernels' headers say the same. */
bool header_equal(const kernel *a, const kernel *b);

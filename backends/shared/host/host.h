/* Kernels that are host functions: C, C++, built libraries, Python and Futhark. A backend's `build`
 * hands them here, and its `run` calls them with its own pointers and stream. They are never
 * unloaded. */
#pragma once

#include "backends/shared/blocks/blocks.h"
#include "backends/shared/futhark/futhark.h"
#include "backends/shared/host/hold.h"

typedef struct {
    tlbench_function *call;
    /* Or NULL. Queues what the calls since the last time have left to do, and is not timed. */
    int (*finish)(char *message);
    /* Or NULL. Makes the call, and turns an exception into a return value. */
    int (*through)(tlbench_function *function, const tlbench_call *call);
    futhark_kernel *futhark; /* in place of those three, or NULL */
    dtype dtype;
    hold_record holds; /* one that waits for its own work breaks every hold */
} host_function;

/* What a backend adds to the compile of a host function. Starts as {0}. */
typedef struct {
    const char *compiler; /* for its own language */
    string_list flags;
    string_list library_folders;
    const char *library; /* or NULL: an option that links one */
} host_tools;

/* Frees the lists of `tools`, which may be NULL. */
device_function *host_build(const device_info *target, const kernel_source *source,
                            host_tools *tools, function_info *info, text *log, tl_error *err);
/* The same, but nothing is loaded. */
bool host_compile(const device_info *target, const kernel_source *source, host_tools *tools,
                  function_info *info, text *log, tl_error *err);
/* For a function that is part of this binary. */
device_function *host_wrap(tlbench_function *call, dtype type);

/* TLBENCH_SKIP is ERROR_UNSUPPORTED. */
bool host_call(const device *dev, const launch *work, const patch_makers *makers, void *stream,
               tl_error *err);
/* Follows the last command of a batch, and its clock. */
bool host_finish(const batch *work, tl_error *err);

/* The host function that a command calls, or NULL; and the first one of a batch. */
host_function *host_function_of(const command *step);
host_function *host_function_in(const batch *work);

/* python.c */
bool python_load(const device_info *target, const kernel_source *source, host_function *out,
                 text *log, tl_error *err);

/* What came of compiling kernels for targets that need not be present. */
#pragma once

#include "harness/model/kernel.h"

typedef enum { BUILD_COMPILED, BUILD_BROKEN, BUILD_SKIPPED, BUILD_UNAVAILABLE } build_status;

typedef struct {
    const char *name, *value;
    bool varies; /* with the case or the device */
} compiled_macro;

/* One compile; or, without `is_build`, the reason why a kernel has none for a target. */
typedef struct {
    const kernel *k;
    const device_info *target;
    bool is_build;
    dtype type;
    const char *entry; /* NULL without `is_build` */
    size_t macro_count;
    compiled_macro *macros; /* the header's own */

    build_status status;
    const char *compiler; /* NULL where nothing was compiled */
    const char *reason;   /* NULL if it compiled */
    const char *log;
    int64_t registers, shared_bytes, spill_bytes; /* -1 if unknown */
} compiled_build;

typedef struct {
    size_t count;
    compiled_build *items; /* those of one kernel and target stand together */
    const char *command;   /* that made them */
} compiled_builds;

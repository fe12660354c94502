/* The builds that `check` would use, for targets that need not be present. */
#pragma once

#include "harness/cases/shapes.h"
#include "harness/engine/runner.h"
#include "harness/model/compiled.h"

/* One compile; or, without `is_build`, the reason why a kernel has none for a target. */
typedef struct {
    const kernel *k;
    const device_info *target;
    bool is_build;
    dtype type;
    size_t stage;
    build_spec spec;
    case_list cases; /* that use it */

    build_status status;
    function_info info;
    tl_error why;
    text log;
} target_build;

typedef ARRAY(target_build) build_list;

/* `arch` is like sm_90a or gfx90a. */
bool target_describe(const char *arch, device_info *out, tl_error *err);
/* Appends the distinct builds of the wanted cases, or one entry that says why there is none. */
bool target_builds_plan(arena *pool, const shape_request *wanted, build_list *builds,
                        tl_error *err);
/* Compiles one case for `arch`, and fills in `infos` for each of the kernel's stages. */
bool target_compile_case(const char *arch, const kernel *k, const test_case *c,
                         function_info *infos, tl_error *err);
/* Compiles in parallel, and sets each build's status. */
void target_builds_compile(build_list *builds);
void target_builds_free(build_list *builds);

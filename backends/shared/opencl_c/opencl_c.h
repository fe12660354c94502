/* What the backends that compile OpenCL C have in common. */
#pragma once

#include "backends/backend.h"

/* Whether the code uses what came after OpenCL C 1.2, which compilers assume. */
bool opencl_c_is_after_1_2(const char *code);
/* For a compiler of this version of OpenCL, 120 for 1.2. They name no folder. */
void opencl_c_write_options(const kernel_source *source, int version, text *options);
/* The feature that the first error in `log` is about, if the device lacks it; else NULL. */
const char *opencl_c_missing_feature(const device_info *info, bool has_subgroups, const char *code,
                                     const char *log);
/* The code without the functions that `entry` does not use; NULL if there are none. */
const char *opencl_isolate_entry(arena *pool, const char *code, const char *entry);

/* Too many is ERROR_BUILD. */
bool opencl_c_count_params(size_t count, function_info *info, tl_error *err);
/* `passed` is PARAM_BUFFER, PARAM_SHARED, or PARAM_OPAQUE for anything that is passed by value.
 * `type_name` is as the source spells it. An image is ERROR_UNSUPPORTED. */
bool opencl_c_describe_param(int index, param_kind passed, const char *type_name, const char *name,
                             function_info *info, tl_error *err);

/* How a stored result and its parts are called in every report and message. */
#pragma once

#include "harness/model/run.h"

/* "tiled [tf32]": a kernel's name under its op, with what sets it apart in a ranking. */
const char *result_kernel(arena *pool, const stored_result *row);
/* "BM=128 BN=64": its overrides. */
const char *result_settings(arena *pool, const stored_result *row);
/* "opencl:0", with a * if it is software. */
const char *result_device(arena *pool, const stored_result *row);
const char *stored_device_label(arena *pool, const stored_device *used);
/* "opencl:0", or "opencl:0 under oclgrind". */
const char *result_place(arena *pool, const stored_result *row);
const char *stored_device_place(arena *pool, const stored_device *used);
/* "softmax f32 rows=7,cols=769", with its pattern, name, overrides and input files where they say
 * something. */
const char *result_case(arena *pool, const stored_result *row);

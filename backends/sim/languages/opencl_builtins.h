/* Definitions for the built-in functions of OpenCL C that a kernel calls. */
#pragma once

#include "backends/sim/languages/clang.h"

/* Adds them to the job's module. A function that the preludes lack is ERROR_UNSUPPORTED. */
bool opencl_add_builtins(clang_job *job, ir_symbol *entry, tl_error *err);

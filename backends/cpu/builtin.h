/* The cpu kernels that the build compiles into the binary, once for each instruction set. */
#pragma once

#include "include/tlbench.h"

enum { CPU_LEVEL_BASE, CPU_LEVEL_AVX2, CPU_LEVEL_COUNT };

typedef struct {
    const char *path;                            /* "kernels/softmax/cpu.c" */
    tlbench_function *function[CPU_LEVEL_COUNT]; /* NULL where a level was not built */
} cpu_builtin;

/* Ended by an entry whose path is NULL. */
extern const cpu_builtin CPU_BUILTINS[];

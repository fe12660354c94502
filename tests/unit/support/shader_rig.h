/* Builds and runs small shaders on a software Vulkan or OpenGL device. A cmocka group's state is
 * the device; the shaders write floats to binding 0. */
#pragma once

#include "backends/backend.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { RIG_OUTPUTS = 64 };

#define RIG_VERSION "#version 450\n"
#define RIG_OUTPUT "layout(binding = 0) buffer Y { float y[]; };\n"
#define RIG_HEAD RIG_VERSION RIG_OUTPUT "layout(local_size_x = 1) in;\n"

#define RIG_INT(value) ((launch_arg){.kind = ARG_I32, .i32 = (value)})
#define RIG_REAL(value) ((launch_arg){.kind = ARG_F32, .f32 = (value)})
/* The arguments after the output, as a pointer and a count. */
#define RIG_ARGS(...) (launch_arg[]){__VA_ARGS__}, COUNT_OF(((launch_arg[]){__VA_ARGS__}))

typedef struct {
    function_info info;
    batch_result batch;
    float y[RIG_OUTPUTS]; /* zeros where nothing was written */
} rig_outcome;

extern const backend vulkan_backend, opengl_backend, sim_backend;

device *rig_open(const backend *api, bool sanitize);
int rig_open_vulkan(void **state);
int rig_open_opengl(void **state);
int rig_open_simulator(void **state);
int rig_close(void **state);

/* A source named my.comp. */
kernel_source rig_source(const char *code);
/* Runs one group, and fails the test on any error. */
rig_outcome rig_run(device *dev, kernel_source source, const launch_arg *args, size_t count);
/* Fails the test unless the build fails with this kind and a message that holds `words`. */
void rig_expect_error(device *dev, kernel_source source, error_kind kind, const char *words);

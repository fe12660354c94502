/* Futhark's entry points as host functions. Its compiler turns a program into C and a manifest. An
 * adapter is written from that manifest, and the two become one library, as a C kernel does. */
#pragma once

#include "backends/backend.h"

typedef struct futhark_kernel futhark_kernel;

/* compiler.c */

typedef struct {
    const char *path;
    const char *version; /* "0.25.27" */
    digest identity;
} futhark_compiler;

/* Fails with ERROR_UNAVAILABLE and the command that installs one. */
bool futhark_find(arena *pool, futhark_compiler *out, tl_error *err);

/* kernel.c */

typedef struct {
    const device_info *device;
    const kernel_source *source;
    const string_list *include_options; /* -I for each folder of the device's toolkit */
    bool will_run;                      /* else the device and its driver need not be there */
} futhark_request;

/* Makes `unit`, a C source with its options, from `pool`. */
futhark_kernel *futhark_translate(arena *pool, const futhark_request *request, kernel_source *unit,
                                  function_info *info, text *log, tl_error *err);
/* Gives it the library that was made of its unit. */
bool futhark_bind(futhark_kernel *k, void *library, tl_error *err);
/* Only for one that has not been called. Accepts NULL. */
void futhark_free(futhark_kernel *k);

/* call.c */

/* The call's arguments are the entry's, a null, and the outputs that its results go to. */
bool futhark_call(futhark_kernel *k, const tlbench_call *call, tl_error *err);
/* Waits for the calls since the last time, and copies their results to the outputs. */
bool futhark_finish(futhark_kernel *k, tl_error *err);

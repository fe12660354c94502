/* Finding and opening the devices that a command asks for. */
#pragma once

#include "harness/engine/runner.h"

typedef ARRAY(runner *) runner_array;

typedef struct {
    string_list backends;       /* --backend, without "auto" */
    string_list devices;        /* --device, as "opencl:1" */
    bool automatic;             /* the one best device */
    const kernel_list *kernels; /* leave out unnamed backends that can run none of these; or NULL */
    open_options options;
    bool keeps_times; /* then it is worth a slower start to make them steady */
} device_choice;

/* A backend or a device that cannot be used. */
typedef struct {
    char name[32];
    bool matters; /* it was named, or it is there but broken: the run must not pass without it */
    tl_error why;
} absence;

typedef struct {
    runner_array runners; /* open; cpu first, then in the order of preference */
    ARRAY(absence) absent;
    bool fell_back; /* `automatic` found nothing but cpu */
} device_set;

void backend_names(string_list *names);
/* Rejects unknown backends and malformed devices, and rewrites "opencl" as "opencl:0". */
bool device_choice_check(arena *pool, device_choice *choice, tl_error *err);

void device_set_open(const device_choice *choice, device_set *out);
/* Adds a runner for each of the sanitizers of each backend in the device set. */
void device_set_add_sanitizers(arena *pool, device_set *f);
void device_set_close(device_set *f);

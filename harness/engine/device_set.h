/* Finding and opening the devices that a command asks for. */
#pragma once

#include "harness/engine/runner.h"

typedef ARRAY(runner *) runner_array;

typedef struct {
    string_list backends;       /* --backend, without "auto" */
    string_list devices;        /* --device, as "opencl:1" */
    bool automatic;             /* the one best device */
    bool adds_simulator;        /* beside all that; else it is opened only where it is named */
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
    runner_array runners; /* open; cpu first, then in the order of preference, then simulated */
    ARRAY(absence) absent;
    bool fell_back; /* `automatic` found nothing but cpu */
} device_set;

void backend_names(string_list *names);
/* Rejects unknown backends and malformed devices, and rewrites "opencl" as "opencl:0". */
bool device_choice_check(arena *pool, device_choice *choice, tl_error *err);
/* Whether it names the backend, or one of its devices. */
bool device_choice_names(const device_choice *choice, const char *backend_name);
bool device_choice_names_simulator(const device_choice *choice);
/* Whether the kernel is to be simulated, given a compiler for it. */
bool device_choice_simulates(const device_choice *choice, const kernel *k);
/* Whether a device of the backend could build the kernel. */
bool backend_may_run(const backend *api, const kernel *k);

void device_set_open(const device_choice *choice, device_set *out);
/* Adds a runner for each of the sanitizers of each backend in the device set. */
void device_set_add_sanitizers(arena *pool, device_set *f);
void device_set_close(device_set *f);

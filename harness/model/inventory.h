/* The devices of this machine, and what the doctor finds on trying them. */
#pragma once

#include "base/device_info.h"
#include "base/text.h"

typedef struct {
    const char *id; /* "opencl:1" */
    device_info info;
} present_device;

typedef struct {
    const char *name; /* of a backend or a device */
    const char *reason;
} absent_device;

typedef struct {
    size_t present_count, absent_count;
    present_device *present;
    absent_device *absent;
} device_inventory;

typedef enum { STEP_DEVICE, STEP_COMPILE, STEP_ANSWER, STEP_TIMER, STEP_COUNT } checkup_step;
typedef enum { HEALTH_OK, HEALTH_FAILED, HEALTH_ABSENT } device_health;

/* What became of one device, or of a backend that has none. */
typedef struct {
    const char *name;
    const char *device_name; /* NULL if it did not open */
    device_health health;
    checkup_step reached; /* the first step that failed, or STEP_COUNT */
    const char *problem;  /* with that step, or NULL */
    const char *log;
    double launch_ns;
    size_t advice_count;
    const char **advice;
} checkup_finding;

typedef struct {
    size_t count, working, problems;
    checkup_finding *findings;
} device_checkup;

/* devices: what this machine has, and why a backend has nothing. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    device_request where;
} devices_request;

/* Gives an inventory. */
command_outcome command_devices(const devices_request *request);

/* doctor: takes each device from its library to a timed launch, and says where that ends. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    device_request where;
} doctor_request;

/* Gives a checkup. */
command_outcome command_doctor(const doctor_request *request);

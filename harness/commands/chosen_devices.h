/* From the devices that a request names to open ones. */
#pragma once

#include "harness/commands/request.h"
#include "harness/engine/device_set.h"

/* An error is bad usage. */
bool devices_choose(arena *pool, const device_request *wanted, device_choice *out, tl_error *err);
/* Warns if the best device is only the cpu. */
void devices_open(const common_request *common, const device_choice *choice, device_set *out);

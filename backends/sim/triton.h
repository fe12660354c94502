/* Python functions on the simulator. They run on the host, with tensors over the device's buffers,
 * and hand each launch of a Triton kernel back as PTX. python/triton_driver.py is the other end. */
#pragma once

#include "backends/backend.h"

device_function *triton_build(const device_info *target, const kernel_source *source,
                              function_info *info, text *log, tl_error *err);
/* Whether the batch calls such a function. */
bool triton_is_called(const batch *work);
/* The result sums up all launches, which share the batch's steps and end at the first finding. */
bool triton_run(device *dev, const batch *work, batch_result *result, tl_error *err);

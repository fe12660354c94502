/* The device as one kernel's header sees it. */
#pragma once

#include "harness/model/kernel.h"

/* As variables_set_device, where the case's own variables are set. If the device has several sizes
 * of subgroup, it takes one that `require` accepts: the usual one, or else the largest. */
void kernel_set_device(const kernel *k, const device_info *device, number *variables);
/* As case_variables, with that. `device` may be NULL. */
void kernel_variables(const kernel *k, const test_case *c, const device_info *device,
                      number *variables);

/* A job's buffers: the op's tensors and the header's scratch, for one case. */
#pragma once

#include "harness/model/job.h"

bool bind_buffers(const kernel *k, const test_case *c, const device_info *device,
                  const number *variables, job *out, tl_error *err);

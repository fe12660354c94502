/* What a run records about itself, so that it can be told from others and run again. */
#pragma once

#include "harness/engine/device_set.h"
#include "harness/engine/settings.h"
#include "harness/model/run.h"

const stored_run *run_start_describe(arena *pool, const run_settings *settings,
                                     const device_set *devices);

/* check --dry-run --arch: what would be launched on targets that need not be present. */
#pragma once

#include "harness/engine/target_builds.h"
#include "harness/model/preview.h"

/* The cases of the builds that were not skipped, and a launch of each kernel on each target. */
plan_preview target_preview(arena *pool, const build_list *builds);

#pragma once

#include "harness/engine/plan.h"
#include "harness/model/preview.h"

/* The preview refers to `named` and to the pool, and so outlives the plan and its devices. */
plan_preview dry_run_preview(arena *pool, const plan *p, const kernel_list *named);

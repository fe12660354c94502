/* Outputs that have passed, by their digest, so that the reference of a large case is computed
 * again only when a kernel's bits change. An entry holds for one build of tlbench, one case with
 * its very inputs, and one declared precision. For a user's op it holds for its compiled code, and
 * an op that is in Python or could read a file has none. Failures are never kept. */
#pragma once

#include "harness/engine/workload.h"
#include "harness/judge/compare.h"

bool verdict_cache_get(const input_set *inputs, const precision *declared, digest outputs,
                       comparison *found);
void verdict_cache_put(const input_set *inputs, const precision *declared, digest outputs,
                       const comparison *found);
/* Whether any output has passed for these inputs, which makes a reference likely to be wasted. */
bool verdict_cache_knows(const input_set *inputs);

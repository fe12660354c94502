/* tlbench
op: moe_route
dtype: [f32, f16, bf16]
args: logits, bias, weights, ids, tokens, experts, k, renormalize, sigmoid, biased,
  expert_groups, kept_groups, scale
groups: min(tokens, max_groups)
local: WG
define:
  WG: "experts <= 64 ? 32 : 128"
  MOST_EXPERTS: "experts <= 64 ? 64 : experts <= 512 ? 512 : 2048"
require: experts <= 2048
*/
/* A group for each token, whose experts are ranked side by side in shared memory. */
#include "../shared/order.inc"

#define EACH(i, count) for (int i = local_id(0); i < count; i += WG)
#define ALL_SUM(v) group_sum(v)
#define ALL_MAX(v) group_max(v)
#define SYNC() barrier()
#define GET(i) room[i]
#define PUT(i, v) room[i] = (v)

kernel void moe_route(in T logits[], in float bias[], out T weights[], inout int ids[],
                      int tokens, int experts, int k, int renormalize,
                      int sigmoid, int biased, int expert_groups, int kept_groups, float scale) {
    shared float room[2 * MOST_EXPERTS];
    for (int token = group_id(0); token < tokens; token += group_count(0)) {
#include "route.inc"
    }
}

/* tlbench
op: moe_route
dtype: [f32, f16, bf16]
args: logits, bias, weights, ids, room, tokens, experts, k, renormalize, sigmoid, biased,
  expert_groups, kept_groups, scale
scratch: {room: "f32[tokens, experts + expert_groups]"}
groups: min(cdiv(tokens, 32), max_groups)
local: 32
require: experts <= 4096
*/
/* One thread for each token. */
#include "../shared/grid.inc"
#include "../shared/order.inc"

#define EACH(i, count) for (int i = 0; i < count; i++)
#define ALL_SUM(v) v
#define ALL_MAX(v) v
#define SYNC()
#define GET(i) load(room, (i) * tokens + token)
#define PUT(i, v) store(room, (i) * tokens + token, v)

kernel void moe_route(in T logits[], in float bias[], out T weights[], inout int ids[],
                      inout float room[], int tokens, int experts, int k, int renormalize,
                      int sigmoid, int biased, int expert_groups, int kept_groups, float scale) {
    GRID_LOOP(token, tokens) {
#include "route.inc"
    }
}

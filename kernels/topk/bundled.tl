/* tlbench
op: topk
dtype: [f32, f16, bf16]
backend: [cuda, hip, opencl, vulkan] # on NVIDIA's OpenGL, bundles.inc loses elements at k = 2048
define:
  ALIGNED: cols % width == 0
  MOST: max(pow2(k), 64)
  # Makes about as many bundles as the chosen ones have elements.
  LAYERS: "ratio >= 512 ? 32 : ratio >= 128 ? 16 : ratio >= 32 ? 8 : ratio >= 2 ? 2 : 1"
  WG: "min(busiest > 8192 ? 1024 : busiest > 512 ? 256 : 32, max_local)"
  OWN_BUNDLES: pow2(cdiv(bundles, WG))
  OWN_CHUNKS: pow2(cdiv(min(k, bundles) * LAYERS, WG))
let:
  width: "is_f32 ? 4 : 8"
  ratio: cols / (k * width * width)
  bundles: cdiv(cols, LAYERS * width)
  busiest: max(bundles, k * LAYERS * width)
require:
  - subgroup_size > 0 # without, its many reductions are slow
  - k <= 2048 && max(OWN_BUNDLES, OWN_CHUNKS * width) <= 32
scratch: {maxima: "u32[rows * bundles]"}
align: 16
launch:
  - entry: find_maxima
    args: x, maxima, rows, cols
    groups: min(cdiv(rows * bundles, 128), max_groups)
    local: 128
  - entry: topk
    args: x, maxima, values, indices, rows, cols, k
    groups: min(rows, max_groups)
    local: WG
*/
/* The whole device finds the maxima of bundles, and a group for each row then reads only the best. */
#include "../shared/bundles.inc"
#include "../shared/grid.inc"

kernel void find_maxima(in T x[], out uint maxima[], int rows, int cols) {
    GRID_LOOP(nth, rows * bundle_count(cols)) {
        int row = nth / bundle_count(cols), bundle = nth % bundle_count(cols);
        uint most = 0u;
        EACH(layer, LAYERS) {
            int col = col_in_bundle(bundle, layer, cols);
            most = max(most, largest_key(LOAD_IN_ROW(x, row * cols, col, cols, -INFINITY)));
        }
        store(maxima, nth, most);
    }
}

kernel void topk(in T x[], in uint maxima[], out T values[], out int indices[], int rows, int cols, int k) {
    shared uint best_keys[MOST];
    shared int best_cols[MOST];
    shared uint counts[2 * WG];
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        FIND_BEST(x, row, cols, k)
        for (int rank = local_id(0); rank < k; rank += WG) {
            store(indices, row * k + rank, best_cols[rank]);
            store(values, row * k + rank, load(x, row * cols + best_cols[rank]));
        }
    }
}

/* tlbench
op: sample
dtype: [f32, f16, bf16]
backend: [cuda, hip, opencl, vulkan] # on NVIDIA's OpenGL, bundles.inc loses elements at k = 2048
define:
  ALIGNED: vocab % width == 0
  LEFTOVERS: k < most
  # Makes about as many bundles as the chosen ones have elements.
  LAYERS: "ratio >= 512 ? 32 : ratio >= 128 ? 16 : ratio >= 32 ? 8 : ratio >= 2 ? 2 : 1"
  WG: "is_roomy && vocab > 16384 && k > 64 ? 512 : vocab > 2048 || k > 32 ? 256 : 32"
  MOST: WG
  OWN_BUNDLES: pow2(cdiv(bundles, WG))
  OWN_CHUNKS: pow2(cdiv(k * LAYERS, WG))
let:
  rate: "1.4426950408889634 / (temperature == 0 ? 1.0 : temperature)"
  most: "temperature == 0 ? 1 : top_k > 0 ? min(top_k, vocab) : vocab"
  k: "most == vocab && vocab > 256 && top_p < 1 ? 128 : most"
  width: "is_f32 ? 4 : 8"
  ratio: vocab / (k * width * width)
  bundles: cdiv(vocab, LAYERS * width)
  is_roomy: max_shared >= 49152 && max_local >= 512
require:
  - subgroup_size > 0 # without, its many reductions are slow
  - k <= 256 && vocab <= 1 << 19
scratch: {maxima: "u32[rows * bundles]", masses: "f32[LEFTOVERS * rows * bundles * 2]"}
align: 16
local: WG
launch:
  - entry: find_maxima
    args: logits, maxima, masses, rows, vocab, rate
    groups: min(cdiv(rows * bundles, WG), max_groups)
  - entry: sample_best
    args: logits, maxima, masses, coins, ids, rows, vocab, rate, k, top_p, sorted
    groups: min(rows, max_groups)
  - entry: sample_rows
    args: logits, coins, ids, rows, vocab, rate, most, top_p, sorted
    groups: LEFTOVERS * min(rows, max_groups)
*/
/* Draws from the k likeliest tokens, one for each thread, which it finds as topk/bundled does. Without a
 * top-k it tries the likeliest 128, and leaves the rows whose nucleus is larger to a last pass. */
#include "../shared/bundles.inc"
#include "../shared/grid.inc"
#include "radix.inc"

/* `masses` has each bundle's highest logit, and its weight relative to that. */
kernel void find_maxima(in T logits[], out uint maxima[], out float masses[], int rows, int vocab, float rate) {
    GRID_LOOP(nth, rows * bundle_count(vocab)) {
        int row = nth / bundle_count(vocab), bundle = nth % bundle_count(vocab);
        float top = -INFINITY, total = 0.0f;
        EACH(layer, LAYERS) {
            int col = col_in_bundle(bundle, layer, vocab);
            chunk v = LOAD_IN_ROW(logits, row * vocab, col, vocab, -INFINITY);
            float higher = fmax(top, max_of(v)), base = fmax(higher, -FLT_MAX);
            total *= weight_of(top, base, rate);
            EACH(i, CHUNK) total += weight_of(element_of(v, i), base, rate);
            top = higher;
        }
        store(maxima, nth, short_key(top));
        if (LEFTOVERS != 0) {
            store(masses, 2 * nth, top);
            store(masses, 2 * nth + 1, total);
        }
    }
}

/* Of the token in this thread's place among the first `count`. */
#define OWN_WEIGHT(count) (thread < (count) ? weight_of(load(logits, row * vocab + best_cols[thread]), top, rate) : 0.0f)

kernel void sample_best(in T logits[], in uint maxima[], in float masses[], in float coins[], out int ids[],
                        int rows, int vocab, float rate, int k, float top_p, int sorted) {
    shared uint best_keys[MOST];
    shared int best_cols[MOST];
    shared uint counts[2 * WG];
    shared float running[2 * WG];
    int thread = local_id(0);
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        FIND_BEST(logits, row, vocab, k)
        float top = load(logits, row * vocab + best_cols[0]), weight = OWN_WEIGHT(k), before;
        float of_best = group_sum(weight), of_all = of_best;
#if LEFTOVERS
        of_all = 0.0f;
        EACH(i, OWN_BUNDLES) {
            int bundle = thread + i * WG, at = row * bundle_count(vocab) + min(bundle, bundle_count(vocab) - 1);
            float mass = load(masses, 2 * at + 1) * weight_of(load(masses, 2 * at), top, rate);
            of_all += bundle < bundle_count(vocab) ? mass : 0.0f;
        }
        of_all = group_sum(of_all);
#endif
        SUM_BEFORE(before, weight, running)
        bool stays = weight > 0.0f && (before < top_p * of_all || top_p == 1.0f);
        int kept = 1 + int(group_max(stays ? float(thread) : 0.0f));

        if (thread < kept)
            best_keys[thread] = ~uint(sorted != 0 ? thread : best_cols[thread]);
        barrier();
        SORT_BEST(kept)
        weight = OWN_WEIGHT(kept);
        SUM_BEFORE(before, weight, running)
        float wanted = load(coins, row) * group_sum(weight);
        int drawn = int(group_max(weight > 0.0f && before <= wanted ? float(thread) : 0.0f));
        if (thread == 0)
            store(ids, row, LEFTOVERS != 0 && of_best < top_p * of_all ? -1 : best_cols[drawn]);
    }
}

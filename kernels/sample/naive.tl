/* tlbench
op: sample
dtype: [f32, f16, bf16]
args: logits, coins, ids, rows, vocab, divisor, most, top_p, sorted
let:
  divisor: "temperature == 0 ? 1.0 : temperature"
  most: "temperature == 0 ? 1 : top_k > 0 ? min(top_k, vocab) : vocab"
groups: min(cdiv(rows, 32), max_groups)
local: 32
*/
/* One thread for each row. It finds each threshold one bit at a time, and keeps all that ties with
 * it. */
#include "../shared/grid.inc"
#include "../shared/order.inc"

#define WEIGHT(v) exp((v - top) / temperature)
/* Over the logits `v` whose keys are from `low` on. */
#define SUM_FROM(low, term, sum) \
    sum = 0.0f; \
    for (int i = 0; i < vocab; i++) { \
        float v = load(logits, first + i); \
        sum += short_key(v) >= (low) ? term : 0.0f; \
    }
/* Raises `low` to the largest key from which on the sum is still over 0 and reaches `wanted`. */
#define RAISE(low, term, wanted) \
    { \
        uint found = 0u; \
        for (int bit = KEY_BITS - 1; bit >= 0; bit--) { \
            float reached; \
            SUM_FROM(found | 1u << bit, term, reached) \
            found |= reached > 0.0f && reached >= wanted ? 1u << bit : 0u; \
        } \
        low = max(low, found); \
    }

kernel void sample(in T logits[], in float coins[], out int ids[], int rows, int vocab,
                   float temperature, int top_k, float top_p, int sorted) {
    GRID_LOOP(row, rows) {
        int first = row * vocab, token = 0;
        float top = -INFINITY, total, passed = 0.0f;
        for (int i = 0; i < vocab; i++)
            top = fmax(top, load(logits, first + i));
        uint low = 0u, high = 0xFFFFFFFFu;
        if (top_k < vocab)
            RAISE(low, 1.0f, float(top_k))
        if (top_p < 1.0f) {
            SUM_FROM(low, WEIGHT(v), total)
            RAISE(low, WEIGHT(v), top_p * total)
        }
        SUM_FROM(low, WEIGHT(v), total)
        float wanted = load(coins, row) * total;
        if (sorted != 0) {
            RAISE(low, WEIGHT(v), wanted)
            high = low;
            SUM_FROM(low + 1u, WEIGHT(v), passed)
            passed = min(passed, wanted);
        }
        for (int i = 0; i < vocab && passed <= wanted; i++) {
            float v = load(logits, first + i);
            if (short_key(v) >= low && short_key(v) <= high && WEIGHT(v) > 0.0f) {
                token = i;
                passed += WEIGHT(v);
            }
        }
        store(ids, row, token);
    }
}

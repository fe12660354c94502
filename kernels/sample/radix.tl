/* tlbench
op: sample
dtype: [f32, f16, bf16]
args: logits, coins, ids, rows, vocab, divisor, most, top_p, sorted
let:
  divisor: "temperature == 0 ? 1.0 : temperature"
  most: "temperature == 0 ? 1 : top_k > 0 ? min(top_k, vocab) : vocab"
groups: min(rows, max_groups)
local: WG
define:
  WG: "vocab <= 2048 ? 32 : 256"
require: vocab <= 16777216  # floats count the tokens
*/
/* A group for each row, and no sort. Top-k and top-p each become a threshold, and all that ties
 * with it is kept. */
#include "../shared/radix_select.inc"

#define WEIGHT(v) (short_key(v) >= low && short_key(v) <= high ? exp((v - top) / temperature) : 0.0f)
#define BY_COUNT 0
#define BY_SHARE 1
#define BY_COIN 2

kernel void sample(in T logits[], in float coins[], out int ids[], int rows, int vocab,
                   float temperature, int top_k, float top_p, int sorted) {
    shared float bins[BIN_COUNT];
    shared float slices[WG];
    int thread = local_id(0), width = cdiv(vocab, WG);
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        int first = row * vocab;
        float top = -INFINITY, wanted = 0.0f;
        for (int i = thread; i < vocab; i += WG)
            top = fmax(top, load(logits, first + i));
        top = group_max(top);

        /* Each cut narrows the keys that are left to [low, high]. */
        uint low = 0u, high = 0xFFFFFFFFu;
        for (int cut = BY_COUNT; cut <= BY_COIN; cut++) {
            float total = 0.0f;
            bool is_needed = cut == BY_COUNT ? top_k < vocab : cut == BY_SHARE ? top_p < 1.0f : true;
            for (int i = thread; i < (is_needed && cut != BY_COUNT ? vocab : 0); i += WG)
                total += WEIGHT(load(logits, first + i));
            total = group_sum(total);
            wanted = cut == BY_COUNT ? float(top_k) : total * (cut == BY_SHARE ? top_p : load(coins, row));
            if (cut == BY_COIN ? sorted != 0 : is_needed) {
                uint found;
                RADIX_SELECT(logits, first, vocab, (cut == BY_COUNT ? 1.0f : WEIGHT(v)), wanted, found)
                low = max(low, found);
                high = cut == BY_COIN ? low : high;
            }
        }

        /* The thread whose slice of the vocabulary holds the wanted sum walks through it. */
        int start = min(thread * width, vocab), end = min(start + width, vocab);
        float mine = 0.0f;
        for (int i = start; i < end; i++)
            mine += WEIGHT(load(logits, first + i));
        slices[thread] = mine;
        barrier();
        int owner = 0, token = 0;
        float passed = 0.0f, before = 0.0f;
        for (int other = 0; other < WG; other++) {
            bool is_taken = slices[other] > 0.0f && passed <= wanted;
            owner = is_taken ? other : owner;
            before = is_taken ? passed : before;
            passed += slices[other];
        }
        for (int i = start; i < (thread == owner ? end : start) && before <= wanted; i++) {
            float weight = WEIGHT(load(logits, first + i));
            token = weight > 0.0f ? i : token;
            before += weight;
        }
        if (thread == owner)
            store(ids, row, token);
        barrier();
    }
}

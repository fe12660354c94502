/* tlbench
op: cross_entropy
dtype: [f32, f16, bf16]
let: {any_labels: has_ignored}
define: {CAPPED: softcap > 0}
scratch: {kept: "f32[1]"}
launch:
  - {entry: count_kept, args: [labels, kept, rows, ignore_index], groups: mean, local: 256}
  - entry: cross_entropy
    args: logits, labels, dloss, kept, loss, dlogits, rows, vocab, ignore_index, mean,
      label_smoothing, z_loss, logit_scale, softcap
    groups: min(cdiv(rows, 32), max_groups)
    local: 32
*/
/* One thread for each row. */
#include "../shared/grid.inc"
#include "loss.inc"

kernel void cross_entropy(in T logits[], in int labels[], in float dloss[], in float kept[],
                          out float loss[], out T dlogits[], int rows, int vocab, int ignore_index,
                          int mean, float smoothing, float z_loss, float logit_scale,
                          float softcap) {
    GRID_LOOP(row, rows) {
        int first = row * vocab, label = load(labels, row);
        if (label == ignore_index) {
            store(loss, row, 0.0f);
            for (int i = 0; i < vocab; i++)
                store(dlogits, first + i, 0.0f);
            continue;
        }
        float top = -INFINITY, total = 0.0f, sum = 0.0f;
        for (int i = 0; i < vocab; i++)
            top = max(top, SCORE_OF(load(logits, first + i)));
        /* In blocks, because equal terms in one long sum would all be rounded one way. */
        for (int start = 0; start < vocab; start += 256) {
            float block_total = 0.0f, block_sum = 0.0f;
            for (int i = start; i < min(start + 256, vocab); i++) {
                float score = SCORE_OF(load(logits, first + i));
                block_total += exp(score - top);
                block_sum += score;
            }
            total += block_total;
            sum += block_sum;
        }
        float share = ROW_SHARE, at_label = SCORE_OF(load(logits, first + label));
        store(loss, row, share * loss_of(top, total, at_label, sum / float(vocab), smoothing, z_loss));
        float factor = load(dloss, row) * share * logit_scale;
        float of_weight = weight_factor(top, total, z_loss);
        for (int i = 0; i < vocab; i++) {
            float score = SCORE_OF(load(logits, first + i));
            float target = smoothing / float(vocab) + (i == label ? 1.0f - smoothing : 0.0f);
            float slope = exp(score - top) * of_weight - target;
            store(dlogits, first + i, factor * CAP_SLOPE(score) * slope);
        }
    }
}

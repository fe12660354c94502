/* tlbench
op: cross_entropy
dtype: [f32, f16, bf16]
let: {any_labels: has_ignored}
define:
  CAPPED: softcap > 0
  WG: "vocab <= 1024 ? 32 : vocab <= 16384 ? 256 : min(1024, max_local)"
align: 16
scratch: {kept: "f32[1]"}
launch:
  - {entry: count_kept, args: [labels, kept, rows, ignore_index], groups: mean, local: 256}
  - entry: cross_entropy
    args: logits, labels, dloss, kept, loss, dlogits, rows, vocab, ignore_index, mean,
      label_smoothing, z_loss, logit_scale, softcap
    groups: min(rows, max_groups)
    local: WG
*/
/* A group for each row. One pass finds the maximum and the sum, and a second one runs backwards, so
 * that it starts with what the cache still holds. Both move whole chunks, which start at multiples
 * of CHUNK in the buffer. The few elements before and after them get a thread each. */
#include "../shared/chunks.inc"
#include "../softmax/weights.inc"
#include "loss.inc"

/* `value` in lane `at`, and 0 in the others. */
chunk only_at(int at, float value) {
#define IF_AT(lane) (at == lane ? value : 0.0f)
    return chunk_of(float4(IF_AT(0), IF_AT(1), IF_AT(2), IF_AT(3)),
                    float4(IF_AT(4), IF_AT(5), IF_AT(6), IF_AT(7)));
}

kernel void cross_entropy(in T logits[], in int labels[], in float dloss[], in float kept[],
                          out float loss[], out T dlogits[], int rows, int vocab, int ignore_index,
                          int mean, float smoothing, float z_loss, float logit_scale,
                          float softcap) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        int first = row * vocab, label = load(labels, row);
        int head = min(-first & (CHUNK - 1), vocab), chunks = (vocab - head) / CHUNK;
        int start = first + head;
        int loose = local_id(0) + (local_id(0) < head ? 0 : CHUNK * chunks); /* a column */
        bool is_kept = label != ignore_index;

        /* Not -INFINITY: a thread that sees only masked elements would get -inf - -inf. */
        float top = -FLT_MAX, total = 0.0f, sum = 0.0f, loose_score = 0.0f;
        if (is_kept && loose < vocab) {
            sum = loose_score = SCORE_OF(load(logits, first + loose));
            top = max(top, loose_score);
            total = weight_of(loose_score, top);
        }
        for (int i = local_id(0); i < (is_kept ? chunks : 0); i += 2 * WG) {
            bool has_two = i + WG < chunks;
            chunk a = LOAD_CHUNK(logits, start + CHUNK * i);
            chunk b = LOAD_CHUNK(logits, start + CHUNK * (has_two ? i + WG : i));
            a = MAP(SCORE_OF, a);
            b = MAP(SCORE_OF, b);
            float higher = max(top, max(max_of(a), max_of(b)));
            total = total * weight_of(top, higher) + sum_of(weights_of(a, higher)) +
                    (has_two ? sum_of(weights_of(b, higher)) : 0.0f);
            top = higher;
            sum += sum_of(a) + (has_two ? sum_of(b) : 0.0f);
        }
        float row_top = group_max(top);
        total = group_sum(total * weight_of(top, row_top));
        sum = group_sum(sum);

        if (!is_kept) {
            if (local_id(0) == 0)
                store(loss, row, 0.0f);
            if (loose < vocab)
                store(dlogits, first + loose, 0.0f);
        }
        for (int i = local_id(0); i < (is_kept ? 0 : chunks); i += WG)
            STORE_CHUNK(dlogits, start + CHUNK * i, all_of(0.0f));

        float share = ROW_SHARE, factor = load(dloss, row) * share * logit_scale;
        float of_weight = factor * weight_factor(row_top, total, z_loss);
        float of_all = -factor * smoothing / float(vocab), of_label = -factor * (1.0f - smoothing);
        for (int i = (is_kept ? chunks : 0) - 1 - local_id(0); i >= 0; i -= WG) {
            chunk scores = LOAD_CHUNK(logits, start + CHUNK * i);
            scores = MAP(SCORE_OF, scores);
            chunk slopes = shifted(scaled(weights_of(scores, row_top), of_weight), of_all);
            if (uint(label - head - CHUNK * i) < uint(CHUNK))
                slopes = plus(slopes, only_at(label - head - CHUNK * i, of_label));
            slopes = times(slopes, MAP(CAP_SLOPE, scores));
            STORE_CHUNK(dlogits, start + CHUNK * i, slopes);
        }
        if (is_kept && loose < vocab) {
            float slope = weight_of(loose_score, row_top) * of_weight + of_all;
            slope += loose == label ? of_label : 0.0f;
            store(dlogits, first + loose, slope * CAP_SLOPE(loose_score));
        }
        if (is_kept && local_id(0) == 0) {
            float at_label = SCORE_OF(load(logits, first + label));
            store(loss, row,
                  share * loss_of(row_top, total, at_label, sum / float(vocab), smoothing, z_loss));
        }
    }
}

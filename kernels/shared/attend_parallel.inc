/* The body of an attention kernel: a group for each query and WG * EACH channels of its
 * output. The threads first score a key each, and then each sums its channels over those keys. It
 * needs the shared arrays `weights` and `lines`, and macros as in paged_attention/batch.inc. */
int rows = ROWS, lane = local_id(0);
/* Unsigned, for the last step may pass 2^31. */
for (uint item = uint(group_id(0)); item < uint(rows * cdiv(dim, WG * EACH));
     item += uint(group_count(0))) {
    int row = int(item) % rows, channel = int(item) / rows * WG * EACH + lane;
    int seq, end;
    FIND_KEYS(row, seq, end);
    float top = -FLT_MAX, total = 0.0f, sums[EACH];
    ADD_SINK(row, top, total);
    unroll for (int e = 0; e < EACH; e++)
        sums[e] = 0.0f;
    for (int start = FIRST_KEY(row, end); start < end; start += WG) {
        int key = min(start + lane, end - 1), terms = start + lane < end ? KEY_DIM : 0;
        int line = LINE(row, seq, key);
        float score = 0.0f;
        for (int d = 0; d < terms; d++)
            score += load(q, row * KEY_DIM + d) * load(k, line + d);
        score = terms > 0 ? SCORE(score) : -FLT_MAX;
        float highest = group_max(score), kept = highest > top ? exp(top - highest) : 1.0f;
        top = max(top, highest);
        float weight = terms > 0 ? exp(score - top) : 0.0f;
        weights[lane] = weight;
        lines[lane] = line;
        total = total * kept + group_sum(weight);
        unroll for (int e = 0; e < EACH; e++) {
            int d = channel + e * WG, keys = d < dim ? min(WG, end - start) : 0;
            float sum = 0.0f;
            for (int j = 0; j < keys; j++)
                sum += weights[j] * load(v, lines[j] + d);
            sums[e] = sums[e] * kept + sum;
        }
        barrier();
    }
    unroll for (int e = 0; e < EACH; e++)
        if (channel + e * WG < dim)
            store(o, row * dim + channel + e * WG, total == 0.0f ? 0.0f : sums[e] / total * V_SCALE);
    if (channel == 0)
        store(lse, row, log_sum_exp(top, total, base2));
}

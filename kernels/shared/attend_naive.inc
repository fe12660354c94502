/* The body of an attention kernel: one thread for each query and SLICE channels of its
 * output, one key at a time. paged_attention/batch.inc shows the macros that it needs. */
int rows = ROWS;
GRID_LOOP(i, rows * cdiv(dim, SLICE)) {
    int row = i % rows, first = i / rows * SLICE, width = min(SLICE, dim - first);
    int seq, end;
    FIND_KEYS(row, seq, end);
    float top = -FLT_MAX, total = 0.0f, earlier = 0.0f, sums[SLICE];
    ADD_SINK(row, top, total);
    for (int d = 0; d < width; d++)
        sums[d] = 0.0f;
    for (int key = FIRST_KEY(row, end); key < end; key++) {
        int line = LINE(row, seq, key);
        float score = 0.0f;
        for (int d = 0; d < KEY_DIM; d++)
            score += load(q, row * KEY_DIM + d) * load(k, line + d);
        score = SCORE(score);
        float kept = score > top ? exp(top - score) : 1.0f;
        top = max(top, score);
        float weight = exp(score - top);
        total = total * kept + weight;
        earlier *= kept;
        if (key % 128 == 127) /* equal weights in one long sum would all be rounded one way */
            earlier += total, total = 0.0f;
        for (int d = 0; d < width; d++)
            sums[d] = sums[d] * kept + weight * load(v, line + first + d);
    }
    total += earlier;
    for (int d = 0; d < width; d++)
        store(o, row * dim + first + d, total == 0.0f ? 0.0f : sums[d] / total * V_SCALE);
    if (first == 0)
        store(lse, row, log_sum_exp(top, total, base2));
}

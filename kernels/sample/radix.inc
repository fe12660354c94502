/* Top-k and top-p each become a threshold, and all that ties with it is kept. With LEFTOVERS, only the
 * rows whose token is -1 so far are drawn. */
#pragma once

#include "../shared/radix_select.inc"
#include "../shared/sum_before.inc"

/* `rate` is log2(e) over the temperature. */
float weight_of(float logit, float top, float rate) { return exp2((logit - top) * rate); }

#define WEIGHT(v) (short_key(v) >= low && short_key(v) <= high ? weight_of(v, top, rate) : 0.0f)
#define BY_COUNT 0
#define BY_SHARE 1
#define BY_COIN 2

kernel void sample_rows(in T logits[], in float coins[], inout int ids[], int rows, int vocab,
                        float rate, int top_k, float top_p, int sorted) {
    shared float bins[BIN_COUNT];
    shared float owners_start[1];
    int thread = local_id(0);
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        if (LEFTOVERS != 0 && load(ids, row) >= 0)
            continue;
        int first = row * vocab;
        float top = -INFINITY, wanted = 0.0f;
        EACH_VALUE(logits, first, vocab, top = fmax(top, v))
        top = group_max(top);

        /* Each cut narrows the keys that are left to [low, high]. */
        uint low = 0u, high = 0xFFFFFFFFu;
        for (int cut = BY_COUNT; cut <= BY_COIN; cut++) {
            if (cut == BY_COUNT ? top_k >= vocab : cut == BY_SHARE ? top_p == 1.0f : sorted == 0)
                continue;
            float total = 0.0f;
            EACH_VALUE(logits, first, (cut == BY_COUNT ? 0 : vocab), total += WEIGHT(v))
            total = group_sum(total);
            wanted = cut == BY_COUNT ? float(top_k) : total * (cut == BY_SHARE ? top_p : load(coins, row));
            uint found;
            RADIX_SELECT(logits, first, vocab, (cut == BY_COUNT ? 1.0f : WEIGHT(v)), wanted, found)
            low = max(low, found);
            high = cut == BY_COIN ? low : high;
        }

        /* The threads divide a stretch of the vocabulary, and then again the slice with the wanted sum. */
        int start = 0, length = vocab;
        do {
            int width = length <= WG ? 1 : CHUNK * cdiv(length, WG * CHUNK), end = start + length;
            int own = start + thread * width;
            float mine = width == 1 && own < end ? WEIGHT(load(logits, first + own)) : 0.0f, before;
            for (int col = own; col < (width > 1 ? min(own + width, end) : 0); col += CHUNK) {
                chunk held = LOAD_IN_ROW(logits, first, col, vocab, -INFINITY);
                EACH(i, CHUNK) mine += WEIGHT(element_of(held, i));
            }
            SUM_BEFORE(before, mine, bins)
            float total = group_sum(mine);
            wanted = length == vocab && sorted == 0 ? total * load(coins, row) : wanted;
            int owner = int(group_max(mine > 0.0f && before <= wanted ? float(thread) : 0.0f));
            if (thread == owner)
                owners_start[0] = before;
            barrier();
            wanted -= owners_start[0];
            start += owner * width;
            length = min(width, end - start);
        } while (length > 1);
        if (thread == 0)
            store(ids, row, start);
    }
}

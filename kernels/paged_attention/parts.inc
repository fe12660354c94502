/* A sequence that several groups have attended to leaves a part for each, and a second pass joins those.
 * `parts` has each sequence's first and last. A part has `rows` rows for each KV head: those of a token's
 * heads, and then the next token's. */
#pragma once

#include "../shared/head_rows.inc"
#include "../shared/scores.inc"
#include "../shared/vectors.inc"

#define QUERIES_OF(seq) (q_max == 1 ? 1 : load(q_starts, (seq) + 1) - load(q_starts, seq))
#define FIRST_TOKEN(seq) (q_max == 1 ? (seq) : load(q_starts, seq))

/* Which row of q and o a row of a sequence is. */
int place_of_row(int row, int first_token, int kv_head, int heads, int kv_heads) {
    int sharing = heads / kv_heads;
    return (first_token + row / sharing) * heads + kv_head * sharing + row % sharing;
}

/* `top` is in powers of two. */
float lse_of(float top, float total, int base2) { return log_sum_exp(top / LOG2_E, total, base2); }
float inverse_or_zero(float total) { return total == 0.0f ? 0.0f : 1.0f / total; }

/* JOINERS threads make four channels of a row, and divide its parts between them. A sequence with fewer
 * than LEAST_PARTS is finished already. */
kernel void join_parts(in float partial[], in float statistics[], in int parts[], in int q_starts[],
                       out T o[], out float lse[], int seqs, int q_max, int heads, int kv_heads,
                       int dim, float v_scale, int base2) {
    int rows = q_max * heads / kv_heads, part_rows = kv_heads * rows;
    int count = seqs * part_rows * dim, at_once = 4 * local_size(0) / JOINERS;
    for (int block = group_id(0); block < cdiv(count, at_once); block += group_count(0)) {
        int wanted = block * at_once + local_id(0) / JOINERS * 4, at = min(wanted, count - 4);
        int seq = at / dim / part_rows, row = at / dim % part_rows, channel = at % dim;
        int first = load(parts, 2 * seq), last = load(parts, 2 * seq + 1);
        bool is_split = wanted == at && last - first + 1 >= LEAST_PARTS && row % rows < QUERIES_OF(seq) * heads / kv_heads;
        float top = -FLT_MAX, total = 0.0f;
        float4 sums = splat(0.0f);
        for (int part = first + local_id(0) % JOINERS; part <= (is_split ? last : -1); part += JOINERS) {
            int line = part * part_rows + row;
            float part_top = load(statistics, 2 * line), higher = max(top, part_top);
            float kept = exp2(top - higher), added = exp2(part_top - higher);
            total = total * kept + load(statistics, 2 * line + 1) * added;
            sums = sums * kept + load4(partial, line * dim + channel) * added;
            top = higher;
        }
        float highest = team_max(top, JOINERS), kept = exp2(top - highest);
        total = team_sum(total * kept, JOINERS);
        sums *= kept * v_scale * inverse_or_zero(total);
        sums.x = team_sum(sums.x, JOINERS);
        sums.y = team_sum(sums.y, JOINERS);
        sums.z = team_sum(sums.z, JOINERS);
        sums.w = team_sum(sums.w, JOINERS);
        if (is_split && local_id(0) % JOINERS == 0) {
            int place = place_of_row(row % rows, FIRST_TOKEN(seq), row / rows, heads, kv_heads);
            store4(o, place * dim + channel, sums);
            if (channel == 0)
                store(lse, place, lse_of(highest, total, base2));
        }
    }
}

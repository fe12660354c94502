/* tlbench
op: attention
dtype: [f32, f16, bf16]
define:
  KEYS: 128
  ALIGNED: dim % 4 == 0
let:
  splits: cdiv(kv_len, KEYS)
  parts: batch * heads * q_len * splits
  rows: heads / kv_heads * q_len
require: q_len <= 8 && dim <= 512 && (batch * heads <= 2048 || kv_len * dim >= 1024)
scratch: {sums: "f32[parts * dim]", statistics: "f32[parts * 2]"}
align: 16
launch:
  - entry: attend_splits
    args: q, k, v, sums, statistics, batch * kv_heads, rows, q_len, kv_len, kv_cap, dim, causal,
      pow2(cdiv(dim, 4))
    groups: min(batch * kv_heads * splits * cdiv(rows, 4), max_groups)
    local: KEYS
  - entry: join_splits
    args: sums, statistics, o, batch * heads * q_len, dim, splits
    groups: min(cdiv(batch * heads * q_len * dim, 64), max_groups)
    local: 64
*/
/* For decoding: a group takes 128 keys and four queries that share them, so that a few queries
 * still fill the device. A second pass joins the splits by their maxima and totals. */
#include "../common/grid.inc"
#include "../common/vectors.inc"
#include "rows.inc"

#define PITCH 9 /* k comes 8 vectors at a time; an odd pitch spreads the banks */

float4 larger(float4 a, float4 b) {
    return float4(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z), max(a.w, b.w));
}

/* `rows` queries share each of the `caches`. `lanes` threads, a power of two, span a row of v. */
kernel void attend_splits(in T q[], in T k[], in T v[], out float sums[], out float statistics[],
                          int caches, int rows, int q_len, int kv_len, int kv_cap, int dim,
                          int causal, int lanes) {
    shared float4 tile[KEYS * PITCH]; /* slices of k, and then each thread's five sums */
    shared float4 q_tile[4 * 8];
    shared float4 weights[KEYS]; /* a lane for each query */
    shared float4 tops[16];
    int thread = local_id(0), splits = cdiv(kv_len, KEYS), blocks = cdiv(rows, 4);

    for (int job = group_id(0); job < caches * splits * blocks; job += group_count(0)) {
        int split = job / blocks % splits, cache = job / blocks / splits;
        int first_row = cache * rows + job % blocks * 4, count = min(4, rows - job % blocks * 4);
        int kv_first = (cache * kv_cap + split * KEYS) * dim;
        int keys = min(KEYS, kv_len - split * KEYS);

        float4 s = splat(0.0f);
        int first = 0;
        do {
            int d = first + thread % 8 * 4, line = thread / 8;
            if (line < 4)
                q_tile[thread] = LOAD_IN_MATRIX(q, first_row * dim, line, d, count, dim);
            if (line < keys && d < dim) {
                unroll for (int i = 0; i < 8; i++) {
                    int key = line + i * (KEYS / 8);
                    tile[key * PITCH + thread % 8] = LOAD_IN_MATRIX(k, kv_first, key, d, keys, dim);
                }
            }
            barrier();
            int quads = thread < keys ? min(8, cdiv(dim - first, 4)) : 0;
            for (int c = 0; c < quads; c++) {
                float4 key = tile[thread * PITCH + c];
                s = float4(add_dot(s.x, key, q_tile[c]), add_dot(s.y, key, q_tile[8 + c]),
                           add_dot(s.z, key, q_tile[16 + c]), add_dot(s.w, key, q_tile[24 + c]));
            }
            barrier();
            first += 32;
        } while (first < dim);
#define MASKED(score, i) \
    (split * KEYS + thread < visible_keys(first_row + i, q_len, kv_len, causal) ? score : -INFINITY)
        s = float4(MASKED(s.x, 0), MASKED(s.y, 1), MASKED(s.z, 2), MASKED(s.w, 3));

        weights[thread] = s;
        barrier();
        float4 top = splat(-FLT_MAX); /* a query may see no key of this split */
        if (thread < 16) {
            for (int key = thread; key < keys; key += 16)
                top = larger(top, weights[key]);
            tops[thread] = top;
        }
        barrier();
        for (int i = 0; i < min(16, keys); i++)
            top = larger(top, tops[i]);
        weights[thread] = MAP4(exp2, (s - top) * (LOG2_E * rsqrt(float(dim))));
        barrier();

        int slices = KEYS / lanes, d = thread % lanes * 4;
        float4 mixed[5]; /* the four queries' outputs, and their totals */
        unroll for (int i = 0; i < 5; i++)
            mixed[i] = splat(0.0f);
        for (int start = thread / lanes; start < keys; start += 4 * slices) {
            unroll for (int i = 0; i < 4; i++) {
                int key = start + i * slices;
                float4 value = LOAD_IN_MATRIX(v, kv_first, key, d, keys, dim);
                float4 p = key < keys ? weights[key] : splat(0.0f);
                mixed[0] += p.x * value;
                mixed[1] += p.y * value;
                mixed[2] += p.z * value;
                mixed[3] += p.w * value;
                mixed[4] += p;
            }
        }
        unroll for (int i = 0; i < 5; i++)
            tile[i * KEYS + thread] = mixed[i];
        barrier();

        for (int i = thread; i < count * lanes; i += KEYS) {
            int row = i / lanes, part_row = (first_row + row) * splits + split;
            float4 sum = splat(0.0f), totals = splat(0.0f);
            for (int slice = 0; slice < min(slices, keys); slice++) {
                sum += tile[row * KEYS + slice * lanes + i % lanes];
                totals += tile[4 * KEYS + slice * lanes];
            }
            STORE_SOME(sums, part_row * dim + d, dim - d, sum)
            if (d == 0) {
                store(statistics, 2 * part_row, lane_of(top, row));
                store(statistics, 2 * part_row + 1, lane_of(totals, row));
            }
        }
        barrier();
    }
}

kernel void join_splits(in float sums[], in float statistics[], out T o[], int rows, int dim,
                        int splits) {
    GRID_LOOP(i, rows * dim) {
        int first = i / dim * splits;
        float top = -FLT_MAX, total = 0.0f, sum = 0.0f;
        for (int part = first; part < first + splits; part++)
            top = max(top, load(statistics, 2 * part));
        for (int part = first; part < first + splits; part++) {
            float factor = exp2((load(statistics, 2 * part) - top) * (LOG2_E * rsqrt(float(dim))));
            total += factor * load(statistics, 2 * part + 1);
            sum += factor * load(sums, part * dim + i % dim);
        }
        store(o, i, sum / total);
    }
}

/* tlbench
op: attention
dtype: [f32, f16, bf16]
args: q, k, v, o, batch, heads, kv_heads, q_len, kv_len, kv_cap, dim, causal
groups: min(batch * kv_heads * cdiv(heads / kv_heads * q_len, 8 * ROWS), max_groups)
local: 128
define:
  DIM_CAP: max(pow2(dim), 64)
  ROWS: "dim <= 128 && heads / kv_heads * q_len > 32 ? 8 : 2"
  ALIGNED: dim % 4 == 0
  WHOLE_SLICES: dim % 32 == 0 && ROWS == 8
require: dim <= 256 && (batch * kv_heads <= 2048 || kv_len * dim >= 1024)
align: 16
*/
/* Online softmax over tiles of 64 keys, so that the scores never reach memory. A thread holds ROWS
 * queries in registers: their scores for 4 keys, and a sixteenth of their outputs. */
#include "../shared/squares.inc"
#include "rows.inc"

#define WG 128
#define QUERIES (8 * ROWS)
#define KEYS 64
#define QUADS (DIM_CAP / 4)
#define RUNS (QUADS / 16)        /* a thread's vectors of one output row */
#define V_KEYS (4 * WG / QUADS)  /* the rows of v that are in shared memory at once */
#define V_TILE (QUERIES * 16)    /* where they start */
#define PITCH 9                  /* q and k come 8 vectors at a time; an odd pitch spreads banks */

/* Keys past the end have no weight. NVIDIA's Vulkan gains a quarter from loops of a fixed length;
 * elsewhere idle threads get no turns. */
#if defined(VULKAN) && WHOLE_SLICES
#define TURNS(needed, most) most
#define UNROLL_TURNS TL_UNROLL
#else
#define TURNS(needed, most) (mine < count ? min(most, needed) : 0)
#define UNROLL_TURNS
#endif

/* What a thread fetches for shared memory, one turn ahead. Rows past the end repeat the last. */
#define QUERY(i) READ(q, q_first + min(16 * i + thread / 8, count - 1) * dim, d)
#define KEY(i) READ(k, cache + min(first_key + thread / 8 * 4 + i, keys - 1) * dim, d)
#define VALUE(i) \
    READ(v, cache + min(key + (i * WG + thread) / QUADS, keys - 1) * dim, thread % QUADS * 4)
#define PUT(at, step, s) \
    tile[at] = s.r0; \
    tile[at + step] = s.r1; \
    tile[at + 2 * step] = s.r2; \
    tile[at + 3 * step] = s.r3;

/* Written out, for NVIDIA's OpenGL would leave these loops rolled and `sums` in memory. */
#define MIX_ROW(i, run) \
    { \
        float4 p = tile[(mine + i) * 16 + (first + key) / 4]; \
        sums[i * RUNS + run] = sums[i * RUNS + run] + p.x * v0 + p.y * v1 + p.z * v2 + p.w * v3; \
    }
#if ROWS == 8
#define LATER_ROWS(run) \
    MIX_ROW(2, run) MIX_ROW(3, run) MIX_ROW(4, run) MIX_ROW(5, run) MIX_ROW(6, run) MIX_ROW(7, run)
#else
#define LATER_ROWS(run)
#endif
#define MIX(run) \
    { \
        int at = V_TILE + key * QUADS + 16 * run + lane; \
        float4 v0 = tile[at], v1 = tile[at + QUADS]; \
        float4 v2 = tile[at + 2 * QUADS], v3 = tile[at + 3 * QUADS]; \
        MIX_ROW(0, run) MIX_ROW(1, run) LATER_ROWS(run) \
    }

kernel void attention(in T q[], in T k[], in T v[], out T o[], int batch, int heads, int kv_heads,
                      int q_len, int kv_len, int kv_cap, int dim, int causal) {
    /* Slices of q and k, and then the weights and some of v. */
    shared float4 tile[V_TILE + V_KEYS * QUADS];
    shared float partial[QUERIES * 17];
    shared float row_top[QUERIES];
    shared float row_factor[QUERIES];
    int thread = local_id(0), lane = thread % 16, mine = thread / 16 * ROWS;
    int caches = batch * kv_heads, rows = heads / kv_heads * q_len, blocks = cdiv(rows, QUERIES);
    float scale = LOG2_E * rsqrt(float(dim));

    for (int job = group_id(0); job < caches * blocks; job += group_count(0)) {
        /* Late queries see the most keys, so they start first. */
        int first_row = (blocks - 1 - job / caches) * QUERIES;
        int count = min(QUERIES, rows - first_row);
        int q_first = (job % caches * rows + first_row) * dim, cache = job % caches * kv_cap * dim;
        int latest = min(first_row % q_len + count, q_len) - 1;
        int keys = visible_keys(latest, q_len, kv_len, causal);
        float top = -FLT_MAX; /* of the row that has this thread's number */
        float totals[ROWS];
        float4 sums[ROWS * RUNS];
        unroll for (int i = 0; i < ROWS; i++)
            totals[i] = 0.0f;
        unroll for (int i = 0; i < ROWS * RUNS; i++)
            sums[i] = splat(0.0f);

        /* PoCL compiles what follows a loop with barriers twice if the loop might not run. */
        int first_key = 0;
        do {
            float4 scores[ROWS];
            unroll for (int i = 0; i < ROWS; i++)
                scores[i] = splat(0.0f);
            int first = 0, d = thread % 8 * 4;
            square next_q = SQUARE(QUERY), next_k = SQUARE(KEY);
            do {
                int place = thread / 8 * PITCH + thread % 8;
#if ROWS == 8
                PUT(place, 16 * PITCH, next_q)
#else
                tile[place] = next_q.r0;
#endif
                PUT(QUERIES * PITCH + place, 16 * PITCH, next_k) /* key 4 * j + i in line 16 * i + j */
                barrier();
                d += 32;
                next_q = SQUARE(QUERY);
                next_k = SQUARE(KEY);
                /* Not an `if` around the loop, which PoCL 3.1 miscompiles. */
                int quads = TURNS(cdiv(dim - first, 4), 8);
                UNROLL_TURNS for (int c = 0; c < quads; c++) {
                    int at = (QUERIES + lane) * PITCH + c;
                    float4 k0 = tile[at], k1 = tile[at + 16 * PITCH];
                    float4 k2 = tile[at + 32 * PITCH], k3 = tile[at + 48 * PITCH];
                    unroll for (int i = 0; i < ROWS; i++) {
                        float4 query = tile[(mine + i) * PITCH + c], s = scores[i];
                        scores[i] = float4(add_dot(s.x, query, k0), add_dot(s.y, query, k1),
                                           add_dot(s.z, query, k2), add_dot(s.w, query, k3));
                    }
                }
                barrier();
                first += 32;
            } while (first < dim);

            int key = first_key;
            square next_v = SQUARE(VALUE);
            unroll for (int i = 0; i < ROWS; i++) {
                int seen = visible_keys(first_row + mine + i, q_len, kv_len, causal);
                seen -= first_key + 4 * lane;
                float4 s = scores[i];
                scores[i] = float4(seen > 0 ? s.x : -INFINITY, seen > 1 ? s.y : -INFINITY,
                                   seen > 2 ? s.z : -INFINITY, seen > 3 ? s.w : -INFINITY);
                partial[(mine + i) * 17 + lane] = max_lanes(scores[i]);
            }
            barrier();
            if (thread < QUERIES) {
                float before = top;
                unroll for (int i = 0; i < 16; i++)
                    top = max(top, partial[thread * 17 + i]);
                row_top[thread] = top;
                row_factor[thread] = exp2((before - top) * scale);
            }
            barrier();
            unroll for (int i = 0; i < ROWS; i++) {
                float4 weights = MAP4(exp2, (scores[i] - row_top[mine + i]) * scale);
                float kept = row_factor[mine + i];
                tile[(mine + i) * 16 + lane] = weights;
                totals[i] = totals[i] * kept + sum_lanes(weights);
                unroll for (int run = 0; run < RUNS; run++)
                    sums[i * RUNS + run] *= kept;
            }

            int present = min(KEYS, keys - first_key);
            first = 0;
            do {
                PUT(V_TILE + thread, WG, next_v)
                barrier();
                key = first_key + first + V_KEYS;
                next_v = SQUARE(VALUE);
                int loaded = TURNS(present - first, V_KEYS);
                for (key = 0; key < loaded; key += 4) {
                    MIX(0)
#if RUNS > 1
                    MIX(1)
#endif
#if RUNS > 2
                    MIX(2) MIX(3)
#endif
                }
                barrier();
                first += V_KEYS;
            } while (first < present);
            first_key += KEYS;
        } while (first_key < keys);

        unroll for (int i = 0; i < ROWS; i++)
            partial[(mine + i) * 17 + lane] = totals[i];
        barrier();
        if (thread < QUERIES) {
            float total = 0.0f;
            unroll for (int i = 0; i < 16; i++)
                total += partial[thread * 17 + i];
            row_factor[thread] = 1.0f / total;
        }
        barrier();
        /* Shifting the sums down keeps them in registers without a copy of the store for each. */
        for (int row = mine; row < min(mine + ROWS, count); row++) {
            unroll for (int run = 0; run < RUNS; run++) {
                int d = 4 * (16 * run + lane);
                STORE_SOME(o, q_first + row * dim + d, dim - d, sums[run] * row_factor[row])
            }
            unroll for (int i = RUNS; i < ROWS * RUNS; i++)
                sums[i - RUNS] = sums[i];
        }
    }
}

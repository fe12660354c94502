/* tlbench
op: attention
dtype: [f16, bf16]
entry: attend
args: q, k, v, o, units, units / (batch * kv_heads), rows, q_len, kv_len, kv_cap, dim, causal
groups: blocks * SPLITS
local: 2 * QUERIES
shared: 2 * DIM * (QUERIES + 2 * STAGES * KEYS) + 1024
define:
  DIM: max(pow2(dim), 64)
  STEPS: "dim > 64 && dim <= 96 ? 6 : DIM / 16"
  QUERIES: 64
  KEYS: 64
  STAGES: 3
  SPLITS: max(1, min(min(wanted, 8), kv_len / 128))
let:
  # The heads that share a cache make one unit, unless each has queries enough for its own groups.
  sharing: "q_len >= QUERIES ? 1 : heads / kv_heads"
  rows: sharing * q_len
  units: batch * heads / sharing
  blocks: units * cdiv(rows, QUERIES)
  # Clusters of over two groups cannot use an eighth of the multiprocessors.
  at_once: "compute_units * (DIM <= 128 ? 2 : 1)"
  wanted: max(at_once * 7 / 8 / blocks, min(at_once / blocks, 2))
require: cuda_arch == 90 && cuda_version >= 12030 && dim <= 256 && dim % 8 == 0
align: 16
*/
// Both products on Hopper's tensor cores in a single pass, for short sequences, few queries and wide
// heads. The groups of a cluster split the keys, and join their sums through shared memory.
#define THREADS (2 * QUERIES)
#include "../shared/cuda/warpgroup_tiles.inc"
#include "online_softmax.inc"

const int PARTS = DIM / 64; // tiles that a row of q, k or v takes

INLINE shared_tile<QUERIES> query_tiles() { return {shared_address(aligned_memory())}; }

// A turn multiplies its own keys, and the values of the turn before.
struct stage {
    shared_tile<KEYS> keys, values;
    INLINE stage(int turn)
        : keys(shared_tile<KEYS>{query_tiles().next(PARTS).address}.next(turn % STAGES * 2 * PARTS)),
          values(keys.next(PARTS)) {}
};

template <int HEIGHT> INLINE void fetch_rows(shared_tile<HEIGHT> to, const half_bits *from, int first, int rows, int dim) {
    EACH(part, PARTS) matrix_rows<HEIGHT>(from, first, rows, dim).fill(to.next(part), 64 * part);
}

INLINE void start_scores(sum_tile<KEYS> &scores, stage now) {
    begin_products();
    EACH(step, STEPS)
        multiply<true, true>(scores.values, query_tiles().rows(scores.first_row(), step), now.keys.rows(0, step), step > 0);
    end_products();
}

INLINE void start_values(sum_tile<DIM> &sums, left_tile<KEYS> &weights, stage now) {
    pin(sums.values);
    pin(weights.words);
    begin_products();
    EACH(step, KEYS / 16) multiply_add<false>(sums.values, weights.terms(step), now.values.columns(step));
    end_products();
}

// Takes the exponentials of one turn while the values of the one before are multiplied.
INLINE void sum_own_keys(sum_tile<DIM> &sums, softmax<KEYS> &state, const half_bits *k, const half_bits *v, int first_key,
                         int turns, int kv_len, int dim) {
    auto fetch = [&](int turn) {
        if (turn < turns)
            fetch_rows(stage(turn).keys, k, first_key + KEYS * turn, kv_len, dim);
        if (turn > 0 && turn <= turns)
            fetch_rows(stage(turn).values, v, first_key + KEYS * (turn - 1), kv_len, dim);
        end_copies();
    };
    sum_tile<KEYS> scores;
    left_tile<KEYS> weights;
    EACH(turn, STAGES) fetch(turn);
    await_tiles<STAGES - 1>();
    start_scores(scores, stage(0));
    await_products<0>();
    pin(scores.values);
    state.weigh(scores, first_key);
    weights.round(scores);
#pragma unroll 1
    for (int turn = 1; turn < turns; turn++) {
        await_tiles<STAGES - 2>();
        start_scores(scores, stage(turn));
        start_values(sums, weights, stage(turn));
        fetch(turn + STAGES - 1);
        await_products<1>();
        pin(scores.values);
        state.weigh(scores, first_key + KEYS * turn);
        await_products<0>();
        pin(sums.values);
        pin(weights.words);
        EACH(r, 2) EACH(c, sums.OWN_COLS) sums.at(r, c) *= state.kept[r];
        weights.round(scores);
    }
    await_tiles<0>();
    start_values(sums, weights, stage(turns));
    await_products<0>();
    pin(sums.values);
}

// The sums take the place of the tiles, with a row's maximum and total in its spare floats. Each
// group then finishes every SPLITS-th run of them.
INLINE void join_and_store(sum_tile<DIM> &sums, softmax<KEYS> &state, half_bits *o, int rows, int dim) {
    auto *staged = (float(*)[DIM + 8])aligned_memory();
    __syncthreads();
    sums.store(staged);
    EACH(r, 2) {
        float2 statistics = {state.top[r], row_sum(state.total[r])};
        if (sums.col(0) == 0)
            *(float2 *)&staged[sums.row(r)][DIM] = statistics;
    }
    meet_splits();

    const int ACROSS = DIM / 4, DOWN = THREADS / ACROSS;
    int col = threadIdx.x % ACROSS * 4;
#pragma unroll 2
    for (int row = my_split() * DOWN + threadIdx.x / ACROSS; row < rows && col < dim; row += SPLITS * DOWN) {
        float2 statistics[SPLITS];
        float4 parts[SPLITS], sum = {};
        float top = MINUS_INFINITY, total = 0;
        EACH(split, SPLITS) {
            statistics[split] = of_split<float2>(split, &staged[row][DIM]);
            parts[split] = of_split<float4>(split, &staged[row][col]);
            top = fmaxf(top, statistics[split].x);
        }
        EACH(split, SPLITS) {
            float kept = SPLITS > 1 ? exp2_quickly(statistics[split].x - top) : 1;
            float4 part = parts[split];
            total += kept * statistics[split].y;
            sum = {sum.x + kept * part.x, sum.y + kept * part.y, sum.z + kept * part.z, sum.w + kept * part.w};
        }
        float share = __fdividef(1, total);
        *(uint2 *)(o + row * dim + col) = {pack_halves(sum.x * share, sum.y * share), pack_halves(sum.z * share, sum.w * share)};
    }
    if (SPLITS > 1)
        meet_cluster(); // no group may end while another reads its sums
}

// A unit has `rows` queries, and `units_a_cache` of them share keys and values.
CLUSTERED attend(const half_bits *q, const half_bits *k, const half_bits *v, half_bits *o, int units, int units_a_cache,
                 int rows, int q_len, int kv_len, int kv_cap, int dim, int causal) {
    // Late queries see the most keys, so they start first, in bands of units that L2 can hold.
    int2 place = place_of_tile<32>(blockIdx.x / SPLITS, units, cdiv(rows, QUERIES));
    int unit = place.y, first_row = (cdiv(rows, QUERIES) - 1 - place.x) * QUERIES, count = min(QUERIES, rows - first_row);
    size_t corner = ((size_t)unit * rows + first_row) * dim, cache = (size_t)(unit / units_a_cache) * kv_cap * dim;
    fetch_rows(query_tiles(), q + corner, 0, count, dim);

    auto visible_keys = [&](int row) { return causal ? row % q_len + kv_len - q_len + 1 : kv_len; };
    int all_turns = cdiv(visible_keys(min(first_row % q_len + count, q_len) - 1), KEYS);
    int first_turn = all_turns * my_split() / SPLITS, end_turn = all_turns * (my_split() + 1) / SPLITS;
    sum_tile<DIM> sums = {};
    softmax<KEYS> state(dim);
    EACH(r, 2) state.visible[r] = min(visible_keys(first_row + sums.row(r)), KEYS * end_turn);
    // A split without keys takes a turn in which it sees none.
    sum_own_keys(sums, state, k + cache, v + cache, KEYS * first_turn, max(end_turn - first_turn, 1), kv_len, dim);
    join_and_store(sums, state, o + corner, count, dim);
}

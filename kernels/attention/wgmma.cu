/* tlbench
op: attention
dtype: [f16, bf16]
entry: attend
args:
  - tensor_map(q, box=[64, 128, 1], dims=[dim, rows, units], swizzle=128)
  - tensor_map(k, box=[64, 128, 1], dims=[dim, kv_len, caches], strides=[2 * dim, 2 * dim * kv_cap], swizzle=128)
  - tensor_map(v, box=[64, 128, 1], dims=[dim, kv_len, caches], strides=[2 * dim, 2 * dim * kv_cap], swizzle=128)
  - struct(o, units, units / caches, band, rows, q_len, kv_len, dim, causal)
groups: min(units * cdiv(rows, 128), compute_units)
local: 384
shared: 210 * 1024
define:
  DIM: "dim <= 64 ? 64 : dim <= 96 ? 16 * cdiv(dim, 16) : 128"
let:
  caches: batch * kv_heads
  # The heads that share a cache make one unit, unless each has queries enough for its own blocks.
  sharing: "q_len % 128 == 0 || q_len > 512 ? 1 : heads / kv_heads"
  rows: sharing * q_len
  units: batch * heads / sharing
  band: "causal ? max(384 / cdiv(kv_len, 128), 1) : 1" # units whose keys L2 can hold
require: cuda_arch == 90 && cuda_version >= 12030 && dim <= 128 && dim % 8 == 0
align: 16
*/
// Both products on Hopper's tensor cores. Two warpgroups take 64 queries each and 128 keys at a time,
// and take the exponentials of one turn while the values of the one before are multiplied. Each group
// stays on its multiprocessor, so that one block's start is fetched while the last one ends.
#define THREADS 256
#define SPLITS 1
#include "../shared/cuda/warpgroup_tiles.inc"
#include "../shared/cuda/handover.inc"
#include "../shared/cuda/outgoing_rows.inc"
#include "online_softmax.inc"

typedef shared_tile<128> tile;
const int PARTS = (DIM + 63) / 64, PLACES = 4 / PARTS, RING = PLACES * PARTS * tile::BYTES;

// The which-th of three rings, whose places hold 128 queries, keys or values.
struct row_ring : handover<PLACES> {
    tile first;

    INLINE explicit row_ring(int which)
        : handover(shared_address(aligned_memory()) + 3 * RING + 8 * STRIP + which * BYTES),
          first{shared_address(aligned_memory()) + which * RING} {}
    INLINE tile now() const { return first.next(stage * PARTS); }
    INLINE void fetch(const tensor_map &map, int row, int matrix) {
        await_room();
        barrier_expect(full(), PARTS * tile::BYTES);
        EACH(part, PARTS) load_box(now().next(part).address, &map, 64 * part, row, matrix, full());
        advance();
    }
    INLINE void release() {
        release_in_cluster<1>(empty());
        advance();
    }
};
struct workplace {
    row_ring queries{0}, keys{1}, values{2};
};

struct problem {
    half_bits *o;
    int units, units_a_cache, band, rows, q_len, kv_len, dim, causal;

    INLINE int visible_keys(int row) const { return causal ? row % q_len + kv_len - q_len + 1 : kv_len; }
};

// The blocks of 128 queries that fall to this group. Late queries see more keys, so bands of units are gone
// through forwards and backwards in turn, and are dealt out to and fro. That evens out the groups' work.
struct walk {
    int wave = 0, unit, first_row, turns;

    INLINE bool next(const problem &p) {
        int blocks = cdiv(p.rows, 128), nth = wave * gridDim.x + (wave % 2 ? gridDim.x - 1 - blockIdx.x : blockIdx.x);
        if (nth >= p.units * blocks)
            return false;
        int band = nth / (p.band * blocks), inside = nth % (p.band * blocks), units = min(p.band, p.units - band * p.band);
        bool is_backwards = (cdiv(p.units, p.band) - band) % 2;
        unit = band * p.band + inside % units;
        first_row = 128 * (is_backwards ? blocks - 1 - inside / units : inside / units);
        turns = cdiv(p.visible_keys(min(first_row % p.q_len + min(128, p.rows - first_row), p.q_len) - 1), 128);
        wave++;
        return true;
    }
};

INLINE void produce(workplace at, const problem &p, const tensor_map &q, const tensor_map &k, const tensor_map &v) {
    for (walk w; w.next(p);) {
        int cache = w.unit / p.units_a_cache;
        at.queries.fetch(q, w.first_row, w.unit);
        at.keys.fetch(k, 0, cache);
        for (int turn = 0; turn < w.turns; turn++) {
            if (turn + 1 < w.turns)
                at.keys.fetch(k, 128 * (turn + 1), cache);
            at.values.fetch(v, 128 * turn, cache);
        }
    }
}

// The warpgroups start their products in turns, so that one takes exponentials while the other multiplies.
INLINE void await_turn(int warpgroup) { asm volatile("bar.sync %0, 256;" ::"r"(1 + warpgroup) : "memory"); }
INLINE void pass_turn(int warpgroup) { asm volatile("bar.arrive %0, 256;" ::"r"(2 - warpgroup) : "memory"); }

INLINE void start_scores(sum_tile<128> &scores, const workplace &at, int warpgroup) {
    at.keys.await_data();
    begin_products();
    EACH(step, DIM / 16)
        multiply<true, true>(scores.values, at.queries.now().rows(64 * warpgroup, step), at.keys.now().rows(0, step), step > 0);
    end_products();
}

INLINE void start_values(sum_tile<DIM> &sums, left_tile<128> &weights, const workplace &at) {
    at.values.await_data();
    pin(sums.values);
    pin(weights.words);
    begin_products();
    EACH(step, 8) multiply_add<false>(sums.values, weights.terms(step), at.values.now().columns(step));
    end_products();
}

INLINE void sum_keys(sum_tile<DIM> &sums, softmax<128> &state, workplace &at, int turns, int warpgroup) {
    sum_tile<128> scores;
    left_tile<128> weights;
    at.queries.await_data();
    await_turn(warpgroup);
    start_scores(scores, at, warpgroup);
    pass_turn(warpgroup);
    await_products<0>();
    pin(scores.values);
    at.keys.release();
    state.weigh(scores, 0);
    weights.round(scores);
#pragma unroll 1
    for (int turn = 1; turn < turns; turn++) {
        await_turn(warpgroup);
        start_scores(scores, at, warpgroup);
        start_values(sums, weights, at);
        pass_turn(warpgroup);
        await_products<1>();
        pin(scores.values);
        at.keys.release();
        state.weigh(scores, 128 * turn);
        pin(scores.values);
        // This wait is long over, but its loop keeps ptxas from moving the next one above the exponentials.
        // With narrower heads, the other warpgroup's products suffice to fill that time.
        if (DIM == 128)
            at.values.await_data();
        await_products<0>();
        pin(sums.values);
        pin(weights.words);
        at.values.release();
        EACH(r, 2) EACH(c, sums.OWN_COLS) sums.at(r, c) *= state.kept[r];
        weights.round(scores);
    }
    at.queries.release();
    start_values(sums, weights, at);
    await_products<0>();
    pin(sums.values);
    at.values.release();
}

INLINE void consume(workplace at, const problem &p, int warpgroup) {
    if (warpgroup == 1)
        pass_turn(warpgroup);
    for (walk w; w.next(p);) {
        sum_tile<DIM> sums = {};
        softmax<128> state(p.dim);
        EACH(r, 2) state.visible[r] = p.visible_keys(w.first_row + sums.row(r));
        sum_keys(sums, state, at, w.turns, warpgroup);
        EACH(r, 2) {
            float share = __fdividef(1, row_sum(state.total[r]));
            EACH(c, sums.OWN_COLS) sums.at(r, c) *= share;
        }
        outgoing_rows<DIM> finished;
        finished.take(sums.values);
        finished.aim(p.dim, [&](int r) {
            return w.first_row + r < p.rows ? p.o + ((size_t)w.unit * p.rows + w.first_row + r) * p.dim : nullptr;
        });
        finished.store(aligned_memory() + 3 * RING);
    }
    if (warpgroup == 0)
        await_turn(warpgroup);
}

extern "C" __global__ void __launch_bounds__(384, 1) attend(MAP q, MAP k, MAP v, problem p) {
    workplace at;
    if (threadIdx.x == 256) {
        prefetch_map(&q), prefetch_map(&k), prefetch_map(&v);
        at.queries.init(1, 2), at.keys.init(1, 2), at.values.init(1, 2);
    }
    __syncthreads();
    int warpgroup = own_warpgroup();
    if (warpgroup == 2) {
        become_producer();
        if (threadIdx.x == 256)
            produce(at, p, q, k, v);
    } else {
        become_consumer();
        consume(at, p, warpgroup);
    }
}

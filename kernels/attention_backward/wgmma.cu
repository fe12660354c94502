/* tlbench
op: attention_backward
dtype: [f16, bf16]
define:
  DIM: "dim <= 64 ? 64 : 128"
  RESIDENT: "DIM == 64 ? 3 : 2" # groups that share a multiprocessor, and hide each other's waits
  STAGES: "DIM == 64 ? 3 : 2"
let:
  sharing: heads / kv_heads
  padded: 64 * cdiv(q_len, 64)
require:
  - cuda_arch == 90 && cuda_version >= 12030 && dim <= 128 && dim % 8 == 0
  - max(kv_len, sharing * q_len) <= 65536 # matrix units truncate, which shows in longer sums
  - batch * heads * padded < 1 << 28
scratch: {saved: "f32[2 * batch * heads * padded]"}
align: 16
launch:
  - entry: prepare
    args: o, dout, lse, saved, q_len, dim, base2
    groups: batch * heads * padded / 64
    local: 256
  - entry: differentiate
    args:
      - tensor_map(q, box=[64, 64, 1], swizzle=128)
      - tensor_map(dout, box=[64, 64, 1], swizzle=128)
      - tensor_map(k, box=[64, 64, 1], swizzle=128)
      - tensor_map(v, box=[64, 64, 1], swizzle=128)
      - struct(saved, dq, dk, dv, batch * kv_heads, sharing, q_len, kv_len, dim, causal, window, scale)
    groups: batch * (kv_heads * cdiv(kv_len, 64) + heads * cdiv(q_len, 64))
    local: 128
    shared: 256 * DIM * (1 + STAGES) + 512 * STAGES + 1024 + 128
*/
// All products on Hopper's tensor cores. A group owns 64 keys or 64 queries, and sums their gradients
// over the others, which pass through shared memory 64 at a time. So nothing is added atomically, and the
// result is the same in every run. A row has two vectors: a query has q and dout, and a key has k and v.
#define THREADS 128
#define SPLITS 1
#include "../shared/cuda/warpgroup_tiles.inc"
#include "../shared/cuda/handover.inc"
#include "../shared/cuda/outgoing_rows.inc"

const int PARTS = DIM / 64;
const float LOG2_E = 1.44269504F;
typedef shared_tile<64> tile;

// Of 64 queries: the log-sum-exps in the base 2, and dout . o. Those past the end get no weight.
struct alignas(16) statistics {
    float lse[64], mean_slope[64];
};

// Four threads take a query.
extern "C" __global__ void __launch_bounds__(256)
    prepare(const half_bits *o, const half_bits *dout, const float *lse, statistics *saved, int q_len, int dim, int base2) {
    int blocks = cdiv(q_len, 64), nth = threadIdx.x / 4, query = blockIdx.x % blocks * 64 + nth;
    size_t row = (size_t)(blockIdx.x / blocks) * q_len + min(query, q_len - 1);
    float sum = 0, given = lse[row];
    EACH(i, DIM / 32) {
        int channel = 32 * i + threadIdx.x % 4 * 8;
        size_t at = row * dim + min(channel, dim - 8);
        uint4 a = *(const uint4 *)(o + at), b = *(const uint4 *)(dout + at);
        float part = 0;
        EACH(j, 8) part += from_half((&a.x)[j / 2] >> j % 2 * 16) * from_half((&b.x)[j / 2] >> j % 2 * 16);
        sum += channel < dim ? part : 0;
    }
    sum = row_sum(sum);
    if (threadIdx.x % 4 == 0) {
        saved[blockIdx.x].lse[nth] = query < q_len ? given * (base2 ? 1 : LOG2_E) : __uint_as_float(0x7f800000U);
        saved[blockIdx.x].mean_slope[nth] = sum;
    }
}

struct span {
    int first, end;
};

struct problem {
    const statistics *saved;
    half_bits *dq, *dk, *dv;
    int caches, sharing, q_len, kv_len, dim, causal, window;
    float scale;

    INLINE const statistics &saved_for(int head, int query) const { return saved[head * cdiv(q_len, 64) + query / 64]; }
    // The others that any of `count` own rows meets. It may be empty.
    template <bool KEYS> INLINE span met(int first, int count) const {
        int cached = kv_len - q_len, reach = min(window, kv_len), end = min(first + count, KEYS ? kv_len : q_len);
        if (first >= end)
            return {0, 0};
        if (KEYS)
            return {causal ? max(first - cached, 0) : 0, window ? min(end - 1 - cached + reach, q_len) : q_len};
        return {window ? max(first + cached + 1 - reach, 0) : 0, causal ? end + cached : kv_len};
    }
};

// 64 rows in shared memory: q and dout, or k and v.
struct row_block {
    enum { BYTES = 2 * PARTS * tile::BYTES };
    tile scored, mixed;

    INLINE explicit row_block(int place)
        : scored{shared_address(aligned_memory()) + place * BYTES}, mixed(scored.next(PARTS)) {}
};

struct row_source {
    const tensor_map *scored, *mixed;

    INLINE void fetch(row_block to, int row, int head, unsigned barrier) const {
        EACH(part, PARTS) load_box(to.scored.next(part).address, scored, 64 * part, row, head, barrier);
        EACH(part, PARTS) load_box(to.mixed.next(part).address, mixed, 64 * part, row, head, barrier);
    }
};

// The own rows follow a ring of the others.
struct workplace {
    statistics *of_queries = (statistics *)(aligned_memory() + (STAGES + 1) * row_block::BYTES);
    handover<STAGES> ring{shared_address(of_queries + STAGES)};
    handover<1> own_rows{ring.barriers + ring.BYTES};
};

// A group's turns: through the others that it meets, and with keys through each head that shares them.
struct turn_walk {
    span others;
    int other, head, end_head;

    INLINE turn_walk(span met, int first_head, int heads)
        : others{met.first / 64 * 64, met.end}, other(others.first), head(first_head),
          end_head(met.first < met.end ? first_head + heads : first_head) {}
    INLINE bool goes_on() const { return head < end_head; }
    INLINE void advance() {
        if ((other += 64) >= others.end)
            other = others.first, head++;
    }
};

INLINE void start_dots(sum_tile<64> &dots, tile own, tile others) {
    begin_products();
    EACH(step, DIM / 16) multiply<true, true>(dots.values, own.rows(0, step), others.rows(0, step), step > 0);
    end_products();
}

INLINE void start_mixing(sum_tile<DIM> &sums, left_tile<64> &factors, tile others) {
    pin(factors.words);
    begin_products();
    EACH(step, 4) multiply_add<false>(sums.values, factors.terms(step), others.columns(step));
    end_products();
}

INLINE void store_rows(sum_tile<DIM> &sums, float factor, half_bits *to, int rows, int dim) {
    outgoing_rows<DIM> finished;
    EACH(i, DIM / 2) sums.values[i] *= factor;
    finished.take(sums.values);
    finished.aim(dim, [&](int r) { return r < rows ? to + r * dim : nullptr; });
    finished.store(aligned_memory());
}

// Keeps the ring filled. The first warp goes through the turns ahead of the group.
template <bool KEYS> struct fetcher {
    const problem &p;
    row_source others;
    turn_walk ahead;
    workplace at;

    INLINE void fetch_next() {
        if (uniform(threadIdx.x / 32) != 0 || !ahead.goes_on())
            return;
        if (threadIdx.x == 0) {
            at.ring.await_room();
            barrier_expect(at.ring.full(), row_block::BYTES + KEYS * sizeof(statistics));
            others.fetch(row_block(at.ring.stage), ahead.other, ahead.head, at.ring.full());
            if (KEYS)
                load_bytes(at.of_queries + at.ring.stage, &p.saved_for(ahead.head, ahead.other), at.ring.full());
        }
        __syncwarp();
        at.ring.advance();
        ahead.advance();
    }
};

// Clears the weights of the others from `first` on that a thread's two rows do not meet.
INLINE void mask(sum_tile<64> &weights, const span (&met)[2], int first) {
    if (max(met[0].first, met[1].first) > first || min(met[0].end, met[1].end) < first + 64)
        EACH(r, 2) EACH(c, weights.OWN_COLS)
            if (unsigned(first + weights.col(0) - met[r].first) + weights.beyond_first(c) >= max(met[r].end - met[r].first, 0))
                weights.at(r, c) = 0;
}

// The gradients of the 64 rows from `first` on, of one head of keys or of queries.
template <bool KEYS> INLINE void sum_gradients(const problem &p, row_source own, row_source others, int head, int first) {
    workplace at;
    row_block mine(STAGES);
    turn_walk now(p.met<KEYS>(first, 64), KEYS ? head * p.sharing : head / p.sharing, KEYS ? p.sharing : 1);
    fetcher<KEYS> supply = {p, others, now, at};
    if (threadIdx.x == 0) {
        at.ring.init(1, THREADS / 32);
        at.own_rows.init(1, 1);
        barrier_expect(at.own_rows.full(), row_block::BYTES);
        own.fetch(mine, first, head, at.own_rows.full());
    }
    EACH(turn, STAGES - 1) supply.fetch_next();
    __syncthreads();

    sum_tile<DIM> of_scored = {}, of_mixed = {};
    span met[2];
    float lse[2], mean_slope[2];
    int length = KEYS ? p.kv_len : p.q_len;
    EACH(r, 2) {
        int row = min(first + of_scored.row(r), length - 1);
        met[r] = p.met<KEYS>(row, 1);
        if (!KEYS)
            lse[r] = p.saved_for(head, row).lse[row % 64], mean_slope[r] = p.saved_for(head, row).mean_slope[row % 64];
    }
    at.own_rows.await_data();

    for (; now.goes_on(); now.advance(), at.ring.advance()) {
        at.ring.await_data();
        row_block theirs(uniform(at.ring.stage));
        const statistics &given = at.of_queries[at.ring.stage];
        sum_tile<64> weights, slopes;
        start_dots(weights, mine.scored, theirs.scored);
        start_dots(slopes, mine.mixed, theirs.mixed);
        supply.fetch_next();
        await_products<1>();
        pin(weights.values);
        EACH(c, weights.OWN_COLS) EACH(r, 2)
            weights.at(r, c) = exp2_quickly(fmaf(weights.at(r, c), p.scale * LOG2_E, -(KEYS ? given.lse[weights.col(c)] : lse[r])));
        mask(weights, met, now.other);
        await_products<0>();
        pin(slopes.values);
        EACH(c, slopes.OWN_COLS) EACH(r, 2)
            slopes.at(r, c) = weights.at(r, c) * (slopes.at(r, c) - (KEYS ? given.mean_slope[slopes.col(c)] : mean_slope[r]));

        left_tile<64> rounded_weights, rounded_slopes;
        rounded_slopes.round(slopes);
        if (KEYS)
            rounded_weights.round(weights);
        start_mixing(of_scored, rounded_slopes, theirs.scored);
        if (KEYS)
            start_mixing(of_mixed, rounded_weights, theirs.mixed);
        await_products<0>();
        pin(of_scored.values), pin(rounded_slopes.words);
        if (KEYS)
            pin(of_mixed.values), pin(rounded_weights.words);
        __syncwarp();
        if (threadIdx.x % 32 == 0)
            barrier_arrive(at.ring.empty());
    }

    __syncthreads(); // the results leave through the ring
    size_t corner = ((size_t)head * length + first) * p.dim;
    store_rows(of_scored, p.scale, (KEYS ? p.dk : p.dq) + corner, length - first, p.dim);
    if (KEYS)
        store_rows(of_mixed, 1, p.dv + corner, length - first, p.dim);
}

// The longest jobs start first: early keys, and then late queries, in bands of heads that L2 can hold.
extern "C" __global__ void __launch_bounds__(THREADS, RESIDENT)
    differentiate(MAP q, MAP dout, MAP k, MAP v, problem p) {
    const int BAND = DIM == 64 ? 32 : 8;
    int key_blocks = cdiv(p.kv_len, 64), query_blocks = cdiv(p.q_len, 64), key_jobs = p.caches * key_blocks;
    if (blockIdx.x < key_jobs) {
        int2 place = place_of_tile<BAND>(blockIdx.x, p.caches, key_blocks);
        sum_gradients<true>(p, {&k, &v}, {&q, &dout}, place.y, 64 * place.x);
    } else {
        int2 place = place_of_tile<BAND>(blockIdx.x - key_jobs, p.caches * p.sharing, query_blocks);
        sum_gradients<false>(p, {&q, &dout}, {&k, &v}, place.y, 64 * (query_blocks - 1 - place.x));
    }
}

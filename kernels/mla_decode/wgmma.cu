/* tlbench
op: mla_decode
dtype: [f16, bf16]
define:
  DIM: 128 * cdiv(dim, 128)
  PARTS: max(cdiv(dim + rope_dim, 64), DIM / 64)
  STAGES: min(27 / PARTS - 1, 4)
  JOINERS: "shares > 16 * seqs ? 8 : shares > 8 * seqs ? 2 : 1"
let:
  shortest: min_len
  blocks: cdiv(heads, 64)
  shares: max(1, min(compute_units / blocks, seqs * cdiv(max_pages * page_size, 128)))
  part_rows: (shares + seqs) * heads
require:
  - cuda_arch == 90 && cuda_version >= 12030 && dim <= 512 && dim + rope_dim <= 576 && dim % 8 == 0 && rope_dim % 8 == 0
  - pages * page_size < 1 << 31 && seqs * heads < 1 << 27
scratch: {sums: "f32[part_rows * DIM]", weights: "f32[part_rows * 2]", parts: "i32[2 * seqs]"}
align: 16
launch:
  - entry: attend
    args:
      - struct(q, kv, table, lens, seqs, dim + rope_dim, page_size, max_pages, scale)
      - struct(o, lse, sums, weights, parts, heads, dim, base2, 1.0)
    groups: blocks, shares
    local: 384
    shared: 8192 * PARTS * (1 + STAGES) + 10 * 1024
  - entry: join_parts
    args: struct(o, lse, sums, weights, parts, heads, dim, base2, 1.0), seqs
    groups: seqs * heads * DIM * JOINERS / 512 + 1
    local: 128
*/
// Both products on Hopper's tensor cores, for 64 heads and 64 keys at a time. One warpgroup fetches
// keys. The next scores them, and hands their weights to the third. Those two then each sum half of
// the channels.
#define THREADS 128 // that fill a tile
#define SPLITS 1
#include "../shared/cuda/warpgroup_tiles.inc"
#include "../shared/cuda/handover.inc"
#include "../shared/cuda/shares.inc"

const int HEADS = 64, KEYS = 64;
typedef shared_tile<64> tile;
typedef sum_tile<DIM / 2> half_of_sums;

struct batch {
    const half_bits *q, *kv;
    const int *table, *lens;
    int seqs, width, page_size, max_pages;
    float scale;

    INLINE int operator()(int seq) const { return cdiv(__ldg(lens + seq), KEYS); }
    INLINE int slot(int seq, unsigned key) const {
        return __ldg(table + (size_t)seq * max_pages + key / page_size) * page_size + key % page_size;
    }
};
typedef share_walk<1, batch> walk;

// What the scoring warpgroup hands on in each turn, thread by thread.
struct parcel {
    uint4 weights[KEYS / 16][128];
    float2 kept[32], totals[32];
};

struct workplace {
    tile queries;
    parcel *handed;
    handover<1> query_ring, parcel_ring;
    handover<STAGES> key_ring;

    INLINE workplace()
        : queries{shared_address(aligned_memory())},
          handed((parcel *)(aligned_memory() + (1 + STAGES) * PARTS * tile::BYTES)),
          query_ring(shared_address(handed + 1)), parcel_ring(query_ring.barriers + query_ring.BYTES),
          key_ring(parcel_ring.barriers + parcel_ring.BYTES) {}
    INLINE tile keys() const { return queries.next((1 + key_ring.stage) * PARTS); }
};

INLINE int first_head() { return blockIdx.x * HEADS; }
INLINE int member() { return threadIdx.x % 128; } // of its warpgroup

// Keys beyond the sequence's end become zeros.
INLINE void fetch_keys(workplace &at, const batch &in, int seq, int first_key) {
    int length = __ldg(in.lens + seq) - first_key;
    const half_bits *rows[tile::SHARE];
    EACH(i, tile::SHARE)
        rows[i] = in.kv + (size_t)in.slot(seq, first_key + min(tile::my_row(i), length - 1)) * in.width;
    at.key_ring.await_room();
    EACH(part, PARTS) {
        int col = 64 * part + tile::my_col();
        bool is_inside = part + 2 < PARTS || col < in.width;
        at.keys().next(part).fill([&](int i) {
            return source_piece{rows[i] + (is_inside ? col : 0), is_inside && tile::my_row(i) < length};
        });
    }
    at.key_ring.arrive_with_copies();
    at.key_ring.advance();
}

INLINE void fetch_queries(workplace &at, const batch &in, int seq, int heads) {
    matrix_rows<HEADS> rows(in.q + (size_t)seq * heads * in.width, first_head(), heads, in.width);
    at.query_ring.await_room();
#pragma unroll 1
    for (int part = 0; part < PARTS; part++)
        rows.fill(at.queries.next(part), 64 * part);
    at.query_ring.arrive_with_copies();
    at.query_ring.advance();
}

// The first keys go before the queries, which must wait until the last sequence has been scored.
INLINE void fetch_all(workplace at, walk w, const batch &in, int heads) {
    while (w.next())
        for (int turn = w.first_turn(); turn < w.end_turn(); turn++) {
            fetch_keys(at, in, w.seq, KEYS * turn);
            if (turn == w.first_turn())
                fetch_queries(at, in, w.seq, heads);
        }
    end_copies();
    await_copies<0>();
}

template <int COUNT> INLINE void await_copied(const handover<COUNT> &ring) {
    ring.await_data();
    publish_to_products();
}

INLINE void score(sum_tile<KEYS> &scores, const workplace &at) {
    begin_products();
    EACH(step, 4 * PARTS) multiply<true, true>(scores.values, at.queries.rows(0, step), at.keys().rows(0, step), step > 0);
    end_products();
    await_products<0>();
    pin(scores.values);
}

// The online softmax of a thread's two heads. `kept` is what the earlier sums must be multiplied by.
struct softmax {
    statistics heads[2] = {{LEAST_TOP, 0}, {LEAST_TOP, 0}};
    float kept[2];
    left_tile<KEYS> weights;

    INLINE void weigh(sum_tile<KEYS> &scores, float scale, int keys) {
        EACH(i, KEYS / 2) scores.values[i] *= scale;
        if (keys < KEYS)
            EACH(r, 2) EACH(c, scores.OWN_COLS)
                if (scores.col(c) >= keys)
                    scores.at(r, c) = MINUS_INFINITY;
        EACH(r, 2) {
            float top = heads[r].top, added = 0;
            EACH(c, scores.OWN_COLS) top = fmaxf(top, scores.at(r, c));
            top = row_max(top);
            EACH(c, scores.OWN_COLS) added += scores.at(r, c) = exp2_quickly(scores.at(r, c) - top);
            kept[r] = exp2_quickly(heads[r].top - top);
            heads[r] = {top, kept[r] * heads[r].total + row_sum(added)};
        }
        weights.round(scores);
    }

    INLINE void give(workplace &at) const {
        at.parcel_ring.await_room();
        EACH(step, KEYS / 16) {
            const unsigned *words = weights.terms(step);
            at.handed->weights[step][member()] = {words[0], words[1], words[2], words[3]};
        }
        if (member() % 4 == 0) {
            at.handed->kept[member() / 4] = {kept[0], kept[1]};
            at.handed->totals[member() / 4] = {heads[0].total, heads[1].total};
        }
        barrier_arrive(at.parcel_ring.full());
        at.parcel_ring.advance();
    }

    // Leaves the tops as they are.
    INLINE void take(workplace &at) {
        at.parcel_ring.await_data();
        EACH(step, KEYS / 16) {
            uint4 given = at.handed->weights[step][member()];
            unsigned *words = weights.words + 4 * step;
            words[0] = given.x, words[1] = given.y, words[2] = given.z, words[3] = given.w;
        }
        float2 factors = at.handed->kept[member() / 4], totals = at.handed->totals[member() / 4];
        kept[0] = factors.x, kept[1] = factors.y;
        heads[0].total = totals.x, heads[1].total = totals.y;
        barrier_arrive(at.parcel_ring.empty());
        at.parcel_ring.advance();
    }
};

INLINE void add_values(half_of_sums &sums, softmax &state, tile values) {
    if (__any_sync(~0U, state.kept[0] != 1 || state.kept[1] != 1))
        EACH(r, 2) EACH(c, sums.OWN_COLS) sums.at(r, c) *= state.kept[r];
    pin(sums.values);
    pin(state.weights.words);
    begin_products();
    EACH(step, KEYS / 16) multiply_add<false>(sums.values, state.weights.terms(step), values.columns(step));
    end_products();
    await_products<0>();
    pin(sums.values);
    pin(state.weights.words);
}

// Of the thread's head R.
template <int R>
INLINE void store_sums(half_of_sums &sums, statistics weights, int first_channel, const walk &w, const results &out) {
    int head = first_head() + sums.row(R) % HEADS;
    if (head >= out.heads)
        return;
    bool leads = first_channel + sums.col(0) == 0;
    if (w.is_whole()) {
        half_bits *to = out.o + out.row(w.seq, head) * out.dim + first_channel;
        float factor = weights.inverse();
        EACH(pair, sums.OWN_COLS / 2)
            if (first_channel + sums.col(2 * pair) < out.dim)
                *(unsigned *)(to + sums.col(2 * pair)) = pack_halves(factor * sums.at(R, 2 * pair), factor * sums.at(R, 2 * pair + 1));
        if (leads)
            out.lse[out.row(w.seq, head)] = weights.log_sum_exp(out.base2);
    } else {
        float *to = out.part_sums + out.row(w.part(), head) * DIM + first_channel;
        EACH(pair, sums.OWN_COLS / 2) *(float2 *)(to + sums.col(2 * pair)) = {sums.at(R, 2 * pair), sums.at(R, 2 * pair + 1)};
        if (leads)
            out.part_weights[out.row(w.part(), head)] = weights;
    }
    if (leads && head == 0 && w.is_first())
        out.parts[w.seq] = w.all_parts();
}

template <bool SCORES> INLINE void sum_all(workplace at, walk w, const batch &in, const results &out) {
    const int first_channel = SCORES ? 0 : DIM / 2;
    while (w.next()) {
        half_of_sums sums = {};
        softmax state;
        int length = __ldg(in.lens + w.seq);
        for (int turn = w.first_turn(); turn < w.end_turn(); turn++) {
            if (SCORES && turn == w.first_turn())
                at.query_ring.await_data();
            await_copied(at.key_ring);
            if (SCORES) {
                sum_tile<KEYS> scores;
                score(scores, at);
                if (turn + 1 == w.end_turn()) {
                    barrier_arrive(at.query_ring.empty());
                    at.query_ring.advance();
                }
                state.weigh(scores, LOG2_E * in.scale, length - KEYS * turn);
                state.give(at);
            } else {
                state.take(at);
            }
            add_values(sums, state, at.keys().next(first_channel / 64));
            barrier_arrive(at.key_ring.empty());
            at.key_ring.advance();
        }
        store_sums<0>(sums, state.heads[0], first_channel, w, out);
        store_sums<1>(sums, state.heads[1], first_channel, w, out);
    }
}

extern "C" __global__ void __launch_bounds__(384, 1) attend(batch in, results out) {
    prefetch_in_grid(in.table, (size_t)in.seqs * in.max_pages);
    workplace at;
    if (threadIdx.x == 0) {
        at.query_ring.init(128, 128);
        at.parcel_ring.init(128, 128);
        at.key_ring.init(128, 256);
    }
    walk w(blockIdx.y, gridDim.y, in.seqs, in);
    __syncthreads();
    int warpgroup = own_warpgroup();
    if (warpgroup == 0) {
        become_producer<56>();
        fetch_all(at, w, in, out.heads);
    } else {
        become_consumer<224>();
        warpgroup == 1 ? sum_all<true>(at, w, in, out) : sum_all<false>(at, w, in, out);
    }
}

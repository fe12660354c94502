/* tlbench
op: attention
dtype: [f16, bf16]
define:
  DIM: "dim <= 64 ? 64 : 128"
let:
  rows: heads / kv_heads * q_len
  caches: batch * kv_heads
require: cuda_arch == 90 && cuda_version >= 12030 && dim <= 128 && dim % 8 == 0
scratch: {maps: "u8[3 * 128]"}
align: 16
launch:
  - entry: describe
    args: q, k, v, maps, caches, rows, kv_len, kv_cap, dim
    groups: 3
    local: 32
  - entry: attend
    args: maps, o, caches, rows, q_len, kv_len, dim, causal
    groups: caches * cdiv(rows, 128)
    local: 384
    shared: 5 * 256 * DIM + 2048
*/
// Both products on Hopper's tensor cores. Two warpgroups take 64 queries each and 128 keys at a time,
// and take the exponentials of one tile while the values of the one before are multiplied.
#include "../shared/cuda/hopper.inc"

const int BOX = 128 * 128, TILE = DIM / 64 * BOX;

extern "C" __global__ void describe(const half_bits *q, const half_bits *k, const half_bits *v,
                                    tensor_map *maps, int caches, int rows, int kv_len, int kv_cap, int dim) {
    int which = blockIdx.x;
    make_map(maps + which, which == 0 ? q : which == 1 ? k : v, dim, which ? kv_len : rows, caches, dim,
             (size_t)(which ? kv_cap : rows) * dim, 128);
}

// Shared memory has five places: q, and two each for tiles of k and of v.
struct places {
    unsigned first;
    INLINE unsigned tile(int place) const { return first + place * TILE; }
    INLINE unsigned full(int place) const { return tile(5) + 16 * place; }
    INLINE unsigned empty(int place) const { return full(place) + 8; }
    INLINE void release(int place) const {
        if (threadIdx.x % 128 == 0)
            barrier_arrive(empty(place));
    }
};
INLINE int k_place(int tile) { return 1 + tile % 2; }
INLINE int v_place(int tile) { return 3 + tile % 2; }
INLINE int parity_of(int tile) { return tile / 2 % 2; }

INLINE void fetch(places p, int place, int parity, const tensor_map *map, int row, int cache) {
    barrier_wait(p.empty(place), parity ^ 1);
    barrier_expect(p.full(place), TILE);
    for (int i = 0; i < DIM / 64; i++)
        load_box(p.tile(place) + i * BOX, map, 64 * i, row, cache, p.full(place));
}

INLINE void produce(places p, const tensor_map *maps, int first_row, int cache, int tiles) {
    for (int i = 0; i < 3; i++)
        acquire_map(maps + i);
    fetch(p, 0, 0, maps, first_row, cache);
    fetch(p, k_place(0), 0, maps + 1, 0, cache);
    for (int tile = 0; tile < tiles; tile++) {
        if (tile + 1 < tiles)
            fetch(p, k_place(tile + 1), parity_of(tile + 1), maps + 1, 128 * (tile + 1), cache);
        fetch(p, v_place(tile), parity_of(tile), maps + 2, 128 * tile, cache);
    }
}

// One of a thread's two queries. Four neighbouring threads share it.
struct query {
    int visible;
    float top, total, kept;

    // Turns its scores into weights. `kept` is what the earlier sums must be multiplied by.
    template <int WHICH> INLINE void weigh(float (&scores)[64], int tile, float scale) {
        int seen = visible - 128 * tile - threadIdx.x % 4 * 2;
        if (seen < 122) {
#pragma unroll
            for (int i = 0; i < 32; i++)
                if (i / 2 * 8 + i % 2 >= seen)
                    scores[i / 2 * 4 + 2 * WHICH + i % 2] = __uint_as_float(0xff800000U);
        }
        float most = scores[2 * WHICH];
#pragma unroll
        for (int i = 1; i < 32; i++)
            most = fmaxf(most, scores[i / 2 * 4 + 2 * WHICH + i % 2]);
        most = fmaxf(most, __shfl_xor_sync(~0U, most, 1));
        most = fmaxf(top, scale * fmaxf(most, __shfl_xor_sync(~0U, most, 2)));
        kept = exp2_quickly(top - most);
        top = most;
        total *= kept;
#pragma unroll
        for (int i = 0; i < 32; i++) {
            float &score = scores[i / 2 * 4 + 2 * WHICH + i % 2];
            total += score = exp2_quickly(fmaf(score, scale, -top));
        }
    }
};

INLINE void start_scores(places p, float (&scores)[64], int tile) {
    barrier_wait(p.full(k_place(tile)), parity_of(tile));
    begin_products();
#pragma unroll
    for (int step = 0; step < DIM / 16; step++)
        multiply<true, true>(scores, operand<true, BOX>(p.tile(0) + threadIdx.x / 128 * BOX / 2, step),
                             operand<true, BOX>(p.tile(k_place(tile)), step), step > 0);
    end_products();
}

INLINE void start_values(places p, float (&sums)[DIM / 2], unsigned (&weights)[32], int tile) {
    barrier_wait(p.full(v_place(tile)), parity_of(tile));
    pin(sums);
    pin(weights);
    begin_products();
#pragma unroll
    for (int step = 0; step < 8; step++)
        multiply_add<false>(sums, weights + 4 * step, operand<false, BOX>(p.tile(v_place(tile)), step));
    end_products();
}

INLINE void round_weights(unsigned (&weights)[32], const float (&scores)[64]) {
#pragma unroll
    for (int i = 0; i < 32; i++)
        weights[i] = pack_halves(scores[2 * i], scores[2 * i + 1]);
}

INLINE void consume(places p, query (&mine)[2], float (&sums)[DIM / 2], int tiles, float scale) {
    float scores[64];
    unsigned weights[32];
    barrier_wait(p.full(0), 0);
    start_scores(p, scores, 0);
    await_products<0>();
    pin(scores);
    p.release(k_place(0));
    mine[0].weigh<0>(scores, 0, scale);
    mine[1].weigh<1>(scores, 0, scale);
    round_weights(weights, scores);
#pragma unroll 1
    for (int tile = 1; tile < tiles; tile++) {
        start_scores(p, scores, tile);
        start_values(p, sums, weights, tile - 1);
        await_products<1>();
        pin(scores);
        p.release(k_place(tile));
        mine[0].weigh<0>(scores, tile, scale);
        mine[1].weigh<1>(scores, tile, scale);
        await_products<0>();
        pin(sums);
        pin(weights);
        p.release(v_place(tile - 1));
#pragma unroll
        for (int i = 0; i < DIM / 2; i++)
            sums[i] *= mine[i / 2 % 2].kept;
        round_weights(weights, scores);
    }
    start_values(p, sums, weights, tiles - 1);
    await_products<0>();
    pin(sums);
}

extern "C" __global__ void __launch_bounds__(384, 1)
    attend(const tensor_map *maps, half_bits *o, int caches, int rows, int q_len, int kv_len, int dim, int causal) {
    extern __shared__ char memory[];
    places p = {(shared_address(memory) + 1023) & ~1023U};
    // Late queries see the most keys, so they start first, in bands of caches that L2 can hold.
    int2 place = place_of_tile<8>(blockIdx.x, caches, cdiv(rows, 128));
    int cache = place.y, first_row = (cdiv(rows, 128) - 1 - place.x) * 128;
    int latest = min(first_row % q_len + min(128, rows - first_row), q_len) - 1;
    int tiles = cdiv(causal ? latest + kv_len - q_len + 1 : kv_len, 128);
    if (threadIdx.x < 5) {
        barrier_init(p.full(threadIdx.x), 1);
        barrier_init(p.empty(threadIdx.x), 2);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    __syncthreads();

    if (__shfl_sync(~0U, threadIdx.x / 128, 0) == 2) {
        become_producer();
        if (threadIdx.x == 256)
            produce(p, maps, first_row, cache, tiles);
    } else {
        become_consumer();
        int row = first_row + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
        float sums[DIM / 2] = {};
        query mine[2];
#pragma unroll
        for (int i = 0; i < 2; i++)
            mine[i] = {causal ? (row + 8 * i) % q_len + kv_len - q_len + 1 : kv_len, -3e38F, 0, 0};
        consume(p, mine, sums, tiles, 1.44269504F * rsqrtf((float)dim));
#pragma unroll
        for (int i = 0; i < 2; i++) {
            float total = mine[i].total + __shfl_xor_sync(~0U, mine[i].total, 1);
            float share = 1 / (total + __shfl_xor_sync(~0U, total, 2));
            unsigned *to = (unsigned *)(o + ((size_t)cache * rows + row + 8 * i) * dim) + threadIdx.x % 4;
#pragma unroll
            for (int j = 0; j < DIM / 8; j++)
                if (row + 8 * i < rows && 8 * j < dim)
                    to[4 * j] = pack_halves(sums[4 * j + 2 * i] * share, sums[4 * j + 2 * i + 1] * share);
        }
    }
}

// A block of ROWS x COLS outputs of a b' on Hopper, in one pass. The SPLITS groups of a cluster each
// take a part of the terms, and add up their sums through each other's shared memory.
#define THREADS (2 * ROWS)
#include "warpgroup_tiles.inc"

struct block {
    int product, row, col;
    INLINE block(int m, int n) {
        int nth = blockIdx.x / SPLITS, down = cdiv(m, ROWS), across = cdiv(n, COLS);
        int2 place = place_of_tile<8>(nth % (down * across), down, across);
        product = nth / (down * across), row = place.y * ROWS, col = place.x * COLS;
    }
};

// A slice of 64 terms, in a ring of STAGES.
struct stage {
    shared_tile<ROWS> a;
    shared_tile<COLS> b;
    INLINE stage(int slice)
        : a{shared_address(aligned_memory()) + slice % STAGES * (a.BYTES + b.BYTES)}, b{a.address + a.BYTES} {}
};

// The products of LAG earlier slices may still run while the next is fetched.
template <class Left>
INLINE void sum_own_terms(sum_tile<COLS> &sums, const Left &a, const matrix_rows<COLS> &b, int k) {
    const int AHEAD = STAGES - 1 - LAG;
    int first = cdiv(k, 64) * my_split() / SPLITS, slices = cdiv(k, 64) * (my_split() + 1) / SPLITS - first;
    auto fetch = [&](int slice) {
        if (slice < slices) {
            b.fill(stage(slice).b, 64 * (first + slice));
            a.fill(stage(slice).a, 64 * (first + slice));
        }
        end_copies();
    };
    for (int slice = 0; slice < AHEAD; slice++)
        fetch(slice);
    for (int slice = 0; slice < slices; slice++) {
        stage now(slice);
        await_tiles<AHEAD - 1>();
        begin_products();
        EACH(step, 4)
            multiply<true, true>(sums.values, now.a.rows(sums.first_row(), step), now.b.rows(0, step), true);
        end_products();
        fetch(slice + AHEAD);
        await_products<LAG>();
    }
    await_products<0>();
    pin(sums.values);
}

// The sums take the place of the ring. Each group then finishes every SPLITS-th run of them.
INLINE void join_and_store(sum_tile<COLS> &sums, block at, const half_bits *bias, half_bits *c, int m, int n) {
    static_assert(sizeof(float[ROWS][COLS + 8]) <= STAGES * 128 * (ROWS + COLS), "too few STAGES");
    auto *staged = (float(*)[COLS + 8])aligned_memory();
    __syncthreads();
    sums.store(staged);
    meet_splits();

    const int ACROSS = COLS / 4, DOWN = THREADS / ACROSS;
    int col = threadIdx.x % ACROSS * 4, count = n - at.col - col;
    int rows = threadIdx.x < DOWN * ACROSS ? min(ROWS, m - at.row) : 0;
    float added[4] = {};
    EACH(i, 4)
        if (bias && i < count)
            added[i] = from_half(bias[at.col + col + i]);
#pragma unroll 4
    for (int row = my_split() * DOWN + threadIdx.x / ACROSS; row < rows; row += SPLITS * DOWN) {
        float4 total = {added[0], added[1], added[2], added[3]};
        EACH(split, SPLITS) {
            float4 part = of_split<float4>(split, &staged[row][col]);
            total = {total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
        }
        half_bits *to = c + ((size_t)at.product * m + at.row + row) * n + at.col;
        if (n % 4 == 0 && count > 0) {
            *(uint2 *)(to + col) = {pack_halves(total.x, total.y), pack_halves(total.z, total.w)};
        } else {
            store_pair(to, col, n - at.col, total.x, total.y);
            store_pair(to, col + 2, n - at.col, total.z, total.w);
        }
    }
    if (SPLITS > 1)
        meet_cluster(); // no group may end while another reads its sums
}

// A product of half matrices on Hopper. Each group stays on its multiprocessor and makes tiles of
// 128 x WIDTH: one thread keeps a ring of STAGES slices filled, and two warpgroups multiply. The
// CLUSTER groups of a cluster lie above one another and share the loads of b. The kernel defines
// A_ALONG_K and B_ALONG_K. `bias` may be null.
#include "hopper.inc"
#include "padding.inc"

const int BOX = 64 * 128, SLICE = (2 + WIDTH / 64) * BOX, STAGES = 192 * 1024 / SLICE;
const int STRIP = 16 * 128; // a warp's outputs on their way out; each warp has two

INLINE void prepare_operand(const half_bits *given, half_bits *padded, tensor_map *map, int group,
                            int rows, int cols, int batch) {
    if (blockIdx.x == group && threadIdx.x < 32)
        make_map(map, in_pieces(given, padded, cols), cols, rows, batch, pitch_of(cols),
                 (size_t)rows * pitch_of(cols), 64);
    pad_rows(given, padded, (size_t)batch * rows, cols);
}

extern "C" __global__ void prepare(const half_bits *a, const half_bits *b, half_bits *c, half_bits *padded_a,
                                   half_bits *padded_b, tensor_map *maps, int m, int n, int k, int batch) {
    prepare_operand(a, padded_a, maps, 0, A_ALONG_K ? m : k, A_ALONG_K ? k : m, batch);
    prepare_operand(b, padded_b, maps + 1, 1, B_ALONG_K ? n : k, B_ALONG_K ? k : n, batch);
    if (blockIdx.x == 2 && threadIdx.x < 32 && n % 8 == 0)
        make_map(maps + 2, c, n, m, batch, n, (size_t)m * n, 16);
}

struct ring {
    unsigned slices, barriers;
    int stage, parity;
    INLINE unsigned slice() const { return slices + stage * SLICE; }
    INLINE unsigned full() const { return barriers + 16 * stage; }
    INLINE unsigned empty() const { return full() + 8; }
    INLINE void advance() {
        if (++stage == STAGES)
            stage = 0, parity ^= 1;
    }
};

// The tiles of this group, one after another.
struct walk {
    int down, across, count, tile, row, col, product;
    INLINE walk(int m, int n, int batch)
        : down(cdiv(m, 128 * CLUSTER)), across(cdiv(n, WIDTH)), count(batch * down * across),
          tile(blockIdx.x / CLUSTER) {}
    INLINE bool next() {
        int2 place = place_of_tile<16 / CLUSTER>(tile % (down * across), down, across);
        product = tile / (down * across);
        row = (place.y * CLUSTER + blockIdx.x % CLUSTER) * 128;
        col = place.x * WIDTH;
        tile += gridDim.x / CLUSTER;
        return product * down * across < count;
    }
};

template <bool ALONG_K, int GROUPS>
INLINE void fetch(unsigned to, const tensor_map *map, int line, int depth, int product, unsigned barrier) {
    load_box<GROUPS>(to, map, ALONG_K ? depth : line, ALONG_K ? line : depth, product, barrier);
}

INLINE void produce(ring r, walk w, const tensor_map *maps, int k) {
    acquire_map(maps);
    acquire_map(maps + 1);
    while (w.next()) {
        for (int depth = 0; depth < k; depth += 64, r.advance()) {
            barrier_wait(r.empty(), r.parity ^ 1);
            barrier_expect(r.full(), SLICE);
            for (int i = 0; i < 2; i++)
                fetch<A_ALONG_K, 1>(r.slice() + i * BOX, maps, w.row + 64 * i, depth, w.product, r.full());
            for (int i = blockIdx.x % CLUSTER; i < WIDTH / 64; i += CLUSTER)
                fetch<B_ALONG_K, CLUSTER>(r.slice() + (2 + i) * BOX, maps + 1, w.col + 64 * i, depth,
                                          w.product, r.full());
        }
    }
}

// Each warp hands its 16 rows to the copy engine, 64 columns at a time.
INLINE void store_strips(const float (&sums)[WIDTH / 2], unsigned strips, int &turn, const tensor_map *map,
                         int row, int col, int product) {
    int lane = threadIdx.x % 32;
#pragma unroll
    for (int part = 0; part < WIDTH / 64; part++, turn ^= 1) {
        unsigned strip = strips + turn * STRIP;
        if (lane == 0)
            asm volatile("cp.async.bulk.wait_group.read 1;" ::: "memory");
        __syncwarp();
        EACH(i, 4) store_squares(strip + lane % 16 * 128 + ((2 * i + lane / 16) ^ lane % 8) * 16, sums + 32 * part + 8 * i);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        __syncwarp();
        if (lane == 0)
            store_box(strip, map, col + 64 * part, row, product);
    }
}

INLINE void consume(ring r, walk w, const tensor_map *maps, const half_bits *bias, half_bits *c, int m,
                    int n, int k) {
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, turn = 0;
    float sums[WIDTH / 2] = {};
    if (lane == 0 && n % 8 == 0)
        acquire_map(maps + 2);
    while (w.next()) {
        unsigned in_use = 0;
        for (int depth = 0; depth < k; depth += 64, r.advance()) {
            barrier_wait(r.full(), r.parity);
            begin_products();
#pragma unroll
            for (int step = 0; step < 4; step++)
                multiply<A_ALONG_K, B_ALONG_K>(sums, operand<A_ALONG_K, BOX>(r.slice() + warp / 4 * BOX, step),
                                               operand<B_ALONG_K, BOX>(r.slice() + 2 * BOX, step), depth || step);
            end_products();
            await_products<1>();
            if (depth)
                release_in_cluster<CLUSTER>(in_use);
            in_use = r.empty();
        }
        await_products<0>();
        pin(sums);
        release_in_cluster<CLUSTER>(in_use);

        int row = w.row + 16 * warp, col = w.col + lane % 4 * 2;
        if (bias) {
#pragma unroll
            for (int i = 0; i < WIDTH / 2; i++)
                sums[i] += from_half(__ldg(bias + min(col + i / 4 * 8 + i % 2, n - 1)));
        }
        if (n % 8 == 0) {
            store_strips(sums, r.slices + STAGES * SLICE + 2 * warp * STRIP, turn, maps + 2, row, w.col, w.product);
            continue;
        }
        row += lane / 4;
#pragma unroll
        for (int i = 0; i < WIDTH / 4; i++)
            if (row + i % 2 * 8 < m)
                store_pair(c + ((size_t)w.product * m + row + i % 2 * 8) * n, col + i / 2 * 8, n, sums[2 * i],
                           sums[2 * i + 1]);
    }
    if (lane == 0)
        asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

extern "C" __global__ void __launch_bounds__(384, 1) __cluster_dims__(CLUSTER, 1, 1)
    gemm(const tensor_map *maps, const half_bits *bias, half_bits *c, int m, int n, int k, int batch) {
    extern __shared__ char memory[];
    ring r = {(shared_address(memory) + 1023) & ~1023U};
    r.barriers = r.slices + STAGES * SLICE + 16 * STRIP;
    if (threadIdx.x < STAGES) {
        barrier_init(r.barriers + 16 * threadIdx.x, 1);
        barrier_init(r.barriers + 16 * threadIdx.x + 8, 2 * CLUSTER);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    meet_cluster();
    // No group may end while another can still arrive at its barriers.
    if (__shfl_sync(~0U, threadIdx.x / 128, 0) == 2) {
        become_producer();
        if (threadIdx.x == 256)
            produce(r, walk(m, n, batch), maps, k);
        meet_cluster();
    } else {
        become_consumer();
        consume(r, walk(m, n, batch), maps, bias, c, m, n, k);
        meet_cluster();
    }
}

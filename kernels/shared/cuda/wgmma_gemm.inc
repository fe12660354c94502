// A product of half matrices on Hopper. Each group stays on its multiprocessor and makes blocks of
// 128 x WIDTH: one thread keeps a ring of slices of 64 terms filled, and two warpgroups multiply. The
// CLUSTER groups of a cluster lie above one another and share the loads of b. The kernel defines
// A_ALONG_K, B_ALONG_K, BIASED and WHOLE_PIECES (of the output's rows), and gives a problem with:
//   a, b                               its tensor maps
//   down(), products(), n, slices()    its sizes, in blocks, matrices, columns and slices
//   copier_for(block)                  whose fetch_next(slice, barrier) starts the copies of a slice
//   row_of(block, r)                   where a block's row starts in the output, or null
//   bias                               if BIASED
#include "hopper.inc"
#include "handover.inc"
#include "outgoing_rows.inc"

const int BOX = 64 * 128, PARTS = (WIDTH + 63) / 64;
const int SLICE = 2 * BOX + (B_ALONG_K ? 128 * WIDTH : PARTS * BOX), STAGES = 208 * 1024 / SLICE;
typedef handover<STAGES> ring;

struct slice {
    unsigned a, b;
    INLINE explicit slice(const ring &r) : a(shared_address(aligned_memory()) + r.stage * SLICE), b(a + 2 * BOX) {}
};
INLINE int my_rank() { return blockIdx.x % CLUSTER; }

struct block {
    int product, down, col;
};

// The blocks of this group, one after another.
struct walk {
    int rows, cols, count, nth = blockIdx.x / CLUSTER;

    template <class Problem>
    INLINE explicit walk(const Problem &p) : rows(cdiv(p.down(), CLUSTER)), cols(cdiv(p.n, WIDTH)), count(p.products() * rows * cols) {}
    INLINE bool goes_on() const { return nth < count; }
    INLINE void advance() { nth += gridDim.x / CLUSTER; }
    INLINE block now() const {
        int2 place = place_of_tile<16 / CLUSTER>(nth % (rows * cols), rows, cols);
        return {nth / (rows * cols), place.y * CLUSTER + my_rank(), place.x * WIDTH};
    }
};

template <class Problem> INLINE void produce(ring r, const Problem &p) {
    for (walk w(p); w.goes_on(); w.advance()) {
        auto copier = p.copier_for(w.now());
        for (int nth = 0; nth < p.slices(); nth++, r.advance()) {
            r.await_room();
            barrier_expect(r.full(), SLICE);
            copier.fetch_next(slice(r), r.full());
        }
    }
}

// A block's bias, of which each lane has two columns in every 64. It is read while the block is summed.
struct bias_row {
    half_bits values[PARTS][2];

    INLINE void fetch(const half_bits *bias, int col, int n) {
        EACH(part, PARTS) EACH(i, 2) values[part][i] = __ldg(bias + min(col + 64 * part + threadIdx.x % 32 * 2 + i, n - 1));
    }
    INLINE void add_to(float (&sums)[WIDTH / 2]) const {
        EACH(j, WIDTH / 8) {
            unsigned both = __shfl_sync(~0U, values[j / 8][0] | values[j / 8][1] << 16, j % 8 * 4 + threadIdx.x % 4);
            EACH(i, 4) sums[4 * j + i] += from_half(both >> i % 2 * 16);
        }
    }
};

// A finished block waits in registers, and leaves while the next is multiplied.
template <class Problem> INLINE void consume(ring r, const Problem &p, int warpgroup) {
    float sums[WIDTH / 2];
    outgoing_rows<WIDTH, WHOLE_PIECES> finished;
    char *strips = aligned_memory() + STAGES * SLICE;
    bool has_finished = false;
    for (walk w(p); w.goes_on(); w.advance(), has_finished = true) {
        bias_row bias;
        unsigned in_use = 0;
#pragma unroll 1
        for (int nth = 0; nth < p.slices(); nth++, r.advance()) {
            slice now(r);
            r.await_data();
            begin_products();
            EACH(step, 4)
                multiply<A_ALONG_K, B_ALONG_K>(sums, operand<A_ALONG_K, BOX>(now.a + warpgroup * BOX, step),
                                               operand<B_ALONG_K, BOX>(now.b, step), nth || step);
            end_products();
            await_products<1>();
            if (nth)
                release_in_cluster<CLUSTER>(in_use);
            in_use = r.empty();
            if (has_finished && nth < PARTS)
                EACH(part, PARTS)
                    if (part == nth || (part > nth && nth + 1 == p.slices()))
                        finished.store_part(part, strips);
            if (nth + 1 == min(PARTS, p.slices())) {
                block at = w.now();
                finished.aim(p.n - at.col, [&](int row) {
                    half_bits *start = p.row_of(at, row);
                    return start ? start + at.col : nullptr;
                });
                if (BIASED)
                    bias.fetch(p.bias, at.col, p.n);
            }
        }
        await_products<0>();
        pin(sums);
        release_in_cluster<CLUSTER>(in_use);
        if (BIASED)
            bias.add_to(sums);
        finished.take(sums);
    }
    if (has_finished)
        finished.store(strips);
}

#define PERSISTENT extern "C" __global__ void __launch_bounds__(384, 1) __cluster_dims__(CLUSTER, 1, 1)

template <class Problem> INLINE void multiply_blocks(const Problem &p) {
    ring r(shared_address(aligned_memory()) + STAGES * SLICE + 8 * STRIP);
    if (threadIdx.x == 256) {
        prefetch_map(p.a);
        prefetch_map(p.b);
        r.init(1, 2 * CLUSTER);
    }
    __syncthreads();
    if (CLUSTER > 1)
        meet_cluster_loosely();
    int warpgroup = own_warpgroup();
    if (warpgroup == 2) {
        become_producer();
        if (threadIdx.x == 256)
            produce(r, p);
    } else {
        become_consumer();
        consume(r, p, warpgroup);
    }
    if (CLUSTER > 1)
        meet_cluster_loosely(); // no group may end while another can still arrive at its barriers
}

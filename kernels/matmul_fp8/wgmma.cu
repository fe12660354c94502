/* tlbench
op: matmul_fp8
dtype: [f16, bf16]
precision: [fp8_sum, truncating]
entry: multiply_tiles
args:
  - tensor_map(a, box=[128, ROWS / CLUSTER, 1], dims=[k, m, 1], swizzle=128, l2=128)
  - tensor_map(b, box=[128, COLS, 1], dims=[k, n, 1], swizzle=128, l2=256)
  - struct(struct(a_scales, group_m, across, runs), struct(b_scales, group_n, across, runs), c, m, n, k)
groups: CLUSTER * min(cdiv(m, ROWS) * cdiv(n, COLS * CLUSTER), compute_units / CLUSTER)
local: 384
shared: STAGES * (132 * ROWS + 128 * COLS) + 20 * 1024
define:
  BLOCKED: group_k < k
  # The highest tiles that take no longer than lower ones would, wave by wave.
  ROWS: "m <= 64 ? 64 : m > 128 && 2 * high_waves <= low_waves ? 256 : 128"
  COLS: "ROWS < 256 && 2 * cdiv(m, 128) * cdiv(n, 128) <= compute_units ? 64 : 128"
  CLUSTER: "m > 64 ? 2 : 1"
  STAGES: min(207 * 1024 / (132 * ROWS + 128 * COLS), 12)
let:
  high_waves: cdiv(cdiv(m, 256) * cdiv(n, 128), compute_units)
  low_waves: cdiv(cdiv(m, 128) * cdiv(n, 128), compute_units)
  across: cdiv(k, group_k)
  runs: cdiv(group_k, 128)
require:
  - cuda_arch == 90 && cuda_version >= 12030 && k % 16 == 0 && n % 8 == 0
  - group_k >= k || group_k % 128 == 0 && group_n % 128 == 0
align: 16
*/
// Hopper's tensor cores on fp8. They keep only about 14 bits of a sum, so each slice of 128 terms starts
// from 0, and is then scaled and added in f32. One thread keeps a ring of slices filled, two warps fetch
// their scales, and up to two warpgroups multiply. The groups of a cluster share the loads of a.
#include "../shared/cuda/hopper.inc"
#include "../shared/cuda/handover.inc"
#include "scaled.inc"

const int MULTIPLIERS = ROWS == 64 ? 1 : 2, STRIPS = ROWS / 64 / MULTIPLIERS; // of 64 rows, in each warpgroup
const int SLICE = 128 * (ROWS + COLS), SCALERS = BLOCKED ? 64 : 0;

#define DEFINE_FP8_PRODUCT(n, count, o0, o1, o2) \
    INLINE void multiply_bytes(float (&d)[count], u64 a, u64 b, bool adds) { \
        asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %" #o2 ", 0;\n" \
                     "wgmma.mma_async.sync.aligned.m64n" #n "k32.f32.e4m3.e4m3 {" NAMES_##count "}, " \
                     "%" #o0 ", %" #o1 ", p, 1, 1;\n}" : SUMS_##count(0) : "l"(a), "l"(b), "r"((int)adds)); \
    }
DEFINE_FP8_PRODUCT(64, 32, 32, 33, 34)
DEFINE_FP8_PRODUCT(128, 64, 64, 65, 66)

struct product {
    scales a_scales, b_scales;
    half_bits *c;
    int m, n, k;
};

// A warp's outputs on their way out. The spare columns spread the banks.
typedef half_bits outputs[16][64 + 8];

struct workplace {
    unsigned slices;
    float (*factors)[ROWS];
    outputs *staged;
    handover<STAGES> ring;
    int warpgroup = own_warpgroup();

    INLINE explicit workplace(char *memory)
        : slices(shared_address(memory)), factors((float(*)[ROWS])(memory + STAGES * SLICE)),
          staged((outputs *)(factors + STAGES)), ring(shared_address(staged + 8)) {}
    INLINE unsigned a(int row) const { return slices + ring.stage * SLICE + 128 * row; }
    INLINE unsigned b() const { return a(ROWS); }
};

// The tiles of this group, one after another.
struct walk {
    int down, across, tile, row, col;
    INLINE explicit walk(const product &p) : down(cdiv(p.m, ROWS)), across(cdiv(p.n, COLS * CLUSTER)), tile(blockIdx.x / CLUSTER) {}
    INLINE bool next() {
        if (tile >= down * across)
            return false;
        int2 place = place_of_tile<2048 / ROWS>(tile, down, across);
        row = place.y * ROWS, col = (place.x * CLUSTER + blockIdx.x % CLUSTER) * COLS;
        tile += gridDim.x / CLUSTER;
        return true;
    }
};

INLINE void fetch_slices(workplace at, const product &p, const tensor_map *a, const tensor_map *b) {
    int own_row = blockIdx.x % CLUSTER * (ROWS / CLUSTER);
    for (walk w(p); w.next();)
        for (int depth = 0; depth < p.k; depth += 128, at.ring.advance()) {
            at.ring.await_room();
            barrier_expect(at.ring.full(), SLICE);
            load_box(at.b(), b, depth, w.col, 0, at.ring.full());
            load_box<CLUSTER>(at.a(own_row), a, depth, w.row + own_row, 0, at.ring.full());
        }
}

// A tile's columns have one scale, so each row of a slice has one factor.
INLINE void fetch_factors(workplace at, const product &p) {
    for (walk w(p); w.next();)
        for (int run = 0; 128 * run < p.k; run++, at.ring.advance()) {
            float of_b = p.b_scales.of(min(w.col, p.n - 1), run), of_a[ROWS / 64];
            EACH(i, ROWS / 64) of_a[i] = p.a_scales.of(min(w.row + 64 * i + (int)threadIdx.x % 64, p.m - 1), run);
            at.ring.await_room();
            EACH(i, ROWS / 64) at.factors[at.ring.stage][64 * i + threadIdx.x % 64] = of_a[i] * of_b;
            barrier_arrive(at.ring.full());
        }
}

INLINE int warp_row(int strip) { return 64 * (threadIdx.x / 128 * STRIPS + strip) + threadIdx.x % 128 / 32 * 16; }
INLINE int own_row(int strip, int r) { return warp_row(strip) + threadIdx.x % 32 / 4 + 8 * r; }

INLINE void add_slice(float (&sums)[STRIPS][COLS / 2], workplace &at) {
    at.ring.await_data();
    EACH(strip, STRIPS) {
        float plain[COLS / 2], factors[2];
        EACH(r, 2) factors[r] = BLOCKED ? at.factors[at.ring.stage][own_row(strip, r)] : 1;
        box_operand a(at.a(64 * (at.warpgroup * STRIPS + strip))), b(at.b());
        begin_products();
        EACH(step, 4) multiply_bytes(plain, a.terms(step), b.terms(step), step > 0);
        end_products();
        await_products<0>();
        pin(plain);
        if (strip == STRIPS - 1) {
            __syncwarp();
            release_in_cluster<CLUSTER, 32>(at.ring.empty());
        }
        EACH(i, COLS / 2) sums[strip][i] += factors[i / 2 % 2] * plain[i];
        pin(sums[strip]);
    }
    at.ring.advance();
}

INLINE void scale_sums(float (&sums)[STRIPS][COLS / 2], const product &p, const walk &w) {
    float of_a[STRIPS][2];
    EACH(strip, STRIPS) EACH(r, 2) of_a[strip][r] = p.a_scales.of(min(w.row + own_row(strip, r), p.m - 1));
    float of_b[COLS / 32]; // each lane fetches some for all
    EACH(i, COLS / 32) of_b[i] = p.b_scales.of(min(w.col + 32 * i + (int)threadIdx.x % 32, p.n - 1));
    EACH(j, COLS / 8) EACH(c, 2) {
        float factor = __shfl_sync(~0U, of_b[j / 4], j % 4 * 8 + threadIdx.x % 4 * 2 + c);
        EACH(strip, STRIPS) EACH(r, 2) sums[strip][4 * j + 2 * r + c] *= of_a[strip][r] * factor;
    }
}

// A warp's 16 x 64 sums pass through shared memory, and so leave as whole lines.
INLINE void store_sums(const float *sums, outputs &staged, const product &p, int first_row, int first_col) {
    int lane = threadIdx.x % 32;
    __syncwarp();
    EACH(i, 4) store_squares(shared_address(&staged[lane % 16][16 * i + lane / 16 * 8]), sums + 8 * i);
    __syncwarp();
    EACH(i, 4) {
        int row = 4 * i + lane / 8, col = lane % 8 * 8;
        if (first_row + row < p.m && first_col + col < p.n)
            *(uint4 *)(p.c + (size_t)(first_row + row) * p.n + first_col + col) = *(uint4 *)&staged[row][col];
    }
}

INLINE void make_tiles(workplace at, const product &p) {
    for (walk w(p); w.next();) {
        float sums[STRIPS][COLS / 2] = {};
#pragma unroll 1
        for (int depth = 0; depth < p.k; depth += 128)
            add_slice(sums, at);
        if (!BLOCKED)
            scale_sums(sums, p, w);
        EACH(strip, STRIPS) EACH(part, COLS / 64)
            store_sums(sums[strip] + 32 * part, at.staged[threadIdx.x / 32], p, w.row + warp_row(strip), w.col + 64 * part);
    }
}

extern "C" __global__ void __launch_bounds__(384, 1) __cluster_dims__(CLUSTER, 1, 1)
    multiply_tiles(const __grid_constant__ tensor_map a, const __grid_constant__ tensor_map b, product p) {
    workplace at(aligned_memory());
    if (threadIdx.x == 0)
        at.ring.init(1 + SCALERS, 4 * MULTIPLIERS * CLUSTER);
    meet_cluster();
    // No group may end while another can still arrive at its barriers.
    if (at.warpgroup == 2) {
        become_producer();
        if (threadIdx.x == 256)
            fetch_slices(at, p, &a, &b);
        if (threadIdx.x >= 384 - SCALERS)
            fetch_factors(at, p);
        meet_cluster();
    } else {
        become_consumer();
        if (at.warpgroup < MULTIPLIERS)
            make_tiles(at, p);
        meet_cluster();
    }
}

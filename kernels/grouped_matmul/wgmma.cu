/* tlbench
op: grouped_matmul
dtype: [f16, bf16]
entry: multiply_groups
args:
  - tensor_map(x, box=[64, 32, 1], dims=[k, m, 1], swizzle=128, l2=128)
  - tensor_map(w, box=[64, 128, 1], swizzle=128, l2=256)
  - offsets, y, n, k, experts
groups: CLUSTER * min((m / TOKENS + min(experts, m)) * cdiv(n, 128 * CLUSTER), compute_units / CLUSTER)
local: 384
shared: STAGES * 128 * (128 + TOKENS) + 20 * 1024
define:
  TOKENS: "m <= 8 * experts || m <= 64 ? 64 : 256"
  CLUSTER: "TOKENS > 64 && n > 128 ? 2 : 1"
  STAGES: 1536 / (128 + TOKENS)
require:
  - cuda_arch == 90 && cuda_version >= 12030 && n % 8 == 0 && k % 8 == 0
  - k <= 65536 # matrix units truncate, which shows in longer sums
align: 16
*/
// The transposed product w x' on Hopper's tensor cores, because their tiles have a fixed height but
// any width: a tile has 128 rows of an expert's weights, and only as many tokens as there are. One thread
// keeps a ring of slices filled, and two warpgroups multiply. The groups of a cluster have different
// weights, and share the loads of the tokens.
#include "../shared/cuda/hopper.inc"
#include "../shared/cuda/handover.inc"

const int STEP = 32; // by which the widths of tiles differ
const int WEIGHT_BYTES = 128 * 128, STEP_BYTES = STEP * 128, SLICE = WEIGHT_BYTES + TOKENS * 128;

// A step's outputs on their way out. The spare columns spread the banks.
typedef half_bits strip[STEP][64 + 8];

struct workplace {
    unsigned slices;
    strip *strips; // two for each warpgroup
    handover<STAGES> ring;
    int warpgroup = own_warpgroup();

    INLINE explicit workplace(char *memory)
        : slices(shared_address(memory)), strips((strip *)(memory + STAGES * SLICE)), ring(shared_address(strips + 4)) {}
    INLINE unsigned weights() const { return slices + ring.stage * SLICE; }
    INLINE unsigned tokens() const { return weights() + WEIGHT_BYTES; }
};

// The tiles of this group, expert by expert. An expert's tokens are cut into blocks of like sizes.
struct walk {
    const int *offsets;
    int experts, across, expert = -1, tile, tiles = 0, steps, blocks;
    int first_token, tokens, col;

    INLINE walk(const int *offsets, int experts, int n)
        : offsets(offsets), experts(experts), across(cdiv(n, 128 * CLUSTER)),
          tile((int)(blockIdx.x / CLUSTER) - (int)(gridDim.x / CLUSTER)) {}
    INLINE bool next() {
        for (tile += gridDim.x / CLUSTER; tile >= tiles; tiles = blocks * across) {
            tile -= tiles;
            if (++expert == experts)
                return false;
            steps = cdiv(__ldg(offsets + expert + 1) - __ldg(offsets + expert), STEP);
            blocks = cdiv(steps, TOKENS / STEP);
        }
        int2 place = place_of_tile<8>(tile, blocks, across);
        int least = steps / blocks, longer = steps % blocks;
        first_token = __ldg(offsets + expert) + STEP * (place.y * least + min(place.y, longer));
        tokens = min(STEP * (least + (place.y < longer)), __ldg(offsets + expert + 1) - first_token);
        col = (place.x * CLUSTER + blockIdx.x % CLUSTER) * 128;
        return true;
    }
};

// Rows of the next expert may come along. They are multiplied, but not stored.
INLINE void fetch_all(workplace at, walk w, const tensor_map *x, const tensor_map *weights, int k) {
    while (w.next()) {
        int steps = cdiv(w.tokens, STEP);
        for (int depth = 0; depth < k; depth += 64, at.ring.advance()) {
            at.ring.await_room();
            barrier_expect(at.ring.full(), WEIGHT_BYTES + steps * STEP_BYTES);
            load_box(at.weights(), weights, depth, w.col, w.expert, at.ring.full());
            for (int i = blockIdx.x % CLUSTER; i < steps; i += CLUSTER)
                load_box<CLUSTER>(at.tokens() + i * STEP_BYTES, x, depth, w.first_token + STEP * i, 0, at.ring.full());
        }
    }
}

template <int COUNT> INLINE void sum_terms(float (&sums)[COUNT], workplace &at, int k) {
    unsigned in_use = 0, own_rows = at.warpgroup * WEIGHT_BYTES / 2;
    for (int depth = 0; depth < k; depth += 64, at.ring.advance()) {
        at.ring.await_data();
        box_operand weights(at.weights() + own_rows), tokens(at.tokens());
        begin_products();
        EACH(step, 4) multiply<true, true>(sums, weights.terms(step), tokens.terms(step), depth || step);
        end_products();
        await_products<1>();
        if (depth)
            release_in_cluster<CLUSTER>(in_use);
        in_use = at.ring.empty();
    }
    await_products<0>();
    pin(sums);
    release_in_cluster<CLUSTER>(in_use);
}

// Each warp turns its 16 rows of a step's sums into columns of a strip.
INLINE void transpose_step(const float *sums, strip &to) {
    int lane = threadIdx.x % 32, col = threadIdx.x % 128 / 32 * 16 + lane / 8 % 2 * 8;
    EACH(half, 2) store_squares<true>(shared_address(&to[16 * half + lane / 16 * 8 + lane % 8][col]), sums + 8 * half);
}

// Takes the narrowest tile that holds the tokens. `turn` says which of its strips a warpgroup uses next.
template <int WIDTH> INLINE void make_tile(workplace &at, const walk &w, int &turn, half_bits *y, int n, int k) {
    if constexpr (WIDTH > STEP)
        if (w.tokens <= WIDTH - STEP)
            return make_tile<WIDTH - STEP>(at, w, turn, y, n, k);
    float sums[WIDTH / 2] = {};
    sum_terms(sums, at, k);
    int piece = threadIdx.x % 8 * 8, col = w.col + 64 * at.warpgroup + piece;
    EACH(step, WIDTH / STEP) {
        strip &staged = at.strips[2 * at.warpgroup + (turn ^= 1)];
        transpose_step(sums + STEP / 2 * step, staged);
        asm volatile("bar.sync %0, 128;" ::"r"(1 + at.warpgroup) : "memory");
        EACH(half, 2) {
            int row = 16 * half + threadIdx.x % 128 / 8, token = STEP * step + row;
            if (token < w.tokens && col < n)
                *(uint4 *)(y + (size_t)(w.first_token + token) * n + col) = *(uint4 *)&staged[row][piece];
        }
    }
}

extern "C" __global__ void __launch_bounds__(384, 1) __cluster_dims__(CLUSTER, 1, 1)
    multiply_groups(const __grid_constant__ tensor_map x, const __grid_constant__ tensor_map weights, const int *offsets,
                    half_bits *y, int n, int k, int experts) {
    workplace at(aligned_memory());
    if (threadIdx.x == 0)
        at.ring.init(1, 2 * CLUSTER);
    for (int expert = threadIdx.x; expert <= experts; expert += 384) // so that no walk waits for memory
        prefetch(offsets + expert);
    meet_cluster();
    // No group may end while another can still arrive at its barriers.
    if (at.warpgroup == 2) {
        become_producer();
        if (threadIdx.x == 256)
            fetch_all(at, walk(offsets, experts, n), &x, &weights, k);
        meet_cluster();
    } else {
        become_consumer();
        int turn = 0;
        for (walk w(offsets, experts, n); w.next();)
            make_tile<TOKENS>(at, w, turn, y, n, k);
        meet_cluster();
    }
}

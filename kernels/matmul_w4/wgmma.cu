/* tlbench
op: matmul_w4
dtype: [f16, bf16]
entry: multiply_codes
args:
  - tensor_map(w, box=[32, rows, 1], dims=[k / 8, n, 1], swizzle=128)
  - tensor_map(x, box=[64, TOKENS, 1], dims=[k, m, 1], swizzle=128)
  - struct(scales, zero_points, y, m, n, k, rows, cdiv(k, group), zero_offset)
groups: SPLITS * cdiv(n, rows), cdiv(m, TOKENS)
local: 640
shared: STAGES * (8192 * STRIPS + 512 * TOKENS) + 2048
define:
  TOKENS: "m <= 16 ? 16 : 32"
  SPLITS: max(1, min(min(wanted, 4), k / 1024))
  STRIPS: pow2(cdiv(rows, 64))
  STAGES: "STRIPS == 4 ? 4 : TOKENS == 16 || STRIPS == 1 ? 8 : 6"
  RUNS_A_GROUP: "group < k ? group / 128 : 1 << 24"
let:
  down: cdiv(m, TOKENS)
  # Clusters of over two groups cannot use an eighth of the multiprocessors.
  strips: down * cdiv(n, 64)
  wanted: max(compute_units * 7 / 8 / strips, min(compute_units / strips, 2))
  at_once: "(SPLITS > 2 ? compute_units * 7 / 8 : compute_units) / SPLITS"
  # The fewest rows of w for a group that need no more waves than the most.
  waves: cdiv(down * cdiv(n, 256), at_once)
  rows: min(8 * cdiv(n, 8 * max(waves * at_once / down, 1)), 256)
require:
  - cuda_arch == 90 && cuda_version >= 12030 && m < 1 << 20 && k % 128 == 0 && (group % 128 == 0 || group >= k)
  - symmetric <= 1 # the stored zero points serve then too
align: 16
*/
// The transposed product w x' on Hopper's tensor cores, for batches of tokens. The copy engine keeps a ring of
// slices filled, and two warps put the terms of x into the order in which codes are unpacked. Four warpgroups
// unpack and multiply: STRIPS of 64 rows lie above one another, and their TEAMS take turns along k. Each
// run of 128 terms is summed from 0, and then scaled in f32. The groups of a cluster split k.
#define THREADS 640
#include "../shared/cuda/warpgroup_tiles.inc"
#include "../shared/cuda/handover.inc"
#include "pairs.inc"

const int TERMS = 256, TEAMS = 4 / STRIPS, SORTERS = 64;
typedef shared_tile<64> code_tile;
typedef shared_tile<TOKENS> token_tile;
const int CODE_BYTES = STRIPS * code_tile::BYTES, TOKEN_BYTES = TERMS / 64 * token_tile::BYTES;
static_assert(STAGES % TEAMS == 0, "a place must always serve the same team");

struct problem {
    const half_bits *scales;
    const unsigned *zero_points;
    half_bits *y;
    int m, n, k, rows, groups, zero_offset;

    INLINE int first_row() const { return blockIdx.x / SPLITS * rows; }
    INLINE int first_token() const { return blockIdx.y * TOKENS; }
    INLINE int first_slice(int split = my_split()) const { return cdiv(k, TERMS) * split / SPLITS; }
    INLINE int end_slice() const { return first_slice(my_split() + 1); }
};

// A place is `fetched` first, and then `sorted`.
struct ring {
    handover<STAGES> fetched{shared_address(aligned_memory()) + STAGES * (CODE_BYTES + TOKEN_BYTES)};
    handover<STAGES> sorted{fetched.barriers + fetched.BYTES};

    INLINE char *token_bytes() const { return aligned_memory() + STAGES * CODE_BYTES + fetched.stage * TOKEN_BYTES; }
    INLINE token_tile tokens() const { return {shared_address(token_bytes())}; }
    INLINE code_tile codes() const { return {shared_address(aligned_memory()) + fetched.stage * CODE_BYTES}; }
    INLINE void advance(int count = 1) {
        for (int i = 0; i < count; i++)
            fetched.advance(), sorted.advance();
    }
};

INLINE void fetch_slices(ring r, const problem &p, const tensor_map &w, const tensor_map &x) {
    for (int slice = p.first_slice(); slice < p.end_slice(); slice++, r.advance()) {
        r.fetched.await_room();
        barrier_expect(r.fetched.full(), p.rows * TERMS / 2 + TOKEN_BYTES);
        load_box(r.codes().address, &w, TERMS / 8 * slice, p.first_row(), 0, r.fetched.full());
        EACH(i, TERMS / 64) load_box(r.tokens().next(i).address, &x, TERMS * slice + 64 * i, p.first_token(), 0, r.fetched.full());
    }
}

// A thread takes 32 terms of a token, and gives piece i the terms i and i + 4 of each piece.
INLINE void sort_terms(ring r, const problem &p) {
    for (int slice = p.first_slice(); slice < p.end_slice(); slice++, r.advance()) {
        r.fetched.await_data();
        EACH(turn, TOKENS * TERMS / 32 / SORTERS) {
            int nth = turn * SORTERS + threadIdx.x % SORTERS, token = nth % TOKENS, first = nth / TOKENS * 4;
            auto piece = [&](int i) { return (uint4 *)(r.token_bytes() + token_tile::offset_of(token, first + i)); };
            uint4 given[4];
            EACH(i, 4) given[i] = *piece(i);
            EACH(i, 4) *piece(i) = {pair_of(given[0], i), pair_of(given[1], i), pair_of(given[2], i), pair_of(given[3], i)};
        }
        publish_to_products();
        barrier_arrive(r.sorted.full());
    }
}

// Masked where it lies in a byte, a code is a tiny half: the least subnormal times the code, or 16 times
// that. Such a factor, as large as a half can be, makes it UNIT times the code, without any rounding.
#ifdef TLBENCH_BF16
const float LARGEST_POWER = 0x1p127F, UNIT = 0x1p-6F;
#else
const float LARGEST_POWER = 0x1p15F, UNIT = 0x1p-9F;
#endif

// UNIT times the codes i and i + 4 of a word, plus two other halves.
INLINE unsigned unpack(unsigned codes, int i, unsigned added) {
    float factor = i % 2 ? LARGEST_POWER / 16 : LARGEST_POWER;
    unsigned both = codes >> i / 2 * 8 & 0xF000F << i % 2 * 4;
    asm("fma.rn." HALF "x2 %0, %0, %1, %2;" : "+r"(both) : "r"(pack_halves(factor, factor)), "r"(added));
    return both;
}

// The threads of a quad each fetch the scale and the zero point of one run of one of their two rows.
struct factors {
    half_bits scale;
    unsigned zero_points;

    INLINE void fetch(const problem &p, int row, int slice) {
        int group = min(2 * slice + threadIdx.x % 2, p.k / 128 - 1) / RUNS_A_GROUP;
        scale = __ldg(p.scales + (size_t)row * p.groups + group);
        zero_points = __ldg(p.zero_points + (size_t)row / 8 * p.groups + group);
    }
};

INLINE void sum_slices(sum_tile<TOKENS> &sums, ring r, const problem &p, int strip, int team) {
    int row = min(p.first_row() + 64 * strip + sums.row(threadIdx.x % 4 / 2) % 64, p.n - 1);
    factors next;
    next.fetch(p, row, p.first_slice() + team);
    r.advance(team);
    for (int slice = p.first_slice() + team; slice < p.end_slice(); slice += TEAMS, r.advance(TEAMS)) {
        float own_scale = from_half(next.scale) / UNIT, own_zero = -UNIT * (int(next.zero_points >> row % 8 * 4 & 15) + p.zero_offset);
        next.fetch(p, row, slice + TEAMS);
        r.sorted.await_data();
        left_tile<64> codes;
        codes.load(r.codes().next(strip));
        EACH(run, 2) {
            left_tile<128> weights;
            EACH(i, 2) {
                unsigned zeros = __shfl_sync(~0U, pack_halves(own_zero, own_zero), 2 * i + run, 4);
                EACH(word, 4) EACH(pair, 4)
                    weights.words[8 * word + 2 * pair + i] = unpack(codes.words[8 * run + 2 * word + i], pair, zeros);
            }
            sum_tile<TOKENS> plain;
            pin(weights.words);
            begin_products();
            EACH(step, 8) multiply_add<true>(plain.values, weights.terms(step), r.tokens().rows(0, 8 * run + step), step > 0);
            end_products();
            await_products<0>();
            pin(plain.values);
            pin(weights.words);
            EACH(i, 2) {
                float scale = __shfl_sync(~0U, own_scale, 2 * i + run, 4);
                EACH(c, sums.OWN_COLS) sums.at(i, c) += scale * plain.at(i, c);
            }
        }
        if (threadIdx.x % 32 == 0)
            barrier_arrive(r.fetched.empty());
    }
}

// The sums take the place of the ring. Each group of the cluster then finishes every SPLITS-th run of them.
INLINE void join_and_store(sum_tile<TOKENS> &sums, const problem &p) {
    const int ROWS = 64 * STRIPS;
    auto *staged = (float(*)[4 * 64 + 4])aligned_memory();
    __syncthreads();
    if (threadIdx.x < 512)
        EACH(r, 2) EACH(c, sums.OWN_COLS) staged[sums.col(c)][sums.row(r)] = sums.at(r, c);
    meet_splits();
    for (int nth = my_split() * THREADS + threadIdx.x; nth < TOKENS * ROWS / 4; nth += SPLITS * THREADS) {
        int token = nth / (ROWS / 4), row = nth % (ROWS / 4) * 4, rows = min(p.rows, p.n - p.first_row());
        if (p.first_token() + token >= p.m || row >= rows)
            continue;
        float4 total = {};
        EACH(split, SPLITS) EACH(team, TEAMS) {
            float4 part = of_split<float4>(split, &staged[token][team * ROWS + row]);
            total = {total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
        }
        half_bits *to = p.y + (size_t)(p.first_token() + token) * p.n + p.first_row();
        store_pair(to, row, rows, total.x, total.y);
        store_pair(to, row + 2, rows, total.z, total.w);
    }
    if (SPLITS > 1)
        meet_cluster(); // no group may end while another reads its sums
}

CLUSTERED multiply_codes(MAP w, MAP x, problem p) {
    ring r;
    const int FETCHER = 512 + SORTERS;
    if (threadIdx.x == FETCHER) {
        prefetch_map(&w), prefetch_map(&x);
        r.fetched.init(1, 4 * STRIPS), r.sorted.init(SORTERS, 1);
    }
    __syncthreads();
    sum_tile<TOKENS> sums = {};
    int warpgroup = own_warpgroup();
    if (warpgroup < 4)
        sum_slices(sums, r, p, warpgroup % STRIPS, warpgroup / STRIPS);
    else if (threadIdx.x < FETCHER)
        sort_terms(r, p);
    else if (threadIdx.x == FETCHER)
        fetch_slices(r, p, w, x);
    join_and_store(sums, p);
}

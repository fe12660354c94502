/* tlbench
op: matmul_fp8
dtype: [f16, bf16]
entry: multiply
args:
  - struct(a, b, struct(a_scales, group_m, across, runs), struct(b_scales, group_n, across, runs), c, m, n, k)
groups: blocks
local: 32 * WARPS
shared: queued + cdiv(n / 16, blocks) * summed
define:
  FROM_FP8: 1
  BLOCKED: group_k < k
  TOKEN_TILES: cdiv(m, 8)
  WARPS: "max_shared < 160 * 1024 || m > 16 ? 8 : 16"
  DEPTH: "WARPS == 16 ? 2 : 3"
let:
  queued: WARPS * DEPTH * 2432
  summed: WARPS * TOKEN_TILES * 512
  blocks: min(n / 16, compute_units * cdiv(n / 16, (max_shared - queued) / summed * compute_units))
  across: cdiv(k, group_k)
  runs: cdiv(group_k, 128)
require:
  - cuda_arch >= 89 && m <= 32 && n % 16 == 0 && k % 16 == 0
  - group_k >= k || group_k % 128 == 0 && group_n % 16 == 0
align: 16
*/
// For decoding, on tensor cores. Both sides are widened to f16 in registers.
#include "../shared/cuda/warp_tiles.inc"
#include "../shared/cuda/few_tokens.inc"
#include "scaled.inc"

// A thread has two pieces of each stretch, in both of its rows. A tile has one scale.
struct scaled_bytes {
    enum { TERMS = 128 };
    typedef inbox<16, 8, 1> box;
    const char *a, *b;
    scales a_scales, b_scales;
    half_bits *c;
    int m, n, k;

    static INLINE int term_of(int stretch, int i) { return TERMS * stretch + 16 * own_piece(i); }
    INLINE void prefetch_tokens(int stretch) const { prefetch(a + (size_t)min((int)threadIdx.x % 32, m - 1) * k + TERMS * stretch); }

    struct weights {
        const char *bytes;
        int row, stretch;

        INLINE void start(const scaled_bytes &in, int first_row, int nth) {
            row = first_row, stretch = nth;
            bytes = in.b + (size_t)(row + box::my_row(0)) * in.k + TERMS * stretch + 16 * box::my_piece();
        }
        INLINE void order_next(const scaled_bytes &in, box &to) {
            bool exists = TERMS * stretch + 16 * box::my_piece() < in.k;
            EACH(i, box::SHARE) to.order_piece(i, bytes + (size_t)4 * i * in.k, exists);
            if (BLOCKED)
                to.order_number(0, in.b_scales.place(row, stretch));
            bytes += (size_t)16 * in.k, row += 16;
        }
    };

    struct tokens {
        piece given[TOKEN_TILES][2];
        float scale[TOKEN_TILES][2];

        INLINE void fetch(const scaled_bytes &in, int stretch) {
            EACH(j, TOKEN_TILES) EACH(i, 2) {
                int token = 8 * j + quad(), term = term_of(stretch, i);
                given[j][i] = piece::at(in.a + (size_t)token * in.k + term, token < in.m && term < in.k);
                scale[j][i] = BLOCKED ? in.a_scales.of(min(8 * j + 2 * in_quad() + i, in.m - 1), stretch) : 1;
            }
        }
        INLINE void prepare() {}
        INLINE void multiply(float4 (&sums)[TOKEN_TILES], const box &from, const scaled_bytes &) const {
            float plain[TOKEN_TILES][4] = {}, of_b = BLOCKED ? __uint_as_float(from.take_number(0)) : 1;
            EACH(i, 2) {
                piece upper = from.take_piece(quad(), own_piece(i)), lower = from.take_piece(quad() + 8, own_piece(i));
                EACH(step, 4) EACH(j, TOKEN_TILES)
                    multiply_add(plain[j], left_of(upper, lower, 2 * step), given[j][i].word(2 * step), given[j][i].word(2 * step + 1));
            }
            EACH(j, TOKEN_TILES) EACH(i, 4) (&sums[j].x)[i] += of_b * scale[j][i % 2] * plain[j][i];
        }
    };

    INLINE void store(int token, int row, float sum) const {
        c[(size_t)token * n + row] = pack_halves(BLOCKED ? sum : sum * a_scales.of(token) * b_scales.of(row), 0);
    }
};

extern "C" __global__ void __launch_bounds__(32 * WARPS) multiply(scaled_bytes in) { multiply_few_tokens(in); }

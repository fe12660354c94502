/* tlbench
op: matmul_w4
dtype: [f16, bf16]
entry: multiply
args: struct(x, w, scales, zero_points, y, m, n, k, cdiv(k, group), zero_offset)
groups: blocks
local: 32 * WARPS
shared: queued + cdiv(n / 16, blocks) * summed
define:
  FROM_FP8: 0
  TOKEN_TILES: cdiv(m, 8)
  WARPS: "max_shared < 160 * 1024 ? 8 : 16"
  DEPTH: 2
  RUNS_A_GROUP: "group < k ? group / 128 : 1 << 24"
let:
  queued: WARPS * DEPTH * 2560
  summed: WARPS * TOKEN_TILES * 512
  blocks: min(n / 16, compute_units * cdiv(n / 16, (max_shared - queued) / summed * compute_units))
require:
  - cuda_arch >= 80 && m <= 16 && n % 16 == 0 && k % 128 == 0 && (group % 128 == 0 || group >= k)
  - symmetric <= 1 # the stored zero points serve then too
align: 16
*/
// For decoding, on tensor cores. Codes become halves by a mask, with a constant added. That and the zero
// point are taken off each sum of 128 terms, which is then scaled in f32.
#include "../shared/cuda/warp_tiles.inc"
#include "../shared/cuda/few_tokens.inc"
#include "pairs.inc"

// A half with the bits COUNTING has the value BASE, and its last digits count in ones.
#ifdef TLBENCH_BF16
const unsigned COUNTING = 0x4300, BASE = 128;
#else
const unsigned COUNTING = 0x6400, BASE = 1024;
#endif

// BASE plus the codes i and i + 4 of a word, as two halves.
INLINE unsigned decode(unsigned codes, int i) {
    unsigned both;
    asm("lop3.b32 %0, %1, %2, %3, 0xea;" // (codes & mask) | exponents
        : "=r"(both) : "r"(codes >> 4 * i), "n"(0xF000F), "n"(COUNTING << 16 | COUNTING));
    return both;
}

// A stretch has two runs of 128 terms, and a thread has eight terms of every 32. The threads
// of a quad each fetch the scale and the zero point of one run of one row.
struct grouped_codes {
    enum { TERMS = 256, SCALES = 0, ZERO_POINTS = 1 };
    typedef inbox<16, 8, 2> box;
    const half_bits *x;
    const unsigned *w;
    const half_bits *scales;
    const unsigned *zero_points;
    half_bits *y;
    int m, n, k, groups, zero_offset;

    static INLINE int own_row() { return quad() + in_quad() / 2 * 8; }
    INLINE int own_group(int stretch) const { return min(2 * stretch + in_quad() % 2, k / 128 - 1) / RUNS_A_GROUP; }

    // Tokens beyond the last repeat it.
    INLINE const half_bits *stretch_of(int token, int stretch) const { return x + (size_t)min(token, m - 1) * k + TERMS * stretch; }
    INLINE void prefetch_tokens(int stretch) const {
        EACH(j, TOKEN_TILES) prefetch(stretch_of(8 * j + quad(), stretch) + min(64 * in_quad(), k - TERMS * stretch - 1));
    }

    struct weights {
        const unsigned *codes, *scales, *zero_points; // two scales to a word
        bool exists;

        INLINE void start(const grouped_codes &in, size_t first_row, int stretch) {
            codes = in.w + (first_row + box::my_row(0)) * (in.k / 8) + TERMS / 8 * stretch + 4 * box::my_piece();
            scales = (const unsigned *)in.scales + ((first_row + own_row()) * in.groups + in.own_group(stretch)) / 2;
            zero_points = in.zero_points + (first_row + own_row()) / 8 * in.groups + in.own_group(stretch);
            exists = TERMS * stretch + 32 * box::my_piece() < in.k;
        }
        INLINE void order_next(const grouped_codes &in, box &to) {
            EACH(i, box::SHARE) to.order_piece(i, codes + i * (in.k / 2), exists); // four rows apart
            to.order_number(SCALES, scales);
            to.order_number(ZERO_POINTS, zero_points);
            codes += 2 * in.k, scales += 8 * in.groups, zero_points += 2 * in.groups;
        }
    };

    struct tokens {
        piece eights[TOKEN_TILES][2][4];
        float totals[TOKEN_TILES][2][2]; // of each run, for the thread's two columns
        int scale_bytes;                 // which picks its own scale from a word, or zeros

        // A run beyond the end repeats the one before, and gets the scale 0.
        INLINE void fetch(const grouped_codes &in, int stretch) {
            int second_run = TERMS * (stretch + 1) <= in.k ? 128 : 0;
            EACH(j, TOKEN_TILES) {
                const half_bits *first = in.stretch_of(8 * j + quad(), stretch) + 8 * in_quad();
                EACH(run, 2) EACH(i, 4) eights[j][run][i] = piece::at(first + run * second_run + 32 * i);
            }
            bool is_upper = (own_row() * in.groups + in.own_group(stretch)) & 1;
            scale_bytes = in_quad() % 2 && !second_run ? 0x44 : is_upper ? 0x32 : 0x10;
        }
        // Pairs the terms as decode() does, and adds them up.
        INLINE void prepare() {
            unsigned ones = pack_halves(1, 1);
            EACH(j, TOKEN_TILES) EACH(run, 2) {
                float sums[4] = {};
                EACH(i, 4) {
                    unsigned *s = eights[j][run][i].stored;
                    uint4 given = {s[0], s[1], s[2], s[3]};
                    EACH(pair, 4) s[pair] = pair_of(given, pair);
                    EACH(step, 2) multiply_add(sums, {ones, ones, ones, ones}, s[2 * step], s[2 * step + 1]);
                }
                EACH(c, 2) totals[j][run][c] = sums[c];
            }
        }
        INLINE void multiply(float4 (&sums)[TOKEN_TILES], const box &from, const grouped_codes &in) const {
            float own_scale = from_half(__byte_perm(from.take_number(SCALES), 0, scale_bytes));
            float own_offset = (from.take_number(ZERO_POINTS) >> 4 * quad() & 15) + in.zero_offset + BASE;
            EACH(run, 2) {
                uint4 codes[2] = {from.take_words(4 * run), from.take_words(4 * run + 2)};
                float plain[TOKEN_TILES][4] = {};
                EACH(i, 4) EACH(step, 2) {
                    unsigned upper = i % 2 ? codes[i / 2].z : codes[i / 2].x, lower = i % 2 ? codes[i / 2].w : codes[i / 2].y;
                    int w = 2 * step;
                    uint4 left = {decode(upper, w), decode(lower, w), decode(upper, w + 1), decode(lower, w + 1)};
                    EACH(j, TOKEN_TILES) multiply_add(plain[j], left, eights[j][run][i].word(w), eights[j][run][i].word(w + 1));
                }
                EACH(r, 2) {
                    float scale = __shfl_sync(~0U, own_scale, 2 * r + run, 4), offset = __shfl_sync(~0U, own_offset, 2 * r + run, 4);
                    EACH(j, TOKEN_TILES) EACH(c, 2)
                        (&sums[j].x)[2 * r + c] += scale * (plain[j][2 * r + c] - offset * totals[j][run][c]);
                }
            }
        }
    };

    INLINE void store(int token, int row, float sum) const { y[(size_t)token * n + row] = pack_halves(sum, 0); }
};

extern "C" __global__ void __launch_bounds__(32 * WARPS) multiply(grouped_codes in) { multiply_few_tokens(in); }

/* tlbench
op: matmul
dtype: [f16, bf16]
define:
  A_ALONG_K: trans_a == 0
  B_ALONG_K: trans_b != 0
tune: {STAGES: [4, 3]}
let:
  a_cols: "trans_a ? m : k"
  b_cols: "trans_b ? k : n"
  a_pieces: "a_cols % 8 ? batch * m * k / a_cols * cdiv(a_cols, 8) : 0"
  b_pieces: "b_cols % 8 ? batch * n * k / b_cols * cdiv(b_cols, 8) : 0"
require: cuda_arch >= 80 && k <= 65536 # matrix units truncate, which shows in longer sums
scratch: {padded_a: "T[8 * a_pieces]", padded_b: "T[8 * b_pieces]"}
align: 16
launch:
  - entry: pad
    args: a, b, padded_a, padded_b, m, n, k, batch
    groups: min(cdiv(max(a_pieces, b_pieces), 256), 65536)
    local: 256
  - entry: gemm
    args: a, b, padded_a, padded_b, c, m, n, k
    groups: batch * cdiv(m, 128) * cdiv(n, 128)
    local: 128
    shared: STAGES * 20480
*/
// The tensor cores of Ampere and later. A warp makes 64 x 64 outputs from registers that ldmatrix
// fills, while the next slices of 32 terms are on their way to shared memory.
#include "../shared/cuda/padding.inc"

extern "C" __global__ void pad(const half_bits *a, const half_bits *b, half_bits *padded_a,
                               half_bits *padded_b, int m, int n, int k, int batch) {
    pad_rows(a, padded_a, (size_t)batch * (A_ALONG_K ? m : k), A_ALONG_K ? k : m);
    pad_rows(b, padded_b, (size_t)batch * (B_ALONG_K ? n : k), B_ALONG_K ? k : n);
}

const int HALF_STAGE = 10240;

// 128 lines of a or b, kept in shared memory as they lie in the matrix. Rows there have one spare
// piece, which spreads the banks.
template <bool ALONG_K> struct operand {
    static const int PIECES = ALONG_K ? 4 : 16, PITCH = 16 * PIECES + 16;
    const half_bits *matrix;
    int rows, pitch, first_line;

    INLINE operand(const half_bits *given, const half_bits *padded, int product, int lines, int k, int first)
        : rows(ALONG_K ? lines : k), pitch(pitch_of(ALONG_K ? k : lines)), first_line(first) {
        matrix = in_pieces(given, padded, ALONG_K ? k : lines) + (size_t)product * rows * pitch;
    }

    INLINE void fetch(unsigned tile, int depth) const {
#pragma unroll
        for (int i = 0; i < 4; i++) {
            int line = threadIdx.x / PIECES + 128 / PIECES * i, piece = threadIdx.x % PIECES;
            int row = line + (ALONG_K ? first_line : depth), col = 8 * piece + (ALONG_K ? depth : first_line);
            bool inside = row < rows && col < pitch;
            copy_async<16>(tile + line * PITCH + 16 * piece, matrix + (inside ? (size_t)row * pitch + col : 0),
                           inside ? 16 : 0);
        }
    }

    // 16 lines and 16 terms: the first 8 terms of the first and the second 8 lines, then the others.
    static INLINE void read(unsigned (&to)[4], unsigned tile, int line, int depth) {
        int lane = threadIdx.x % 32;
        line += lane / 8 % 2 * 8, depth += lane / 16 * 8;
        if (ALONG_K)
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                         : "r"(tile + (line + lane % 8) * PITCH + 2 * depth));
        else
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                         : "r"(tile + (depth + lane % 8) * PITCH + 2 * line));
    }
};

extern "C" __global__ void __launch_bounds__(128, 2)
    gemm(const half_bits *given_a, const half_bits *given_b, const half_bits *padded_a,
         const half_bits *padded_b, half_bits *c, int m, int n, int k) {
    extern __shared__ uint4 memory[];
    int down = cdiv(m, 128), across = cdiv(n, 128), product = blockIdx.x / (down * across);
    int2 place = place_of_tile<16>(blockIdx.x % (down * across), down, across);
    int my_row = threadIdx.x / 64 * 64, my_col = threadIdx.x / 32 % 2 * 64;
    operand<A_ALONG_K> a(given_a, padded_a, product, m, k, 128 * place.y);
    operand<B_ALONG_K> b(given_b, padded_b, product, n, k, 128 * place.x);
    float sums[4][8][4] = {};

    for (int slice = 1 - STAGES; slice < cdiv(k, 32); slice++) {
        int ahead = slice + STAGES - 1;
        await_copies<STAGES - 2>();
        __syncthreads();
        unsigned tile = shared_address(memory) + ahead % STAGES * 2 * HALF_STAGE;
        a.fetch(tile, 32 * ahead);
        b.fetch(tile + HALF_STAGE, 32 * ahead);
        end_copies();
        if (slice < 0)
            continue;
        tile = shared_address(memory) + slice % STAGES * 2 * HALF_STAGE;
#pragma unroll
        for (int depth = 0; depth < 32; depth += 16) {
            unsigned rows[4][4], cols[4][4];
#pragma unroll
            for (int i = 0; i < 4; i++) {
                a.read(rows[i], tile, my_row + 16 * i, depth);
                b.read(cols[i], tile + HALF_STAGE, my_col + 16 * i, depth);
            }
#pragma unroll
            for (int i = 0; i < 32; i++) {
                float *d = sums[i / 8][i % 8];
                const unsigned *x = rows[i / 8], *y = cols[i % 8 / 2] + i % 2;
                asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." HALF "." HALF ".f32 {%0, %1, %2, %3}, "
                             "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                             : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                             : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[2]));
            }
        }
    }
    await_copies<0>();

#pragma unroll
    for (int i = 0; i < 64; i++) {
        int row = 128 * place.y + my_row + threadIdx.x % 32 / 4 + i / 8 * 8;
        const float *d = sums[i / 16][i % 8] + i / 8 % 2 * 2;
        if (row < m)
            store_pair(c + ((size_t)product * m + row) * n,
                       128 * place.x + my_col + threadIdx.x % 4 * 2 + i % 8 * 8, n, d[0], d[1]);
    }
}

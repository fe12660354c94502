/* tlbench
op: matmul_i2s
dtype: i8
args: a, b, c, m, n, k, lanes
groups: min(cdiv(m, ROWS) * cdiv(n, WG / lanes), max_groups)
local: WG
define:
  WG: 128
  ROWS: "m >= 4 ? 4 : 1"
  WORDS: k % 16 == 0
let:
  lanes: min(pow2(cdiv(k, 64)), 32)
align: 4
*/
/* Up to 32 threads share a row of b. Each takes 16 weights in one word, and applies them to several
 * rows of a, two products in one multiplication. */
/* Four bytes from `at` on, of which `count` exist; the others are 0. */
#if WORDS
#define LOAD_BYTES(from, at, count) load_u32(from, at)
#else
#define BYTE(from, at, count, i) (count > i ? (uint(load(from, at + i)) & 255u) << (8 * i) : 0u)
#define LOAD_BYTES(from, at, count) \
    (BYTE(from, at, count, 0) | BYTE(from, at, count, 1) | BYTE(from, at, count, 2) | \
     BYTE(from, at, count, 3))
#endif

/* With activations offset by 128 and weights by 1, all is unsigned. Bytes 0 and 2 of a word, times
 * their codes in the opposite halves of another, leave the sum of both products in the upper half.
 * So do bytes 1 and 3. A multiplier of ones sums the activations, to take the offsets out again. */
#define HALVES 0x00ff00ffu
uint spread(uint codes) { return ((codes & 3u) << 16) | ((codes >> 4) & 3u); }

kernel void matmul_i2s(in i8 a[], in u8 b[], out float c[], int m, int n, int k, int lanes) {
    shared int partial[ROWS * WG];
    int thread = local_id(0), cols_at_once = WG / lanes, across = cdiv(n, cols_at_once);
    int row_bytes = cdiv(k, 4);
    for (int job = group_id(0); job < cdiv(m, ROWS) * across; job += group_count(0)) {
        int first_row = job / across * ROWS, col = job % across * cols_at_once + thread / lanes;
        int totals[ROWS];
        unroll for (int r = 0; r < ROWS; r++)
            totals[r] = 0;
        for (int first = thread % lanes * 16; col < n && first < k; first += lanes * 16) {
            uint codes = LOAD_BYTES(b, col * row_bytes + first / 4, row_bytes - first / 4);
            unroll for (int i = 0; i < 4; i++) {
                int depth = first + 4 * i;
                uint even = spread(codes >> (8 * i)), odd = spread(codes >> (8 * i + 2));
                int offset = 128 * (int(((even + odd) * 0x10001u) >> 16) - 4);
                unroll for (int r = 0; r < ROWS; r++) {
                    uint word = LOAD_BYTES(a, min(first_row + r, m - 1) * k + depth, k - depth);
                    word ^= 0x80808080u;
                    uint low = word & HALVES, high = (word >> 8) & HALVES;
                    totals[r] += int((low * even + high * odd) >> 16) -
                                 int(((low + high) * 0x10001u) >> 16) - offset;
                }
            }
        }
        unroll for (int r = 0; r < ROWS; r++)
            partial[r * WG + thread] = totals[r];
        barrier();
        for (int r = thread % lanes; col < n && r < min(ROWS, m - first_row); r += lanes) {
            int total = 0;
            for (int i = 0; i < lanes; i++)
                total += partial[r * WG + thread / lanes * lanes + i];
            store(c, (first_row + r) * n + col, float(total));
        }
        barrier();
    }
}

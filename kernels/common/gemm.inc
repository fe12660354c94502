/* The body of a register-tiled product of [m, k] and [k, n]. A group makes TILE x TILE outputs, and
 * each of its threads 8 x 8 of them (TILE 128, 256 threads) or 4 x 4 (TILE 32, 64 threads).
 * f64 needs TILE 32: at 128, NVIDIA's OpenGL compiler (580) gives results with only f32 accuracy.
 * The kernel has ints m, n and k, includes vectors.inc, and defines:
 *   A_ALONG_K, B_ALONG_K       whether a fetch runs along k, or else along m or n
 *   FETCH_A(row, depth)        four elements from there on, and 0 outside the matrix
 *   FETCH_B(col, depth)
 *   EMIT(row, col, value)      stores an output
 *   BATCHES                    optional: the number of products; the macros above use `product`
 *   START_TILE(row)            optional statements; a thread fetches one row in each tile */
#define SPAN (TILE == 128 ? 2 : 1) /* a thread's runs of four rows, and of four columns */
#define SIDE (TILE / (4 * SPAN))
#define DEPTH 8
#define PITCH (TILE + 4) /* transposing writes meet no bank twice */
#define QUAD_AT(tile, at) real4(tile[at], tile[at + 1], tile[at + 2], tile[at + 3])

shared real a_tile[2 * DEPTH * PITCH];
shared real b_tile[2 * DEPTH * PITCH];
int thread = local_id(0), my_row = thread / SIDE * 4, my_col = thread % SIDE * 4;
int a_line = A_ALONG_K ? thread / 2 : thread % (TILE / 4) * 4;
int b_line = B_ALONG_K ? thread / 2 : thread % (TILE / 4) * 4;
int a_depth = A_ALONG_K ? thread % 2 * 4 : thread / (TILE / 4);
int b_depth = B_ALONG_K ? thread % 2 * 4 : thread / (TILE / 4);
int tiles_down = cdiv(m, TILE), tiles_across = cdiv(n, TILE), tiles = tiles_down * tiles_across;

#ifdef BATCHES
for (int tile = group_id(0); tile < BATCHES * tiles; tile += group_count(0)) {
    int product = tile / tiles;
#else
for (int tile = group_id(0); tile < tiles; tile += group_count(0)) {
#endif
    int first_row = tile / tiles_across % tiles_down * TILE, first_col = tile % tiles_across * TILE;
    int a_row = first_row + a_line, b_col = first_col + b_line;
#ifdef START_TILE
    START_TILE(a_row)
#endif
    bool has_outputs = first_row + my_row < m && first_col + my_col < n;
    real4 sums[4 * SPAN * SPAN];
    unroll for (int i = 0; i < 4 * SPAN * SPAN; i++)
        sums[i] = splat(0.0f);

    /* Each turn fetches one slice of k while it multiplies the one before. */
    for (int slice = 0; slice <= cdiv(k, DEPTH); slice++) {
        int a_k = slice * DEPTH + a_depth, b_k = slice * DEPTH + b_depth;
        real4 next_a = FETCH_A(a_row, a_k);
        real4 next_b = FETCH_B(b_col, b_k);
        int filling = (slice & 1) * DEPTH * PITCH, full = DEPTH * PITCH - filling;
        if (slice > 0 && has_outputs) {
            unroll for (int depth = 0; depth < DEPTH; depth++) {
                unroll for (int i = 0; i < SPAN * SPAN; i++) {
                    int line = full + depth * PITCH;
                    real4 left = QUAD_AT(a_tile, line + my_row + i / SPAN * 4 * SIDE);
                    real4 right = QUAD_AT(b_tile, line + my_col + i % SPAN * 4 * SIDE);
                    sums[4 * i] += left.x * right;
                    sums[4 * i + 1] += left.y * right;
                    sums[4 * i + 2] += left.z * right;
                    sums[4 * i + 3] += left.w * right;
                }
            }
        }
        unroll for (int i = 0; i < 4; i++) {
            int a_at = filling + a_depth * PITCH + a_line;
            int b_at = filling + b_depth * PITCH + b_line;
            a_tile[a_at + i * (A_ALONG_K ? PITCH : 1)] = lane_of(next_a, i);
            b_tile[b_at + i * (B_ALONG_K ? PITCH : 1)] = lane_of(next_b, i);
        }
        barrier();
    }

    /* Shifting the sums down keeps them in registers without a copy of EMIT for each. */
    for (int run = 0; has_outputs && run < SPAN * SPAN; run++) {
        unroll for (int i = 0; i < 4; i++) {
            int row = first_row + my_row + run / SPAN * 4 * SIDE + i;
            int start = first_col + my_col + run % SPAN * 4 * SIDE;
            for (int col = start; row < m && col < min(start + 4, n); col++)
                EMIT(row, col, lane_of(sums[i], col - start));
        }
        unroll for (int i = 4; i < 4 * SPAN * SPAN; i++)
            sums[i - 4] = sums[i];
    }
}

/* The body of a register-tiled product of [m, k] and [k, n]. A group of WG threads makes TILE x TILE
 * outputs, DEPTH terms at a time:
 *   TILE 128: WG 256 with 8 x 8 each, or 128 with 16 x 8
 *   TILE 64: WG 128 in two teams, each with half of the terms and 8 x 8 a thread
 *   TILE 32: WG 64 with 4 x 4 each
 * f64 needs TILE 32, for its shared memory. The kernel has ints m, n and k, includes squares.inc,
 * and defines:
 *   FETCH_A(row, depth)        the square from there on; outside the matrix, anything
 *   FETCH_B(col, depth)
 *   A_ALONG_K, B_ALONG_K       whether that square's rows run along k, or else along m or n
 *   EMIT(row, col, values)     a statement that stores a square, which may overhang the output
 *   CLEAN_A(row, depth, s)     optional: a fetched square, mended once it has arrived
 *   BATCHES                    optional: the number of products; the macros above use `product`
 *   START_TILE(row)            optional statements; a thread fetches the same rows all through
 *   START_SLICE(depth)         optional statements before FETCH_A */
#ifndef DEPTH /* 16 KB in all: NVIDIA's Vulkan and OpenGL give a multiprocessor only 64 */
#define DEPTH (16 - TILE / 128 * 8)
#endif
#ifndef CLEAN_A
#define CLEAN_A(row, depth, s) s
#endif
#define QUADS (TILE / 4)
#define TEAM (TILE == 64 ? WG / 2 : WG) /* threads that make a whole tile between them */
#define ACROSS (TILE == 32 ? 1 : 2)     /* a thread's squares of outputs */
#define DOWN (QUADS * QUADS / TEAM / ACROSS)
#define THREADS_DOWN (QUADS / DOWN)
#define THREADS_ACROSS (QUADS / ACROSS)
#define FETCHERS (QUADS * DEPTH / 4) /* the first of the threads fetch a, and the last ones b */

#define STAGE(tile, at, fetched, along_k, depth) \
    { \
        square arrived = fetched; \
        if (along_k) \
            arrived = transposed(arrived); \
        if (depth + 4 > k) \
            arrived = square_of(depth < k ? arrived.r0 : splat(0.0f), \
                                depth + 1 < k ? arrived.r1 : splat(0.0f), \
                                depth + 2 < k ? arrived.r2 : splat(0.0f), splat(0.0f)); \
        tile[at] = arrived.r0; \
        tile[at + QUADS] = arrived.r1; \
        tile[at + 2 * QUADS] = arrived.r2; \
        tile[at + 3 * QUADS] = arrived.r3; \
    }
#define MULTIPLY(down, across) \
    sums[down * ACROSS + across] = \
        add_outer(sums[down * ACROSS + across], a_tile[line + my_row + down * THREADS_DOWN], \
                  b_tile[line + my_col + across * THREADS_ACROSS]);
#define TERM(depth) { int line = full + (depth) * QUADS; EACH_SQUARE(MULTIPLY) }
#define EIGHT_TERMS(first) \
    TERM(first) TERM(first + 1) TERM(first + 2) TERM(first + 3) \
    TERM(first + 4) TERM(first + 5) TERM(first + 6) TERM(first + 7)
#define CLEAR(down, across) sums[down * ACROSS + across] = zero_square();
#define PICK(down, across) \
    if (nth == down * ACROSS + across) \
        values = sums[down * ACROSS + across];
#if TILE == 128 && WG == 128
#define EACH_SQUARE(F) F(0, 0) F(0, 1) F(1, 0) F(1, 1) F(2, 0) F(2, 1) F(3, 0) F(3, 1)
#elif TILE >= 64
#define EACH_SQUARE(F) F(0, 0) F(0, 1) F(1, 0) F(1, 1)
#else
#define EACH_SQUARE(F) F(0, 0)
#endif
#if FETCHERS == WG || TILE == 64
#define NEXT_B next_b
#else /* No thread fetches both, so they share registers, though one load then waits for the other. */
#define NEXT_B next_a
#endif
/* The second team's sums reach the first through the tiles, which have done their work. Adding 0
 * frees the sums from lying in a vector's registers, whose banks would clash with the factors'. */
#define HANDED(tile, down, i) tile[(4 * down + i) * TEAM + thread % TEAM]
#define GIVE(tile, down, s) \
    HANDED(tile, down, 0) = s.r0 + 0.0f; \
    HANDED(tile, down, 1) = s.r1 + 0.0f; \
    HANDED(tile, down, 2) = s.r2 + 0.0f; \
    HANDED(tile, down, 3) = s.r3 + 0.0f;
#define TAKE(tile, down, s) \
    s = square_of(s.r0 + HANDED(tile, down, 0), s.r1 + HANDED(tile, down, 1), \
                  s.r2 + HANDED(tile, down, 2), s.r3 + HANDED(tile, down, 3));
#define EACH_HANDED(F) F(a_tile, 0, sums[0]) F(b_tile, 0, sums[1]) F(a_tile, 1, sums[2]) F(b_tile, 1, sums[3])

shared real4 a_tile[2 * DEPTH * QUADS];
shared real4 b_tile[2 * DEPTH * QUADS];
/* Neighbouring threads read one vector of b, and next neighbours one of a: broadcasts. */
int thread = local_id(0), my_col = thread / 2 % THREADS_ACROSS;
int team = TEAM == WG ? 0 : thread / TEAM;
int my_row = (thread - team * TEAM) / (2 * THREADS_ACROSS) * 2 + thread % 2;
bool fetches_a = FETCHERS == WG || thread < FETCHERS;
bool fetches_b = FETCHERS == WG || thread >= WG - FETCHERS;
int a_quad = A_ALONG_K ? thread % FETCHERS / (DEPTH / 4) : thread % QUADS;
int b_quad = B_ALONG_K ? thread % FETCHERS / (DEPTH / 4) : thread % QUADS;
int a_depth = 4 * (A_ALONG_K ? thread % (DEPTH / 4) : thread % FETCHERS / QUADS);
int b_depth = 4 * (B_ALONG_K ? thread % (DEPTH / 4) : thread % FETCHERS / QUADS);
int tiles_down = cdiv(m, TILE), tiles_across = cdiv(n, TILE), tiles = tiles_down * tiles_across;

#ifdef BATCHES
for (int tile = group_id(0); tile < BATCHES * tiles; tile += group_count(0)) {
    int product = tile / tiles;
#else
for (int tile = group_id(0); tile < tiles; tile += group_count(0)) {
#endif
    int first_row = tile / tiles_across % tiles_down * TILE, first_col = tile % tiles_across * TILE;
    int a_row = first_row + 4 * a_quad, b_col = first_col + 4 * b_quad;
#ifdef START_TILE
    START_TILE(a_row)
#endif
    bool has_outputs = first_row + 4 * my_row < m && first_col + 4 * my_col < n;
    square sums[DOWN * ACROSS];
    EACH_SQUARE(CLEAR)

    /* Each turn fetches one slice of k while it multiplies the one before. */
    square next_a = zero_square(), next_b = zero_square();
    for (int slice = 0; slice <= cdiv(k, DEPTH); slice++) {
        int a_k = slice * DEPTH + a_depth, b_k = slice * DEPTH + b_depth;
        if (fetches_a) {
#ifdef START_SLICE
            START_SLICE(a_k)
#endif
            next_a = FETCH_A(a_row, a_k);
        }
        if (fetches_b)
            NEXT_B = FETCH_B(b_col, b_k);
        int filling = (slice & 1) * DEPTH * QUADS, full = (DEPTH + 8 * team) * QUADS - filling;
        if (slice > 0 && has_outputs) {
#if TILE >= 64 /* written out, for NVIDIA's OpenGL would not unroll it */
            EIGHT_TERMS(0)
#if TILE == 128 && DEPTH == 16
            EIGHT_TERMS(8)
#endif
#else
            unroll for (int depth = 0; depth < DEPTH; depth++)
                TERM(depth)
#endif
        }
        if (fetches_a)
            STAGE(a_tile, filling + a_depth * QUADS + a_quad, CLEAN_A(a_row, a_k, next_a), A_ALONG_K, a_k)
        if (fetches_b)
            STAGE(b_tile, filling + b_depth * QUADS + b_quad, NEXT_B, B_ALONG_K, b_k)
        barrier();
    }

#if TILE == 64
    if (team == 1) {
        EACH_HANDED(GIVE)
    }
    barrier();
    if (team == 0) {
        EACH_HANDED(TAKE)
    }
    barrier();
#endif
    for (int nth = 0; has_outputs && team == 0 && nth < DOWN * ACROSS; nth++) {
        int row = first_row + 4 * (my_row + nth / ACROSS * THREADS_DOWN);
        int col = first_col + 4 * (my_col + nth % ACROSS * THREADS_ACROSS);
        square values = sums[0];
        EACH_SQUARE(PICK)
        if (row < m && col < n) {
            EMIT(row, col, values)
        }
    }
}

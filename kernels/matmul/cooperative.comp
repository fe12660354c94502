/* tlbench
op: matmul
dtype: f16
backend: vulkan
args: a, b, c, m, n, k, batch
groups: min(batch * cdiv(m, 128) * cdiv(n, WIDTH), max_groups)
define:
  A_ALONG_K: trans_a == 0
  B_ALONG_K: trans_b != 0
  ALIGNED: n % 8 == 0 && k % 8 == 0 && (trans_a == 0 || m % 8 == 0)
  WIDTH: "batch * cdiv(m, 128) * cdiv(n, 256) < compute_units ? 128 : 256"
tune: {SPAN: [64, 32], BAND: [8, 1, 16]}
require: subgroup_size == 32 && k <= 65536 && batch * max(m * n, max(m, n) * k) < 1 << 31
align: 16
*/
// Cooperative matrices put the products on the card's matrix units. A subgroup makes 64 x SPAN of a
// group's 128 x WIDTH outputs, 32 terms at a time, while its threads hold the next 32.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_spirv_intrinsics : require

// RoundingModeRTE for 16 bits. Without it, the sums may be cut off on their way to f16.
spirv_execution_mode(capabilities = [4467], 4462, 16);

#define SUBGROUPS (2 * WIDTH / SPAN)
#define THREADS (32 * SUBGROUPS)
layout(local_size_x = THREADS) in;

#if ALIGNED
layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
#else
layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) readonly buffer B { uint b[]; };
#endif
layout(binding = 2) writeonly buffer C { float16_t c[]; };
layout(push_constant) uniform Sizes { uint m, n, k, batch; };

// Tiles lie as their matrices do, in pieces of 8 halves, with one spare a row to spread the banks.
#define ROWS(along_k, lines) (along_k != 0 ? lines : 32)
#define PIECES(along_k, lines) (along_k != 0 ? 4 : lines / 8)
#define PITCH(along_k, lines) (PIECES(along_k, lines) + 1)
const uint A_ROOM = ROWS(A_ALONG_K, 128) * PITCH(A_ALONG_K, 128);
const uint ROOM = A_ROOM + ROWS(B_ALONG_K, WIDTH) * PITCH(B_ALONG_K, WIDTH);
shared uvec4 tiles[ROOM];

// The first `count` halves of a piece, and zeros after them.
uvec4 first_of(uvec4 piece, int count) {
    ivec4 left = count - ivec4(0, 2, 4, 6);
    return piece & mix(uvec4(0), mix(uvec4(0xffff), uvec4(~0u), greaterThan(left, ivec4(1))), greaterThan(left, ivec4(0)));
}

// A piece is read without a branch, from somewhere in the matrix, and mended once it has arrived.
struct arrival {
    uvec4 words;
    uint more;
};
#if ALIGNED
#define READ(from, at, last) arrival(from[min(at, last)], 0u)
#define WHOLE(got, at) got.words
#define UNIT 8
#else
#define WORD(from, at, last, i) from[min((at) / 2 + i, (last) / 2)]
#define READ(from, at, last) \
    arrival(uvec4(WORD(from, at, last, 0), WORD(from, at, last, 1), WORD(from, at, last, 2), \
                  WORD(from, at, last, 3)), WORD(from, at, last, 4))
#define WHOLE(got, at) ((at) % 2 == 0 ? got.words : got.words >> 16 | uvec4(got.words.yzw, got.more) << 16)
#define UNIT 1
#endif

// Runs the statement for a thread's pieces of a slice: the i-th is `at` in its buffer, counted in
// UNITs, `count` of its halves exist, and it belongs at `place` in the tile. Rows that are stored
// together lie four apart, where their banks differ.
#define EACH_PIECE(along_k, lines, all_lines, first_line, depth, statement) \
    [[unroll]] for (uint i = 0; i < 4 * lines / THREADS; i++) { \
        uint t = gl_LocalInvocationID.x, piece = t % PIECES(along_k, lines); \
        uint row = along_k != 0 ? t / 32 * 8 + t / 4 % 2 * 4 + t / 8 % 4 : t / PIECES(along_k, lines); \
        uint below = i * (THREADS / PIECES(along_k, lines)); \
        uint place = row * PITCH(along_k, lines) + piece + below * PITCH(along_k, lines); \
        uint rows = along_k != 0 ? all_lines : k, cols = along_k != 0 ? k : all_lines; \
        uint col = 8 * piece + (along_k != 0 ? 0 : first_line), pitch = cols / UNIT; \
        row += along_k != 0 ? first_line : 0; \
        uint at = (product * rows + row) * pitch + col / UNIT + below * pitch + \
                  (along_k != 0 ? depth / UNIT : depth * pitch); \
        uint last = batch * rows * pitch - 1; \
        int count = along_k != 0 ? int(k - col - depth) : row + below + depth < k ? 8 : 0; \
        statement; \
    }
#define READ_FRAGMENT(to, tile, along_k, lines, line, term, order) \
    coopMatLoad(to, tiles, \
                tile + (along_k != 0 ? (line) * PITCH(along_k, lines) + term / 8 \
                                     : term * PITCH(along_k, lines) + (line) / 8), \
                PITCH(along_k, lines), order)
#define FETCH(depth) \
    EACH_PIECE(A_ALONG_K, 128, m, first_row, depth, next_a[i] = READ(a, at, last)) \
    EACH_PIECE(B_ALONG_K, WIDTH, n, first_col, depth, next_b[i] = READ(b, at, last))
#define WINDOW 16 // slices that a group may take in an order of its own
#define STAGGERED(depth) (((depth) | 32 * WINDOW - 1) < tail ? (depth) ^ stagger : (depth))
#define STRIPS (SPAN / 16)
// How many strips are done before a slice's two barriers. Others ran slower on an H100.
#define EARLY (WIDTH == 128 && ALIGNED != 0 ? STRIPS : STRIPS / 2)
#define LATE (3 * STRIPS / 2)
#define READ_HALF(h) \
    [[unroll]] for (uint i = 0; i < 4; i++) \
        READ_FRAGMENT(rows[h][i], 0, A_ALONG_K, 128, my_row + 16 * i, 16 * h, A_ALONG_K != 0 ? BY_ROWS : BY_COLUMNS); \
    [[unroll]] for (uint j = 0; j < STRIPS; j++) \
        READ_FRAGMENT(cols[h][j], A_ROOM, B_ALONG_K, WIDTH, my_col + 16 * j, 16 * h, B_ALONG_K != 0 ? BY_COLUMNS : BY_ROWS);
// Of the strips of 64 x 16 in a slice's first half, and then those in its second.
#define MULTIPLY(first, end) \
    [[unroll]] for (uint j = first; j < end; j++) \
        [[unroll]] for (uint i = 0; i < 4; i++) \
            sums[j % STRIPS * 4 + i] = coopMatMulAdd(rows[j / STRIPS][i], cols[j / STRIPS][j % STRIPS], sums[j % STRIPS * 4 + i]);
#define FRAGMENT(type, use) coopmat<type, gl_ScopeSubgroup, 16, 16, use>
const int BY_ROWS = gl_CooperativeMatrixLayoutRowMajor, BY_COLUMNS = gl_CooperativeMatrixLayoutColumnMajor;

void make_tile(uint product, uint first_row, uint first_col) {
    uint my_row = gl_SubgroupID % 2 * 64, my_col = gl_SubgroupID / 2 * SPAN;
    FRAGMENT(float, gl_MatrixUseAccumulator) sums[SPAN / 4];
    [[unroll]] for (uint i = 0; i < SPAN / 4; i++)
        sums[i] = FRAGMENT(float, gl_MatrixUseAccumulator)(0.0);

    // The last slice goes first, so that the loop meets only whole ones. Pieces of lines past the end
    // hold anything, and reach no output.
    uint tail = (k - 1) / 32 * 32;
    arrival next_a[512 / THREADS], next_b[4 * WIDTH / THREADS];
    FETCH(tail)
    EACH_PIECE(A_ALONG_K, 128, m, first_row, tail, tiles[place] = first_of(WHOLE(next_a[i], at), count))
    EACH_PIECE(B_ALONG_K, WIDTH, n, first_col, tail, tiles[A_ROOM + place] = first_of(WHOLE(next_b[i], at), count))
    // Groups that share a slice come to it at different times, so that only one waits for memory.
    uint stagger = (first_row / 128 + first_col / WIDTH) % WINDOW * 32;
    FETCH(STAGGERED(0))
    barrier();
    FRAGMENT(float16_t, gl_MatrixUseA) rows[2][4];
    FRAGMENT(float16_t, gl_MatrixUseB) cols[2][STRIPS];
    READ_HALF(0)
    // The matrix units work on while the tiles are replaced, and while their first half is read.
    [[dont_unroll]] for (uint depth = 0; depth <= tail; depth += 32) {
        READ_HALF(1)
        MULTIPLY(0, EARLY)
        barrier();
        EACH_PIECE(A_ALONG_K, 128, m, first_row, depth, tiles[place] = WHOLE(next_a[i], at))
        EACH_PIECE(B_ALONG_K, WIDTH, n, first_col, depth, tiles[A_ROOM + place] = WHOLE(next_b[i], at))
        uint next = STAGGERED(depth + 32);
        FETCH(next)
        MULTIPLY(EARLY, LATE)
        barrier();
        READ_HALF(0)
        MULTIPLY(LATE, 2 * STRIPS)
    }
    barrier();

    [[unroll]] for (uint i = 0; i < SPAN / 4; i++) {
        FRAGMENT(float16_t, gl_MatrixUseAccumulator) rounded = FRAGMENT(float16_t, gl_MatrixUseAccumulator)(sums[i]);
        uint row = first_row + my_row + i % 4 * 16, col = first_col + my_col + i / 4 * 16;
        uint corner = (product * m + row) * n + col, mine = 32 * gl_SubgroupID;
        if (ALIGNED != 0 && row + 16 <= m && col + 16 <= n) {
            coopMatStore(rounded, c, corner, n, BY_ROWS);
        } else if (row < m && col < n) {
            coopMatStore(rounded, tiles, mine, 2, BY_ROWS);
            subgroupBarrier();
            [[dont_unroll]] for (uint at = gl_SubgroupInvocationID; at < 256; at += 32)
                if (row + at / 16 < m && col + at % 16 < n)
                    c[corner + at / 16 * n + at % 16] = unpackFloat2x16(tiles[mine + at / 8][at / 2 % 4])[at % 2];
            subgroupBarrier();
        }
    }
    barrier();
}

// Groups go down BAND rows of tiles before they go across, so that those at work share the cache.
void main() {
    uint down = (m + 127) / 128, across = (n + WIDTH - 1) / WIDTH;
    for (uint tile = gl_WorkGroupID.x; tile < batch * down * across; tile += gl_NumWorkGroups.x) {
        uint nth = tile % (down * across), top = nth / (BAND * across) * BAND;
        uint height = min(BAND, down - top), within = nth - top * across;
        make_tile(tile / (down * across), (top + within % height) * 128, within / height * WIDTH);
    }
}

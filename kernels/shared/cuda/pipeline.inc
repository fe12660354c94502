// The heart of an f32 product of 128 x COLS outputs. Slices of DEPTH terms go straight from memory to
// shared memory, STAGES - 1 ahead, so that a thread's registers and instructions are left for its
// ROWS x 8 sums. A copier's `fetch<FIRST>(stage, exists)` starts its share of the next slice towards a
// tile of [DEPTH][PITCH] that lies `stage` bytes after its first.
#include "basics.inc"

#ifndef COLS
#define COLS 128 // or 64
#endif
const int THREADS = 16 * COLS / ROWS, PITCH = 132, TILE = DEPTH * PITCH, STAGE_BYTES = 8 * TILE;

// Hides how a value was made, so that it is kept in a register rather than made again.
template <typename T> INLINE T kept(T value) {
    asm volatile("" : "+r"(value));
    return value;
}

template <int BYTES> INLINE void copy_or_clear(unsigned to, const float *from, bool clears) {
    asm volatile("{\n.reg .pred p;\nsetp.ne.b32 p, %2, 0;\ncp.async.ca.shared.global [%0], [%1], %3, p;\n}"
                 ::"r"(to), "l"(from), "r"((int)clears), "n"(BYTES));
}

// Two hints that spare Hopper's products most clashes between register banks; Ampere would spill.
// Volatile reads keep the products in order. Adding 0 frees the sums from a stored vector's registers.
#if __CUDA_ARCH__ >= 900
#define IN_ORDER ".volatile"
#define FREED(sum) ((sum) + 0.0F)
#else
#define IN_ORDER ""
#define FREED(sum) (sum)
#endif

INLINE float4 read_shared(unsigned at) {
    float4 v;
    asm volatile("ld" IN_ORDER ".shared.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "r"(at));
    return v;
}

struct factors {
    float a[ROWS], b[8];
    INLINE void read(unsigned a_line, unsigned b_line) {
#pragma unroll
        for (int i = 0; i < ROWS; i += 4)
            *(float4 *)(a + i) = read_shared(a_line + 16 * i);
#pragma unroll
        for (int i = 0; i < 8; i += 4)
            *(float4 *)(b + i) = read_shared(b_line + 32 * i);
    }
};

INLINE unsigned tile_of_a() {
    extern __shared__ float4 memory[];
    return shared_address(memory);
}
INLINE unsigned tile_of_b() { return tile_of_a() + 4 * TILE; }

// Where in the group's outputs sums[i][j] belongs, for j a multiple of 4.
INLINE int row_of_sum(int i) {
    return threadIdx.x / (COLS / 2) * 4 * ROWS + (threadIdx.x % 32 / 16 * 2 + threadIdx.x % 2) * 4 + i / 4 * 16 + i % 4;
}
INLINE int col_of_sum(int j) { return threadIdx.x / 32 % (COLS / 64) * 64 + threadIdx.x / 2 % 8 * 4 + 8 * j; }

template <typename A, typename B> INLINE void add_products(float (&sums)[ROWS][8], A &a, B &b, int slices) {
    unsigned a_lines = kept(tile_of_a() + 4 * row_of_sum(0)), b_lines = kept(tile_of_b() + 4 * col_of_sum(0));
    a.template fetch<true>(0, true);
    b.template fetch<true>(0, true);
    end_copies();
#pragma unroll
    for (int slice = 1; slice < STAGES - 1; slice++) {
        a.template fetch<false>(slice * STAGE_BYTES, slice < slices);
        b.template fetch<false>(slice * STAGE_BYTES, slice < slices);
        end_copies();
    }
    await_copies<STAGES - 2>();
    __syncthreads();

    factors held[2];
    int reading = 0, filling = (STAGES - 1) * STAGE_BYTES;
    held[0].read(a_lines, b_lines);
#pragma unroll 1
    for (int left = slices; left > 0; left--) {
#pragma unroll
        for (int depth = 0; depth < DEPTH; depth++) {
            if (depth == DEPTH - 1) {
                end_copies();
                await_copies<STAGES - 2>();
                __syncthreads();
                filling = reading;
                reading = reading == (STAGES - 1) * STAGE_BYTES ? 0 : reading + STAGE_BYTES;
                a_lines = kept(a_lines + reading - filling);
                b_lines = kept(b_lines + reading - filling);
            }
            int next = (depth + 1) % DEPTH * 4 * PITCH;
            held[(depth + 1) % 2].read(a_lines + next, b_lines + next);
            if (depth == 0)
                a.template fetch<false>(filling, left >= STAGES);
            if (depth == 2)
                b.template fetch<false>(filling, left >= STAGES);
            // Back and forth, so that each product shares a register with the one before.
#pragma unroll
            for (int i = 0; i < 8 * ROWS; i++) {
                int col = i / ROWS, row = col % 2 ? ROWS - 1 - i % ROWS : i % ROWS;
                sums[row][col] += held[depth % 2].a[row] * held[depth % 2].b[col];
            }
        }
    }
}

INLINE float4 vector_of(const float *sums) {
    return make_float4(FREED(sums[0]), FREED(sums[1]), FREED(sums[2]), FREED(sums[3]));
}

// Stores the sums that lie inside a row-major matrix.
INLINE void store_sums(const float (&sums)[ROWS][8], float *matrix, int first_row, int first_col, int rows, int cols) {
#pragma unroll
    for (int i = 0; i < 2 * ROWS; i++) {
        int row = first_row + row_of_sum(i / 2), col = first_col + col_of_sum(i % 2 * 4);
        const float *s = sums[i / 2] + i % 2 * 4;
        float *to = matrix + (size_t)row * cols + col;
        if (row < rows && col < cols && cols % 4 == 0) {
            *(float4 *)to = vector_of(s);
            continue;
        }
#pragma unroll
        for (int j = 0; j < 4; j++)
            if (row < rows && col + j < cols)
                to[j] = s[j];
    }
}

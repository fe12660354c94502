// A product of quantised rows and a vector. A thread keeps one block's values of x in registers for
// good. A group's rows are one stretch of memory, which streams through shared memory in whole
// vectors, four rows at a time, however the blocks are aligned.
#include "basics.inc"

const int BLOCK_BYTES = 2 + 4 * BITS;

// Conversions to float are slow, so both formats do without.
#if BITS == 4
// A code that is masked where it lies is a subnormal float, 2^(place - 149) times too small. So x is
// scaled up as far as its largest value allows, and the offset of 8 is taken off the sum.
struct factors {
    float x[32], offset, unit;

    INLINE void prepare() {
        float largest = 0, total = 0;
#pragma unroll
        for (int i = 0; i < 32; i++)
            largest = fmaxf(largest, fabsf(x[i]));
        int exponent = min(max(__float_as_int(largest) >> 23, 120), 254);
        float scale = __int_as_float((374 - exponent) << 23);
        unit = __int_as_float(exponent << 23);
#pragma unroll
        for (int i = 0; i < 32; i++) {
            x[i] *= scale;
            total += x[i] * 0x1p-117F;
            x[i] *= 1.0F / (1 << (i % 2 * 8 + i / 16 * 4));
        }
        offset = -total;
    }
    INLINE void add(float (&sums)[2], unsigned word, int at) const {
        sums[0] += __uint_as_float(word & 0xf) * x[at];
        sums[1] += __uint_as_float(word & 0xf00) * x[at + 1];
        sums[0] += __uint_as_float(word & 0xf0) * x[at + 16];
        sums[1] += __uint_as_float(word & 0xf000) * x[at + 17];
    }
    INLINE float finish(float sum) const { return fmaf(sum, 0x1p29F, offset) * unit; }
};
#else
// Under the right exponent, a byte with its sign flipped is the last digits of a float.
struct factors {
    float x[32];

    template <int PLACE> static INLINE float code_at(unsigned word) {
        unsigned bits;
        asm("lop3.b32 %0, %1, %2, %3, 0x6a;" // (word & mask) ^ rest
            : "=r"(bits) : "r"(word), "n"(255 << PLACE), "n"((150 - PLACE) << 23 | 128 << PLACE));
        return __uint_as_float(bits) - (float)((1 << (23 - PLACE)) + 128);
    }
    INLINE void prepare() {}
    INLINE void add(float (&sums)[2], unsigned word, int at) const {
        sums[0] += code_at<0>(word) * x[at];
        sums[1] += code_at<8>(word) * x[at + 1];
    }
    INLINE float finish(float sum) const { return sum; }
};
#endif

INLINE float block_times(const unsigned char *block, const factors &mine) {
    int odd = shared_address(block) & 2;
    const unsigned *words = (const unsigned *)(block - odd);
    float sums[2] = {};
#pragma unroll
    for (int i = 0; i < BITS; i++) {
        unsigned word = __funnelshift_rc(words[i], words[i + 1], 16 + 8 * odd);
        mine.add(sums, word, 4 * i);
        mine.add(sums, word >> 16, 4 * i + 2);
    }
    return from_half((half_bits)(words[0] >> 8 * odd)) * mine.finish(sums[0] + sums[1]);
}

// Lane 8 * i of the warp gets the total of everyone's sums[i].
INLINE float total_four(const float (&sums)[4]) {
    bool second = threadIdx.x & 16, odd = threadIdx.x & 8;
    float low = (second ? sums[2] : sums[0]) + __shfl_xor_sync(~0U, second ? sums[0] : sums[2], 16);
    float high = (second ? sums[3] : sums[1]) + __shfl_xor_sync(~0U, second ? sums[1] : sums[3], 16);
    float total = (odd ? high : low) + __shfl_xor_sync(~0U, odd ? low : high, 8);
#pragma unroll
    for (int other = 4; other; other /= 2)
        total += __shfl_xor_sync(~0U, total, other);
    return total;
}

// Among eight neighbouring threads, vector i of thread j becomes vector j of thread i.
INLINE void transpose_vectors(float (&x)[32]) {
#pragma unroll
    for (int mask = 1; mask < 8; mask *= 2)
#pragma unroll
        for (int i = 0; i < 32; i++) {
            if (i / 4 & mask)
                continue;
            bool upper = threadIdx.x & mask;
            float traded = __shfl_xor_sync(~0U, upper ? x[i] : x[i + 4 * mask], mask);
            x[i] = upper ? traded : x[i];
            x[i + 4 * mask] = upper ? x[i + 4 * mask] : traded;
        }
}

extern "C" __global__ void __launch_bounds__(1024)
    matvec(const unsigned char *a, const float *x, float *y, int m, int k) {
    extern __shared__ uint4 memory[];
    __shared__ float partial[2][4][33];
    int thread = threadIdx.x, row_bytes = k / 32 * BLOCK_BYTES, room = cdiv(4 * row_bytes, 16) + 2;
    int first = (long long)m * blockIdx.x / gridDim.x, end = (long long)m * (blockIdx.x + 1) / gridDim.x;
    int turns = cdiv(end - first, 4);
    size_t end_byte = (size_t)end * row_bytes;
    auto fetch = [&](int turn) {
        size_t start = (size_t)(first + 4 * turn) * row_bytes & ~(size_t)15;
        int bytes = turn < turns ? (int)min(end_byte - start, (size_t)16 * room - 16) : 0;
        unsigned to = shared_address(memory + turn % STAGES * room);
#pragma unroll
        for (int i = 0; i <= BLOCK_BYTES / 4; i++) {
            int at = 16 * (thread + i * blockDim.x);
            if (at + 16 <= bytes)
                copy_async<16>(to + at, a + start + at);
        }
        if (thread == 0 && bytes % 16)
            copy_async<16>(to + (bytes & ~15), a + start + (bytes & ~15), bytes % 16);
        end_copies();
    };
    // x comes first, or it would wait behind all the rows. Eight threads read each block of it: alone,
    // each would touch a line of its own with every load.
    bool has_block = 32 * thread < k;
    factors mine;
#pragma unroll
    for (int i = 0; i < 32; i += 4)
        asm volatile("ld.global.nc.v4.f32 {%0, %1, %2, %3}, [%4];"
                     : "=f"(mine.x[i]), "=f"(mine.x[i + 1]), "=f"(mine.x[i + 2]), "=f"(mine.x[i + 3])
                     : "l"(x + min(thread / 8 * 256 + 8 * i, k - 32) + thread % 8 * 4));
    for (int turn = 0; turn < STAGES - 1; turn++)
        fetch(turn);
    transpose_vectors(mine.x);
    mine.prepare();

    for (int turn = 0; turn <= turns; turn++) {
        int row = first + 4 * turn;
        await_copies<STAGES - 2>();
        __syncthreads();
        fetch(turn + STAGES - 1);
        if (turn && thread < 4 && row - 4 + thread < end) {
            float total = 0;
#pragma unroll 4
            for (int warp = 0; warp < blockDim.x / 32; warp++)
                total += partial[(turn - 1) % 2][thread][warp];
            y[row - 4 + thread] = total;
        }
        if (turn == turns)
            break;
        const unsigned char *block = (const unsigned char *)(memory + turn % STAGES * room) +
                                     (unsigned)row * row_bytes % 16 + thread * BLOCK_BYTES;
        float sums[4] = {};
        if (has_block) {
#pragma unroll
            for (int i = 0; i < 4; i++)
                sums[i] = block_times(block + i * row_bytes, mine);
        }
        float total = total_four(sums);
        if (thread % 8 == 0)
            partial[turn % 2][thread % 32 / 8][thread / 32] = total;
    }
}

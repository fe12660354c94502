// What the CUDA kernels share. They need no header of the toolkit.
#ifndef BASICS
#define BASICS

#define INLINE __device__ __forceinline__
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define MINUS_INFINITY __uint_as_float(0xff800000U)
typedef unsigned short half_bits; // f16 or bf16, as the case has it
typedef unsigned long long u64;

#ifdef TLBENCH_BF16
#define HALF "bf16"
#else
#define HALF "f16"
#endif

INLINE int cdiv(int a, int b) { return (a + b - 1) / b; }
INLINE unsigned shared_address(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

INLINE unsigned pack_halves(float low, float high) {
    unsigned both;
    asm("cvt.rn." HALF "x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
    return both;
}

INLINE float from_half(half_bits bits) {
#ifdef TLBENCH_BF16
    return __uint_as_float((unsigned)bits << 16);
#else
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#endif
}

INLINE float exp2_quickly(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

// Elements `col` and `col + 1` of a row, as far as they exist. `col` is even.
INLINE void store_pair(half_bits *row, int col, int cols, float low, float high) {
    unsigned both = pack_halves(low, high);
    if (col + 1 < cols && ((size_t)(row + col) & 2) == 0) {
        *(unsigned *)(row + col) = both;
        return;
    }
    if (col < cols)
        row[col] = (half_bits)both;
    if (col + 1 < cols)
        row[col + 1] = (half_bits)(both >> 16);
}

INLINE void prefetch(const void *at) { asm volatile("prefetch.global.L1 [%0];" ::"l"(at)); }

// Starts a copy of BYTES to shared memory, of which `present` are read and the rest are zeros.
template <int BYTES> INLINE void copy_async(unsigned to, const void *from, int present = BYTES) {
    if (BYTES == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(present));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from), "r"(present));
}
INLINE void end_copies() { asm volatile("cp.async.commit_group;"); }
// Waits for all but the latest PENDING groups of this thread's copies.
template <int PENDING> INLINE void await_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

// Tiles go down bands of BAND rows, so that those that run together share what L2 holds.
template <int BAND> INLINE int2 place_of_tile(int tile, int down, int across) {
    int first = tile / (BAND * across) * BAND, rows = min(BAND, down - first);
    int inside = tile - first * across;
    return make_int2(inside / rows, first + inside % rows);
}
#endif

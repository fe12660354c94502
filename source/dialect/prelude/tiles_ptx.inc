/* Tiles as the registers of mma.sync, in CUDA and in NVIDIA's OpenCL. */
#if TL_IS_BF16
#define TL_HALF "bf16"
#else
#define TL_HALF "f16"
#endif
#ifdef TL_OPENCL
#define TL_SHARED_ADDRESS(element) ((uint)(ulong)&(element))
#define TL_INLINE TL_FUNCTION __attribute__((always_inline))
#else
#define TL_SHARED_ADDRESS(element) ((uint)__cvta_generic_to_shared(&(element)))
#define TL_INLINE TL_FUNCTION
#endif

typedef struct {
    float tl_at[8];
} sum_tile;
#define TL_SUM(t, i) (t).tl_at[i]
#define tile_at(t, r, c) TL_SUM(t, 4 * ((c) >> 1) + 2 * (r) + ((c) & 1))

/* A word holds two terms of a line. Words a and b have the first 8 terms of the first and of the
 * second 8 lines, and c and d the other terms. Each side keeps them as the instruction takes them. */
typedef struct {
    uint tl_words[4];
} left_tile;
typedef struct {
    uint tl_words[4];
} right_tile;
TL_INLINE left_tile tl_left_of_words(uint a, uint b, uint c, uint d) {
    left_tile operand = {{a, b, c, d}};
    return operand;
}
TL_INLINE right_tile tl_right_of_words(uint a, uint b, uint c, uint d) {
    right_tile operand = {{a, c, b, d}};
    return operand;
}

TL_INLINE sum_tile tl_zero_tile(void) {
    sum_tile zeros = {{0.0f}};
    return zeros;
}
#define zero_tile() tl_zero_tile()

/* Each thread names a row of one of four squares of 8 x 8, which go down first or across first. */
TL_INLINE int tl_piece_in_tile(int pitch, bool down_first) {
    int lane = local_id(0) & 31;
    return down_first ? (lane & 15) * pitch + (lane >> 4)
                      : ((lane & 7) + 8 * (lane >> 4)) * pitch + (lane >> 3 & 1);
}
#define TL_LOAD_SQUARES(mode, to, address) \
    TL_ASM volatile("ldmatrix.sync.aligned.m8n8.x4" mode ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                     : "=r"((to).tl_words[0]), "=r"((to).tl_words[1]), "=r"((to).tl_words[2]), \
                       "=r"((to).tl_words[3]) \
                     : "r"(address) \
                     : "memory")
#define TL_LOAD(to, from, first, pitch, along_terms, down_first) \
    do { \
        uint tl_address = \
            TL_SHARED_ADDRESS(from[0]) + 16 * ((first) + tl_piece_in_tile(pitch, down_first)); \
        if (along_terms) \
            TL_LOAD_SQUARES("", to, tl_address); \
        else \
            TL_LOAD_SQUARES(".trans", to, tl_address); \
    } while (0)
#define load_left(to, from, first, pitch, along_terms) \
    TL_LOAD(to, from, first, pitch, along_terms, along_terms)
#define load_right(to, from, first, pitch, along_terms) \
    TL_LOAD(to, from, first, pitch, along_terms, !(along_terms))

/* The instruction makes 16 x 8 sums. */
#define TL_MULTIPLY_HALF(h) \
    TL_ASM volatile("mma.sync.aligned.m16n8k16.row.col.f32." TL_HALF "." TL_HALF ".f32 " \
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                     : "+f"(TL_SUM(sums, 4 * h)), "+f"(TL_SUM(sums, 4 * h + 1)), \
                       "+f"(TL_SUM(sums, 4 * h + 2)), "+f"(TL_SUM(sums, 4 * h + 3)) \
                     : "r"(left.tl_words[0]), "r"(left.tl_words[1]), "r"(left.tl_words[2]), \
                       "r"(left.tl_words[3]), "r"(right.tl_words[2 * h]), \
                       "r"(right.tl_words[2 * h + 1]))
TL_INLINE sum_tile tl_multiply_add(left_tile left, right_tile right, sum_tile sums) {
    TL_MULTIPLY_HALF(0);
    TL_MULTIPLY_HALF(1);
    return sums;
}
#define multiply_add(left, right, sums) tl_multiply_add(left, right, sums)

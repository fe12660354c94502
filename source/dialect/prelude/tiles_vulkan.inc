/* Tiles as cooperative matrices. Vulkan does not say which elements a thread holds. NVIDIA's driver
 * gives it those of mma.sync, line by line, which test_dialect_devices checks. */
#if TL_IS_BF16
#define TL_HALF bfloat16_t
#define TL_HALVES(word) uintBitsToBFloat16EXT(unpackUint2x16(word))
#else
#define TL_HALF float16_t
#define TL_HALVES(word) unpackFloat2x16(word)
#endif

#define left_tile coopmat<TL_HALF, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>
#define right_tile coopmat<TL_HALF, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>
#define TL_SUMS coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>

/* Words a and b hold the first 8 terms of the first and of the second 8 lines, c and d the others. */
#define TL_SET_WORD(i, word) \
    operand[2 * i] = TL_HALVES(word).x; \
    operand[2 * i + 1] = TL_HALVES(word).y;
#define TL_OPERAND(name, type) \
    type name(uint a, uint b, uint c, uint d) { \
        type operand; \
        TL_SET_WORD(0, a) TL_SET_WORD(1, c) TL_SET_WORD(2, b) TL_SET_WORD(3, d) \
        return operand; \
    }
TL_OPERAND(tl_left_of_words, left_tile)
TL_OPERAND(tl_right_of_words, right_tile)

#define TL_LOAD(to, from, first, pitch, by_rows) \
    coopMatLoad(to, from, uint(first), uint(pitch), \
                (by_rows) ? gl_CooperativeMatrixLayoutRowMajor \
                          : gl_CooperativeMatrixLayoutColumnMajor)
#define load_left(to, from, first, pitch, along_terms) TL_LOAD(to, from, first, pitch, along_terms)
#define load_right(to, from, first, pitch, along_terms) \
    TL_LOAD(to, from, first, pitch, !(along_terms))

/* Sums are plain floats between products, for the driver moves an array of matrices to memory once
 * a loop changes their elements. */
struct sum_tile {
    float tl_at[8];
};
#define tile_at(t, r, c) (t).tl_at[4 * (r) + (c)]
#define zero_tile() sum_tile(float[8](0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))
#define TL_EIGHT(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7)
#define TL_GIVE(i) matrix[i] = sums.tl_at[i];
#define TL_TAKE(i) sums.tl_at[i] = matrix[i];
sum_tile tl_multiply_add(left_tile left, right_tile right, sum_tile sums) {
    TL_SUMS matrix;
    TL_EIGHT(TL_GIVE)
    matrix = coopMatMulAdd(left, right, matrix);
    TL_EIGHT(TL_TAKE)
    return sums;
}
#define multiply_add(left, right, sums) tl_multiply_add(left, right, sums)

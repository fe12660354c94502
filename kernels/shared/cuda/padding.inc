// Tensor cores are fed in pieces of 16 bytes. A matrix whose rows are not whole pieces is first
// copied to one whose rows are.
#include "basics.inc"

INLINE int pitch_of(int cols) { return cdiv(cols, 8) * 8; }

INLINE const half_bits *in_pieces(const half_bits *given, const half_bits *padded, int cols) {
    return cols % 8 ? padded : given;
}

// All threads of the grid take part.
INLINE void pad_rows(const half_bits *from, half_bits *to, size_t rows, int cols) {
    size_t pieces = cdiv(cols, 8), step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; cols % 8 && i < rows * pieces; i += step) {
        int col = (int)(i % pieces) * 8;
        const half_bits *at = from + i / pieces * cols + col;
        unsigned words[4] = {};
#pragma unroll
        for (int j = 0; j < 8; j++)
            words[j / 2] |= (col + j < cols ? at[j] : 0U) << (j % 2 * 16);
        ((uint4 *)to)[i] = make_uint4(words[0], words[1], words[2], words[3]);
    }
}

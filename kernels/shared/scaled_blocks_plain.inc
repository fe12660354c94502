/* The kernels that take the blocks of scaled_blocks.inc a value or four at a time. */
#include "scaled_blocks.inc"

kernel void dequantize(in u8 x[], out float y[], int n) {
    GRID_LOOP(nth, n) {
        int at = nth / VALUES * BYTES, i = nth % VALUES;
        store(y, nth, VALUE(x, at, i));
    }
}

kernel void dequantize_quads(in u8 x[], out float y[], int n) {
    GRID_LOOP(quad, n / 4) {
        int at = quad / (VALUES / 4) * BYTES, i = 4 * (quad & (VALUES / 4 - 1));
        store4(y, 4 * quad, QUAD(x, at, i));
    }
}

kernel void matvec(in u8 a[], in float x[], out float y[], int m, int k) {
    GRID_LOOP(row, m) {
        float total = 0.0f;
        for (int term = 0; term < k; term++) {
            int at = (row * (k / VALUES) + term / VALUES) * BYTES, i = term % VALUES;
            total += VALUE(a, at, i) * load(x, term);
        }
        store(y, row, total);
    }
}

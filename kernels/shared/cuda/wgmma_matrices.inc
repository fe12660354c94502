// wgmma_gemm.inc for matrices in memory. An operand has two maps: of itself, and of a padded copy, which
// is made and used only if its rows are no whole pieces.
#include "wgmma_gemm.inc"
#include "padding.inc"

extern "C" __global__ void pad(const half_bits *a, const half_bits *b, half_bits *padded_a, half_bits *padded_b,
                               int m, int n, int k, int batch) {
    pad_rows(a, padded_a, (size_t)batch * (A_ALONG_K ? m : k), A_ALONG_K ? k : m);
    pad_rows(b, padded_b, (size_t)batch * (B_ALONG_K ? n : k), B_ALONG_K ? k : n);
}

struct copier {
    const tensor_map *a, *b;
    block at;
    int term;

    INLINE void fetch_next(slice to, unsigned barrier) {
        if (A_ALONG_K)
            load_box(to.a, a, term, 128 * at.down, at.product, barrier);
        else
            EACH(i, 2) load_box(to.a + i * BOX, a, 128 * at.down + 64 * i, term, at.product, barrier);
        int first = my_rank() * WIDTH / CLUSTER;
        if (B_ALONG_K)
            load_box<CLUSTER>(to.b + 128 * first, b, term, at.col + first, at.product, barrier);
        else
            for (int i = my_rank(); i < PARTS; i += CLUSTER)
                load_box<CLUSTER>(to.b + i * BOX, b, at.col + 64 * i, term, at.product, barrier);
        term += 64;
    }
};

struct matrices {
    const tensor_map *a, *b;
    const half_bits *bias;
    half_bits *c;
    int m, n, k, batch;

    INLINE int down() const { return cdiv(m, 128); }
    INLINE int products() const { return batch; }
    INLINE int slices() const { return cdiv(k, 64); }
    INLINE half_bits *row_of(const block &at, int r) const {
        return 128 * at.down + r < m ? c + ((size_t)at.product * m + 128 * at.down + r) * n : nullptr;
    }
    INLINE copier copier_for(block at) const { return {a, b, at, 0}; }
};

PERSISTENT gemm(MAP a, MAP padded_a, MAP b, MAP padded_b, const half_bits *bias, half_bits *c, int m, int n, int k, int batch) {
    multiply_blocks(matrices{(A_ALONG_K ? k : m) % 8 ? &padded_a : &a, (B_ALONG_K ? k : n) % 8 ? &padded_b : &b,
                             bias, c, m, n, k, batch});
}

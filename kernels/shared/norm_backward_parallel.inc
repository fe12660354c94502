/* For rows of any length. A group finds each row's two means, and then a thread takes a chunk of
 * columns through a band of rows. */
#include "grid.inc"
#include "norm_backward_bands.inc"

#define NORMAL_AT(row, col) \
    normalised(LOAD_IN_ROW(x, (row) * cols, col, cols, 0.0f), MEAN_OF(row), load(rstd, row))
#define WEIGHTS_AT(col) shifted(LOAD_IN_ROW(w, 0, col, cols, 0.0f), weight_offset)

kernel void find_means(in T x[], in T w[], in T dy[], in float rstd[], in float mean[],
                       out float means[], int rows, int cols, float weight_offset) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        float plain = 0.0f, along = 0.0f;
        for (int col = CHUNK * local_id(0); col < cols; col += CHUNK * local_size(0)) {
            chunk weighted = times(LOAD_IN_ROW(dy, row * cols, col, cols, 0.0f), WEIGHTS_AT(col));
            plain += sum_of(weighted);
            along += sum_of(times(weighted, NORMAL_AT(row, col)));
        }
        along = group_sum(along);
#if CENTRED
        plain = group_sum(plain);
#endif
        if (local_id(0) == 0) {
            store(means, 2 * row, CENTRED != 0 ? plain / float(cols) : 0.0f);
            store(means, 2 * row + 1, along / float(cols));
        }
    }
}

kernel void by_bands(in T x[], in T w[], in T dy[], in float rstd[], in float mean[],
                     in float means[], out T dx[], out float partial[], int rows, int cols,
                     float weight_offset, int bands) {
    int chunks = cdiv(cols, CHUNK);
    GRID_LOOP(nth, bands * chunks) {
        int band = nth / chunks, col = nth % chunks * CHUNK;
        chunk weights = WEIGHTS_AT(col), for_w = all_of(0.0f), for_bias = all_of(0.0f);
        /* Backwards, for the cache may still hold the last rows. */
        for (int row = rows - 1 - band; row >= 0; row -= bands) {
            chunk normal = NORMAL_AT(row, col), slope = LOAD_IN_ROW(dy, row * cols, col, cols, 0.0f);
            for_w = plus(for_w, times(slope, normal));
            for_bias = plus(for_bias, slope);
            slope = input_slope(times(slope, weights), normal, load(rstd, row), load(means, 2 * row),
                                load(means, 2 * row + 1));
            STORE_IN_ROW(dx, row * cols, col, cols, slope)
        }
        STORE_SUMS(band, 0, col, for_w)
#if CENTRED
        STORE_SUMS(band, 1, col, for_bias)
#endif
    }
}

/* For rows of any length. A group finds each row's two means, and then a thread takes a chunk of
 * columns through a band of rows. A row's mean, rstd and those two lie in `partial` too, behind the
 * bands, because OpenGL has no room for more buffers. */
#include "grid.inc"
#include "norm_backward_bands.inc"

#define AT(b, row, col) LOAD_IN_ROW(b, (row) * cols, col, cols, 0.0f)
#define WEIGHTS_AT(col) shifted(AT(w, 0, col), weight_offset)
#define PLACE_OF(row) (bands * SUMS * padded(cols) + 4 * (row))

kernel void find_means(in T x[], in T w[], in T dy[], in float rstd[], in float mean[],
                       out float partial[], int rows, int cols, float weight_offset, int bands) {
    for (int row = group_id(0); row < rows; row += group_count(0)) {
        float centre = MEAN_OF(row), scale = load(rstd, row), plain = 0.0f, along = 0.0f;
        for (int col = CHUNK * local_id(0); col < cols; col += CHUNK * local_size(0)) {
            chunk weighted = times(AT(dy, row, col), WEIGHTS_AT(col));
            plain += sum_of(weighted);
            along += sum_of(times(weighted, normalised(AT(x, row, col), centre, scale)));
        }
        along = group_sum(along) / float(cols);
#if CENTRED
        plain = group_sum(plain) / float(cols);
#else
        plain = 0.0f;
#endif
        if (local_id(0) == 0)
            store4(partial, PLACE_OF(row), float4(centre, scale, plain, along));
    }
}

kernel void by_bands(in T x[], in T w[], in T dy[], out T dx[], inout float partial[], int rows,
                     int cols, float weight_offset, int bands) {
    int chunks = cdiv(cols, CHUNK);
    GRID_LOOP(nth, bands * chunks) {
        int band = nth / chunks, col = nth % chunks * CHUNK;
        chunk weights = WEIGHTS_AT(col), for_w = all_of(0.0f), for_bias = all_of(0.0f);
        /* Backwards, for the cache may still hold the last rows. */
        for (int row = rows - 1 - band; row >= 0; row -= bands) {
            float4 of_row = load4(partial, PLACE_OF(row));
            chunk normal = normalised(AT(x, row, col), of_row.x, of_row.y), slope = AT(dy, row, col);
            for_w = plus(for_w, times(slope, normal));
            for_bias = plus(for_bias, slope);
            slope = input_slope(times(slope, weights), normal, of_row.y, of_row.z, of_row.w);
            STORE_IN_ROW(dx, row * cols, col, cols, slope)
        }
        STORE_SUMS(band, 0, col, for_w)
#if CENTRED
        STORE_SUMS(band, 1, col, for_bias)
#endif
    }
}

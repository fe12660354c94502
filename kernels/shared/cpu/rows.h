/* Loops along one row of a tensor. */
#pragma once

#include "kernels/shared/cpu/kernel.h"

/* Four sums at once hide the latency of an addition. */
ALWAYS_INLINE float dot(tensor a, tensor b, int64_t count) {
    vec sums[4] = {{0}};
    int64_t i = 0;
    for (; i + 4 * LANES <= count; i += 4 * LANES)
        for (int j = 0; j < 4; j++)
            sums[j] += load_whole(a, i + j * LANES) * load_whole(b, i + j * LANES);
    for (; i < count; i += LANES)
        sums[0] += vec_load(a, i, count) * vec_load(b, i, count);
    return lanes_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static inline double dot_f64(const double *a, const double *b, int64_t count) {
    vec_f64 sums[4] = {{0}};
    int64_t i = 0;
    for (; i + 4 * F64_LANES <= count; i += 4 * F64_LANES)
        for (int j = 0; j < 4; j++)
            sums[j] += ((const vec_f64 *)(a + i))[j] * ((const vec_f64 *)(b + i))[j];
    double total = 0;
    for (int lane = 0; lane < F64_LANES; lane++)
        total += (sums[0][lane] + sums[1][lane]) + (sums[2][lane] + sums[3][lane]);
    for (; i < count; i++)
        total += a[i] * b[i];
    return total;
}

/* The size of `count` floats in whole vectors. The rows of a workspace are padded to that. */
static inline size_t padded_bytes(int64_t count) {
    return (size_t)ceil_div(count, LANES) * VECTOR_BYTES;
}

/* y[rows] = factor matrix[rows, cols] x[cols] */
NEVER_INLINE void store_dots(tensor y, tensor matrix, float *x, int64_t rows, int64_t cols,
                             float factor) {
    for (int64_t row = 0; row < rows; row += LANES) {
        vec dots = {0};
        for (int64_t i = 0; i < min_i64(LANES, rows - row); i++)
            dots[i] = dot(tensor_from(matrix, (row + i) * cols), tensor_of_floats(x), cols);
        vec_store(y, row, rows, dots * factor);
    }
}

/* sums[cols] += weights[rows] matrix[rows, cols]; `sums` is padded. */
NEVER_INLINE void add_weighted_rows(vec *sums, const float *weights, tensor matrix, int64_t rows,
                                    int64_t cols) {
    for (int64_t row = 0; row < rows; row++) {
        tensor line = tensor_from(matrix, row * cols);
        vec weight = vec_of(weights[row]);
        for (int64_t i = 0; i < cols; i += LANES)
            sums[(uint64_t)i / LANES] += weight * vec_load(line, i, cols);
    }
}

static inline float row_max(tensor x, int64_t count) {
    vec top = vec_of(-INFINITY);
    for (int64_t i = 0; i < count; i += LANES)
        top = vec_max(top, vec_first(vec_load(x, i, count), count - i, -INFINITY));
    return lanes_max(top);
}

/* Writes exp(x - top) to the padded `weights`, and returns their sum. */
static inline float row_exp(vec *weights, tensor x, int64_t count, float top) {
    vec total = {0};
    for (int64_t i = 0; i < count; i += LANES) {
        *weights = vec_first(vec_exp(vec_load(x, i, count) - top), count - i, 0);
        total += *weights++;
    }
    return lanes_sum(total);
}

/* y = factor values, from a padded row. */
static inline void store_scaled(tensor y, const vec *values, int64_t count, float factor) {
    for (int64_t i = 0; i < count; i += LANES)
        vec_store(y, i, count, *values++ * factor);
}

/* y[0] = the sum of the threads' partial results. */
static inline void store_total(tensor y, const double *parts, int64_t count) {
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += parts[i];
    if (y.dtype == TLBENCH_DTYPE_F64)
        *(double *)y.data = total;
    else
        store_part(y, 1, vec_of((float)total));
}

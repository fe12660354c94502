/* The gradients of a layer norm or an RMS norm. Each band of rows keeps its own sums for dw and
 * dbias, and they are added in a fixed order. */
#pragma once

#include "kernels/shared/cpu/rows.h"

typedef struct {
    tensor x, w, dy, dx, dw;
    tensor dbias;      /* of a layer norm */
    const float *mean; /* likewise, or else NULL */
    const float *rstd;
    int64_t rows, cols;
    float weight_offset;
    int64_t bands;
    vec *sums; /* for each band, a padded row for dw and one for dbias */
} norm_backward;

static inline void norm_backward_row(const norm_backward *n, int64_t row, vec *dw, vec *dbias) {
    int64_t cols = n->cols;
    tensor x = tensor_from(n->x, row * cols), dy = tensor_from(n->dy, row * cols);
    float mean = n->mean ? n->mean[row] : 0, rstd = n->rstd[row];
    vec plain = {0}, along = {0};
    for (int64_t i = 0; i < cols; i += LANES) {
        vec normal = (vec_load(x, i, cols) - mean) * rstd, slope = vec_load(dy, i, cols);
        vec weighted = slope * (vec_load(n->w, i, cols) + n->weight_offset);
        plain += weighted;
        along += weighted * normal;
        *dw++ += slope * normal;
        if (n->mean)
            *dbias++ += slope;
    }
    float plain_mean = n->mean ? lanes_sum(plain) / (float)cols : 0;
    float along_mean = lanes_sum(along) / (float)cols;
    for (int64_t i = 0; i < cols; i += LANES) {
        vec normal = (vec_load(x, i, cols) - mean) * rstd;
        vec weighted = vec_load(dy, i, cols) * (vec_load(n->w, i, cols) + n->weight_offset);
        vec_store(tensor_from(n->dx, row * cols), i, cols,
                  rstd * (weighted - plain_mean - normal * along_mean));
    }
}

static inline void norm_backward_bands(const void *context, int64_t first, int64_t end,
                                       void *workspace) {
    (void)workspace;
    const norm_backward *n = context;
    int64_t vectors = ceil_div(n->cols, LANES);
    for (int64_t band = first; band < end; band++) {
        vec *dw = n->sums + 2 * band * vectors;
        for (int64_t row = band * n->rows / n->bands; row < (band + 1) * n->rows / n->bands; row++)
            norm_backward_row(n, row, dw, dw + vectors);
    }
}

static inline int run_norm_backward(const tlbench_call *call, norm_backward n) {
    enum { LEAST_ROWS = 8 };
    int64_t vectors = ceil_div(n.cols, LANES);
    n.bands = min_i64(ceil_div(n.rows, LEAST_ROWS), 2 * (int64_t)call->threads);
    n.sums = calloc((size_t)(2 * n.bands * vectors), sizeof(vec));
    if (!n.sums)
        return 1;
    int failed = run_tasks(call, (tasks){.count = n.bands,
                                         .item_cost = 4 * n.cols * ceil_div(n.rows, n.bands),
                                         .body = norm_backward_bands,
                                         .context = &n});
    for (int64_t band = 1; band < n.bands; band++)
        for (int64_t i = 0; i < 2 * vectors; i++)
            n.sums[i] += n.sums[2 * band * vectors + i];
    store_scaled(n.dw, n.sums, n.cols, 1);
    if (n.mean)
        store_scaled(n.dbias, n.sums + vectors, n.cols, 1);
    free(n.sums);
    return failed;
}

/* A blocked matrix product. A thread widens blocks of both operands into its workspace, which stays
 * in its cache, and multiplies them a register tile at a time. */
#pragma once

#include "kernels/shared/cpu/kernel.h"

enum { TILE_ROWS = 6, TILE_BYTES = 2 * VECTOR_BYTES };

/* c[TILE_ROWS, two vectors] += a[TILE_ROWS, depth] b[depth, two vectors]. Strides count elements;
 * `a` has one for each direction. */
#define DEFINE_TILE_PRODUCT(name, real, vector)                                                    \
    NEVER_INLINE void name(void *c, int64_t c_stride, const void *a, int64_t a_row_stride,         \
                           int64_t a_depth_stride, const void *b, int64_t b_stride,                \
                           int64_t depth) {                                                        \
        vector left[TILE_ROWS] = {{0}}, right[TILE_ROWS] = {{0}};                                  \
        for (int64_t l = 0; l < depth; l++) {                                                      \
            const vector *line = (const vector *)((const real *)b + l * b_stride);                 \
            for (int i = 0; i < TILE_ROWS; i++) {                                                  \
                real factor = ((const real *)a)[i * a_row_stride + l * a_depth_stride];            \
                left[i] += factor * line[0];                                                       \
                right[i] += factor * line[1];                                                      \
            }                                                                                      \
        }                                                                                          \
        for (int i = 0; i < TILE_ROWS; i++) {                                                      \
            vector *line = (vector *)((real *)c + i * c_stride);                                   \
            line[0] += left[i];                                                                    \
            line[1] += right[i];                                                                   \
        }                                                                                          \
    }

DEFINE_TILE_PRODUCT(tile_product, float, vec)
DEFINE_TILE_PRODUCT(tile_product_f64, double, vec_f64)

/* A workspace's rows are a cache line longer than a power of two, to spread them over its sets. */
enum { BLOCK_ROWS = 20 * TILE_ROWS, BLOCK_COLS = 256, BLOCK_DEPTH = 256, BLOCK_STRIDE = 256 + 16 };

typedef struct gemm gemm;

/* Stored as lines: its rows or, if `transposed`, its columns. */
typedef struct {
    tensor source;
    int64_t batch_stride, line_stride;
    bool transposed;
    /* If set, this gathers elements [first, first + count) of a line. */
    void (*gather)(const gemm *job, tensor source, int64_t line, int64_t first, int64_t count,
                   tensor to);
} gemm_operand;

/* A run of one row of the product. */
typedef struct {
    tensor sums;                    /* f32, or f64 for f64 operands; padded to whole vectors */
    int64_t block, row, col, count; /* `row` counts through all batches */
} gemm_run;

struct gemm {
    gemm_operand a, b;
    tensor c;
    int64_t batch, m, n, k;
    void (*finish)(const gemm *job, gemm_run run); /* NULL stores the run in `c` */
    const void *context;
};

static inline void store_run(const gemm *job, gemm_run run) {
    tensor_copy(tensor_from(job->c, run.row * job->n + run.col), run.sums, run.count);
}

static inline void read_line(const gemm *job, const gemm_operand *from, int64_t line, int64_t first,
                             int64_t count, tensor to) {
    if (from->gather)
        from->gather(job, from->source, line, first, count, to);
    else
        tensor_copy(to, tensor_from(from->source, line * from->line_stride + first), count);
}

ALWAYS_INLINE void scatter_column(char *to, const char *from, int64_t count, size_t size) {
    for (int64_t i = 0; i < count; i++)
        memcpy(to + (size_t)i * BLOCK_STRIDE * size, from + (size_t)i * size, size);
}

/* Widens [rows, cols] from (row, col) on into `block`. */
NEVER_INLINE void pack_block(const gemm *job, const gemm_operand *from, int64_t row, int64_t rows,
                             int64_t col, int64_t cols, tensor block) {
    double column[BLOCK_DEPTH];
    for (int64_t i = 0; !from->transposed && i < rows; i++)
        read_line(job, from, row + i, col, cols, tensor_from(block, i * BLOCK_STRIDE));
    for (int64_t j = 0; from->transposed && j < cols; j++) {
        read_line(job, from, col + j, row, rows, (tensor){(char *)column, block.dtype});
        if (block.dtype == TLBENCH_DTYPE_F64)
            scatter_column(tensor_from(block, j).data, (char *)column, rows, sizeof(double));
        else
            scatter_column(tensor_from(block, j).data, (char *)column, rows, sizeof(float));
    }
}

/* Zeroes [rows, cols] of a block, so that whole tiles can be read. */
static inline void clear_block(tensor block, int64_t rows, int64_t cols) {
    for (int64_t i = 0; cols > 0 && i < rows; i++)
        memset(tensor_from(block, i * BLOCK_STRIDE).data, 0,
               (size_t)cols * element_size(block.dtype));
}

/* Leaves [rows, cols] of one product, from (row, col) on, at the start of the workspace `sums`. */
static inline void multiply_block(const gemm *job, int64_t row, int64_t rows, int64_t col,
                                  int64_t cols, tensor sums) {
    tensor a = tensor_from(sums, BLOCK_ROWS * BLOCK_STRIDE);
    tensor b = tensor_from(a, BLOCK_ROWS * BLOCK_STRIDE);
    int64_t tile_cols = TILE_BYTES / (int64_t)element_size(sums.dtype);
    int64_t all_rows = ceil_div(rows, TILE_ROWS) * TILE_ROWS;
    int64_t all_cols = ceil_div(cols, tile_cols) * tile_cols,
            deepest = min_i64(job->k, BLOCK_DEPTH);
    clear_block(sums, all_rows, all_cols);
    clear_block(tensor_from(a, rows * BLOCK_STRIDE), all_rows - rows, deepest);
    clear_block(tensor_from(b, cols), deepest, all_cols - cols);
    for (int64_t l = 0; l < job->k; l += BLOCK_DEPTH) {
        int64_t depth = min_i64(BLOCK_DEPTH, job->k - l);
        pack_block(job, &job->a, row, rows, l, depth, a);
        pack_block(job, &job->b, l, depth, col, cols, b);
        for (int64_t j = 0; j < cols; j += tile_cols)
            for (int64_t i = 0; i < rows; i += TILE_ROWS)
                (sums.dtype == TLBENCH_DTYPE_F64 ? tile_product_f64 : tile_product)(
                    tensor_from(sums, i * BLOCK_STRIDE + j).data, BLOCK_STRIDE,
                    tensor_from(a, i * BLOCK_STRIDE).data, BLOCK_STRIDE, 1, tensor_from(b, j).data,
                    BLOCK_STRIDE, depth);
    }
}

static inline tlbench_dtype sum_dtype(const gemm *job) {
    return job->a.source.dtype == TLBENCH_DTYPE_F64 ? TLBENCH_DTYPE_F64 : TLBENCH_DTYPE_F32;
}

static inline void multiply_blocks(const void *context, int64_t first, int64_t end,
                                   void *workspace) {
    const gemm *job = context;
    tensor sums = {workspace, sum_dtype(job)};
    int64_t down = ceil_div(job->m, BLOCK_ROWS), across = ceil_div(job->n, BLOCK_COLS);
    for (int64_t block = first; block < end; block++) {
        int64_t batch = block / (down * across);
        int64_t row = block % down * BLOCK_ROWS, col = block / down % across * BLOCK_COLS;
        int64_t rows = min_i64(BLOCK_ROWS, job->m - row), cols = min_i64(BLOCK_COLS, job->n - col);
        gemm one = *job;
        one.a.source = tensor_from(job->a.source, batch * job->a.batch_stride);
        one.b.source = tensor_from(job->b.source, batch * job->b.batch_stride);
        multiply_block(&one, row, rows, col, cols, sums);
        for (int64_t i = 0; i < rows; i++)
            (job->finish ? job->finish
                         : store_run)(job, (gemm_run){tensor_from(sums, i * BLOCK_STRIDE), block,
                                                      batch * job->m + row + i, col, cols});
    }
}

/* One thread finishes all the runs of a block. */
static inline int64_t gemm_block_count(const gemm *job) {
    return job->batch * ceil_div(job->m, BLOCK_ROWS) * ceil_div(job->n, BLOCK_COLS);
}

static inline int gemm_launch(const tlbench_call *call, const gemm *job) {
    size_t elements = (2 * BLOCK_ROWS + BLOCK_DEPTH) * BLOCK_STRIDE;
    int64_t outputs = min_i64(job->m, BLOCK_ROWS) * min_i64(job->n, BLOCK_COLS);
    return run_tasks(call, (tasks){.count = gemm_block_count(job),
                                   .item_cost = ceil_div(outputs * job->k, LANES),
                                   .workspace_bytes = elements * element_size(sum_dtype(job)),
                                   .body = multiply_blocks,
                                   .context = job});
}

#include "reference/products.h"

#include <stdlib.h>
#include <string.h>

/* Operands are widened to f64 a square tile at a time, so memory does not grow with them. */
enum { TILE = 128 };

static void read_line(const op_case *c, const operand *matrix, int64_t line, int64_t first,
                      int64_t count, double *values) {
    int64_t start = matrix->offset + line * matrix->stride + first;
    if (matrix->read)
        matrix->read(c, matrix, line, first, count, values);
    else if (matrix->values)
        memcpy(values, matrix->values + start, (size_t)count * sizeof(double));
    else
        op_read(c, matrix->tensor, start, count, values);
}

/* Fills tile[rows, cols] from (row, col) on. */
static void read_tile(const op_case *c, const operand *matrix, int64_t row, int64_t rows,
                      int64_t col, int64_t cols, double *tile) {
    enum { BAND = 8 }; /* columns that are turned together, to write whole cache lines */
    if (!matrix->transposed) {
        for (int64_t i = 0; i < rows; i++)
            read_line(c, matrix, row + i, col, cols, tile + i * cols);
        return;
    }
    double columns[BAND][TILE];
    for (int64_t start = 0; start < cols; start += BAND) {
        int64_t width = least(BAND, cols - start);
        for (int64_t j = 0; j < width; j++)
            read_line(c, matrix, col + start + j, row, rows, columns[j]);
        for (int64_t i = 0; i < rows; i++)
            for (int64_t j = 0; j < width; j++)
                tile[i * cols + start + j] = columns[j][i];
    }
}

static inline void add_terms(const double *restrict a, const double *restrict b, int depth,
                             int64_t cols, double *restrict sums, double *restrict squares) {
    for (int64_t j = 0; j < cols; j++) {
        for (int l = 0; l < depth; l++) {
            double term = a[l] * b[l * cols + j];
            sums[j] += term;
            squares[j] += term * term;
        }
    }
}

/* One row a[depth] times the tile b[depth, cols]. Four terms a pass spare loads and stores. */
static void add_row(const double *a, const double *b, int64_t depth, int64_t cols, double *sums,
                    double *squares) {
    int64_t l = 0;
    for (; l + 4 <= depth; l += 4)
        add_terms(a + l, b + l * cols, 4, cols, sums, squares);
    for (; l < depth; l++)
        add_terms(a + l, b + l * cols, 1, cols, sums, squares);
}

void product_accumulate(const op_case *c, const product *p, double *sums, double *squares) {
    double *a = op_alloc(least(TILE, p->end - p->first) * least(TILE, p->k));
    double *b = op_alloc(least(TILE, p->k) * least(TILE, p->n));
    for (int64_t row = p->first; row < p->end; row += TILE) {
        int64_t rows = least(TILE, p->end - row);
        for (int64_t l = 0; l < p->k; l += TILE) {
            int64_t depth = least(TILE, p->k - l);
            read_tile(c, &p->a, row, rows, l, depth, a);
            for (int64_t col = 0; col < p->n; col += TILE) {
                int64_t cols = least(TILE, p->n - col);
                read_tile(c, &p->b, l, depth, col, cols, b);
                for (int64_t i = 0; i < rows; i++) {
                    int64_t at = (row - p->first + i) * p->n + col;
                    add_row(a + i * depth, b, depth, cols, sums + at, squares + at);
                }
            }
        }
    }
    free(a);
    free(b);
}

void product_take_roots(double *squares, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        squares[i] = sqrt(squares[i]);
}

double product_bound(const op_case *c, int64_t terms) {
    double spread = 7 * pattern_magnitude(c) * sqrt((double)terms);
    return c->pattern == PATTERN_POSITIVE ? (double)terms / 4 + spread : spread;
}

void product_fit_input(const op_case *c, const op_stretch *stretch, int64_t terms) {
    if (stretch->tensor == 0 && c->pattern != PATTERN_EXACT)
        stretch_multiply(stretch, fitting_factor(c, product_bound(c, terms)));
}

#include "grid.inc"
#include "norm_backward.inc"

#define NORMAL_AT(row, col) ((load(x, (row) * cols + (col)) - MEAN_OF(row)) * load(rstd, row))
#define WEIGHTED_AT(row, col) (load(dy, (row) * cols + (col)) * (load(w, col) + weight_offset))

kernel void by_rows(in T x[], in T w[], in T dy[], in float rstd[], in float mean[], out T dx[],
                    int rows, int cols, float weight_offset) {
    GRID_LOOP(row, rows) {
        float plain = 0.0f, along = 0.0f;
        for (int col = 0; col < cols; col++) {
            plain += WEIGHTED_AT(row, col);
            along += WEIGHTED_AT(row, col) * NORMAL_AT(row, col);
        }
        plain = CENTRED != 0 ? plain / float(cols) : 0.0f;
        along /= float(cols);
        for (int col = 0; col < cols; col++)
            store(dx, row * cols + col,
                  load(rstd, row) * (WEIGHTED_AT(row, col) - plain - NORMAL_AT(row, col) * along));
    }
}

kernel void by_columns(in T x[], in T dy[], in float rstd[], in float mean[], out T dw[],
                       out T dbias[], int rows, int cols) {
    GRID_LOOP(col, cols) {
        float for_w = 0.0f, for_bias = 0.0f;
        for (int row = 0; row < rows; row++) {
            for_w += load(dy, row * cols + col) * NORMAL_AT(row, col);
            for_bias += load(dy, row * cols + col);
        }
        store(dw, col, for_w);
        if (CENTRED != 0)
            store(dbias, col, for_bias);
    }
}

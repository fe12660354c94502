/* TEAM neighbouring threads hold a row in their registers, HELD chunks each, so x and dy are read
 * once. A thread keeps its columns from row to row, and with them its sums for dw and dbias. */
#include "norm_backward_bands.inc"
#include "resident.inc"

#define COLUMN column_of(i, 0)

kernel void by_bands(in T x[], in T w[], in T dy[], in float rstd[], in float mean[], out T dx[],
                     out float partial[], int rows, int cols, float weight_offset) {
    chunk for_w[HELD], for_bias[HELD];
    EACH_HELD(for_w[i] = all_of(0.0f))
    EACH_HELD(for_bias[i] = all_of(0.0f))
    for (int block = group_id(0); block < cdiv(rows, WG / TEAM); block += group_count(0)) {
        int row = min(row_in(block), rows - 1), first = row * cols;
        bool exists = row_in(block) < rows;
        float centre = MEAN_OF(row), scale = load(rstd, row), plain = 0.0f, along = 0.0f;
        chunk normal[HELD], slope[HELD];
        EACH_HELD(normal[i] = LOAD_IN_ROW(x, first, COLUMN, cols, 0.0f))
        EACH_HELD(slope[i] = LOAD_IN_ROW(dy, first, COLUMN, cols, 0.0f))
        EACH_HELD(normal[i] = normalised(normal[i], centre, scale))
        if (exists) {
            EACH_HELD(for_w[i] = plus(for_w[i], times(slope[i], normal[i])))
            EACH_HELD(for_bias[i] = plus(for_bias[i], slope[i]))
        }
        EACH_HELD(slope[i] =
                      times(slope[i], shifted(LOAD_IN_ROW(w, 0, COLUMN, cols, 0.0f), weight_offset)))
        EACH_HELD(along += sum_of(times(slope[i], normal[i])))
        along = team_sum(along, TEAM) / float(cols);
#if CENTRED
        EACH_HELD(plain += sum_of(slope[i]))
        plain = team_sum(plain, TEAM) / float(cols);
#endif
        EACH_HELD(slope[i] = input_slope(slope[i], normal[i], scale, plain, along))
        if (exists) {
            EACH_HELD(STORE_IN_ROW(dx, first, COLUMN, cols, slope[i]))
        }
    }
    EACH_HELD(STORE_SUMS(row_in(group_id(0)), 0, COLUMN, for_w[i]))
#if CENTRED
    EACH_HELD(STORE_SUMS(row_in(group_id(0)), 1, COLUMN, for_bias[i]))
#endif
}

/* Where a weight's code, scale and zero point lie under each PACKING, from the kernel's arguments. */
#pragma once

#define BY_ROW 0
#define GPTQ 1
#define AWQ 2

/* Of a column, in a word that holds eight. */
int place_of(int col) { return 4 * (PACKING == AWQ ? (col & 7) / 2 + (col & 1) * 4 : col & 7); }
int index_of(int line, int lines, int at, int length) {
    return PACKING == BY_ROW ? line * length + at : at * lines + line;
}

/* The word that holds a weight: with seven other terms, or in AWQ with seven other columns. */
#if PACKING == AWQ
#define WORD(col, term) uint(load(w, (term) * cdiv(n, 8) + (col) / 8))
#define CODE(col, term) float((WORD(col, term) >> place_of(col)) & 15u)
#else
#define WORD(col, term) uint(load(w, index_of(col, n, (term) / 8, k / 8)))
#define CODE(col, term) float((WORD(col, term) >> (4 * ((term) & 7))) & 15u)
#endif

#define SCALE(col, nth) load(scales, index_of(col, n, nth, cdiv(k, group)))
#define ZERO_WORD(col, nth) uint(load(zero_points, index_of((col) / 8, cdiv(n, 8), nth, cdiv(k, group))))
#define ZERO_POINT(col, nth) zero_point_in(ZERO_WORD(col, nth), col, zero_offset)
float zero_point_in(uint word, int col, int offset) {
    return float(int((word >> place_of(col)) & 15u) + offset);
}

/* The scales of the nth group of terms, from the kernel's arguments. */
#pragma once

#define A_SCALE(row, nth) load(a_scales, min(row, m - 1) / group_m * cdiv(k, group_k) + (nth))
#define B_SCALE(col, nth) load(b_scales, min(col, n - 1) / group_n * cdiv(k, group_k) + (nth))

/* This op, as the bodies in shared/attend_*.inc see it. The cache is passed as both k and v. */
#pragma once
#include "../shared/grid.inc"
#include "../shared/scores.inc"

#define ROWS (seqs * heads)
#define KEY_DIM (dim + rope_dim)
#define V_SCALE 1.0f
#define FIRST_KEY(row, end) 0
#define SCORE(product) ((product) * scale)
#define LINE(row, seq, key) (PAGED_SLOT(seq, key) * KEY_DIM)
#define FIND_KEYS(row, seq, end) seq = (row) / heads, end = load(lens, seq)
#define ADD_SINK(row, top, total)

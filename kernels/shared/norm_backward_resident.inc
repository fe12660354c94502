/* TEAM neighbouring threads hold a row in their registers, HELD chunks each, so x and dy are read
 * once. A thread keeps its columns from row to row, and with them its sums for dw and dbias. */
#include "norm_backward_bands.inc"
#include "resident.inc"

#define COLUMN column_of(i, 0)

/* The next row is on its way while one is worked on, unless the group is too large to have registers
 * for that. Halves wait as they are stored, because unpacking them would wait for the load. */
#define LOOKS_AHEAD (WG <= 512)
#if ALIGNED && CHUNK == 8
#define ordered_chunk piece
#define ORDER(b, first) load_piece(b, (first) + min(COLUMN, cols - CHUNK))
#define ARRIVED(ordered) chunk_or(COLUMN < cols, unpacked(ordered), 0.0f)
#elif ALIGNED
#define ordered_chunk chunk
#define ORDER(b, first) LOAD_CHUNK(b, (first) + min(COLUMN, cols - CHUNK))
#define ARRIVED(ordered) chunk_or(COLUMN < cols, ordered, 0.0f)
#else
#define ordered_chunk chunk
#define ORDER(b, first) LOAD_IN_ROW(b, first, COLUMN, cols, 0.0f)
#define ARRIVED(ordered) (ordered)
#endif
#define ORDER_ROW(block) \
    { \
        int next = min(row_in(block), rows - 1); \
        EACH_HELD(next_x[i] = ORDER(x, next * cols)) \
        EACH_HELD(next_dy[i] = ORDER(dy, next * cols)) \
        next_centre = MEAN_OF(next); \
        next_scale = load(rstd, next); \
    }

/* The first team adds up the sums of all, so that a group is one band. */
#if TEAM < WG
#define JOIN_TEAMS(sums) \
    barrier(); \
    of_teams[local_id(0)] = sums.low; \
    of_teams[WG + local_id(0)] = sums.high; \
    barrier(); \
    for (int other = local_id(0) + TEAM; other < (local_id(0) < TEAM ? WG : 0); other += TEAM) \
        sums = plus(sums, chunk_of(of_teams[other], of_teams[WG + other]));
#else
#define JOIN_TEAMS(sums)
#endif
#define FINISH(which, sums) \
    JOIN_TEAMS(sums) \
    if (local_id(0) < TEAM) \
        STORE_SUMS(group_id(0), which, COLUMN, sums)

kernel void by_bands(in T x[], in T w[], in T dy[], in float rstd[], in float mean[], out T dx[],
                     out float partial[], int rows, int cols, float weight_offset) {
#if TEAM < WG
    shared float4 of_teams[2 * WG];
#endif
    chunk for_w[HELD], for_bias[HELD];
    EACH_HELD(for_w[i] = all_of(0.0f))
    EACH_HELD(for_bias[i] = all_of(0.0f))
    ordered_chunk next_x[HELD], next_dy[HELD];
    float next_centre, next_scale;
    int blocks = cdiv(rows, WG / TEAM);
    if (LOOKS_AHEAD)
        ORDER_ROW(group_id(0))
    for (int block = group_id(0); block < blocks; block += group_count(0)) {
        if (!LOOKS_AHEAD)
            ORDER_ROW(block)
        int first = min(row_in(block), rows - 1) * cols;
        bool exists = row_in(block) < rows;
        float centre = next_centre, scale = next_scale, plain = 0.0f, along = 0.0f;
        chunk normal[HELD], slope[HELD];
        EACH_HELD(normal[i] = ARRIVED(next_x[i]))
        EACH_HELD(slope[i] = ARRIVED(next_dy[i]))
        if (LOOKS_AHEAD && block + group_count(0) < blocks)
            ORDER_ROW(block + group_count(0))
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
    EACH_HELD(FINISH(0, for_w[i]))
#if CENTRED
    EACH_HELD(FINISH(1, for_bias[i]))
#endif
}

// The ops on fp8 and 4-bit weights, in other steps than the references'. The headers in ../wrong each
// define one of the faults below.

#ifdef TLBENCH_BF16
#define ROUNDED(v) bf16_from_bits(bf16_bits(v))
#else
#define ROUNDED(v) f16_from_bits(f16_bits(v))
#endif

// As in DeepGEMM, the values are multiplied by 448 over their largest.
kernel void quantize_fp8(in T x[], out f8e4m3 y[], out float scales[], int rows, int cols, int group,
                         float eps, float scale_ub, int ue8m0) {
    int nth = global_id(0), across = cdiv(cols, group), left = nth % across * group;
    int first = nth / across * cols + left, count = nth < rows * across ? min(group, cols - left) : 0;
    int measured = count;
    float largest = 0.0f;
#if defined(RAGGED_GROUP_RUNS_ON)
    measured = min(group, rows * cols - first);
#elif defined(NO_FLOOR)
    eps = 0.0f;
#endif
    for (int i = 0; i < (count > 0 ? measured : 0); i++)
        largest = fmax(largest, fabs(load(x, first + i)));
    largest = fmax(scale_ub > 0.0f ? fmin(largest, scale_ub) : largest, eps);
    float scale = largest * (1.0f / 448.0f), factor = 448.0f / largest;
    if (ue8m0 != 0) {
#if defined(POWER_ALWAYS_RISES)
        scale = float_from_bits((float_bits(scale) & 0x7f800000u) + 0x800000u);
#else
        scale = float_from_bits((float_bits(scale) + 0x7fffffu) & 0x7f800000u);
#endif
        factor = 1.0f / scale;
    }
    if (count > 0)
        store(scales, nth, scale);
    for (int i = 0; i < count; i++) {
        float v = load(x, first + i) * factor;
#if defined(ROUNDS_TWICE)
        v = ROUNDED(v);
#elif defined(OVERFLOWS)
        v = fabs(v) > 464.0f ? NAN : v;
#endif
        store(y, first + i, v);
    }
}

// One sum runs through all groups, and each term is scaled.
kernel void matmul_fp8(in f8e4m3 a[], in f8e4m3 b[], in float a_scales[], in float b_scales[],
                       out T c[], int m, int n, int k, int group_n, int group_k) {
    int row = global_id(0) / n, col = global_id(0) % n, across = cdiv(k, group_k), pitch = across;
    int band = col / group_n;
    float total = 0.0f;
#if defined(WHOLE_GROUPS_IN_PITCH)
    pitch = max(k / group_k, 1);
#elif defined(SCALE_OF_TILE)
    band = group_n == 128 ? col / 96 * 96 / 128 : band;
#endif
    for (int j = 0; j < (row < m ? k : 0); j++) {
        float left = load(a, row * k + j), scale = load(a_scales, row * across + j / group_k);
        float b_scale = load(b_scales, band * pitch + j / group_k);
#if defined(FLUSHES_SUBNORMALS)
        left = fabs(left) < 0.015625f ? 0.0f : left;
#elif defined(SCALES_CUT_TO_POWERS)
        scale = float_from_bits(float_bits(scale) & 0x7f800000u);
#endif
        total += left * load(b, col * k + j) * (scale * b_scale);
    }
    if (row < m)
        store(c, row * n + col, total);
}

// As in Marlin, each weight is rounded to the dtype. The packing is GPTQ's or AWQ's.
kernel void matmul_w4(in T x[], in int w[], in T scales[], in int zero_points[], out T y[], int m,
                      int n, int k, int group, int packing, int zero_offset) {
    int row = global_id(0) / n, col = global_id(0) % n, words = cdiv(n, 8);
    int place = 4 * (packing == 2 ? col % 8 / 2 + col % 2 * 4 : col % 8), zero_place = place;
    float total = 0.0f;
#if defined(ZERO_POINTS_IN_ORDER)
    zero_place = 4 * (col % 8);
#endif
    for (int j = 0; j < (row < m ? k : 0); j++) {
        int nth = j / group;
#if defined(RAGGED_GROUP_JOINS_LAST)
        nth = min(nth, max(k / group, 1) - 1);
#endif
        int code = packing == 2 ? load(w, j * words + col / 8) >> place
                                : load(w, j / 8 * n + col) >> (j % 8 * 4);
        int zero = ((load(zero_points, nth * words + col / 8) >> zero_place) & 15) + zero_offset;
        float scale = load(scales, nth * n + col);
#if defined(ZERO_POINT_WRAPS)
        zero = ((zero - 1) & 15) + 1;
#elif defined(POSITIVE_SCALES)
        scale = fabs(scale);
#endif
        total += load(x, row * k + j) * ROUNDED(float((code & 15) - zero) * scale);
    }
    if (row < m)
        store(y, row * n + col, total);
}

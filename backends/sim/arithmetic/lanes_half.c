/* Arithmetic in f16 and bf16, single or in pairs. It goes through f32, which rounds the same. */
#include "backends/sim/arithmetic/lanes.h"

typedef struct {
    float lane[ROW_LANES];
} real_row;

static inline uint32_t flushed_half(uint32_t half, uint32_t exponent_mask) {
    return half & exponent_mask ? half : half & 0x8000;
}

static uint32_t exponent_mask_of(const instruction *in) {
    bool is_f16 = TYPES[in->type].element == TYPE_F16;
    return !(in->flags & FLAG_FLUSHES) ? 0xffff : is_f16 ? 0x7c00 : 0x7f80;
}

static void unpack(const instruction *in, const row *halves, int shift, real_row *out) {
    uint32_t mask = exponent_mask_of(in);
    if (TYPES[in->type].element == TYPE_F16) {
        FOR_EACH_LANE (i)
            out->lane[i] = float_of_f16(flushed_half(halves->lane[i] >> shift & 0xffff, mask));
    } else {
        FOR_EACH_LANE (i)
            out->lane[i] = float_of_bf16(flushed_half(halves->lane[i] >> shift & 0xffff, mask));
    }
}

static void pack(const instruction *in, const real_row *values, int shift, row *out) {
    uint32_t mask = exponent_mask_of(in);
    if (TYPES[in->type].element == TYPE_F16) {
        /* Below this, 11 digits do not round to the least normal number. */
        float least = in->flags & FLAG_FLUSHES ? 0x1.ffep-15F : 0;
        FOR_EACH_LANE (i) {
            uint32_t kept = fabsf(values->lane[i]) < least ? 0x8000 : 0xffff;
            out->lane[i] |= (f16_of_float(values->lane[i]) & kept) << shift;
        }
    } else {
        FOR_EACH_LANE (i)
            out->lane[i] |= flushed_half(bf16_of_float(values->lane[i]), mask) << shift;
    }
}

/* a * b + c, rounded to the neighbour with an odd last bit, which rounding again does not harm. */
static inline float odd_fma(float a, float b, float c) {
    double product = (double)a * b, sum = product + c, from_c = sum - product;
    double lost = (product - (sum - from_c)) + (c - from_c);
    float near = (float)sum;
    double excess = (near - sum) - lost;
    uint32_t bits = bits_of_float(near);
    bool is_inexact = (excess < 0) | (excess > 0), is_too_large = (excess > 0) == (bits >> 31 == 0);
    return float_of_bits(is_inexact ? (bits - is_too_large) | 1 : bits);
}

static float rare(const instruction *in, float a, float b) {
    if (in->flags & FLAG_KEEPS_NAN && isunordered(a, b))
        return NAN;
    switch (in->operation) {
    case DO_MIN: return (float)lesser_of(a, b);
    case DO_MAX: return (float)greater_of(a, b);
    case DO_NEG: return -a;
    case DO_ABS: return fabsf(a);
    case DO_EX2: return exp2f(a);
    default: return tanhf(a);
    }
}

/* Leaves the result in the first. */
static void apply(const instruction *in, real_row *values) {
    float *a = values[0].lane;
    const float *b = values[in->source_count > 1].lane, *c = values[2].lane;
    switch (in->operation) {
    case DO_ADD:
        FOR_EACH_LANE (i)
            a[i] += b[i];
        break;
    case DO_SUB:
        FOR_EACH_LANE (i)
            a[i] -= b[i];
        break;
    case DO_MUL:
        FOR_EACH_LANE (i)
            a[i] = odd_fma(a[i], b[i], -0.0F);
        break;
    case DO_FMA:
        FOR_EACH_LANE (i)
            a[i] = odd_fma(a[i], b[i], c[i]);
        break;
    default:
        FOR_EACH_LANE (i)
            a[i] = rare(in, a[i], b[i]);
        break;
    }
    if (in->flags & FLAG_SATURATES) {
        FOR_EACH_LANE (i)
            a[i] = a[i] > 1 ? 1 : a[i] > 0 ? a[i] : 0;
    }
    if (in->flags & FLAG_RECTIFIES) {
        FOR_EACH_LANE (i)
            a[i] = a[i] <= 0 ? 0 : a[i];
    }
}

static void half(row *out, const row *rows, const instruction *in, uint32_t lanes) {
    (void)lanes;
    row result = {0};
    for (int shift = 0; shift < TYPES[in->type].bits; shift += 16) {
        real_row values[MOST_LANEWISE_SOURCES] = {0};
        for (size_t k = 0; k < in->source_count; k++)
            unpack(in, rows + in->sources[k].slot, shift, &values[k]);
        apply(in, values);
        pack(in, values, shift, &result);
    }
    *out = result;
}

const lanewise_operation TABLE(HALF_OPERATIONS)[] = {
    {"half", half, SPREAD_WHOLE, 0, 1, {1}}, {"halves", half, SPREAD_HALVES, 0, 1, {1}}, {0}};

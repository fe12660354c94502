#include "backends/sim/arithmetic/lanes.h"
#include "backends/sim/arithmetic/rows.h"
#include "base/memory.h"

#define EIGHT_BITS(n)                                                                              \
    1U << (n), 2U << (n), 4U << (n), 8U << (n), 16U << (n), 32U << (n), 64U << (n), 128U << (n)
static const uint32_t LANE_BITS[ROW_LANES] = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16),
                                              EIGHT_BITS(24)};

static inline uint32_t lane_mask(uint32_t lanes, int i) {
    return -(uint32_t)((lanes & LANE_BITS[i]) != 0);
}

static uint32_t lanes_set(const row *predicate) {
    uint32_t lanes = 0;
    FOR_EACH_LANE (i)
        lanes |= -(uint32_t)(predicate->lane[i] != 0) & LANE_BITS[i];
    return lanes;
}

static uint32_t lanes_equal(const row *values, uint32_t value) {
    uint32_t lanes = 0;
    FOR_EACH_LANE (i)
        lanes |= -(uint32_t)(values->lane[i] == value) & LANE_BITS[i];
    return lanes;
}

static void blend(row *out, const row *values, uint32_t lanes) {
    FOR_EACH_LANE (i)
        out->lane[i] ^= (out->lane[i] ^ values->lane[i]) & lane_mask(lanes, i);
}

static bool find_offsets(const row *low, const row *high, int first, uint32_t lanes,
                         lane_offsets *out) {
    uint32_t base = low->lane[first], any_bits = 0, strays = 0;
    int32_t least = 0, most = 0;
    FOR_EACH_LANE (i) {
        int32_t at = (int32_t)((low->lane[i] - base) & lane_mask(lanes, i));
        out->at[i] = at;
        least = MIN(least, at);
        most = MAX(most, at);
        any_bits |= (uint32_t)at;
    }
    out->least = least;
    out->most = most;
    out->any_bits = any_bits;
    if (!high)
        return true;
    uint32_t high_base = high->lane[first];
    FOR_EACH_LANE (i) {
        uint32_t upper = high->lane[i] - high_base - (low->lane[i] < base);
        strays |= (upper ^ (uint32_t)(out->at[i] >> 31)) & lane_mask(lanes, i);
    }
    return !strays;
}

static inline uint32_t word_at(const unsigned char *place, size_t bytes) {
    uint32_t word = 0;
    memcpy(&word, place, bytes);
    return word;
}

static void gather(const unsigned char *base, const lane_offsets *offsets, size_t bytes, row *out) {
    const int32_t *at = offsets->at;
    if (bytes == 1) {
        FOR_EACH_LANE (i)
            out->lane[i] = base[at[i]];
    } else if (bytes == 2) {
        FOR_EACH_LANE (i)
            out->lane[i] = word_at(base + at[i], 2);
    } else if (offsets->least == offsets->most) {
        for (size_t w = 0; w < bytes / 4; w++) {
            uint32_t word = word_at(base + 4 * w, 4);
            FOR_EACH_LANE (i)
                out[w].lane[i] = word;
        }
    } else {
        for (size_t w = 0; w < bytes / 4; w++) {
            FOR_EACH_LANE (i)
                out[w].lane[i] = word_at(base + 4 * w + at[i], 4);
        }
    }
}

static bool gathers_any(const unsigned char *base, const lane_offsets *offsets, size_t bytes) {
    enum { SHORT_STRETCH = 256 };
    size_t stretch = (size_t)((int64_t)offsets->most - offsets->least) + bytes;
    unsigned char in_stretch = stretch > SHORT_STRETCH;
    for (size_t k = 0; stretch <= SHORT_STRETCH && k < stretch; k++)
        in_stretch |= (base + offsets->least)[k];
    if (!in_stretch)
        return false;
    uint32_t any = 0;
    for (size_t k = 0; bytes < 4 && k < bytes; k++) {
        FOR_EACH_LANE (i)
            any |= (base + k)[offsets->at[i]];
    }
    for (size_t w = 0; w < bytes / 4; w++) {
        FOR_EACH_LANE (i)
            any |= word_at(base + 4 * w + offsets->at[i], 4);
    }
    return any;
}

static void find_shuffled(shuffle_mode mode, const row *amounts, const row *limits, row *out) {
    int32_t up = -(mode == SHUFFLE_UP), down = -(mode == SHUFFLE_DOWN);
    int32_t across = -(mode == SHUFFLE_ACROSS), index = -(mode == SHUFFLE_INDEX);
    FOR_EACH_LANE (i) {
        int32_t step = (int32_t)(amounts->lane[i] & 31),
                segment = (int32_t)(limits->lane[i] >> 8 & 31);
        int32_t edge = (i & segment) | ((int32_t)(limits->lane[i] & 31) & ~segment);
        int32_t from = (up & (i - step)) | (down & (i + step)) | (across & (i ^ step)) |
                       (index & ((i & segment) | (step & ~segment)));
        out->lane[i] = (uint32_t)(from | (up & -(from < edge)) | (~up & -(from > edge)));
    }
}

static void widen(const row *values, int shift, value_type type, double out[ROW_LANES]) {
    if (type == TYPE_F32) {
        FOR_EACH_LANE (i)
            out[i] = get_f32(values, i);
    } else if (type == TYPE_F16) {
        FOR_EACH_LANE (i)
            out[i] = float_of_f16(values->lane[i] >> shift);
    } else if (type == TYPE_BF16) {
        FOR_EACH_LANE (i)
            out[i] = float_of_bf16(values->lane[i] >> shift);
    } else {
        for (int i = 0; i < ROW_LANES; i++)
            out[i] = number_of_bits(
                type == TYPE_F64 ? get_u64(values, i) : values->lane[i] >> shift, type);
    }
}

static void narrow(const double values[ROW_LANES], row *out) {
    FOR_EACH_LANE (i)
        put_f32(out, i, (float)values[i]);
}

typedef double four_numbers __attribute__((vector_size(32), aligned(8)));

/* Four rows at a time, so that no sum has to wait for the one before it. */
static void multiply_add(double *sums, const double *a, const double *b, int m, int n, int k) {
    enum { ROWS = 4, STRIP = 8 };
    for (ptrdiff_t i = 0; i < m; i += ROWS) {
        for (ptrdiff_t j = 0; j < n; j += STRIP) {
            four_numbers tile[ROWS][2];
            for (ptrdiff_t r = 0; r < ROWS; r++)
                memcpy(tile[r], sums + (i + r) * n + j, sizeof(tile[r]));
            for (ptrdiff_t term = 0; term < k; term++) {
                const four_numbers *strip = (const four_numbers *)(b + term * n + j);
#pragma GCC unroll 4
                for (ptrdiff_t r = 0; r < ROWS; r++) {
                    tile[r][0] += a[(i + r) * k + term] * strip[0];
                    tile[r][1] += a[(i + r) * k + term] * strip[1];
                }
            }
            for (ptrdiff_t r = 0; r < ROWS; r++)
                memcpy(sums + (i + r) * n + j, tile[r], sizeof(tile[r]));
        }
    }
}

const row_functions TABLE(ROW_FUNCTIONS) = {lanes_set, lanes_equal, blend,         find_offsets,
                                            gather,    gathers_any, find_shuffled, widen,
                                            narrow,    multiply_add};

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
    enum { SHORT_STRETCH = 512 };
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

static void multiply_add(double *sums, const double *a, const double *b, int m, int n, int k) {
    enum { STRIP = 8 };
    for (ptrdiff_t i = 0; i < m; i++) {
        for (ptrdiff_t j = 0; j < n; j += STRIP) {
            double strip[STRIP];
            memcpy(strip, sums + i * n + j, sizeof(strip));
            for (ptrdiff_t term = 0; term < k; term++)
                for (int c = 0; c < STRIP; c++)
                    strip[c] += a[i * k + term] * b[term * n + j + c];
            memcpy(sums + i * n + j, strip, sizeof(strip));
        }
    }
}

const row_functions TABLE(ROW_FUNCTIONS) = {lanes_set, blend,       find_offsets,
                                            gather,    gathers_any, multiply_add};

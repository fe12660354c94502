#include "harness/model/poison.h"

static uint32_t twice(uint32_t half) {
    return half << 16 | half;
}

static uint32_t plain_value(dtype type) {
    switch (type) {
    case DTYPE_F32: return 0x3F25A5A5;
    case DTYPE_F16: return twice(0x395A);
    case DTYPE_BF16: return twice(0x3F25);
    case DTYPE_F64: return 0x3FE5A5A5;
    case DTYPE_I8:
    case DTYPE_U8: return 0x03030303;
    default: return 3;
    }
}

/* Signalling NaNs: arithmetic makes them quiet, which tells a stale read from no write at all. */
uint32_t poison_inside(dtype type, poison_style style) {
    bool nan = style == POISON_NAN;
    if (style == POISON_NONE)
        return 0;
    if (style == POISON_PLAIN)
        return plain_value(type);
    switch (type) {
    case DTYPE_F32: return nan ? 0x7FA5A5A5 : 0x72A5A5A5;
    case DTYPE_F16: return twice(nan ? 0x7D5A : 0x7B5A);
    case DTYPE_BF16: return twice(nan ? 0x7FA5 : 0x72A5);
    case DTYPE_F64: return nan ? 0x7FF5A5A5 : 0x4655A5A5;
    default: return twice(nan ? 0x7DA5 : 0x5A5A);
    }
}

uint32_t poison_word(const job_buffer *buffer, int index, buffer_zone zone, poison_style style) {
    if (zone == ZONE_INSIDE || style == POISON_NONE)
        return poison_inside(buffer->dtype, style);
    uint32_t tag = 1 + 2 * (uint32_t)index + (zone == ZONE_AFTER); /* under 64 */
    /* Finite guards are huge round inputs, to win any max(), and near 1 round what is written, so
     * that adding to them shows. */
    int choice = style == POISON_NAN ? 0 : buffer->role == BUFFER_INPUT ? 1 : 2;
    static const uint32_t F32[] = {0x7FC00000, 0x71000000, 0x3F000000};
    static const uint32_t F16[] = {0x7E00, 0x7A00, 0x3800};
    static const uint32_t BF16[] = {0x7FC0, 0x7100, 0x3F00};
    static const uint32_t F64[] = {0x7FF80000, 0x46200000, 0x3FE00000};
    switch (buffer->dtype) {
    case DTYPE_F32: return F32[choice] | tag << 12 | 0x5A5;
    case DTYPE_BF16: return twice(BF16[choice] | tag);
    case DTYPE_F64: return F64[choice] | tag << 12 | 0x5A5;
    default: return twice(F16[choice] | tag); /* quantised blocks hold f16 scales */
    }
}

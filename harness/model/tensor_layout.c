#include "harness/model/tensor_layout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

const stored_type STORED_TYPES[] = {
    {"f16", "f2", "F16", STORED_FLOAT, 2},        {"f32", "f4", "F32", STORED_FLOAT, 4},
    {"f64", "f8", "F64", STORED_FLOAT, 8},        {"bf16", NULL, "BF16", STORED_BFLOAT, 2},
    {"f8_e4m3", NULL, "F8_E4M3", STORED_E4M3, 1}, {"f8_e5m2", "f1", "F8_E5M2", STORED_E5M2, 1},
    {"i8", "i1", "I8", STORED_SIGNED, 1},         {"i16", "i2", "I16", STORED_SIGNED, 2},
    {"i32", "i4", "I32", STORED_SIGNED, 4},       {"i64", "i8", "I64", STORED_SIGNED, 8},
    {"u8", "u1", "U8", STORED_UNSIGNED, 1},       {"u16", "u2", "U16", STORED_UNSIGNED, 2},
    {"u32", "u4", "U32", STORED_UNSIGNED, 4},     {"u64", "u8", "U64", STORED_UNSIGNED, 8},
    {"bool", "b1", "BOOL", STORED_UNSIGNED, 1},   {"raw8", "V1", NULL, STORED_RAW, 1},
    {"raw16", "V2", NULL, STORED_RAW, 2},         {0},
};

const stored_type *stored_type_named(const char *name) {
    for (const stored_type *type = STORED_TYPES; type->name; type++)
        if (string_equal(type->name, name) && type->kind != STORED_RAW)
            return type;
    return NULL;
}

bool tensor_layout_add_dim(tensor_layout *layout, int64_t dim, tl_error *err) {
    if (layout->rank == MOST_STORED_RANK)
        return error_set(err, "the tensor has more than the limit of %d dimensions",
                         MOST_STORED_RANK);
    if (dim < 1)
        return error_set(err, "the tensor is empty: it has a dimension of %" PRId64, dim);
    if (dim > MOST_ELEMENTS / layout->count)
        return error_set(err, "the tensor would pass the limit of 2^40 elements");
    layout->dims[layout->rank++] = dim;
    layout->count *= dim;
    return true;
}

bool tensor_layout_fits(const tensor_layout *layout, size_t length, tl_error *err) {
    size_t needed = (size_t)layout->count * layout->type->size;
    size_t left = length - MIN(layout->offset, length);
    return needed <= left || error_set(err,
                                       "it is truncated: %" PRId64
                                       " elements of %s take %zu bytes, but %zu are there",
                                       layout->count, layout->type->name, needed, left);
}

uint64_t stored_bits(const void *bytes, size_t size, bool big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits = bits << 8 | ((const unsigned char *)bytes)[big_endian ? i : size - 1 - i];
    return bits;
}

/* This format has no infinity, and one NaN of each sign. */
static double widen_e4m3(unsigned bits) {
    int exponent = (int)(bits >> 3 & 0xF), fraction = (int)(bits & 7);
    double magnitude = (bits & 0x7F) == 0x7F ? NAN
                       : exponent            ? ldexp(8 + fraction, exponent - 10)
                                             : ldexp(fraction, -9);
    return bits & 0x80 ? -magnitude : magnitude;
}

static double decode(const stored_type *type, uint64_t bits) {
    uint16_t half = (uint16_t)(type->kind == STORED_E5M2 ? bits << 8 : bits);
    uint32_t word = (uint32_t)bits;
    uint64_t sign = (uint64_t)1 << (8 * type->size - 1);
    float narrow = 0;
    double wide = 0;
    switch (type->kind) {
    case STORED_RAW:
    case STORED_UNSIGNED: return (double)bits;
    case STORED_SIGNED: return (double)(int64_t)((bits ^ sign) - sign);
    case STORED_E4M3: return widen_e4m3(word);
    case STORED_BFLOAT: return dtype_get(DTYPE_BF16, &half, 0);
    default:
        memcpy(&narrow, &word, sizeof(narrow));
        memcpy(&wide, &bits, sizeof(wide));
        return type->size == 8 ? wide : type->size == 4 ? narrow : dtype_get(DTYPE_F16, &half, 0);
    }
}

static int64_t column_major_place(const tensor_layout *layout, int64_t index) {
    int64_t place = 0;
    for (int d = layout->rank; d-- > 0; index /= layout->dims[d])
        place = place * layout->dims[d] + index % layout->dims[d];
    return place;
}

void tensor_layout_read(const tensor_layout *layout, const void *bytes, int64_t first,
                        int64_t count, double *values) {
    const char *data = (const char *)bytes + layout->offset;
    size_t size = layout->type->size;
    for (int64_t i = 0; i < count; i++) {
        int64_t place = layout->column_major ? column_major_place(layout, first + i) : first + i;
        values[i] = decode(layout->type,
                           stored_bits(data + (size_t)place * size, size, layout->big_endian));
    }
}

void dims_format(const int64_t *dims, int rank, text *out) {
    text_append(out, "[");
    for (int d = 0; d < rank; d++)
        text_printf(out, "%s%" PRId64, d ? ", " : "", dims[d]);
    text_append(out, "]");
}

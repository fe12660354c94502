#include "harness/model/tensor_layout.h"

#include <inttypes.h>

const dtype_info *stored_type_named(const char *name) {
    dtype type = DTYPE_F32;
    tl_error unknown;
    return dtype_parse(name, &type, &unknown) ? &DTYPES[type] : NULL;
}

static bool is_packed(const tensor_layout *layout) {
    return layout->type->bits < 8 && !layout->is_unpacked;
}

size_t tensor_layout_bytes(const tensor_layout *layout) {
    size_t count = (size_t)layout->count;
    return is_packed(layout) ? CEIL_DIV(count, 2) : count * layout->type->size;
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
    size_t needed = tensor_layout_bytes(layout);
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

static int64_t column_major_place(const tensor_layout *layout, int64_t index) {
    int64_t place = 0;
    for (int d = layout->rank; d-- > 0; index /= layout->dims[d])
        place = place * layout->dims[d] + index % layout->dims[d];
    return place;
}

uint64_t tensor_layout_bits(const tensor_layout *layout, const void *bytes, int64_t index) {
    const unsigned char *data = (const unsigned char *)bytes + layout->offset;
    size_t size = layout->type->size;
    int64_t place = layout->column_major ? column_major_place(layout, index) : index;
    if (is_packed(layout))
        return data[place / 2] >> (place % 2 * 4) & 0xFU;
    return stored_bits(data + (size_t)place * size, size, layout->big_endian) &
           UINT64_MAX >> (64 - layout->type->bits);
}

void tensor_layout_read(const tensor_layout *layout, const void *bytes, int64_t first,
                        int64_t count, double *values) {
    for (int64_t i = 0; i < count; i++)
        values[i] = dtype_decode(layout->type, tensor_layout_bits(layout, bytes, first + i));
}

void dims_format(const int64_t *dims, int rank, text *out) {
    text_append(out, "[");
    for (int d = 0; d < rank; d++)
        text_printf(out, "%s%" PRId64, d ? ", " : "", dims[d]);
    text_append(out, "]");
}

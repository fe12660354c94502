#include "harness/model/tensor_layout.h"

#include <inttypes.h>

const dtype_info *stored_type_named(const char *name) {
    for (const dtype_info *type = DTYPES; type->name; type++)
        if (string_equal(type->name, name) && !type->is_raw)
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
        values[i] = dtype_decode(
            layout->type, stored_bits(data + (size_t)place * size, size, layout->big_endian));
    }
}

void dims_format(const int64_t *dims, int rank, text *out) {
    text_append(out, "[");
    for (int d = 0; d < rank; d++)
        text_printf(out, "%s%" PRId64, d ? ", " : "", dims[d]);
    text_append(out, "]");
}

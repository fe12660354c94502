/* Where a tensor lies in a file's bytes, and how its elements are stored. */
#pragma once

#include "base/dtype.h"
#include "base/text.h"

enum { MOST_STORED_RANK = 16 };
#define MOST_ELEMENTS ((int64_t)1 << 40) /* in one tensor */

/* The row of DTYPES that has this name, or NULL. Raw bytes have none. */
const dtype_info *stored_type_named(const char *name);

typedef struct {
    const dtype_info *type;
    const char *blocks; /* the quantised format of which these are the bytes, or NULL */
    bool big_endian, column_major;
    bool is_unpacked; /* elements of 4 bits have a byte each */
    int rank;
    int64_t dims[MOST_STORED_RANK];
    int64_t count;
    size_t offset; /* of the first element, from the file's start */
} tensor_layout;

/* For parsers. A layout starts as {.count = 1}; an empty or a huge tensor is an error. */
bool tensor_layout_add_dim(tensor_layout *layout, int64_t dim, tl_error *err);
/* What all elements take in the file. */
size_t tensor_layout_bytes(const tensor_layout *layout);
/* For parsers: checks that a file of `length` bytes holds every element. */
bool tensor_layout_fits(const tensor_layout *layout, size_t length, tl_error *err);

/* Elements [first, first + count) in row-major order, from the whole file's bytes. */
void tensor_layout_read(const tensor_layout *layout, const void *bytes, int64_t first,
                        int64_t count, double *values);
/* The bits of one of them. */
uint64_t tensor_layout_bits(const tensor_layout *layout, const void *bytes, int64_t index);
/* An unsigned integer of up to 8 bytes, at any alignment. */
uint64_t stored_bits(const void *bytes, size_t size, bool big_endian);
/* Appends "[2, 3]". */
void dims_format(const int64_t *dims, int rank, text *out);

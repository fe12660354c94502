/* Where a strided tensor's elements lie. The harness keeps every tensor packed, in row-major order;
 * a device gets its image, which runs from the first element to the last, with gaps. */
#pragma once

#include "reference/op.h"

#include <stddef.h>

/* For a type narrower than a byte, an "element" here is a byte. */
typedef struct {
    int rank;
    int64_t dims[OP_MAX_RANK], strides[OP_MAX_RANK];
    size_t size; /* of an element */
} strided;

/* With `bits` under 8, rows must be packed, and start and end on whole bytes. */
strided strided_new(int rank, const int64_t *dims, const int64_t *strides, int bits);

/* The stride that dimension `d` has unless something says otherwise: it packs those behind it. */
int64_t stride_usual(int rank, const int64_t *dims, const int64_t *strides, int d);

/* The dimensions along which the place changes, by rising stride. Returns their number. */
int strided_sort_moving(const strided *t, int *order);
size_t strided_image_bytes(const strided *t);
/* Whether two dimensions run into each other. One with a stride of 0 does not count. */
bool strided_overlaps(const strided *t);

/* The rest need a tensor that does not overlap. */

/* The index, in the packed tensor, of the element at this place of the image; -1 in a gap. */
int64_t strided_index_at(const strided *t, int64_t place);
/* These leave the gaps alone. */
void strided_scatter(const strided *t, const void *packed, void *image);
void strided_gather(const strided *t, const void *image, void *packed);
/* Along each dimension with a stride of 0, makes a packed tensor repeat its first part. */
void strided_repeat(const strided *t, void *packed);

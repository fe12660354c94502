#include "harness/model/strides.h"

#include "base/memory.h"

#include <string.h>

strided strided_new(int rank, const int64_t *dims, const int64_t *strides, int bits) {
    strided t = {.rank = rank, .size = (size_t)CEIL_DIV(bits, 8)};
    int64_t in_a_byte = MAX(8 / bits, 1);
    for (int d = 0; d < rank; d++) {
        t.dims[d] = d + 1 == rank ? dims[d] / in_a_byte : dims[d];
        t.strides[d] = d + 1 == rank ? strides[d] : strides[d] / in_a_byte;
    }
    return t;
}

int64_t stride_usual(int rank, const int64_t *dims, const int64_t *strides, int d) {
    int64_t usual = 1;
    for (int inner = d + 1; inner < rank; inner++)
        usual = MAX(usual, strides[inner] * MAX(dims[inner], 1));
    return usual;
}

size_t strided_image_bytes(const strided *t) {
    int64_t places = 1;
    for (int d = 0; d < t->rank; d++) {
        if (!t->dims[d])
            return 0;
        places += (t->dims[d] - 1) * t->strides[d];
    }
    return (size_t)places * t->size;
}

int strided_sort_moving(const strided *t, int *order) {
    int count = 0;
    for (int d = 0; d < t->rank; d++) {
        if (t->dims[d] < 2 || !t->strides[d])
            continue;
        int at = count++;
        for (; at && t->strides[order[at - 1]] > t->strides[d]; at--)
            order[at] = order[at - 1];
        order[at] = d;
    }
    return count;
}

bool strided_overlaps(const strided *t) {
    int order[OP_MAX_RANK], count = strided_sort_moving(t, order);
    int64_t places = 1;
    for (int i = 0; i < count; i++) {
        if (t->strides[order[i]] < places)
            return true;
        places += (t->dims[order[i]] - 1) * t->strides[order[i]];
    }
    return false;
}

static int64_t count_behind(const strided *t, int d) {
    int64_t count = 1;
    for (int inner = d + 1; inner < t->rank; inner++)
        count *= t->dims[inner];
    return count;
}

int64_t strided_index_at(const strided *t, int64_t place) {
    int order[OP_MAX_RANK];
    int64_t index = 0;
    for (int i = strided_sort_moving(t, order); i-- > 0;) {
        int d = order[i];
        if (place / t->strides[d] >= t->dims[d])
            return -1;
        index += place / t->strides[d] * count_behind(t, d);
        place %= t->strides[d];
    }
    return place ? -1 : index;
}

/* Copies the part of a tensor behind dimension `d`, in whichever direction `gathers` says. */
static void copy_part(const strided *t, int d, bool gathers, const char *from, char *to) {
    size_t packed_step = (size_t)count_behind(t, d) * t->size;
    size_t image_step = (size_t)t->strides[d] * t->size;
    size_t from_step = gathers ? image_step : packed_step;
    size_t to_step = gathers ? packed_step : image_step;
    if (d + 1 == t->rank && t->strides[d] == 1) {
        memcpy(to, from, (size_t)t->dims[d] * t->size);
        return;
    }
    for (size_t i = 0; i < (size_t)t->dims[d]; i++) {
        if (d + 1 < t->rank)
            copy_part(t, d + 1, gathers, from + i * from_step, to + i * to_step);
        else
            memcpy(to + i * to_step, from + i * from_step, t->size);
    }
}

void strided_scatter(const strided *t, const void *packed, void *image) {
    copy_part(t, 0, false, packed, image);
}

void strided_gather(const strided *t, const void *image, void *packed) {
    copy_part(t, 0, true, image, packed);
}

void strided_repeat(const strided *t, void *packed) {
    size_t bytes = (size_t)count_behind(t, -1) * t->size;
    for (int d = 0; d < t->rank; d++) {
        size_t part = (size_t)count_behind(t, d) * t->size, whole = part * (size_t)t->dims[d];
        for (size_t at = 0; !t->strides[d] && at < bytes; at += part)
            if (at % whole)
                memcpy((char *)packed + at, (char *)packed + at / whole * whole, part);
    }
}

#include "base/vector_type.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *stem;
    dtype element;
} STEMS[] = {
    {"char", DTYPE_I8},    {"uchar", DTYPE_U8},     {"short", DTYPE_I16},     {"ushort", DTYPE_U16},
    {"int", DTYPE_I32},    {"uint", DTYPE_U32},     {"long", DTYPE_I64},      {"ulong", DTYPE_U64},
    {"half", DTYPE_F16},   {"longlong", DTYPE_I64}, {"ulonglong", DTYPE_U64}, {"float", DTYPE_F32},
    {"double", DTYPE_F64},
};
static const int LANES[] = {1, 2, 3, 4, 8, 16};

static bool is_spelled(const char *name, size_t length, const char *stem, int lanes) {
    char spelling[16];
    return (size_t)snprintf(spelling, sizeof(spelling), "%s%d", stem, lanes) == length &&
           memcmp(name, spelling, length) == 0;
}

bool vector_type_parse(const char *name, size_t length, vector_type *out) {
    for (size_t i = 0; i < COUNT_OF(STEMS); i++) {
        for (size_t j = 0; j < COUNT_OF(LANES); j++) {
            *out = (vector_type){STEMS[i].element, LANES[j]};
            if (is_spelled(name, length, STEMS[i].stem, LANES[j]))
                return true;
        }
    }
    *out = (vector_type){DTYPE_U32, 3};
    return is_spelled(name, length, "dim", 3);
}

size_t vector_type_align(vector_type type, language_family family) {
    enum { CUDA_MOST = 16 };
    size_t size = DTYPES[type.element].size, whole = size * (size_t)type.lanes;
    bool is_padded = family == FAMILY_OPENCL || family == FAMILY_METAL;
    if (type.lanes == 3)
        return is_padded ? 4 * size : size;
    return is_padded || family == FAMILY_HIP ? whole : MIN(whole, CUDA_MOST);
}

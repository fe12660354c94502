#include "reference/op.h"

#include "base/memory.h"

double *op_alloc(int64_t count) {
    return xcalloc((size_t)count, sizeof(double));
}

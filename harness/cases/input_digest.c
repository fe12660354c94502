#include "harness/cases/input_digest.h"

#include "base/parallel.h"

#include <stdlib.h>

enum { DIGEST_GRAIN = 1 << 20 };

typedef struct {
    const char *bytes;
    digest *pieces;
} digesting;

static void digest_range(void *context, int64_t first, int64_t end) {
    const digesting *d = context;
    digest_add(&d->pieces[first / DIGEST_GRAIN], d->bytes + first, (size_t)(end - first));
}

digest tensor_digest(const void *bytes, size_t length) {
    size_t count = CEIL_DIV(length, DIGEST_GRAIN);
    digesting d = {bytes, xcalloc(count, sizeof(digest))};
    digest sum = {0};
    parallel_for((int64_t)length, DIGEST_GRAIN, digest_range, &d);
    digest_add(&sum, d.pieces, count * sizeof(digest));
    free(d.pieces);
    return sum;
}

digest inputs_digest(const test_case *c, const void *memory) {
    digest sum = {0};
    FOR_EACH_TENSOR (i, c->op->inputs) {
        digest one =
            tensor_digest((const char *)memory + c->tensors[i].input_offset, c->tensors[i].bytes);
        if (c->tensors[i].count || !c->op->tensors[i].def->extra)
            digest_add(&sum, &one, sizeof(one));
    }
    return sum;
}
